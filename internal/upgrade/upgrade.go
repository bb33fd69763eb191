// Package upgrade plans the migration of a project to other schemas, and its effect on the
// user's code.
package upgrade

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/acpgen/acpgen/internal/collection"
	"github.com/acpgen/acpgen/internal/config"
	"github.com/acpgen/acpgen/internal/input"
	"github.com/acpgen/acpgen/internal/output"
	"github.com/acpgen/acpgen/internal/pipeline"
	"github.com/acpgen/acpgen/internal/source"
	"github.com/acpgen/acpgen/model"
)

// Plan is an upgrade that has not been written yet.
type Plan struct {
	// Project is loaded from the new schemas.
	Project *pipeline.Project
	// Changes pin the schemas and set their paths in the config.
	Changes     []output.Change
	Comparisons []Comparison
	// Notes describe consequences that the user may not expect.
	Notes []string

	// previous is loaded from the old schemas. It is nil if they do not load.
	previous *pipeline.Project
}

// SelectRevisions returns the revisions to apply: that of version if it is set, else
// the source's only one, else those of the project's versions.
func SelectRevisions(c *config.Config, revisions source.Revisions, version int) (source.Revisions, error) {
	projectVersions := slices.Sorted(maps.Keys(c.GetSchemaLocations()))
	if _, hasUnknownVersion := revisions[source.Unknown]; hasUnknownVersion && version == 0 && len(projectVersions) == 1 {
		version = projectVersions[0]
	}
	if version != 0 {
		return selectVersion(revisions, version)
	}
	if _, hasUnknownVersion := revisions[source.Unknown]; hasUnknownVersion {
		return nil, fmt.Errorf("%s does not indicate its protocol version; add --protocol 1 or --protocol 2", revisions[source.Unknown].Origin)
	}
	if len(revisions) > 1 {
		maps.DeleteFunc(revisions, func(version int, _ source.Revision) bool { return !slices.Contains(projectVersions, version) })
	}
	return revisions, nil
}

// NewPlan plans the migration from savedConfig to settings and revisions.
func NewPlan(savedConfig, settings *config.Config, revisions source.Revisions) (*Plan, error) {
	var plan Plan
	newConfig, edits := *settings, map[string]string{}
	providedSchemas, origins := map[int]input.File{}, map[int]string{}
	locations := map[int]*string{1: &newConfig.V1, 2: &newConfig.V2}
	for version, schema := range savedConfig.GetSchemaLocations() {
		if *locations[version] == "" {
			// Setting only one version would remove the other from the output.
			*locations[version], edits[formatVersionKey(version)] = schema, schema
		}
	}
	for _, version := range slices.Sorted(maps.Keys(revisions)) {
		revision, location := revisions[version], locations[version]
		revision.Origin = resolveOrigin(revision.Origin)
		if pin, _ := source.ReadPin(*location); pin == nil {
			edits[formatVersionKey(version)] = source.PinDirectory + "/" + formatVersionKey(version)
			*location = newConfig.ResolvePath(edits[formatVersionKey(version)])
		}
		changes, err := source.PlanPinChanges(*location, revision)
		if err != nil {
			return nil, err
		}
		plan.Changes = append(plan.Changes, changes...)
		providedSchemas[version], origins[version] = revision.SelectSchema(newConfig.Unstable), revision.Origin
		if _, hasStable := revision.Files[source.Stable]; !hasStable && !newConfig.Unstable {
			plan.Notes = append(plan.Notes, fmt.Sprintf("%s has only the unstable form of v%d, so that is used", revision.Origin, version))
		}
	}
	var err error
	if plan.Project, err = pipeline.LoadProjectWithSchemas(&newConfig, providedSchemas); err != nil {
		return nil, err
	}
	plan.Project.Pinning = origins
	plan.compareRevisions(savedConfig, revisions)
	return &plan, plan.editConfig(savedConfig, &newConfig, edits)
}

func formatVersionKey(version int) string { return "v" + strconv.Itoa(version) }

// compareRevisions only adds a note if the old schemas do not load, since an upgrade
// must be able to replace invalid schemas.
func (p *Plan) compareRevisions(savedConfig *config.Config, revisions source.Revisions) {
	previousProject, err := pipeline.LoadProject(savedConfig)
	if err != nil {
		p.Notes = append(p.Notes, "the previous schemas do not load, so no changes are reported: "+err.Error())
		return
	}
	p.previous = previousProject
	origins := pipeline.ListOrigins(savedConfig)
	for _, after := range p.Project.Protocols {
		before := findProtocol(previousProject, after.Version)
		if before == nil {
			p.Notes = append(p.Notes, fmt.Sprintf("v%d is new to the project", after.Version))
			continue
		}
		revision, isUpdated := revisions[after.Version]
		if !isUpdated {
			revision.Origin = origins[after.Version]
		}
		if comparison := newComparison(before, after, origins[after.Version], revision.Origin); isUpdated || len(comparison.Changes) > 0 {
			p.Comparisons = append(p.Comparisons, comparison)
		}
	}
}

// findProtocol returns nil if project is nil or lacks version.
func findProtocol(project *pipeline.Project, version int) *model.Protocol {
	if project == nil {
		return nil
	}
	return collection.FindItem(project.Protocols, func(p *model.Protocol) bool { return p.Version == version })
}

// editConfig also saves the flags that affect the output, so that a plain
// acpgen check passes afterwards.
func (p *Plan) editConfig(savedConfig, newConfig *config.Config, edits map[string]string) (err error) {
	change := output.Change{Path: config.FileName, Status: output.Missing}
	file := input.File{Name: change.Path}
	if savedConfig.Path != "" {
		if file, err = input.ReadFile(savedConfig.Path); err != nil {
			return err
		}
		change.Status = output.Stale
		if change.Path, err = filepath.EvalSymlinks(savedConfig.Path); err != nil {
			return err
		}
	}
	if filepath.Clean(newConfig.Out) != filepath.Clean(savedConfig.Out) {
		if edits["out"], err = makeRelativePath(filepath.Dir(savedConfig.Path), newConfig.Out); err != nil {
			return err
		}
	}
	editedFile := file
	for _, name := range slices.Sorted(maps.Keys(edits)) {
		err = cmp.Or(err, editedFile.SetYAMLKey(name, edits[name]))
	}
	if newConfig.Unstable != savedConfig.Unstable {
		err = cmp.Or(err, editedFile.SetYAMLKey("unstable", newConfig.Unstable))
	}
	if !slices.Equal(newConfig.Extras, savedConfig.Extras) {
		err = cmp.Or(err, editedFile.SetYAMLKey("extras", newConfig.Extras))
	}
	if newConfig.Adapter != nil {
		err = cmp.Or(err, editedFile.SetYAMLKey("adapter", *newConfig.Adapter))
	}
	if change.Data = editedFile.Data; !slices.Equal(editedFile.Data, file.Data) {
		p.Changes = append(p.Changes, change)
	}
	return err
}

func makeRelativePath(dir, path string) (string, error) {
	dir, dirErr := filepath.Abs(dir)
	path, pathErr := filepath.Abs(path)
	rel, err := filepath.Rel(dir, path)
	return filepath.ToSlash(rel), errors.Join(dirErr, pathErr, err)
}
