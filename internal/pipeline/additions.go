package pipeline

import (
	"slices"
	"strings"

	"github.com/acpgen/acpgen/internal/collection"
	"github.com/acpgen/acpgen/internal/config"
	"github.com/acpgen/acpgen/internal/input"
	"github.com/acpgen/acpgen/internal/source"
	"github.com/acpgen/acpgen/loader"
	"github.com/acpgen/acpgen/model"
	"github.com/acpgen/acpgen/schemas"
)

// additions is what the config adds to the schema of every version.
type additions struct {
	extensions []input.File
	allSchemas []input.File
	overlays   []*loader.Overlay
	// overlaysByFile maps the file name in a warning to its overlay.
	overlaysByFile map[string]*loader.Overlay
}

func readAdditions(c *config.Config) (*additions, error) {
	a := &additions{overlaysByFile: map[string]*loader.Overlay{}}
	for _, path := range c.Extensions {
		readExtension := input.ReadFile
		if strings.HasPrefix(path, schemas.BuiltinPrefix) {
			readExtension = schemas.ReadExtension
		}
		file, err := readExtension(path)
		if err != nil {
			return nil, err
		}
		a.extensions = append(a.extensions, file)
	}
	if a.extensions != nil {
		a.allSchemas = listAllSchemas(c)
	}
	for _, path := range c.Overlays {
		file, err := input.ReadFile(path)
		if err != nil {
			return nil, err
		}
		if a.overlaysByFile[path], err = loader.ParseOverlay(file); err != nil {
			return nil, err
		}
		a.overlays = append(a.overlays, a.overlaysByFile[path])
	}
	a.overlaysByFile[c.Path] = &loader.Overlay{Names: c.Names}
	a.overlays = append(a.overlays, a.overlaysByFile[c.Path])
	return a, nil
}

// listAllSchemas returns the built-in schemas and the config's, of every version.
func listAllSchemas(c *config.Config) []input.File {
	files := collection.MapItems(schemas.Versions, func(version int) input.File { return schemas.GetSchema(version, true) })
	for _, location := range c.GetSchemaLocations() {
		if file, err := source.ReadSchema(location, c.Unstable); err == nil { // loading reports the error
			files = append(files, file)
		}
	}
	return files
}

func (a *additions) applyToInput(in loader.Input) loader.Input {
	in.Extensions, in.OtherSchemas = a.extensions, a.allSchemas
	in.Overlays = append(in.Overlays, collection.FilterItems(a.overlays, func(overlay *loader.Overlay) bool { return appliesToVersion(overlay, in.Version) })...)
	return in
}

func appliesToVersion(overlay *loader.Overlay, version int) bool {
	return len(overlay.Versions) == 0 || slices.Contains(overlay.Versions, version)
}

// mergeWarnings joins the warnings of all versions, without duplicates. A user's overlay
// entry is reported only if it matches none of the versions that it applies to.
func (a *additions) mergeWarnings(warningsByVersion [][]*model.Diagnostic, versions []int) []*model.Diagnostic {
	seenWarnings := map[model.Diagnostic]bool{}
	mismatchCounts := map[model.Pos]int{}
	return slices.DeleteFunc(slices.Concat(warningsByVersion...), func(warning *model.Diagnostic) bool {
		overlay := a.overlaysByFile[warning.Pos.File]
		if overlay == nil {
			isDuplicate := seenWarnings[*warning]
			seenWarnings[*warning] = true
			return isDuplicate
		}
		mismatchCounts[warning.Pos]++
		applicableVersions := slices.DeleteFunc(slices.Clone(versions), func(version int) bool { return !appliesToVersion(overlay, version) })
		return mismatchCounts[warning.Pos] < len(applicableVersions)
	})
}
