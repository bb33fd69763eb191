package docs

import (
	"github.com/acpgen/acpgen/model"
)

func (g *pairing) addMethodCounterparts(p *page, m *model.Method) {
	v := p.version
	var blocks []block
	for _, pair := range g.pairsByMethod[m] {
		other := getPairedMethod(pair, m)
		if other == nil {
			blocks = append(blocks, paragraph(joinText(" ", v.formatAbsence(v.methodLocations[m], "method"), g.formatAdapterNote(v, pair))))
			continue
		}
		blocks = append(blocks, paragraph(joinText(" ", richText{newPlain("Its counterpart is "), v.other.linkMethod(other), newPlain(".")}, g.formatAdapterNote(v, pair))))
		differences := g.newDifferenceTable()
		for _, message := range m.ListMessages() {
			if otherMessage := (model.Use{Method: other, InResult: message.InResult}); otherMessage.GetPayloadType() != nil {
				g.addDifferences(differences, v, getPayloadName(message), message.GetPayloadType(), otherMessage.GetPayloadType())
			}
		}
		blocks = append(blocks, differences.buildBlocks()...)
	}
	p.counterpart.pageLocation = v.other.locateSamePath(v.methodLocations[m])
	if counterparts := g.findMethodCounterparts(m); counterparts != nil {
		p.counterpart.pageLocation = v.other.methodLocations[counterparts[0]]
		for _, message := range m.ListMessages() {
			g.addRenames(p, getPayloadName(message), message.GetPayloadType())
		}
	}
	p.addSection(counterpartAnchor, "In "+v.other.name, blocks...)
}

const counterpartAnchor = "counterpart"

var adapterLabel = span{style: strongStyle, children: newText("Adapter:")}

// formatAbsence states that the other version lacks the element at location, and links to its replacement page.
func (v *version) formatAbsence(location pageLocation, kind string) richText {
	replacement := v.other.locateSamePath(location)
	return richText{newPlain(v.other.name + " has no such " + kind + ". See "), newLink(replacement, newPlain("what replaces it")), newPlain(".")}
}

func (g *pairing) addTypeCounterpart(p *page, t *model.Type) {
	v := p.version
	other := g.findTypeCounterpart(v, t)
	if other == nil {
		p.counterpart.pageLocation = v.other.locateSamePath(v.typeLocations[t])
		p.addSection(counterpartAnchor, "In "+v.other.name, paragraph(v.formatAbsence(v.typeLocations[t], "type")))
		return
	}
	p.counterpart.pageLocation = v.other.typeLocations[other]
	g.addRenames(p, "", t)
	differences := g.newDifferenceTable()
	g.addDifferences(differences, v, "", t, other)
	intro := paragraph{newPlain("Its counterpart is "), v.other.linkType(other), newPlain(".")}
	p.addSection(counterpartAnchor, "In "+v.other.name, append([]block{intro}, differences.buildBlocks()...)...)
}

// formatAdapterNote describes how the adapter translates pair, with links to the pages of v.
func (g *pairing) formatAdapterNote(v *version, pair *model.MethodPair) richText {
	if !g.hasAdapter {
		return nil
	}
	return joinText(" ", richText{adapterLabel}, formatAdapterAction(v, pair))
}

func formatAdapterAction(v *version, pair *model.MethodPair) richText {
	note := v.getFirstParagraph(pair.Note)
	if note == nil && pair.Loss == nil && pair.V1 != nil && pair.V2 != nil {
		note = newText("Converted and passed on.")
	}
	return joinText(" ", note, formatLossLink(pair.Loss))
}

func getLossAnchor(loss *model.Loss) string { return "loss" + getMemberSegment(loss.Code) }

func formatLossLink(loss *model.Loss) richText {
	if loss == nil {
		return nil
	}
	return richText{newLink(pageLocation{migrationPage, getLossAnchor(loss)}, newBadge("warn", loss.Code))}
}

func formatRuleAction(v *version, rule *model.Rule) richText {
	if rule == nil {
		return nil
	}
	action := map[model.Action]richText{
		model.Drop:   newText("Dropped."),
		model.Refuse: newText("Fails a request."),
		model.Become: {newPlain("Becomes "), newCode(rule.Target), newPlain(".")},
		model.Fill:   {newPlain("Filled with "), newCode(rule.Target), newPlain(" if absent.")},
	}[rule.Action]
	return joinText(" ", action, v.getFirstParagraph(rule.Note), formatLossLink(rule.Loss))
}
