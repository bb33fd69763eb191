package realagent

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/interop/harness"
	"github.com/acpgen/acpgen/interop/modelserver"
)

const (
	// blockedText is the text of a reply that never finishes. The client then sends session/cancel.
	blockedText = "Blocked."
	// failingCommand prints commandOutput, which does not occur in the command itself.
	failingCommand = `printf 'output-%s\n' 42 && exit 3`
	commandOutput  = "output-42"
	scriptTimeout  = 5 * time.Minute
)

// sessionView is the state that a client displays, in a form that both protocol versions share.
type sessionView struct {
	Text      string
	ToolCalls []toolCallView
}

type toolCallView struct {
	Kind, Status string
	ChangedFiles []string
	// TerminalOutput is the text content of a command that has no terminal.
	TerminalOutput string
}

// testClient is a client on the plain bindings that allows every tool call.
type testClient interface {
	// runTurn returns the stop reason.
	runTurn(ctx context.Context, prompt string) (string, error)
	setModel(ctx context.Context, model string) error
	// replaySession discards the view, and rebuilds it from the agent's history.
	replaySession(ctx context.Context) error
	getView() sessionView
	// getPermissionCount returns the number of permission requests received.
	getPermissionCount() int
}

// scriptResult holds the values that must be equal for a bridged client and a direct client.
type scriptResult struct {
	StopReasons            []string
	LiveView, ReplayedView sessionView
	ModelAfterSelection    string
}

// selectedModels has, for each agent, a model option other than its default.
var selectedModels = map[*Agent]string{Claude: "haiku", Codex: "gpt-6.2-sol", Gemini: "gemini-3.8-flash"}

// TestBridgedClientMatchesDirectClient runs one script twice for each client version:
// through acpbridge with the agent in the other version, and directly.
func TestBridgedClientMatchesDirectClient(t *testing.T) {
	RunInNamespace(t, buildBridge, func(t *testing.T, programDirectory string) {
		for _, agent := range Agents {
			for _, agentVersion := range agent.Versions {
				clientVersion := 3 - agentVersion
				t.Run(fmt.Sprintf("%s_v%d_client", agent.Name, clientVersion), func(t *testing.T) {
					t.Parallel()
					bridge := harness.Command{filepath.Join(programDirectory, "acpbridge"), "--agent-version", strconv.Itoa(agentVersion), "--"}
					bridgedResult := runScript(t, agent, agentVersion, clientVersion, bridge)
					directVersion := min(clientVersion, slices.Max(agent.Versions))
					directResult := runScript(t, agent, directVersion, directVersion, nil)
					if agent == Gemini {
						// The bridge replays its own record, which is more complete than Gemini CLI's.
						directResult.ReplayedView = directResult.LiveView
					}
					if agent == Codex && agentVersion == 1 {
						// The bridge's record has the cancelled text, which Codex does not store.
						if expected := strings.Replace(directResult.LiveView.Text, blockedText, "", 1); directResult.ReplayedView.Text != expected {
							t.Errorf("Codex replays %q, expected %q", directResult.ReplayedView.Text, expected)
						}
						directResult.ReplayedView.Text = directResult.LiveView.Text
					}
					if !reflect.DeepEqual(bridgedResult, directResult) {
						t.Errorf("the results differ\nbridged: %+q\ndirect:  %+q", bridgedResult, directResult)
					}
				})
			}
		}
	})
}

func buildBridge(t *testing.T, programDirectory string) {
	t.Helper()
	harness.RunGoCommand(t, "../..", "build", "-o", programDirectory, "./cmd/acpbridge")
}

var lossPattern = regexp.MustCompile(`code=(\S+) element=(\S+)`)

func runScript(t *testing.T, agent *Agent, agentVersion, clientVersion int, wrapper harness.Command) scriptResult {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), scriptTimeout)
	defer cancel()
	manual, err := os.ReadFile("../../docs/real-agents.md")
	requireNoError(t, "read the list of losses", err)
	installation := agent.CreateInstallation(t, agentVersion)
	command := wrapper.WithArgs(installation.Command...)
	cmd, stderr := exec.Command(command[0], command[1:]...), new(strings.Builder)
	cmd.Dir, cmd.Stderr = installation.WorkingDirectory, stderr
	process, err := acp.Start(cmd)
	requireNoError(t, "start the agent", err)
	defer func() {
		_ = process.Close() // the connection may have closed it
		for _, match := range lossPattern.FindAllStringSubmatch(stderr.String(), -1) {
			if !strings.Contains(string(manual), "| `"+match[1]+"` |") {
				t.Errorf("docs/real-agents.md does not list the loss %s of %s", match[1], match[2])
			}
		}
		if t.Failed() {
			t.Logf("stderr with a v%d client:\n%s", clientVersion, stderr)
		}
	}()
	connectClient := map[int]func(context.Context, acp.Transport, string) (testClient, error){1: connectV1, 2: connectV2}[clientVersion]
	client, err := connectClient(ctx, process, installation.WorkingDirectory)
	requireNoError(t, "open a session", err)

	var result scriptResult
	runTurn := func(prompt string) {
		stopReason, err := client.runTurn(ctx, prompt)
		requireNoError(t, "prompt "+prompt, err)
		result.StopReasons = append(result.StopReasons, stopReason)
	}
	notePath := enqueueWorkTurn(t, agent, installation)
	runTurn("work")
	checkWorkTurn(t, agent, client, notePath)

	installation.Model.EnqueueReplies(modelserver.Reply{Text: blockedText, BlockUntilCancelled: true})
	runTurn("block")

	requireNoError(t, "set the model", client.setModel(ctx, selectedModels[agent]))
	// Codex uses one reply to compact the history before it changes the model.
	installation.Model.EnqueueReplies(slices.Repeat([]modelserver.Reply{{Text: "Switched."}}, 2)...)
	runTurn("switch")
	requests := installation.Model.GetRequests()
	if result.ModelAfterSelection = requests[len(requests)-1].Model; result.ModelAfterSelection == requests[0].Model {
		t.Errorf("the agent still requests the model %s", requests[0].Model)
	}
	if expected := []string{"end_turn", "cancelled", "end_turn"}; !slices.Equal(result.StopReasons, expected) {
		t.Errorf("stop reasons are %q, expected %q", result.StopReasons, expected)
	}
	result.LiveView = normalizeView(client.getView(), installation.WorkingDirectory)

	requireNoError(t, "replay", client.replaySession(ctx))
	result.ReplayedView = normalizeView(client.getView(), installation.WorkingDirectory)
	if !strings.Contains(result.ReplayedView.Text, "Finished.") {
		t.Errorf("the replay lacks the end of the first turn: %+v", result.ReplayedView)
	}
	if agent == Claude && agentVersion == 1 { // Claude Agent's v2 replay has no diffs
		for i := range result.ReplayedView.ToolCalls {
			result.ReplayedView.ToolCalls[i].ChangedFiles = nil
		}
	}
	return result
}

// enqueueWorkTurn scripts a read, an edit and a failing command. It returns the path of
// the file that it creates for them.
func enqueueWorkTurn(t *testing.T, agent *Agent, installation *Installation) (notePath string) {
	t.Helper()
	notePath = filepath.Join(installation.WorkingDirectory, "note.txt")
	requireNoError(t, "create the file", os.WriteFile(notePath, []byte("first\nold\nlast\n"), 0o666))
	installation.Model.EnqueueReplies(
		modelserver.Reply{Thinking: "A thought.", Text: "Reading it.", ToolCalls: []modelserver.ToolCall{agent.MakeReadCall(notePath)}},
		modelserver.Reply{Text: "Editing it.", ToolCalls: []modelserver.ToolCall{agent.MakeEditCall(notePath, "old", "new")}},
		modelserver.Reply{Text: "Running it.", ToolCalls: []modelserver.ToolCall{agent.MakeShellCall(failingCommand)}},
		modelserver.Reply{Text: "Finished."},
	)
	return notePath
}

func checkNoteEdited(t *testing.T, notePath string) {
	t.Helper()
	if content, err := os.ReadFile(notePath); string(content) != "first\nnew\nlast\n" {
		t.Errorf("note.txt contains %q (error: %v)", content, err)
	}
}

func checkWorkTurn(t *testing.T, agent *Agent, client testClient, notePath string) {
	t.Helper()
	checkNoteEdited(t, notePath)
	if client.getPermissionCount() == 0 {
		t.Error("the agent requested no permission")
	}
	view := client.getView()
	if view.Text != "Reading it.Editing it.Running it.Finished." || len(view.ToolCalls) != 3 {
		t.Fatalf("the view after the first turn is %+v", view)
	}
	readCall, editCall, shellCall := view.ToolCalls[0], view.ToolCalls[1], view.ToolCalls[2]
	if readCall.Status != "completed" || editCall.Status != "completed" || !slices.Equal(editCall.ChangedFiles, []string{notePath}) {
		t.Errorf("the read tool call is %+v, and the edit tool call is %+v", readCall, editCall)
	}
	// Gemini CLI reports a command as completed regardless of its exit status.
	if isFailed := shellCall.Status == "failed"; isFailed == (agent == Gemini) || !strings.Contains(shellCall.TerminalOutput, commandOutput) {
		t.Errorf("the shell tool call is %+v", shellCall)
	}
}

// normalizeView makes paths relative to directory. It also unifies line endings, since
// Claude Agent and Codex send terminal output with CRLF in v2 and with LF in v1.
func normalizeView(view sessionView, directory string) sessionView {
	for i, call := range view.ToolCalls {
		view.ToolCalls[i].TerminalOutput = strings.ReplaceAll(call.TerminalOutput, "\r\n", "\n")
		for j, path := range call.ChangedFiles {
			call.ChangedFiles[j] = strings.TrimPrefix(path, directory+"/")
		}
	}
	return view
}

func requireNoError(t *testing.T, operation string, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%s: %v", operation, err)
	}
}
