package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/acpgen/acpgen/internal/config"
	"github.com/acpgen/acpgen/loader"
	"github.com/acpgen/acpgen/model"
	"github.com/acpgen/acpgen/schemas"
	"github.com/acpgen/acpgen/templates"
)

// loadMapping pairs the two protocols, if the project has both and allows an adapter.
func (p *Project) loadMapping() error {
	isRequested := p.Config.Adapter
	switch {
	case isRequested != nil && !*isRequested:
		return nil
	case len(p.Protocols) < 2 && isRequested != nil:
		return errors.New("the adapter requires both versions; name a v1 and a v2 schema, or neither")
	case len(p.Protocols) < 2:
		return nil
	}
	rules, followsBaseline, err := p.collectAdapterRules()
	if err != nil {
		return err
	}
	mapping, report, err := loader.LoadMapping(p.Protocols[0], p.Protocols[1], rules...)
	if err != nil {
		return err
	}
	if followsBaseline {
		report = p.disableUnconvertedFeatures(mapping, report)
	}
	if report.Blockers != nil {
		p.omitPackage(templates.Convert, report.Blockers[0].Error())
		return p.skipAdapter(report.Blockers)
	}
	p.Mapping = mapping
	p.Warnings = append(p.Warnings, report.Warnings...)
	return nil
}

func (p *Project) usesBuiltinSchemas() bool {
	return cmp.Or(p.Config.V1, config.Builtin) == config.Builtin && cmp.Or(p.Config.V2, config.Builtin) == config.Builtin
}

// usesPlainBuiltinSchemas also requires that the config changes no declaration.
func (p *Project) usesPlainBuiltinSchemas() bool {
	c, rules := p.Config, &p.Config.AdapterRules
	return p.usesBuiltinSchemas() && len(c.Extensions)+len(c.Overlays)+len(c.Names)+len(rules.Methods)+len(rules.Renames)+len(rules.Types)+len(rules.V1)+len(rules.V2) == 0
}

// collectAdapterRules returns the rule sets in order of precedence, lowest first. If
// the schemas are other revisions of the baselines, the rules follow their renames.
func (p *Project) collectAdapterRules() (rules []*loader.AdapterRules, followsBaseline bool, err error) {
	builtinRules, err := loader.ParseAdapterRules(schemas.GetAdapterRules())
	if err != nil {
		return nil, false, err
	}
	rules = []*loader.AdapterRules{builtinRules, &p.Config.AdapterRules}
	if p.usesBuiltinSchemas() {
		if !p.Config.Unstable {
			builtinRules.Expect = loader.ExpectStable
		}
		return rules, false, nil
	}
	builtinRules.Expect = loader.ExpectNone
	revisions, err := p.matchBaselines()
	if err != nil || !revisions.areCloseRevisions() {
		return rules, false, err
	}
	baseline, err := loadBaselineMapping()
	v1, v2 := revisions[0].Correspondence, revisions[1].Correspondence
	return []*loader.AdapterRules{loader.DeriveRenameRules(baseline, v1, v2), builtinRules.FollowRenames(v1, v2), rules[1].FollowRenames(v1, v2)}, true, err
}

// disableUnconvertedFeatures converts the diagnostics about features outside the core into
// feature losses, and returns the others.
func (p *Project) disableUnconvertedFeatures(mapping *model.Mapping, report loader.MappingReport) loader.MappingReport {
	p.unconvertedFeatures = map[string]bool{}
	blockedFeatures := map[string]bool{}
	disableFeature := func(diagnostic *model.Diagnostic, isBlocker bool) bool {
		for _, r := range p.revisions {
			id := r.findElementAt(diagnostic.Pos)
			if isBlocker {
				// Without a required member, no value of the enclosing type converts.
				id = r.findEnclosingType(diagnostic.Pos)
			}
			feature := r.findFeature(id)
			if feature == "" && !isBlocker {
				feature = p.revisions[1].findFeature(r.counterparts[id]) // the element can be required in v1 only
			}
			// One version may be stable and the other unstable, which loses no supported feature.
			if feature != "" && (isBlocker || !r.drafts[id]) {
				p.unconvertedFeatures[feature], blockedFeatures[feature] = true, blockedFeatures[feature] || isBlocker
				cause := diagnostic.Pos.Errorf("%s", strings.TrimSuffix(diagnostic.Message, ", so the adapter drops it"))
				p.losses = append(p.losses, featureLoss{feature: feature, cause: cause, directory: templates.Adapter})
				return true
			}
		}
		return false
	}
	report.Blockers = slices.DeleteFunc(report.Blockers, func(d *model.Diagnostic) bool { return disableFeature(d, true) })
	report.Warnings = slices.DeleteFunc(report.Warnings, func(d *model.Diagnostic) bool { return disableFeature(d, false) })
	if len(report.Blockers) > 0 {
		p.losses = nil
		return report
	}
	for _, r := range p.revisions {
		for _, capability := range r.Before.Capabilities {
			if successor := r.Capabilities[capability]; successor != nil && p.unconvertedFeatures[r.findFeature(getCapabilityID(capability))] {
				mapping.DropCapability(successor, r.After.Version)
			}
		}
		for _, m := range r.Before.Methods {
			if successor := r.Methods[m]; successor != nil && blockedFeatures[r.findFeature(m.Name)] {
				mapping.DropMethod(successor)
			}
		}
	}
	return loader.MappingReport{Warnings: report.Warnings}
}

// findEnclosingType returns the baseline ID of the type that is, or declares the member,
// at position in the project's schema. It returns "" for a new type.
func (r *revision) findEnclosingType(position model.Pos) string {
	var enclosingTypeID string
	for _, t := range r.Before.Types {
		successor := r.Types[t]
		if successor != nil && (successor.Pos == position || slices.ContainsFunc(successor.ListAllFields(), func(f *model.Field) bool { return f.Pos == position })) {
			// Several structs can share a member.
			if enclosingTypeID = cmp.Or(enclosingTypeID, t.ID); r.features.GetFeature(t.ID) == "" {
				return t.ID
			}
		}
	}
	return enclosingTypeID
}

// skipAdapter reports why there is no adapter. That is an error only if the config
// requests one.
func (p *Project) skipAdapter(blockers []*model.Diagnostic) error {
	const maxWarningCount = 10
	p.Mapping, p.losses = nil, nil
	p.omitPackage(templates.Adapter, blockers[0].Error())
	if p.Config.Adapter != nil {
		firstBlocker := *blockers[0]
		firstBlocker.Message = "cannot generate the adapter: " + firstBlocker.Message
		if len(blockers) > 1 {
			firstBlocker.Message += fmt.Sprintf(" (1 of %d such changes)", len(blockers))
		}
		return &firstBlocker
	}
	for i, blocker := range blockers[:min(len(blockers), maxWarningCount)] {
		warning := blocker.Pos.Errorf("the adapter is skipped: %s", blocker.Message).SetIdentity("skipped-package", templates.Adapter)
		if remainingCount := len(blockers) - maxWarningCount; i == maxWarningCount-1 && remainingCount > 0 {
			warning.Message += fmt.Sprintf(", and %d more such changes", remainingCount)
		}
		p.Warnings = append(p.Warnings, warning)
	}
	return nil
}
