package loader

import (
	"fmt"
	"strings"
	"testing"

	"github.com/acpgen/acpgen/internal/input"
	"github.com/acpgen/acpgen/model"
)

// buildObject returns an object schema. Each member is NAME or NAME=CONSTANT, and is
// required unless NAME ends in "?".
func buildObject(members ...string) string {
	var properties, required []string
	for _, member := range members {
		name, constant, hasConstant := strings.Cut(member, "=")
		name, isOptional := strings.CutSuffix(name, "?")
		schema := `{"type": "string"}`
		if hasConstant {
			schema = fmt.Sprintf(`{"const": %q}`, constant)
		}
		if properties = append(properties, fmt.Sprintf("%q: %s", name, schema)); !isOptional {
			required = append(required, fmt.Sprintf("%q", name))
		}
	}
	return fmt.Sprintf(`{"type": "object", "properties": {%s}, "required": [%s]}`, strings.Join(properties, ","), strings.Join(required, ","))
}

// describeUnion loads a union of the branches, and returns its tag and each variant's
// selection, or else the reason why it became raw JSON.
func describeUnion(t *testing.T, branches []string) string {
	t.Helper()
	schema := `{"$defs": {"PingNotification": {"x-method": "ping", "x-side": "agent", "type": "object"}, "U": {"anyOf": [` + strings.Join(branches, ",") + `]}}}`
	protocol, warnings, err := LoadProtocol(Input{Version: 1, Schema: input.File{Name: "schema.json", Data: []byte(schema)}})
	if err != nil {
		t.Fatal(err)
	}
	if len(warnings) > 0 {
		return strings.TrimPrefix(warnings[0].Message, "U becomes raw JSON: ")
	}
	selections := map[model.Selection]string{model.ByTag: "tag", model.ByNoTag: "no tag", model.Unrecognized: "other tags", model.ByShape: "shape", model.Anything: "rest"}
	var variants []string
	for _, v := range protocol.FindType("U").Variants {
		text := v.Label + " by " + selections[v.Selection]
		for _, f := range v.Members {
			text += " ." + f.Name
		}
		variants = append(variants, text)
	}
	return fmt.Sprintf("[%s] %s", protocol.FindType("U").Tag, strings.Join(variants, ", "))
}

func TestOptionalTagSelectsVariantOfInlineUnion(t *testing.T) {
	for required, expected := range map[string]model.Selection{`"id"`: model.ByNoTag, `"id", "type"`: model.ByTag} {
		schema := fmt.Sprintf(`{"$defs": {"PingNotification": {"x-method": "ping", "x-side": "agent", "type": "object",
			"properties": {"id": {"type": "string"}}, "required": [%s], "anyOf": [%s, %s]}}}`, required, buildObject("type=a"), buildObject("type?=b"))
		protocol, _, err := LoadProtocol(Input{Version: 1, Schema: input.File{Name: "schema.json", Data: []byte(schema)}})
		if err != nil {
			t.Fatal(err)
		}
		if actual := protocol.FindType("PingNotification/b").Variant.Selection; actual != expected {
			t.Errorf("with required [%s] the selection is %v, expected %v", required, actual, expected)
		}
	}
}

func TestPlanUnionSelectsVariants(t *testing.T) {
	const text, integer, number = `{"type": "string"}`, `{"type": "integer"}`, `{"type": "number"}`
	for _, testCase := range []struct {
		name     string
		branches []string
		expected string
	}{
		{"tagged", []string{buildObject("type=a"), buildObject("type=b")}, "[type] a by tag, b by tag, unrecognized by other tags"},
		{"open", []string{buildObject("type=a"), buildObject("type")}, "[type] a by tag, unrecognized by other tags"},
		{"optional tag", []string{buildObject("type=a"), buildObject("type?=b")}, "[type] a by tag, b by no tag, unrecognized by other tags"},
		{"branch without the tag", []string{buildObject("type=a"), buildObject("id")}, "[type] a by tag, default by no tag, unrecognized by other tags"},
		{"member with most constants", []string{buildObject("v=1", "kind=a"), buildObject("v=1", "kind=b")}, "[kind] a by tag, b by tag, unrecognized by other tags"},
		{"shared constant", []string{buildObject("v=1", "x"), buildObject("v=1", "y")}, "[] x by shape .x, y by shape .y"},
		{"JSON types", []string{text, integer, number, `{"type": "null"}`}, "[] string by shape, integer by shape, number by shape"},
		{"nested union", []string{`{"anyOf": [` + text + "," + integer + `]}`, buildObject("x")}, "[] string by shape, integer by shape, x by shape"},
		{"catch-all", []string{buildObject("x"), `{}`, text}, "[] x by shape .x, any by rest, string by shape"},
		{"equal first members", []string{buildObject("id", "method"), buildObject("id"), buildObject("method")}, "[] id_method by shape .id .method, id by shape .id, method by shape .method"},
		{"repeated tag", []string{buildObject("type=a"), buildObject("type=a", "x"), buildObject("type=b")}, `two branches match the tag "a" in "type"`},
		{"two untagged branches", []string{buildObject("type=a"), buildObject("x"), buildObject("y")}, `two branches match no tag in "type"`},
		{"scalar beside a tag", []string{buildObject("type=a"), buildObject("type=b"), text}, `a branch is not an object, so it cannot contain the tag "type"`},
		{"equal shapes", []string{buildObject("x", "y?"), buildObject("x", "z?")}, "two of its branches are of type object, and no tag or required member distinguishes them"},
		{"narrow integer beside a number", []string{`{"type": "integer", "format": "uint8"}`, number}, "a number matches two branches, and only an int64 branch can be distinguished from a number branch"},
		{"several types", []string{`{"type": ["string", "integer"]}`, buildObject("x")}, "a branch has no single JSON type"},
	} {
		t.Run(testCase.name, func(t *testing.T) {
			if actual := describeUnion(t, testCase.branches); actual != testCase.expected {
				t.Errorf("actual   %s\nexpected %s", actual, testCase.expected)
			}
		})
	}
}
