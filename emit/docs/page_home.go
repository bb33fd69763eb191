package docs

import (
	"slices"

	"github.com/acpgen/acpgen/internal/text"
)

const (
	patchAnchor     = "patch"
	homeDescription = "The Agent Client Protocol connects code editors to coding agents over JSON-RPC. " +
		"This reference has every method and type, with example messages and the Go that sends and handles them."
)

func (s *site) fillHome(p *page) {
	p.title = "Agent Client Protocol reference"
	p.addBlocks(paragraph(p.summary), s.buildHomeCards())
	p.addSection(installAnchor, "Get the Go packages", s.buildInstallSection()...)
	if s.pairing != nil {
		p.addSection("methods", "Methods, side by side", s.pairing.buildMethodTable("Summary", s.pairing.summarizeMethodPair))
	} else {
		p.addSection("methods", "Methods", s.getLatestVersion().buildMethodTable(s.getLatestVersion().Methods).buildBlocks()...)
	}
	methodLabels := newTable("", "Label", "Meaning")
	methodLabels.addRow("", richText{requiredSupport.newBadge()}, newText("Every implementation of the receiving side must handle the method."))
	methodLabels.addRow("", richText{gatedSupport.newBadge()}, newText("Send the method only if the receiver advertised its capability, or if its condition holds."))
	methodLabels.addRow("", richText{optionalSupport.newBadge()}, newText("No capability gates the method, and the receiver need not handle it."))
	p.addSection("method-labels", "Labels on methods", methodLabels)
	memberLabels := newTable("", "Label", "Meaning")
	memberLabels.addRow("required", richText{newBadge("required", "required")}, newText("The member must be present. All others may be left out."))
	memberLabels.addRow("nullable", richText{newBadge("plain", "nullable")}, newText("The member may be null. If it is optional, that means the same as absent."))
	memberLabels.addRow(patchAnchor, richText{newBadge("patch", "patch")}, newText("The member has three states: absent keeps the stored value, null clears it, and a value replaces it."))
	memberLabels.addRow("tag", richText{newBadge("plain", "tag")}, newText("The member's value selects a variant of a union."))
	memberLabels.addRow("lenient", richText{newMuted("ignored if invalid")}, newText("A receiver treats a bad value as absent, or as the default, and keeps the rest of the message."))
	memberLabels.addRow("needs", richText{newBadge("gate", "needs")}, newText("Send it only to a peer that advertised the capability."))
	memberLabels.addRow("unstable", richText{newBadge("warn", "unstable")}, newText("A draft, which may change or go away."))
	p.addSection("labels", "Labels on members", memberLabels)
}

func (s *site) buildHomeCards() cards {
	var links cards
	for _, v := range slices.Backward(s.versions) {
		links = append(links, card{"Get started with " + v.name, v.locateOverview(gettingStartedPage), "What a minimal agent and client must implement, with a program for each."})
	}
	for _, v := range slices.Backward(s.versions) {
		description := text.FormatCount(len(v.Methods), "method") + ", " + text.FormatCount(len(v.pageTypes), "type") + "."
		if v.IsPreview {
			description += " A preview, which may still change."
		}
		links = append(links, card{"ACP " + v.name, v.locateOverview(homePage), description})
	}
	for _, o := range slices.Concat(s.listOverviews(), s.getLatestVersion().listOverviews()) {
		if o.name != homePage && o.name != gettingStartedPage {
			links = append(links, card{o.title, o.location, o.description})
		}
	}
	return links
}

func (s *site) buildInstallSection() []block {
	packages := newTable("", "Package", "Contains")
	for _, v := range s.versions {
		packages.addRow("", richText{newCode(v.GetPackageName())}, newText("The types of "+v.name+", and the dispatchers of its agents and clients."))
	}
	packages.addRow("", richText{newCode("acp")}, newText("The JSON-RPC connection and its transports."))
	if s.pairing != nil && s.pairing.hasAdapter {
		packages.addRow("", richText{newCode("adapter")}, richText{
			newPlain("The adapter, which "), newLink(pageLocation{page: migrationPage}, newPlain("translates between the versions")),
			newPlain(". The command "), newCode("acpbridge"), newPlain(" runs it around an agent in any language."),
		})
	}
	return []block{
		paragraph{
			newPlain("The Go on these pages uses packages that "), newCode("acpgen"),
			newPlain(" generates into your own module. With Go 1.27, in a clone of "), newCode("github.com/acpgen/acpgen"), newPlain(":"),
		},
		newShellListing("go install ./cmd/..."),
		paragraph(newText("Then, in your module:")),
		newShellListing("acpgen generate --out " + outputDirectory),
		packages,
	}
}
