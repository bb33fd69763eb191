package interop

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/acpgen/acpgen/interop/harness"
)

// copySourceForVersion copies sourcePath to targetPath, and rewrites its v2 imports for version.
func copySourceForVersion(t *testing.T, sourcePath, targetPath string, version int) {
	t.Helper()
	source, err := os.ReadFile(sourcePath)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(targetPath), 0o777)
	}
	if err == nil {
		const importPath = "github.com/acpgen/acpgen/generated"
		err = os.WriteFile(targetPath, []byte(strings.NewReplacer(importPath+"/acpv2", fmt.Sprint("acpbindings/acpv", version), importPath, "acpbindings").Replace(string(source))), 0o666)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// TestPeersCallMCPToolsOverACP imports the MCP Go SDK, which the main module does not require. It
// builds in the module that acpgen creates, so it also tests that module's pinned versions.
func TestPeersCallMCPToolsOverACP(t *testing.T) {
	directory := t.TempDir()
	harness.RunCommand(t, harness.BuildProgram(t, "../cmd/acpgen").WithArgs("generate", "--unstable", "--adapter=false", "--with", "mcp", "--out", directory))
	for _, version := range []int{1, 2} {
		t.Run(fmt.Sprint("v", version), func(t *testing.T) {
			pkg, program := fmt.Sprintf("./acpv%d/acpmcp", version), fmt.Sprint("./peer", version)
			for _, name := range []string{"acpmcp_test.go", "example_test.go"} {
				copySourceForVersion(t, "../templates/_acpmcp/"+name, filepath.Join(directory, pkg, name), version)
			}
			harness.RunGoCommand(t, directory, "test", "-timeout=1m", pkg)

			tsPeer := harness.GetNodeCommand(t, "peers/ts/mcp.js").WithArgs(strconv.Itoa(version))
			goPeer := harness.Command{filepath.Join(directory, program+".exe")}
			copySourceForVersion(t, "testdata/mcp/main.go", filepath.Join(directory, program, "main.go"), version)
			harness.RunGoCommand(t, directory, "build", "-o", goPeer[0], program)
			for name, pair := range map[string][2]harness.Command{"Go client": {goPeer, tsPeer}, "Go agent": {tsPeer, goPeer}} {
				if actual, stderr := harness.RunCommand(t, pair[0].WithArgs("client").WithArgs(pair[1].WithArgs("agent")...)); actual != "half hi s1 t1\n" {
					t.Errorf("%s: actual %q\n%s", name, actual, stderr)
				}
			}
		})
	}
}
