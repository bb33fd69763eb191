package emitgo

import (
	"github.com/dave/jennifer/jen"

	"github.com/acpgen/acpgen/model"
)

// declareAnchor implements the template's interface anchoredEntity for the entities of s.
func (g *stateGenerator) declareAnchor(f *jen.File, s *model.StateStore) {
	var cases []jen.Code
	for _, target := range s.Anchor.Targets {
		anchor := jen.Id("anchor")
		hasPosition := func(value *model.EnumValue) *jen.Statement {
			return buildFieldSelector(anchor, target.Position).Op("==").Add(g.qualifyBinding(value.GoName))
		}
		cases = append(cases, jen.Case(g.renderVariantType(target.Variant.Type)).Block(jen.Return(
			buildKey(target.Store, buildFieldSelector(anchor, target.ID)), hasPosition(target.Before), hasPosition(target.After),
		)))
	}
	addDeclaration(f, jen.Func().Params(jen.Id("e").Op("*").Id(s.GoName)).Id("getAnchor").Params().
		Params(jen.Id("target").Id("key"), jen.List(jen.Id("isBefore"), jen.Id("isAfter")).Bool()).Block(
		jen.Switch(jen.Id("anchor").Op(":=").Id("e").Dot(s.Anchor.Slot.GoName).Assert(jen.Type())).Block(
			append(cases, jen.Default().Block(jen.Return(jen.Id("key").Values(), jen.False(), jen.False())))...,
		),
	))
}
