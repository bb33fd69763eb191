package main

import (
	"strings"
	"testing"

	"github.com/acpgen/acpgen/emit"
	"github.com/acpgen/acpgen/internal/testutil"
	"github.com/acpgen/acpgen/schemas"
)

func TestNewRewritesTheScaffoldForAnotherSchema(t *testing.T) {
	t.Chdir(t.TempDir())
	renamedSchema := strings.NewReplacer(`"Implementation": {`, `"Program": {`, `/Implementation"`, `/Program"`).Replace(string(schemas.GetSchema(2, true).Data))
	testutil.WriteFiles(t, ".", emit.Files{"v2/schema.unstable.json": []byte(renamedSchema)})
	if status, stdout, stderr := runAcpgen(t, "new", "agent", "my-agent", "--schema", "v2/schema.unstable.json", "--unstable"); status != 0 || stderr != "" {
		t.Fatalf("exit status %d\n%s%s", status, stdout, stderr)
	}
	var sources string
	for name, source := range testutil.ReadFiles(t, "my-agent") {
		if !strings.Contains(name, "/") {
			sources += string(source)
		}
	}
	for text, expected := range map[string]bool{"acpv2.Program{": true, "acpv2.Implementation": false, "v2: acp-schemas/v2": true, "unstable: true": true} {
		if actual := strings.Contains(sources, text); actual != expected {
			t.Errorf("the project contains %q: %t, expected %t", text, actual, expected)
		}
	}
	t.Chdir("my-agent")
	if status, stdout, stderr := runAcpgen(t, "check", "--strict"); status != 0 {
		t.Errorf("acpgen check has exit status %d\n%s%s", status, stdout, stderr)
	}
}
