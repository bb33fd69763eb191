package upgrade

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/acpgen/acpgen/emit"
	"github.com/acpgen/acpgen/internal/config"
	"github.com/acpgen/acpgen/internal/gomod"
	"github.com/acpgen/acpgen/schemas"
)

// hasOutput reports whether acpgen has written bindings to directory.
func hasOutput(directory string) bool {
	return slices.ContainsFunc(schemas.Versions, func(version int) bool {
		source, _ := os.ReadFile(filepath.Join(directory, "acp"+formatVersionKey(version), "doc.go"))
		return bytes.Contains(source, []byte(emit.Marker))
	})
}

// FindOutputDirectory returns c.Out, unless that is the default and has no bindings while
// another directory of the module has some, as after generate --out. It skips the
// directories that the go command ignores, and those with a config of their own.
func FindOutputDirectory(c *config.Config) (string, error) {
	if c.Out != c.ResolvePath(config.DefaultOut) || hasOutput(c.Out) {
		return c.Out, nil
	}
	root := filepath.Dir(c.Path)
	moduleRoot, err := gomod.FindRoot(".")
	if err != nil {
		return "", err
	}
	if c.Path == "" && moduleRoot != "" {
		root = makeDisplayPath(moduleRoot)
	}
	var outputDirectories []string
	err = filepath.WalkDir(root, func(directory string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return nil //nolint:nilerr // an unreadable directory holds no usable output
		}
		hasFile := func(name string) bool {
			_, err := os.Lstat(filepath.Join(directory, name))
			return err == nil
		}
		name := entry.Name()
		isIgnored := strings.ContainsAny(name[:1], "._") || slices.Contains([]string{"testdata", "vendor", "node_modules"}, name)
		if directory != root && (isIgnored || hasFile(config.FileName) || moduleRoot != "" && hasFile("go.mod")) {
			return fs.SkipDir
		}
		if hasOutput(directory) {
			outputDirectories = append(outputDirectories, directory)
		}
		return nil
	})
	if len(outputDirectories) > 1 {
		return "", fmt.Errorf("the directories %s all contain generated packages; select the one to update with --out", strings.Join(outputDirectories, ", "))
	}
	return cmp.Or(append(outputDirectories, c.Out)...), err
}
