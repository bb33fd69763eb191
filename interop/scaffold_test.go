package interop

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/acpgen/acpgen/interop/harness"
)

// scaffolds holds the programs of acpgen new, and an MCP server.
type scaffolds struct{ agent, client, greeter string }

func TestScaffoldsInteroperateWithOtherPeers(t *testing.T) {
	harness.GetAcpxCommand(t) // skips the builds too
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	directory := t.TempDir()
	programs := scaffolds{filepath.Join(directory, "agent.exe"), filepath.Join(directory, "client.exe"), filepath.Join(directory, "greeter.exe")}
	acpgen, buildCommand := harness.BuildProgram(t, "../cmd/acpgen"), harness.Command{"go", "build", "-trimpath", "-o"}
	runWithInput(t, directory, "", acpgen.WithArgs("new", "agent", "my-agent"))
	runWithInput(t, directory, "", acpgen.WithArgs("new", "client", "my-client"))
	runWithInput(t, filepath.Join(directory, "my-agent"), "", buildCommand.WithArgs(programs.agent))
	runWithInput(t, filepath.Join(directory, "my-agent"), "", buildCommand.WithArgs(programs.greeter, "github.com/modelcontextprotocol/go-sdk/examples/server/hello"))
	runWithInput(t, filepath.Join(directory, "my-client"), "", buildCommand.WithArgs(programs.client))

	t.Run("TypeScript client", programs.testTypeScriptClient)
	t.Run("acpx", programs.testAcpx)
	t.Run("other agents", programs.testOtherAgents)
}

// runWithInput runs command with input as its stdin, and returns its stdout.
func runWithInput(t *testing.T, directory, input string, command harness.Command) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Stderr = directory, strings.NewReader(input), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s%s", command, err, out, &stderr)
	}
	return string(out)
}

func assertContainsInOrder(t *testing.T, actual string, expected ...string) {
	t.Helper()
	remainingText := actual
	for _, part := range expected {
		var isFound bool
		if _, remainingText, isFound = strings.Cut(remainingText, part); !isFound {
			t.Fatalf("%q is missing from:\n%s", part, actual)
		}
	}
}

func assertNoteEdited(t *testing.T, directory string) {
	t.Helper()
	if text, err := os.ReadFile(filepath.Join(directory, "note.txt")); string(text) != "goodbye\n" {
		t.Errorf("note.txt contains %q (error: %v)", text, err)
	}
}

var scaffoldPrompts = []string{"/write note.txt héllo", "/edit note.txt héllo => goodbye", `/call greeter__greet {"name": "Zoë"}`}

func (s scaffolds) testTypeScriptClient(t *testing.T) {
	for version, diffs := range map[int][2]string{1: {`diff "héllo\n"`, `diff "goodbye\n"`}, 2: {`diff "diff --git`, `\n-héllo\n+goodbye\n`}} {
		directory := t.TempDir()
		actual := runWithInput(t, directory, "", harness.GetNodeCommand(t, "peers/ts/prompts.js").WithArgs(strconv.Itoa(version), s.agent, s.greeter).WithArgs(scaffoldPrompts...))
		assertContainsInOrder(t, actual,
			"permission Edit note.txt?", diffs[0], "stop end_turn",
			"permission Edit note.txt?", diffs[1], "stop end_turn",
			"permission Call greet on the MCP server greeter?", "text Hi Zoë", "stop end_turn")
		assertNoteEdited(t, directory)
	}
}

func (s scaffolds) testAcpx(t *testing.T) {
	directory, output := t.TempDir(), ""
	config, _ := json.Marshal(map[string]any{"mcpServers": []any{map[string]string{"name": "greeter", "command": s.greeter}}})
	if err := os.WriteFile(filepath.Join(directory, ".acpxrc.json"), config, 0o666); err != nil {
		t.Fatal(err)
	}
	acpx := harness.GetAcpxCommand(t).WithArgs("--agent", fmt.Sprintf("'%s'", s.agent), "--format", "quiet")
	for _, prompt := range scaffoldPrompts {
		actual, stderr, err := harness.RunInDirectory(t, directory, acpx.WithArgs("--approve-all", "exec", prompt))
		if output += actual; err != nil {
			t.Fatalf("%s: %v\n%s%s", prompt, err, actual, stderr)
		}
	}
	// The agent reads the file through acpx, which then denies the edit and exits with a failure status.
	actual, _, _ := harness.RunInDirectory(t, directory, acpx.WithArgs("--approve-reads", "--non-interactive-permissions", "deny", "exec", "/write note.txt denied"))
	assertContainsInOrder(t, output+actual, "Wrote note.txt.", "Wrote note.txt.", "Hi Zoë", "did not allow")
	assertNoteEdited(t, directory)
}

func (s scaffolds) testOtherAgents(t *testing.T) {
	for _, agent := range []harness.Command{harness.GetPeerCommand(t, "ts", "agent", 1), harness.GetPeerCommand(t, "ts", "agent", 2)} {
		actual := runWithInput(t, t.TempDir(), "work\n1\n", harness.Command{s.client}.WithArgs(agent...))
		assertContainsInOrder(t, actual, "one;two 🙂;", "[permission]", "permission=allow;", "[completed]")
	}
}
