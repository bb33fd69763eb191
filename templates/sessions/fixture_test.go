package sessions

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/internal/testutil"
)

func TestMain(m *testing.M) {
	if directory := os.Getenv(agentDirectoryVariable); directory != "" {
		serveSubprocessAgent(directory)
		return
	}
	testutil.ExitIfOutputIsStale("acp", "acpos", "adapter", "remote")
	m.Run()
}

const agentDirectoryVariable = "SESSIONS_TEST_DIRECTORY"

// testAgent is an agent whose turn runs the action that the prompt names.
type testAgent struct {
	*Store
	// unblockTurn ends a turn that waits.
	unblockTurn chan struct{}
	options     acp.Options
}

func newTestAgent() *testAgent {
	a := &testAgent{unblockTurn: make(chan struct{}), options: acp.Options{Logger: slog.New(slog.DiscardHandler)}}
	a.Store = &Store{Turn: a.runTurn}
	return a
}

// newFileAgent simulates one process that uses directory.
func newFileAgent(tb testing.TB, directory string) *testAgent {
	tb.Helper()
	a := newTestAgent()
	backend, err := NewFileBackend(directory)
	requireNoError(tb, err)
	a.Backend = backend
	return a
}

var allowRequest = &acpv2.RequestPermissionRequest{Options: []acpv2.PermissionOption{{OptionID: "allow"}}}

func (a *testAgent) runTurn(ctx context.Context, turn *Turn) error {
	switch turn.Text() {
	case "wait":
		_ = waitForClose(ctx, a.unblockTurn)
	case "ask":
		option, err := turn.RequestPermission(ctx, allowRequest)
		return errors.Join(err, turn.Say(ctx, string(option)))
	case "fail":
		return acp.SessionNotFound("other")
	case "panic":
		panic("test panic")
	case "refuse":
		turn.StopReason = &acpv2.IdleStateUpdateRefusal{}
		return errors.Join(
			turn.Update(ctx, &acpv2.SessionUpdateNotice{Title: "sorry"}),
			turn.Update(ctx, &acpv2.SessionUpdateSessionInfoUpdate{Title: acpjson.Set("Refused")}))
	}
	return turn.Say(ctx, "done")
}

// testClient records a summary of each update.
type testClient struct {
	*acpv2.AgentConn
	t         *testing.T
	sessionID acpv2.SessionID
	// answers has the option for each permission request.
	answers chan acpv2.PermissionOptionID
	// idle receives a value for each update that ends a turn.
	idle chan struct{}
	// readGate blocks the handling of updates while it is locked.
	readGate contextMutex

	mu      sync.Mutex
	events  []string
	echoIDs []acpv2.MessageID
}

func newTestClient(t *testing.T, transport acp.Transport, options *acp.Options) *testClient {
	t.Helper()
	c := &testClient{t: t, answers: make(chan acpv2.PermissionOptionID), idle: make(chan struct{}, 1024), readGate: newContextMutex()}
	client := &acpv2.Client{SessionUpdate: c.recordUpdate, SessionRequestPermission: c.answerPermission}
	var err error
	c.AgentConn, err = client.Connect(t.Context(), transport, options)
	requireNoError(t, err)
	return c
}

func (a *testAgent) connectClient(t *testing.T) *testClient {
	t.Helper()
	return a.connectWithContext(t.Context(), t)
}

func (a *testAgent) connectRemoteClient(t *testing.T, principal string) *testClient {
	t.Helper()
	return a.connectWithContext(acp.WithPrincipal(t.Context(), principal), t)
}

func (a *testAgent) connectWithContext(ctx context.Context, t *testing.T) *testClient {
	t.Helper()
	agentEnd, clientEnd := acp.Pipe()
	serverConn, err := a.Agent(acpv2.Implementation{}).Start(ctx, agentEnd, &a.options)
	requireNoError(t, err)
	c := newTestClient(t, clientEnd, &a.options)
	t.Cleanup(func() {
		_, _ = c.Close(), serverConn.Wait() // some tests disconnect abruptly
		requireNoError(t, a.Close())
	})
	return c
}

func requireNoError(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func requireErrorIs(t *testing.T, actual, expected error) {
	t.Helper()
	if !errors.Is(actual, expected) {
		t.Fatalf("got the error %v, expected %v", actual, expected)
	}
}

func requireErrorContains(t *testing.T, actual error, expected string) {
	t.Helper()
	if actual == nil || !strings.Contains(actual.Error(), expected) {
		t.Fatalf("got the error %v, expected one with %q", actual, expected)
	}
}

// requireEqual compares the default formats of two values.
func requireEqual[A, E any](t *testing.T, actual A, expected E) {
	t.Helper()
	if fmt.Sprint(actual) != fmt.Sprint(expected) {
		t.Fatalf("\ngot      %.2000v\nexpected %.2000v", fmt.Sprint(actual), fmt.Sprint(expected))
	}
}

func (c *testClient) answerPermission(ctx context.Context, _ *acpv2.AgentConn, _ *acpv2.RequestPermissionRequest) (*acpv2.RequestPermissionResponse, error) {
	select {
	case option := <-c.answers:
		return acpv2.PermissionSelected(option), nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (c *testClient) recordUpdate(ctx context.Context, _ *acpv2.AgentConn, note *acpv2.UpdateSessionNotification) error {
	if err := c.readGate.acquireLock(ctx); err != nil {
		return err
	}
	c.readGate.releaseLock()
	if data, _ := json.Marshal(note); len(data) < 1000 {
		if err := testutil.GetOracle(2, false).ValidateParams(acpv2.MethodSessionUpdate, data); err != nil {
			c.t.Error(err)
		}
	}
	event := summarizeUpdate(note.Update)
	c.mu.Lock()
	defer c.mu.Unlock()
	if echo, ok := note.Update.(*acpv2.SessionUpdateUserMessage); ok {
		c.echoIDs = append(c.echoIDs, echo.MessageID)
	}
	if c.events = append(c.events, event); strings.HasPrefix(event, "idle:") {
		c.idle <- struct{}{}
	}
	return nil
}

func summarizeUpdate(update acpv2.SessionUpdate) string {
	switch u := update.(type) {
	case *acpv2.SessionUpdateUserMessage:
		return "user:" + u.Content.Or(nil)[0].(*acpv2.ContentBlockText).Text
	case *acpv2.SessionUpdateAgentMessageChunk:
		return fmt.Sprintf("say:%.40s", u.Content.(*acpv2.ContentBlockText).Text)
	case *acpv2.SessionUpdateToolCallUpdate:
		return "call:" + u.Title.Or("") + string(u.Status.Or(""))
	case *acpv2.SessionUpdateToolCallContentChunk:
		if content, ok := u.Content.(*acpv2.ToolCallContentContent); ok {
			return "content:" + content.Content.(*acpv2.ContentBlockText).Text
		}
		return "content:" + u.Content.WireTag()
	case *acpv2.SessionUpdateStateUpdate:
		idle, ok := u.State.(*acpv2.StateUpdateIdle)
		if !ok || idle.StopReason == nil {
			return u.State.WireTag()
		}
		if failed, ok := idle.StopReason.(*acpv2.IdleStateUpdateError); ok {
			return fmt.Sprint("idle:error", failed.Error.Code)
		}
		return "idle:" + idle.StopReason.WireTag()
	default:
		return update.WireTag()
	}
}

// takeEvents returns the updates since the last call.
func (c *testClient) takeEvents() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	events := strings.Join(c.events, " ")
	c.events = nil
	return events
}

// requireEvents checks the updates since the last call, once every goroutine is blocked.
func (c *testClient) requireEvents(expected string) {
	c.t.Helper()
	synctest.Wait()
	requireEqual(c.t, c.takeEvents(), expected)
}

func (c *testClient) createSession(cwd string) *acpv2.NewSessionResponse {
	c.t.Helper()
	created, err := c.SessionNew(c.t.Context(), &acpv2.NewSessionRequest{Cwd: acpv2.AbsolutePath(cwd)})
	requireNoError(c.t, err)
	c.sessionID = created.SessionID
	return created
}

func (c *testClient) sendPrompt(text string, key acpv2.IdempotencyKey) (*acpv2.PromptResponse, error) {
	req := &acpv2.PromptRequest{SessionID: c.sessionID, Prompt: []acpv2.ContentBlock{acpv2.TextBlock(text)}}
	if key != "" {
		req.IdempotencyKey = &key
	}
	return c.SessionPrompt(c.t.Context(), req)
}

// startPrompt sends a prompt. The result waits for the message id, or the error code.
func (c *testClient) startPrompt(text string, key acpv2.IdempotencyKey) func() string {
	outcome := make(chan string, 1)
	go func() {
		if result, err := c.sendPrompt(text, key); err != nil {
			outcome <- fmt.Sprint(acp.AsError(err).Code)
		} else {
			outcome <- string(result.MessageID)
		}
	}()
	synctest.Wait()
	return sync.OnceValue(func() string { return <-outcome })
}

// runPrompt returns the updates of a whole turn. It also works outside synctest.
func (c *testClient) runPrompt(text string) string {
	c.t.Helper()
	for len(c.idle) > 0 {
		<-c.idle
	}
	_, err := c.sendPrompt(text, "")
	requireNoError(c.t, err)
	<-c.idle
	return c.takeEvents()
}

func (c *testClient) cancelTurn() {
	requireNoError(c.t, c.SessionCancel(c.t.Context(), &acpv2.CancelSessionNotification{SessionID: c.sessionID}))
}

func (c *testClient) closeSession() {
	c.t.Helper()
	_, err := c.SessionClose(c.t.Context(), &acpv2.CloseSessionRequest{SessionID: c.sessionID})
	requireNoError(c.t, err)
}

func (c *testClient) deleteSession(id acpv2.SessionID) {
	c.t.Helper()
	_, err := c.SessionDelete(c.t.Context(), &acpv2.DeleteSessionRequest{SessionID: id})
	requireNoError(c.t, err)
}

func (c *testClient) resumeSession(id acpv2.SessionID, from acpv2.ReplayFrom) error {
	c.sessionID = id
	_, err := c.SessionResume(c.t.Context(), &acpv2.ResumeSessionRequest{SessionID: id, Cwd: "/a", ReplayFrom: from})
	return err
}

// replaySession returns the updates that precede the response.
func (c *testClient) replaySession(id acpv2.SessionID) string {
	c.t.Helper()
	requireNoError(c.t, c.resumeSession(id, &acpv2.ReplayFromStart{}))
	return c.takeEvents()
}

func (c *testClient) listSessions(req acpv2.ListSessionsRequest) *acpv2.ListSessionsResponse {
	c.t.Helper()
	listed, err := c.SessionList(c.t.Context(), &req)
	requireNoError(c.t, err)
	requireNoError(c.t, listed.Validate())
	return listed
}

// runWithEachBackend runs test under synctest, with a client that has a new session.
func runWithEachBackend(t *testing.T, test func(*testing.T, *testAgent, *testClient)) {
	t.Helper()
	for _, name := range []string{"memory", "file"} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				a := newTestAgent()
				if name == "file" {
					a = newFileAgent(t, t.TempDir())
				}
				c := a.connectClient(t)
				c.createSession("/a")
				test(t, a, c)
			})
		})
	}
}
