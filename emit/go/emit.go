// Package emitgo converts a model into Go packages. It names no ACP type or method:
// all output is derived from the model.
package emitgo

import (
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/acpgen/acpgen/emit"
	"github.com/acpgen/acpgen/model"
	"github.com/acpgen/acpgen/templates"
)

// EmitBindings returns the package for one protocol version. base is the import
// path of the output directory.
func EmitBindings(p *model.Protocol, base string) (emit.Files, error) {
	g := newGenerator(p, base, p.GetPackageName())
	if err := g.checkNames(); err != nil {
		return nil, err
	}
	g.writePackageDoc()
	for _, t := range p.Types {
		g.declareType(g.getFile(t.Group.Name+"_types.go"), t)
		g.emitCodec(t)
	}
	g.emitUnmarshalers()
	for _, c := range p.Constructors {
		g.emitConstructor(g.getFile("constructors.go"), c)
	}
	g.emitDispatchers()
	for _, key := range p.MetaKeys {
		g.emitMetaKey(g.getFile("meta_keys.go"), key)
	}
	return g.renderFiles()
}

// generator writes one package.
type generator struct {
	p *model.Protocol
	// base is the import path of the output directory, and dir the package's
	// path in it.
	base, dir string
	files     map[string]*jen.File
	// boilerplate holds the descriptions that the schema repeats on many members.
	boilerplate map[string]bool
	// bases holds the definitions that variants convert to.
	bases map[*model.Type]bool
}

func newGenerator(p *model.Protocol, base, dir string) *generator {
	g := &generator{p: p, base: base, dir: dir, files: map[string]*jen.File{}, boilerplate: findBoilerplate(p), bases: map[*model.Type]bool{}}
	for _, t := range p.Types {
		if t.Base != nil {
			g.bases[t.Base] = true
		}
	}
	return g
}

// getFile returns the named file of the package, creating it if it is absent.
func (g *generator) getFile(name string) *jen.File {
	if f, ok := g.files[name]; ok {
		return f
	}
	f := jen.NewFilePathName(path.Join(g.base, g.dir), path.Base(g.dir))
	f.HeaderComment(emit.Marker)
	for _, pkg := range templates.Directories {
		f.ImportName(path.Join(g.base, pkg), path.Base(pkg))
	}
	g.files[name] = f
	return f
}

func (g *generator) renderFiles() (emit.Files, error) {
	return emit.CollectFiles(slices.Sorted(maps.Keys(g.files)), func(name string) (emit.Files, error) {
		source, err := formatFile(g.files[name])
		if err != nil {
			return nil, fmt.Errorf("acpgen wrote invalid Go to %s/%s; please report this: %w", g.dir, name, err)
		}
		return emit.Files{path.Join(g.dir, name): source}, nil
	})
}

// qualifyJSONPackage refers to the JSON layer of the runtime.
func (g *generator) qualifyJSONPackage(name string) *jen.Statement {
	return jen.Qual(path.Join(g.base, "acpjson"), name)
}

// qualifyBinding refers to a declaration in the bindings of g's protocol, from any package.
func (g *generator) qualifyBinding(name string) *jen.Statement {
	return jen.Qual(path.Join(g.base, g.p.GetPackageName()), name)
}
