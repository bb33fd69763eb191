package main

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"
)

// printLine prints one line. Names from a schema can contain any character, so control
// characters are escaped.
func printLine(w io.Writer, format string, args ...any) {
	var line strings.Builder
	for _, character := range fmt.Sprintf(format, args...) {
		if unicode.IsGraphic(character) {
			line.WriteRune(character)
		} else {
			line.WriteString(strings.Trim(strconv.QuoteRune(character), "'"))
		}
	}
	fmt.Fprintln(w, line.String())
}
