// Package pipeline converts a config into files in memory. Writing, checking and
// the golden tests all use it.
package pipeline

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/acpgen/acpgen/emit"
	"github.com/acpgen/acpgen/internal/config"
	"github.com/acpgen/acpgen/internal/input"
	"github.com/acpgen/acpgen/internal/source"
	"github.com/acpgen/acpgen/loader"
	"github.com/acpgen/acpgen/model"
	"github.com/acpgen/acpgen/schemas"
)

// Project is the loaded form of a config.
type Project struct {
	Config *config.Config
	// Pinning holds, by version, the origin of each schema whose pin is not written yet.
	Pinning map[int]string
	// Protocols is sorted by version.
	Protocols []*model.Protocol
	// Mapping is nil with one version, or if the adapter is omitted.
	Mapping  *model.Mapping
	Warnings []*model.Diagnostic
	// Notes are diagnostics that do not fail a strict project.
	Notes []*model.Diagnostic
	// DisabledFeatures is set by GenerateTree, sorted by feature.
	DisabledFeatures []DisabledFeature
	// Templates can be set to share type-checked templates between projects.
	Templates *TemplateCache

	omitted   []Omission
	revisions revisionSet
	losses    []featureLoss
	// unconvertedFeatures holds the features that the adapter cannot convert.
	unconvertedFeatures map[string]bool
}

// LoadProject loads each schema that the config selects.
func LoadProject(c *config.Config) (*Project, error) { return LoadProjectWithSchemas(c, nil) }

// LoadProjectWithSchemas is [LoadProject] with providedSchemas, by version, overriding the
// schema locations in c.
func LoadProjectWithSchemas(c *config.Config, providedSchemas map[int]input.File) (*Project, error) {
	configAdditions, err := readAdditions(c)
	if err != nil {
		return nil, err
	}
	locations := c.GetSchemaLocations()
	versions := slices.Sorted(maps.Keys(locations))
	project := &Project{Config: c}
	warnings := make([][]*model.Diagnostic, len(versions))
	project.Protocols, err = emit.RunParallel(versions, func(version int) (protocol *model.Protocol, err error) {
		var in loader.Input
		if schema, ok := providedSchemas[version]; ok {
			in, err = source.NewLoaderInput(version, schema)
		} else {
			in, err = BuildLoaderInput(version, locations[version], c.Unstable)
		}
		if err == nil {
			protocol, warnings[slices.Index(versions, version)], err = loader.LoadProtocol(configAdditions.applyToInput(in))
		}
		return protocol, err
	})
	if err != nil {
		return nil, err
	}
	project.Warnings = configAdditions.mergeWarnings(warnings, versions)
	return project, project.loadMapping()
}

// ListOrigins returns the origin of each schema of c, by version.
func ListOrigins(c *config.Config) map[int]string {
	origins := c.GetSchemaLocations()
	for version, schema := range origins {
		origins[version] = filepath.ToSlash(schema)
		if pin, _ := source.ReadPin(schema); pin != nil && schema != config.Builtin { // LoadProject reports an invalid pin
			origins[version] = pin.Origin
		}
	}
	return origins
}

// BuildLoaderInput returns a schema with its version's built-in overlay. The location is a
// file, a pinned directory or [config.Builtin].
func BuildLoaderInput(version int, location string, unstable bool) (loader.Input, error) {
	if location != config.Builtin {
		schema, err := source.ReadSchema(location, unstable)
		if err != nil {
			return loader.Input{}, err
		}
		return source.NewLoaderInput(version, schema)
	}
	overlay, err := loader.ParseOverlay(schemas.GetOverlay(version))
	if !unstable {
		overlay.Expect = loader.ExpectStable
	}
	return loader.Input{Version: version, Schema: schemas.GetSchema(version, unstable), Overlays: []*loader.Overlay{overlay}}, err
}
