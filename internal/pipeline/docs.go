package pipeline

import (
	"maps"
	"path"
	"strings"

	"github.com/acpgen/acpgen/emit/docs"
	"github.com/acpgen/acpgen/examples"
	"github.com/acpgen/acpgen/internal/config"
	"github.com/acpgen/acpgen/internal/output"
	"github.com/acpgen/acpgen/internal/source"
	"github.com/acpgen/acpgen/loader"
	"github.com/acpgen/acpgen/model"
	"github.com/acpgen/acpgen/schemas"
)

// ReferenceDir is the subdirectory of the output directory that holds the Markdown reference.
const ReferenceDir = "reference"

// RenderDocs returns the project's reference, for dir. It includes a page of changes
// for each version in baselineRevisions.
func (p *Project) RenderDocs(dir string, format docs.Format, baselineRevisions map[int]source.Revision) (*output.Tree, error) {
	sources := make([]docs.Source, len(p.Protocols))
	origins := ListOrigins(p.Config)
	maps.Copy(origins, p.Pinning)
	for i, protocol := range p.Protocols {
		origin := origins[protocol.Version]
		sources[i] = docs.Source{Protocol: protocol, Origin: formatOrigin(origin, p.Config.Unstable), Programs: p.readExamplePrograms(protocol.Version)}
		if baseline, ok := baselineRevisions[protocol.Version]; ok {
			var err error
			if sources[i].Since, err = p.loadBaseline(protocol.Version, baseline); err != nil {
				return nil, err
			}
			if sources[i].Since.Origin == sources[i].Origin && origin != config.Builtin {
				sources[i].Since.Origin, sources[i].Origin = findDistinctSuffixes(baseline.Origin, origin)
			}
		}
	}
	return &output.Tree{Dir: dir, Files: docs.RenderReference(sources, p.Mapping, format), Directories: docs.ListDirectories(schemas.Versions)}, nil
}

// readExamplePrograms returns the example agent and client of version, or nil if the
// project's bindings can differ from those that the examples compile against.
func (p *Project) readExamplePrograms(version int) map[model.Side]string {
	if p.Config.GetSchemaLocations()[version] != config.Builtin || p.Pinning[version] != "" || len(p.Config.Overlays)+len(p.Config.Names) > 0 {
		return nil
	}
	programs := map[model.Side]string{}
	for _, side := range []model.Side{model.Agent, model.Client} {
		programs[side] = examples.ReadProgram(string(side), version, docs.ImportPath)
	}
	return programs
}

// findDistinctSuffixes returns the shortest trailing path elements in which two origins differ.
func findDistinctSuffixes(earlierOrigin, currentOrigin string) (earlierName, currentName string) {
	earlierElements, currentElements := strings.Split(earlierOrigin, "/"), strings.Split(currentOrigin, "/")
	for elementCount := 1; elementCount <= max(len(earlierElements), len(currentElements)); elementCount++ {
		earlierName = path.Join(earlierElements[max(len(earlierElements)-elementCount, 0):]...)
		currentName = path.Join(currentElements[max(len(currentElements)-elementCount, 0):]...)
		if earlierName != currentName {
			return earlierName, currentName
		}
	}
	return path.Base(earlierOrigin) + " (--since)", path.Base(currentOrigin)
}

// addReference adds the Markdown reference to tree.
func (p *Project) addReference(tree *output.Tree) error {
	reference, err := p.RenderDocs(ReferenceDir, docs.Markdown, nil)
	if err != nil {
		return err
	}
	for name, data := range reference.Files {
		tree.Files[path.Join(ReferenceDir, name)] = data
	}
	for _, directory := range reference.Directories {
		tree.Directories = append(tree.Directories, path.Join(ReferenceDir, directory))
	}
	return nil
}

// formatOrigin returns the display name of a schema, without its local directory.
func formatOrigin(origin string, unstable bool) string {
	switch {
	case origin != config.Builtin:
		return path.Base(origin)
	case unstable:
		return schemas.Release + ", unstable"
	}
	return schemas.Release
}

// loadBaseline loads a revision with the project's extensions, so that they are not reported as changes.
func (p *Project) loadBaseline(version int, revision source.Revision) (*docs.Source, error) {
	configAdditions, err := readAdditions(p.Config)
	if err != nil {
		return nil, err
	}
	// The built-in schema is the stable one, so that it can show what a draft adds.
	unstable := p.Config.Unstable && revision.Origin != config.Builtin
	in, err := source.NewLoaderInput(version, revision.SelectSchema(unstable))
	if err != nil {
		return nil, err
	}
	protocol, _, err := loader.LoadProtocol(configAdditions.applyToInput(in))
	if err != nil {
		// An extension may depend on a definition that the baseline lacks.
		protocol, _, err = loader.LoadProtocol(in)
	}
	return &docs.Source{Protocol: protocol, Origin: formatOrigin(revision.Origin, unstable)}, err
}
