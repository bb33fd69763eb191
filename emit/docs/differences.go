package docs

import (
	"cmp"

	"github.com/acpgen/acpgen/model"
)

// typeElement is a member, a variant or a value of a type.
type typeElement struct {
	id, name, segment string
	// signature is the type and modifiers, which are compared in addition to name.
	signature string
}

func (v *version) listTypeElements(t *model.Type) []typeElement {
	var elements []typeElement
	t = t.ResolveAliases()
	for _, f := range t.Fields {
		signature := getTypeName(f.Type)
		if f.Required {
			signature += ", required"
		} else if f.Patch {
			signature += ", patch"
		}
		if !isReservedMember(f) {
			elements = append(elements, typeElement{f.ID, f.Name, getMemberSegment(f.Name), signature})
		}
	}
	for _, variant := range listVariants(t) {
		elements = append(elements, typeElement{variant.GetID(), variant.Label, getChoiceSegment(variant.Label), "variant"})
	}
	for _, value := range t.Values {
		elements = append(elements, typeElement{t.ID + "/" + value.Text, value.Text, getChoiceSegment(value.Text), "value"})
	}
	return elements
}

// matchTypeElements pairs the elements of ownType, in v, with those of otherType.
// An unmatched element is paired with the zero value.
func (g *pairing) matchTypeElements(v *version, ownType, otherType *model.Type) [][2]typeElement {
	var pairs [][2]typeElement
	otherElements := v.other.listTypeElements(otherType)
	byID, bySegment, isMatched := map[string]typeElement{}, map[string]typeElement{}, map[typeElement]bool{}
	for _, other := range otherElements {
		byID[other.id], bySegment[other.segment] = other, other
	}
	for _, element := range v.listTypeElements(ownType) {
		match := cmp.Or(byID[g.renamedIDs[elementKey{v.Version, element.id}]], bySegment[element.segment])
		pairs, isMatched[match] = append(pairs, [2]typeElement{element, match}), true
	}
	for _, other := range otherElements {
		if !isMatched[other] {
			pairs = append(pairs, [2]typeElement{{}, other})
		}
	}
	return pairs
}

func (g *pairing) newDifferenceTable() *table {
	t := newTable("differences", g.v1.name, g.v2.name)
	if g.hasAdapter {
		t.columns = append(t.columns, "Adapter")
	}
	return t
}

// addDifferences adds a row for each element that differs between the two types.
func (g *pairing) addDifferences(differences *table, v *version, prefix string, ownType, otherType *model.Type) {
	for _, pair := range g.matchTypeElements(v, ownType, otherType) {
		if v != g.v1 {
			pair[0], pair[1] = pair[1], pair[0]
		}
		var cells, notes []richText
		for i, side := range []*version{g.v1, g.v2} {
			cells = append(cells, side.formatElementCell(prefix, pair[i]))
			if note := formatRuleAction(v, g.rules[elementKey{side.Version, pair[i].id}]); note != nil {
				if pair[1-i].id != "" {
					note = joinText(" ", richText{newMuted("From " + side.name + ":")}, note)
				}
				notes = append(notes, note)
			}
		}
		if pair[0].name == pair[1].name && pair[0].signature == pair[1].signature && notes == nil {
			continue
		}
		differences.addRow("", append(cells, joinText(" ", notes...))[:len(differences.columns)]...)
	}
}

func (v *version) formatElementCell(prefix string, element typeElement) richText {
	if element.id == "" {
		return richText{newMuted("none")}
	}
	if prefix != "" {
		element.name = prefix + element.segment[:1] + element.name
	}
	return richText{newLink(v.elements[element.id], newCode(element.name)), newPlain(" "), newMuted(element.signature)}
}

// addRenames records the anchor segments below t that differ in the other version.
func (g *pairing) addRenames(p *page, root string, t *model.Type) {
	v := p.version
	if p.counterpart.renames == nil {
		p.counterpart.renames = map[string]string{}
	}
	addRename := func(id, segment string) {
		if renamedID, ok := g.renamedIDs[elementKey{v.Version, id}]; ok {
			p.counterpart.renames[root+segment] = getLastSegment(v.other.elements[renamedID].anchor)
		}
	}
	t.WalkTypes(func(t *model.Type) bool {
		for _, f := range t.Fields {
			addRename(f.ID, getMemberSegment(f.Name))
		}
		for _, variant := range t.Variants {
			addRename(variant.GetID(), getChoiceSegment(variant.Label))
		}
		return true
	})
}
