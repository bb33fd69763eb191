// Package testutil lets tests type-check, build and run generated Go code.
package testutil

import (
	"fmt"
	"go/ast"
	"go/build"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/acpgen/acpgen/emit"
	"github.com/acpgen/acpgen/internal/typecheck"
	"github.com/acpgen/acpgen/templates"
)

var (
	exportDataMu       sync.Mutex
	exportDataImporter = importer.ForCompiler(token.NewFileSet(), "gc", openExportData)
)

func openExportData(importPath string) (io.ReadCloser, error) {
	name, err := runGoCommand(Root, "list", "-export", "-f", "{{.Export}}", importPath)
	if err != nil {
		return nil, err
	}
	return os.Open(strings.TrimSpace(name))
}

// IsRuntime reports whether a slash-separated directory holds a copy of the runtime.
func IsRuntime(dir string) bool {
	return slices.ContainsFunc(templates.Runtime, func(pkg string) bool { return strings.HasSuffix("/"+dir, "/"+pkg) })
}

// TypeCheckFiles type-checks the Go packages among files, which are imported under
// base. It takes milliseconds, since the runtime is loaded once, from the templates.
func TypeCheckFiles(files emit.Files, base string) error {
	_, err := TypeCheckPackages(files, base)
	return err
}

// TypeCheckPackages is [TypeCheckFiles] that also returns the packages, by import path.
func TypeCheckPackages(files emit.Files, base string) (map[string]*types.Package, error) {
	c := checker{fset: token.NewFileSet(), sources: map[string][]*ast.File{}, checkedPackages: map[string]*types.Package{}, base: base}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") || IsRuntime(path.Dir(name)) {
			continue
		}
		if !typecheck.MatchesPlatform(build.Default, name, files[name]) {
			continue // the file is for another operating system
		}
		file, err := parser.ParseFile(c.fset, name, files[name], parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		importPath := path.Join(base, path.Dir(name))
		c.sources[importPath] = append(c.sources[importPath], file)
	}
	// go/types modifies the imported types, which all checks share.
	exportDataMu.Lock()
	defer exportDataMu.Unlock()
	for _, importPath := range slices.Sorted(maps.Keys(c.sources)) {
		if _, err := c.Import(importPath); err != nil {
			return nil, fmt.Errorf("package %s: %w", importPath, err)
		}
	}
	return c.checkedPackages, nil
}

type checker struct {
	fset            *token.FileSet
	sources         map[string][]*ast.File
	checkedPackages map[string]*types.Package
	base            string
}

func (c checker) Import(importPath string) (pkg *types.Package, err error) {
	if pkg := c.checkedPackages[importPath]; pkg != nil {
		return pkg, nil
	}
	if files := c.sources[importPath]; files != nil {
		config := types.Config{Importer: c}
		pkg, err = config.Check(importPath, c.fset, files, nil)
		c.checkedPackages[importPath] = pkg
		return pkg, err
	}
	for _, dir := range templates.Runtime {
		if strings.HasPrefix(importPath, c.base+"/") && strings.HasSuffix(importPath, "/"+dir) {
			importPath = path.Join(templates.ImportPath, dir)
		}
	}
	return exportDataImporter.Import(importPath)
}
