package main

import (
	"bytes"
	"context"
	"encoding/json"
	"log/slog"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/conformance"
	"github.com/acpgen/acpgen/generated/remote"
	"github.com/acpgen/acpgen/internal/testutil"
)

// If childVariable is set, the test binary runs as acpcheck, so tests can start it as the agent.
const childVariable = "ACPCHECK_TEST_CHILD"

func TestMain(m *testing.M) {
	if os.Getenv(childVariable) != "" {
		main()
	}
	testutil.ExitIfOutputIsStale("conformance")
	m.Run()
}

// getMockCommand returns the arguments that run the mock agent.
func getMockCommand(t *testing.T) []string {
	t.Helper()
	t.Setenv(childVariable, "1")
	t.Setenv("GORACE", "atexit_sleep_ms=0")
	executable, err := os.Executable()
	testutil.RequireNoError(t, err)
	return []string{executable, "mock-agent"}
}

func runAcpcheck(t *testing.T, args ...string) (status int, stdout, stderr string) {
	t.Helper()
	var output, diagnostics strings.Builder
	status = runCommand(t.Context(), append([]string{"acpcheck"}, args...), &output, &diagnostics)
	return status, output.String(), diagnostics.String()
}

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	testutil.RequireNoError(t, os.WriteFile(path, []byte(content), 0o600))
}

const (
	validScript = `> 0 initialize {"protocolVersion":1}
		< 0 = {"protocolVersion":1}
		`
	faultyScript = validScript + "< raw ready"
)

func TestAgentCommandWritesReportAndTrace(t *testing.T) {
	t.Chdir(t.TempDir())
	args := append([]string{"agent", "--case", "v1/turn/text,v2/turn/text", "--format", "json", "--trace", "trace.jsonl", "--"}, getMockCommand(t)...)
	status, stdout, stderr := runAcpcheck(t, args...)
	var report conformance.Report
	if err := json.Unmarshal([]byte(stdout), &report); err != nil || status != 0 || report.CountResults(conformance.Passed) != 4 || !strings.Contains(stderr, "Prompts to send: at most 4,") {
		t.Fatalf("status %d, %v\n%s%s", status, err, stdout, stderr)
	}
	if status, stdout, _ := runAcpcheck(t, "trace", "trace.jsonl"); status != 0 || !strings.Contains(stdout, "in 4 connections") {
		t.Errorf("status %d\n%s", status, stdout)
	}
}

func TestAgentCommandChecksRemoteAgent(t *testing.T) {
	handler, err := remote.NewServer(func(ctx context.Context, t acp.Transport) error {
		_, err := conformance.ServeMockAgent(ctx, t, nil)
		return err
	}, remote.ServerOptions{Authenticate: remote.BearerToken("test-token"), Logger: slog.New(slog.DiscardHandler)})
	testutil.RequireNoError(t, err)
	server := httptest.NewServer(handler)
	defer server.Close()
	for _, scheme := range []string{"ws", "http"} {
		t.Setenv(tokenVariable, "test-token")
		if status, stdout, stderr := runAcpcheck(t, "agent", "--connect", strings.Replace(server.URL, "http", scheme, 1)); status != 0 || strings.Contains(stdout, "WARN") {
			t.Errorf("%s: status %d\n%s%s", scheme, status, stdout, stderr)
		}
	}
}

func TestTraceCommandAppliesBaseline(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "valid.jsonl", testutil.BuildTrace(validScript))
	writeFile(t, "faulty.jsonl", testutil.BuildTrace(faultyScript))
	for _, step := range []struct {
		args   string
		status int
		output string
	}{
		{"trace valid.jsonl", 0, "valid.jsonl: 2 messages in 1 connection\n1 passed, 0 failed\n"},
		{"trace faulty.jsonl --write-baseline baseline.txt --html page.html", 1, "line 3: ready"},
		{"trace --baseline baseline.txt faulty.jsonl --format junit --report report.xml", 0, "XFAIL v1/framing"},
		{"trace valid.jsonl --baseline baseline.txt", 1, `STALE the baseline entry "framing v1/framing"`},
		{"rules", 0, "reject-unknown-method"},
	} {
		if status, stdout, stderr := runAcpcheck(t, strings.Fields(step.args)...); status != step.status || !strings.Contains(stdout, step.output) {
			t.Errorf("%s: status %d\n%s%s", step.args, status, stdout, stderr)
		}
	}
	for path, expected := range map[string]string{"page.html": "<title>faulty.jsonl", "report.xml": "<skipped"} {
		if content, err := os.ReadFile(path); !bytes.Contains(content, []byte(expected)) {
			t.Errorf("%s lacks %q: %v", path, expected, err)
		}
	}
}

func TestFailuresHaveOneMessage(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "trace.jsonl", testutil.BuildTrace(validScript))
	writeFile(t, "notes.txt", "Notes\n")
	for args, expected := range map[string]string{
		"":                                       "expected a command",
		"agents":                                 `unknown command "agents"`,
		"agent":                                  "expected the agent's command",
		"agent -- ./missing":                     "start the agent: ",
		"agent --timeout 0s -- a":                "--timeout must be positive",
		"agent --cwd /w -- a":                    "--cwd requires --connect",
		"agent --connect ws://localhost -- a":    "got both",
		"agent --format yaml -- a":               "--format must be",
		"agent --report missing/report.xml -- a": "--report: ",
		"agent --baseline notes.txt -- a":        `notes.txt: line 1: no rule has the ID "Notes"`,
		"trace":                                  "expected one trace file",
		"trace a b":                              "expected one trace file",
		"trace trace.jsonl --htm a":              "not defined: -htm",
		"trace missing.jsonl":                    "open missing.jsonl",
		"trace notes.txt --html page.html":       "notes.txt: not a trace: line 1",
		"trace trace.jsonl --html ./trace.jsonl": "--html would overwrite the trace",
		"mock-agent --faults late":               `got "late"`,
	} {
		status, stdout, stderr := runAcpcheck(t, strings.Fields(args)...)
		if status != 2 || stdout != "" || strings.Count(stderr, "\n") != 1 || !strings.Contains(stderr, expected) {
			t.Errorf("%s: status %d\n%s%s", args, status, stdout, stderr)
		}
	}
	if entries, _ := os.ReadDir("."); len(entries) != 2 {
		t.Errorf("a failed command created a file: %v", entries)
	}
}

func TestReplayAndMockAgentUseStandardStreams(t *testing.T) {
	executable, path := getMockCommand(t)[0], filepath.Join(t.TempDir(), "trace.jsonl")
	writeFile(t, path, testutil.BuildTrace(faultyScript))
	const input = `{"jsonrpc":"2.0","id":"a","method":"initialize","params":{"protocolVersion":1}}
		{"jsonrpc":"2.0","id":"b","method":"session/new","params":{"cwd":"relative","mcpServers":[]}}`
	for _, c := range []struct {
		args           []string
		status         int
		stdout, stderr string
	}{
		{[]string{"replay", path}, 0, `{"jsonrpc":"2.0","id":"a","result":{"protocolVersion":1}}` + "\nready\n", "the trace has no further session/new"},
		{[]string{"mock-agent", "--faults", "all"}, 1, `"id":"b","error":{"code":-32602`, "FAIL v1/path-absolute"},
	} {
		var stderr strings.Builder
		command := exec.CommandContext(t.Context(), executable, c.args...)
		command.Stdin, command.Stderr = strings.NewReader(input), &stderr
		stdout, _ := command.Output()
		if command.ProcessState.ExitCode() != c.status || !bytes.Contains(stdout, []byte(c.stdout)) || !strings.Contains(stderr.String(), c.stderr) {
			t.Errorf("%s: %v\n%s%s", c.args[0], command.ProcessState, stdout, &stderr)
		}
	}
}
