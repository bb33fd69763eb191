package model_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/acpgen/acpgen/internal/input"
	"github.com/acpgen/acpgen/loader"
	"github.com/acpgen/acpgen/model"
)

// The client sends AskRequest, and the agent responds with AskResponse.
const baseSchema = `{"$defs": {
"AskRequest": {"x-method": "talk/ask", "x-side": "agent", "description": "Asks.", "type": "object", "required": ["topic"], "properties": {
	"topic": {"type": "string", "description": "What about."},
	"count": {"type": "integer", "format": "uint32", "maximum": 9},
	"loud": {"type": "boolean", "default": false},
	"mood": {"$ref": "#/$defs/Mood"}}},
"AskResponse": {"x-method": "talk/ask", "x-side": "agent", "type": "object", "required": ["answer"], "properties": {
	"answer": {"$ref": "#/$defs/Answer"},
	"source": {"$ref": "#/$defs/Source"}}},
"Mood": {"oneOf": [{"const": "calm", "description": "At rest."}, {"const": "keen"}]},
"Source": {"type": "object", "required": ["uri"], "properties": {"uri": {"type": "string"}}},
"Answer": {"oneOf": [
	{"type": "object", "required": ["type", "text"], "properties": {"type": {"const": "text"}, "text": {"type": "string"}}},
	{"type": "object", "required": ["type"], "properties": {"type": {"const": "shrug"}}}]},
"Spare": {"type": "string"}
}}`

func loadProtocol(t *testing.T, schema string) *model.Protocol {
	t.Helper()
	p, warnings, err := loader.LoadProtocol(loader.Input{Version: 1, Schema: input.File{Name: "schema.json", Data: []byte(schema)}})
	if err != nil || len(warnings) > 0 {
		t.Fatal(err, warnings)
	}
	return p
}

func TestCompareProtocolsClassifiesChanges(t *testing.T) {
	const unusedDefinition = `"Spare": {"type": "string"}`
	const source = `{"type": "object", "required": ["uri"], "properties": {"uri": {"type": "string"}}}`
	tests := []struct {
		name     string
		edits    []string
		expected []string
	}{
		{"nothing", nil, nil},
		{"description", []string{"What about.", "The subject."}, []string{"doc-changed AskRequest.topic [docs] [] [talk/ask]"}},
		{"line wrapping", []string{"What about.", `What\nabout.`}, nil},
		{
			"requirement", []string{"What about.", "The subject. It MUST be short."},
			[]string{"requirement-changed AskRequest.topic [requirement] [] [talk/ask]", "doc-changed AskRequest.topic [docs] [] [talk/ask]"},
		},
		{"deprecation", []string{`"default": false`, `"default": false, "deprecated": true`}, []string{"status-changed AskRequest.loud [docs] [] [talk/ask]"}},
		{"optional member", []string{`"loud":`, `"tone": {"type": "string"}, "loud":`}, []string{"member-added AskRequest.tone [additive] [] [talk/ask]"}},
		{
			"required param", []string{`"loud":`, `"tone": {"type": "string"}, "loud":`, `["topic"]`, `["topic", "tone"]`},
			[]string{"member-added AskRequest.tone [wire] [client] [talk/ask]"},
		},
		{"result member becomes required", []string{`["answer"]`, `["answer", "source"]`}, []string{"member-changed AskResponse.source [wire go] [agent] [talk/ask]"}},
		{"result member becomes optional", []string{`["answer"]`, `[]`}, []string{"member-changed AskResponse.answer [wire] [client] [talk/ask]"}},
		{"optional member removed", []string{`"loud": {"type": "boolean", "default": false},`, ``}, []string{"member-removed AskRequest.loud [go] [] [talk/ask]"}},
		{"member renamed", []string{`"topic"`, `"subject"`}, []string{"member-renamed AskRequest.subject [wire go] [agent client] [talk/ask]"}},
		{
			"member renamed and retyped", []string{`["uri"]`, `["sourceUri"]`, `"uri": {"type": "string"}`, `"sourceUri": {"$ref": "#/$defs/Spare"}`},
			[]string{"member-renamed Source.sourceUri [wire go] [agent client] [talk/ask]", "member-changed Source.sourceUri [go] [] [talk/ask]"},
		},
		{"member renamed in case only", []string{`"uri"`, `"URI"`}, []string{"member-renamed Source.URI [wire] [agent client] [talk/ask]"}},
		{"type renamed", []string{`Source"`, `Origin"`}, []string{"type-renamed Origin [go] [] [talk/ask]"}},
		{"union renamed", []string{`Answer"`, `Reply"`}, []string{"type-renamed Reply [go] [] [talk/ask]"}},
		{"method renamed", []string{"talk/ask", "talk/query"}, []string{"method-renamed talk/query [wire go] [agent client] [talk/query]"}},
		{"method changes sides", []string{`"agent"`, `"client"`}, []string{"method-changed talk/ask [wire go] [agent client] [talk/ask]"}},
		{
			"new method", []string{unusedDefinition, unusedDefinition + `, "PingNotification": {"x-method": "ping", "x-side": "client", "type": "object"}`},
			[]string{"type-added PingNotification [additive] [] [ping]", "method-added ping [additive] [] [ping]"},
		},
		{"same on the wire", []string{`"uri": {"type": "string"}`, `"uri": {"$ref": "#/$defs/Spare"}`}, []string{"member-changed Source.uri [go] [] [talk/ask]"}},
		{"other JSON type", []string{`"uri": {"type": "string"}`, `"uri": {"type": "number"}`}, []string{"member-changed Source.uri [wire go] [agent client] [talk/ask]"}},
		{"may be null", []string{`"uri": {"type": "string"}`, `"uri": {"type": ["string", "null"]}`}, []string{"member-changed Source.uri [wire go] [client] [talk/ask]"}},
		{"tighter limit", []string{`"maximum": 9`, `"maximum": 5`}, []string{"constraint-changed AskRequest.count [wire] [client] [talk/ask]"}},
		{"limit that the format implies", []string{`"maximum": 9`, `"maximum": 9, "minimum": 0`}, nil},
		{"default", []string{`"default": false`, `"default": true`}, []string{"default-changed AskRequest.loud [wire] [agent client] [talk/ask]"}},
		{"new value", []string{`{"const": "keen"}`, `{"const": "keen"}, {"const": "glum"}`}, []string{"value-added Mood/glum [additive] [] [talk/ask]"}},
		{"value removed", []string{`, {"const": "keen"}`, ``}, []string{"value-removed Mood/keen [wire go] [client] [talk/ask]"}},
		{"value renamed", []string{"calm", "still"}, []string{"value-renamed Mood/still [wire go] [agent client] [talk/ask]"}},
		{"variant renamed", []string{`{"const": "text"}`, `{"const": "words"}`}, []string{"variant-renamed Answer/words [wire go] [agent client] [talk/ask]"}},
		{
			"variant replaced", []string{`{"const": "shrug"}`, `{"const": "link"}, "to": {"type": "string"}`},
			[]string{"variant-removed Answer/shrug [wire go] [agent] [talk/ask]", "variant-added Answer/link [additive] [] [talk/ask]"},
		},
		{
			"struct becomes a union",
			[]string{source, `{"anyOf": [` + source + `, {"type": "object", "required": ["type"], "properties": {"type": {"const": "memory"}}}]}`},
			[]string{"type-changed Source [go] [] [talk/ask]"},
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			editedSchema := strings.NewReplacer(test.edits...).Replace(baseSchema)
			if test.edits != nil && editedSchema == baseSchema {
				t.Fatal("test.edits do not match baseSchema")
			}
			var actual []string
			for _, c := range model.CompareProtocols(loadProtocol(t, baseSchema), loadProtocol(t, editedSchema)) {
				actual = append(actual, fmt.Sprint(c.Code, " ", c.Element, " ", c.ListClasses(), c.BreaksWire, c.Methods))
			}
			if !slices.Equal(actual, test.expected) {
				t.Errorf("actual   %q\nexpected %q", actual, test.expected)
			}
		})
	}
}

// An older agent that advertises the capability would lack the method.
func TestCompareReportsMethodAddedToExistingGate(t *testing.T) {
	const addedDefinition = `"WaveNotification": {"x-method": "talk/wave", "x-side": "agent", "type": "object"}, "Spare"`
	before, after := loadProtocol(t, baseSchema), loadProtocol(t, strings.Replace(baseSchema, `"Spare"`, addedDefinition, 1))
	for _, p := range []*model.Protocol{before, after} {
		gate := &model.Capability{Side: model.Agent, Path: []*model.Field{{Name: "talk"}}, Methods: p.Methods}
		p.Capabilities = append(p.Capabilities, gate)
		for _, m := range p.Methods {
			m.Gate = gate
		}
	}
	actual := model.CompareProtocols(before, after)[0]
	if actual.Code != model.MethodAdded || actual.BreaksGo || !slices.Equal(actual.BreaksWire, []model.Side{model.Agent}) {
		t.Errorf("actual %+v", actual)
	}
}
