package main

import (
	"path/filepath"
	"testing"

	"github.com/acpgen/acpgen/internal/gomod"
	"github.com/acpgen/acpgen/internal/testutil"
)

func TestExtensionValuesRoundTrip(t *testing.T) {
	inputs := testutil.ReadFiles(t, filepath.Join(testutil.Root, "golden", "extension"))
	program := testutil.ReadFiles(t, "testdata/extension")
	dir := t.TempDir()
	t.Chdir(dir)
	testutil.WriteFiles(t, ".", gomod.BuildStarterFiles(goldenModule))
	testutil.WriteFiles(t, ".", inputs)
	testutil.WriteFiles(t, ".", program)
	if status, _, stderr := runAcpgen(t, "generate", "--v2", "builtin"); status != 0 {
		t.Fatal(stderr)
	}
	const expected = `progress 50
{"hits":[{"type":"text","text":"needle"}]}
25 true <nil>
{"sessionId":"","prompt":[],"_meta":{"acme.dev/cost":{"cents":25}}}
false false
false true
true
`
	if actual := testutil.RunGo(t, dir, "run", "."); actual != expected {
		t.Errorf("actual:\n%sexpected:\n%s", actual, expected)
	}
}
