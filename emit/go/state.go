package emitgo

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/acpgen/acpgen/emit"
	"github.com/acpgen/acpgen/model"
	"github.com/acpgen/acpgen/templates"
)

// stateGenerator writes the session state of one version.
type stateGenerator struct {
	*generator
	*model.State
	// switchDepth counts the open type switches, whose variables must differ.
	switchDepth int
}

// EmitState returns the package that stores session state. p.State must not be nil.
func EmitState(p *model.Protocol, base string) (emit.Files, error) {
	g := &stateGenerator{generator: newGenerator(p, base, path.Join(p.GetPackageName(), "state")), State: p.State}
	g.declareStore(g.getFile(scopeTypes[model.AgentScope].file))
	g.declareSession(g.getFile(scopeTypes[model.SessionScope].file))
	for _, s := range g.Stores {
		g.declareEntity(g.getFile("entities.go"), s)
		g.declareGetters(g.getFile(scopeTypes[s.Scope].file), s)
	}
	files, err := g.renderFiles()
	if err != nil {
		return nil, err
	}
	template, err := CopyPackage(templates.Package{Directory: g.dir, Template: "state"}, base)
	if !g.hasAnchors() {
		delete(template, path.Join(g.dir, "rewind.go"))
	}
	maps.Copy(files, template)
	return files, err
}

func (g *stateGenerator) hasAnchors() bool {
	return slices.ContainsFunc(g.Stores, func(s *model.StateStore) bool { return s.Anchor != nil })
}

// scopeTypes describes the type that holds each scope's stores.
var scopeTypes = map[string]struct{ variable, name, mutex, file string }{
	model.SessionScope: {"s", "Session", "timeline.mu", "session.go"},
	model.AgentScope:   {"st", "Store", "mu", "store.go"},
}

func getScopeVariable(scope string) *jen.Statement { return jen.Id(scopeTypes[scope].variable) }

// buildReceiver returns the receiver of the methods of a scope.
func buildReceiver(scope string) *jen.Statement {
	return getScopeVariable(scope).Op("*").Id(scopeTypes[scope].name)
}

func buildLock(scope, lockMethod string) *jen.Statement {
	mutex, unlockMethod := getScopeVariable(scope).Dot(scopeTypes[scope].mutex), strings.Replace(lockMethod, "Lock", "Unlock", 1)
	return joinStatements(jen.Add(mutex).Dot(lockMethod).Call(), jen.Defer().Add(mutex).Dot(unlockMethod).Call())
}

// getRecordField returns the field of the scope's type that contains a store without keys.
func getRecordField(s *model.StateStore) *jen.Statement {
	return getScopeVariable(s.Scope).Dot("stored" + s.GoName)
}

func (g *stateGenerator) declareRecordFields(fields *jen.Group, scope string) {
	for _, s := range g.Stores {
		switch {
		case s.Scope != scope || s.KeyType != nil:
		case s.IsSingleValue():
			fields.Id("stored" + s.GoName).Add(g.getSlotType(s.Slots[0]))
		default:
			fields.Id("stored" + s.GoName).Op("*").Id(s.GoName)
		}
	}
}

func describeStore(s *model.StateStore) string {
	return strings.ToLower(strings.Join(model.SplitWords(s.GoName), " "))
}

func buildKey(s *model.StateStore, id jen.Code) *jen.Statement {
	return jen.Id("key").Values(jen.Lit(s.Target), jen.String().Call(id))
}

func (g *stateGenerator) declareGetters(f *jen.File, s *model.StateStore) {
	buildGetterHeader := func(name, doc string) *jen.Statement {
		return buildComment(wrapText(name + " returns " + doc + ".")).Func().Params(buildReceiver(s.Scope)).Id(name)
	}
	entity, timeline := jen.Op("*").Id(s.GoName), jen.Op("&").Id("s").Dot("timeline")
	switch {
	case s.KeyType != nil:
		addDeclaration(f, buildGetterHeader(s.GoName, "the "+describeStore(s)+" with an id, or nil").Params(jen.Id("id").Add(g.renderType(s.KeyType))).Add(entity).
			Block(jen.Return(jen.Id("findEntity").Types(entity).Call(timeline, buildKey(s, jen.Id("id"))))))
		addDeclaration(f, buildGetterHeader(s.GoName+"s", "each "+describeStore(s)+", in timeline order").Params().Index().Add(entity).
			Add(buildOneLineBlock(jen.Return(jen.Id("listEntities").Types(entity).Call(timeline)))))
	case s.IsSingleValue():
		slot, doc := s.Slots[0], "the current "+describeStore(s)
		body := []jen.Code{buildLock(s.Scope, "RLock")}
		if slot.Initial != nil && slot.Type.HasNil() {
			doc += ", which starts as " + slot.Initial.JSON
			body = append(body, jen.If(getRecordField(s).Op("==").Nil()).Block(jen.Return(g.renderLiteralAs(slot.Type, slot.Initial))))
		}
		addDeclaration(f, buildGetterHeader(s.GoName, doc).Params().Add(g.getSlotType(slot)).Block(append(body, jen.Return(isolateValue(slot, getRecordField(s))))...))
	default:
		addDeclaration(f, buildGetterHeader(s.GoName, "the "+describeStore(s)+", or nil if none has been reported").Params().Add(entity).Block(
			buildLock(s.Scope, "RLock"),
			jen.If(getRecordField(s).Op("==").Nil()).Block(jen.Return(jen.Nil())),
			jen.Return(getRecordField(s).Dot("clone").Call()),
		))
	}
}
