package main

import (
	"encoding/json"
	"path/filepath"
	"testing"

	"github.com/invopop/jsonschema"
	"gopkg.in/yaml.v3"

	"github.com/acpgen/acpgen/emit"
	"github.com/acpgen/acpgen/internal/config"
	"github.com/acpgen/acpgen/internal/testutil"
	"github.com/acpgen/acpgen/loader"
	"github.com/acpgen/acpgen/schemas"
)

func buildEditorSchema(t *testing.T, prototype any) []byte {
	t.Helper()
	reflector := jsonschema.Reflector{FieldNameTag: "yaml", ExpandedStruct: true, Anonymous: true}
	data, err := json.MarshalIndent(reflector.Reflect(prototype), "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	return append(data, '\n')
}

func TestEditorSchemasAreCurrent(t *testing.T) {
	dir := filepath.Join(testutil.Root, "schemas")
	actual := emit.Files{"acpgen.schema.json": buildEditorSchema(t, config.Config{}), "overlay.schema.json": buildEditorSchema(t, loader.Overlay{})}
	actual["adapter.schema.json"] = buildEditorSchema(t, loader.AdapterRules{})
	if *update {
		testutil.WriteFiles(t, dir, actual)
		return
	}
	committedFiles := testutil.ReadFiles(t, dir)
	_, printedSchema, _ := runAcpgen(t, "config-schema")
	compareFiles(t, emit.Files{"acpgen.schema.json": []byte(printedSchema), "overlay.schema.json": committedFiles["overlay.schema.json"], "adapter.schema.json": committedFiles["adapter.schema.json"]}, actual)
	if t.Failed() {
		t.Log("run go test ./cmd/acpgen -update")
	}
}

func TestEditorSchemasValidateFiles(t *testing.T) {
	for _, c := range []struct {
		prototype any
		text      string
		isValid   bool
	}{
		{config.Config{}, "{v2: builtin, strict: true, names: {A: B}}", true},
		{config.Config{}, "unstabel: true", false},
		{config.Config{}, "names: {A: [B]}", false},
		{loader.Overlay{}, string(schemas.GetOverlay(1).Data), true},
		{loader.Overlay{}, string(schemas.GetOverlay(2).Data), true},
		{loader.AdapterRules{}, string(schemas.GetAdapterRules().Data), true},
		{loader.AdapterRules{}, "v1: [{elements: [A.b], action: ignore}]", false},
		{loader.Overlay{}, "capabilities: [{side: moon, path: a.b}]", false},
	} {
		schema, err := testutil.NewOracle(buildEditorSchema(t, c.prototype))
		if err != nil {
			t.Fatal(err)
		}
		var value any
		if err := yaml.Unmarshal([]byte(c.text), &value); err != nil {
			t.Fatal(err)
		}
		data, _ := json.Marshal(value)
		if err := schema.ValidateSubschema("", data); (err == nil) != c.isValid {
			t.Errorf("%.60q: expected isValid=%v, validation error: %v", c.text, c.isValid, err)
		}
	}
}
