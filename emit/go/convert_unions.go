package emitgo

import (
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/acpgen/acpgen/model"
)

func (d direction) convertUnion(c *model.Conversion) []jen.Code {
	var cases []jen.Code
	var readsValue bool
	for _, m := range c.Variants {
		body, caseReadsValue := d.convertVariant(c, m)
		readsValue = readsValue || caseReadsValue
		cases = append(cases, jen.Case(d.from.renderVariantType(m.From.Type)).Block(body...))
	}
	switchGuard := jen.Id("in").Assert(jen.Type())
	if readsValue {
		switchGuard = jen.Id("v").Op(":=").Add(switchGuard)
	}
	return []jen.Code{jen.Switch(switchGuard).Block(cases...), buildConverterCall("Refuse", buildLossConstant(lossUnsupported), jen.Lit(c.From.ID)), buildFailureReturn()}
}

// convertVariant also reports whether its code reads v, the variant.
func (d direction) convertVariant(c *model.Conversion, m model.VariantMap) ([]jen.Code, bool) {
	from, id := m.From.Type, jen.Lit(m.From.GetID())
	isUnknown := m.From.Selection == model.Unrecognized
	if isUnknown {
		id = jen.Lit(strings.TrimSuffix(m.From.GetID(), model.UnrecognizedLabel)).Op("+").Id("v").Dot(tagField)
	}
	rejection := []jen.Code{buildConverterCall("Refuse", buildLossConstant(lossUnsupported), id), buildFailureReturn()}
	switch {
	case m.Rule != nil && m.Rule.Action == model.Delegate:
		return []jen.Code{
			jen.If(jen.Op("!").Add(buildConverterCall("hasSteps", id))).Block(buildFailureReturn()),
			jen.Return(d.buildStepCall(m.Rule, c.From, c.To, jen.Id("v"))),
		}, true
	case m.To == nil && m.Rule == nil && c.ForwardsRawJSON(m.From), m.To != nil && isUnknown && !from.IsPart() && !m.To.IsPart():
		conversionCall := jen.Id("convertUnknownVariant").Types(d.to.renderVariantType(c.To.FindVariantBySelection(model.Unrecognized).Type)).Call(jen.Id("v"), d.to.qualifyUnmarshalFunc(c.To))
		return append([]jen.Code{newFallibleConversion(conversionCall).buildStatement(func(x jen.Code) jen.Code { return jen.Return(x, jen.True()) }, nil)}, rejection...), true
	case m.To == nil && m.Rule == nil && !isUnknown && m.From.Selection != model.Anything:
		return []jen.Code{buildConverterCall("Refuse", buildLossConstant(lossNoRule), id), buildFailureReturn()}, false
	case m.To == nil && (m.Rule == nil || m.Rule.Action == model.Manual):
		return rejection, isUnknown
	case m.To == nil:
		return []jen.Code{buildLossReport(m.Rule, id), buildFailureReturn()}, isUnknown
	}
	var body []jen.Code
	if m.Rule != nil && m.Rule.Loss != nil {
		body = append(body, buildLossReport(m.Rule, id))
	}
	if isUnknown {
		body = append(body, d.rejectKnownTags(c, rejection))
	}
	in := jen.Id("v")
	if from.Kind == model.Struct {
		in = jen.Op("*").Id("v")
	}
	if c.To.Kind == model.Struct {
		return append(body, d.convertValue(from.ID, from, c.To, in).buildReturn(func(x jen.Code) jen.Code { return x })...), true
	}
	return append(body, d.buildVariantReturn(from, m.To, in)...), true
}

// rejectKnownTags rejects an unknown variant whose tag the target defines.
func (d direction) rejectKnownTags(c *model.Conversion, rejection []jen.Code) jen.Code {
	var tagTests []jen.Code
	for _, v := range c.To.Variants {
		if v.Selection == model.ByTag && c.From.FindVariant(v.Label) == nil {
			tagTests = append(tagTests, jen.Id("v").Dot(tagField).Op("==").Lit(v.Label))
		}
	}
	if tagTests == nil {
		return jen.Null()
	}
	return jen.If(joinOperands("||", tagTests)).Block(rejection...)
}

func (d direction) buildVariantReturn(from, to *model.Type, in jen.Code) []jen.Code {
	if _, hasDirectConversion := d.names[[2]*model.Type{from, to}]; !hasDirectConversion && from.Base != nil && to.Base != nil {
		return d.convertValue(from.ID, from.Base, to.Base, d.from.renderType(from.Base).Call(in)).buildReturn(func(x jen.Code) jen.Code {
			return jen.Parens(d.to.renderVariantType(to)).Call(jen.Op("&").Add(x))
		})
	}
	return d.convertValue(from.ID, from, to, in).buildReturn(func(x jen.Code) jen.Code {
		if to.Kind == model.Struct {
			return jen.Op("&").Add(x)
		}
		return x
	})
}

func (d direction) convertEnum(c *model.Conversion) []jen.Code {
	element := jen.Lit(c.From.ID+"/").Op("+").Qual("fmt", "Sprint").Call(jen.Id("in"))
	buildValueCase := func(m model.ValueMap) []jen.Code {
		switch {
		case m.To == nil:
			return []jen.Code{buildLossReport(m.Rule, element), buildFailureReturn()}
		case m.Rule.Loss == nil:
			return []jen.Code{jen.Return(d.to.qualifyBinding(m.To.GoName), jen.True())}
		}
		return []jen.Code{buildLossReport(m.Rule, element), jen.Return(d.to.qualifyBinding(m.To.GoName), jen.True())}
	}
	var body, unlistedValueCase []jen.Code
	if !c.To.Open {
		unlistedValueCase = []jen.Code{buildConverterCall("Refuse", buildLossConstant(lossUnsupported), element), buildFailureReturn()}
	}
	for _, m := range c.Values {
		if m.From == nil {
			unlistedValueCase = buildValueCase(m)
		} else {
			body = append(body, jen.If(jen.Id("in").Op("==").Add(d.from.qualifyBinding(m.From.GoName))).Block(buildValueCase(m)...))
		}
	}
	converted := d.to.renderType(c.To).Call(jen.Id("in"))
	if unlistedValueCase != nil {
		body = append(body, jen.If(jen.Op("!").Add(converted).Dot("Known").Call()).Block(unlistedValueCase...))
	}
	return append(body, jen.Return(converted, jen.True()))
}
