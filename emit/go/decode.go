package emitgo

import (
	"github.com/dave/jennifer/jen"

	"github.com/acpgen/acpgen/model"
)

func (g *generator) emitStructDecoder(f *jen.File, t *model.Type) {
	members := g.readMembers(t)
	if g.hasMemberMethods(t) && (t.Variant == nil || hasOnlyObjectVariants(t.Variant.Union)) {
		addDeclaration(f, g.buildPassMethod(t, "readMembers", reading, members...))
		members = []jen.Code{jen.Id("v").Dot("readMembers").Call(jen.Id("r"))}
	}
	if t.IsPart() {
		return
	}
	body := []jen.Code{
		jen.Op("*").Id("v").Op("=").Id(t.GoName).Values(),
		jen.If(jen.Op("!").Add(reading.callMethod("BeginObject"))).Block(jen.Return()),
	}
	if v := t.Variant; v != nil && v.Selection == model.ByTag {
		body = append(body, reading.callMethod("ClaimTag", jen.Lit(v.Union.Tag), jen.Lit(v.Label)))
	} else if t.IsUnrecognized() {
		body = append(body, jen.Id("v").Dot(tagField).Op("=").String().Call(reading.callMethod("ReadRequiredTag", jen.Lit(v.Union.Tag))))
	}
	body = append(append(body, members...), reading.callMethod("EndObject"))
	addDeclaration(f, g.buildPassMethod(t, reading.method, reading, body...))
}

func (g *generator) readMembers(t *model.Type) []jen.Code {
	if t.Base != nil {
		return []jen.Code{g.callBaseMethod(t, "readMembers", reading)}
	}
	var body, cases, requiredNames []jen.Code
	for _, f := range t.Fields {
		statements := g.readField(f)
		if f.Required {
			statements = append(statements, jen.Id("seen").Op("|=").Lit(1).Op("<<").Lit(len(requiredNames)))
			requiredNames = append(requiredNames, jen.Lit(f.Name))
		}
		cases = append(cases, jen.Case(jen.Lit(f.Name)).Block(statements...))
	}
	if requiredNames != nil {
		body = append(body, jen.Var().Id("seen").Uint64())
	}
	if t.Union != nil {
		body = append(body, g.readMembersWithUnion(t, cases)...)
	} else {
		loopBody := reading.callMethod("ReadUnknownMember", jen.Nil())
		if members := jen.Id("v").Dot(unknownField); t.KeepsUnknownMembers() {
			loopBody = jen.Add(members).Op("=").Add(reading.callMethod("ReadUnknownMember", members))
		}
		if cases != nil {
			loopBody = jen.Switch(jen.String().Call(reading.callMethod("GetMemberName"))).Block(append(cases, jen.Default().Block(loopBody))...)
		}
		body = append(body, jen.For(reading.callMethod("NextMember")).Block(loopBody))
	}
	if requiredNames != nil {
		requiredMask := jen.Lit(1).Op("<<").Lit(len(requiredNames)).Op("-").Lit(1)
		body = append(body, jen.If(jen.Id("seen").Op("!=").Add(requiredMask)).Block(reading.callMethod("RequireMembers", append([]jen.Code{jen.Id("seen")}, requiredNames...)...)))
	}
	return body
}

// readMembersWithUnion delegates the member loop to the variant, and passes it the struct's cases.
func (g *generator) readMembersWithUnion(t *model.Type, cases []jen.Code) []jen.Code {
	var body []jen.Code
	readSharedMember, store := jen.Nil(), jen.Nil()
	if t.KeepsUnknownMembers() {
		store = jen.Parens(jen.Op("*").Add(g.qualifyCodec("Object"))).Call(jen.Op("&").Id("v").Dot(unknownField))
	}
	if cases != nil {
		readSharedMember = jen.Func().Params(jen.Id("name").Index().Byte()).Bool().Block(
			jen.Switch(jen.String().Call(jen.Id("name"))).Block(append(cases, jen.Default().Block(jen.Return(jen.False())))...),
			jen.Return(jen.True()),
		)
	}
	if cases != nil || t.KeepsUnknownMembers() {
		body = append(body, reading.callMethod("ShareObject", store, readSharedMember))
	}
	union := selectField(t.Union)
	body = append(body, union.getValue().Op("=").Id("choose"+t.Union.Type.GoName).Call(jen.Id("r")))
	if t.Union.DropInvalid {
		body = append(body, reading.callMethod("DiscardError"))
	}
	readStatement := jen.If(union.getValue().Op("!=").Nil()).Block(union.selectMember("readMembers").Call(jen.Id("r")))
	if !t.Union.Required {
		readStatement.Else().Block(reading.callMethod("ReadRemainingMembers"))
	}
	return append(body, readStatement)
}

// readField returns the statements that read a member. Each path assigns the field, so
// that a duplicate member overwrites the earlier value.
func (g *generator) readField(f *model.Field) []jen.Code {
	target, nullTest := selectField(f), reading.callMethod("ReadNull")
	buildAssignment := func(value jen.Code) jen.Code { return target.getValue().Op("=").Add(value) }
	readStatement := g.buildValueRead(f.Type, target, f.IsPointer(), f.SkipInvalidItems)
	isRaw := f.Type.ResolveAliases().Kind == model.Raw
	switch {
	case f.Patch:
		value := operand{code: jen.Id("value")}
		readStatement = jen.If(nullTest).Block(buildAssignment(g.qualifyJSONPackage("Null").Types(g.renderType(f.Type)).Call())).Else().Block(
			jen.Var().Add(value.code, g.renderType(f.Type)),
			g.buildValueRead(f.Type, value, false, f.SkipInvalidItems),
			buildAssignment(g.qualifyJSONPackage("Set").Call(value.code)),
		)
	case f.NullIsEmpty:
		readStatement = jen.If(nullTest).Block(buildAssignment(g.renderType(f.Type).Values())).Else().Block(readStatement)
	case f.Nullable && !isRaw:
		// Most optional members have this shape, and one call keeps their code small.
		if readValue := g.findNamedFunc(reading, f.Type.ResolveAliases()); readValue != nil && f.DropInvalid && f.Default == nil && !f.SkipInvalidItems {
			name := "ReadOrNil"
			if f.IsPointer() {
				name = "ReadPointerOrNil"
			}
			return []jen.Code{g.qualifyCodec(name).Call(target.getAddress(), jen.Id("r"), readValue)}
		}
		readStatement = jen.If(nullTest).Block(buildAssignment(jen.Nil())).Else().Block(readStatement)
	}
	statements := []jen.Code{readStatement}
	if fallback := g.buildFallback(f); fallback != nil {
		statements = append(statements, jen.If(reading.callMethod("DiscardError")).Block(buildAssignment(fallback)))
	}
	return statements
}

func (g *generator) buildValueRead(t *model.Type, o operand, allocate, skipInvalidItems bool) *jen.Statement {
	switch {
	case allocate:
		return g.qualifyCodec("ReadPointer").Call(o.getAddress(), jen.Id("r"), g.buildFuncValue(reading, t))
	case skipInvalidItems:
		return g.qualifyCodec("ReadValidItems").Call(o.getAddress(), jen.Id("r"), g.buildFuncValue(reading, t.ResolveAliases().Elem))
	}
	return g.applyPass(reading, t, o)
}

// buildFallback returns the value that replaces an invalid member, or nil if f is strict.
func (g *generator) buildFallback(f *model.Field) jen.Code {
	kind := f.Type.ResolveAliases().Kind
	switch {
	case !f.DropInvalid || kind == model.Raw:
		return nil
	case f.Patch:
		return g.renderFieldType(f).Values()
	case f.Default != nil:
		return g.renderFieldLiteral(f, f.Default)
	case f.MayBeNil():
		return jen.Nil()
	case kind == model.List || kind == model.Map:
		return g.renderType(f.Type).Values()
	}
	return nil
}
