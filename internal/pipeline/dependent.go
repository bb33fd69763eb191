package pipeline

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/acpgen/acpgen/emit"
	emitgo "github.com/acpgen/acpgen/emit/go"
	"github.com/acpgen/acpgen/internal/rewrite"
	"github.com/acpgen/acpgen/internal/typecheck"
	"github.com/acpgen/acpgen/model"
	"github.com/acpgen/acpgen/templates"
)

// addDependentPackages adds to files each selected template that compiles against
// them, after rewriting if necessary.
func (p *Project) addDependentPackages(files emit.Files, base string) error {
	isWritten := map[string]bool{}
	for name := range files {
		isWritten[path.Dir(name)] = true
	}
	var importer *typecheck.Importer
	for _, pkg := range templates.Packages {
		if pkg.Kind != templates.Dependent || !pkg.IsSelected(p.Config.Extras) {
			continue
		}
		if i := slices.IndexFunc(pkg.Requires, func(directory string) bool { return !isWritten[directory] }); i >= 0 {
			if p.isOmitted(pkg.Requires[i]) && !p.isOmitted(pkg.Directory) {
				p.omitPackage(pkg.Directory, "it imports package "+pkg.Requires[i])
			}
			continue
		}
		packageFiles, err := emitgo.CopyPackage(pkg, base)
		// The project's tests compile the templates against the built-in schemas.
		if err == nil && (!p.usesPlainBuiltinSchemas() || pkg.Extra != "" && !p.Config.Unstable) {
			if importer == nil {
				importer = typecheck.NewImporter(base, files)
			}
			var unmetRequirements []*model.Diagnostic
			if unmetRequirements, err = p.adaptPackage(pkg, packageFiles, importer, base); unmetRequirements != nil {
				packageFiles, err = nil, p.reportUnmetRequirements(pkg, unmetRequirements)
			}
			importer.AddFiles(packageFiles)
		}
		if err != nil {
			return err
		}
		maps.Copy(files, packageFiles)
		isWritten[pkg.Directory] = packageFiles != nil
	}
	return nil
}

// adaptPackage rewrites files, a copy of pkg, for the packages that importer provides.
// It returns the requirements of pkg that no rewrite can meet.
func (p *Project) adaptPackage(pkg templates.Package, files emit.Files, importer *typecheck.Importer, base string) (unmetRequirements []*model.Diagnostic, err error) {
	revisions, err := p.matchBaselines()
	if err != nil {
		return nil, err
	}
	migration := &rewrite.Migration{
		Base: base, Importer: importer, Renames: revisions.listGoRenames(), DisabledCapabilities: p.listDisabledCapabilities(revisions, pkg),
	}
	checkedPackage, err := importer.CheckPackage(pkg.Directory, files)
	if err != nil || checkedPackage.Errors == nil && len(migration.DisabledCapabilities) == 0 {
		return nil, err
	}
	for _, imported := range checkedPackage.Types.Imports() {
		if r := revisions.findRevision(path.Base(imported.Path())); r != nil && !r.IsCloseRevision() {
			return []*model.Diagnostic{model.Pos{File: r.After.File}.Errorf("it lacks most definitions of the built-in v%d schema", r.After.Version)}, nil
		}
	}
	template, err := p.getTemplateCache().CheckTemplate(pkg, base)
	if err != nil {
		return nil, err
	}
	result := migration.AdaptPackage(template)
	var losses []featureLoss
	// Causes are reported before their consequences.
	slices.SortStableFunc(result.Stubbed, func(a, b rewrite.Stubbed) int { return cmp.Compare(a.Cause, b.Cause) })
	for _, stubbed := range result.Stubbed {
		loss, isCore := revisions.describeStubLoss(stubbed, pkg.Directory)
		switch {
		case isCore || pkg.Extra != "": // an opt-in package is one feature as a whole
			unmetRequirements = append(unmetRequirements, loss.cause)
		case stubbed.Cause != rewrite.Dependent:
			losses = append(losses, loss)
		}
	}
	if unmetRequirements != nil {
		return slices.CompactFunc(unmetRequirements, func(a, b *model.Diagnostic) bool { return *a == *b }), nil
	}
	maps.Copy(files, result.Files)
	schemaPosition := model.Pos{File: p.Protocols[len(p.Protocols)-1].File}
	if checkedPackage, err = importer.CheckPackage(pkg.Directory, files); err != nil {
		return []*model.Diagnostic{schemaPosition.Errorf("acpgen cannot rewrite %v", err)}, nil
	}
	for _, typeError := range checkedPackage.Errors {
		summary, _, _ := strings.Cut(typeError.Error(), "\n")
		unmetRequirements = append(unmetRequirements, schemaPosition.Errorf("acpgen cannot rewrite %s", summary))
	}
	if unmetRequirements == nil {
		p.losses = append(p.losses, losses...)
	}
	return unmetRequirements, nil
}

// reportUnmetRequirements omits pkg. That is an error if the config requests pkg.
func (p *Project) reportUnmetRequirements(pkg templates.Package, unmetRequirements []*model.Diagnostic) error {
	switch {
	case pkg.Extra != "" && !p.Config.Unstable:
		return fmt.Errorf("the extra %q requires a recent unstable schema: %w; add --unstable", pkg.Extra, unmetRequirements[0])
	case pkg.Extra != "":
		return fmt.Errorf("the extra %q requires a recent unstable schema: %w", pkg.Extra, unmetRequirements[0])
	case pkg.Directory == templates.Adapter:
		return p.skipAdapter(unmetRequirements)
	}
	p.omitPackage(pkg.Directory, unmetRequirements[0].Error())
	// A small schema is not expected to support the toolkits.
	if revisions, _ := p.matchBaselines(); revisions.areCloseRevisions() {
		p.Warnings = append(p.Warnings, unmetRequirements[0].Pos.Errorf("package %s is skipped: %s", pkg.Directory, unmetRequirements[0].Message).SetIdentity("skipped-package", pkg.Directory))
	}
	return nil
}

// listDisabledCapabilities returns the constants of the capabilities that pkg must not
// advertise, because a schema lacks what they gate or the adapter cannot convert it.
func (p *Project) listDisabledCapabilities(revisions revisionSet, pkg templates.Package) map[string]bool {
	disabledCapabilities := map[string]bool{}
	for _, r := range revisions {
		for _, capability := range r.Before.Capabilities {
			feature := r.features.GetFeature(getCapabilityID(capability))
			isUnconverted := pkg.Directory == templates.Adapter && p.unconvertedFeatures[r.getCommonID(feature)]
			if r.Capabilities[capability] != nil && feature != "" && (isUnconverted || r.IDs[feature] == "" && !r.isDraft(capability)) {
				disabledCapabilities[r.Before.GetPackageName()+"."+capability.GetGoConstantName()] = true
			}
		}
	}
	return disabledCapabilities
}

func getCapabilityID(c *model.Capability) string { return c.Path[len(c.Path)-1].ID }

// isDraft reports whether the first element that capability gates is unstable, so that
// a stable schema is expected to lack it.
func (r *revision) isDraft(capability *model.Capability) bool {
	return r.drafts[cmp.Or(append(capability.ListGatedIDs(), "")...)]
}
