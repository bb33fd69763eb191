package emitgo

import (
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/acpgen/acpgen/model"
)

// isPointerSlot reports whether the slot needs a pointer to represent an unset value. An unset
// string slot is the empty string.
func isPointerSlot(slot *model.StateSlot) bool {
	return slot.Initial == nil && slot.Type.Kind != model.String && !slot.Type.HasNil()
}

func (g *stateGenerator) getSlotType(slot *model.StateSlot) *jen.Statement {
	switch {
	case slot.IsBytes:
		return jen.Index().Byte()
	case isPointerSlot(slot):
		return jen.Op("*").Add(g.renderType(slot.Type))
	}
	return g.renderType(slot.Type)
}

func (g *stateGenerator) buildUnsetValue(slot *model.StateSlot) *jen.Statement {
	switch {
	case slot.Initial != nil && !slot.IsBytes:
		return g.renderLiteralAs(slot.Type, slot.Initial)
	case slot.Type.Kind == model.String && !slot.IsBytes:
		return jen.Lit("")
	}
	return jen.Nil()
}

// isolateValue prevents the store, its readers and messages from writing to shared memory.
func isolateValue(slot *model.StateSlot, value jen.Code) jen.Code {
	switch {
	case slot.IsBytes || slot.Type.Kind == model.List:
		return jen.Qual("slices", "Clip").Call(value)
	case slot.Type.IsFreeForm():
		return jen.Qual("maps", "Clone").Call(value)
	}
	return value
}

func (g *stateGenerator) declareEntity(f *jen.File, s *model.StateStore) {
	if s.IsSingleValue() {
		return
	}
	receiver := jen.Id("e").Op("*").Id(s.GoName)
	addDeclaration(f, buildComment(wrapText(s.GoName+" is the current form of one "+describeStore(s)+". What is not set is empty or nil.")).Type().Id(s.GoName).StructFunc(func(fields *jen.Group) {
		if s.KeyType != nil {
			fields.Id(s.KeyName).Add(g.renderType(s.KeyType))
		}
		for _, slot := range s.Slots {
			paragraph, _, _ := strings.Cut(slot.Doc.Text, "\n\n")
			doc := model.Doc{Text: getFirstSentence(paragraph), Unstable: slot.Doc.Unstable}
			// The schema's descriptions of these slots apply to one update, not to the accumulated value.
			switch {
			case slot.IsBytes && slot.Type.Limits.Base64:
				doc.Text = "The decoded bytes of " + slot.Path + ", and of all chunks since."
			case slices.ContainsFunc(s.Effects, func(e *model.StateEffect) bool { return e.Action == model.Append && e.Field == slot.Path }):
				doc.Text = "What was last set, and all chunks since."
			}
			fields.Add(buildDocComment("", doc)).Id(slot.GoName).Add(g.getSlotType(slot))
		}
		fields.Add(buildComment(unknownField + " holds the members that the schema does not list.")).Id(unknownField).Add(g.qualifyJSONPackage("Object"))
	}))
	g.declareTextMethod(f, s)
	unknownMembers := jen.Id("c").Dot(unknownField)
	cloneBody := []jen.Code{jen.Id("c").Op(":=").Op("*").Id("e"), jen.Add(unknownMembers).Op("=").Qual("maps", "Clone").Call(unknownMembers)}
	for _, slot := range s.Slots {
		if member := jen.Id("c").Dot(slot.GoName); slot.IsBytes || slot.Type.Kind == model.List || slot.Type.IsFreeForm() {
			cloneBody = append(cloneBody, jen.Add(member).Op("=").Add(isolateValue(slot, member)))
		}
	}
	addDeclaration(f, jen.Func().Params(receiver).Id("clone").Params().Op("*").Id(s.GoName).Block(append(cloneBody, jen.Return(jen.Op("&").Id("c")))...))
	if s.KeyType == nil {
		return
	}
	if s.Anchor != nil {
		g.declareAnchor(f, s)
	}
	addDeclaration(f, jen.Func().Params(receiver).Id("createSnapshot").Params().Id("entity").Add(buildOneLineBlock(jen.Return(jen.Id("e").Dot("clone").Call()))))
	addDeclaration(f, jen.Func().Params(receiver).Id("getKey").Params().Id("key").Add(buildOneLineBlock(jen.Return(buildKey(s, jen.Id("e").Dot(s.KeyName))))))
	addDeclaration(f, buildComment("Update implements [Entry].").Func().Params(receiver).Id("Update").Params().Add(g.renderType(g.Update.Type)).Block(g.buildUpdateMethod(s)...))
	addDeclaration(f, jen.Func().Params(buildReceiver(s.Scope)).Id("upsert"+s.GoName).Params(jen.Id("id").Add(g.renderType(s.KeyType))).Op("*").Id(s.GoName).Block(
		jen.Return(jen.Id("upsertEntity").Call(jen.Op("&").Id("s").Dot("timeline"), buildKey(s, jen.Id("id")),
			jen.Func().Params().Op("*").Id(s.GoName).Block(jen.Return(jen.Op("&").Add(g.buildEmptyEntity(s, jen.Id("id"))))))),
	))
}

// declareTextMethod adds a Text method to an entity with a list that can hold text.
func (g *stateGenerator) declareTextMethod(f *jen.File, s *model.StateStore) {
	const label, method = "text", "Text"
	if s.KeyName == method || slices.ContainsFunc(s.Slots, func(slot *model.StateSlot) bool { return slot.GoName == method }) {
		return
	}
	for _, slot := range s.Slots {
		if slot.Type.Kind != model.List {
			continue
		}
		variant := slot.Type.Elem.ResolveAliases().FindVariant(label)
		if variant == nil {
			continue
		}
		text := variant.Type.FindField(label)
		if text == nil || text.Patch || text.MayBeNil() || text.Type.Kind != model.String || text.Type.GoName != "" {
			continue
		}
		block := jen.Id("block")
		addDeclaration(f, buildComment("Text joins the text blocks of "+slot.GoName+".").Func().Params(jen.Id("e").Op("*").Id(s.GoName)).Id(method).Params().String().Block(
			jen.Var().Id("text").Qual("strings", "Builder"),
			jen.For(jen.List(jen.Id("_"), block).Op(":=").Range().Id("e").Dot(slot.GoName)).Block(
				jen.If(jen.List(block, jen.Id("ok")).Op(":=").Add(block).Assert(g.renderVariantType(variant.Type)), jen.Id("ok")).Block(
					jen.Id("text").Dot("WriteString").Call(jen.Add(block).Dot(text.GoName)),
				),
			),
			jen.Return(jen.Id("text").Dot("String").Call()),
		))
		return
	}
}

// buildEmptyEntity returns an entity before its first update.
func (g *stateGenerator) buildEmptyEntity(s *model.StateStore, id jen.Code) *jen.Statement {
	return jen.Id(s.GoName).ValuesFunc(func(members *jen.Group) {
		if s.KeyType != nil {
			members.Id(s.KeyName).Op(":").Add(id)
		}
		for _, slot := range s.Slots {
			if slot.Initial != nil {
				members.Id(slot.GoName).Op(":").Add(g.buildUnsetValue(slot))
			}
		}
	})
}
