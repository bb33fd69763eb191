package emitgo

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dave/jennifer/jen"

	"github.com/acpgen/acpgen/model"
)

// buildComment returns the paragraphs as the comment before a declaration. All text
// from a schema or config other than string literals passes through here.
func buildComment(paragraphs ...string) *jen.Statement {
	code := jen.Null()
	paragraphs = slices.DeleteFunc(paragraphs, func(text string) bool { return text == "" })
	for _, line := range splitCommentLines(punctuateHeadingCandidates(strings.Join(paragraphs, "\n\n"))) {
		code.Comment(line).Line()
	}
	return code
}

// punctuateHeadingCandidates ends each inner one-line paragraph with a period if it
// ends in a letter or digit. Otherwise gofmt and go doc may parse it as a heading, by
// a rule that differs between toolchains.
func punctuateHeadingCandidates(text string) string {
	lines := strings.Split(text, "\n")
	for i := 1; i < len(lines)-1; i++ {
		line := strings.TrimRightFunc(lines[i], isBlankInComment)
		firstRune, _ := utf8.DecodeRuneInString(line)
		lastRune, _ := utf8.DecodeLastRuneInString(line)
		isParagraph := strings.TrimFunc(lines[i-1]+lines[i+1], isBlankInComment) == ""
		if isParagraph && unicode.IsUpper(firstRune) && (unicode.IsLetter(lastRune) || unicode.IsDigit(lastRune)) && !strings.Contains(line, "://") {
			lines[i] = line + "."
		}
	}
	return strings.Join(lines, "\n")
}

func isBlankInComment(c rune) bool { return unicode.IsSpace(c) || !unicode.IsGraphic(c) }

// The Go tools interpret a comment that starts with one of these words.
var directive = regexp.MustCompile(`^(\s*)(\+build|Code generated|import "|nolint)`)

func splitCommentLines(text string) []string {
	text = strings.Map(func(c rune) rune {
		if c == '\n' || c == '\t' || unicode.IsGraphic(c) {
			return c
		}
		return ' '
	}, text)
	var lines []string
	for line := range strings.Lines(text) {
		line = directive.ReplaceAllString(line, `$1\$2`)
		lines = append(lines, strings.TrimRightFunc("// "+line, unicode.IsSpace))
	}
	return lines
}

// wrapText breaks a paragraph that acpgen composed into lines of at most 78 columns.
func wrapText(text string) string {
	const width = 78
	var lines []string
	for word := range strings.FieldsSeq(text) {
		if lastIndex := len(lines) - 1; lastIndex >= 0 && len(lines[lastIndex])+1+len(word) <= width {
			lines[lastIndex] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return strings.Join(lines, "\n")
}

var (
	seeDocs      = regexp.MustCompile(`See protocol docs: \[[^\]]*\]\((https?://[^)\s]+)\)`)
	markdownLink = regexp.MustCompile(`\[([^\]]+)\]\((https?://[^)\s]+)\)`)
	rustLink     = regexp.MustCompile("\\[(`[^`\\]]+`)\\](\\([^)\\s]*\\))?")
	strong       = regexp.MustCompile(`\*\*([^*\n]+)\*\*`)
	listItem     = regexp.MustCompile(`^\s*([-*]|\d+\.) `)
)

// convertMarkdown converts a description's Markdown into the syntax of Go doc comments.
func convertMarkdown(markdown string) string {
	if strings.Contains(markdown, "[") {
		markdown = seeDocs.ReplaceAllString(markdown, "See $1")
		markdown = markdownLink.ReplaceAllString(markdown, "$1 ($2)")
		markdown = rustLink.ReplaceAllString(markdown, "$1")
	}
	if strings.Contains(markdown, "**") {
		markdown = strong.ReplaceAllString(markdown, "$1")
	}
	var lines []string
	inCode, inList := false, false
	for line := range strings.SplitSeq(markdown, "\n") {
		text := strings.TrimSpace(line)
		switch {
		case strings.HasPrefix(text, "```"):
			inCode = !inCode
			continue
		case inCode:
			text = "\t" + line
		case text == "":
			inList = false
		case listItem.MatchString(text):
			inList, text = true, "  "+text
		case inList:
			text = "    " + text
		}
		lines = append(lines, text)
	}
	return strings.Join(lines, "\n")
}

var (
	articles = []string{"A", "An", "The"}
	verbs    = strings.Fields(`Adds Allows Appends Archives Authenticates Cancels Closes Configures Contains Controls
		Creates Defines Deletes Describes Disables Establishes Executes Forks Gets Handles Identifies Indicates Kills
		Lists Loads Logs Marks Processes Provides Reads Releases Removes Replaces Reports Represents Resumes
		Returns Sends Sets Specifies Waits Writes`)
)

// nounPrefixes holds the words that form a sentence from a description that begins
// with a bare noun. The first matching entry applies.
var nounPrefixes = [][2]string{
	{"Request parameters ", "holds the"}, {"Capabilities ", "holds the"}, {"Information ", "holds"},
	{"Request for ", "is a"}, {"Request to ", "is a"}, {"Notification ", "is a"}, {"Custom or future ", "is a"},
	{"Unique identifier ", "is a"}, {"Response ", "is the"}, {"Schema for ", "is the"}, {"Capability ", "is the"},
}

// prefixWithName starts a description with name, the Go name of the described element.
func prefixWithName(name, description string) string {
	firstWord, rest, _ := strings.Cut(description, " ")
	lowercased := strings.ToLower(firstWord) + " " + rest
	prefixIndex := slices.IndexFunc(nounPrefixes, func(entry [2]string) bool { return strings.HasPrefix(description, entry[0]) })
	switch {
	case description == "":
		return ""
	case slices.Contains(articles, firstWord) && !isSentence(description):
		return name + " is " + lowercased
	case slices.Contains(verbs, firstWord):
		return name + " " + lowercased
	case prefixIndex >= 0:
		return name + " " + nounPrefixes[prefixIndex][1] + " " + lowercased
	}
	return name + ": " + description
}

var (
	clauseEnd = regexp.MustCompile(`[,:;.(]|\s(that|which|who|whose|when|where|the)\s`)
	mainVerb  = regexp.MustCompile(`\s(is|are|was|were|has|have|can|cannot|may|MUST|chose)\s|^The(\s\S+){1,3}\s\w+ed\b`)
)

// isSentence recognizes "The agent is ready", as opposed to "The agent that is ready".
func isSentence(text string) bool { return mainVerb.MatchString(clauseEnd.Split(text, 2)[0] + " ") }

// listBreak begins an item of a list in a note.
const listBreak = "\n  - "

// buildDocComment returns the comment for an element, with notes after its description.
func buildDocComment(name string, doc model.Doc, notes ...string) *jen.Statement {
	paragraphs := []string{convertMarkdown(doc.Text)}
	if name != "" {
		paragraphs[0] = prefixWithName(name, paragraphs[0])
	}
	for _, note := range notes {
		note, list, _ := strings.Cut(note, listBreak)
		if list != "" {
			list = listBreak + list
		}
		paragraphs = append(paragraphs, wrapText(note)+list)
	}
	if doc.Unstable {
		paragraphs = append(paragraphs, "Unstable: this is a draft, which may change or go away.")
	}
	if doc.Deprecated {
		paragraphs = append(paragraphs, "Deprecated: the protocol discourages its use.")
	}
	return buildComment(paragraphs...)
}

// findBoilerplate finds the long descriptions that many members repeat.
func findBoilerplate(p *model.Protocol) map[string]bool {
	const minRepeatCount = 10
	repeatCounts, isBoilerplate := map[string]int{}, map[string]bool{}
	for _, t := range p.Types {
		for _, f := range t.Fields {
			if repeatCounts[f.Doc.Text]++; repeatCounts[f.Doc.Text] >= minRepeatCount && !f.Patch {
				isBoilerplate[f.Doc.Text] = true
			}
		}
	}
	return isBoilerplate
}

func getFirstSentence(text string) string {
	if sentence, _, ok := strings.Cut(text, ". "); ok {
		return sentence + "."
	}
	return text
}
