package emitgo

import (
	"github.com/dave/jennifer/jen"

	"github.com/acpgen/acpgen/model"
)

func (g *generator) emitStructEncoder(f *jen.File, t *model.Type) {
	members := g.writeMembers(t)
	if g.hasMemberMethods(t) && (t.Variant == nil || hasOnlyObjectVariants(t.Variant.Union)) {
		addDeclaration(f, g.buildPassMethod(t, "writeMembers", writing, members...))
		members = []jen.Code{jen.Id("v").Dot("writeMembers").Call(jen.Id("w"))}
	}
	if t.IsPart() {
		return
	}
	body := append([]jen.Code{jen.Id("start").Op(":=").Add(writing.callMethod("BeginObject"))}, members...)
	addDeclaration(f, g.buildPassMethod(t, writing.method, writing, append(body, writing.callMethod("EndObject", jen.Id("start")))...))
}

// writeMembers writes tags first, so that a decoder need not look ahead for them.
func (g *generator) writeMembers(t *model.Type) []jen.Code {
	var body []jen.Code
	if v := t.Variant; v != nil && v.Selection == model.ByTag {
		body = append(body, writeLiteral(model.QuoteJSONString(v.Union.Tag)+":"+model.QuoteJSONString(v.Label)+","))
	} else if t.IsUnrecognized() {
		body = append(body, writeName(v.Union.Tag), g.qualifyCodec("WriteString").Call(jen.Op("&").Id("v").Dot(tagField), jen.Id("w")))
	}
	if t.Base != nil {
		return append(body, g.callBaseMethod(t, "writeMembers", writing))
	}
	if t.Union != nil {
		union := selectField(t.Union)
		writeStatement := jen.If(union.getValue().Op("!=").Nil()).Block(union.selectMember("writeMembers").Call(jen.Id("w")))
		if t.Union.Required {
			writeStatement.Else().Block(writing.callMethod("ReportNilUnion", jen.Lit(t.Union.Type.GoName)))
		}
		body = append(body, writeStatement)
	}
	for _, f := range t.Fields {
		body = append(body, g.writeField(f)...)
	}
	if t.KeepsUnknownMembers() {
		body = append(body, writing.callMethod("AddUnknownMembers", jen.Id("v").Dot(unknownField)))
	}
	return body
}

func (g *generator) writeField(f *model.Field) []jen.Code {
	source, name := selectField(f), writeName(f.Name)
	switch {
	case f.Patch:
		value := operand{code: jen.Id("value")}
		getStatement := jen.List(value.code, jen.Id("ok")).Op(":=").Add(source.selectMember("Get").Call())
		writeStatement := jen.If(getStatement, jen.Id("ok")).Block(g.applyPass(writing, f.Type, value)).Else().Block(writing.callMethod("WriteNull"))
		return []jen.Code{jen.If(buildPresenceTest(f)).Block(name, writeStatement)}
	case !f.Required:
		return []jen.Code{jen.If(buildPresenceTest(f)).Block(name, g.applyPass(writing, f.Type, selectFieldValue(f)))}
	case f.Nullable:
		return []jen.Code{name, g.writeValueOrNull(f.Type, source)}
	}
	return []jen.Code{name, g.applyPass(writing, f.Type, source)}
}

func (g *generator) writeValueOrNull(t *model.Type, o operand) *jen.Statement {
	content := o
	if !t.HasNil() {
		content = o.dereference()
	}
	return jen.If(o.getValue().Op("==").Nil()).Block(writing.callMethod("WriteNull")).Else().Block(g.applyPass(writing, t, content))
}

// buildPresenceTest returns the condition that an optional field is present.
func buildPresenceTest(f *model.Field) *jen.Statement {
	switch {
	case f.Patch:
		return jen.Op("!").Add(selectField(f).selectMember("IsZero").Call())
	case f.Type.ResolveAliases().Kind == model.Raw:
		return jen.Len(selectField(f).getValue()).Op(">").Lit(0)
	}
	return selectField(f).getValue().Op("!=").Nil()
}

// selectFieldValue returns the value of a field that is present and is not a patch.
func selectFieldValue(f *model.Field) operand {
	if f.IsPointer() {
		return selectField(f).dereference()
	}
	return selectField(f)
}

func writeName(name string) *jen.Statement { return writeLiteral(model.QuoteJSONString(name) + ":") }

func writeLiteral(text string) *jen.Statement {
	return writing.callMethod("WriteLiteral", buildStringLiteral(text))
}
