// Package stubs finds the agents and clients in a user's module, and writes stubs
// for the methods that they do not handle.
package stubs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/acpgen/acpgen/emit"
	"github.com/acpgen/acpgen/internal/gomod"
	"github.com/acpgen/acpgen/internal/typecheck"
	"github.com/acpgen/acpgen/templates"
)

// ScanResult lists the agents and clients in a directory tree.
type ScanResult struct {
	// Values is sorted by position.
	Values []*Value
	// Errors holds the compile errors, which may prevent the detection of a value or a handler.
	Errors []string
}

// ScanDirectory loads the module that encloses dir, without its tests, and scans dir.
func ScanDirectory(ctx context.Context, dir string) (*ScanResult, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	root, err := gomod.FindRoot(dir)
	if err != nil || root == "" {
		return nil, cmp.Or(err, errors.New("there is no go.mod in the working directory or its parents; run this in the module of an agent or client"))
	}
	config := &packages.Config{
		Context: ctx, Dir: root, Fset: token.NewFileSet(), ParseFile: newFileParser(root),
		// Loading from source is faster than compiling the bindings, and tolerates compile errors.
		Mode: packages.NeedName | packages.NeedImports | packages.NeedDeps | packages.NeedTypes | packages.NeedSyntax | packages.NeedTypesInfo,
	}
	loadedPackages, err := packages.Load(config, "./...")
	if err != nil {
		return nil, fmt.Errorf("loading the module: %s", strings.Join(strings.Fields(err.Error()), " "))
	}
	result, valueTracer := &ScanResult{}, newTracer(loadedPackages)
	for _, v := range valueTracer.traceValues(loadedPackages) {
		if v.Pos = config.Fset.Position(v.pos); isWithinDirectory(dir, v.Pos.Filename) {
			v.Pos.Filename, _ = filepath.Rel(dir, v.Pos.Filename)
			result.Values = append(result.Values, v)
		}
	}
	slices.SortFunc(result.Values, func(a, b *Value) int {
		return cmp.Or(cmp.Compare(a.Pos.Filename, b.Pos.Filename), a.Pos.Offset-b.Pos.Offset)
	})
	for _, pkg := range loadedPackages {
		// Generated files are parsed without function bodies, so their imports appear unused.
		if slices.ContainsFunc(pkg.Syntax, isGeneratedFile) {
			continue
		}
		for _, loadError := range pkg.Errors {
			result.Errors = append(result.Errors, strings.TrimPrefix(loadError.Error(), dir+string(filepath.Separator)))
		}
	}
	return result, nil
}

func isWithinDirectory(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

func isGeneratedFile(file *ast.File) bool {
	return len(file.Comments) > 0 && strings.TrimSpace(file.Comments[0].Text()) == emit.Marker
}

// newFileParser keeps the bodies of only those functions that may set a handler.
func newFileParser(root string) func(*token.FileSet, string, []byte) (*ast.File, error) {
	return func(fset *token.FileSet, name string, source []byte) (*ast.File, error) {
		file, err := parser.ParseFile(fset, name, source, parser.ParseComments|parser.SkipObjectResolution)
		if file != nil && file.Name.Name != templates.Sessions && file.Name.Name != templates.Client && (!isWithinDirectory(root, name) || isGeneratedFile(file)) {
			typecheck.RemoveFunctionBodies(file)
		}
		return file, err
	}
}
