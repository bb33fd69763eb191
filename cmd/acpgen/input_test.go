package main

import (
	"bytes"
	"encoding/json"
	"os"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/acpgen/acpgen/emit"
	"github.com/acpgen/acpgen/internal/input"
	"github.com/acpgen/acpgen/internal/testutil"
	"github.com/acpgen/acpgen/schemas"
)

func TestSchemaEncodingDoesNotAffectOutput(t *testing.T) {
	t.Chdir(t.TempDir())
	originalSchema := schemas.GetSchema(1, false).Data
	var compactSchema, tabIndentedSchema bytes.Buffer
	_ = json.Compact(&compactSchema, originalSchema)
	_ = json.Indent(&tabIndentedSchema, originalSchema, "", "\t")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(originalSchema)
	files := emit.Files{
		"one-line.json": compactSchema.Bytes(), "utf16.json": utf16,
		"floats.json":        regexp.MustCompile(`(?m)(": -?\d+)(,?)$`).ReplaceAll(originalSchema, []byte("$1.0$2")),
		"bom-crlf-tabs.json": append([]byte("\ufeff"), bytes.ReplaceAll(tabIndentedSchema.Bytes(), []byte("\n"), []byte("\r\n"))...),
	}
	testutil.WriteFiles(t, ".", files)
	requireSuccess(t, "generate", "--v1", "builtin")
	for name := range files {
		requireSuccess(t, "check", "--strict", "--v1", name)
	}
}

func requireSuccess(t *testing.T, args ...string) {
	t.Helper()
	if status, stdout, stderr := runAcpgen(t, args...); status != 0 || stderr != "" {
		t.Errorf("%q: exit %d\n%s%s", args, status, stdout, stderr)
	}
}

func TestInvalidInputIsRejected(t *testing.T) {
	t.Chdir(t.TempDir())
	testutil.WriteFiles(t, ".", emit.Files{
		"v1": schemas.GetSchema(1, false).Data, "v1u": schemas.GetSchema(1, true).Data,
		"v2": schemas.GetSchema(2, false).Data, "v2u": schemas.GetSchema(2, true).Data,
		"big": make([]byte, input.MaxSize+1), "escape": []byte(`{"$defs":{"\u001b[2J":{"x-method":1}}}`),
	})
	for args, expected := range map[string]string{
		"--v1 v2": "use --v2", "--v1 v2u": "use --v2", "--v2 v1": "use --v1", "--v2 v1u": "use --v1",
		"--v1 big": "big: file is larger than the limit of 32 MiB", "--config big": "limit of 32 MiB",
		"--v1 escape": `/$defs/\x1b[2J/x-method`,
	} {
		status, _, stderr := runAcpgen(t, strings.Fields("generate "+args)...)
		if status != 2 || !strings.Contains(stderr, expected) || strings.Count(stderr, "\n") != 1 {
			t.Errorf("%s: exit %d, %q; expected %q", args, status, stderr, expected)
		}
	}
	if _, err := os.Stat("generated"); err == nil {
		t.Error("a failed command created the output directory")
	}
}
