package docs

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"

	"github.com/acpgen/acpgen/model"
	"github.com/acpgen/acpgen/templates/acprules"
)

const (
	requirementsPage = "requirements"
	// A requirement that applies to more methods than this is listed once, as shared.
	maxRequirementMethods = 5
	maxSourceLinks        = 3
)

var (
	requirementLevels = []model.RequirementLevel{model.Must, model.Should, model.May}
	requirementSides  = []struct {
		side          model.Side
		anchor, title string
	}{{model.Agent, "agent", "Agent"}, {model.Client, "client", "Client"}, {model.Both, "both", "Both sides"}}
)

func (v *version) fillRequirements(p *page) {
	requirements := v.collectRequirements()
	coverage := newTable("coverage labelled", "Side", string(model.Must), string(model.Should), string(model.May), "All")
	p.addBlocks(paragraph(joinText(" ", p.summary, newText(
		"The side is inferred from the subject of the sentence. A sentence whose subject is a value applies to the side that sends it. An ambiguous one is listed under “Both sides”."))))
	p.addSection("coverage", "Coverage", paragraph{
		newPlain("Each cell counts the sentences that a "), newLink(pageLocation{page: conformancePage}, newPlain("rule of acpcheck")),
		newPlain(" tests, out of all. A sentence that is listed under several methods counts once."),
	}, coverage)
	for _, section := range requirementSides {
		sideRequirements := slices.DeleteFunc(slices.Clone(requirements), func(r *requirement) bool { return r.side != section.side })
		if len(sideRequirements) > 0 {
			coverage.addRow("", formatCoverageCells(newLink(pageLocation{p.path, section.anchor}, newPlain(section.title)), sideRequirements)...)
			p.addSection(section.anchor, section.title, v.buildRequirementTables(section.anchor, sideRequirements)...)
		}
	}
	coverage.addRow("", formatCoverageCells(span{style: strongStyle, children: newText("Total")}, requirements)...)
	if v.other == nil {
		return
	}
	p.counterpart.renames = map[string]string{}
	for _, m := range v.Methods {
		if counterparts := v.site.pairing.findMethodCounterparts(m); counterparts != nil && counterparts[0].Name != m.Name {
			p.counterpart.renames[getMemberSegment(m.Name)] = getMemberSegment(counterparts[0].Name)
		}
	}
}

func formatCoverageCells(label span, requirements []*requirement) []richText {
	cells := []richText{{label}}
	for _, level := range append(slices.Clone(requirementLevels), "") {
		testedCount, totalCount := 0, 0
		for _, r := range requirements {
			if level == "" || r.level == level {
				testedCount, totalCount = testedCount+min(len(r.rules), 1), totalCount+1
			}
		}
		cells = append(cells, newText(strconv.Itoa(testedCount)+" of "+strconv.Itoa(totalCount)))
	}
	return cells
}

// buildRequirementTables returns a heading and a table for each method, then for the shared requirements.
func (v *version) buildRequirementTables(sideAnchor string, requirements []*requirement) []block {
	groups := map[*requirement]map[string][]describedElement{}
	for _, r := range requirements {
		groups[r] = r.groupSourcesByMethod()
	}
	// Within a level, the requirements that apply to the fewest methods come first.
	slices.SortStableFunc(requirements, func(a, b *requirement) int {
		return cmp.Or(slices.Index(requirementLevels, a.level)-slices.Index(requirementLevels, b.level), len(groups[a])-len(groups[b]))
	})
	sharedAnchor := sideAnchor + getChoiceSegment("shared")
	tables := map[string]*table{}
	addRow := func(anchor string, r *requirement, sources []describedElement) {
		if tables[anchor] == nil {
			tables[anchor] = newTable("requirements labelled", "Requirement", "Source", "Tested by")
		}
		digest := sha256.Sum256([]byte(r.sentence))
		tables[anchor].addRow(fmt.Sprintf("%s.%x", anchor, digest[:4]), v.formatSentence(r.sentence), formatSourceLinks(sources), formatList(r.rules, linkRule))
	}
	for _, r := range requirements {
		sourcesByMethod := groups[r]
		if len(sourcesByMethod) == 0 || len(sourcesByMethod) > maxRequirementMethods {
			addRow(sharedAnchor, r, r.sources)
			continue
		}
		for name, sources := range sourcesByMethod {
			addRow(sideAnchor+getMemberSegment(name), r, sources)
		}
	}
	var blocks []block
	addTable := func(anchor string, title span) {
		if t := tables[anchor]; t != nil {
			blocks = append(blocks, heading{3, anchor, richText{title}}, t)
			delete(tables, anchor) // a request and a notification can share a name
		}
	}
	for _, g := range v.Groups {
		for _, m := range v.groupMethods[g] {
			addTable(sideAnchor+getMemberSegment(m.Name), newCode(m.Name))
		}
	}
	addTable(sharedAnchor, newPlain("Not specific to a method"))
	return blocks
}

func formatSourceLinks(sources []describedElement) richText {
	var distinctSources []describedElement
	isListed := map[string]bool{}
	for _, source := range sources {
		if !isListed[source.id] {
			distinctSources, isListed[source.id] = append(distinctSources, source), true
		}
	}
	links := formatList(distinctSources[:min(len(distinctSources), maxSourceLinks)], func(source describedElement) span {
		return newLink(source.location, newCode(source.id))
	})
	if omittedCount := len(distinctSources) - maxSourceLinks; omittedCount > 0 {
		links = append(links, newMuted(" and "+strconv.Itoa(omittedCount)+" more"))
	}
	return links
}

func linkRule(rule *acprules.Rule) span { return newLink(locateRule(rule), newCode(rule.ID)) }
