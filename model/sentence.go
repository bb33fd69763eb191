package model

import (
	"regexp"
	"slices"
	"strings"

	"github.com/acpgen/acpgen/internal/collection"
)

// RequirementLevel is the strength of an RFC 2119 keyword. It is empty for a
// sentence that has none.
type RequirementLevel string

// The levels. A negated keyword, such as MUST NOT, has the level of its verb.
const (
	Must   RequirementLevel = "MUST"
	Should RequirementLevel = "SHOULD"
	May    RequirementLevel = "MAY"
)

// REQUIRED, RECOMMENDED and OPTIONAL are the RFC's synonyms of the three verbs.
var requirementKeywords = []struct {
	level   RequirementLevel
	pattern *regexp.Regexp
}{
	{Must, regexp.MustCompile(`\b_*(MUST|SHALL|REQUIRED)_*\b`)},
	{Should, regexp.MustCompile(`\b_*(SHOULD|RECOMMENDED)_*\b`)},
	{May, regexp.MustCompile(`\b_*(MAY|OPTIONAL)_*\b`)},
}

var (
	codeSpanPattern = regexp.MustCompile("`[^`]*`")
	listItemPattern = regexp.MustCompile(`^(?:[-*+]|\d+[.)])\s+`)
	// sentenceEndPattern also matches code spans, so that their periods do not end a sentence.
	sentenceEndPattern = regexp.MustCompile("`[^`]*`|[.!?][)\"'*_]* ")
	abbreviations      = []string{"e.g.", "i.e.", "vs.", "cf."}
)

// FindRequirementLevel returns the level of the strongest upper-case keyword in
// sentences, outside their code spans.
func FindRequirementLevel(sentences ...string) RequirementLevel {
	prose := collection.MapItems(sentences, func(sentence string) string { return codeSpanPattern.ReplaceAllString(sentence, " ") })
	for _, keyword := range requirementKeywords {
		if slices.ContainsFunc(prose, keyword.pattern.MatchString) {
			return keyword.level
		}
	}
	return ""
}

// SplitSentences returns the sentences of a Markdown description, each on one line
// and with its inline markup. A paragraph, heading or list item ends a sentence, and
// a fenced code block counts as one code span.
func SplitSentences(markdown string) []string {
	var sentences, words []string
	endBlock := func() {
		sentences, words = append(sentences, splitParagraph(strings.Join(words, " "))...), nil
	}
	inFence := false
	for line := range strings.Lines(markdown) {
		switch line = strings.TrimSpace(line); {
		case strings.HasPrefix(line, "```"):
			if inFence && words != nil {
				words = []string{"`" + strings.ReplaceAll(strings.Join(words, " "), "`", "'") + "`"}
			}
			endBlock()
			inFence = !inFence
		case inFence:
			words = append(words, strings.Fields(line)...)
		case line == "" || strings.HasPrefix(line, "# ") || strings.HasPrefix(line, "##"):
			endBlock()
			words = strings.Fields(strings.TrimLeft(line, "#"))
			endBlock()
		default:
			if marker := listItemPattern.FindString(line); marker != "" {
				endBlock()
				line = line[len(marker):]
			}
			words = append(words, strings.Fields(line)...)
		}
	}
	endBlock()
	return sentences
}

// splitParagraph splits text whose words are separated by single spaces.
func splitParagraph(text string) []string {
	var sentences []string
	start := 0
	for _, match := range sentenceEndPattern.FindAllStringIndex(text, -1) {
		sentence := strings.TrimSpace(text[start:match[1]])
		isAbbreviation := slices.ContainsFunc(abbreviations, func(suffix string) bool { return strings.HasSuffix(sentence, suffix) })
		if text[match[0]] != '`' && !isAbbreviation {
			sentences, start = append(sentences, sentence), match[1]
		}
	}
	if start < len(text) {
		sentences = append(sentences, text[start:])
	}
	return sentences
}
