package acp_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"reflect"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/internal/testutil"
)

func formatRequest(id any, method, params string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%v,"method":%q,"params":%s}`, id, method, params)
}

func formatNotification(method, params string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","method":%q,"params":%s}`, method, params)
}

func formatResponse(id any, result string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%v,"result":%s}`, id, result)
}

func formatChunk(text string) string {
	return formatNotification("session/update",
		`{"sessionId":"s","update":{"sessionUpdate":"agent_message_chunk","messageId":"m","content":{"type":"text","text":"`+text+`"}}}`)
}

var cancelSession = formatNotification("session/cancel", `{"sessionId":"s"}`)

// rawPeer is a peer that the test drives line by line.
type rawPeer struct {
	acp.Transport
	t *testing.T
}

// sendLines writes all lines in one call.
func (w rawPeer) sendLines(lines ...string) {
	w.t.Helper()
	testutil.RequireNoError(w.t, w.Write([]byte(strings.Join(lines, "\n")+"\n")))
}

// expectLine reads a line, which must contain each of parts, and returns its id.
func (w rawPeer) expectLine(parts ...string) string {
	w.t.Helper()
	line, err := w.Read()
	testutil.RequireNoError(w.t, err)
	m, err := acp.ParseMessage(line)
	testutil.RequireNoError(w.t, err)
	assertContains(w.t, string(line), parts...)
	return string(m.ID)
}

// expectNoOutput checks that the next output is the response to a new request.
func (w rawPeer) expectNoOutput() {
	w.t.Helper()
	synctest.Wait()
	w.sendLines(formatRequest(`"probe"`, "_probe", "{}"))
	w.expectLine(`"id":"probe"`)
}

// serveAgents runs agents until the test ends. The returned function waits for the
// result of Serve.
func serveAgents(t *testing.T, opts *acp.Options, agents ...acp.Agent) (rawPeer, func() error) {
	t.Helper()
	local, remote := acp.Pipe()
	waitForServe := runAsync(func() error { return acp.Serve(context.Background(), remote, withDiscardLogger(opts), agents...) })
	t.Cleanup(func() {
		_ = local.Close()
		_ = waitForServe()
	})
	return rawPeer{local, t}, waitForServe
}

// newRawClient returns the client's end of an initialized agent.
func (v version) newRawClient(t *testing.T, opts *acp.Options, h hooks) rawPeer {
	t.Helper()
	w, _ := serveAgents(t, opts, v.newAgent(h))
	w.sendLines(formatRequest(0, "initialize", v.getInitializePayload()))
	w.expectLine(`"result"`)
	return w
}

// newRawAgent returns the agent's end of an initialized client, and that client's
// connection.
func (v version) newRawAgent(t *testing.T, opts *acp.Options, h hooks) (rawPeer, conn) {
	t.Helper()
	local, remote := acp.Pipe()
	w := rawPeer{local, t}
	var agent conn
	waitForConnect := runAsync(func() (err error) {
		agent, err = v.connectClient(t.Context(), remote, withDiscardLogger(opts), h)
		return err
	})
	w.sendLines(formatResponse(w.expectLine("initialize"), v.getInitializePayload()))
	testutil.RequireNoError(t, waitForConnect())
	t.Cleanup(func() {
		_ = local.Close()
		_ = agent.Wait()
	})
	return w, agent
}

// connectPair connects a client to an agent, both with the same hooks and options.
func (v version) connectPair(t *testing.T, opts *acp.Options, h hooks) conn {
	t.Helper()
	w, _ := serveAgents(t, opts, v.newAgent(h))
	agent, err := v.connectClient(t.Context(), w.Transport, withDiscardLogger(opts), h)
	testutil.RequireNoError(t, err)
	t.Cleanup(func() { _ = agent.Close() })
	return agent
}

func withDiscardLogger(opts *acp.Options) *acp.Options {
	var resolvedOptions acp.Options
	if opts != nil {
		resolvedOptions = *opts
	}
	if resolvedOptions.Logger == nil {
		resolvedOptions.Logger = slog.New(slog.DiscardHandler)
	}
	return &resolvedOptions
}

// runAsync starts work on a goroutine. The returned function waits for its error.
func runAsync(work func() error) func() error {
	done := make(chan error, 1)
	go func() { done <- work() }()
	return sync.OnceValue(func() error { return <-done })
}

// eventLog collects text from any goroutine.
type eventLog struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (l *eventLog) Write(text []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(text)
}

func (l *eventLog) addEvent(entry string) { fmt.Fprint(l, entry, " ") }

func (l *eventLog) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return strings.TrimSpace(l.text.String())
}

func (l *eventLog) newLoggerOptions() *acp.Options {
	return &acp.Options{Logger: slog.New(slog.NewTextHandler(l, &slog.HandlerOptions{Level: slog.LevelDebug}))}
}

func (l *eventLog) recordUpdate(_ context.Context, _ conn, text string) error {
	l.addEvent(text)
	return nil
}

func waitUntilCancelled(ctx context.Context, _ conn, _ string) error {
	<-ctx.Done()
	return ctx.Err()
}

func assertEqual[T any](t *testing.T, actual, expected T) {
	t.Helper()
	if !reflect.DeepEqual(actual, expected) {
		t.Fatalf("actual   %+v\nexpected %+v", actual, expected)
	}
}

func assertContains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%.600s\ndoes not contain %s", text, part)
		}
	}
}

func assertNotContains(t *testing.T, text, part string) {
	t.Helper()
	if strings.Contains(text, part) {
		t.Fatalf("%.600s\ncontains %s", text, part)
	}
}

func assertErrorIs(t *testing.T, err, target error) {
	t.Helper()
	if !errors.Is(err, target) {
		t.Fatalf("got the error %v, expected %v", err, target)
	}
}

func assertErrorAs[E error](t *testing.T, err error) E {
	t.Helper()
	typed, ok := errors.AsType[E](err)
	if !ok {
		t.Fatalf("got the error %v, expected a %T", err, typed)
	}
	return typed
}
