package interop

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/acpgen/acpgen/interop/harness"
)

func TestBridgeConnectsOfficialPeers(t *testing.T) {
	for version, expectedDiff := range map[int]string{1: "- modify `", 2: `note.txt\n@@ -1 +1 @@\n-a\n+b\n`} {
		t.Run(fmt.Sprintf("v%d client", version), func(t *testing.T) {
			trace := filepath.Join(t.TempDir(), "trace")
			bridge := harness.BuildProgram(t, "../cmd/acpbridge").WithArgs("--trace", trace, "--").WithArgs(harness.GetPeerCommand(t, "ts", "agent", 3-version)...)
			actual, stderr := harness.RunCommand(t, harness.GetPeerCommand(t, "ts", "client", version).WithArgs(bridge...))
			// The bridge forwards no file or terminal methods, so both clients print the v2 transcript.
			expected := getExpectedTranscript(2)
			hangToolLine := map[int]string{1: "tool pending\n", 2: "tool cancelled\n"}[version] // the tool call of the "hang" prompt
			if actual = strings.Replace(actual, "stop end_turn\n"+hangToolLine, "stop end_turn\n", 1); actual != expected {
				t.Errorf("actual:\n%s\nexpected:\n%s\nstderr:\n%s", actual, expected, stderr)
			}
			if traceText, err := os.ReadFile(trace); !strings.Contains(string(traceText), expectedDiff) || !strings.Contains(stderr, "code=diff-as-") {
				t.Errorf("the diff is missing (%v):\n%s\nstderr:\n%s", err, traceText, stderr)
			}
		})
	}
}

func TestAcpxConnectsToV2AgentThroughBridge(t *testing.T) {
	bridge := harness.BuildProgram(t, "../cmd/acpbridge").WithArgs("--").WithArgs(harness.GetPeerCommand(t, "ts", "agent", 2)...)
	actual, stderr := harness.RunCommand(t, harness.GetAcpxCommand(t).WithArgs("--agent", "'"+strings.Join(bridge, "' '")+"'", "--approve-all", "--format", "quiet", "exec", "work"))
	if expected := "one;two 🙂;permission=allow;"; !strings.Contains(actual, expected) {
		t.Errorf("actual %q, which lacks %q\n%s", actual, expected, stderr)
	}
}
