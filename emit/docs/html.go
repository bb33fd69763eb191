package docs

import (
	"html"
	"regexp"
	"strconv"
	"strings"
)

// htmlWriter renders the content of one page.
type htmlWriter struct {
	strings.Builder
	page string
}

func (w *htmlWriter) writeRaw(parts ...string) {
	for _, part := range parts {
		w.WriteString(part)
	}
}

func (w *htmlWriter) getHref(target pageLocation) string { return target.getRelativeURL(w.page, HTML) }

// writeStartTag takes attributes as name and value pairs, and omits those with an empty value.
func (w *htmlWriter) writeStartTag(tag string, attributes ...string) {
	w.writeRaw("<", tag)
	for i := 0; i < len(attributes); i += 2 {
		if value := attributes[i+1]; value != "" {
			w.writeRaw(" ", attributes[i], `="`, html.EscapeString(value), `"`)
		}
	}
	w.writeRaw(">")
}

func (w *htmlWriter) writeElement(tag string, content richText, attributes ...string) {
	w.writeStartTag(tag, attributes...)
	w.writeText(content)
	w.writeRaw("</", tag, ">")
}

func (w *htmlWriter) writeText(t richText) {
	for _, s := range t {
		switch s.style {
		case plainStyle:
			w.writeRaw(html.EscapeString(sanitizeText(s.text)))
		case codeStyle:
			w.writeBreakable("code", s.text, pathBreak)
		case strongStyle:
			w.writeElement("strong", s.children)
		case emphasisStyle:
			w.writeElement("em", s.children)
		case markStyle:
			switch {
			case s.class == goNameClass:
				w.writeBreakable("span", s.text, goNameBreak, "class", s.class)
			case strings.HasPrefix(s.class, "badge"):
				w.writeBreakable("span", s.text, pathBreak, "class", s.class)
			default:
				w.writeElement("span", newText(s.text), "class", s.class)
			}
		case lineBreakStyle:
			w.writeRaw("<br>")
		case linkStyle:
			if s.url != "" {
				w.writeElement("a", s.children, "href", s.url, "rel", "external")
			} else {
				w.writeElement("a", s.children, "href", w.getHref(s.target))
			}
		}
	}
}

// maxUnbrokenLength is the maximum length of a name that fits in every column.
const maxUnbrokenLength = 20

// A line can break between the two groups of these patterns.
var (
	pathBreak   = regexp.MustCompile(`(\w[./])(\w)`)
	goNameBreak = regexp.MustCompile(`([a-z.])([A-Z])`)
)

// writeBreakable writes an element whose text, if it is long, can wrap at the matches of pattern.
func (w *htmlWriter) writeBreakable(tag, name string, pattern *regexp.Regexp, attributes ...string) {
	escaped := html.EscapeString(sanitizeText(name))
	if len(name) > maxUnbrokenLength {
		escaped = pattern.ReplaceAllString(escaped, "$1<wbr>$2")
	}
	w.writeStartTag(tag, attributes...)
	w.writeRaw(escaped, "</", tag, ">")
}

func (w *htmlWriter) writeBlocks(blocks []block) {
	for _, b := range blocks {
		b.writeHTML(w)
		w.writeRaw("\n")
	}
}

func (w *htmlWriter) writeDiv(class string, blocks []block) {
	w.writeStartTag("div", "class", class)
	w.writeBlocks(blocks)
	w.writeRaw("</div>")
}

func (p paragraph) writeHTML(w *htmlWriter) { w.writeElement("p", richText(p)) }

func (p detailParagraph) writeHTML(w *htmlWriter) {
	w.writeElement("p", richText(p), "class", "detail")
}

func (h heading) writeHTML(w *htmlWriter) {
	tag := "h" + strconv.Itoa(h.level)
	w.writeStartTag(tag, "id", h.anchor)
	w.writeElement("a", h.text, "href", "#"+h.anchor)
	w.writeRaw("</", tag, ">")
}

func (l *list) writeHTML(w *htmlWriter) {
	tag, start := "ul", ""
	if l.start > 0 {
		tag, start = "ol", strconv.Itoa(l.start)
	}
	w.writeStartTag(tag, "start", start)
	for _, item := range l.items {
		w.writeRaw("<li>")
		w.writeBlocks(item)
		w.writeRaw("</li>")
	}
	w.writeRaw("</", tag, ">")
}

func (f definitionList) writeHTML(w *htmlWriter) {
	w.writeRaw(`<dl class="definitions">`, "\n")
	for _, entry := range f {
		w.writeElement("dt", newText(entry.label))
		w.writeElement("dd", entry.value)
		w.writeRaw("\n")
	}
	w.writeRaw("</dl>")
}

func (t *table) writeHTML(w *htmlWriter) {
	w.writeStartTag("table", "class", t.class)
	w.writeRaw("<thead><tr>")
	for _, column := range t.columns {
		w.writeElement("th", newText(column))
	}
	w.writeRaw("</tr></thead><tbody>\n")
	for _, r := range t.rows {
		w.writeStartTag("tr", "id", r.anchor)
		for i, cell := range r.cells {
			w.writeElement("td", cell, "data-label", t.columns[i])
		}
		w.writeRaw("</tr>\n")
	}
	w.writeRaw("</tbody></table>")
}

func (l listing) writeHTML(w *htmlWriter) {
	w.writeStartTag("figure", "class", "listing", "data-language", string(l.language))
	if l.title != "" {
		w.writeElement("figcaption", newText(l.title))
	}
	w.writeRaw(`<pre tabindex="0"><code>`)
	w.writeText(highlightSource(l.source, l.language))
	w.writeRaw("</code></pre></figure>")
}

func (t tabs) writeHTML(w *htmlWriter) {
	w.writeRaw(`<div class="tabs">`)
	for _, l := range t {
		l.writeHTML(w)
	}
	w.writeRaw("</div>")
}

func (b twoColumns) writeHTML(w *htmlWriter) {
	w.writeRaw(`<div class="columns">`)
	w.writeDiv("main-column", b.main)
	w.writeDiv("example-column", b.examples)
	w.writeRaw("</div>")
}

func (t tree) writeHTML(w *htmlWriter) {
	w.writeRaw(`<ul class="tree">`, "\n")
	for _, r := range t {
		r.writeHTML(w)
	}
	w.writeRaw("</ul>")
}

func (r *treeRow) writeHTML(w *htmlWriter) {
	class := ""
	if r.isMuted {
		class = "reserved"
	}
	w.writeStartTag("li", "id", r.anchor, "class", class)
	w.writeRaw(`<div class="row-header"><span>`)
	w.writeElement("a", newText(r.name), "class", "name", "href", "#"+r.anchor)
	w.writeRaw(" ")
	w.writeText(r.annotations)
	w.writeRaw("</span>")
	if r.goCode != "" {
		w.writeElement("span", richText{newMuted("Go"), newPlain(" "), newCode(r.goCode)}, "class", "go")
	}
	w.writeRaw("</div>")
	w.writeBlocks(r.body)
	if len(r.children) > 0 {
		if r.isOpen {
			w.writeRaw("<details open>")
		} else {
			w.writeRaw("<details>")
		}
		w.writeElement("summary", newText(r.childSummary))
		r.children.writeHTML(w)
		w.writeRaw("</details>")
	}
	w.writeRaw("</li>\n")
}

func (s sequenceDiagram) writeHTML(w *htmlWriter) {
	w.writeRaw(`<figure class="sequence"><div class="actors" aria-hidden="true">`,
		`<span class="client">Client</span><span class="agent">Agent</span></div><ol>`, "\n")
	for _, a := range s {
		class, screenReaderText := "to-client", "Agent to client: "
		if a.toAgent {
			class, screenReaderText = "to-agent", "Client to agent: "
		}
		if a.isResponse {
			class += " response"
		}
		w.writeStartTag("li", "class", class)
		w.writeElement("span", newText(screenReaderText), "class", "visually-hidden")
		w.writeElement("a", a.label, "href", w.getHref(a.target))
		w.writeRaw("</li>\n")
	}
	w.writeRaw("</ol></figure>")
}

func (c cards) writeHTML(w *htmlWriter) {
	w.writeRaw(`<ul class="cards">`, "\n")
	for _, card := range c {
		w.writeRaw("<li>")
		w.writeElement("a", newText(card.title), "href", w.getHref(card.target))
		w.writeElement("p", newText(card.description))
		w.writeRaw("</li>\n")
	}
	w.writeRaw("</ul>")
}
