package docs

import "github.com/acpgen/acpgen/model"

// RenderInEveryBlock returns, as HTML and as Markdown, the text source in each kind
// of block that can contain it. Rendering a whole site is too slow for fuzzing.
func RenderInEveryBlock(source string) (html, markdown string) {
	v := newVersion(nil, Source{Protocol: new(model.Protocol)})
	name, anchor := richText{newCode(source), newPlain(source)}, fieldRoot+getMemberSegment(source)
	summaryTable := newTable("", "Name", "Summary")
	summaryTable.addRow(anchor, name, v.getFirstSentence(source))
	blocks := append(v.parseDescription(source),
		heading{2, anchor, name}, definitionList{{"Name", name}}, summaryTable, newJSONListing("JSON", model.QuoteJSONString(source)),
		tree{{anchor: anchor, name: source, body: v.parseDescription(source)}})
	inference := sideInference{sender: model.Agent}
	for _, sentence := range model.SplitSentences(inlineRequirementLists(source)) {
		summaryTable.addRow("", newText(string(inference.inferSide(sentence))), append(richText{lineBreak}, v.formatSentence(sentence)...))
	}
	htmlOutput, markdownOutput := new(htmlWriter), new(markdownWriter)
	htmlOutput.writeBlocks(blocks)
	markdownOutput.writeBlocks(blocks)
	return htmlOutput.String(), markdownOutput.String()
}
