package emitgo

import (
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/acpgen/acpgen/model"
)

func (g *stateGenerator) declareSession(f *jen.File) {
	update, timeline := g.renderType(g.Update.Type), jen.Id("s").Dot("timeline")
	var entries []string
	for _, s := range g.Stores {
		if s.KeyType != nil {
			entries = append(entries, "[*"+s.GoName+"]")
		}
	}
	addDeclaration(f, buildComment("Session holds the state of one session. The zero Session is ready to use.").Type().Id("Session").StructFunc(func(fields *jen.Group) {
		fields.Id("timeline").Id("timeline")
		g.declareRecordFields(fields, model.SessionScope)
	}))
	addDeclaration(f, buildComment(wrapText("Entry is an item of the timeline: one of "+strings.Join(entries, ", ")+".")).Type().Id("Entry").Interface(
		buildComment("Update returns an update that creates the entry as it is, for a replay. It is\nnil if the protocol has none.").Id("Update").Params().Add(update),
		jen.Id("entity"),
	))
	addDeclaration(f, buildComment("Timeline returns the entries in the order in which they appeared.").Func().Params(buildReceiver(model.SessionScope)).Id("Timeline").Params().Index().Id("Entry").
		Add(buildOneLineBlock(jen.Return(jen.Id("listEntities").Types(jen.Id("Entry")).Call(jen.Op("&").Add(timeline))))))
	addDeclaration(f, buildComment("Remove drops an entry, to bound the memory of a long session.").Func().Params(buildReceiver(model.SessionScope)).Id("Remove").Params(jen.Id("e").Id("Entry")).
		Block(buildLock(model.SessionScope, "Lock"), jen.Add(timeline).Dot("removeEntity").Call(jen.Id("e").Dot("getKey").Call())))

	g.declareEntryOfMethod(f)

	var cases []jen.Code
	for _, v := range g.Update.Type.ResolveAliases().Variants {
		var body []jen.Code
		for _, e := range g.Effects[v.Type] {
			if e.Scope == model.SessionScope {
				body = append(body, g.applyEffect(e, jen.Id("update")))
			}
		}
		if body != nil {
			cases = append(cases, jen.Case(g.renderVariantType(v.Type)).Block(body...))
		}
	}
	addDeclaration(f, buildComment("Apply applies an update. It fails on text that is not base64 and on a reference\nto an unknown position, and then applies the other members.").
		Func().Params(buildReceiver(model.SessionScope)).Id("Apply").Params(jen.Id("update").Add(update)).Params(jen.Err().Error()).Block(
		buildLock(model.SessionScope, "Lock"),
		jen.Switch(jen.Id("update").Op(":=").Id("update").Assert(jen.Type())).Block(append(cases, jen.Default())...),
		jen.Return(jen.Err()),
	))
}

func (g *stateGenerator) declareEntryOfMethod(f *jen.File) {
	var cases []jen.Code
	for _, v := range g.Update.Type.ResolveAliases().Variants {
		if i := slices.IndexFunc(g.Effects[v.Type], func(e *model.StateEffect) bool { return e.ID != "" }); i >= 0 {
			e := g.Effects[v.Type][i]
			cases = append(cases, jen.Case(g.renderVariantType(v.Type)).Block(g.followPath(jen.Id("update"), v.Type, e.ID, func(id jen.Code) jen.Code {
				return jen.Return(jen.Id("findEntity").Types(jen.Id("Entry")).Call(jen.Op("&").Id("s").Dot("timeline"), buildKey(e.Store, id)))
			})))
		}
	}
	body := []jen.Code{jen.Return(jen.Nil())}
	if cases != nil {
		body = append([]jen.Code{jen.Switch(jen.Id("update").Op(":=").Id("update").Assert(jen.Type())).Block(append(cases, jen.Default())...)}, body...)
	}
	addDeclaration(f, buildComment("EntryOf returns the entry that an update is about, or nil. After Apply, that is\nwhat a view must redraw.").
		Func().Params(buildReceiver(model.SessionScope)).Id("EntryOf").Params(jen.Id("update").Add(g.renderType(g.Update.Type))).Id("Entry").Block(body...))
}
