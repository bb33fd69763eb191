//go:build unix

package main_test

import (
	"bufio"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func newStdioBridge(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	return exec.CommandContext(ctx, bridgeBinary, args...)
}

const (
	initializeRequestV1  = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":1,"clientCapabilities":{"terminal":true}}}` + "\n"
	initializeResponseV1 = `{"jsonrpc":"2.0","id":0,"result":{"protocolVersion":1}}`
	// Prefixes of the shell scripts that act as agents.
	shellAgentV1 = `read -r _; echo '` + initializeResponseV1 + `'; `
	shellAgentV2 = `read -r _; echo '{"jsonrpc":"2.0","id":0,"result":{"protocolVersion":2,"info":{"name":"a","version":"1"},"capabilities":{"session":{}}}}'; `
)

func TestStdioForwardsOutputAndExitStatus(t *testing.T) {
	const unusualLines = `{ "method" : "_x", "params":{"n":1.10,"s":"\ud83d\u00e9` + "\xff" + `","n":2}, "jsonrpc":"2.0"}` + "\nnot JSON\n"
	const request, response = `{"jsonrpc":"2.0","id":"a","method":"session/new","params":{"cwd":"/w","mcpServers":[]}}` + "\n", `read -r _; echo '{"jsonrpc":"2.0","id":1,"result":{"sessionId":"s"}}'; cat`
	for name, c := range map[string]struct {
		args                       []string
		env, input, stdout, stderr string
		status                     int
	}{
		"relay":              {args: []string{"--", "sh", "-c", shellAgentV1 + "cat"}, input: initializeRequestV1 + unusualLines, stdout: initializeResponseV1 + "\n" + unusualLines},
		"exit status":        {args: []string{"--", "sh", "-c", shellAgentV1 + "cat; echo why >&2; exit 7"}, input: initializeRequestV1, stdout: initializeResponseV1 + "\n", stderr: "why", status: 7},
		"early exit":         {args: []string{"--", "sh", "-c", "exit 3"}, input: initializeRequestV1, stdout: `"message":"the agent ended with exit status 3"}}` + "\n", status: 3},
		"losses":             {args: []string{"--agent-version", "2", "--", "sh", "-c", shellAgentV2 + response}, input: initializeRequestV1 + request, stdout: `"id":"a","result":{"sessionId":"s"}}` + "\n", stderr: "code=capability-dropped element=ClientCapabilities.terminal"},
		"quiet":              {args: []string{"--quiet", "--agent-version", "2", "--", "sh", "-c", shellAgentV2 + "cat"}, input: initializeRequestV1, stdout: "}}}\n"},
		"no input":           {args: []string{"--", "sh", "-c", "exit 3"}},
		"missing agent":      {args: []string{"--", "no-such-agent"}, stderr: `"no-such-agent": executable file not found`, status: 2},
		"no agent":           {args: []string{"--"}, stderr: "acpbridge --help", status: 2},
		"terminal login":     {args: []string{"--", "sh", "-c", `read -r code; echo "$0 $code [$ACPBRIDGE_LOGIN]"; exit 5`, "--login"}, env: "ACPBRIDGE_LOGIN=1", input: "1234\n", stdout: "--login 1234 []\n", status: 5},
		"wrong version":      {args: []string{"--agent-version", "3", "--", "sh"}, stderr: "must be 1 or 2", status: 2},
		"killed by a signal": {args: []string{"--", "sh", "-c", "kill -s KILL $$"}, input: initializeRequestV1, stdout: "killed\"}}\n", status: 137},
	} {
		t.Run(name, func(t *testing.T) {
			var stdout, stderr strings.Builder
			cmd := newStdioBridge(t, c.args...)
			cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = append(os.Environ(), c.env), strings.NewReader(c.input), &stdout, &stderr
			err := cmd.Run()
			if cmd.ProcessState.ExitCode() != c.status || !strings.HasSuffix(stdout.String(), c.stdout) || !strings.Contains(stderr.String(), c.stderr) || c.stderr == "" && stderr.Len() > 0 {
				t.Errorf("%v\nstdout: %s\nstderr: %s", err, &stdout, &stderr)
			}
		})
	}
}

func TestStdioTerminatesChildProcesses(t *testing.T) {
	for name, c := range map[string]struct {
		trap      string
		signal    syscall.Signal
		status    int
		isWrapper bool
	}{
		"the agent exits":            {trap: `exit_now=1`, status: 4},
		"the agent handles SIGINT":   {`trap "exit 9" INT`, syscall.SIGINT, 9, false},
		"SIGTERM stops the agent":    {`:`, syscall.SIGTERM, 143, false},
		"the agent ignores SIGTERM":  {`trap "" TERM`, syscall.SIGTERM, 143, false},
		"the bridge is killed":       {`trap "" TERM`, syscall.SIGKILL, -1, false},
		"a wrapping proxy is killed": {`trap "" TERM`, syscall.SIGKILL, -1, true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// The FIFO reaches EOF when the agent and its child have both exited.
			fifoPath := filepath.Join(t.TempDir(), "liveness")
			if out, err := exec.Command("mkfifo", fifoPath).CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, out)
			}
			script := c.trap + `; exec 3>"$0"; sleep 200 & ` + shellAgentV1 + `[ -z "$exit_now" ] || exit 4; wait`
			cmd := newStdioBridge(t, "--", "sh", "-c", script, fifoPath)
			if c.isWrapper {
				cmd.Path, cmd.Args = os.Args[0], []string{os.Args[0], "wrapper", "sh", "-c", script, fifoPath}
			}
			stdin, _ := cmd.StdinPipe()
			stdout, _ := cmd.StdoutPipe()
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			_, _ = io.WriteString(stdin, initializeRequestV1)
			fifo, err := os.Open(fifoPath)
			if err != nil {
				t.Fatal(err)
			}
			defer fifo.Close()
			if line, err := bufio.NewReader(stdout).ReadString('\n'); line != initializeResponseV1+"\n" {
				t.Fatalf("got %q, %v", line, err)
			}
			_ = cmd.Process.Signal(c.signal)
			if err := cmd.Wait(); cmd.ProcessState.ExitCode() != c.status {
				t.Errorf("got %v, expected the status %d", err, c.status)
			}
			_ = fifo.SetReadDeadline(time.Now().Add(time.Minute))
			if _, err := io.ReadAll(fifo); err != nil {
				t.Errorf("a child process is still running: %v", err)
			}
		})
	}
}
