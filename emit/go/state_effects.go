package emitgo

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/acpgen/acpgen/model"
)

// followPath applies buildBody to the value at path, unless it is absent or null.
func (g *stateGenerator) followPath(value jen.Code, t *model.Type, path string, buildBody func(jen.Code) jen.Code) jen.Code {
	if t = t.ResolveAliases(); path == "" {
		return buildBody(value)
	}
	name, rest, _ := strings.Cut(path, ".")
	if f := t.FindField(name); f != nil {
		return buildIfMemberSet(f, value, rest != "", func(member jen.Code) jen.Code {
			if rest == "" && f.IsPointer() && f.Type.ResolveAliases().Kind == model.Struct {
				member = jen.Parens(member) // buildBody may select its members
			}
			return g.followPath(member, f.Type, rest, buildBody)
		})
	}
	var cases []jen.Code
	g.switchDepth++
	variant := jen.Id("variant" + strings.TrimPrefix(strconv.Itoa(g.switchDepth), "1"))
	for _, v := range t.Variants {
		if _, err := v.Type.ResolvePath(path); err == nil {
			cases = append(cases, jen.Case(g.renderVariantType(v.Type)).Block(g.followPath(variant, v.Type, path, buildBody)))
		}
	}
	g.switchDepth--
	return jen.Switch(jen.Add(variant).Op(":=").Add(value).Assert(jen.Type())).Block(append(cases, jen.Default())...)
}

// buildIfMemberSet applies buildBody to the member f of object, if it is set. With onlySelectsMembers,
// buildBody may receive a pointer.
func buildIfMemberSet(f *model.Field, object jen.Code, onlySelectsMembers bool, buildBody func(jen.Code) jen.Code) *jen.Statement {
	member := jen.Add(object).Dot(f.GoName)
	switch {
	case f.Patch:
		name := jen.Id("new" + f.GoName)
		return jen.If(jen.List(name, jen.Id("ok")).Op(":=").Add(member).Dot("Get").Call(), jen.Id("ok")).Block(buildBody(name))
	case !f.MayBeNil():
		return jen.Add(buildBody(member))
	case f.IsPointer() && !onlySelectsMembers:
		return jen.If(jen.Add(member).Op("!=").Nil()).Block(buildBody(jen.Op("*").Add(member)))
	}
	return jen.If(jen.Add(member).Op("!=").Nil()).Block(buildBody(member))
}

func (g *stateGenerator) applyEffect(e *model.StateEffect, message jen.Code) jen.Code {
	s := e.Store
	buildWithValue := func(buildBody func(value jen.Code) jen.Code) jen.Code {
		switch {
		case e.Value == "" && e.ValueType != e.Message.ResolveAliases():
			return buildBody(jen.Add(message).Dot(e.Message.Union.GoName))
		case e.Value == "" && (e.Field != "" || e.Action == model.Append):
			return buildBody(jen.Op("*").Add(message))
		}
		return g.followPath(message, e.Message, e.Value, buildBody)
	}
	switch {
	case s.KeyType == nil && e.Action == model.Remove && s.IsSingleValue():
		return getRecordField(s).Op("=").Add(g.buildUnsetValue(s.Slots[0]))
	case s.KeyType == nil && e.Action == model.Remove:
		return getRecordField(s).Op("=").Nil()
	case s.IsSingleValue():
		return buildWithValue(func(value jen.Code) jen.Code { return g.writeSlot(e, s.Slots[0], getRecordField(s), value) })
	case s.KeyType == nil:
		return buildWithValue(func(value jen.Code) jen.Code {
			creation := getRecordField(s).Op("=").Op("&").Add(g.buildEmptyEntity(s, nil))
			if e.Action != model.Replace || e.Field != "" {
				creation = jen.If(getRecordField(s).Op("==").Nil()).Block(creation)
			}
			return joinStatements(creation, g.updateEntity(e, getRecordField(s), value))
		})
	}
	if e.Action == model.Remove || e.Action == model.Rewind {
		return g.followPath(message, e.Message, e.ID, func(id jen.Code) jen.Code {
			if e.Action == model.Rewind {
				return jen.Err().Op("=").Id("s").Dot("timeline").Dot("rewindToMarker").Call(buildKey(s, id))
			}
			return jen.Id("s").Dot("timeline").Dot("removeEntity").Call(buildKey(s, id))
		})
	}
	code := buildWithValue(func(value jen.Code) jen.Code {
		buildUpdate := func(id jen.Code) jen.Code { return g.updateKeyedEntity(e, id, value) }
		if idPath, ok := strings.CutPrefix(e.ID, e.Value+"."); ok {
			return g.followPath(value, e.ValueType, idPath, buildUpdate)
		}
		return g.followPath(message, e.Message, e.ID, buildUpdate)
	})
	if len(g.Effects[e.Message]) > 1 {
		return jen.Block(code)
	}
	return code
}

func (g *stateGenerator) updateKeyedEntity(e *model.StateEffect, id, value jen.Code) jen.Code {
	s, entity := e.Store, jen.Id("e")
	if idType, _ := e.Message.ResolvePath(e.ID); !model.IsSameType(idType, s.KeyType) {
		id = g.renderType(s.KeyType).Call(id)
	}
	code := []jen.Code{jen.Id("e").Op(":=").Id("s").Dot("upsert" + s.GoName).Call(id)}
	if e.Action == model.Replace && e.Field == "" && s.FindSlot(model.WholeValue) == nil {
		code = append(code, jen.Op("*").Id("e").Op("=").Add(g.buildEmptyEntity(s, id)))
	}
	return joinStatements(append(code, g.updateEntity(e, entity, value))...)
}

// updateEntity applies the effect's value to an entity.
func (g *stateGenerator) updateEntity(e *model.StateEffect, entity, value jen.Code) jen.Code {
	s := e.Store
	if slot := s.FindSlot(cmp.Or(e.Field, model.WholeValue)); slot != nil {
		return g.writeSlot(e, slot, jen.Add(entity).Dot(slot.GoName), value)
	}
	var code []jen.Code
	for _, f := range e.ValueType.Fields {
		if !e.IsKey(f) {
			code = append(code, g.patchMember(e, f, "", entity, value))
		}
	}
	unknownMembers := jen.Add(entity).Dot(unknownField)
	return joinStatements(append(code, jen.Add(unknownMembers).Op("=").Id("patchMembers").Call(unknownMembers, jen.Add(value).Dot(unknownField)))...)
}

// findSlotsUnder returns the slot of a member, or the slots of its own members.
func findSlotsUnder(s *model.StateStore, path string) []*model.StateSlot {
	return slices.DeleteFunc(slices.Clone(s.Slots), func(slot *model.StateSlot) bool { return slot.Path != path && !strings.HasPrefix(slot.Path, path+".") })
}

func (g *stateGenerator) patchMember(e *model.StateEffect, f *model.Field, prefix string, entity, object jen.Code) jen.Code {
	slot := e.Store.FindSlot(prefix + f.Name)
	if f.Patch && prefix == "" && slot != nil && !slot.IsBytes && (slot.Initial == nil || slot.Type.Kind != model.List) {
		return g.patchSlot(f, slot, jen.Op("&").Add(entity).Dot(slot.GoName), jen.Add(object).Dot(f.GoName))
	}
	var resetStatements []jen.Code
	for _, slot := range findSlotsUnder(e.Store, prefix+f.Name) {
		resetStatements = append(resetStatements, jen.Add(entity).Dot(slot.GoName).Op("=").Add(g.buildUnsetValue(slot)))
	}
	code := buildIfMemberSet(f, object, slot == nil, func(value jen.Code) jen.Code {
		if slot == nil {
			var code []jen.Code
			for _, nestedField := range f.Type.ResolveAliases().Fields {
				code = append(code, g.patchMember(e, nestedField, f.Name+".", entity, value))
			}
			return joinStatements(code...)
		}
		return g.writeSlot(e, slot, jen.Add(entity).Dot(slot.GoName), value)
	})
	switch {
	case f.Patch && prefix == "":
		code.Else().If(jen.Add(object).Dot(f.GoName).Dot("IsNull").Call()).Block(resetStatements...)
	case prefix != "" && (f.Patch || f.MayBeNil()):
		code.Else().Block(resetStatements...) // the enclosing object is replaced entirely
	}
	return code
}

func (g *stateGenerator) patchSlot(f *model.Field, slot *model.StateSlot, stored, patch jen.Code) jen.Code {
	switch {
	case f.IsMeta() && slot.Type.IsFreeForm() && slot.Type.GoName == "":
		return jen.Id("patchMeta").Call(stored, patch)
	case slot.Type.Kind == model.List:
		return jen.Id("patchList").Call(stored, patch)
	case isPointerSlot(slot):
		return jen.Id("patchPointer").Call(stored, patch)
	}
	return jen.Id("patchValue").Call(stored, patch, g.buildUnsetValue(slot))
}

func (g *stateGenerator) writeSlot(e *model.StateEffect, slot *model.StateSlot, target, value jen.Code) jen.Code {
	assignment := jen.Add(target).Op("=")
	switch {
	case slot.IsBytes && slot.Type.Limits.Base64:
		helperName := "replaceBase64"
		if e.Action == model.Append {
			helperName = "appendBase64"
		}
		return jen.List(target, jen.Err()).Op("=").Id(helperName).Call(target, jen.Lit(e.Target+"."+slot.Path), jen.String().Call(value))
	case slot.IsBytes && e.Action == model.Append:
		return assignment.Append(target, jen.Add(value).Op("..."))
	case slot.IsBytes:
		return assignment.Index().Byte().Call(value)
	case e.Action == model.Append:
		return assignment.Append(target, value)
	case isPointerSlot(slot):
		return assignment.New(value)
	}
	return assignment.Add(isolateValue(slot, value))
}
