package docs

import (
	"path"
	"slices"
	"strings"

	"github.com/acpgen/acpgen/model"
)

// locateSamePath returns the page of v that has the path of a location in the other version.
func (v *version) locateSamePath(location pageLocation) pageLocation {
	_, relativePath, _ := strings.Cut(location.page, "/")
	return pageLocation{page: path.Join(v.name, relativePath)}
}

// buildReplacementPages returns a page for each method and type of the other version
// whose path is not among existingPages, the pages of v.
func (v *version) buildReplacementPages(existingPages []*page) []*page {
	isOccupied := map[string]bool{}
	for _, p := range existingPages {
		isOccupied[p.path] = true
	}
	var pages []*page
	addPage := func(name, kind string, original pageLocation, doc model.Doc, describeReplacement func() []block) {
		location := v.locateSamePath(original)
		if isOccupied[location.page] {
			return
		}
		p := &page{
			path: location.page, title: name, isCode: true, version: v, breadcrumbs: v.buildBreadcrumbs(),
			badges:      richText{newBadge("warn", "not in "+v.name)},
			summary:     richText{newLink(original, newCode(name)), newPlain(" is a " + kind + " of " + v.other.name + ".")},
			counterpart: counterpart{pageLocation: original},
		}
		p.addBlocks(paragraph(joinText(" ", p.summary, v.getFirstSentence(doc.Text))))
		p.addSection("replacement", "What replaces it in "+v.name, describeReplacement()...)
		pages = append(pages, p)
	}
	for _, m := range v.other.Methods {
		addPage(m.Name, "method", v.other.methodLocations[m], m.Doc, func() []block { return v.describeMethodReplacement(m) })
	}
	for _, t := range v.other.pageTypes {
		addPage(t.ID, "type", v.other.typeLocations[t], t.Doc, func() []block { return v.describeTypeReplacement(t) })
	}
	return pages
}

// describeMethodReplacement describes what v has instead of m, a method of the other version.
func (v *version) describeMethodReplacement(m *model.Method) []block {
	g := v.site.pairing
	var blocks []block
	if replacement := v.Replacements[m.Name]; replacement != nil {
		blocks = v.buildReplacementBlocks(replacement)
	} else if counterparts := g.findMethodCounterparts(m); counterparts != nil {
		blocks = v.buildReplacementBlocks(&model.Replacement{Methods: counterparts})
	} else {
		blocks = newParagraphBlocks(richText{
			newPlain("No replacement is known. The "), newLink(v.locateOverview(homePage), newPlain("method map")), newPlain(" lists the methods of " + v.name + "."),
		})
	}
	for _, pair := range g.pairsByMethod[m] {
		blocks = append(blocks, newParagraphBlocks(g.formatAdapterNote(v, pair))...)
	}
	return blocks
}

// describeTypeReplacement describes what v has instead of t, a type of the other version.
func (v *version) describeTypeReplacement(t *model.Type) []block {
	if replacement := v.Replacements[t.ID]; replacement != nil {
		return v.buildReplacementBlocks(replacement)
	}
	if counterpart := v.site.pairing.findTypeCounterpart(v.other, t); counterpart != nil {
		return v.buildReplacementBlocks(&model.Replacement{Types: []*model.Type{counterpart}})
	}
	if message, isPayload := v.other.payloads[t]; isPayload {
		introduction := paragraph{newPlain("It is the " + getPayloadName(message) + " of "), v.other.linkMethod(message.Method), newPlain(".")}
		return append([]block{introduction}, v.describeMethodReplacement(message.Method)...)
	}
	usages := newTable("labelled", "Used in "+v.other.name+" by", "In "+v.name)
	referrers := slices.Clone(v.other.referrers[t])
	for _, includingType := range v.other.includingTypes[t] {
		referrers = append(referrers, v.other.newTypeReferrer(includingType))
	}
	var unmatchedRows []tableRow
	for _, r := range referrers {
		if description := v.describeReferrerCounterpart(r); description != nil {
			usages.addRow("", richText{r.newLink()}, joinText(" ", description, v.describeAdapterRule(r)))
		} else {
			unmatchedRows = append(unmatchedRows, tableRow{cells: []richText{{r.newLink()}, joinText(" ", v.describeMissingReferrer(r), v.describeAdapterRule(r))}})
		}
	}
	usages.rows = append(usages.rows, unmatchedRows...)
	if usages.rows == nil {
		return newParagraphBlocks(richText{newPlain("No replacement is known. See the "), newLink(v.locateOverview(typesPage), newPlain("types of "+v.name)), newPlain(".")})
	}
	return []block{paragraph(newText(v.name + " has no equivalent type. These elements correspond to its uses:")), usages}
}

func (v *version) buildReplacementBlocks(replacement *model.Replacement) []block {
	elements := newTable("type-index", "Element", "Kind", "Summary")
	for _, m := range replacement.Methods {
		elements.addRow("", richText{v.linkMethod(m)}, richText{newMuted(m.GetKind())}, v.getFirstSentence(m.Doc.Text))
	}
	for _, t := range replacement.Types {
		elements.addRow("", richText{v.linkType(t)}, richText{newMuted(getKindName(t))}, v.getFirstSentence(t.Doc.Text))
	}
	return slices.Concat(v.parseDescription(replacement.Note), elements.buildBlocks())
}

// describeReferrerCounterpart links to the element of v that corresponds to r, a
// referrer in the other version. It returns nil if there is none.
func (v *version) describeReferrerCounterpart(r referrer) richText {
	g := v.site.pairing
	if c := v.other.capabilityByField[r.id]; c != nil {
		description := g.formatCapabilityCounterparts(v, v.other, c)
		if g.matchCapability(v.other, c).counterparts != nil || !v.hasOverview(capabilitiesPage) {
			return description
		}
		row := pageLocation{v.locateOverview(capabilitiesPage).page, v.other.getUnmatchedCapabilityAnchor(c)}
		return append(description, newPlain(" ("), newLink(row, newPlain("capabilities of "+v.name)), newPlain(")"))
	}
	if counterpart := v.findOwnerCounterpart(r); counterpart != nil {
		for _, pair := range g.matchTypeElements(v.other, r.owner, counterpart) {
			if pair[0].segment == getLastSegment(r.location.anchor) && pair[0].id != "" && pair[1].id != "" {
				return v.formatElementCell(counterpart.ID, pair[1])
			}
		}
	}
	return nil
}

func (v *version) findOwnerCounterpart(r referrer) *model.Type {
	if r.owner == nil {
		return nil
	}
	return v.site.pairing.findTypeCounterpart(v.other, r.owner)
}

// describeMissingReferrer links to the page that v has for the owner of r.
func (v *version) describeMissingReferrer(r referrer) richText {
	if r.owner == nil {
		return richText{v.linkElement(r.id)}
	}
	if counterpart := v.findOwnerCounterpart(r); counterpart != nil {
		return richText{newPlain("Not in "), v.linkType(counterpart), newPlain(".")}
	}
	return richText{newPlain("See what replaces "), newLink(v.locateSamePath(r.location), newCode(r.owner.ID)), newPlain(".")}
}

func (v *version) describeAdapterRule(r referrer) richText {
	action := formatRuleAction(v, v.site.pairing.rules[elementKey{v.other.Version, r.id}])
	if action == nil {
		return nil
	}
	return joinText(" ", richText{adapterLabel}, action)
}
