package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/acpgen/acpgen/internal/input"
	"github.com/acpgen/acpgen/internal/source"
	"github.com/acpgen/acpgen/schemas"
)

var editCount = flag.Int("edits", 2, "how many random edits to try on each schema")

type object = map[string]any

// A release has many changes, and one detected break masks any undetected one, so this
// test applies one edit at a time.
func TestSingleEditBreaksMatchAPIDiff(t *testing.T) {
	for _, version := range schemas.Versions {
		t.Run(fmt.Sprint("v", version), func(t *testing.T) {
			t.Parallel()
			original := schemas.GetSchema(version, false)
			before, err := buildBindings(t, version, original.Data)
			if err != nil {
				t.Fatal(err)
			}
			random := rand.New(rand.NewPCG(5, uint64(version)))
			for appliedCount := 0; appliedCount < *editCount; {
				var schema object
				if err := json.Unmarshal(original.Data, &schema); err != nil {
					t.Fatal(err)
				}
				description := applyRandomEdit(random, schema["$defs"].(object))
				if description == "" {
					continue
				}
				appliedCount++
				data, _ := json.Marshal(schema)
				after, err := buildBindings(t, version, data)
				if err != nil && strings.Contains(err.Error(), "(at /$defs/") {
					continue // the loader rejects the edited schema
				}
				if err == nil {
					err = compareGoBreaks(before, after)
				}
				if err != nil {
					t.Errorf("%s: %v", description, err)
				}
			}
		})
	}
}

func TestStateCompilesWithOptionalPayload(t *testing.T) {
	var schema object
	if err := json.Unmarshal(schemas.GetSchema(2, false).Data, &schema); err != nil {
		t.Fatal(err)
	}
	delete(schema["$defs"].(object)["ToolCallPermissionSubject"].(object), "required")
	data, _ := json.Marshal(schema)
	if _, err := buildBindings(t, 2, data); err != nil {
		t.Error(err)
	}
}

func buildBindings(t *testing.T, version int, schema []byte) (*bindings, error) {
	t.Helper()
	// Marshalling sorts the members, so both schemas are re-encoded.
	var decodedSchema any
	if err := json.Unmarshal(schema, &decodedSchema); err != nil {
		t.Fatal(err)
	}
	schema, _ = json.Marshal(decodedSchema)
	result, err := newRelease("edited", version, schema).selectProject(false).buildOutput(t.Context(), false)
	if err != nil {
		return nil, err
	}
	return result.bindings[0], nil
}

func newRelease(name string, version int, schema []byte) release {
	files := map[string]input.File{source.Stable: {Name: name + ".json", Data: schema}}
	return release{name, source.Revisions{version: {Files: files}}}
}

func selectRandomKey(random *rand.Rand, members object) string {
	keys := slices.Sorted(maps.Keys(members))
	return keys[random.IntN(len(keys))]
}

// applyRandomEdit changes one definition and describes the change, or returns "".
func applyRandomEdit(random *rand.Rand, defs object) string {
	name := selectRandomKey(random, defs)
	def := defs[name].(object)
	for _, keyword := range []string{"anyOf", "oneOf"} {
		if branches, _ := def[keyword].([]any); len(branches) > 1 {
			i := random.IntN(len(branches))
			if random.IntN(2) == 0 {
				def[keyword] = slices.Delete(branches, i, i+1)
				return fmt.Sprintf("drop branch %d of %s", i, name)
			}
			name, def = fmt.Sprint(name, "/", i), branches[i].(object)
		}
	}
	members, _ := def["properties"].(object)
	if len(members) == 0 {
		return ""
	}
	member := selectRandomKey(random, members)
	required, _ := def["required"].([]any)
	otherRequired := slices.DeleteFunc(append([]any{}, required...), func(name any) bool { return name == member })
	forms := []object{
		{"type": "string"}, {"type": []string{"string", "null"}}, {"type": "integer"}, {},
		{"type": "array", "items": object{"type": "string"}}, {"$ref": "#/$defs/SessionId"},
	}
	switch form := forms[random.IntN(len(forms))]; random.IntN(4) {
	case 0:
		members["addedMember"] = form
		return fmt.Sprintf("add %v to %s", form, name)
	case 1:
		members[member] = form
		return fmt.Sprintf("make %s.%s %v", name, member, form)
	case 2:
		delete(members, member)
		def["required"] = otherRequired
		return fmt.Sprintf("drop %s.%s", name, member)
	}
	if def["required"] = otherRequired; len(otherRequired) == len(required) {
		def["required"] = append(otherRequired, member)
	}
	return fmt.Sprintf("toggle whether %s.%s is required", name, member)
}

func TestCheckCountsFailures(t *testing.T) {
	validSchema := []byte(`{"$defs": {"HumNotification": {"x-method": "hum", "x-side": "agent", "type": "object"}}}`)
	lossySchema := []byte(strings.Replace(string(validSchema), `"agent"`, `"oracle"`, 1))
	var out strings.Builder
	if checkReleases(t.Context(), &out, []release{newRelease("1.0.0", 1, validSchema), newRelease("1.0.1", 1, validSchema), newRelease("1.1.0", 1, lossySchema)}, false) {
		t.Error("checkReleases returned true for a schema with an omitted method")
	}
	if expected := "2 of 3 releases and 1 of 2 distinct schemas"; !strings.Contains(out.String(), expected) {
		t.Errorf("expected %q in:\n%s", expected, &out)
	}
}
