package emitgo

import (
	"fmt"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/acpgen/acpgen/model"
)

// capabilityMethods are added to the struct that holds a side's capabilities.
var capabilityMethods = []string{"Has", "Handles", "Add"}

func getCapabilityTypeName(side model.Side) string {
	return model.DeriveGoName(string(side)) + "Capability"
}

func getCapabilityConstant(c *model.Capability) *jen.Statement { return jen.Id(c.GetGoConstantName()) }

// getCapabilityRoot returns the struct that holds a side's capabilities, or nil.
func (g *generator) getCapabilityRoot(side model.Side) *model.Type {
	if root := g.p.CapabilityRoots[side]; root != nil {
		return root.Type.ResolveAliases()
	}
	return nil
}

// buildMemberPointer returns a pointer to a member of parent, which is nil if the member
// is absent.
func buildMemberPointer(parent jen.Code, f *model.Field) *jen.Statement {
	if f.IsPointer() {
		return jen.Add(parent).Dot(f.GoName)
	}
	return jen.Op("&").Add(parent).Dot(f.GoName)
}

func (g *generator) emitCapabilities(hooks *keyedElements) {
	if len(g.p.Capabilities) == 0 {
		return
	}
	f := g.getFile("capabilities.go")
	var queries, setters, unknownLists []jen.Code
	for _, s := range g.listSides() {
		root := g.p.CapabilityRoots[s.id]
		if root == nil {
			continue
		}
		sideCapabilities := slices.DeleteFunc(slices.Clone(g.p.Capabilities), func(c *model.Capability) bool { return c.Side != s.id })
		g.emitCapabilityConstants(f, s, sideCapabilities)
		g.emitCapabilityQueries(f, s, sideCapabilities)
		g.emitCapabilitySetters(f, s, sideCapabilities)

		v, capability := jen.Id("v"), jen.Id(getCapabilityTypeName(s.id)).Call(jen.Id("capability"))
		initializePayload := jen.Op("*").Add(g.renderType(s.initializePayload))
		queries = append(queries, jen.Case(initializePayload).Block(jen.Return(buildFieldSelector(v, root).Dot("Has").Call(capability))))
		setters = append(setters, jen.Case(initializePayload).Block(g.buildEnsurePresent(v, root), buildFieldSelector(v, root).Dot("Add").Call(capability)))
		if root.Type.ResolveAliases().KeepsUnknownMembers() {
			returnStatement := jen.Return(g.qualifyCodec("ListUnknownCapabilities").Call(buildFieldSelector(v, root).Dot(unknownField)))
			if root.IsPointer() {
				returnStatement = jen.If(buildFieldSelector(v, root).Op("!=").Nil()).Block(returnStatement)
			}
			unknownLists = append(unknownLists, jen.Case(initializePayload).Block(returnStatement))
		}
	}
	buildHookHeader := func(name string) *jen.Statement {
		return jen.Func().Id(name).Params(jen.Id("initializePayload").Any(), jen.Id("capability").String())
	}
	typeSwitch := jen.Id("v").Op(":=").Id("initializePayload").Assert(jen.Type())
	addDeclaration(f, buildHookHeader("advertises").Bool().Block(jen.Switch(typeSwitch).Block(queries...), jen.Return(jen.False())))
	addDeclaration(f, buildHookHeader("advertise").Block(jen.Switch(typeSwitch).Block(setters...)))
	hooks.addElement("Advertises", jen.Id("advertises"))
	hooks.addElement("Advertise", jen.Id("advertise"))
	if unknownLists != nil {
		hooks.addElement("ListUnknownCapabilities", jen.Id("listUnknownCapabilities"))
		addDeclaration(f, jen.Func().Id("listUnknownCapabilities").Params(jen.Id("initializePayload").Any()).Index().String().
			Block(jen.Switch(typeSwitch).Block(unknownLists...), jen.Return(jen.Nil())))
	}
	hooks.addElement("CheckCapabilities", jen.Id("checkCapabilities"))
	g.emitGates(f)
}

// buildEnsurePresent allocates an optional object.
func (g *generator) buildEnsurePresent(parent jen.Code, f *model.Field) *jen.Statement {
	if !f.IsPointer() {
		return jen.Null()
	}
	return g.qualifyRuntime("Ensure").Call(jen.Op("&").Add(buildFieldSelector(parent, f)))
}

func (g *generator) emitCapabilityConstants(f *jen.File, s *side, sideCapabilities []*model.Capability) {
	name := getCapabilityTypeName(s.id)
	addDeclaration(f, buildComment(wrapText(fmt.Sprintf("%s is the path of a capability in [%s].", name, g.getCapabilityRoot(s.id).GoName))).Type().Id(name).String())
	addDeclaration(f, buildComment(fmt.Sprintf("The capabilities that the %s can advertise.", s.id)).Const().DefsFunc(func(defs *jen.Group) {
		for _, c := range sideCapabilities {
			defs.Add(getCapabilityConstant(c)).Id(name).Op("=").Lit(c.FormatPath())
		}
	}))
}

func (g *generator) buildRootMethodHeader(s *side, name, doc string) *jen.Statement {
	return buildComment(wrapText(name + " " + doc)).Func().Params(jen.Id("v").Op("*").Add(g.renderType(g.getCapabilityRoot(s.id)))).Id(name)
}

func (g *generator) emitCapabilityQueries(f *jen.File, s *side, sideCapabilities []*model.Capability) {
	var capabilityCases, methodCases []jen.Code
	for _, c := range sideCapabilities {
		capabilityCases = append(capabilityCases, jen.Case(getCapabilityConstant(c)).Block(jen.Return(buildAdvertisedCondition(c))))
	}
	addDeclaration(f, g.buildRootMethodHeader(s, "Has", "reports whether a capability is advertised. v may be nil.").
		Params(jen.Id("capability").Id(getCapabilityTypeName(s.id))).Bool().
		Block(jen.Switch(jen.Id("capability")).Block(capabilityCases...), jen.Return(jen.False())))

	methodsByGate := map[*model.Capability][]jen.Code{}
	for i, m := range s.methods {
		if i == 0 || s.methods[i-1].Name != m.Name {
			methodsByGate[m.Gate] = append(methodsByGate[m.Gate], g.getMethodConstant(m))
		}
	}
	for _, c := range sideCapabilities {
		if methodsByGate[c] != nil {
			methodCases = append(methodCases, jen.Case(methodsByGate[c]...).Block(jen.Return(jen.Id("v").Dot("Has").Call(getCapabilityConstant(c)))))
		}
	}
	if methodsByGate[nil] != nil {
		methodCases = append(methodCases, jen.Case(methodsByGate[nil]...).Block(jen.Return(jen.True())))
	}
	addDeclaration(f, g.buildRootMethodHeader(s, "Handles", fmt.Sprintf("reports whether a method of the %s is advertised, or needs no capability. v may be nil.", s.id)).
		Params(jen.Id("method").String()).Bool().
		Block(jen.Switch(jen.Id("method")).Block(methodCases...), jen.Return(jen.False())))
}

func buildAdvertisedCondition(c *model.Capability) *jen.Statement {
	value := jen.Id("v")
	condition := jen.Add(value).Op("!=").Nil()
	for _, f := range c.Path {
		if value = buildFieldSelector(value, f); f.IsPointer() {
			condition.Op("&&").Add(value).Op("!=").Nil()
		}
	}
	switch {
	case !c.IsBoolean():
		return condition
	case c.Path[len(c.Path)-1].IsPointer():
		value = jen.Op("*").Add(value)
	}
	if c.Path[len(c.Path)-1].Type.ResolveAliases().GoName != "" {
		value = jen.Bool().Call(value)
	}
	return condition.Op("&&").Add(value)
}

func (g *generator) emitCapabilitySetters(f *jen.File, s *side, sideCapabilities []*model.Capability) {
	var cases []jen.Code
	for _, c := range sideCapabilities {
		value := jen.Id("v")
		for _, step := range c.Path {
			if step.IsPointer() {
				value = g.buildEnsurePresent(value, step)
			} else {
				value = buildFieldSelector(value, step)
			}
		}
		switch leafField := c.Path[len(c.Path)-1]; {
		case c.IsBoolean() && leafField.IsPointer():
			value = jen.Op("*").Add(value).Op("=").True()
		case c.IsBoolean():
			value.Op("=").True()
		case !leafField.IsPointer():
			value = jen.Id("_").Op("=").Add(value)
		}
		cases = append(cases, jen.Case(getCapabilityConstant(c)).Block(value))
	}
	root, variadicParam := g.getCapabilityRoot(s.id), jen.Id("capabilities").Op("...").Id(getCapabilityTypeName(s.id))
	if root.KeepsUnknownMembers() {
		cases = append(cases, jen.Default().Block(
			g.qualifyCodec("AddUnknownCapability").Call(jen.Op("&").Id("v").Dot(unknownField), jen.String().Call(jen.Id("capability")))))
	}
	addDeclaration(f, g.buildRootMethodHeader(s, "Add", "advertises capabilities, and the objects that hold them. "+
		"After an unknown name, encoding v and opening a connection with it fail.").Params(variadicParam).Block(
		jen.For(jen.List(jen.Id("_"), jen.Id("capability")).Op(":=").Range().Id("capabilities")).
			Block(jen.Switch(jen.Id("capability")).Block(cases...))))
	addDeclaration(f, buildComment(fmt.Sprintf("New%s returns a value that advertises the given capabilities.", root.GoName)).
		Func().Id("New"+root.GoName).Params(variadicParam).Op("*").Add(g.renderType(root)).Block(
		jen.Id("v").Op(":=").New(g.renderType(root)),
		jen.Id("v").Dot("Add").Call(jen.Id("capabilities").Op("...")),
		jen.Return(jen.Id("v"))))
}
