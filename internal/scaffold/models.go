package scaffold

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// OfflineModel is the default of [Project.Model].
const OfflineModel = "offline"

// HasHostedModel reports whether the project calls a vendor's API.
func (p Project) HasHostedModel() bool { return p.Model != "" && p.Model != OfflineModel }

func (p *Project) applyModelDefault() error {
	switch {
	case p.Kind.Models == nil && p.Model != "":
		return errors.New("--model applies only to an agent")
	case p.Kind.Models == nil:
		return nil
	}
	if p.Model = cmp.Or(p.Model, OfflineModel); !slices.Contains(p.Kind.Models, p.Model) {
		return fmt.Errorf("--model is %q; it must be one of: %s", p.Model, strings.Join(p.Kind.Models, ", "))
	}
	return nil
}

// listTemplatePatterns returns the project's templates. A later file replaces an
// earlier one of the same name.
func (p Project) listTemplatePatterns() []string {
	directory := "scaffolds/" + p.Kind.Name
	patterns := []string{"scaffolds/shared/*.tmpl", directory + "/*.tmpl"}
	if p.HasHostedModel() {
		patterns = append(patterns, directory+"/hosted/*.tmpl", directory+"/"+p.Model+"/*.tmpl")
	}
	return patterns
}
