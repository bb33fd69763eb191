package pipeline

import (
	"slices"
	"strings"
	"testing"

	"github.com/acpgen/acpgen/internal/config"
	"github.com/acpgen/acpgen/internal/gomod"
	"github.com/acpgen/acpgen/internal/input"
	"github.com/acpgen/acpgen/internal/testutil"
	"github.com/acpgen/acpgen/loader"
	"github.com/acpgen/acpgen/model"
	"github.com/acpgen/acpgen/schemas"
	"github.com/acpgen/acpgen/templates"
)

const testBase = "example.com/m"

// loadEditedSchemas loads the built-in schemas, with pairs of old and new text replaced in v2.
func loadEditedSchemas(t *testing.T, edits ...string) *Project {
	t.Helper()
	schema := input.File{Name: "v2.json", Data: []byte(strings.NewReplacer(edits...).Replace(string(schemas.GetSchema(2, false).Data)))}
	project, err := LoadProjectWithSchemas(&config.Config{V1: config.Builtin, V2: schema.Name}, map[int]input.File{2: schema})
	if err != nil {
		t.Fatal(err)
	}
	return project
}

// generatePackages returns the concatenated source of each package, which must compile.
func generatePackages(t *testing.T, project *Project) map[string]string {
	t.Helper()
	tree, err := project.GenerateTree(gomod.Target{ImportPath: testBase})
	if err == nil {
		err = testutil.TypeCheckFiles(tree.Files, testBase)
	}
	if err != nil || project.omitted[len(project.omitted)-1].Package != "acpv1/state" {
		t.Fatalf("error %v, omitted packages %v", err, project.omitted)
	}
	sources := map[string]string{}
	for name, source := range tree.Files {
		directory, _, _ := strings.Cut(name, "/")
		sources[directory] += string(source)
	}
	return sources
}

func listGatedSelectors(p *model.Protocol, capabilityName string) []string {
	var selectors []string
	for _, capability := range p.Capabilities {
		for _, use := range capability.Uses {
			if capability.FormatPath() == capabilityName {
				selectors = append(selectors, use.Method.Name+" "+use.Selector)
			}
		}
	}
	return selectors
}

func TestTemplatesTypeCheckInMemory(t *testing.T) {
	var cache TemplateCache
	for _, pkg := range templates.Packages {
		if pkg.Kind == templates.Dependent {
			if checkedPackage, err := cache.CheckTemplate(pkg, testBase); err != nil {
				t.Errorf("%s: %v", pkg.Directory, err)
			} else if checkedPackage.Errors != nil {
				t.Errorf("%s: %v", pkg.Directory, checkedPackage.Errors)
			}
		}
	}
}

func TestRenamesDisableNoFeature(t *testing.T) {
	project := loadEditedSchemas(t,
		`"mcpServers"`, `"toolServers"`, `"image": {`, `"picture": {`, `"session/delete"`, `"session/erase"`, `"rawInput"`, `"arguments"`,
		`ResumeSessionRequest"`, `ReopenRequest"`, `"agent_message_chunk"`, `"reply_chunk"`, `"in_progress"`, `"active"`, `"cwd"`, `"directory"`, `"configId"`, `"optionKey"`)
	sources := generatePackages(t, project)
	if len(project.Warnings) > 0 {
		t.Errorf("unexpected warnings: %v", project.Warnings)
	}
	for name, expected := range map[string]string{"session.mcp.http": "session/new toolServers/http", "session.prompt.picture": "session/prompt prompt/image"} {
		if actual := listGatedSelectors(project.Protocols[1], name); !slices.Contains(actual, expected) {
			t.Errorf("the capability %s gates %q, expected %q", name, actual, expected)
		}
	}
	for _, expected := range []string{"out.ToolServers", "out.Picture", "out.Arguments", "return acpv2.ToolCallStatusActive, true"} {
		if !strings.Contains(sources[templates.Convert], expected) {
			t.Errorf("package convert lacks %q", expected)
		}
	}
	if !strings.Contains(sources[templates.Sessions], "SessionErase") {
		t.Error("package sessions does not register the renamed method")
	}
}

func TestTwoRenamesWithOneTargetApply(t *testing.T) {
	rules := loader.AdapterRules{Renames: []loader.PairEntry{{V1: "ToolCall.name", V2: "ToolCallUpdate.label"}, {V1: "ToolCallUpdate.name", V2: "ToolCallUpdate.label"}}}
	project := loadEditedSchemas(t)
	v1, v2 := project.Protocols[0], project.Protocols[1]
	for _, t := range v2.Types {
		if f := t.FindField("name"); f != nil && f.ID == "ToolCallUpdate.name" {
			f.Name, f.ID = "label", "ToolCallUpdate.label"
		}
	}
	builtinRules, _ := loader.ParseAdapterRules(schemas.GetAdapterRules())
	builtinRules.Expect = loader.ExpectStable
	if _, report, err := loader.LoadMapping(v1, v2, builtinRules, &rules); err != nil || report.Warnings != nil {
		t.Errorf("error %v, warnings %v", err, report.Warnings)
	}
}
