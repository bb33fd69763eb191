// Package typecheck type-checks generated packages in memory, without the go command.
package typecheck

import (
	"bytes"
	_ "embed"
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/tools/txtar"

	"github.com/acpgen/acpgen/emit"
	"github.com/acpgen/acpgen/internal/collection"
)

// externalAPI is a txtar archive that declares, by import path, what the templates
// use from the standard library and other modules. go generate writes it.
//
//go:embed needs.txt
var externalAPI []byte

// The platform for which build constraints are evaluated. It is fixed, so that the
// result is the same on every machine. Files for other platforms must not use the bindings.
const (
	GOOS   = "linux"
	GOARCH = "amd64"
)

// MatchesPlatform reports whether the build constraints of a file select it for context.
func MatchesPlatform(context build.Context, name string, source []byte) bool {
	context.OpenFile = func(string) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(source)), nil }
	matches, err := context.MatchFile("", path.Base(name))
	return matches || err != nil // the parser reports the error
}

// Package is a type-checked package with its syntax.
type Package struct {
	Fset   *token.FileSet
	Types  *types.Package
	Info   *types.Info
	Files  []File
	Errors []types.Error
}

// File is one source file of a [Package].
type File struct {
	Name   string
	Source []byte
	Syntax *ast.File
}

// Importer resolves imports to generated files and to the embedded declarations of
// external packages. It is not safe for concurrent use.
type Importer struct {
	base string
	fset *token.FileSet
	// sources holds the files of each package, by import path.
	sources  map[string]emit.Files
	imported map[string]*types.Package
}

// NewImporter returns an importer for files, whose directory has the import path base.
func NewImporter(base string, files emit.Files) *Importer {
	importer := &Importer{base: base, fset: token.NewFileSet(), sources: map[string]emit.Files{}, imported: map[string]*types.Package{}}
	for _, file := range txtar.Parse(externalAPI).Files {
		importer.sources[file.Name] = emit.Files{file.Name + ".go": file.Data}
	}
	importer.AddFiles(files)
	return importer
}

// AddFiles makes the packages among files importable. None may have been imported yet.
func (im *Importer) AddFiles(files emit.Files) {
	for name, source := range files {
		if importPath := path.Join(im.base, path.Dir(name)); strings.HasSuffix(name, ".go") {
			if im.sources[importPath] == nil {
				im.sources[importPath] = emit.Files{}
			}
			im.sources[importPath][name] = source
		}
	}
}

// Import implements [types.Importer]. It checks declarations only, and ignores their
// errors, since the embedded API omits what only function bodies use.
func (im *Importer) Import(importPath string) (*types.Package, error) {
	if im.sources[importPath] == nil {
		return nil, fmt.Errorf("package %s is not available", importPath)
	}
	if im.imported[importPath] == nil {
		pkg, err := im.checkFiles(importPath, im.sources[importPath], nil)
		if err != nil {
			return nil, err
		}
		im.imported[importPath] = pkg.Types
	}
	return im.imported[importPath], nil
}

// CheckPackage type-checks files, which form one package, with their function bodies. Type
// errors are in the result. Uses of an external package that has no embedded
// declarations are not checked.
func (im *Importer) CheckPackage(directory string, files emit.Files) (*Package, error) {
	return im.checkFiles(path.Join(im.base, directory), files, &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
		Implicits: map[ast.Node]types.Object{}, Selections: map[*ast.SelectorExpr]*types.Selection{},
	})
}

func (im *Importer) checkFiles(importPath string, files emit.Files, info *types.Info) (*Package, error) {
	names := collection.FilterItems(slices.Sorted(maps.Keys(files)), func(name string) bool {
		return MatchesPlatform(build.Context{GOOS: GOOS, GOARCH: GOARCH}, name, files[name])
	})
	syntax, err := emit.RunParallel(names, func(name string) (*ast.File, error) {
		return parser.ParseFile(im.fset, name, files[name], parser.SkipObjectResolution)
	})
	if err != nil {
		return nil, err
	}
	pkg := &Package{Fset: im.fset, Info: info}
	externalImports := map[token.Pos]bool{}
	for i, file := range syntax {
		pkg.Files = append(pkg.Files, File{names[i], files[names[i]], file})
		for _, spec := range file.Imports {
			imported := strings.Trim(spec.Path.Value, `"`)
			externalImports[spec.Path.Pos()] = im.sources[imported] == nil && !strings.HasPrefix(imported, im.base+"/")
		}
	}
	config := types.Config{Importer: im, IgnoreFuncBodies: info == nil, Error: func(err error) {
		if typeError := err.(types.Error); !externalImports[typeError.Pos] { //nolint:errorlint // go/types passes this type unwrapped
			pkg.Errors = append(pkg.Errors, typeError)
		}
	}}
	pkg.Types, _ = config.Check(importPath, im.fset, syntax, info) // config.Error has collected the errors
	return pkg, nil
}

// RemoveFunctionBodies reduces file to its declarations, which type-check faster.
func RemoveFunctionBodies(file *ast.File) {
	for _, declaration := range file.Decls {
		if function, ok := declaration.(*ast.FuncDecl); ok {
			function.Body = nil
		}
	}
}
