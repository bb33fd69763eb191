package emitgo

import (
	"strconv"

	"github.com/dave/jennifer/jen"

	"github.com/acpgen/acpgen/model"
)

// emitGates emits, for each payload with parts that need a capability, a method that
// passes those parts to the runtime.
func (g *generator) emitGates(f *jen.File) {
	bodies := map[*model.Type][]jen.Code{}
	for _, c := range g.p.Capabilities {
		for _, use := range c.Uses {
			payload := use.GetPayloadType().ResolveAliases()
			search := useSearch{generator: g, capability: jen.String().Call(getCapabilityConstant(c))}
			search.onMatch = jen.Id("g").Dot("RequireCapability").Call(search.capability)
			bodies[payload] = append(bodies[payload], search.searchValue(jen.Id("v"), payload, use.Steps))
		}
	}
	param := jen.Id("g").Op("*").Add(g.qualifyCodec("Gate"))
	var cases []jen.Code
	var methods []*jen.Statement
	for _, t := range g.p.Types {
		if body := bodies[t]; body != nil && t.Kind == model.Struct {
			cases = append(cases, jen.Case(g.renderVariantType(t)).Block(jen.Id("v").Dot("checkCapabilities").Call(jen.Op("&").Id("g"))))
			methods = append(methods, jen.Func().Params(jen.Id("v").Add(g.renderVariantType(t))).Id("checkCapabilities").Params(param).Block(body...))
		}
	}
	addDeclaration(f, jen.Func().Id("checkCapabilities").Params(jen.Id("g").Add(g.qualifyCodec("Gate")), jen.Id("payload").Any()).Add(g.qualifyCodec("Gate")).BlockFunc(func(body *jen.Group) {
		if cases != nil {
			body.Switch(jen.Id("v").Op(":=").Id("payload").Assert(jen.Type())).Block(cases...)
		}
		body.Return(jen.Id("g"))
	}))
	for _, method := range methods {
		addDeclaration(f, method)
	}
}

// useSearch builds the code that finds one use of a capability.
type useSearch struct {
	*generator
	capability jen.Code
	onMatch    jen.Code // the statement to run on a match
	keepsItems bool     // items cannot be deleted from the lists below this point
	depth      int
}

// newVariable returns an unused name, and the search to continue with.
func (s useSearch) newVariable() (*jen.Statement, useSearch) {
	s.depth++
	return jen.Id("v" + strconv.Itoa(s.depth)), s
}

// searchValue follows steps from value, which is present and has type t.
func (s useSearch) searchValue(value jen.Code, t *model.Type, steps []model.Step) jen.Code {
	t = t.ResolveAliases()
	switch {
	case len(steps) == 0 && t.Kind == model.List:
		return jen.If(jen.Len(value).Op(">").Lit(0)).Block(s.onMatch)
	case len(steps) == 0:
		return s.onMatch
	case t.Kind == model.List || t.Kind == model.Map:
		return s.searchItems(value, t, steps)
	case t.Kind == model.OrNull:
		return s.searchOptionalValue(value, t.Elem, steps)
	case steps[0].Value != nil:
		return jen.If(jen.Add(value).Op("==").Add(s.qualifyBinding(steps[0].Value.GoName))).Block(s.onMatch)
	case steps[0].Variant != nil:
		variant := steps[0].Variant.Type
		s.keepsItems = s.keepsItems || variant.Kind != model.Struct
		return s.searchPresentValue(jen.Add(value).Assert(s.renderVariantType(variant)), variant, steps[1:])
	}
	f := steps[0].Field
	switch member := buildFieldSelector(value, f); {
	case f.Patch:
		s.keepsItems = true
		return s.searchPresentValue(member.Dot("Get").Call(), f.Type, steps[1:])
	case f.MayBeNil():
		return s.searchOptionalValue(member, f.Type, steps[1:])
	default:
		return s.searchValue(member, f.Type, steps[1:])
	}
}

// needsValue reports whether searchValue reads a value of type t.
func needsValue(t *model.Type, steps []model.Step) bool {
	return len(steps) > 0 || t.ResolveAliases().Kind == model.List
}

func (s useSearch) searchPresentValue(lookup jen.Code, t *model.Type, steps []model.Step) jen.Code {
	name, s := s.newVariable()
	if !needsValue(t, steps) {
		name = jen.Id("_")
	}
	return jen.If(jen.List(name, jen.Id("ok")).Op(":=").Add(lookup), jen.Id("ok")).Block(s.searchValue(name, t, steps))
}

func (s useSearch) searchOptionalValue(value jen.Code, t *model.Type, steps []model.Step) jen.Code {
	if t.HasNil() && needsValue(t, steps) {
		return s.searchValue(value, t, steps)
	}
	content := value
	if !t.HasNil() && t.ResolveAliases().Kind != model.Struct {
		content = jen.Op("*").Add(value)
	}
	return jen.If(jen.Add(value).Op("!=").Nil()).Block(s.searchValue(content, t, steps))
}

// searchItems emits code that deletes gated items of the first list on the path, so that the
// rest of the message can be sent.
func (s useSearch) searchItems(value jen.Code, t *model.Type, steps []model.Step) jen.Code {
	item, inner := s.newVariable()
	inner.keepsItems = true
	if s.keepsItems || t.Kind == model.Map {
		return jen.For(jen.List(jen.Id("_"), item).Op(":=").Range().Add(value)).Block(inner.searchValue(item, t.Elem, steps))
	}
	inner.onMatch = jen.Id("uses").Op("=").True()
	return s.qualifyCodec("GateItems").Call(jen.Id("g"), jen.Op("&").Add(value), s.capability,
		jen.Func().Params(jen.Add(item, s.renderType(t.Elem))).Params(jen.Id("uses").Bool()).
			Block(inner.searchValue(item, t.Elem, steps), jen.Return(jen.Id("uses"))))
}
