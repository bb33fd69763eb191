// Package text formats the text that diagnostics, reports and pages share.
package text

import (
	"cmp"
	"strconv"
	"strings"
)

// FormatCount returns a number with its noun, as in "1 file" and "2 files".
func FormatCount(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return strconv.Itoa(count) + " " + noun
}

// BuildFence returns a run of backticks that is longer than any in the source.
func BuildFence(source string, minLength int) string {
	maxRunLength, runLength := 0, 0
	for _, c := range source {
		if runLength++; c != '`' {
			runLength = 0
		}
		maxRunLength = max(maxRunLength, runLength)
	}
	return strings.Repeat("`", max(maxRunLength+1, minLength))
}

// FormatCodeSpan returns one line of text as inline code in Markdown.
func FormatCodeSpan(line string) string {
	fence := BuildFence(line, 1)
	if len(fence) > 1 {
		line = " " + line + " "
	}
	return fence + cmp.Or(line, " ") + fence
}
