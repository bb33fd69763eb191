package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/acpgen/acpgen/internal/config"
	"github.com/acpgen/acpgen/internal/gomod"
	"github.com/acpgen/acpgen/internal/pipeline"
	"github.com/acpgen/acpgen/schemas"
)

const generateCommand = "generate --out out"

func buildCommandTable() table {
	t := table{title: "Commands", baselineTitle: "`gofmt -l` of the output"}
	for _, arguments := range []string{"", " --unstable", " --v1 ../x1.json --v2 ../v2.json"} {
		name := "`acpgen generate" + arguments + "`"
		if strings.Contains(arguments, ".json") {
			name = "`acpgen generate`, schemas that are not built in"
		}
		line := generateCommand + arguments
		t.rows = append(t.rows, row{name: name, subject: sampleCommands(line), baseline: sampleCommands(line, "gofmt -l out"), target: 2, roundCount: 3})
	}
	t.rows = append(t.rows,
		row{name: "`acpgen check`", subject: sampleCommands(generateCommand, "check --out out"), roundCount: 3},
		row{name: "`acpgen diff`", subject: sampleCommands("diff --protocol 1 ../x1.json ../x1.json"), roundCount: 3},
		row{name: "`acpgen docs`", subject: sampleCommands("docs --out site"), roundCount: 3},
		row{name: "`acpgen new agent`", subject: sampleCommands("new agent my-agent"), roundCount: 3},
		row{name: "`acpgen update --fix`, 10 uses", subject: sampleFix(10), roundCount: 1},
		row{name: "`acpgen update --fix`, 10,000 uses", subject: sampleFix(10_000), roundCount: 1},
	)
	return t
}

// sampleCommands runs lines in a new directory, and times the last line. A line holds the
// arguments of acpgen, unless it starts with gofmt.
func sampleCommands(lines ...string) sampler {
	return func() (cost float64, err error) {
		program, buildErr := buildGenerator()
		root, schemaErr := writeSchemas()
		directory, err := os.MkdirTemp(root, "run")
		if err = cmp.Or(buildErr, schemaErr, err); err != nil {
			return 0, err
		}
		defer os.RemoveAll(directory)
		for _, line := range lines {
			args := strings.Fields(line)
			if args[0] != "gofmt" {
				args = append([]string{program}, args...)
			}
			if cost, err = timeCommand(directory, args[0], args[1:]...); err != nil {
				break
			}
		}
		return cost, err
	}
}

func newGenerateOperation(schema string) func() error {
	return func() error {
		root, err := writeSchemas()
		if err != nil {
			return err
		}
		project, err := pipeline.LoadProject(&config.Config{V1: filepath.Join(root, schema)})
		if err == nil {
			_, err = project.GenerateTree(gomod.Target{ImportPath: "m"})
		}
		return err
	}
}

// writeSchemas writes the v1 schema as x1.json, and ten renamed copies of its
// definitions and methods as x10.json. It returns their directory, which
// also has the v2 schema as v2.json.
var writeSchemas = sync.OnceValues(func() (string, error) {
	root, err := getWorkspace()
	originalSchema := schemas.GetSchema(1, false).Data
	var schema map[string]json.RawMessage
	var definitions map[string]json.RawMessage
	if err = cmp.Or(err, json.Unmarshal(originalSchema, &schema), json.Unmarshal(schema["$defs"], &definitions)); err != nil {
		return "", err
	}
	namePrefixPattern := regexp.MustCompile(`("#/\$defs/|"x-method": ")`)
	for name, def := range maps.Clone(definitions) {
		for suffix := range strings.FieldsSeq("B C D E F G H I J") {
			definitions["Copy"+suffix+name] = namePrefixPattern.ReplaceAll(def, []byte("${1}Copy"+suffix))
		}
	}
	schema["$defs"], err = json.Marshal(definitions)
	scaledSchema, marshalErr := json.MarshalIndent(schema, "", "  ")
	// A changed description prevents the files from being recognized as the built-in schemas.
	for name, data := range map[string][]byte{"x1.json": originalSchema, "x10.json": scaledSchema, "v2.json": schemas.GetSchema(2, false).Data} {
		data = bytes.Replace(data, []byte(`"description": "`), []byte(`"description": "Revised. `), 1)
		err = cmp.Or(err, os.WriteFile(filepath.Join(root, name), data, 0o666))
	}
	return root, cmp.Or(err, marshalErr)
})
