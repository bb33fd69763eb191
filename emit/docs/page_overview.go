package docs

import (
	"slices"

	"github.com/acpgen/acpgen/internal/text"
	"github.com/acpgen/acpgen/model"
)

const (
	capabilitiesPage = "capabilities"
	turnPage         = "turn"
	typesPage        = "types"
	changesPage      = "changes"
)

// overview is a page about a whole version, or about all versions.
type overview struct {
	name, title, description string
	// keywords are search terms in addition to title.
	keywords string
	location pageLocation
	fillPage func(*page)
}

// buildPage returns the page of o. v is nil for a page about all versions.
func (o overview) buildPage(v *version) *page {
	p := &page{path: o.location.page, title: o.title, version: v, summary: newText(o.description)}
	if v != nil {
		p.breadcrumbs = v.buildBreadcrumbs()
		if v.other != nil && v.other.hasOverview(o.name) {
			p.counterpart.pageLocation = v.other.locateOverview(o.name)
		}
	}
	o.fillPage(p)
	return p
}

// listOverviews returns the version-independent pages.
func (s *site) listOverviews() []overview {
	var overviews []overview
	addOverview := func(name, title, description, keywords string, fillPage func(*page)) {
		overviews = append(overviews, overview{name, title, description, keywords, pageLocation{page: name}, fillPage})
	}
	addOverview(homePage, "Overview", homeDescription, "home install download Go packages acpgen labels glossary", s.fillHome)
	if s.pairing != nil {
		addOverview(migrationPage, s.pairing.getMigrationTitle(), migrationDescription,
			"migration guide migrate upgrade differences adapter acpbridge renames losses", s.pairing.fillMigration)
	}
	addOverview(conformancePage, "Conformance rules", "The rules that acpcheck applies to an agent or a trace.", "acpcheck checker tests compliance", s.fillConformance)
	return overviews
}

func (v *version) listOverviews() []overview {
	var all []overview
	addOverview := func(name, title, description, keywords string, fillPage func(*page)) {
		all = append(all, overview{name, title, description, keywords, v.locateOverview(name), fillPage})
	}
	addOverview(gettingStartedPage, "Getting started", "The methods that a minimal agent and client of "+v.name+" must implement, and a Go program for each.",
		"get quickstart quick tutorial minimal agent client example program required methods", v.fillGettingStarted)
	addOverview(homePage, "Method map", "Who sends each method of "+v.name+", and whether it is required, gated or optional.", "all methods list index", v.fillMethodMap)
	if len(v.Capabilities) > 0 {
		addOverview(capabilitiesPage, "Capabilities", "What each capability of "+v.name+" lets the peer send.", "capability matrix gates features", v.fillCapabilities)
	}
	if len(v.Turn) > 0 {
		addOverview(turnPage, "A prompt turn", "The messages of "+v.name+" from connecting to the end of a turn.", "sequence diagram lifecycle message flow order", v.fillTurn)
	}
	addOverview(requirementsPage, "Requirements", "Every MUST, SHOULD and MAY sentence in the "+v.name+" schema, by side and method.", "must should may normative coverage", v.fillRequirements)
	addOverview(typesPage, "Types", "All "+text.FormatCount(len(v.pageTypes), "type")+" of "+v.name+", by topic.", "all list index definitions schema", v.fillTypes)
	if len(v.MetaKeys) > 0 {
		addOverview(metaPage, "Metadata keys", "The keys that extensions of "+v.name+" declare for metadata.", "vendor extensions", v.fillMeta)
	}
	if v.source.Since != nil {
		addOverview(changesPage, "Changes", "What has changed in "+v.name+" since an earlier schema.", "changelog diff breaking", v.fillChanges)
	}
	return all
}

func (v *version) hasOverview(name string) bool {
	return slices.ContainsFunc(v.listOverviews(), func(o overview) bool { return o.name == name })
}

func (v *version) fillMethodMap(p *page) {
	p.addBlocks(paragraph(p.summary))
	for _, g := range v.Groups {
		p.addSection(g.Name, g.Title, v.buildMethodTable(v.groupMethods[g]).buildBlocks()...)
	}
}

func (v *version) buildMethodTable(methods []*model.Method) *table {
	t := newTable("method-map", "Method", "Direction", "Support", "Summary")
	for _, m := range methods {
		t.addRow("",
			joinText(" ", richText{v.linkMethod(m)}, formatStability(m.Doc)),
			richText{newDirectionBadge(m.Side), newPlain(" "), newMuted(m.GetKind())},
			joinText(" ", richText{v.getSupportLevel(m).newBadge()}, v.formatGate(m), v.getFirstParagraph(m.Condition)),
			v.getFirstSentence(m.Doc.Text))
	}
	return t
}

func (v *version) fillTypes(p *page) {
	p.addBlocks(paragraph(p.summary))
	tables := map[*model.Group]*table{}
	for _, g := range v.Groups {
		tables[g] = newTable("type-index", "Type", "Kind", "Summary")
	}
	for _, t := range v.pageTypes {
		tables[t.Group].addRow("", joinText(" ", richText{v.linkType(t)}, formatStability(t.Doc)), richText{newMuted(getKindName(t))}, v.getFirstSentence(t.Doc.Text))
	}
	for _, g := range v.Groups {
		p.addSection(g.Name, g.Title, tables[g].buildBlocks()...)
	}
}
