package docs

import (
	"strings"
	"unicode"

	"github.com/acpgen/acpgen/internal/collection"
)

// A page is built once, from the blocks and spans in this file. The HTML and
// Markdown writers escape every string, so page builders pass unescaped text.

type page struct {
	// path is relative to the root of the site, and has no extension.
	path  string
	title string
	// isCode is true if title is a wire name.
	isCode bool
	// version is nil for a page about several versions.
	version     *version
	breadcrumbs []span
	badges      richText
	// summary is one sentence, for llms.txt and for search engines.
	summary richText
	body    []block
	// counterpart is the target of the version switch.
	counterpart counterpart
}

// counterpart is the equivalent of a page in the other version.
type counterpart struct {
	pageLocation
	// renames maps anchor segments, such as ".id", to those of the target page.
	// On a method's page, a key is prefixed with the anchor's root.
	renames map[string]string
	// anchors maps whole anchors to those of the target page, and overrides renames.
	anchors map[string]string
}

// formatPreviewNotice returns the notice for a page of a version that is not final, or nil.
func (p *page) formatPreviewNotice() richText {
	if p.version == nil || !p.version.IsPreview {
		return nil
	}
	return richText{newBadge("warn", "preview"), newPlain(" ACP " + p.version.name + " is not final, and may still change.")}
}

func (p *page) addBlocks(blocks ...block) { p.body = append(p.body, blocks...) }

// addSection adds blocks under a heading, unless blocks is empty.
func (p *page) addSection(anchor, title string, blocks ...block) {
	if len(blocks) > 0 {
		p.addBlocks(heading{level: 2, anchor: anchor, text: newText(title)})
		p.addBlocks(blocks...)
	}
}

type style int

const (
	plainStyle style = iota
	codeStyle
	strongStyle
	emphasisStyle
	linkStyle
	// markStyle is text with a CSS class, such as a badge.
	markStyle
	lineBreakStyle
)

type span struct {
	style style
	text  string
	// children is the content of strong and emphasized text, and of a link.
	children richText
	class    string
	// A link has either a target or a url.
	target pageLocation
	url    string
}

type richText []span

var lineBreak = span{style: lineBreakStyle, text: " "}

func newPlain(s string) span    { return span{text: s} }
func newCode(s string) span     { return span{style: codeStyle, text: s} }
func newMuted(s string) span    { return span{style: markStyle, class: "muted", text: s} }
func newText(s string) richText { return richText{newPlain(s)} }

func newBadge(class, label string) span {
	return span{style: markStyle, class: "badge " + class, text: label}
}

func (s span) getBadgeClass() string { return strings.TrimPrefix(s.class, "badge ") }

// newLink returns inner unchanged if target has no page.
func newLink(target pageLocation, inner span) span {
	if target.page == "" {
		return inner
	}
	return span{style: linkStyle, target: target, children: richText{inner}}
}

func newExternalLink(url, label string) span {
	return span{style: linkStyle, url: url, children: newText(label)}
}

// joinText concatenates the non-empty parts with separator.
func joinText(separator string, parts ...richText) richText {
	var joined richText
	for _, part := range parts {
		if len(joined) > 0 && len(part) > 0 {
			joined = append(joined, newPlain(separator))
		}
		joined = append(joined, part...)
	}
	return joined
}

// joinSpans concatenates spans with separator.
func joinSpans(separator string, spans []span) richText {
	return joinText(separator, collection.MapItems(spans, func(s span) richText { return richText{s} })...)
}

// formatList joins the formatted items with commas.
func formatList[T any](items []T, formatItem func(T) span) richText {
	return joinSpans(", ", collection.MapItems(items, formatItem))
}

// String returns the text without its styles.
func (t richText) String() string {
	var plainText []byte
	for _, s := range t {
		plainText = append(append(plainText, s.text...), s.children.String()...)
	}
	return string(plainText)
}

type block interface {
	writeHTML(w *htmlWriter)
	writeMarkdown(w *markdownWriter)
}

type paragraph richText

// detailParagraph is a paragraph in a smaller font.
type detailParagraph richText

func newDetailBlocks(t richText) []block {
	if len(t) == 0 {
		return nil
	}
	return []block{detailParagraph(t)}
}

type heading struct {
	level  int
	anchor string
	text   richText
}

type list struct {
	// start is the number of the first item, or 0 for bullets.
	start int
	items [][]block
}

func (l *list) addItem(item richText) { l.items = append(l.items, []block{paragraph(item)}) }

// definitionList holds the labelled properties of an element.
type definitionList []definition

type definition struct {
	label string
	value richText
}

func (f *definitionList) addDefinition(label string, value richText) {
	if len(value) > 0 {
		*f = append(*f, definition{label, value})
	}
}

type table struct {
	class   string
	columns []string
	rows    []tableRow
}

type tableRow struct {
	anchor string
	cells  []richText
}

func newTable(class string, columns ...string) *table { return &table{class: class, columns: columns} }

func (t *table) addRow(anchor string, cells ...richText) {
	t.rows = append(t.rows, tableRow{anchor, cells})
}

// buildBlocks returns the table, unless it is empty.
func (t *table) buildBlocks() []block {
	if len(t.rows) == 0 {
		return nil
	}
	return []block{t}
}

type language string

const (
	goLanguage    language = "go"
	jsonLanguage  language = "json"
	shellLanguage language = "sh"
)

// listing is a code block. One from a description has no title and no language.
type listing struct {
	title    string
	language language
	source   string
}

// tabs holds one listing for each language of an example.
type tabs []listing

// twoColumns renders examples next to main on a wide viewport, and below it otherwise.
type twoColumns struct{ main, examples []block }

// tree lists the members, variants or values of a type.
type tree []*treeRow

type treeRow struct {
	anchor  string
	name    string
	isMuted bool
	// annotations are the type, and the badges after it.
	annotations richText
	body        []block
	goCode      string

	// childSummary labels the collapsed children, as in "3 members".
	childSummary string
	children     tree
	isOpen       bool
	// hasLinkedChildren is true if other pages link to the children. Markdown omits
	// collapsed children unless it is set.
	hasLinkedChildren bool
}

// sequenceDiagram is a diagram of the messages between the client and the agent.
type sequenceDiagram []arrow

type arrow struct {
	toAgent    bool
	isResponse bool
	label      richText
	target     pageLocation
}

// cards is a grid of links with descriptions.
type cards []card

type card struct {
	title       string
	target      pageLocation
	description string
}

func (p *page) formatTitle() span {
	if p.isCode {
		return newCode(p.title)
	}
	return newPlain(p.title)
}

// sanitizeText replaces control characters, including bidirectional controls,
// with U+FFFD. It keeps newlines and tabs.
func sanitizeText(s string) string {
	return strings.Map(func(c rune) rune {
		if c != '\n' && c != '\t' && unicode.IsControl(c) || c > unicode.MaxASCII && unicode.Is(unicode.Bidi_Control, c) {
			return unicode.ReplacementChar
		}
		return c
	}, s)
}
