package adapter_test

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"maps"
	"os/exec"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/adapter"
	"github.com/acpgen/acpgen/internal/testutil"
)

// unstable is set when these tests run again, on output for the unstable schemas.
var unstable = flag.Bool("unstable", false, "the bindings are those of the unstable schemas")

// getOracle returns the official schema of a version. It is cached, since each lookup
// copies a schema.
func getOracle(version int, isUnstable bool) *testutil.Oracle {
	type key struct {
		version    int
		isUnstable bool
	}
	loadOracle, _ := oracleLoaders.LoadOrStore(key{version, isUnstable}, sync.OnceValue(func() *testutil.Oracle { return testutil.GetOracle(version, isUnstable) }))
	return loadOracle.(func() *testutil.Oracle)()
}

var oracleLoaders sync.Map

type object = map[string]any

// message is a JSON-RPC message, as a peer receives it.
type message struct {
	JSONRPC string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id,omitempty"`
	Method  string          `json:"method,omitempty"`
	Params  json.RawMessage `json:"params,omitempty"`
	Result  json.RawMessage `json:"result,omitempty"`
	Error   json.RawMessage `json:"error,omitempty"`
}

func encodeJSON(v any) json.RawMessage {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		panic(err)
	}
	return bytes.TrimSpace(data.Bytes())
}

func decodeJSON(data []byte) (v any) {
	_ = json.Unmarshal(data, &v) // absent data decodes to nil
	return v
}

// getPath returns the value at a dotted path, or nil.
func getPath(v any, path string) any {
	for name := range strings.SplitSeq(path, ".") {
		members, _ := v.(object)
		v = members[name]
	}
	return v
}

// peer is the remote end of one of the bridge's transports.
type peer struct {
	t               *testing.T
	name            string
	input           chan []byte
	closed          chan struct{}
	markClosed      func()
	closeInput      func()
	mu              sync.Mutex
	receivedBytes   []byte
	inbox           []message
	skipsValidation bool // disables validation of received messages

	version int
	// readDelay is how long each write to the peer takes, and writeErr fails it.
	readDelay         time.Duration
	writeErr          error
	usesDrafts        bool // validates against the unstable schemas
	initializePayload any
	pendingRequests   map[string]string          // the method of each pending request of this peer
	labels            map[string]json.RawMessage // the ids of the bridge's requests
	busySessions      map[any]bool               // the sessions whose last state update to a v2 client is not idle
}

func newPeer(t *testing.T, name string) *peer {
	t.Helper()
	p := &peer{
		t: t, name: name, input: make(chan []byte, 64), closed: make(chan struct{}),
		pendingRequests: map[string]string{}, labels: map[string]json.RawMessage{}, busySessions: map[any]bool{},
	}
	p.markClosed, p.closeInput = sync.OnceFunc(func() { close(p.closed) }), sync.OnceFunc(func() { close(p.input) })
	return p
}

func (p *peer) Read() ([]byte, error) {
	select {
	case line, ok := <-p.input:
		if ok {
			return line, nil
		}
		return nil, io.EOF
	case <-p.closed:
		return nil, io.ErrClosedPipe
	}
}

func (p *peer) Write(lines []byte) error {
	if p.readDelay > 0 {
		select {
		case <-time.After(p.readDelay):
		case <-p.closed:
			return io.ErrClosedPipe
		}
	}
	if p.writeErr != nil {
		return p.writeErr
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.receivedBytes = append(p.receivedBytes, lines...)
	return nil
}

func (p *peer) Close() error {
	p.markClosed()
	return nil
}

func (p *peer) isClosed() bool {
	select {
	case <-p.closed:
		return true
	default:
		return false
	}
}

// sendMessage returns when every goroutine of the bridge is blocked.
func (p *peer) sendMessage(m message) {
	m.JSONRPC = "2.0"
	if m.Method != "" && m.ID != nil {
		p.pendingRequests[string(m.ID)] = m.Method
	}
	for _, payload := range []json.RawMessage{m.Params, m.Result} {
		if bytes.Contains(payload, []byte(`"protocolVersion"`)) {
			p.recordInitialize(decodeJSON(payload))
		}
	}
	p.input <- encodeJSON(m)
	synctest.Wait()
}

func (p *peer) recordInitialize(payload any) {
	version, _ := getPath(payload, "protocolVersion").(float64)
	p.initializePayload, p.version = payload, min(int(version), 2)
}

// collectMessages moves the received messages to the inbox, and returns them.
func (p *peer) collectMessages() []message {
	p.t.Helper()
	p.mu.Lock()
	defer p.mu.Unlock()
	startIndex := len(p.inbox)
	for line := range bytes.Lines(p.receivedBytes) {
		var m message
		if err := json.Unmarshal(line, &m); err != nil {
			p.t.Fatalf("the %s received %s: %v", p.name, line, err)
		}
		if err := p.validateMessage(m); err != nil {
			p.t.Errorf("the %s received %s%v", p.name, line, err)
		}
		p.inbox = append(p.inbox, m)
	}
	p.receivedBytes = nil
	return p.inbox[startIndex:]
}

func (p *peer) validateMessage(m message) error {
	method := m.Method
	if method == "" {
		if method = p.pendingRequests[string(m.ID)]; method == "" {
			return fmt.Errorf("request %s is not pending", m.ID)
		}
		delete(p.pendingRequests, string(m.ID))
	}
	params := decodeJSON(m.Params)
	if getPath(params, "update.sessionUpdate") == "state_update" {
		p.busySessions[getPath(params, "sessionId")] = getPath(params, "update.state") != "idle"
	}
	if p.skipsValidation {
		return nil
	}
	version := max(p.version, 1)
	if m.Method == "initialize" {
		version = min(int(getPath(params, "protocolVersion").(float64)), 2)
	}
	if missingCapability := p.findMissingCapability(m); missingCapability != "" {
		return fmt.Errorf("%s was not advertised", missingCapability)
	}
	switch schema := getOracle(version, *unstable || p.usesDrafts); {
	case m.Error == nil && (strings.HasPrefix(method, "vendor/") || method == "session/set_model"):
		return nil // no schema defines these methods
	case m.Error != nil:
		return schema.ValidateDefinition("Error", m.Error)
	case m.Result != nil:
		return schema.ValidateResult(method, m.Result)
	default:
		return schema.ValidateParams(method, m.Params)
	}
}

// requiredCapabilities maps a method or a JSON fragment to its capability, by receiver.
var requiredCapabilities = map[string]map[string]string{
	"client 1": {
		`"plan_update"`: "plan", `"plan_removed"`: "plan", `"notice"`: "session.notices",
		`"compaction_update"`: "session.compaction", `"compaction_summary_chunk"`: "session.compaction",
		`"subagent_update"`: "subagents", `"session_message`: "subagents", `"type":"session"`: "subagents",
		`"cursor_update"`: "session.cursors", `"prompt_suggestions_update"`: "session.promptSuggestions",
		`"type":"boolean","current`: "session.configOptions.boolean", `"type":"terminal","id"`: "auth.terminal",
		`"mode":"form"`: "elicitation.form", `"mode":"url"`: "elicitation.url", `"terminalId"`: "_meta.terminal_output",
		`"token_usage"`: "session.tokenUsage",
	},
	"client 2": {
		`"mode":"form"`: "elicitation.form", `"mode":"url"`: "elicitation.url", `"type":"terminal","methodId"`: "auth.terminal",
		`"prompt_suggestions_update"`: "session.promptSuggestions",
	},
	"agent 1": {
		`"session/list"`: "sessionCapabilities.list", `"session/resume"`: "sessionCapabilities.resume",
		`"session/close"`: "sessionCapabilities.close", `"session/delete"`: "sessionCapabilities.delete",
		`"session/set_title"`: "sessionCapabilities.title", `"session/fork"`: "sessionCapabilities.fork",
		`"session/load"`: "loadSession", `"logout"`: "auth.logout", `"auth/status"`: "auth.status",
		`"additionalDirectories"`: "sessionCapabilities.additionalDirectories", `"systemPrompt"`: "sessionCapabilities.systemPrompt",
		`"type":"image"`: "promptCapabilities.image", `"type":"audio"`: "promptCapabilities.audio",
		`"type":"resource"`: "promptCapabilities.embeddedContext", `"type":"http"`: "mcpCapabilities.http",
	},
	"agent 2": {
		`"session/delete"`: "session.delete", `"session/set_title"`: "session.title", `"session/fork"`: "session.fork",
		`"auth/status"`: "auth.status", `"additionalDirectories"`: "session.additionalDirectories",
		`"systemPrompt"`: "session.systemPrompt", `"type":"image"`: "session.prompt.image", `"type":"audio"`: "session.prompt.audio",
		`"type":"resource"`: "session.prompt.embeddedContext", `"type":"http"`: "session.mcp.http", `"type":"stdio"`: "session.mcp.stdio",
	},
}

func (p *peer) findMissingCapability(m message) string {
	text, pathPrefix := encodeJSON(m), "capabilities."
	if p.version == 1 {
		pathPrefix = p.name + "Capabilities."
	}
	for fragment, path := range requiredCapabilities[fmt.Sprint(p.name, " ", p.version)] {
		if capability := getPath(p.initializePayload, pathPrefix+path); m.Error == nil && bytes.Contains(text, []byte(fragment)) && (capability == nil || capability == false) {
			return path
		}
	}
	return ""
}

// fixture is a bridge between two scripted peers. It must run under synctest.
type fixture struct {
	t             *testing.T
	opts          adapter.Options
	client, agent *peer
	launchCount   int
	mu            sync.Mutex
	losses        map[string]bool
	done          chan error
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	return &fixture{t: t, client: newPeer(t, "client"), agent: newPeer(t, "agent"), losses: map[string]bool{}}
}

func (r *fixture) startBridge() {
	if r.done != nil {
		return
	}
	r.done = make(chan error, 1)
	if r.opts.Logger == nil {
		r.opts.OnLoss = func(loss adapter.Loss) {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.losses[string(loss.Code)] = true
		}
	}
	r.opts.LookPath = func(command string) (string, error) {
		if command == "npx" || command == "/opt/bin/uvx" {
			return path.Join("/opt/bin", path.Base(command)), nil
		}
		return "", exec.ErrNotFound
	}
	go func() { r.done <- adapter.Bridge(context.Background(), r.client, r.launchAgent, &r.opts) }()
	r.t.Cleanup(func() {
		r.client.closeInput()
		r.agent.closeInput()
		r.waitForBridge()
	})
}

// drainLosses returns the codes that have been reported since the last call.
func (r *fixture) drainLosses() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	defer clear(r.losses)
	return slices.Sorted(maps.Keys(r.losses))
}

func (r *fixture) launchAgent(context.Context) (acp.Transport, error) {
	if r.launchCount > 0 && !r.agent.isClosed() {
		r.t.Error("the previous agent's transport is still open")
	}
	r.launchCount, r.agent = r.launchCount+1, newPeer(r.t, "agent")
	r.agent.skipsValidation, r.agent.usesDrafts = r.client.skipsValidation, r.client.usesDrafts
	return r.agent, nil
}

// waitForBridge waits until Bridge returns. synctest fails the test on a deadlock.
func (r *fixture) waitForBridge() {
	if err, ok := <-r.done; ok {
		if close(r.done); err != nil {
			r.t.Errorf("the bridge failed: %v", err)
		}
	}
}
