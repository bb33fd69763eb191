package main

import (
	"strings"
	"testing"

	"github.com/acpgen/acpgen/emit"
	"github.com/acpgen/acpgen/internal/gomod"
	"github.com/acpgen/acpgen/internal/testutil"
)

func TestStubsToleratesCompileErrors(t *testing.T) {
	t.Chdir(t.TempDir())
	if status, _, stderr := runAcpgen(t, "stubs"); status != 2 || !strings.Contains(stderr, "no go.mod") {
		t.Errorf("outside a module: status %d, %s", status, stderr)
	}
	testutil.WriteFiles(t, ".", gomod.BuildStarterFiles("m"))
	testutil.WriteFiles(t, "cmd", emit.Files{
		"main.go": []byte("\ufeffpackage main\r\n" + `
import (
	"m/generated/acpv2"
	"m/missing"
)

func main() {
	var c acpv2.Client
	c.SessionUpdate = notYetWritten
	c.Misspelt = missing.Handler
	(&c).ElicitationCreate = 5
}`),
		"half.go": []byte("package main\n\nfunc half() { return x.(\n"),
	})
	runAcpgen(t, "generate", "--v2", "builtin")
	t.Chdir("cmd")
	status, stdout, stderr := runAcpgen(t, "stubs", "--all")
	const expected = `Wrote auth_status_update_handler.go. Once it works, set AuthStatusUpdate: handleAuthStatusUpdate
Wrote elicitation_complete_handler.go. Once it works, set ElicitationComplete: handleElicitationComplete
Wrote session_request_permission_handler.go. Once it works, set SessionRequestPermission: handleSessionRequestPermission
`
	if status != 0 || stdout != expected || !strings.Contains(stderr, "may hide handlers") {
		t.Errorf("status %d\n%s%s", status, stdout, stderr)
	}
}
