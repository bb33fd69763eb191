package docs

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	goldtext "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// descriptionParser is CommonMark without HTML blocks and inline HTML, which
// are therefore parsed as text.
var descriptionParser = parser.NewParser(
	parser.WithBlockParsers(
		util.Prioritized(parser.NewListParser(), 1),
		util.Prioritized(parser.NewListItemParser(), 2),
		util.Prioritized(parser.NewCodeBlockParser(), 3),
		util.Prioritized(parser.NewATXHeadingParser(), 4),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 5),
		util.Prioritized(parser.NewBlockquoteParser(), 6),
		util.Prioritized(parser.NewParagraphParser(), 7),
	),
	parser.WithInlineParsers(
		util.Prioritized(parser.NewCodeSpanParser(), 1),
		util.Prioritized(parser.NewLinkParser(), 2),
		util.Prioritized(parser.NewAutoLinkParser(), 3),
		util.Prioritized(parser.NewEmphasisParser(), 4),
	),
	parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...),
)

// upstreamURL is the official site, against which relative links resolve.
var upstreamURL = &url.URL{Scheme: "https", Host: "agentclientprotocol.com", Path: "/"}

// rustdocLink matches a rustdoc reference to a definition: [`Name`], or one with a Rust path.
var rustdocLink = regexp.MustCompile("\\[(`[^`\\]]+`)\\](?:\\((?:crate|super|[Ss]elf)::[^)]*\\)|([^(\\[:]|$))")

// parseDescription converts markdown to blocks. The result is cached, so callers must not modify it.
func (v *version) parseDescription(markdown string) []block {
	blocks, ok := v.descriptionCache[markdown]
	if !ok {
		r := markdownReader{v, []byte(rustdocLink.ReplaceAllString(markdown, "$1$2"))}
		blocks = slices.Clip(r.readBlocks(descriptionParser.Parse(goldtext.NewReader(r.source))))
		v.descriptionCache[markdown] = blocks
	}
	return blocks
}

// getFirstParagraph returns the first paragraph of markdown, or nil.
func (v *version) getFirstParagraph(markdown string) richText {
	for _, b := range v.parseDescription(markdown) {
		if p, ok := b.(paragraph); ok {
			return slices.Clip(richText(p))
		}
	}
	return nil
}

// formatSentence renders the inline Markdown of sentence. If it parses as another
// block, such as a list item, it is rendered literally.
func (v *version) formatSentence(sentence string) richText {
	if formatted := v.getFirstParagraph(sentence); formatted != nil {
		return formatted
	}
	return newText(sentence)
}

var sentenceEnd = regexp.MustCompile(`[\w)]{2}\. (?:[A-Z]|$)|^\. `)

// getFirstSentence returns the first sentence of a description.
func (v *version) getFirstSentence(markdown string) richText {
	firstParagraph := v.getFirstParagraph(markdown)
	for i, s := range firstParagraph {
		if end := sentenceEnd.FindStringIndex(s.text); end != nil && s.style == plainStyle {
			periodIndex := strings.LastIndexByte(s.text[:end[1]], '.')
			return slices.Concat(firstParagraph[:i], newText(s.text[:periodIndex+1]))
		}
	}
	return firstParagraph
}

type markdownReader struct {
	v      *version
	source []byte
}

func (r markdownReader) readBlocks(parent ast.Node) []block {
	var blocks []block
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		switch n := n.(type) {
		case *ast.Paragraph, *ast.TextBlock:
			if content := r.readSpans(n, false); len(content) > 0 {
				blocks = append(blocks, paragraph(content))
			}
		case *ast.Heading: // rendered as bold text, to keep the page's heading structure
			blocks = append(blocks, paragraph{{style: strongStyle, children: r.readSpans(n, false)}})
		case *ast.CodeBlock, *ast.FencedCodeBlock:
			blocks = append(blocks, listing{source: strings.TrimRight(string(n.Lines().Value(r.source)), "\n")})
		case *ast.List:
			l := &list{start: n.Start}
			for item := n.FirstChild(); item != nil; item = item.NextSibling() {
				l.items = append(l.items, r.readBlocks(item))
			}
			blocks = append(blocks, l)
		default:
			blocks = append(blocks, r.readBlocks(n)...)
		}
	}
	return blocks
}

func (r markdownReader) readSpans(parent ast.Node, inLink bool) richText {
	var spans richText
	var pendingText []byte
	flushText := func() {
		if len(pendingText) > 0 {
			spans, pendingText = append(spans, markRequirementKeywords(unescapeMarkdown(pendingText))...), nil
		}
	}
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		if t, ok := n.(*ast.Text); ok {
			if pendingText = append(pendingText, t.Value(r.source)...); t.SoftLineBreak() || t.HardLineBreak() {
				pendingText = append(pendingText, ' ')
			}
			continue
		}
		flushText()
		spans = append(spans, r.readInlineNode(n, inLink)...)
	}
	flushText()
	return spans
}

func (r markdownReader) readInlineNode(n ast.Node, inLink bool) richText {
	switch n := n.(type) {
	case *ast.CodeSpan:
		var source []byte
		for part := n.FirstChild(); part != nil; part = part.NextSibling() {
			source = append(source, part.(*ast.Text).Value(r.source)...)
		}
		name := strings.ReplaceAll(string(source), "\n", " ")
		if inLink {
			return richText{newCode(name)}
		}
		return richText{newLink(r.v.byName[name], newCode(name))}
	case *ast.Emphasis:
		if n.Level > 1 {
			return richText{{style: strongStyle, children: r.readSpans(n, inLink)}}
		}
		return richText{{style: emphasisStyle, children: r.readSpans(n, inLink)}}
	case *ast.Link:
		return formatExternalLink(unescapeMarkdown(n.Destination), r.readSpans(n, true), inLink)
	case *ast.Image: // rendered as a link, because pages load no external resources
		return formatExternalLink(unescapeMarkdown(n.Destination), r.readSpans(n, true), inLink)
	case *ast.AutoLink:
		if label := newText(string(n.Label(r.source))); n.AutoLinkType == ast.AutoLinkURL {
			return formatExternalLink(label.String(), label, inLink)
		}
		return newText(string(n.Label(r.source)))
	}
	return r.readSpans(n, inLink)
}

var requirementKeyword = regexp.MustCompile(`\b(?:(?:MUST|SHOULD)(?: NOT)?|MAY)\b`)

// markRequirementKeywords marks the key words of RFC 2119.
func markRequirementKeywords(source string) richText {
	var spans richText
	offset := 0
	for _, match := range requirementKeyword.FindAllStringIndex(source, -1) {
		spans = append(spans, newPlain(source[offset:match[0]]), span{style: markStyle, class: "requirement", text: source[match[0]:match[1]]})
		offset = match[1]
	}
	return append(spans, newPlain(source[offset:]))
}

func unescapeMarkdown(source []byte) string {
	return string(util.UnescapePunctuations(util.ResolveEntityNames(util.ResolveNumericReferences(source))))
}

// urlEscaper escapes the URL characters that are invalid in a Markdown link.
var urlEscaper = strings.NewReplacer("(", "%28", ")", "%29", "|", "%7C")

// formatExternalLink links to an HTTP or HTTPS destination, and renders any other as text.
func formatExternalLink(destination string, label richText, inLink bool) richText {
	if len(label) == 0 {
		label = newText(destination)
	}
	target, err := upstreamURL.Parse(destination)
	if inLink {
		return label
	}
	if err != nil || target.Scheme != "https" && target.Scheme != "http" || target.Host == "" {
		return slices.Concat(label, newText(" ("+destination+")"))
	}
	return richText{{style: linkStyle, children: label, url: urlEscaper.Replace(string(util.URLEscape([]byte(target.String()), false)))}}
}
