package realagent

import (
	"encoding/json/v2"
	"errors"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/acpgen/acpgen/interop/harness"
	"github.com/acpgen/acpgen/interop/modelserver"
)

// TestHeadlessClientRunsAndResumesSession runs the scaffolded client with each agent's newest
// protocol version: one turn with an edit and a command, and one in a new process that resumes.
func TestHeadlessClientRunsAndResumesSession(t *testing.T) {
	RunInNamespace(t, buildScaffoldedClient, func(t *testing.T, programDirectory string) {
		for _, agent := range Agents {
			t.Run(agent.Name, func(t *testing.T) {
				t.Parallel()
				version := agent.Versions[len(agent.Versions)-1]
				installation := agent.CreateInstallation(t, version)
				runClient := func(expectedStatus int, flags ...string) (stdout, stderr string) {
					client := harness.Command{filepath.Join(programDirectory, "client"), "-agent-version", strconv.Itoa(version)}
					stdout, stderr, err := harness.RunInDirectory(t, installation.WorkingDirectory, client.WithArgs(flags...).WithArgs(installation.Command...))
					if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == expectedStatus {
						return stdout, stderr
					}
					if err != nil || expectedStatus != 0 {
						t.Fatalf("%q: %v\nstdout:\n%s\nstderr:\n%s", flags, err, stdout, stderr)
					}
					return stdout, stderr
				}
				notePath := enqueueWorkTurn(t, agent, installation)
				stdout, stderr := runClient(0, "-prompt", "marker-17", "-allow", "read,edit,execute")
				checkNoteEdited(t, notePath)
				if stdout != "Reading it.\nEditing it.\nRunning it.\nFinished.\n" || !strings.Contains(stderr, "| "+commandOutput) {
					t.Errorf("stdout:\n%s\nstderr:\n%s", stdout, stderr)
				}

				_, sessionID, _ := strings.Cut(stderr, "[session] ")
				sessionID, _, _ = strings.Cut(sessionID, "\n")
				// Without -allow, the edit is denied. Codex then ends the turn as cancelled.
				installation.Model.EnqueueReplies(modelserver.Reply{ToolCalls: []modelserver.ToolCall{agent.MakeEditCall(notePath, "new", "denied")}})
				stdout, stderr = runClient(map[*Agent]int{Codex: 130}[agent], "-prompt", "continue", "-resume", sessionID, "-json")
				checkNoteEdited(t, notePath)
				lines := strings.Split(strings.TrimSpace(stdout), "\n")
				var result map[string]string
				requireNoError(t, "decode the last line", json.Unmarshal([]byte(lines[len(lines)-1]), &result))
				if result["sessionId"] != sessionID || !strings.Contains(stderr, "[denied]") {
					t.Errorf("stdout:\n%s\nstderr:\n%s", stdout, stderr)
				}
				if requests := installation.Model.GetRequests(); !strings.Contains(requests[len(requests)-1].Body, "marker-17") {
					t.Error("the model request of the resumed session lacks the first prompt")
				}
			})
		}
	})
}

func buildScaffoldedClient(t *testing.T, programDirectory string) {
	t.Helper()
	project := filepath.Join(t.TempDir(), "my-client")
	harness.RunGoCommand(t, "../..", "run", "./cmd/acpgen", "new", "client", project)
	harness.RunGoCommand(t, project, "build", "-o", filepath.Join(programDirectory, "client"))
}
