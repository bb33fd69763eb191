package bindings

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

type object = map[string]any

// builder generates values from raw JSON Schema, independently of the model. Most are
// valid; the oracle determines which.
type builder struct {
	*rand.Rand
	defs object
	// usedBranches lists the JSON pointers of the branches that the last value used.
	usedBranches []string
	// size counts the parts of the last value, since a schema may be recursive.
	size int
}

func selectRandomItem[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func listSortedKeys(members object) []string { return slices.Sorted(maps.Keys(members)) }

// schemaNode is a schema with its JSON pointer.
type schemaNode struct {
	object
	pointer string
}

func (s schemaNode) getChild(path ...any) schemaNode {
	var value any = s.object
	for _, step := range path {
		if index, ok := step.(int); ok {
			value = value.([]any)[index]
		} else {
			members, _ := value.(object)
			value = members[step.(string)]
		}
		s.pointer += fmt.Sprint("/", step)
	}
	s.object, _ = value.(object)
	return s
}

func (s schemaNode) getList(key string) []any {
	items, _ := s.object[key].([]any)
	return items
}

// listBranches lists the pointers of all anyOf and oneOf branches inside s.
func (s schemaNode) listBranches() (pointers []string) {
	if s.object == nil {
		return nil
	}
	for _, key := range []string{"anyOf", "oneOf", "allOf"} {
		for i := range s.getList(key) {
			if key != "allOf" {
				pointers = append(pointers, s.getChild(key, i).pointer)
			}
			pointers = append(pointers, s.getChild(key, i).listBranches()...)
		}
	}
	for name := range s.getChild("properties").object {
		pointers = append(pointers, s.getChild("properties", name).listBranches()...)
	}
	return slices.Concat(pointers, s.getChild("items").listBranches(), s.getChild("additionalProperties").listBranches())
}

func (b *builder) getDefinition(name string) schemaNode {
	return schemaNode{object: b.defs}.getChild(name)
}

// collectParts returns schema and the schemas that apply to the same value, one branch of each union.
func (b *builder) collectParts(schema schemaNode) []schemaNode {
	parts := []schemaNode{schema}
	if ref, ok := schema.object["$ref"].(string); ok {
		parts = append(parts, b.collectParts(b.getDefinition(strings.TrimPrefix(ref, "#/$defs/")))...)
	}
	for i := range schema.getList("allOf") {
		parts = append(parts, b.collectParts(schema.getChild("allOf", i))...)
	}
	for _, key := range []string{"anyOf", "oneOf"} {
		if branchCount := len(schema.getList(key)); branchCount > 0 {
			branch := schema.getChild(key, b.IntN(branchCount))
			b.usedBranches = append(b.usedBranches, branch.pointer)
			parts = append(parts, b.collectParts(branch)...)
		}
	}
	return parts
}

func (b *builder) buildValue(depth int, schemas ...schemaNode) any {
	const maxDepth, maxSize = 12, 300
	b.size++
	var parts []schemaNode
	merged := schemaNode{object: object{}}
	for _, schema := range schemas {
		parts = append(parts, b.collectParts(schema)...)
	}
	for _, part := range parts {
		maps.Copy(merged.object, part.object)
	}
	if value, ok := merged.object["const"]; ok {
		return value
	}
	if values := merged.getList("enum"); len(values) > 0 {
		return selectRandomItem(b.Rand, values...)
	}
	jsonType := merged.object["type"]
	if types := merged.getList("type"); len(types) > 0 {
		jsonType = selectRandomItem(b.Rand, append(slices.Clip(types), types[0])...)
	}
	switch {
	case depth > maxDepth || b.size > maxSize || jsonType == "null":
		return nil
	case jsonType == "object" || merged.object["properties"] != nil || merged.object["required"] != nil:
		return b.buildObject(depth, parts)
	case jsonType == "array":
		items := []any{}
		for range b.IntN(3) {
			items = append(items, b.buildValue(depth+1, collectChildren(parts, "items")...))
		}
		return items
	}
	return b.buildScalar(jsonType, merged.object)
}

func collectChildren(parts []schemaNode, path ...any) (children []schemaNode) {
	for _, part := range parts {
		if child := part.getChild(path...); child.object != nil {
			children = append(children, child)
		}
	}
	return children
}

func (b *builder) buildObject(depth int, parts []schemaNode) object {
	required := object{}
	for _, part := range parts {
		for name := range part.getChild("properties").object {
			required[name] = required[name] == true
		}
		for _, name := range part.getList("required") {
			required[name.(string)] = true
		}
	}
	members := object{}
	for _, name := range listSortedKeys(required) {
		if required[name] == true || b.IntN(depth+2) == 0 {
			members[name] = b.buildValue(depth+1, collectChildren(parts, "properties", name)...)
		}
	}
	if additionalSchemas := collectChildren(parts, "additionalProperties"); b.IntN(4) == 0 || additionalSchemas != nil && b.IntN(4) > 0 {
		members[selectRandomItem(b.Rand, "extra", "é\"\n")] = b.buildValue(depth+1, additionalSchemas...)
	}
	return members
}

func (b *builder) buildScalar(jsonType any, schema object) any {
	switch {
	case jsonType == "boolean":
		return b.IntN(2) == 0
	case jsonType == "integer":
		return selectRandomItem[json.Number](b.Rand, "0", "1", "1", "7", "-3", "65535", "9007199254740993")
	case jsonType == "number":
		return selectRandomItem[json.Number](b.Rand, "0", "1", "0.25", "-1.5")
	case jsonType != "string":
		return b.buildArbitraryValue()
	case schema["format"] == "uri":
		return "https://example.com/a?b#c"
	case schema["format"] == "date-time":
		return "2026-12-01T10:00:00.5+01:00"
	case schema["contentEncoding"] == "base64":
		return selectRandomItem(b.Rand, "", "aGk=")
	}
	return selectRandomItem(b.Rand, "a", "_custom", "line\n\"é\" \\ \U0001F600\u2028")
}

// buildArbitraryValue returns a value of any type, which often violates a constraint.
func (b *builder) buildArbitraryValue() any {
	return decodeJSON([]byte(selectRandomItem(b.Rand,
		`null`, `true`, `""`, `"not listed"`, `"`+strings.Repeat("é", 256)+`"`, `-1`, `0`, `2`, `1.5`, `70000`, `[]`, `[null]`, `[1]`, `{}`, `{"k":[0.1]}`,
	)))
}

// mutateValue returns v with one member or item changed, removed or added.
func (b *builder) mutateValue(v any) any {
	switch v := v.(type) {
	case object:
		v = maps.Clone(v)
		if len(v) == 0 || b.IntN(8) == 0 {
			v[selectRandomItem(b.Rand, "type", "sessionId", "requestId", "toolCallId", "data")] = selectRandomItem(b.Rand, "a", b.buildArbitraryValue())
		} else if name := selectRandomItem(b.Rand, listSortedKeys(v)...); b.IntN(5) == 0 {
			delete(v, name)
		} else if b.IntN(8) > 0 {
			v[name] = b.mutateValue(v[name])
		} else {
			v[name] = b.buildArbitraryValue()
		}
		return v
	case []any:
		if v = slices.Clone(v); len(v) > 0 && b.IntN(4) > 0 {
			v[0] = b.mutateValue(v[0])
			return v
		}
	}
	return b.buildArbitraryValue()
}
