package emitgo

import (
	"maps"
	"path"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/acpgen/acpgen/internal/collection"
	"github.com/acpgen/acpgen/model"
)

// qualifyRuntime returns a reference to a declaration of package acp.
func (g *generator) qualifyRuntime(name string) *jen.Statement {
	return jen.Qual(path.Join(g.base, "acp"), name)
}

// emitDispatchers emits the method table, the capabilities and both sides, unless the schema
// has no methods.
func (g *generator) emitDispatchers() {
	if len(g.p.Methods) == 0 {
		return
	}
	f := g.getFile("methods.go")
	g.emitMethodConstants(f)
	g.emitMethodTable(f)
	g.emitProtocolFunc(f)
	for _, s := range g.listSides() {
		g.emitSide(s)
	}
}

// getPrimaryMethod returns the method that names the constant for m's wire name: a
// request in preference to a notification, because its Go name has no suffix.
func (g *generator) getPrimaryMethod(m *model.Method) *model.Method {
	return slices.MinFunc(g.p.FindMethods(m.Name), func(a, b *model.Method) int { return len(a.GoName) - len(b.GoName) })
}

// listDistinctMethods returns one method for each wire name, in order.
func (g *generator) listDistinctMethods() []*model.Method {
	return slices.DeleteFunc(slices.Clone(g.p.Methods), func(m *model.Method) bool { return g.getPrimaryMethod(m) != m })
}

func (g *generator) getMethodConstant(m *model.Method) *jen.Statement {
	return jen.Id("Method" + g.getPrimaryMethod(m).GoName)
}

func (g *generator) emitMethodConstants(f *jen.File) {
	addDeclaration(f, buildComment("Version is the version of the protocol that this package implements.").Const().Id("Version").Op("=").Lit(g.p.Version))
	addDeclaration(f, buildComment("The names of the methods on the wire.").Const().DefsFunc(func(defs *jen.Group) {
		for _, m := range g.listDistinctMethods() {
			defs.Add(g.getMethodConstant(m)).Op("=").Lit(m.Name)
		}
	}))
}

var sideConstants = map[model.Side]string{
	model.Agent: "SideAgent", model.Client: "SideClient", model.Proxy: "SideProxy", model.Both: "SideBoth",
}

func (g *generator) getPayloadType(t *model.Type) *jen.Statement {
	return g.renderCode(t.BuildGoPayloadType())
}

// emitMethodTable emits the constructors of payloads separately from the rest of the table.
// A connection does not need them, and they would link every type into its program.
func (g *generator) emitMethodTable(f *jen.File) {
	table := jen.Index().Add(g.qualifyRuntime("Method"))
	var rows []jen.Code
	body := []jen.Code{jen.Id("methods").Op(":=").Id("listMethods").Call()}
	for i, m := range g.p.Methods {
		rows = append(rows, buildMultilineLiteral(g.buildMethodRow(m)))
		row := jen.Id("methods").Index(jen.Lit(i))
		body = append(body, jen.Add(row).Dot("NewParams").Op("=").Add(g.buildPayloadConstructor(m.Params)))
		if !m.IsNotification() {
			body = append(body, jen.Add(row).Dot("NewResult").Op("=").Add(g.buildPayloadConstructor(m.Result)))
		}
	}
	addDeclaration(f, buildComment("Methods describes every method, sorted by name.").
		Func().Id("Methods").Params().Add(table).Block(append(body, jen.Return(jen.Id("methods")))...))
	addDeclaration(f, buildComment("listMethods omits NewParams and NewResult, which would link every type into a program.").
		Func().Id("listMethods").Params().Add(table).Block(jen.Return(jen.Add(table, buildMultilineLiteral(rows)))))
}

func (g *generator) buildPayloadConstructor(t *model.Type) jen.Code {
	return g.qualifyCodec("NewPayload").Types(g.getPayloadType(t))
}

// emitResultCheck emits a type switch, because a call of Validate through an interface
// would link that method of every type.
func (g *generator) emitResultCheck(f *jen.File, hooks *keyedElements) {
	var cases []jen.Code
	hasCase := map[*model.Type]bool{}
	for _, m := range g.p.Methods {
		if m.IsNotification() {
			continue
		}
		if t := m.Result.ResolveAliases(); hasCodecMethods(t) && !hasCase[t] {
			hasCase[t] = true
			cases = append(cases, jen.Case(jen.Op("*").Add(g.getPayloadType(t))).Block(jen.Id("v").Dot(checking.method).Call(jen.Id("c"))))
		}
	}
	if cases != nil {
		hooks.addElement("CheckResult", jen.Id("checkResult"))
		addDeclaration(f, jen.Func().Id("checkResult").Params(jen.Id("result").Any(), g.renderPassParam(checking)).
			Block(jen.Switch(jen.Id("v").Op(":=").Id("result").Assert(jen.Type())).Block(cases...)))
	}
}

func (g *generator) buildMethodRow(m *model.Method) keyedElements {
	var row keyedElements
	row.addElement("Name", g.getMethodConstant(m))
	row.addElement("Side", g.qualifyRuntime(sideConstants[m.Side]))
	if m.IsNotification() {
		row.addElement("Notification", jen.True())
	}
	if m.Required {
		row.addElement("Required", jen.True())
	}
	if m.Doc.Unstable {
		row.addElement("Unstable", jen.True())
	}
	if m.Gate != nil {
		row.addElement("Capability", jen.String().Call(getCapabilityConstant(m.Gate)))
	}
	if role := g.getRole(m); role != "" {
		row.addElement("Role", g.qualifyRuntime("Role"+model.DeriveGoName(string(role))))
	}
	if m.Cancelled != nil {
		row.addElement("Cancelled", buildStringLiteral(m.Cancelled.JSON))
	}
	if m.Requirements != nil {
		row.addElement("Requirements", g.buildRequirementTable(m))
	}
	return row
}

// getRole returns the method's role, if it has a role and the signature that the role requires.
func (g *generator) getRole(m *model.Method) model.Role {
	return collection.FindItem(model.AllRoles, func(role model.Role) bool {
		return g.p.Roles[role] == m && (role != model.RoleInitialize || m == g.p.FindInitializeMethod())
	})
}

func (g *generator) emitProtocolFunc(f *jen.File) {
	var members keyedElements
	members.addElement("Version", jen.Id("Version"))
	members.addElement("Methods", jen.Id("methods"))
	var flags, hooks keyedElements
	for _, name := range slices.Sorted(maps.Keys(g.p.ConnectionFlags)) {
		if g.p.ConnectionFlags[name] {
			flags.addElement(name, jen.True())
		}
	}
	if flags != nil {
		members.addElement("Flags", g.qualifyRuntime("ProtocolFlags").Add(buildMultilineLiteral(flags)))
	}
	g.emitCapabilities(&hooks)
	g.emitResultCheck(f, &hooks)
	g.emitRequirements(&hooks)
	g.emitChunkCopier(&hooks)
	members = append(members, hooks...) // the fields of the embedded acpcodec.ProtocolHooks
	// A package-level variable would link every codec into programs that use only some types.
	addDeclaration(f, buildComment("Protocol describes this version to the runtime, and to relays.").Func().Id("Protocol").Params().Op("*").Add(g.qualifyRuntime("Protocol")).
		Add(buildOneLineBlock(jen.Return(jen.Id("newProtocol").Call(jen.Id("Methods").Call())))))
	addDeclaration(f, jen.Func().Id("newProtocol").Params(jen.Id("methods").Index().Add(g.qualifyRuntime("Method"))).Op("*").Add(g.qualifyRuntime("Protocol")).
		Block(jen.Return(jen.Op("&").Add(g.qualifyRuntime("Protocol"), buildMultilineLiteral(members)))))
}
