package pipeline

import (
	"maps"
	"sync"

	"github.com/acpgen/acpgen/emit"
	emitgo "github.com/acpgen/acpgen/emit/go"
	"github.com/acpgen/acpgen/internal/source"
	"github.com/acpgen/acpgen/internal/typecheck"
	"github.com/acpgen/acpgen/loader"
	"github.com/acpgen/acpgen/model"
	"github.com/acpgen/acpgen/schemas"
	"github.com/acpgen/acpgen/templates"
)

// loadBaselineMapping maps the schemas that the templates, the built-in overlays and
// the built-in adapter rules are written for.
var loadBaselineMapping = sync.OnceValues(func() (*model.Mapping, error) {
	baselines, err := source.LoadBaselines()
	if err != nil {
		return nil, err
	}
	rules, err := loader.ParseAdapterRules(schemas.GetAdapterRules())
	if err != nil {
		return nil, err
	}
	mapping, _, err := loader.LoadMapping(baselines[1], baselines[2], rules)
	return mapping, err
})

// TemplateCache holds the dependent templates, type-checked against the output for the
// baseline schemas. The zero value is ready to use. It supports one import path, and is not
// safe for concurrent use.
type TemplateCache struct {
	importer *typecheck.Importer
	packages map[string]*typecheck.Package
}

func (p *Project) getTemplateCache() *TemplateCache {
	if p.Templates == nil {
		p.Templates = new(TemplateCache)
	}
	return p.Templates
}

func (c *TemplateCache) getImporter(base string) (*typecheck.Importer, error) {
	if c.importer == nil {
		files, err := emitBaseline(base)
		if err != nil {
			return nil, err
		}
		c.importer, c.packages = typecheck.NewImporter(base, files), map[string]*typecheck.Package{}
	}
	return c.importer, nil
}

// CheckTemplate returns pkg, with imports under base.
func (c *TemplateCache) CheckTemplate(pkg templates.Package, base string) (*typecheck.Package, error) {
	importer, err := c.getImporter(base)
	if err != nil || c.packages[pkg.Directory] != nil {
		return c.packages[pkg.Directory], err
	}
	files, err := emitgo.CopyPackage(pkg, base)
	if err == nil {
		c.packages[pkg.Directory], err = importer.CheckPackage(pkg.Directory, files)
	}
	return c.packages[pkg.Directory], err
}

func emitBaseline(base string) (emit.Files, error) {
	mapping, err := loadBaselineMapping()
	if err != nil {
		return nil, err
	}
	files, err := emitIndependentPackages([]*model.Protocol{mapping.V1, mapping.V2}, mapping, templates.Extras, base)
	for _, pkg := range templates.Packages {
		if pkg.Kind == templates.Dependent && err == nil {
			var packageFiles emit.Files
			packageFiles, err = emitgo.CopyPackage(pkg, base)
			maps.Copy(files, packageFiles)
		}
	}
	return files, err
}
