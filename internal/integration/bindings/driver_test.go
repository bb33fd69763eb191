package bindings

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/acpgen/acpgen/emit"
	emitgo "github.com/acpgen/acpgen/emit/go"
	"github.com/acpgen/acpgen/internal/gomod"
	"github.com/acpgen/acpgen/internal/testutil"
	"github.com/acpgen/acpgen/model"
	"github.com/acpgen/acpgen/templates"
)

const driverModule = "example.com/driver"

type testCase struct {
	Definition string
	Input      json.RawMessage
	isMutant   bool
}

// testResult mirrors the type in testdata/driver.
type testResult struct {
	Output                       json.RawMessage
	Error, Invalid               string
	Dropped, Validated, Panicked bool
}

// buildDriver compiles the bindings of all protocols into one program, and
// returns a function that runs testCases on the protocol at an index.
func buildDriver(t *testing.T, protocols []*model.Protocol) func(*testing.T, int, []testCase) []testResult {
	t.Helper()
	dir := t.TempDir()
	testutil.WriteFiles(t, dir, gomod.BuildStarterFiles(driverModule))
	testutil.WriteFiles(t, dir, testutil.ReadFiles(t, "testdata/driver"))
	files, err := emit.CollectFiles(templates.Runtime, func(directory string) (emit.Files, error) {
		return emitgo.CopyPackage(templates.Package{Directory: directory}, driverModule)
	})
	testutil.RequireNoError(t, err)
	imports, entries := fmt.Sprintf("import %q\n", driverModule+"/acpjson"), ""
	for i, p := range protocols {
		bindings, err := emitgo.EmitBindings(p, driverModule)
		if err != nil {
			t.Fatal(err)
		}
		for name, data := range bindings {
			files[fmt.Sprintf("p%d/%s", i, name)] = data
		}
		imports += fmt.Sprintf("import p%d \"%s/p%[1]d/%[3]s\"\n", i, driverModule, p.GetPackageName())
		for _, def := range p.Types {
			if def.Definition {
				entries += fmt.Sprintf("%q: %s,\n", fmt.Sprint(i, " ", def.ID), formatCodecExpression(fmt.Sprint("p", i), def.ResolveAliases()))
			}
		}
	}
	testutil.WriteFiles(t, dir, files)
	testutil.WriteFiles(t, dir, emit.Files{"codecs.go": []byte("package main\n" + imports + "var codecs = map[string]codec{\n" + entries + "}\n")})
	program := filepath.Join(dir, "driver.exe")
	testutil.RunGo(t, dir, "build", "-gcflags=./...=-N -l", "-ldflags=-w", "-o", program)

	return func(t *testing.T, protocol int, testCases []testCase) (results []testResult) {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), program, fmt.Sprint(protocol))
		cmd.Stdin, cmd.Stderr = bytes.NewReader(encodeJSON(testCases)), os.Stderr
		out, err := cmd.Output()
		if err == nil {
			err = json.Unmarshal(out, &results)
		}
		if err != nil {
			t.Fatal(err)
		}
		return results
	}
}

func formatCodecExpression(pkg string, t *model.Type) string {
	switch t.Kind {
	case model.Union:
		return fmt.Sprintf("newUnionCodec(%s.Unmarshal%s)", pkg, t.GoName)
	case model.Struct, model.List, model.Map:
		return fmt.Sprintf("newLenientCodec[%s.%s](acpjson.Unmarshal)", pkg, t.GoName)
	}
	return fmt.Sprintf("decodeStandard[%s.%s]", pkg, t.GoName)
}

func encodeJSON(v any) json.RawMessage {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return data
}

func decodeJSON(data []byte) (v any) {
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.UseNumber()
	if err := dec.Decode(&v); err != nil {
		panic(err)
	}
	return v
}
