package emitgo

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/acpgen/acpgen/internal/collection"
	"github.com/acpgen/acpgen/model"
)

func (g *generator) renderType(t *model.Type) *jen.Statement { return g.renderCode(t.BuildGoType()) }

func (g *generator) renderFieldType(f *model.Field) *jen.Statement {
	return g.renderCode(f.BuildGoType())
}

// renderVariantType returns the type that an interface holds for a variant.
func (g *generator) renderVariantType(t *model.Type) *jen.Statement {
	return g.renderCode(t.BuildGoVariantType())
}

func (g *generator) declareType(f *jen.File, t *model.Type) {
	declaration := buildTypeComment(t)
	if t.Kind == model.Union {
		declaration.Comment("//").Line().Comment("//sumtype:decl").Line()
	}
	declaration.Type().Id(t.GoName)
	switch {
	case t.Kind == model.Struct:
		declaration.StructFunc(func(s *jen.Group) { g.declareFields(s, t) })
	case t.Kind == model.Union:
		declaration.Interface(g.listUnionMethods(t)...)
	case t.IsGoAlias():
		declaration.Op("=").Add(g.renderCode(t.BuildGoUnderlyingType()))
	default:
		declaration.Add(g.renderCode(t.BuildGoUnderlyingType()))
	}
	addDeclaration(f, declaration)
	if len(t.Values) > 0 {
		g.declareEnum(f, t)
	}
	if t.Variant != nil {
		g.declareVariant(f, t)
	}
}

func buildTypeComment(t *model.Type) *jen.Statement {
	var notes []string
	if t.Variant != nil {
		notes = append(notes, describeVariant(t))
	}
	if t.Kind == model.Union {
		variants := collection.MapItems(t.Variants, func(v *model.Variant) string { return formatDocLink(v.Type) })
		notes = append(notes, "is one of:"+listBreak+strings.Join(variants, listBreak))
	}
	if t.Doc.Text == "" && notes == nil {
		notes = append(notes, fmt.Sprintf("is the schema's %q.", t.ID))
	}
	for i := range notes {
		if i == 0 && t.Doc.Text == "" {
			notes[i] = t.GoName + " " + notes[i]
		} else {
			notes[i] = "It " + notes[i]
		}
	}
	return buildDocComment(t.GoName, t.Doc, notes...)
}

func formatDocLink(t *model.Type) string {
	if t.Kind == model.Struct {
		return "[*" + t.GoName + "]"
	}
	return "[" + t.GoName + "]"
}

func describeVariant(t *model.Type) string {
	v := t.Variant
	note := "is the [" + v.Union.GoName + "]"
	switch v.Selection {
	case model.ByTag:
		note += fmt.Sprintf(" whose %s is %q.", v.Union.Tag, v.Label)
	case model.ByNoTag:
		note += fmt.Sprintf(" that has no %s.", v.Union.Tag)
	case model.Unrecognized:
		note += fmt.Sprintf(" whose %s these bindings do not know.", v.Union.Tag)
		if t.IsPart() {
			note += " Its payload is among the " + unknownField + " of the struct that holds it."
		}
	case model.Anything:
		note += " that matches no other variant."
	case model.ByShape:
		note = "is a form of [" + v.Union.GoName + "]."
	}
	if t.Base != nil {
		note += " It converts to and from [" + t.Base.GoName + "]."
	}
	return note
}

// Only such a name is safe in a struct tag. The tags are for readers and for
// other tools; the generated codecs do not need them.
var safeTagName = regexp.MustCompile(`^[\w$][\w$.:/-]*$`)

func (g *generator) declareFields(fields *jen.Group, t *model.Type) {
	ignoredTag := map[string]string{"json": "-"}
	if t.IsUnrecognized() {
		fields.Add(buildComment(fmt.Sprintf("%s is the value of %q.", tagField, t.Variant.Union.Tag))).Id(tagField).String().Tag(ignoredTag)
	}
	for _, f := range t.Fields {
		field := fields.Add(g.buildFieldComment(f)).Id(f.GoName).Add(g.renderFieldType(f))
		if tag := f.Name; safeTagName.MatchString(tag) {
			if !f.Required {
				tag += ",omitzero"
			}
			field.Tag(map[string]string{"json": tag})
		}
	}
	if f := t.Union; f != nil {
		note := f.GoName + " holds the variant, whose members share this object."
		if !f.Required {
			note += " It may be nil."
		}
		fields.Add(buildDocComment("", f.Doc, note)).Id(f.GoName).Add(g.renderType(f.Type)).Tag(ignoredTag)
	}
	if t.KeepsUnknownMembers() {
		fields.Add(buildComment(unknownField + " holds the members that the schema does not list.")).Id(unknownField).Add(g.qualifyJSONPackage("Object")).Tag(ignoredTag)
	}
}

func (g *generator) buildFieldComment(f *model.Field) *jen.Statement {
	doc := f.Doc
	if g.boilerplate[doc.Text] {
		doc.Text = getFirstSentence(doc.Text)
	}
	if f.Default == nil || f.Default.Type.Kind == model.Struct {
		return buildDocComment("", doc)
	}
	return buildDocComment("", doc, "Absent means "+f.Default.JSON+".")
}

func (g *generator) declareEnum(f *jen.File, t *model.Type) {
	var constants, names []jen.Code
	for _, v := range t.Values {
		value := jen.Lit(v.Text)
		if t.Kind == model.Integer {
			value = jen.Id(v.Text)
		}
		constants = append(constants, buildDocComment("", v.Doc).Id(v.GoName).Id(t.GoName).Op("=").Add(value))
		names = append(names, jen.Id(v.GoName))
	}
	addDeclaration(f, buildComment("The values of ["+t.GoName+"] that the schema lists.").Const().Defs(constants...))
	addDeclaration(f, buildComment("Known reports whether the schema lists v.").Func().Params(jen.Id("v").Id(t.GoName)).Id("Known").Params().Bool().Block(
		jen.Switch(jen.Id("v")).Block(jen.Case(names...).Block(jen.Return(jen.True()))),
		jen.Return(jen.False()),
	))
}

// hasOnlyObjectVariants reports whether all variants of a union are objects, so that they
// can be selected and read inside an object that is already open.
func hasOnlyObjectVariants(union *model.Type) bool {
	return !slices.ContainsFunc(union.Variants, func(v *model.Variant) bool { return v.Type.Kind != model.Struct })
}

func (g *generator) listUnionMethods(t *model.Type) []jen.Code {
	var methods []jen.Code
	if t.Tag != "" {
		methods = append(methods, buildComment(fmt.Sprintf("%s returns the value of %q.", tagMethod, t.Tag)).Id(tagMethod).Params().String())
	}
	if !t.IsPart() {
		methods = append(methods,
			buildComment("Validate checks the constraints of the schema that decoding does not enforce.").Id("Validate").Params().Error(),
			jen.Id("MarshalJSON").Params().Params(jen.Index().Byte(), jen.Error()),
			g.qualifyJSONPackage("Encoder"),
		)
	}
	methods = append(methods, jen.Line().Id("is"+t.GoName).Params(), jen.Id("check").Params(g.renderPassParam(checking)))
	if hasOnlyObjectVariants(t) {
		methods = append(methods, jen.Id("readMembers").Params(g.renderPassParam(reading)), jen.Id("writeMembers").Params(g.renderPassParam(writing)))
	}
	return methods
}

func (g *generator) declareVariant(f *jen.File, t *model.Type) {
	v := t.Variant
	addDeclaration(f, jen.Func().Params(g.renderVariantType(t)).Id("is"+v.Union.GoName).Params().Block())
	declareTagMethod := func(doc string, receiver, result jen.Code) {
		addDeclaration(f, buildComment(tagMethod+" returns "+doc+".").Func().Params(receiver).Id(tagMethod).Params().String().Add(buildOneLineBlock(jen.Return(result))))
	}
	switch v.Selection {
	case model.ByTag:
		declareTagMethod(fmt.Sprintf("%q", v.Label), g.renderVariantType(t), jen.Lit(v.Label))
	case model.ByNoTag:
		declareTagMethod(`"": this variant has no tag`, g.renderVariantType(t), jen.Lit(""))
	case model.Unrecognized:
		declareTagMethod("v."+tagField, jen.Id("v").Add(g.renderVariantType(t)), jen.Id("v").Dot(tagField))
	}
}
