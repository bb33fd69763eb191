package interop

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/acpgen/acpgen/interop/harness"
)

func TestMain(m *testing.M) { harness.RunTests(m) }

// getExpectedTranscript returns the output of a client of the given protocol version.
func getExpectedTranscript(version int) string {
	resultLines := "permission=allow;\nname=Zoë;\nfile=héllo;\nterminal=ran;\necho=ping;\n"
	if version == 2 {
		resultLines = "permission=allow;\nname=Zoë;\necho=ping;\n"
	}
	return "echo pong\n" +
		"one;\ntwo 🙂;\ntool pending\n" + resultLines + "tool completed\nstop end_turn\n" +
		"stop cancelled\n" +
		"replayed one;two 🙂;" + strings.ReplaceAll(resultLines, "\n", "") + "\n" +
		"resumed\n"
}

func TestPeersRunScenario(t *testing.T) {
	for _, c := range []struct {
		version       int
		client, agent string
	}{
		{1, "ts", "acpgen"}, {1, "acpgen", "ts"},
		{2, "ts", "acpgen"}, {2, "acpgen", "ts"},
		{1, "coder", "acpgen"}, {1, "acpgen", "coder"},
	} {
		t.Run(fmt.Sprintf("v%d %s client, %s agent", c.version, c.client, c.agent), func(t *testing.T) {
			agent := harness.GetPeerCommand(t, c.agent, "agent", c.version)
			if c.agent == "acpgen" {
				agent = harness.GetPeerCommand(t, c.agent, "agent", 0)
			}
			actual, stderr := harness.RunCommand(t, harness.GetPeerCommand(t, c.client, "client", c.version).WithArgs(agent...))
			if expected := getExpectedTranscript(c.version); actual != expected || strings.Contains(stderr, "acp: ") {
				t.Errorf("actual:\n%s\nexpected:\n%s\nstderr:\n%s", actual, expected, stderr)
			}
		})
	}
}

func TestV2ClientRejectsV1Agents(t *testing.T) {
	for _, name := range []string{"ts", "coder"} {
		t.Run(name, func(t *testing.T) {
			_, stderr, err := harness.RunInDirectory(t, t.TempDir(), harness.GetPeerCommand(t, "acpgen", "client", 2).WithArgs(harness.GetPeerCommand(t, name, "agent", 1)...))
			if err == nil || !strings.Contains(stderr, "the agent selected protocol version 1") {
				t.Errorf("actual %v: %s", err, stderr)
			}
		})
	}
}

func TestAcpxRunsScenario(t *testing.T) {
	directory, agent := t.TempDir(), harness.GetPeerCommand(t, "acpgen", "agent", 0)
	acpx := harness.GetAcpxCommand(t).WithArgs("--agent", fmt.Sprintf("'%s' agent 0", agent[0]), "--approve-all", "--format", "quiet", "exec", "work")
	actual, stderr, err := harness.RunInDirectory(t, directory, acpx)
	for _, expected := range []string{"one;two 🙂;permission=allow;", "file=héllo;terminal=ran;echo=unsupported;"} {
		if err != nil || !strings.Contains(actual, expected) {
			t.Errorf("actual %v and %q, which lacks %q\n%s", err, actual, expected, stderr)
		}
	}
	if note, err := os.ReadFile(filepath.Join(directory, "note.txt")); string(note) != "héllo" {
		t.Errorf("note.txt contains %q (error: %v)", note, err)
	}
}
