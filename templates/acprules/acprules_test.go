package acprules_test

import (
	"strings"
	"testing"

	"github.com/acpgen/acpgen/internal/config"
	"github.com/acpgen/acpgen/internal/pipeline"
	"github.com/acpgen/acpgen/model"
	"github.com/acpgen/acpgen/templates/acprules"
)

func loadProtocols(t *testing.T, isUnstable bool) []*model.Protocol {
	t.Helper()
	project, err := pipeline.LoadProject(&config.Config{Unstable: isUnstable, Adapter: new(false)})
	if err != nil {
		t.Fatal(err)
	}
	return project.Protocols
}

// collectDescriptions returns the description of each element that a source can name.
func collectDescriptions(p *model.Protocol) map[string]string {
	descriptions := map[string]string{}
	addDescription := func(id string, doc model.Doc) { descriptions[id] += strings.Join(strings.Fields(doc.Text), " ") }
	for _, method := range p.Methods {
		addDescription(method.Name, method.Doc)
	}
	for _, t := range p.Types {
		addDescription(t.ID, t.Doc)
		for _, field := range t.Fields {
			addDescription(field.ID, field.Doc)
		}
		for _, variant := range t.Variants {
			addDescription(variant.GetID(), variant.Doc)
		}
		for _, value := range t.Values {
			addDescription(t.ID+"/"+value.Text, value.Doc)
		}
	}
	return descriptions
}

func TestExcerptsAreInTheSchemas(t *testing.T) {
	for _, protocol := range loadProtocols(t, false) {
		descriptions := collectDescriptions(protocol)
		for _, rule := range acprules.List() {
			if rule.GetLevel(protocol.Version) == "" {
				continue
			}
			if rule.Cite(protocol.Version) == "" {
				t.Errorf("%s has no source in v%d", rule.ID, protocol.Version)
			}
			for _, source := range rule.Sources {
				isApplicable := source.Version == 0 || source.Version == protocol.Version
				if isApplicable && !strings.Contains(descriptions[source.Element], source.Excerpt) {
					t.Errorf("%s: v%d %s does not contain %q", rule.ID, protocol.Version, source.Element, source.Excerpt)
				}
			}
		}
	}
}

func TestRuleIDsAreUnique(t *testing.T) {
	for _, rule := range acprules.List() {
		if acprules.Find(rule.ID) != rule {
			t.Errorf("%s is defined twice", rule.ID)
		}
	}
}

func TestDraftListsCoverTheUnstableSchemas(t *testing.T) {
	stableProtocols := loadProtocols(t, false)
	for index, unstableProtocol := range loadProtocols(t, true) {
		stableProtocol := stableProtocols[index]
		for _, method := range unstableProtocol.Methods {
			if isDraft := stableProtocol.FindMethods(method.Name) == nil; isDraft != acprules.IsDraftMethod(method.Name) {
				t.Errorf("IsDraftMethod(%q) is not %v", method.Name, isDraft)
			}
		}
		for _, union := range unstableProtocol.Types {
			for _, variant := range union.Variants {
				if stableUnion := stableProtocol.FindType(union.ID); variant.Selection == model.ByTag && stableUnion != nil &&
					stableUnion.FindVariant(variant.Label) == nil && !acprules.IsDraftTag(variant.Label) {
					t.Errorf("IsDraftTag(%q) is false", variant.Label)
				}
			}
		}
	}
}
