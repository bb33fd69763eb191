package docs

import (
	"slices"

	"github.com/acpgen/acpgen/model"
)

// capabilityMatch is the equivalent of a capability in the other version.
type capabilityMatch struct {
	// counterparts gate the same elements.
	counterparts []*model.Capability
	// condition gates the same methods, if no capability gates them.
	condition string
	// hasElements is true if the other version has a method or element that the capability gates.
	hasElements bool
}

// matchCapability finds the equivalent of c, a capability of v, in the other version.
func (g *pairing) matchCapability(v *version, c *model.Capability) capabilityMatch {
	var match capabilityMatch
	addCounterpart := func(counterpart *model.Capability) {
		if counterpart != nil && counterpart.Side == c.Side && !slices.Contains(match.counterparts, counterpart) {
			match.counterparts = append(match.counterparts, counterpart)
		}
	}
	for _, candidate := range v.other.Capabilities {
		if candidate.FormatPath() == c.FormatPath() {
			addCounterpart(candidate)
		}
	}
	for _, m := range c.Methods {
		for _, counterpart := range g.findMethodCounterparts(m) {
			match.hasElements, match.condition = true, counterpart.Condition
			addCounterpart(counterpart.Gate)
		}
	}
	for _, use := range c.Uses {
		match.hasElements = match.hasElements || v.other.elements[use.GetElementID()].page != ""
		for _, counterpart := range g.findMethodCounterparts(use.Method) {
			for _, gate := range v.other.methodGates[counterpart] {
				if formatSelector(gate.use) == formatSelector(use) {
					addCounterpart(gate.capability)
				}
			}
		}
	}
	return match
}

// formatCapabilityCounterparts describes the equivalent of c, a capability of owner,
// for a page of pageVersion.
func (g *pairing) formatCapabilityCounterparts(pageVersion, owner *version, c *model.Capability) richText {
	switch match := g.matchCapability(owner, c); {
	case match.counterparts != nil:
		return formatList(match.counterparts, owner.other.linkCapability)
	case match.condition != "":
		return pageVersion.getFirstParagraph(match.condition)
	case match.hasElements:
		return richText{newMuted("no capability needed")}
	case c.Methods != nil:
		replacement := owner.other.locateSamePath(owner.methodLocations[c.Methods[0]])
		return richText{newLink(replacement, newPlain("no such method"))}
	}
	return richText{newMuted("no such feature")}
}

// getUnmatchedCapabilityAnchor returns the row of c on the other version's page.
func (v *version) getUnmatchedCapabilityAnchor(c *model.Capability) string {
	return v.name + "." + v.locateCapability(c).anchor
}

// addCapabilityCounterparts maps each row of p to a row in the other version, and adds
// the rows for the capabilities that only the other version has.
func (g *pairing) addCapabilityCounterparts(p *page) {
	v := p.version
	p.counterpart.anchors = map[string]string{}
	for _, c := range v.Capabilities {
		anchor := v.getUnmatchedCapabilityAnchor(c)
		if counterparts := g.matchCapability(v, c).counterparts; counterparts != nil {
			anchor = v.other.locateCapability(counterparts[0]).anchor
		}
		p.counterpart.anchors[v.locateCapability(c).anchor] = anchor
	}
	unmatchedTable := newTable("labelled", "Capability of "+v.other.name, "Side", "In "+v.name)
	for _, c := range v.other.Capabilities {
		if g.matchCapability(v.other, c).counterparts == nil {
			anchor := v.other.getUnmatchedCapabilityAnchor(c)
			p.counterpart.anchors[anchor] = v.other.locateCapability(c).anchor
			unmatchedTable.addRow(anchor, richText{v.other.linkCapability(c)}, newText(string(c.Side)), g.formatCapabilityCounterparts(v, v.other, c))
		}
	}
	p.addSection(v.other.name, "Only in "+v.other.name, unmatchedTable.buildBlocks()...)
}
