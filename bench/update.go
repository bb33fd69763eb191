package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/acpgen/acpgen/schemas"
)

// sampleFix measures update --fix in a project in which useCount functions use a member
// that the new schema makes optional.
func sampleFix(useCount int) sampler {
	return func() (float64, error) {
		generator, buildErr := buildGenerator()
		directory, directoryErr := createDirectory()
		originalSchema := schemas.GetSchema(1, false).Data
		changedSchema, schemaErr := makeMembersOptional(originalSchema, "ReadTextFileResponse")
		err := cmp.Or(buildErr, directoryErr, schemaErr)
		if err != nil {
			return 0, err
		}
		source := []byte("package app\n\nimport \"app/generated/acpv1\"\n")
		for i := range useCount {
			source = fmt.Appendf(source, "\nfunc GetContent%d(r *acpv1.ReadTextFileResponse) string { return r.Content }\n", i)
		}
		for name, data := range map[string][]byte{"go.mod": []byte("module app\n\ngo 1.27\n"), "old.json": originalSchema, "new.json": changedSchema, "app.go": source} {
			err = cmp.Or(err, os.WriteFile(filepath.Join(directory, name), data, 0o666))
		}
		_, pinErr := timeCommand(directory, generator, "update", "--adapter=false", "--protocol", "1", "old.json")
		cost, fixErr := timeCommand(directory, generator, "update", "--fix", "--protocol", "1", "new.json")
		fixedSource, readErr := os.ReadFile(filepath.Join(directory, "app.go"))
		if err = cmp.Or(err, pinErr, fixErr, readErr); err == nil && bytes.Equal(fixedSource, source) {
			err = errors.New("update --fix did not change app.go")
		}
		return cost, err
	}
}

// makeMembersOptional returns schema without the required list of one definition.
func makeMembersOptional(schema []byte, definitionName string) ([]byte, error) {
	var decoded struct {
		Definitions map[string]json.RawMessage `json:"$defs"`
	}
	if err := json.Unmarshal(schema, &decoded); err != nil {
		return nil, err
	}
	definition := decoded.Definitions[definitionName]
	var members map[string]json.RawMessage
	if err := json.Unmarshal(definition, &members); err != nil {
		return nil, err
	}
	return bytes.Replace(schema, definition, bytes.Replace(definition, members["required"], []byte("[]"), 1), 1), nil
}
