package acpos

import (
	"fmt"
	"strings"
)

// FormatPatchHeader returns the first line of a Git patch for the file at path, and the
// file's label for the lines that start with --- and +++.
func FormatPatchHeader(path string) (header, label string) {
	label = quoteGitPath(path)
	header = "diff --git " + label + " " + label + "\n"
	if strings.Contains(label, " ") {
		label += "\t" // Git appends a tab to a name that contains a space
	}
	return header, label
}

// quoteGitPath writes a path as Git does in a patch.
func quoteGitPath(path string) string {
	var quoted strings.Builder
	for _, c := range []byte(path) {
		switch i := strings.IndexByte("\a\b\t\n\v\f\r\"\\", c); {
		case i >= 0:
			quoted.WriteString(`\` + `abtnvfr"\`[i:i+1])
		case c < ' ' || c > '~':
			fmt.Fprintf(&quoted, `\%03o`, c)
		default:
			quoted.WriteByte(c)
		}
	}
	if quoted.Len() == len(path) {
		return path
	}
	return `"` + quoted.String() + `"`
}
