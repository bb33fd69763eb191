package imports

import (
	"slices"
	"strings"
	"testing"

	"github.com/acpgen/acpgen/internal/testutil"
)

const module = "github.com/acpgen/acpgen/"

// A layer may import only what it lists. A name that ends in a slash represents
// the packages below it.
type layer struct{ name, imports string }

// layers assigns each package the first entry that matches it. The generator never
// imports generated/, so that it can always replace output that does not compile.
var layers = []layer{
	{"github.com/acpgen/acpgen", ""},
	{"extension", ""},
	{"internal/collection", ""},
	{"model", "internal/collection"},
	{"emit", ""},
	{"templates", ""},
	{"examples", ""},
	{"schemas", "internal/input"},
	{"internal/text", ""},
	{"internal/version", ""},
	{"internal/input", "model internal/text"},
	{"loader", "model internal/collection internal/input internal/text"},
	{"emit/", "model emit emit/sample templates templates/acprules internal/collection internal/text"},
	{"internal/source", "model emit loader schemas internal/config internal/input internal/output"},
	{"internal/", "model emit emit/ examples loader schemas templates internal/"},
	{"cmd/acpgen", "model emit emit/docs schemas templates internal/"},

	{"generated/", "generated/"},
	{"templates/", "generated/ templates/"},
	{"examples/", "generated/"},
	{"cmd/acpbridge", "generated/ internal/input internal/version"},
	{"cmd/acpcheck", "generated/ cmd/acpcheck/viewer internal/input internal/version"},
	{"cmd/acpcheck/viewer", "generated/ templates"},
}

func matchesPackage(name, pkg string) bool {
	return name == pkg || strings.HasSuffix(name, "/") && strings.HasPrefix(pkg, name)
}

func TestImportsFollowLayers(t *testing.T) {
	for line := range strings.Lines(testutil.RunGo(t, testutil.Root, "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...")) {
		paths := strings.Fields(line)
		pkg := strings.TrimPrefix(paths[0], module)
		i := slices.IndexFunc(layers, func(l layer) bool { return matchesPackage(l.name, pkg) })
		if i < 0 {
			t.Errorf("%s is in no layer", pkg)
			continue
		}
		for _, path := range paths[1:] {
			imported, isInModule := strings.CutPrefix(path, module)
			if isInModule && !slices.ContainsFunc(strings.Fields(layers[i].imports), func(name string) bool { return matchesPackage(name, imported) }) {
				t.Errorf("%s must not import %s", pkg, imported)
			}
		}
	}
}
