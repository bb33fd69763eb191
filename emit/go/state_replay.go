package emitgo

import (
	"github.com/dave/jennifer/jen"

	"github.com/acpgen/acpgen/model"
)

// buildUpdateMethod returns the body of an entity's Update method.
func (g *stateGenerator) buildUpdateMethod(s *model.StateStore) []jen.Code {
	for _, e := range s.Effects {
		t := e.Message
		if t.Variant == nil || t.Variant.Union != g.Update.Type.ResolveAliases() || e.Field != "" || e.Action == model.Append || e.Action == model.Remove || e.Action == model.Rewind {
			continue
		}
		body := []jen.Code{jen.Id("update").Op(":=").New(g.renderType(t))}
		for _, f := range t.Fields {
			target := jen.Id("update").Dot(f.GoName)
			switch {
			case f.Name == e.ID:
				id := jen.Id("e").Dot(s.KeyName)
				if !model.IsSameType(f.Type, s.KeyType) {
					id = g.renderType(f.Type).Call(id)
				}
				body = append(body, g.setMember(f, target, id))
			case f.Name == e.Value && s.FindSlot(model.WholeValue) != nil:
				body = append(body, g.restoreSlot(s.FindSlot(model.WholeValue), f, target))
			case e.Value == "" && s.FindSlot(model.WholeValue) == nil:
				body = append(body, g.restoreMember(s, f, target))
			}
		}
		if e.Value == "" && t.KeepsUnknownMembers() {
			body = append(body, jen.Id("update").Dot(unknownField).Op("=").Id("e").Dot(unknownField))
		}
		if e.Value == "" || s.FindSlot(model.WholeValue) != nil && t.FindField(e.Value) != nil {
			return append(body, jen.Return(jen.Id("update")))
		}
	}
	return []jen.Code{jen.Return(jen.Nil())}
}

func (g *stateGenerator) setMember(f *model.Field, target, value jen.Code) *jen.Statement {
	switch {
	case f.Patch:
		value = g.qualifyJSONPackage("Set").Call(value)
	case f.IsPointer():
		value = jen.New(value)
	}
	return jen.Add(target).Op("=").Add(value)
}

func (g *stateGenerator) buildIsSetTest(slot *model.StateSlot) *jen.Statement {
	return jen.Id("e").Dot(slot.GoName).Op("!=").Add(g.buildUnsetValue(&model.StateSlot{Type: slot.Type, IsBytes: slot.IsBytes}))
}

func (g *stateGenerator) restoreMember(s *model.StateStore, f *model.Field, target jen.Code) jen.Code {
	if slot := s.FindSlot(f.Name); slot != nil {
		return g.restoreSlot(slot, f, target)
	}
	body := []jen.Code{jen.Var().Id("object").Add(g.renderType(f.Type))}
	var tests []jen.Code
	for _, nestedField := range f.Type.ResolveAliases().Fields {
		slot := s.FindSlot(f.Name + "." + nestedField.Name)
		body, tests = append(body, g.restoreSlot(slot, nestedField, jen.Id("object").Dot(nestedField.GoName))), append(tests, g.buildIsSetTest(slot))
	}
	if tests == nil {
		return jen.Null()
	}
	return jen.If(joinOperands("||", tests)).Block(append(body, g.setMember(f, target, jen.Id("object")))...)
}

func (g *stateGenerator) restoreSlot(slot *model.StateSlot, f *model.Field, target jen.Code) jen.Code {
	value := jen.Id("e").Dot(slot.GoName)
	switch {
	case slot.IsBytes && slot.Type.Limits.Base64:
		value = g.renderType(slot.Type).Call(jen.Qual("encoding/base64", "StdEncoding").Dot("EncodeToString").Call(value))
	case slot.IsBytes:
		value = g.renderType(slot.Type).Call(value)
	case isPointerSlot(slot):
		value = jen.Op("*").Add(value)
	}
	if slot.Initial != nil || f.Required && !isPointerSlot(slot) {
		return g.setMember(f, target, value)
	}
	return jen.If(g.buildIsSetTest(slot)).Block(g.setMember(f, target, value))
}
