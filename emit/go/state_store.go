package emitgo

import (
	"fmt"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/acpgen/acpgen/model"
)

func (g *stateGenerator) declareStore(f *jen.File) {
	id, sessions := g.renderType(g.SessionID.Type), jen.Id("st").Dot("sessions")
	addDeclaration(f, buildComment("Store holds the state of one agent and its sessions. The zero Store is ready\nto use.").Type().Id("Store").StructFunc(func(fields *jen.Group) {
		fields.Id("mu").Qual("sync", "RWMutex")
		fields.Id("sessions").Map(id).Op("*").Id("Session")
		g.declareRecordFields(fields, model.AgentScope)
	}))
	buildMethodHeader := func(doc, name string) *jen.Statement {
		return buildComment(wrapText(name + " " + doc)).Func().Params(buildReceiver(model.AgentScope)).Id(name)
	}
	session := jen.Add(sessions).Index(jen.Id("id"))
	addDeclaration(f, buildMethodHeader("returns the state of a session. It creates the state for an unknown id, since updates can precede the result with that id.", "Session").
		Params(jen.Id("id").Add(id)).Op("*").Id("Session").Block(
		buildLock(model.AgentScope, "Lock"),
		jen.If(jen.Id("s").Op(":=").Add(session), jen.Id("s").Op("!=").Nil()).Block(jen.Return(jen.Id("s"))),
		jen.If(jen.Add(sessions).Op("==").Nil()).Block(jen.Add(sessions).Op("=").Map(id).Op("*").Id("Session").Values()),
		jen.Add(session).Op("=").New(jen.Id("Session")),
		jen.Return(session),
	))
	addDeclaration(f, buildMethodHeader("returns the ids of the sessions, sorted.", "Sessions").Params().Index().Add(id).Block(
		buildLock(model.AgentScope, "RLock"),
		jen.Return(jen.Qual("slices", "Sorted").Call(jen.Qual("maps", "Keys").Call(sessions))),
	))
	addDeclaration(f, buildMethodHeader("drops a session. Call it after closing one, and before asking for a replay, which rebuilds the session and must not merge with it.", "Forget").
		Params(jen.Id("id").Add(id)).Block(buildLock(model.AgentScope, "Lock"), jen.Delete(sessions, jen.Id("id"))))
	for _, m := range g.p.Methods {
		g.declareApplyMethod(f, m)
	}
}

func (g *stateGenerator) declareApplyMethod(f *jen.File, m *model.Method) {
	messages := map[string]*model.Type{"params": m.Params.ResolveAliases()}
	if m.Result != nil && g.Effects[m.Result.ResolveAliases()] != nil {
		messages["result"] = m.Result.ResolveAliases()
	}
	var session jen.Code
	for _, name := range []string{"params", "result"} { // a fork's result names the new session
		if t := messages[name]; t != nil {
			if id := t.FindField(g.SessionID.Name); id != nil && id.Type == g.SessionID.Type && !id.MayBeNil() {
				session = jen.Id("st").Dot("Session").Call(jen.Id(name).Dot(id.GoName))
			}
		}
	}
	var params, body []jen.Code
	effectsByScope := map[string][]jen.Code{}
	for _, name := range []string{"params", "result"} {
		if t := messages[name]; t != nil && t.Kind == model.Struct {
			params = append(params, jen.Id(name).Op("*").Add(g.renderType(t)))
			for _, e := range g.Effects[t] {
				effectsByScope[e.Scope] = append(effectsByScope[e.Scope], g.applyEffect(e, jen.Id(name)))
			}
		}
	}
	if effectsByScope[model.SessionScope] != nil && session != nil {
		body = append(append(body, jen.Id("s").Op(":=").Add(session), buildLock(model.SessionScope, "Lock")), effectsByScope[model.SessionScope]...)
	}
	if effectsByScope[model.AgentScope] != nil {
		body = append(append(body, buildLock(model.AgentScope, "Lock")), effectsByScope[model.AgentScope]...)
	}
	var result jen.Code = jen.Err()
	if slices.Contains(m.Params.ResolveAliases().Fields, g.Update) {
		result = jen.Add(session).Dot("Apply").Call(jen.Id("params").Dot(g.Update.GoName))
	} else if body == nil {
		return
	}
	description := m.GetKind()
	if messages["result"] != nil {
		description = "result of the request"
	}
	addDeclaration(f, buildComment(wrapText(fmt.Sprintf("Apply%s applies the %s %s.", m.GoName, description, m.Name))).Func().Params(buildReceiver(model.AgentScope)).Id("Apply"+m.GoName).
		Params(params...).Params(jen.Err().Error()).Block(append(body, jen.Return(result))...))
}
