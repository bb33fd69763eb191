package docs

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/acpgen/acpgen/emit"
	"github.com/acpgen/acpgen/internal/text"
)

// markdownWriter renders one page as GitHub's Markdown.
type markdownWriter struct {
	strings.Builder
	page string
	// indent prefixes each line of a list item. marker replaces it on the first line.
	indent, marker string
}

const markerComment = "<!-- " + emit.Marker + " -->\n"

func (s *site) renderMarkdownPage(p *page) []byte {
	w := &markdownWriter{page: p.path}
	w.WriteString(markerComment)
	if len(p.breadcrumbs) > 0 {
		homeLink := newLink(pageLocation{page: homePage}, newPlain(siteName))
		w.writeParagraph(w.renderText(joinText(" › ", richText{homeLink}, joinSpans(" › ", p.breadcrumbs))))
	}
	w.writeParagraph("# " + w.renderText(richText{p.formatTitle()}))
	if len(p.badges) > 0 {
		paragraph(p.badges).writeMarkdown(w)
	}
	if notice := p.formatPreviewNotice(); notice != nil {
		w.writeParagraph("> " + w.renderText(notice))
	}
	w.writeBlocks(p.body)
	w.writeParagraph("---")
	paragraph(s.formatAttribution(p)).writeMarkdown(w)
	return []byte(w.String())
}

func (w *markdownWriter) writeLine(line string) {
	w.WriteString(strings.TrimRight(cmp.Or(w.marker, w.indent)+line, " "))
	w.WriteByte('\n')
	w.marker = ""
}

// writeParagraph writes lines after a blank line, unless they begin a list item.
func (w *markdownWriter) writeParagraph(lines ...string) {
	if w.marker == "" {
		w.writeLine("")
	}
	for _, line := range lines {
		w.writeLine(line)
	}
}

func (w *markdownWriter) writeBlocks(blocks []block) {
	for _, b := range blocks {
		b.writeMarkdown(w)
	}
}

func (w *markdownWriter) writeListItem(marker string, writeContent func()) {
	w.writeParagraph()
	outerIndent := w.indent
	w.marker = cmp.Or(w.marker, outerIndent) + marker
	w.indent += strings.Repeat(" ", len(marker))
	writeContent()
	w.indent, w.marker = outerIndent, ""
}

var markdownEscaper = strings.NewReplacer(
	`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "<", "&lt;", ">", "&gt;", "&", "&amp;",
	"~", `\~`, "$", `\$`, "#", `\#`, "\n", " ")

func (w *markdownWriter) renderText(t richText) string {
	var out strings.Builder
	for _, s := range t {
		switch s.style {
		case plainStyle, markStyle:
			escaped := markdownEscaper.Replace(sanitizeText(s.text))
			if strings.HasPrefix(s.class, "badge") {
				escaped = "*" + escaped + "*"
			} else if rest, ok := strings.CutSuffix(escaped, "!"); ok {
				escaped = rest + `\!` // "!" followed by a link is image syntax
			}
			out.WriteString(escaped)
		case codeStyle:
			if strings.HasSuffix(out.String(), "`") {
				out.WriteByte(' ') // adjacent backticks would merge into one delimiter
			}
			out.WriteString(text.FormatCodeSpan(strings.ReplaceAll(sanitizeText(s.text), "\n", " ")))
		case lineBreakStyle:
			out.WriteString("<br>")
		case strongStyle:
			out.WriteString("**" + w.renderText(s.children) + "**")
		case emphasisStyle:
			out.WriteString("*" + w.renderText(s.children) + "*")
		case linkStyle:
			out.WriteString("[" + w.renderText(s.children) + "](" + cmp.Or(s.url, s.target.getRelativeURL(w.page, Markdown)) + ")")
		}
	}
	return out.String()
}

func renderAnchorTag(anchor string) string {
	if anchor == "" {
		return ""
	}
	return `<a id="` + anchor + `"></a>`
}

// blockStart matches a line prefix that Markdown parses as a list, a rule or a table.
var blockStart = regexp.MustCompile(`^(\d*)([-+=|]|[.)](?: |$))`)

func (p paragraph) writeMarkdown(w *markdownWriter) {
	w.writeParagraph(blockStart.ReplaceAllString(strings.TrimSpace(w.renderText(richText(p))), `$1\$2`))
}

func (p detailParagraph) writeMarkdown(w *markdownWriter) {
	w.writeParagraph("(" + w.renderText(richText(p)) + ")")
}

func (h heading) writeMarkdown(w *markdownWriter) {
	w.writeParagraph(strings.Repeat("#", h.level) + " " + renderAnchorTag(h.anchor) + w.renderText(h.text))
}

func (l *list) writeMarkdown(w *markdownWriter) {
	for i, item := range l.items {
		marker := "- "
		if l.start > 0 {
			marker = strconv.Itoa(l.start+i) + ". "
		}
		w.writeListItem(marker, func() { w.writeBlocks(item) })
	}
}

func (f definitionList) writeMarkdown(w *markdownWriter) {
	w.writeParagraph()
	for _, entry := range f {
		w.writeLine("- **" + w.renderText(newText(entry.label)) + ":** " + w.renderText(entry.value))
	}
}

func (t *table) writeMarkdown(w *markdownWriter) {
	w.writeParagraph("| "+strings.Join(t.columns, " | ")+" |", strings.Repeat("| --- ", len(t.columns))+"|")
	for _, r := range t.rows {
		cells := make([]string, len(r.cells))
		for i, cell := range r.cells {
			cells[i] = strings.ReplaceAll(w.renderText(cell), "|", `\|`)
		}
		w.writeLine("| " + renderAnchorTag(r.anchor) + strings.Join(cells, " | ") + " |")
	}
}

func (l listing) writeMarkdown(w *markdownWriter) {
	if l.title != "" {
		w.writeParagraph(w.renderText(newText(l.title)) + ":")
	}
	fence := text.BuildFence(l.source, 3)
	w.writeParagraph(fence + string(l.language))
	for line := range strings.SplitSeq(sanitizeText(l.source), "\n") {
		w.writeLine(line)
	}
	w.writeLine(fence)
}

func (t tabs) writeMarkdown(w *markdownWriter) {
	for _, l := range t {
		l.writeMarkdown(w)
	}
}

func (b twoColumns) writeMarkdown(w *markdownWriter) {
	w.writeBlocks(b.main)
	w.writeBlocks(b.examples)
}

func (t tree) writeMarkdown(w *markdownWriter) {
	for _, r := range t {
		w.writeListItem("- ", func() {
			head := joinText(" ", richText{{style: strongStyle, children: richText{newCode(r.name)}}}, r.annotations)
			if r.goCode != "" {
				head = append(head, newPlain(" · Go: "), newCode(r.goCode))
			}
			w.writeLine(renderAnchorTag(r.anchor) + w.renderText(head))
			w.writeBlocks(r.body)
			if r.isOpen || r.hasLinkedChildren {
				r.children.writeMarkdown(w)
			}
		})
	}
}

func (s sequenceDiagram) writeMarkdown(w *markdownWriter) {
	lines := []string{"sequenceDiagram", "  autonumber", "  participant Client", "  participant Agent"}
	for _, a := range s {
		sender, line, receiver := "Agent", "->>", "Client"
		if a.toAgent {
			sender, receiver = receiver, sender
		}
		if a.isResponse {
			line = "-->>"
		}
		lines = append(lines, "  "+sender+line+receiver+": "+escapeMermaid(a.label.String()))
	}
	listing{language: "mermaid", source: strings.Join(lines, "\n")}.writeMarkdown(w)
}

func escapeMermaid(label string) string {
	var out strings.Builder
	for _, c := range label {
		if unicode.IsLetter(c) || unicode.IsDigit(c) || strings.ContainsRune(" _/.,", c) {
			out.WriteRune(c)
		} else {
			fmt.Fprintf(&out, "#%d;", c)
		}
	}
	return out.String()
}

func (c cards) writeMarkdown(w *markdownWriter) {
	w.writeParagraph()
	for _, card := range c {
		w.writeLine("- " + w.renderText(richText{newLink(card.target, newPlain(card.title)), newPlain(": " + card.description)}))
	}
}
