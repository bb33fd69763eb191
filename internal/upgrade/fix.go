package upgrade

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/acpgen/acpgen/internal/gomod"
	"github.com/acpgen/acpgen/internal/input"
	"github.com/acpgen/acpgen/internal/output"
	"github.com/acpgen/acpgen/internal/pipeline"
	"github.com/acpgen/acpgen/internal/rewrite"
	"github.com/acpgen/acpgen/internal/source"
	"github.com/acpgen/acpgen/internal/typecheck"
	"github.com/acpgen/acpgen/model"
)

// UserCodeReport is the effect of an upgrade on the user's packages. Its paths are
// relative to the working directory, and its lists are sorted by position.
type UserCodeReport struct {
	// PackageCount is the number of the user's packages that depend on generated ones.
	PackageCount int
	Errors       []*model.Diagnostic
	// UnhandledVariants holds the type switches that lack a case for a new variant.
	UnhandledVariants []*model.Diagnostic
	// Fixes holds the rewritten uses, and Patch the same edits as a unified diff.
	Fixes []*model.Diagnostic
	Patch string
	// FixableCount is the number of uses that would be rewritten if that were requested.
	FixableCount int
	// Changes writes the rewritten files, and saves or removes the previous schemas.
	Changes []output.Change
}

// CheckUserCode type-checks the user's packages as if tree had been written, after
// rewriting them if shouldFix is set. It changes no file. An error means that the check
// is incomplete.
func (p *Plan) CheckUserCode(ctx context.Context, target gomod.Target, tree *output.Tree, shouldFix bool) (report UserCodeReport, err error) {
	if target.Starter != nil {
		return report, nil // the output is a separate module
	}
	files, err := buildOverlay(tree)
	if err != nil {
		return report, err
	}
	if shouldFix {
		rewritten, err := p.rewriteUserCode(ctx, target, tree)
		if err != nil {
			return report, err
		}
		report.Fixes, report.Patch, report.Changes = rewritten.edits, rewritten.patch, rewritten.changes
		maps.Copy(files, rewritten.files)
	}
	code, err := loadUserCode(ctx, tree.Dir, target.ImportPath, files)
	if missingModules := target.ListMissingModules(tree.Files); missingModules != nil && (err != nil || code.packageCount > 0) {
		err = fmt.Errorf("the output imports a module that go.mod does not require; run go get %s", strings.Join(missingModules, " "))
	}
	report.PackageCount, report.Errors = code.packageCount, code.listTypeErrors()
	report.UnhandledVariants = code.listUnhandledVariants(p.listNewVariants(target.ImportPath))
	switch {
	case err == nil && (shouldFix || report.Errors == nil):
		report.Changes = append(report.Changes, p.planSavedSchemaRemoval()...)
	case report.Errors != nil && !shouldFix:
		// The errors are already reported, whether or not a rewrite can be computed.
		if rewritten, _ := p.rewriteUserCode(ctx, target, tree); rewritten.edits != nil {
			report.FixableCount, report.Changes = len(rewritten.edits), p.planSavedSchemas()
		}
	}
	return report, err
}

// listNewVariants returns the Go names of the added variants, by their union's qualified name.
func (p *Plan) listNewVariants(base string) map[string][]string {
	variants := map[string][]string{}
	for _, c := range matchProjects(p.previous, p.Project) {
		hasPredecessor := map[*model.Variant]bool{}
		for _, successor := range c.Variants {
			hasPredecessor[successor] = true
		}
		for _, union := range c.After.Types {
			for _, variant := range union.Variants {
				if name := base + "/" + c.After.GetPackageName() + "." + union.GoName; !hasPredecessor[variant] && variant.Selection != model.Unrecognized {
					variants[name] = append(variants[name], variant.Type.GoName)
				}
			}
		}
	}
	return variants
}

// matchProjects matches the versions that both projects have. before may be nil.
func matchProjects(before, after *pipeline.Project) []*model.Correspondence {
	var correspondences []*model.Correspondence
	for _, protocol := range after.Protocols {
		if previous := findProtocol(before, protocol.Version); previous != nil {
			correspondences = append(correspondences, model.MatchRevisions(previous, protocol))
		}
	}
	return correspondences
}

type rewrittenCode struct {
	files   overlay
	edits   []*model.Diagnostic
	patch   string
	changes []output.Change
}

func (p *Plan) rewriteUserCode(ctx context.Context, target gomod.Target, tree *output.Tree) (rewrittenCode, error) {
	code, previous, err := p.loadCodeWithOldBindings(ctx, target)
	if err != nil {
		return rewrittenCode{}, err
	}
	migration := &rewrite.Migration{
		Base: target.ImportPath, Importer: typecheck.NewImporter(target.ImportPath, tree.Files), Renames: model.ListGoRenames(matchProjects(previous, p.Project)...),
	}
	rewritten, originals := rewrittenCode{files: overlay{}}, overlay{}
	for _, pkg := range code.packages {
		checkedPackage := &typecheck.Package{Fset: pkg.Fset, Types: pkg.Types, Info: pkg.TypesInfo, Errors: pkg.TypeErrors}
		for _, syntax := range pkg.Syntax {
			// A test variant repeats its package's files, and cgo replaces some with temporary ones.
			if name := pkg.Fset.File(syntax.FileStart).Name(); originals[name] == nil && slices.Contains(pkg.GoFiles, name) {
				if originals[name], err = os.ReadFile(name); err != nil {
					return rewrittenCode{}, err
				}
				checkedPackage.Files = append(checkedPackage.Files, typecheck.File{Name: name, Source: originals[name], Syntax: syntax})
			}
		}
		result := migration.FixPackage(checkedPackage)
		rewritten.edits = append(rewritten.edits, result.Edits...)
		maps.Copy(rewritten.files, result.Files)
	}
	rewritten.edits = normalizeDiagnostics(rewritten.edits)
	for _, name := range slices.Sorted(maps.Keys(rewritten.files)) {
		resolvedPath, err := filepath.EvalSymlinks(name)
		if err != nil {
			return rewrittenCode{}, err
		}
		label := filepath.ToSlash(makeDisplayPath(name))
		rewritten.patch += udiff.Unified("a/"+label, "b/"+label, string(originals[name]), string(rewritten.files[name]))
		rewritten.changes = append(rewritten.changes, output.Change{Path: resolvedPath, Status: output.Stale, Data: rewritten.files[name]})
	}
	return rewritten, nil
}

// loadCodeWithOldBindings type-checks the user's code against the output that it was
// written for, and also returns the project of that output, which may be nil.
func (p *Plan) loadCodeWithOldBindings(ctx context.Context, target gomod.Target) (userCode, *pipeline.Project, error) {
	directory := p.Project.Config.Out
	code, err := loadUserCode(ctx, directory, target.ImportPath, nil)
	if err == nil && code.listTypeErrors() == nil {
		return code, p.previous, nil
	}
	previous := p.loadSavedSchemas()
	if previous == nil && !hasOutput(directory) {
		previous = p.previous
	}
	if previous == nil {
		return code, p.previous, err
	}
	tree, err := previous.GenerateTree(target)
	if err != nil {
		return userCode{}, nil, err
	}
	tree.Dir = directory
	files, err := buildOverlay(tree)
	if err != nil {
		return userCode{}, nil, err
	}
	code, err = loadUserCode(ctx, directory, target.ImportPath, files)
	return code, previous, err
}

// getSavedSchemaPath returns where an update that leaves fixable errors saves the
// previous schema, so that a later update can still rewrite the code.
func (p *Plan) getSavedSchemaPath(version int) string {
	return p.Project.Config.ResolvePath(source.PinDirectory + "/previous/" + formatVersionKey(version) + ".json")
}

// readSavedSchemas returns the saved schemas by version.
func (p *Plan) readSavedSchemas() map[int]input.File {
	savedSchemas := map[int]input.File{}
	for version := range p.Project.Config.GetSchemaLocations() {
		if file, err := input.ReadFile(p.getSavedSchemaPath(version)); err == nil {
			savedSchemas[version] = file
		}
	}
	return savedSchemas
}

// loadSavedSchemas returns nil if no schema is saved, or if one no longer loads.
func (p *Plan) loadSavedSchemas() *pipeline.Project {
	savedSchemas := p.readSavedSchemas()
	if len(savedSchemas) == 0 || p.previous == nil {
		return nil
	}
	project, err := pipeline.LoadProjectWithSchemas(p.previous.Config, savedSchemas)
	if err != nil {
		return nil
	}
	return project
}

// planSavedSchemas keeps schemas that are already saved, since the code is still written for those.
func (p *Plan) planSavedSchemas() []output.Change {
	if p.previous == nil || len(p.readSavedSchemas()) > 0 {
		return nil
	}
	var changes []output.Change
	for version, location := range p.previous.Config.GetSchemaLocations() {
		in, _ := pipeline.BuildLoaderInput(version, location, p.previous.Config.Unstable) // p.previous was loaded from it
		changes = append(changes, output.Change{Path: p.getSavedSchemaPath(version), Status: output.Missing, Data: in.Schema.Data})
	}
	return changes
}

func (p *Plan) planSavedSchemaRemoval() []output.Change {
	var changes []output.Change
	for version := range p.readSavedSchemas() {
		changes = append(changes, output.Change{Path: p.getSavedSchemaPath(version), Status: output.Leftover})
	}
	return changes
}
