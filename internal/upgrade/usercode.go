package upgrade

import (
	"cmp"
	"context"
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/acpgen/acpgen/internal/collection"
	"github.com/acpgen/acpgen/internal/gomod"
	"github.com/acpgen/acpgen/internal/output"
	"github.com/acpgen/acpgen/internal/typecheck"
	"github.com/acpgen/acpgen/model"
	"github.com/acpgen/acpgen/templates"
)

// overlay holds file contents that replace those on disk, by absolute path.
type overlay map[string][]byte

// excludedFile represents a deleted file, which go/packages has no overlay for.
const excludedFile = "//go:build ignore\n\npackage ignored\n"

// buildOverlay returns the overlay in which tree has been written.
func buildOverlay(tree *output.Tree) (overlay, error) {
	changes, err := tree.ListChanges()
	files := overlay{}
	for _, change := range changes {
		name, absErr := filepath.Abs(change.Path)
		if err = cmp.Or(err, absErr); change.Status == output.Leftover {
			change.Data = []byte(excludedFile)
		}
		if filepath.Ext(name) == ".go" {
			files[name] = change.Data
		}
	}
	return files, err
}

// userCode is the user's packages that depend on the generated ones.
type userCode struct {
	// packages has each package with its test variants.
	packages     []*packages.Package
	packageCount int
}

// loadUserCode type-checks the packages of the module that encloses outputDirectory, and their
// tests, that import a package under base, directly or not.
func loadUserCode(ctx context.Context, outputDirectory, base string, files overlay) (userCode, error) {
	root, err := gomod.FindRoot(outputDirectory)
	if err != nil {
		return userCode{}, err
	}
	config := &packages.Config{Context: ctx, Dir: root, Tests: true, Overlay: files}
	importPaths, isUserDirectory, err := findDependents(config, base)
	if err != nil || len(importPaths) == 0 {
		return userCode{}, err
	}
	// Checking the declarations of the dependencies takes less time than compiling them.
	config.Mode = packages.LoadAllSyntax
	config.ParseFile = func(fset *token.FileSet, name string, source []byte) (*ast.File, error) {
		file, err := parser.ParseFile(fset, name, source, parser.SkipObjectResolution)
		if file != nil && !isUserDirectory[filepath.Dir(fset.Position(file.Package).Filename)] {
			typecheck.RemoveFunctionBodies(file)
		}
		return file, err
	}
	loadedPackages, err := packages.Load(config, importPaths...)
	loadedPackages = slices.DeleteFunc(loadedPackages, isTestMain)
	for _, pkg := range loadedPackages {
		if i := slices.IndexFunc(pkg.Errors, func(e packages.Error) bool { return e.Kind != packages.TypeError }); i >= 0 && err == nil {
			err = errors.New(strings.TrimPrefix(pkg.Errors[i].Error(), "-: "))
		}
	}
	return userCode{loadedPackages, len(importPaths)}, err
}

func isTestMain(pkg *packages.Package) bool { return strings.HasSuffix(pkg.ID, ".test") }

// findDependents returns the user's packages that depend on generated ones, and their directories.
func findDependents(config *packages.Config, base string) (importPaths []string, directories map[string]bool, err error) {
	config.Mode = packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedForTest
	modulePackages, err := packages.Load(config, "./...")
	if err != nil {
		return nil, nil, err
	}
	importers := map[string][]string{}
	modulePackages = slices.DeleteFunc(modulePackages, isTestMain)
	for _, pkg := range modulePackages {
		for imported := range pkg.Imports {
			importers[imported] = append(importers[imported], cmp.Or(pkg.ForTest, pkg.PkgPath))
		}
	}
	reachablePaths := collection.MapItems(templates.Directories, func(directory string) string { return path.Join(base, directory) })
	for i := 0; i < len(reachablePaths); i++ {
		for _, importer := range importers[reachablePaths[i]] {
			reachablePaths = collection.AppendDistinct(reachablePaths, importer)
		}
	}
	importPaths, directories = reachablePaths[len(templates.Directories):], map[string]bool{}
	for _, pkg := range modulePackages {
		directories[pkg.Dir] = directories[pkg.Dir] || slices.Contains(importPaths, cmp.Or(pkg.ForTest, pkg.PkgPath))
	}
	return importPaths, directories, nil
}

func (u userCode) listTypeErrors() []*model.Diagnostic {
	var diagnostics []*model.Diagnostic
	for _, pkg := range u.packages {
		for _, typeError := range pkg.TypeErrors {
			// A message that starts with a tab continues the previous one.
			if position := typeError.Fset.Position(typeError.Pos); !strings.HasPrefix(typeError.Msg, "\t") {
				diagnosticPos := model.Pos{File: position.Filename, Line: position.Line, Column: position.Column}
				diagnostics = append(diagnostics, diagnosticPos.Errorf("%s", strings.Join(strings.Fields(typeError.Msg), " ")))
			}
		}
	}
	return normalizeDiagnostics(diagnostics)
}

// listUnhandledVariants finds each type switch without a default that lacks a case for
// one of newVariants, which holds Go names by the qualified name of their union.
func (u userCode) listUnhandledVariants(newVariants map[string][]string) []*model.Diagnostic {
	var diagnostics []*model.Diagnostic
	for _, pkg := range u.packages {
		for _, file := range pkg.Syntax {
			for node := range ast.Preorder(file) {
				statement, ok := node.(*ast.TypeSwitchStmt)
				if !ok {
					continue
				}
				if missingCases := listMissingCases(pkg.TypesInfo, statement, newVariants); missingCases != nil {
					position := pkg.Fset.Position(statement.Pos())
					diagnosticPos := model.Pos{File: position.Filename, Line: position.Line, Column: position.Column}
					diagnostics = append(diagnostics, diagnosticPos.Errorf("the type switch has no default and no case for %s", strings.Join(missingCases, ", ")))
				}
			}
		}
	}
	return normalizeDiagnostics(diagnostics)
}

func listMissingCases(info *types.Info, statement *ast.TypeSwitchStmt, newVariants map[string][]string) []string {
	var union *types.Named
	for node := range ast.Preorder(statement.Assign) {
		if assertion, ok := node.(*ast.TypeAssertExpr); ok && assertion.Type == nil {
			union, _ = types.Unalias(info.TypeOf(assertion.X)).(*types.Named)
			break
		}
	}
	if union == nil {
		return nil
	}
	var caseTypes []types.Type
	for _, clause := range statement.Body.List {
		if clause.(*ast.CaseClause).List == nil {
			return nil
		}
		for _, caseType := range clause.(*ast.CaseClause).List {
			caseTypes = append(caseTypes, cmp.Or(info.TypeOf(caseType), types.Type(types.Typ[types.Invalid])))
		}
	}
	var missingCases []string
	for _, name := range newVariants[union.String()] {
		variant := union.Obj().Pkg().Scope().Lookup(name).Type()
		isHandled := slices.ContainsFunc(caseTypes, func(caseType types.Type) bool {
			return types.AssignableTo(variant, caseType) || types.AssignableTo(types.NewPointer(variant), caseType)
		})
		if !isHandled {
			missingCases = append(missingCases, union.Obj().Pkg().Name()+"."+name)
		}
	}
	return missingCases
}

// normalizeDiagnostics makes paths relative to the working directory, sorts by position,
// and removes the duplicates that a package's test variant produces.
func normalizeDiagnostics(diagnostics []*model.Diagnostic) []*model.Diagnostic {
	for _, diagnostic := range diagnostics {
		diagnostic.Pos.File = makeDisplayPath(diagnostic.Pos.File)
	}
	slices.SortFunc(diagnostics, func(a, b *model.Diagnostic) int {
		return cmp.Or(a.Pos.ComparePosition(b.Pos), cmp.Compare(a.Message, b.Message))
	})
	return slices.CompactFunc(diagnostics, func(a, b *model.Diagnostic) bool { return *a == *b })
}

// makeDisplayPath returns name relative to the working directory, if possible.
func makeDisplayPath(name string) string {
	if relative, err := makeRelativePath(".", name); err == nil {
		return filepath.FromSlash(relative)
	}
	return name
}
