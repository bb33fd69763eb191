package pipeline

import (
	"slices"

	"github.com/acpgen/acpgen/internal/config"
	"github.com/acpgen/acpgen/model"
)

// ListUnacceptedWarnings returns the warnings that the config does not accept.
func (p *Project) ListUnacceptedWarnings() []*model.Diagnostic {
	return slices.DeleteFunc(slices.Clone(p.Warnings), func(warning *model.Diagnostic) bool {
		return slices.ContainsFunc(p.Config.AcceptWarnings, func(a config.Acceptance) bool { return a.MatchesWarning(warning) })
	})
}

// ListStaleAcceptances returns a warning for each acceptance that matches no warning. Call it
// after [Project.GenerateTree], which adds warnings.
func (p *Project) ListStaleAcceptances() []*model.Diagnostic {
	var staleWarnings []*model.Diagnostic
	for _, acceptance := range p.Config.AcceptWarnings {
		if !slices.ContainsFunc(p.Warnings, acceptance.MatchesWarning) {
			staleWarnings = append(staleWarnings, acceptance.Pos.Errorf("no warning has the code %q and the element %q; remove this acceptance", acceptance.Code, acceptance.Element))
		}
	}
	return staleWarnings
}
