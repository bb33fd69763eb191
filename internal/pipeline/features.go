package pipeline

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/acpgen/acpgen/internal/collection"
	"github.com/acpgen/acpgen/internal/source"
	"github.com/acpgen/acpgen/model"
)

// featureLoss is one consequence of a difference between a schema and its baseline.
type featureLoss struct {
	feature string
	cause   *model.Diagnostic
	// isRemoval is set if cause is that the schema lacks an element.
	isRemoval bool
	// Either directory names a package in which the feature is disabled, or entry
	// describes a built-in overlay entry that no longer applies.
	directory, entry string
}

// DisabledFeature is a part of the protocol that some generated packages do not support.
type DisabledFeature struct {
	// Feature is a method name, or the ID of a member, variant or enum value.
	Feature  string   `json:"feature"`
	Packages []string `json:"packages"`
	Reason   string   `json:"reason"`
}

// reportFeatureLosses reports all consequences for one feature in one diagnostic.
func (p *Project) reportFeatureLosses() {
	if !p.usesBuiltinSchemas() {
		revisions, _ := p.matchBaselines() // loading the schemas has loaded the baselines
		for _, r := range revisions {
			if r.IsCloseRevision() {
				p.losses = append(p.losses, r.listUnappliedEntries()...)
			}
		}
	}
	lossesByFeature := map[string][]featureLoss{}
	for _, loss := range p.losses {
		if loss.feature != "" || loss.entry != "" {
			lossesByFeature[loss.feature] = append(lossesByFeature[loss.feature], loss)
		}
	}
	for _, feature := range slices.Sorted(maps.Keys(lossesByFeature)) {
		losses := lossesByFeature[feature]
		cause := losses[max(0, slices.IndexFunc(losses, func(loss featureLoss) bool { return loss.isRemoval }))].cause
		var directories, entries, consequences []string
		for _, loss := range losses {
			if loss.entry != "" {
				entries = collection.AppendDistinct(entries, loss.entry)
			} else {
				directories = collection.AppendDistinct(directories, loss.directory)
			}
		}
		if directories != nil {
			consequences = append(consequences, "the feature "+feature+" is disabled in "+strings.Join(directories, ", "))
			p.DisabledFeatures = append(p.DisabledFeatures, DisabledFeature{feature, directories, cause.Message})
		}
		if entries != nil {
			consequences = append(consequences, "the built-in overlay no longer applies to "+strings.Join(entries, ", "))
		}
		diagnostic := cause.Pos.Errorf("%s, so %s", cause.Message, strings.Join(consequences, ", and ")).SetIdentity("disabled-feature", cmp.Or(feature, "core"))
		if p.isAbsentFromReleases(feature) {
			p.Notes = append(p.Notes, diagnostic)
		} else {
			p.Warnings = append(p.Warnings, diagnostic)
		}
	}
}

// isAbsentFromReleases reports whether the project uses only official releases, and none
// has feature. No peer of those releases can use it, so it must not fail a strict project.
func (p *Project) isAbsentFromReleases(feature string) bool {
	origins := ListOrigins(p.Config)
	maps.Copy(origins, p.Pinning)
	return feature != "" && !slices.ContainsFunc(p.revisions, func(r *revision) bool {
		return r.IDs[feature] != "" || !source.IsRelease(origins[r.After.Version])
	})
}

// listUnappliedEntries finds the built-in overlay entries that apply to the baseline and
// not to the project's schema, although that schema has the element that they describe.
func (r *revision) listUnappliedEntries() []featureLoss {
	var losses []featureLoss
	addLoss := func(entry, subjectID string, requiredIDs ...string) {
		loss := featureLoss{feature: r.findFeature(subjectID), entry: entry, cause: r.findPosition(subjectID).Errorf("the structure around %s has changed", cmp.Or(append(requiredIDs[max(0, len(requiredIDs)-1):], subjectID)...))}
		if i := slices.IndexFunc(requiredIDs, func(id string) bool { return r.IDs[id] == "" }); i >= 0 {
			loss.feature, loss.cause, loss.isRemoval = r.findFeature(requiredIDs[i]), r.describeRemoval(requiredIDs[i]), true
		}
		losses = append(losses, loss)
	}
	for _, capability := range r.Before.Capabilities {
		r.checkCapability(capability, addLoss)
	}
	for _, role := range model.AllRoles {
		if m := r.Before.Roles[role]; m != nil && r.After.Roles[role] == nil {
			addLoss("the role "+string(role), m.Name, m.Name)
		}
	}
	for _, m := range r.Before.Methods {
		if successor := r.Methods[m]; m.Cancelled != nil && successor != nil && successor.Cancelled == nil {
			addLoss("the cancelled result of "+m.Name, m.Name, listValueIDs(m.Cancelled)...)
		}
		for _, requirement := range m.Requirements {
			// Without the selected element, there is no value to check.
			ids := model.Use{Method: m, Steps: requirement.Steps}.ListStepIDs()
			hasSameID := func(other *model.Requirement) bool { return other.ID == requirement.ID }
			if successor := r.Methods[m]; successor != nil && r.hasElements(ids) && !slices.ContainsFunc(successor.Requirements, hasSameID) {
				addLoss("the requirement "+requirement.ID, append([]string{m.Name}, ids...)[len(ids)])
			}
		}
	}
	for _, id := range slices.Sorted(maps.Keys(r.Before.Initial)) {
		if r.IDs[id] != "" && r.After.Initial[r.IDs[id]] == nil {
			addLoss("the initial value of "+id, id, listValueIDs(r.Before.Initial[id])...)
		}
	}
	for _, constructor := range r.Before.Constructors {
		hasSameEntry := func(other *model.Constructor) bool { return other.Pos == constructor.Pos }
		if !r.drafts[constructor.Value.Type.ID] && !slices.ContainsFunc(r.After.Constructors, hasSameEntry) {
			addLoss("the constructor "+constructor.GoName, constructor.Value.Type.ID, listValueIDs(constructor.Value)...)
		}
	}
	return losses
}

func (r *revision) hasElements(ids []string) bool {
	return !slices.ContainsFunc(ids, func(id string) bool { return r.IDs[id] == "" })
}

// checkCapability calls addLoss if the project's schema has capability or an element that it
// gates, and no longer connects the two.
func (r *revision) checkCapability(capability *model.Capability, addLoss func(entry, subjectID string, requiredIDs ...string)) {
	entry, successor := "the "+string(capability.Side)+" capability "+capability.FormatPath(), r.Capabilities[capability]
	pathIDs := collection.MapItems(capability.Path, func(f *model.Field) string { return f.ID })
	var gatedIDs []string
	if successor != nil {
		gatedIDs = successor.ListGatedIDs()
	}
	checkElements := func(ids ...string) {
		isDraft := slices.ContainsFunc(slices.Concat(pathIDs, ids), func(id string) bool { return r.drafts[id] })
		isPresent := r.hasElements(ids)
		switch {
		case isPresent && slices.Contains(gatedIDs, r.IDs[ids[len(ids)-1]]):
		case isPresent && (successor != nil || !isDraft), !isPresent && successor != nil && !isDraft:
			addLoss(entry, getCapabilityID(capability), slices.Concat(pathIDs, ids)...)
		}
	}
	for _, m := range capability.Methods {
		checkElements(m.Name)
	}
	for _, use := range capability.Uses {
		if r.Methods[use.Method] != nil {
			checkElements(use.ListStepIDs()...)
		}
	}
}

// listValueIDs returns the IDs of the variants and members in value.
func listValueIDs(value *model.Value) []string {
	var ids []string
	if value.Type.Variant != nil {
		ids = append(ids, value.Type.Variant.GetID())
	}
	for _, member := range value.Members {
		ids = append(append(ids, member.Field.ID), listValueIDs(member.Value)...)
	}
	return ids
}
