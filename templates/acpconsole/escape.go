package acpconsole

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// EscapeHidden escapes each character that a terminal would interpret or not display,
// such as \x1b and \u202e. It keeps newlines and tabs.
func EscapeHidden(text string) string {
	var out strings.Builder
	var previous rune
	for _, c := range text {
		isEmojiStyle := c == '\ufe0f' && unicode.Is(unicode.So, previous)
		isBlank := unicode.In(c, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
		if c == '\n' || c == '\t' || isEmojiStyle || unicode.IsGraphic(c) && !isBlank {
			out.WriteRune(c)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(c), "'"))
		}
		previous = c
	}
	return out.String()
}

var controlCharacter = regexp.MustCompile(`[\x00-\x08\x0b-\x1f\x7f-\x9f\x{202a}-\x{202e}\x{2066}-\x{2069}]`)

// EscapeControls is [EscapeHidden] for control characters and bidirectional overrides
// only. It suits text that is a result, since it keeps the joiners of emoji and scripts.
func EscapeControls(text string) string {
	return controlCharacter.ReplaceAllStringFunc(text, EscapeHidden)
}
