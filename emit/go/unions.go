package emitgo

import (
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/acpgen/acpgen/model"
)

func (g *generator) emitUnionCodec(f *jen.File, t *model.Type) {
	if hasOnlyObjectVariants(t) {
		buildSelection := g.buildSelectionByMembers
		if t.Tag != "" {
			buildSelection = g.buildSelectionByTag
		}
		addDeclaration(f, jen.Func().Id("choose"+t.GoName).Params(g.renderPassParam(reading)).Id(t.GoName).Block(buildSelection(t)...))
	}
	if t.IsPart() {
		return
	}
	addDeclaration(f, jen.Func().Id("read"+t.GoName).Params(jen.Id("v").Op("*").Id(t.GoName), g.renderPassParam(reading)).Block(g.readUnion(t)...))
	addDeclaration(f, buildComment("Unmarshal"+t.GoName+" decodes any variant of ["+t.GoName+"].").
		Func().Id("Unmarshal"+t.GoName).Params(jen.Id("data").Index().Byte()).Params(jen.Id(t.GoName), jen.Error()).Block(
		jen.Return(g.qualifyCodec("UnmarshalWith").Call(jen.Id("data"), jen.Id("read"+t.GoName))),
	))
}

func (g *generator) readUnion(t *model.Type) []jen.Code {
	var body []jen.Code
	if t.Nullable {
		body = append(body, jen.If(reading.callMethod("ReadNull")).Block(self.getValue().Op("=").Nil(), jen.Return()))
	}
	if !hasOnlyObjectVariants(t) {
		return append(body, g.readUnionByKind(t)...)
	}
	return append(body,
		jen.If(jen.Op("!").Add(reading.callMethod("BeginObject"))).Block(jen.Return()),
		jen.If(self.getValue().Op("=").Id("choose"+t.GoName).Call(jen.Id("r")), self.getValue().Op("!=").Nil()).Block(
			self.dereference().selectMember("readMembers").Call(jen.Id("r")),
		),
		reading.callMethod("EndObject"),
	)
}

func (g *generator) buildNewVariantReturn(v *model.Variant) *jen.Statement {
	return jen.Return(jen.New(g.renderType(v.Type)))
}

func (g *generator) buildSelectionByTag(t *model.Type) []jen.Code {
	name, tag, text := jen.Lit(t.Tag), jen.Id("tag"), jen.String().Call(jen.Id("tag"))
	untagged := t.FindVariantBySelection(model.ByNoTag)
	readerMethod, onAbsent := "ReadRequiredTag", jen.Return(jen.Nil())
	switch {
	case untagged != nil:
		// The untagged variant does not write the tag, so it stores the tag among its unknown members.
		readerMethod, onAbsent = "PeekTag", g.buildNewVariantReturn(untagged)
	case t.Owner != nil && !t.Owner.Union.Required:
		readerMethod = "ReadTag"
	}
	body := []jen.Code{jen.Id("tag").Op(":=").Add(reading.callMethod(readerMethod, name))}
	absenceTest := jen.Add(tag).Op("==").Nil()
	if untagged != nil && t.FindVariant(untagged.Label) == untagged {
		absenceTest.Op("||").Add(text).Op("==").Lit(untagged.Label)
	}
	body = append(body, jen.If(absenceTest).Block(onAbsent))

	var claimStatement jen.Code = jen.Null()
	if untagged != nil {
		claimStatement = reading.callMethod("ClaimTag", name, text)
	}
	var cases []jen.Code
	for _, v := range t.Variants {
		if v.Selection == model.ByTag {
			cases = append(cases, jen.Case(jen.Lit(v.Label)).Block(claimStatement, g.buildNewVariantReturn(v)))
		}
	}
	body = append(body, jen.Switch(text).Block(cases...))
	if untagged != nil && untagged.TakesUnknownTags {
		var tests []jen.Code
		for _, f := range untagged.Type.Fields {
			if f.Required {
				tests = append(tests, reading.callMethod("HasMember", jen.Lit(f.Name), g.buildKindSet(f)))
			}
		}
		if tests != nil {
			body = append(body, jen.If(joinOperands("&&", tests)).Block(g.buildNewVariantReturn(untagged)))
		}
	}
	unrecognized := g.renderType(t.FindVariantBySelection(model.Unrecognized).Type).Values(jen.Id(tagField).Op(":").Add(text))
	return append(body, claimStatement, jen.Return(jen.Op("&").Add(unrecognized)))
}

var kindNames = map[model.Kind]string{
	model.Boolean: "KindBoolean", model.Integer: "KindNumber", model.Number: "KindNumber", model.String: "KindString",
	model.List: "KindArray", model.Map: "KindObject", model.Struct: "KindObject",
}

func (g *generator) buildKindSet(f *model.Field) *jen.Statement {
	if name := kindNames[f.Type.ResolveAliases().Kind]; name != "" && !f.Nullable {
		return g.qualifyCodec(name)
	}
	return g.qualifyCodec("KindAny")
}

// sortBySpecificity orders variants so that no variant shadows a variant with more members.
func sortBySpecificity(variants []*model.Variant) []*model.Variant {
	getSpecificity := func(v *model.Variant) int {
		if v.AnyMember {
			return min(len(v.Members), 1)
		}
		return 2 * len(v.Members)
	}
	return slices.SortedStableFunc(slices.Values(variants), func(a, b *model.Variant) int { return getSpecificity(b) - getSpecificity(a) })
}

// buildMemberTest tests for a variant's members with one of the reader's methods.
func (g *generator) buildMemberTest(method string, v *model.Variant) *jen.Statement {
	var tests []jen.Code
	for _, f := range v.Members {
		kinds := "KindNotNull"
		if f.Nullable || f.Type.ResolveAliases().Kind == model.Raw {
			kinds = "KindAny"
		}
		tests = append(tests, reading.callMethod(method, jen.Lit(f.Name), g.qualifyCodec(kinds)))
	}
	if v.AnyMember {
		return joinOperands("||", tests)
	}
	return joinOperands("&&", tests)
}

func describeExpectedMembers(variants []*model.Variant) string {
	var forms []string
	for _, v := range variants {
		var names []string
		for _, f := range v.Members {
			names = append(names, f.Name)
		}
		forms = append(forms, strings.Join(names, " and "))
	}
	return "an object with " + strings.Join(forms, " or with ")
}

func (g *generator) buildSelectionByMembers(t *model.Type) []jen.Code {
	var body []jen.Code
	for _, v := range sortBySpecificity(t.Variants) {
		if len(v.Members) == 0 {
			return append(body, g.buildNewVariantReturn(v))
		}
		body = append(body, jen.If(g.buildMemberTest("HasMember", v)).Block(g.buildNewVariantReturn(v)))
	}
	return append(body, reading.callMethod("ReportNoVariant", jen.Lit(describeExpectedMembers(t.Variants))), jen.Return(jen.Nil()))
}

// readUnionByKind reads a union whose variants are not all objects.
func (g *generator) readUnionByKind(t *model.Type) []jen.Code {
	var kinds []string
	variantsByKind := map[string][]*model.Variant{}
	for _, v := range t.Variants {
		if kind := kindNames[v.Type.Kind]; kind != "" {
			if variantsByKind[kind] == nil {
				kinds = append(kinds, kind)
			}
			variantsByKind[kind] = append(variantsByKind[kind], v)
		}
	}
	var cases []jen.Code
	var expectedKinds []string
	for _, kind := range kinds {
		cases = append(cases, jen.Case(g.qualifyCodec(kind)).Block(g.readSameKindVariants(variantsByKind[kind])))
		expectedKinds = append(expectedKinds, strings.ToLower(strings.TrimPrefix(kind, "Kind")))
	}
	cases = append(cases, jen.Default().Block(reading.callMethod("ReportMismatch", jen.Lit(strings.Join(expectedKinds, " or ")))))
	kindSwitch := jen.Switch(reading.callMethod("PeekKind")).Block(cases...)
	rawIndex := slices.IndexFunc(t.Variants, func(v *model.Variant) bool { return v.Type.Kind == model.Raw })
	if rawIndex < 0 {
		return []jen.Code{kindSwitch}
	}
	return []jen.Code{
		jen.Id("start").Op(":=").Add(reading.callMethod("GetOffset")),
		kindSwitch,
		jen.If(jen.Id("raw").Op(":=").Add(reading.callMethod("RecoverRawValue", jen.Id("start"))), jen.Id("raw").Op("!=").Nil()).Block(
			self.getValue().Op("=").Add(g.renderType(t.Variants[rawIndex].Type)).Call(jen.Id("raw")),
		),
	}
}

// readSameKindVariants selects among variants of one JSON type.
func (g *generator) readSameKindVariants(variants []*model.Variant) *jen.Statement {
	buildVariantRead := func(v *model.Variant) *jen.Statement {
		value := g.qualifyCodec("ReadVariant").Types(g.renderType(v.Type)).Call(jen.Id("r"))
		if v.Type.Kind != model.Struct {
			value = jen.Op("*").Add(value)
		}
		return self.getValue().Op("=").Add(value)
	}
	// A list without a distinguishing member, such as an empty list, is the first variant.
	defaultCase := buildVariantRead(variants[0])
	if variants[0].Type.Kind == model.Struct {
		defaultCase = reading.callMethod("ReportMismatch", jen.Lit(describeExpectedMembers(variants)))
	}
	var cases []jen.Code
	for _, v := range sortBySpecificity(variants) {
		switch {
		case v.Type.Kind == model.Integer && len(variants) > 1:
			cases = append(cases, jen.Case(reading.callMethod("IsNextInteger")).Block(buildVariantRead(v)))
		case len(v.Members) == 0:
			defaultCase = buildVariantRead(v)
		case v.Type.Kind == model.List:
			cases = append(cases, jen.Case(g.buildMemberTest("FirstItemHasMember", v)).Block(buildVariantRead(v)))
		default:
			cases = append(cases, jen.Case(g.buildMemberTest("NextObjectHasMember", v)).Block(buildVariantRead(v)))
		}
	}
	if cases == nil {
		return defaultCase
	}
	return jen.Switch().Block(append(cases, jen.Default().Block(defaultCase))...)
}
