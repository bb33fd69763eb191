//go:build unix

package interop

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/acpgen/acpgen/interop/harness"
	"github.com/acpgen/acpgen/interop/modelserver"
)

// imageData is the signature of a PNG file, as base64.
const imageData = "iVBORw0KGgo="

// modelScaffold is the agent of acpgen new agent --model.
type modelScaffold struct {
	vendor, basePath string
	// signedThinking must be in the request that follows a response with thinking.
	signedThinking string
	executable     string
}

func TestModelScaffoldsRunTurns(t *testing.T) {
	harness.GetAcpxCommand(t) // skips the builds too
	for _, scaffold := range []modelScaffold{
		{vendor: "openai", basePath: "/v1", signedThinking: `"id":"rs_`},
		{vendor: "anthropic", signedThinking: modelserver.ThinkingSignature},
	} {
		t.Run(scaffold.vendor, func(t *testing.T) {
			directory := t.TempDir()
			scaffold.executable = filepath.Join(directory, "agent")
			runWithInput(t, directory, "", harness.BuildProgram(t, "../cmd/acpgen").WithArgs("new", "agent", "my-agent", "--model", scaffold.vendor))
			for _, args := range [][]string{{"mod", "tidy", "-diff"}, {"build", "-trimpath", "-o", scaffold.executable}, {"test", "-trimpath", "-vet=off"}} {
				runWithInput(t, filepath.Join(directory, "my-agent"), "", harness.Command{"go"}.WithArgs(args...))
			}
			for version := 1; version <= 2; version++ {
				t.Run(fmt.Sprint("TypeScript client v", version), func(t *testing.T) { scaffold.testTypeScriptClient(t, version) })
			}
			t.Run("acpx", scaffold.testAcpx)
		})
	}
}

// startModel scripts two turns. The two commands of the first turn
// share a named pipe, so neither exits unless both run concurrently.
func (s modelScaffold) startModel(t *testing.T) (server *modelserver.Server, workspace string) {
	t.Helper()
	server, workspace = modelserver.StartServer(t), t.TempDir()
	if err := syscall.Mkfifo(filepath.Join(workspace, "pipe"), 0o600); err != nil {
		t.Fatal(err)
	}
	server.EnqueueReplies(
		modelserver.Reply{Thinking: "Planning", ToolCalls: []modelserver.ToolCall{
			{Name: "shell", Arguments: map[string]any{"command": "tr a-z A-Z < pipe"}},
			{Name: "shell", Arguments: map[string]any{"command": "echo parallel > pipe"}},
		}},
		modelserver.Reply{Text: "Finished"},
		modelserver.Reply{Text: "Waiting", BlockUntilCancelled: true},
	)
	t.Setenv(strings.ToUpper(s.vendor)+"_BASE_URL", startGateway(t, server)+s.basePath)
	t.Setenv(strings.ToUpper(s.vendor)+"_API_KEY", "")
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	return server, workspace
}

// startGateway adds a check of the API key and a list of models to server.
func startGateway(t *testing.T, server *modelserver.Server) string {
	t.Helper()
	target, _ := url.Parse(server.URL) // an httptest URL is always valid
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorLog = log.New(io.Discard, "", 0) // a cancellation aborts the response
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("X-Api-Key") != "test-key" && r.Header.Get("Authorization") != "Bearer test-key":
			http.Error(w, `{"error": {"message": "invalid key"}}`, http.StatusUnauthorized)
		case r.URL.Path == "/v1/models":
			w.Header().Set("Content-Type", "application/json")
			_, _ = io.WriteString(w, `{"data": [{"id": "second-model"}]}`)
		default:
			// The server closes a body when the response starts, which could abort the proxy's request.
			body, _ := io.ReadAll(r.Body)
			r.Body = io.NopCloser(bytes.NewReader(body))
			proxy.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(gateway.Close)
	return gateway.URL
}

func (s modelScaffold) assertRequests(t *testing.T, server *modelserver.Server) []modelserver.Request {
	t.Helper()
	requests := server.GetRequests()
	if len(requests) != 3 {
		t.Fatalf("the model received %d requests, expected 3", len(requests))
	}
	assertContainsInOrder(t, requests[0].Body, imageData)
	assertContainsInOrder(t, requests[1].Body, imageData, s.signedThinking, "echo parallel", "PARALLEL")
	return requests
}

func (s modelScaffold) testTypeScriptClient(t *testing.T, version int) {
	t.Helper()
	server, workspace := s.startModel(t)
	t.Setenv(strings.ToUpper(s.vendor)+"_API_KEY", "test-key")
	actual := runWithInput(t, workspace, "", harness.GetNodeCommand(t, "peers/ts/model.js").WithArgs(strconv.Itoa(version), s.executable, imageData))
	assertContainsInOrder(t, actual, "error -32000", "thought Planning", "usage 2", "call in_progress", "call in_progress", "call completed", "call completed",
		"text Finished", "stop end_turn", "text Waiting", "stop cancelled")
	lastRequest := s.assertRequests(t, server)[2]
	assertContainsInOrder(t, lastRequest.Body, "Describe it.", "Finished", "Continue.")
	if lastRequest.Model != "second-model" {
		t.Errorf("the request names the model %q, expected the selected one", lastRequest.Model)
	}
}

// testAcpx uses a saved key, and the terminals of acpx.
func (s modelScaffold) testAcpx(t *testing.T) {
	server, workspace := s.startModel(t)
	runWithInput(t, workspace, "test-key\n", harness.Command{s.executable, "-login"})
	t.Setenv("HOME", t.TempDir())
	acpx := harness.GetAcpxCommand(t).WithArgs("--agent", fmt.Sprintf("'%s'", s.executable), "--format", "json", "--approve-all", "exec")
	prompt, _ := json.Marshal([]map[string]string{{"type": "text", "text": "Describe it."}, {"type": "image", "mimeType": "image/png", "data": imageData}})
	actual := runWithInput(t, workspace, string(prompt), acpx.WithArgs("--file", "-"))
	assertContainsInOrder(t, actual, "Planning", "terminal/create", "terminal/create", `"completed"`, `"completed"`, "Finished", "end_turn")

	cmd := exec.CommandContext(t.Context(), acpx[0], append(acpx[1:], "Continue.")...)
	cmd.Dir = workspace
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	actual = ""
	for lines := bufio.NewScanner(stdout); lines.Scan(); actual += lines.Text() + "\n" {
		if strings.Contains(lines.Text(), "Waiting") {
			_ = cmd.Process.Signal(os.Interrupt) // the assertion below verifies the cancellation
		}
	}
	_ = cmd.Wait() // SIGINT causes a nonzero exit status
	assertContainsInOrder(t, actual, "Waiting", "session/cancel", `"cancelled"`)
	s.assertRequests(t, server)
}
