package pipeline

import (
	"fmt"
	"go/parser"
	"go/token"
	"maps"
	"path"
	"slices"

	"github.com/acpgen/acpgen/emit"
	"github.com/acpgen/acpgen/internal/rewrite"
	"github.com/acpgen/acpgen/internal/typecheck"
)

// RewriteScaffold rewrites the Go files among files, which are written for the built-in
// schemas, for generatedFiles, the project's output under base. It fails if they use a
// declaration that the output lacks.
func (p *Project) RewriteScaffold(files, generatedFiles emit.Files, base string) error {
	if p.usesBuiltinSchemas() {
		return nil
	}
	revisions, err := p.matchBaselines()
	if err != nil {
		return err
	}
	baselineImporter, err := p.getTemplateCache().getImporter(base)
	if err != nil {
		return err
	}
	importer := typecheck.NewImporter(base, generatedFiles)
	migration := &rewrite.Migration{Base: base, Importer: importer, Renames: revisions.listGoRenames()}
	filesByPackage := map[string]emit.Files{}
	for name, source := range files {
		if file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.PackageClauseOnly); err == nil && path.Ext(name) == ".go" {
			key := path.Join("scaffold", path.Dir(name), file.Name.Name)
			if filesByPackage[key] == nil {
				filesByPackage[key] = emit.Files{}
			}
			filesByPackage[key][name] = source
		}
	}
	for _, key := range slices.Sorted(maps.Keys(filesByPackage)) {
		originalPackage, err := baselineImporter.CheckPackage(key, filesByPackage[key])
		if err != nil {
			return err
		}
		// These errors are about external declarations that are not embedded.
		isExpected := map[string]bool{}
		for _, typeError := range originalPackage.Errors {
			isExpected[typeError.Msg] = true
		}
		originalPackage.Errors = nil
		maps.Copy(filesByPackage[key], migration.FixPackage(originalPackage).Files)
		rewrittenPackage, err := importer.CheckPackage(key, filesByPackage[key])
		if err != nil {
			return err
		}
		for _, typeError := range rewrittenPackage.Errors {
			if !isExpected[typeError.Msg] && !typeError.Soft {
				return fmt.Errorf("the project would not compile with these schemas: %w", typeError)
			}
		}
		maps.Copy(files, filesByPackage[key])
	}
	return nil
}
