package gomod

import (
	"embed"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/acpgen/acpgen/emit"
	"github.com/acpgen/acpgen/templates"
)

// Dependency is a module that generated code may import.
type Dependency struct {
	module.Version
	// sumFile names the file under sums/ that holds its go.sum lines.
	sumFile string
	// pkg is the imported package within the module. go get of that package, unlike the
	// module alone, adds the modules that indirect lists.
	pkg      string
	indirect []string
}

// Dependencies is sorted by path.
var Dependencies = []Dependency{
	{Version: module.Version{Path: "github.com/aymanbagabas/go-udiff", Version: "v0.4.2"}, sumFile: "adapter"},
	{Version: module.Version{Path: "github.com/coder/websocket", Version: "v1.8.17"}, sumFile: "remote"},
	{
		Version: module.Version{Path: "github.com/modelcontextprotocol/go-sdk", Version: "v1.9.1"}, sumFile: "mcp", pkg: "/mcp",
		indirect: []string{
			"github.com/google/jsonschema-go v0.4.3",
			"github.com/segmentio/asm v1.1.3",
			"github.com/segmentio/encoding v0.5.4",
			"github.com/yosida95/uritemplate/v3 v3.0.2",
			"golang.org/x/oauth2 v0.35.0",
			"golang.org/x/sync v0.20.0",
			"golang.org/x/sys v0.41.0",
			"golang.org/x/time v0.15.0",
		},
	},
}

//go:embed sums
var sumFiles embed.FS

// BuildStarterFiles returns the go.mod and go.sum of a new module in which generated code
// builds, with the extras that are named.
func BuildStarterFiles(modulePath string, extras ...string) emit.Files {
	var directRequirements, indirectRequirements, checksumLines []string
	for _, d := range Dependencies {
		if !slices.ContainsFunc(templates.Packages, func(p templates.Package) bool { return p.Module == d.Path && p.IsSelected(extras) }) {
			continue
		}
		directRequirements = append(directRequirements, d.Path+" "+d.Version.Version)
		for _, requirement := range d.indirect {
			indirectRequirements = append(indirectRequirements, requirement+" // indirect")
		}
		data, _ := sumFiles.ReadFile("sums/" + d.sumFile + ".txt") // reading an embedded file cannot fail
		checksumLines = slices.AppendSeq(checksumLines, strings.Lines(string(data)))
	}
	slices.Sort(checksumLines)
	return emit.Files{
		"go.mod": fmt.Appendf(nil, "module %s\n\ngo %s\n%s%s", modfile.AutoQuote(modulePath), goVersion, formatRequireBlock(directRequirements), formatRequireBlock(indirectRequirements)),
		"go.sum": []byte(strings.Join(checksumLines, "")),
	}
}

func formatRequireBlock(modules []string) string {
	if modules == nil {
		return ""
	}
	return "\nrequire (\n\t" + strings.Join(modules, "\n\t") + "\n)\n"
}
