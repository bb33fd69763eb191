// Package examples embeds the example programs, which the reference shows on its
// getting-started pages.
package examples

import (
	"embed"
	"strconv"
	"strings"
)

//go:embed */main.go
var sources embed.FS

// ReadProgram returns the source of the example for side ("agent" or "client") and a
// protocol version, with the generated packages imported from below importPath. It
// returns "" if there is no such example.
func ReadProgram(side string, version int, importPath string) string {
	directory := side
	if version > 1 {
		directory += "-v" + strconv.Itoa(version)
	}
	source, _ := sources.ReadFile(directory + "/main.go") // the only error is a missing file
	return strings.ReplaceAll(string(source), "github.com/acpgen/acpgen/generated", importPath)
}
