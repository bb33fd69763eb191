package acpmcp

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/acpgen/acpgen/generated/acp"
	bindings "github.com/acpgen/acpgen/generated/acpv2"
)

type text struct {
	Text string `json:"text"`
}

type fixture struct {
	provider Provider
	server   *mcp.Server
	entry    *bindings.MCPServerACP
	session  *mcp.ClientSession
	editor   *bindings.AgentConn
	// events receives progress messages and the states of the tool "wait".
	events          chan string
	toolListChanged chan struct{}
}

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func receiveWithTimeout[T any](t *testing.T, channel <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-channel:
	case <-time.After(time.Minute):
		t.Fatal("no value was received within one minute")
	}
	return value
}

func (f *fixture) expectEvent(t *testing.T, expected string) {
	t.Helper()
	if actual := receiveWithTimeout(t, f.events); actual != expected {
		t.Errorf("got %q, expected %q", actual, expected)
	}
}

func (f *fixture) handleEcho(ctx context.Context, req *mcp.CallToolRequest, in text) (*mcp.CallToolResult, text, error) {
	err := req.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: "p", Message: "half"})
	return nil, text{in.Text + " " + string(*Request(ctx).SessionID) + " " + string(*Request(ctx).ToolCallID)}, err
}

func (f *fixture) handleWait(ctx context.Context, _ *mcp.CallToolRequest, in text) (*mcp.CallToolResult, text, error) {
	f.events <- "waiting"
	<-ctx.Done()
	f.events <- "cancelled"
	return nil, in, ctx.Err()
}

// stubRequestHandler sets a required handler, in either version.
func stubRequestHandler[Peer, Params, Result any](handler *func(context.Context, Peer, *Params) (*Result, error)) {
	*handler = func(context.Context, Peer, *Params) (*Result, error) { return nil, acp.ErrMethodNotFound }
}

func stubNotificationHandler[Peer, Params any](handler *func(context.Context, Peer, *Params) error) {
	*handler = func(context.Context, Peer, *Params) error { return nil }
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	f := &fixture{server: mcp.NewServer(&mcp.Implementation{Name: "editor"}, nil), events: make(chan string, 10), toolListChanged: make(chan struct{}, 100)}
	mcp.AddTool(f.server, &mcp.Tool{Name: "echo"}, f.handleEcho)
	mcp.AddTool(f.server, &mcp.Tool{Name: "wait"}, f.handleWait)
	f.entry = f.provider.Offer("editor", f.server)
	client := &bindings.Client{MCPMessage: f.provider.Handle}
	stubNotificationHandler(&client.SessionUpdate)
	stubRequestHandler(&client.SessionRequestPermission)
	var caller Caller
	agent := &bindings.Agent{MCPMessage: caller.Handle}
	stubRequestHandler(&agent.SessionNew)
	stubRequestHandler(&agent.SessionPrompt)
	stubRequestHandler(&agent.SessionList)
	stubRequestHandler(&agent.SessionResume)
	stubRequestHandler(&agent.SessionClose)
	stubNotificationHandler(&agent.SessionCancel)

	clientSide, agentSide := acp.Pipe()
	peer, err := agent.Start(t.Context(), agentSide, nil)
	requireNoError(t, err)
	f.editor, err = client.Connect(t.Context(), clientSide, nil)
	requireNoError(t, err)
	t.Cleanup(func() { _ = f.editor.Close() })
	f.session, err = mcp.NewClient(&mcp.Implementation{Name: "agent"}, &mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, req *mcp.ProgressNotificationClientRequest) { f.events <- req.Params.Message },
		ToolListChangedHandler:      func(context.Context, *mcp.ToolListChangedRequest) { f.toolListChanged <- struct{}{} },
	}).Connect(t.Context(), caller.Transport(peer, f.entry, "s1"), nil)
	requireNoError(t, err)
	t.Cleanup(func() { _ = f.session.Close() })
	return f
}

func TestToolCallReportsProgressAndIDs(t *testing.T) {
	f := newFixture(t)
	if tools, err := f.session.ListTools(t.Context(), nil); err != nil || len(tools.Tools) != 2 {
		t.Fatalf("ListTools returned %v, %v, expected 2 tools", tools, err)
	}
	result, err := f.session.CallTool(WithToolCall(t.Context(), "t1"), &mcp.CallToolParams{Name: "echo", Arguments: text{"hi"}})
	requireNoError(t, err)
	if actual := result.Content[0].(*mcp.TextContent).Text; actual != `{"text":"hi s1 t1"}` {
		t.Errorf("the tool result is %s", actual)
	}
	f.expectEvent(t, "half")
}

func TestMCPAndACPErrorsAreDistinct(t *testing.T) {
	f := newFixture(t)
	_, err := f.session.CallTool(t.Context(), &mcp.CallToolParams{Name: "missing"})
	if rpcErr, ok := errors.AsType[*jsonrpc.Error](err); !ok || rpcErr.Code != jsonrpc.CodeInvalidParams || errors.Is(err, acp.ErrInvalidParams) {
		t.Errorf("CallTool of an unknown tool returned %v", err)
	}
	f.provider.Withdraw(f.entry.ServerID)
	if _, err = f.session.CallTool(t.Context(), &mcp.CallToolParams{Name: "echo"}); !errors.Is(err, acp.ErrResourceNotFound) {
		t.Errorf("CallTool on a withdrawn server returned %v", err)
	}
}

func TestRunningToolIsCancelled(t *testing.T) {
	for name, stopCall := range map[string]func(*fixture, context.CancelFunc){
		"cancelled":    func(_ *fixture, cancel context.CancelFunc) { cancel() },
		"withdrawn":    func(f *fixture, _ context.CancelFunc) { f.provider.Withdraw(f.entry.ServerID) },
		"disconnected": func(f *fixture, _ context.CancelFunc) { _ = f.editor.Close() },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			callErrors := make(chan error)
			go func() {
				_, err := f.session.CallTool(ctx, &mcp.CallToolParams{Name: "wait", Arguments: text{}})
				callErrors <- err
			}()
			f.expectEvent(t, "waiting")
			stopCall(f, cancel)
			f.expectEvent(t, "cancelled")
			if receiveWithTimeout(t, callErrors) == nil {
				t.Error("CallTool returned no error")
			}
		})
	}
}

func TestSubscriptionReceivesToolListChanged(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		synctest.Wait() // the SDK opens the subscription in the background
		mcp.AddTool(f.server, &mcp.Tool{Name: "new"}, f.handleEcho)
		receiveWithTimeout(t, f.toolListChanged)
	})
}
