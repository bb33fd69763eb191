package adapter_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/acpgen/acpgen/emit"
	"github.com/acpgen/acpgen/internal/config"
	"github.com/acpgen/acpgen/internal/gomod"
	"github.com/acpgen/acpgen/internal/pipeline"
	"github.com/acpgen/acpgen/internal/testutil"
	"github.com/acpgen/acpgen/schemas"
)

const outputImportPath = "github.com/acpgen/acpgen/generated"

// generateFiles runs the generator in memory, on inputs that include an acpgen.yaml.
func generateFiles(t *testing.T, inputs emit.Files) (files emit.Files, warnings string, err error) {
	t.Helper()
	directory := t.TempDir()
	testutil.WriteFiles(t, directory, inputs)
	settings, err := config.LoadConfig(filepath.Join(directory, config.FileName))
	if err != nil {
		return nil, "", err
	}
	project, err := pipeline.LoadProject(settings)
	if err != nil {
		return nil, "", err
	}
	tree, err := project.GenerateTree(gomod.Target{ImportPath: outputImportPath})
	if err != nil {
		return nil, "", err
	}
	for _, warning := range project.Warnings {
		warnings += warning.Message + "\n"
	}
	return tree.Files, warnings, nil
}

func buildInputs(v1, v2 []byte, settings string) emit.Files {
	return emit.Files{"v1.json": v1, "v2.json": v2, config.FileName: []byte("v1: v1.json\nv2: v2.json\n" + settings)}
}

// editSchema returns an official schema with edits applied. Each edit is a definition's
// name, a marker in it, and the text to insert after the marker.
func editSchema(version int, unstable bool, edits ...[3]string) []byte {
	schema := string(schemas.GetSchema(version, unstable).Data)
	for _, edit := range edits {
		start := max(strings.Index(schema, "\n    \""+edit[0]+`": {`), 0)
		start += strings.Index(schema[start:], edit[1]) + len(edit[1])
		schema = schema[:start] + edit[2] + schema[start:]
	}
	return []byte(schema)
}

// extendSchema adds to an unstable schema a member, a variant, an enum value and a
// method, all named novel1 or novel2.
func extendSchema(version int) []byte {
	name, listMarker, enumName, rule := fmt.Sprint("novel", version), `"oneOf": [`, "ToolKind", ""
	if version == 2 {
		listMarker, enumName, rule = `"anyOf": [`, "PermissionOptionKind", `"x-state": {"session": [{"action": "upsert", "target": "novelty", "id": "id"}]},`
	}
	method := `{"type": "object", "x-side": "agent", "x-method": "` + name + `"},`
	edits := [][3]string{
		{"Notice", `"properties": {`, `"` + name + `": {"type": "string"},`},
		{"SessionUpdate", listMarker, `{` + rule + `"type": "object", "required": ["sessionUpdate", "id"], "properties": {"sessionUpdate": {"type": "string", "const": "` + name + `"}, "id": {"type": "string"}}},`},
		{enumName, listMarker, `{"type": "string", "const": "` + name + `"},`},
		{"", `"$defs": {`, `"NovelRequest": ` + method + `"NovelResponse": ` + method},
	}
	return editSchema(version, true, edits...)
}

func TestAdapterPassesScriptsOnUnstableSchemas(t *testing.T) {
	t.Parallel()
	if testing.Short() || *unstable {
		t.Skip("the test compiles the bindings of both versions")
	}
	files, warnings, err := generateFiles(t, buildInputs(extendSchema(1), extendSchema(2), "adapter: true"))
	if err != nil {
		t.Fatal(err)
	}
	for _, element := range []string{"Notice.novel1", "Notice.novel2", "SessionUpdate/novel1", "SessionUpdate/novel2", "PermissionOptionKind/novel2", `method "novel1"`, `method "novel2"`} {
		if !strings.Contains(warnings, element+" has no counterpart") || strings.Count(warnings, "no counterpart") != 7 {
			t.Errorf("expected one warning for %s, and none for the drafts:\n%s", element, warnings)
		}
	}
	if !strings.Contains(string(files["acpv2/state/session.go"]), "func (s *Session) Novelty(id string) *Novelty") {
		t.Error("the annotated variant has no state")
	}
	// An overlay replaces the committed output with the generated files, for one run.
	directory, replacementByPath := t.TempDir(), map[string]string{}
	testutil.WriteFiles(t, directory, files)
	for name := range testutil.ReadFiles(t, filepath.Join(testutil.Root, "generated")) {
		replacementByPath[filepath.Join(testutil.Root, "generated", name)] = ""
	}
	for name := range files {
		replacementByPath[filepath.Join(testutil.Root, "generated", name)] = filepath.Join(directory, name)
	}
	overlayPath := filepath.Join(directory, "overlay.json")
	if err := os.WriteFile(overlayPath, encodeJSON(object{"Replace": replacementByPath}), 0o666); err != nil {
		t.Fatal(err)
	}
	testutil.RunGo(t, testutil.Root, "test", "-vet=off", "-count=1", "-overlay", overlayPath, "-run", "Scripts|PeerExit|Example", "./templates/adapter", "-unstable")
}

func TestStableAndUnstableSchemaPairsCompile(t *testing.T) {
	t.Parallel()
	for _, draftVersion := range []int{1, 2} {
		files, warnings, err := generateFiles(t, buildInputs(editSchema(1, draftVersion == 1), editSchema(2, draftVersion == 2), "adapter: true"))
		if err == nil {
			err = testutil.TypeCheckFiles(files, outputImportPath)
		}
		if err != nil || files["adapter/bridge.go"] == nil || !strings.Contains(warnings, `"providers/list" has no counterpart`) {
			t.Errorf("with the draft of v%d: %v\n%s", draftVersion, err, warnings)
		}
	}
}

func TestRequiredMemberWithoutCounterpartSkipsAdapter(t *testing.T) {
	t.Parallel()
	v1 := editSchema(1, false)
	v2 := editSchema(2, false, [3]string{"PromptRequest", `"properties": {`, `"rank": {"type": "integer"},`}, [3]string{"PromptRequest", `"required": [`, `"rank",`})
	const expectedReason = "the required member PromptRequest.rank has no counterpart in v1"
	if files, warnings, err := generateFiles(t, buildInputs(v1, v2, "")); err != nil || files["adapter/bridge.go"] != nil || !strings.Contains(warnings, "the adapter is skipped: "+expectedReason) {
		t.Errorf("by default: %v\n%s", err, warnings)
	}
	if _, _, err := generateFiles(t, buildInputs(v1, v2, "adapter: true")); err == nil || !strings.Contains(err.Error(), expectedReason) {
		t.Errorf("with adapter: true: %v", err)
	}
	const rules = "adapterRules: {v2: [{elements: [PromptRequest.rank], action: drop}, {elements: [PromptRequest.rank], action: fill, target: '0'}]}"
	files, warnings, err := generateFiles(t, buildInputs(v1, v2, rules))
	if err == nil {
		err = testutil.TypeCheckFiles(files, outputImportPath)
	}
	if err != nil || files["adapter/bridge.go"] == nil || warnings != "" {
		t.Errorf("with rules: %v\n%s", err, warnings)
	}
}

func TestRandomStateRulesCompile(t *testing.T) {
	t.Parallel()
	schema, err := os.ReadFile(filepath.Join(testutil.Root, "golden", "state", "schema.json"))
	if err != nil {
		t.Fatal(err)
	}
	paths := []any{"", "", "", "", "id", "id", "title", "count", "parts", "part", "part.text", "out", "out.data", "_meta", "missing", "kind"}
	stateCount := 0
	for seed := range uint64(100) {
		random := simulation{Rand: rand.New(rand.NewPCG(seed, 1))}
		var doc object
		if err := json.Unmarshal(schema, &doc); err != nil {
			t.Fatal(err)
		}
		definitions := append(getPath(doc, "$defs.Update.oneOf").([]any), getPath(doc, "$defs.UpdateNotification"), getPath(doc, "$defs.RenameResponse"))
		var addedRules []any
		for range 1 + random.IntN(3) {
			rule := object{"action": random.pickRandomValue("upsert", "append", "replace", "remove"), "target": random.pickRandomValue("call", "call", "other", "other", "title", "entryOf", "-", "calls")}
			for _, key := range []string{"id", "field", "value"} {
				if path := random.pickRandomValue(paths...); path != "" && random.IntN(3) > 0 {
					rule[key] = path
				}
			}
			definitionIndex, scope := random.IntN(len(definitions)), random.pickRandomValue("session", "session", "session", "agent").(string)
			rules, _ := getPath(definitions[definitionIndex], "x-state."+scope).([]any)
			definitions[definitionIndex].(object)["x-state"] = object{scope: append(rules[:random.IntN(len(rules)+1)], rule)}
			addedRules = append(addedRules, definitionIndex, scope, rule)
		}
		files, _, err := generateFiles(t, emit.Files{"v1.json": encodeJSON(doc), config.FileName: []byte("v1: v1.json")})
		if err == nil {
			err = testutil.TypeCheckFiles(files, outputImportPath)
		}
		if err != nil {
			t.Errorf("seed %d, %s: %v", seed, encodeJSON(addedRules), err)
		}
		if files["acpv1/state/entities.go"] != nil {
			stateCount++
		}
	}
	if stateCount < 50 {
		t.Errorf("only %d schemas produced a state package", stateCount)
	}
}
