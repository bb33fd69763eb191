package schemas

import (
	"embed"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/acpgen/acpgen/internal/input"
)

// BuiltinPrefix starts the name of every embedded file, in a config and in diagnostics.
const BuiltinPrefix = "builtin:"

//go:embed extensions/*.json
var extensionFiles embed.FS

// ListExtensions returns the names of the embedded extension schemas.
func ListExtensions() []string {
	names, _ := fs.Glob(extensionFiles, "extensions/*.json") // the pattern is valid
	for i, name := range names {
		names[i] = BuiltinPrefix + strings.TrimSuffix(path.Base(name), ".json")
	}
	return names
}

// ReadExtension returns the embedded extension schema with one of the names of [ListExtensions].
func ReadExtension(name string) (input.File, error) {
	data, err := extensionFiles.ReadFile("extensions/" + strings.TrimPrefix(name, BuiltinPrefix) + ".json")
	if err != nil {
		return input.File{}, fmt.Errorf("there is no extension %q; choose among %s", name, strings.Join(ListExtensions(), ", "))
	}
	return input.File{Name: name, Data: data}, nil
}
