package docs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/acpgen/acpgen/model"
)

const migrationDescription = "What differs between the versions, and what the adapter does about each difference."

func (g *pairing) getMigrationTitle() string { return "From " + g.v1.name + " to " + g.v2.name }

func (g *pairing) fillMigration(p *page) {
	intro := richText{newPlain(migrationDescription + " The adapter lets a peer of either version work with one of the other. It is "), newLink(pageLocation{homePage, installAnchor}, newPlain("a generated Go package")), newPlain(".")}
	if !g.hasAdapter {
		intro = newText("What differs between the versions. These schemas have no adapter, so elements are matched by name.")
	}
	if len(g.v1.Turn) > 0 && len(g.v2.Turn) > 0 {
		intro = append(intro, newPlain(" To see how the order of messages differs, compare "), newLink(g.v1.locateOverview(turnPage), newPlain("a "+g.v1.name+" turn")),
			newPlain(" with "), newLink(g.v2.locateOverview(turnPage), newPlain("a "+g.v2.name+" turn")), newPlain("."))
	}
	if g.v2.IsPreview {
		intro = append(intro, newPlain(" "+g.v2.name+" is a preview, and may still change."))
	}
	p.addBlocks(paragraph(intro))
	if g.hasAdapter {
		p.addSection("methods", "Methods", g.buildMethodTable("Adapter", func(pair *model.MethodPair) richText { return formatAdapterAction(g.v2, pair) }))
	} else {
		p.addSection("methods", "Methods", g.buildMethodTable("Summary", g.summarizeMethodPair))
	}
	renames := newTable("renames", g.v1.name, g.v2.name)
	for _, r := range g.mapping.Renames {
		renames.addRow("", richText{g.v1.linkElement(r.V1)}, richText{g.v2.linkElement(r.V2)})
	}
	p.addSection("renames", "Renames", renames.buildBlocks()...)
	for _, v := range []*version{g.v1, g.v2} {
		p.addSection("rules-"+v.name, "Reshaped from "+v.name, g.buildRuleTable(v).buildBlocks()...)
	}
	losses := newTable("", "Code", "What is lost")
	for _, loss := range g.mapping.Losses {
		losses.addRow(getLossAnchor(loss), richText{newCode(loss.Code)}, g.v2.getFirstParagraph(loss.Doc))
	}
	p.addSection("losses", "What the adapter can lose", losses.buildBlocks()...)
	p.addSection("changes", "All changes, by topic", g.groupChangesByTopic()...)
}

// minorChanges are implied by other changes, or are listed on other pages.
var minorChanges = []model.Code{
	model.DocChanged, model.RequirementChanged, model.StatusChanged, model.LeniencyChanged, model.StateChanged, model.TypeAdded, model.TypeRemoved,
	model.CapabilityAdded, model.CapabilityRemoved, model.ConstructorAdded, model.ConstructorRemoved,
}

func (g *pairing) groupChangesByTopic() []block {
	changes := model.CompareProtocols(g.v1.Protocol, g.v2.Protocol)
	slices.SortStableFunc(changes, func(a, b model.Change) int { return cmp.Compare(a.Element, b.Element) })
	tables := map[*model.Group]*table{}
	for _, group := range g.v2.Groups {
		tables[group] = newTable("changes", "Element", "In "+g.v2.name)
	}
	for _, c := range changes {
		var t *table
		switch {
		case slices.Contains(minorChanges, c.Code):
			continue
		case c.Method != nil:
			t = tables[c.Method.Group]
		case g.v2.typeLocations[c.Type].page != "":
			t = tables[c.Type.Group]
		default:
			continue
		}
		if rowCount := len(t.rows); rowCount > 0 && t.rows[rowCount-1].cells[0].String() == c.Element {
			t.rows[rowCount-1].cells[1] = joinText(" ", t.rows[rowCount-1].cells[1], newText(c.Text))
		} else {
			target := cmp.Or(g.v2.methodLocations[c.Method], g.v2.elements[c.Element], g.v1.elements[c.Element])
			t.addRow("", richText{newLink(target, newCode(c.Element))}, newText(c.Text))
		}
	}
	var blocks []block
	for _, group := range g.v2.Groups {
		if t := tables[group]; len(t.rows) > 0 {
			blocks = append(blocks, heading{3, "changes." + group.Name, newText(group.Title)}, t)
		}
	}
	return blocks
}

func (g *pairing) buildMethodTable(column string, describePair func(*model.MethodPair) richText) *table {
	t := newTable("pairs", g.v1.name, g.v2.name, "Direction", column)
	formatCell := func(v *version, m, paired *model.Method) richText {
		if m == nil {
			return richText{newLink(v.locateSamePath(v.other.methodLocations[paired]), newPlain("not in "+v.name))}
		}
		return joinText(" ", richText{v.linkMethod(m)}, richText{v.getSupportLevel(m).newBadge()}, formatStability(m.Doc))
	}
	for _, pair := range g.methods {
		t.addRow("", formatCell(g.v1, pair.V1, pair.V2), formatCell(g.v2, pair.V2, pair.V1), richText{newDirectionBadge(cmp.Or(pair.V2, pair.V1).Side)}, describePair(pair))
	}
	return t
}

func (g *pairing) summarizeMethodPair(pair *model.MethodPair) richText {
	if pair.V2 == nil || pair.V1 != nil && pair.V1.Name != pair.V2.Name {
		return g.v1.getFirstSentence(pair.V1.Doc.Text)
	}
	return g.v2.getFirstSentence(pair.V2.Doc.Text)
}

func (v *version) linkElement(id string) span { return newLink(v.elements[id], newCode(id)) }

// buildRuleTable merges consecutive rules with the same action into one row.
func (g *pairing) buildRuleTable(v *version) *table {
	t := newTable("differences", "In "+v.name, "Towards "+v.other.name)
	for _, rule := range g.mapping.Rules {
		if rule.Version != v.Version {
			continue
		}
		element, action := richText{v.linkElement(rule.Element)}, formatRuleAction(v, rule)
		if enum, isWildcard := strings.CutSuffix(rule.Element, "/*"); isWildcard {
			element = richText{newMuted("any other"), newPlain(" "), v.linkElement(enum)}
		}
		if rowCount := len(t.rows); rowCount > 0 && t.rows[rowCount-1].cells[1].String() == action.String() {
			t.rows[rowCount-1].cells[0] = joinText(", ", t.rows[rowCount-1].cells[0], element)
		} else {
			t.addRow("", element, action)
		}
	}
	return t
}
