package scaffold

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/acpgen/acpgen/emit"
	"github.com/acpgen/acpgen/internal/config"
	"github.com/acpgen/acpgen/internal/input"
	"github.com/acpgen/acpgen/internal/source"
)

// applySchemaSettings pins p.Revisions among files, and edits the config file and
// settings to match. It returns the pinned schemas by version.
func (p Project) applySchemaSettings(files emit.Files, settings *config.Config) (pinnedSchemas map[int]input.File, err error) {
	file := input.File{Name: config.FileName, Data: files[config.FileName]}
	if p.Unstable {
		err = cmp.Or(err, file.SetYAMLKey("unstable", true))
	}
	pinnedSchemas = map[int]input.File{}
	locations := settings.GetSchemaLocations()
	for _, version := range slices.Sorted(maps.Keys(locations)) {
		key := "v" + strconv.Itoa(version)
		if revision, ok := p.Revisions[version]; ok {
			locations[version], pinnedSchemas[version] = path.Join(source.PinDirectory, key), revision.SelectSchema(p.Unstable)
			changes, err := source.PlanPinChanges(filepath.Join(p.Dir, locations[version]), revision)
			if err != nil {
				return nil, err
			}
			for _, change := range changes {
				files[path.Join(locations[version], filepath.Base(change.Path))] = change.Data
			}
		}
		if p.Revisions != nil {
			err = cmp.Or(err, file.SetYAMLKey(key, locations[version]))
		}
	}
	if p.Revisions != nil && len(pinnedSchemas) == 0 {
		return nil, fmt.Errorf("the source has no schema of a version that a project with --protocol %s uses", p.Protocol)
	}
	files[config.FileName] = file.Data
	return pinnedSchemas, cmp.Or(err, input.DecodeYAML(file, settings))
}
