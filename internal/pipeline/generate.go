package pipeline

import (
	"slices"

	"github.com/acpgen/acpgen/emit"
	emitgo "github.com/acpgen/acpgen/emit/go"
	"github.com/acpgen/acpgen/internal/gomod"
	"github.com/acpgen/acpgen/internal/output"
	"github.com/acpgen/acpgen/model"
	"github.com/acpgen/acpgen/templates"
)

// GenerateTree returns the expected content of the project's output directory.
func (p *Project) GenerateTree(target gomod.Target) (*output.Tree, error) {
	for _, protocol := range p.Protocols {
		if protocol.State == nil {
			p.omitPackage(protocol.GetPackageName()+"/state", protocol.File+": it has no x-state rules for session updates")
		}
	}
	files, err := emitIndependentPackages(p.Protocols, p.Mapping, p.Config.Extras, target.ImportPath)
	if err != nil {
		return nil, err
	}
	if err := p.addDependentPackages(files, target.ImportPath); err != nil {
		return nil, err
	}
	p.reportFeatureLosses()
	tree := &output.Tree{Dir: p.Config.Out, Files: files, Starter: target.Starter, Directories: slices.Clone(templates.Directories)}
	if p.Config.Reference {
		return tree, p.addReference(tree)
	}
	return tree, nil
}

// emitIndependentPackages returns all packages but the dependent ones. mapping may be nil.
func emitIndependentPackages(protocols []*model.Protocol, mapping *model.Mapping, extras []string, base string) (emit.Files, error) {
	var emitters []func() (emit.Files, error)
	for _, protocol := range protocols {
		emitters = append(emitters, func() (emit.Files, error) { return emitgo.EmitBindings(protocol, base) })
		emitters = append(emitters, func() (emit.Files, error) { return emitgo.EmitConformanceSchema(protocol, base) })
		if protocol.State != nil {
			emitters = append(emitters, func() (emit.Files, error) { return emitgo.EmitState(protocol, base) })
		}
	}
	if mapping != nil {
		emitters = append(emitters, func() (emit.Files, error) { return emitgo.EmitConverters(mapping, base) })
	}
	for _, pkg := range templates.Packages {
		if pkg.Kind == templates.Independent && pkg.IsSelected(extras) {
			emitters = append(emitters, func() (emit.Files, error) { return emitgo.CopyPackage(pkg, base) })
		}
	}
	return emit.CollectFiles(emitters, func(emitFiles func() (emit.Files, error)) (emit.Files, error) { return emitFiles() })
}
