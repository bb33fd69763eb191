// Package realagent runs Claude Agent, Codex and Gemini CLI against a scripted model
// server. They contact their vendors by default, so they run only in a network namespace
// that has no route to another host: see [RunInNamespace].
package realagent

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/acpgen/acpgen/interop/harness"
	"github.com/acpgen/acpgen/interop/modelserver"
)

// Agent describes one of the packages in package.json.
type Agent struct {
	Name string
	// Versions are the protocol versions that the agent supports.
	Versions []int

	// These return the model's calls of the agent's own tools. A path is absolute, and
	// oldLine and newLine are whole lines without their newline.
	MakeReadCall  func(path string) modelserver.ToolCall
	MakeEditCall  func(path, oldLine, newLine string) modelserver.ToolCall
	MakeShellCall func(command string) modelserver.ToolCall

	command   []string
	configure func(modelURL string, version int) configuration
}

// configuration directs an agent to the model server and disables its telemetry.
type configuration struct {
	environment []string
	// filePath is relative to HOME.
	filePath, fileContent string
}

// Agents lists every agent.
var Agents = []*Agent{Claude, Codex, Gemini}

type arguments = map[string]any

// Claude is Claude Agent.
var Claude = &Agent{
	Name: "claude", Versions: []int{1, 2}, command: []string{"claude-agent-acp"},
	MakeReadCall: func(path string) modelserver.ToolCall {
		return modelserver.ToolCall{Name: "Read", Arguments: arguments{"file_path": path}}
	},
	MakeEditCall: func(path, oldLine, newLine string) modelserver.ToolCall {
		return modelserver.ToolCall{Name: "Edit", Arguments: arguments{"file_path": path, "old_string": oldLine, "new_string": newLine}}
	},
	MakeShellCall: func(command string) modelserver.ToolCall {
		return modelserver.ToolCall{Name: "Bash", Arguments: arguments{"command": command}}
	},
	configure: func(modelURL string, version int) configuration {
		environment := []string{
			"ANTHROPIC_BASE_URL=" + modelURL, "ANTHROPIC_API_KEY=dummy", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
			fmt.Sprint("CLAUDE_AGENT_ACP_PROTOCOL=v", version),
		}
		return configuration{environment, ".claude/settings.json", `{"permissions": {"defaultMode": "default"}}`}
	},
}

// Codex is OpenAI's Codex.
var Codex = &Agent{
	Name: "codex", Versions: []int{1, 2}, command: []string{"codex-acp"},
	MakeReadCall: func(path string) modelserver.ToolCall { return makeCodexShellCall("cat " + path) },
	MakeEditCall: func(path, oldLine, newLine string) modelserver.ToolCall {
		patch := fmt.Sprintf("*** Begin Patch\n*** Update File: %s\n@@\n-%s\n+%s\n*** End Patch\n", path, oldLine, newLine)
		return modelserver.ToolCall{Name: "apply_patch", CustomInput: patch}
	},
	MakeShellCall: makeCodexShellCall,
	configure: func(modelURL string, _ int) configuration {
		return configuration{[]string{"MODEL_SERVER_KEY=dummy", "INITIAL_AGENT_MODE=read-only"}, ".codex/config.toml", fmt.Sprintf(`
model = "gpt-5.5"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false

[model_providers.scripted]
name = "scripted"
base_url = "%s/v1"
env_key = "MODEL_SERVER_KEY"
wire_api = "responses"
`, modelURL)}
	},
}

func makeCodexShellCall(command string) modelserver.ToolCall {
	return modelserver.ToolCall{Name: "exec_command", Arguments: arguments{"cmd": command, "login": false}}
}

// Gemini is Gemini CLI.
var Gemini = &Agent{
	Name: "gemini", Versions: []int{1}, command: []string{"gemini", "--acp", "-m", "gemini-2.5-pro"},
	MakeReadCall: func(path string) modelserver.ToolCall {
		return modelserver.ToolCall{Name: "read_file", Arguments: arguments{"file_path": path}}
	},
	MakeEditCall: func(path, oldLine, newLine string) modelserver.ToolCall {
		return modelserver.ToolCall{Name: "replace", Arguments: arguments{
			"file_path": path, "old_string": oldLine, "new_string": newLine, "instruction": "Replace the line.",
		}}
	},
	MakeShellCall: func(command string) modelserver.ToolCall {
		return modelserver.ToolCall{Name: "run_shell_command", Arguments: arguments{"command": command}}
	},
	configure: func(modelURL string, _ int) configuration {
		environment := []string{"GOOGLE_GEMINI_BASE_URL=" + modelURL, "GEMINI_API_KEY=dummy", "GEMINI_CLI_TRUST_WORKSPACE=true"}
		return configuration{environment, ".gemini/settings.json", `{
			"security": {"auth": {"selectedType": "gemini-api-key"}},
			"general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
			"privacy": {"usageStatisticsEnabled": false},
			"telemetry": {"enabled": false}
		}`}
	},
}

// Installation is an agent with its own HOME, working directory and model server.
type Installation struct {
	// Command starts the agent on stdio with no inherited environment. Successive
	// processes share their stored sessions.
	Command harness.Command
	// WorkingDirectory is empty.
	WorkingDirectory string
	Model            *modelserver.Server
}

// CreateInstallation prepares the agent for a client of the given protocol version. It fails the
// test outside [RunInNamespace].
func (a *Agent) CreateInstallation(t *testing.T, version int) *Installation {
	t.Helper()
	requireNamespace(t)
	home, model := t.TempDir(), modelserver.StartServer(t)
	config := a.configure(model.URL, version)
	path := filepath.Join(home, config.filePath)
	if err := errors.Join(os.Mkdir(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(config.fileContent), 0o600)); err != nil {
		t.Fatal(err)
	}
	command := harness.Command{"env", "-i", "HOME=" + home, "PATH=" + os.Getenv("PATH")}.WithArgs(config.environment...).
		WithArgs(filepath.Join(os.Getenv(installVariable), "node_modules", ".bin", a.command[0])).WithArgs(a.command[1:]...)
	return &Installation{Command: command, WorkingDirectory: t.TempDir(), Model: model}
}
