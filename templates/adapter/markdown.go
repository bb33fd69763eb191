package adapter

import (
	"strconv"
	"strings"
)

func countLongestBacktickRun(text string) int {
	maxRunLength, runLength := 0, 0
	for _, c := range []byte(text) {
		if runLength++; c != '`' {
			runLength = 0
		}
		maxRunLength = max(maxRunLength, runLength)
	}
	return maxRunLength
}

// formatCodeBlock returns a Markdown code block that text cannot close.
func formatCodeBlock(language, text string) string {
	fence := strings.Repeat("`", max(3, countLongestBacktickRun(text)+1))
	return fence + language + "\n" + strings.TrimSuffix(text, "\n") + "\n" + fence
}

// formatInlineCode returns a Markdown code span that text cannot close.
func formatInlineCode(text string) string {
	if text == "" || strings.ContainsFunc(text, isControlCharacter) || strings.ContainsAny(text, "\n\t") {
		text = strconv.Quote(text)
	}
	if runLength := countLongestBacktickRun(text); runLength > 0 {
		delimiter := strings.Repeat("`", runLength+1)
		return delimiter + " " + text + " " + delimiter
	}
	return "`" + text + "`"
}
