package docs

import (
	"cmp"
	"slices"

	"github.com/acpgen/acpgen/internal/text"
	"github.com/acpgen/acpgen/model"
)

var classTitles = map[model.Class]string{
	model.ClassWire:        "Breaks the wire",
	model.ClassGo:          "Breaks only Go code",
	model.ClassRequirement: "Changes a requirement",
	model.ClassAdditive:    "Breaks nothing",
	model.ClassDocs:        "Changes only the documentation",
}

var quotationClasses = map[string]string{"added": "added", "now": "added", "removed": "removed", "was": "removed"}

// quoteSentenceChange returns a line for each version of the sentence.
func (v *version) quoteSentenceChange(change model.SentenceChange) (lines richText) {
	for _, quotation := range change.ListQuotations() {
		lines = slices.Concat(lines, richText{lineBreak, newBadge(quotationClasses[quotation.Label], quotation.Label), newPlain(" ")}, v.formatSentence(quotation.Text))
	}
	return lines
}

func (v *version) fillChanges(p *page) {
	changes := model.CompareProtocols(v.source.Since.Protocol, v.Protocol)
	p.addBlocks(paragraph(newText("From " + v.source.Since.Origin + " to " + v.source.Origin + ": " + text.FormatCount(len(changes), "change") + ".")))
	for _, class := range model.AllClasses {
		changeTable := newTable("changes", "Element", "Change")
		for _, c := range changes {
			if c.ListClasses()[0] != class {
				continue
			}
			target := cmp.Or(v.methodLocations[c.Method], v.elements[c.Element], v.typeLocations[c.Type])
			notes := []richText{newText(c.Text)}
			for _, side := range c.BreaksWire {
				notes = append(notes, richText{newBadge("warn", "breaks an old "+string(side))})
			}
			if c.BreaksGo && class != model.ClassGo {
				notes = append(notes, richText{newBadge("plain", "breaks Go")})
			}
			description := joinText(" ", notes...)
			for _, sentence := range c.Sentences {
				description = append(description, v.quoteSentenceChange(sentence)...)
			}
			changeTable.addRow("", richText{newLink(target, newCode(c.Element))}, description)
		}
		p.addSection(string(class), classTitles[class], changeTable.buildBlocks()...)
	}
}
