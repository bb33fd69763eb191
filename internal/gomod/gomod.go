// Package gomod finds the Go module that generated code belongs to.
package gomod

import (
	"bytes"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/acpgen/acpgen/emit"
	"github.com/acpgen/acpgen/internal/input"
)

const (
	goVersion = "1.27"
	// ownModule is the path of the module that acpgen creates if no module encloses the output.
	ownModule = "acpbindings"
)

// Target specifies how code in an output directory is imported.
type Target struct {
	ImportPath string
	// Starter holds go.mod and go.sum if no module encloses the directory.
	Starter emit.Files
	// InWorkspace indicates that a go.work encloses the new module, and must list it.
	InWorkspace bool
	// missing holds the dependencies that the enclosing module does not require.
	missing []Dependency
}

// ListMissingModules returns the modules, as arguments of go get, that files import and the
// enclosing module must still require.
func (t Target) ListMissingModules(files emit.Files) []string {
	var modules []string
	for _, dependency := range t.missing {
		for _, source := range files {
			if bytes.Contains(source, []byte(`"`+dependency.Path)) {
				modules = append(modules, dependency.Path+dependency.pkg+"@"+dependency.Version.Version)
				break
			}
		}
	}
	return modules
}

// FindRoot returns the absolute directory of the module that encloses dir, or "".
func FindRoot(dir string) (string, error) { return findNearestDirectory(dir, "go.mod") }

// findNearestDirectory returns the absolute directory at or above dir that contains file, or "".
func findNearestDirectory(dir, file string) (string, error) {
	dir, err := filepath.Abs(dir)
	for err == nil {
		if info, err := os.Stat(filepath.Join(dir, file)); err == nil && !info.IsDir() {
			return dir, nil
		}
		// Like the go command, ignore a go.mod in the temporary directory.
		parent := filepath.Dir(dir)
		if parent == dir || parent == filepath.Clean(os.TempDir()) {
			break
		}
		dir = parent
	}
	return "", err
}

// LocateTarget describes dir, which need not exist yet, as the output directory for extras.
func LocateTarget(dir string, extras ...string) (Target, error) {
	root, err := FindRoot(dir)
	if err != nil {
		return Target{}, err
	}
	if root == "" {
		workspace, err := findNearestDirectory(dir, "go.work")
		inWorkspace := workspace != "" && os.Getenv("GOWORK") != "off"
		return Target{ImportPath: ownModule, Starter: BuildStarterFiles(ownModule, extras...), InWorkspace: inWorkspace}, err
	}
	file, err := parseModFile(filepath.Join(root, "go.mod"))
	if err != nil {
		return Target{}, err
	}
	abs, _ := filepath.Abs(dir) // FindRoot has checked the error
	rel, err := filepath.Rel(root, abs)
	if err != nil {
		return Target{}, err
	}
	importPath := path.Join(file.Module.Mod.Path, filepath.ToSlash(rel))
	if err := module.CheckImportPath(importPath); err != nil {
		return Target{}, fmt.Errorf("%s: Go cannot import from this directory: %w", dir, err)
	}
	if slices.Contains(strings.Split(rel, string(filepath.Separator)), "vendor") {
		return Target{}, fmt.Errorf("%s: Go reserves a directory named vendor for other modules' code; choose another output directory", dir)
	}
	missing := slices.DeleteFunc(slices.Clone(Dependencies), func(d Dependency) bool {
		return slices.ContainsFunc(file.Require, func(r *modfile.Require) bool { return r.Mod.Path == d.Path })
	})
	return Target{ImportPath: importPath, missing: missing}, nil
}

func parseModFile(name string) (*modfile.File, error) {
	sourceFile, err := input.ReadFile(name)
	if err != nil {
		return nil, err
	}
	file, err := modfile.ParseLax(name, sourceFile.Data, nil)
	if err == nil && file.Module == nil {
		err = fmt.Errorf("%s: there is no module line", name)
	}
	return file, err
}
