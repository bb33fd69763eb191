package docs

import (
	"maps"
	"slices"
	"strings"

	"github.com/acpgen/acpgen/model"
	"github.com/acpgen/acpgen/templates/acprules"
)

const conformancePage = "conformance"

func locateRule(rule *acprules.Rule) pageLocation { return pageLocation{conformancePage, rule.ID} }

// listRules returns the conformance rules that apply to a version of the site.
func (s *site) listRules() []*acprules.Rule {
	return slices.DeleteFunc(acprules.List(), func(rule *acprules.Rule) bool {
		return !slices.ContainsFunc(s.versions, func(v *version) bool { return rule.GetLevel(v.Version) != "" })
	})
}

func (s *site) fillConformance(p *page) {
	columns := []string{"Rule"}
	var coverageLinks []richText
	for _, v := range s.versions {
		columns = append(columns, v.name)
		coverageLinks = append(coverageLinks, richText{newLink(v.locateOverview(requirementsPage), newPlain(v.name))})
	}
	p.addBlocks(
		paragraph(slices.Concat(p.summary, richText{
			newPlain(" A "), newLevelBadge(acprules.Failure), newPlain(" makes it exit with status 1, and a "), newLevelBadge(acprules.Warning),
			newPlain(" does not. The requirements of "),
		}, joinText(" and ", coverageLinks...), newText(" show which sentences of the schema the rules cover."))),
		newShellListing("acpcheck agent -- COMMAND [ARG...]", "acpcheck trace FILE"))
	tables := map[acprules.Class]*table{}
	for _, rule := range s.listRules() {
		if tables[rule.Class] == nil {
			tables[rule.Class] = newTable("rules labelled", columns...)
		}
		cells := []richText{append(richText{linkRule(rule), lineBreak}, s.getLatestVersion().getFirstParagraph(rule.Summary)...)}
		for _, v := range s.versions {
			cells = append(cells, v.formatRuleLevel(rule))
		}
		tables[rule.Class].addRow(rule.ID, cells...)
	}
	for _, class := range slices.Sorted(maps.Keys(tables)) {
		p.addSection("class."+string(class), model.DeriveGoName(string(class))+" rules", tables[class])
	}
}

func newLevelBadge(level acprules.Level) span {
	if level == acprules.Failure {
		return newBadge("required", string(level))
	}
	return newBadge("warn", string(level))
}

// formatRuleLevel returns the level of rule in v, with links to its sources.
func (v *version) formatRuleLevel(rule *acprules.Rule) richText {
	level := rule.GetLevel(v.Version)
	if level == "" {
		return richText{newMuted("does not apply")}
	}
	cell := richText{newLevelBadge(level)}
	isListed := map[string]bool{}
	for _, source := range v.listRuleSources(rule) {
		label := source.Element + source.Page
		switch {
		case isListed[label]:
		case source.Element != "":
			cell = append(cell, lineBreak, v.linkElement(source.Element))
		default:
			cell = append(cell, lineBreak, newExternalLink(source.GetURL(v.Version), strings.TrimPrefix(source.Page, "https://www.")))
		}
		isListed[label] = true
	}
	return cell
}
