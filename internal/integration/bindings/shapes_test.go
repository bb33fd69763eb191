package bindings

import (
	"errors"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime/debug"
	"testing"

	emitgo "github.com/acpgen/acpgen/emit/go"
	"github.com/acpgen/acpgen/internal/input"
	"github.com/acpgen/acpgen/internal/testutil"
	"github.com/acpgen/acpgen/loader"
	"github.com/acpgen/acpgen/model"
)

// schemaGenerator generates valid JSON Schema of shapes that are in no release.
type schemaGenerator struct{ *rand.Rand }

var definitionNames = []string{"A", "B", "AX", "C"}

func generateSchema(r *rand.Rand) []byte {
	defs := object{"PingNotification": object{"x-method": "ping", "x-side": "agent", "type": "object"}}
	for _, name := range definitionNames {
		defs[name] = schemaGenerator{r}.generateNode(0)
	}
	return encodeJSON(object{"$defs": defs})
}

func (s schemaGenerator) selectLiteral(choices ...string) any {
	return decodeJSON([]byte(selectRandomItem(s.Rand, choices...)))
}

func (s schemaGenerator) generateRef() object {
	return object{"$ref": "#/$defs/" + selectRandomItem(s.Rand, definitionNames...)}
}

func (s schemaGenerator) generateNode(depth int) object {
	switch choice := s.IntN(10 + 8*depth); choice {
	case 0, 1, 2:
		return s.generateObject(depth)
	case 3:
		return object{"type": "array", "items": s.generateNode(depth + 1), "maxItems": 1 + s.IntN(2)}
	case 4:
		return object{"type": "object", "additionalProperties": s.generateNode(depth + 1)}
	case 5:
		return object{selectRandomItem(s.Rand, "anyOf", "anyOf", "allOf"): []any{s.generateNode(depth + 1), s.generateNode(depth + 1)}}
	case 6, 7:
		return s.generateTaggedUnion(depth)
	case 8:
		return object{"anyOf": []any{s.generateNode(depth + 1), object{"type": "null"}}}
	default:
		if choice%3 == 1 {
			return s.generateRef()
		}
	}
	return s.selectLiteral(
		`{}`, `{"type":"null"}`, `{"type":"string"}`, `{"type":"string","minLength":1}`, `{"type":["string","null"],"pattern":"^a"}`,
		`{"type":"boolean"}`, `{"type":"number","maximum":1}`, `{"type":"integer","format":"uint16"}`, `{"type":["integer","string"]}`,
		`{"type":"array"}`, `{"type":"object"}`, `{"enum":["x","y"]}`, `{"enum":[1,-2]}`, `{"enum":["x",null]}`, `{"const":"x"}`,
		`{"const":true}`, `{"const":null}`, `{"anyOf":[{"const":"x"},{"type":"string"}]}`, `{"type":["array","null"],"minItems":1}`,
	).(object)
}

func (s schemaGenerator) generateObject(depth int) object {
	properties, required := object{}, []any{}
	for _, name := range []string{"p", "q", "r"} {
		if s.IntN(2) == 0 {
			continue
		}
		member := s.generateNode(depth + 1)
		if s.IntN(3) == 0 {
			hint := selectRandomItem(s.Rand, "x-deserialize-default-on-error", "x-deserialize-default-on-null", "x-deserialize-skip-invalid-items")
			member[hint] = hint != "x-deserialize-default-on-null" || member["type"] == "array" // a valid null would not round-trip
		}
		if s.IntN(4) == 0 {
			member["x-deserialize-default-on-error"] = true
			member["default"] = s.selectLiteral(`"x"`, `1`, `true`, `[]`, `[1]`, `{}`, `{"p":"x"}`, `{"type":"x"}`, `{"type":"unrecognized"}`, `null`)
		}
		if properties[name] = member; s.IntN(2) == 0 {
			required = append(required, name)
		}
	}
	schema := object{"type": "object", "properties": properties, "required": required}
	switch s.IntN(14) {
	case 0, 1:
		schema["allOf"] = []any{s.generateRef()}
	case 2:
		maps.Copy(schema, s.generateTaggedUnion(depth+1))
	case 3:
		schema["additionalProperties"] = false
	case 4:
		schema["type"] = []any{"object", "null"}
	case 5:
		schema["if"] = s.selectLiteral(`{"properties":{"p":{"const":"x"}},"required":["p"]}`, `{"properties":{"p":{"type":"string"}},"required":["p"]}`)
		schema["then"] = object{"required": []any{"q"}}
	}
	return schema
}

func (s schemaGenerator) generateTaggedUnion(depth int) object {
	tag, branches := selectRandomItem(s.Rand, "type", "type", "kind"), []any{}
	for _, value := range []string{"x", "y", "z"}[:1+s.IntN(3)] {
		branch := s.generateObject(depth + 1)
		if s.IntN(2) == 0 {
			branch = object{"type": "object", "properties": object{}, "required": []any{}, "allOf": []any{s.generateRef()}}
		}
		if s.IntN(6) > 0 {
			branch["properties"].(object)[tag] = object{"type": "string", "const": value}
			if s.IntN(10) > 0 {
				branch["required"] = append(branch["required"].([]any), tag)
			}
		}
		branches = append(branches, branch)
	}
	return object{selectRandomItem(s.Rand, "anyOf", "oneOf"): branches}
}

// checkSchemaCompiles fails unless a schema is rejected with a line number, or generates Go that type-checks.
func checkSchemaCompiles(t *testing.T, schema []byte) {
	t.Helper()
	defer func() {
		if panicValue := recover(); panicValue != nil {
			t.Errorf("panic: %v\n%s\n%s", panicValue, debug.Stack(), schema)
		}
	}()
	protocol, _, err := loader.LoadProtocol(loader.Input{Version: 1, Schema: input.File{Name: "schema.json", Data: schema}})
	if err == nil {
		files, emitErr := emitgo.EmitBindings(protocol, driverModule)
		if err = emitErr; err == nil {
			err = testutil.TypeCheckFiles(files, driverModule)
		}
	}
	if diagnostic, ok := errors.AsType[*model.Diagnostic](err); err != nil && (!ok || diagnostic.Pos.Line == 0) {
		t.Errorf("%.300v\n%s", err, schema)
	}
}

func TestRandomShapesCompile(t *testing.T) {
	t.Parallel()
	for i := range *shapeCount {
		checkSchemaCompiles(t, generateSchema(rand.New(rand.NewPCG(*seed, uint64(i)))))
	}
}

func FuzzLoad(f *testing.F) {
	names, _ := filepath.Glob(filepath.Join(testutil.Root, "golden", "*", "schema.json"))
	for _, name := range names {
		schema, err := os.ReadFile(name)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(schema)
	}
	f.Fuzz(checkSchemaCompiles)
}
