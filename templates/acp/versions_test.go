package acp_test

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
)

// conn is a typed connection of either version.
type conn interface {
	acp.Peer
	Close() error
	Wait() error
}

// hooks are the handlers of a test, independent of the protocol version.
type hooks struct {
	initialize func(ctx context.Context) error
	newSession func(ctx context.Context, peer conn) error
	prompt     func(ctx context.Context, peer conn, session string) error
	update     func(ctx context.Context, peer conn, text string) error
	permission func(ctx context.Context) error
	other      func(ctx context.Context, peer conn, m *acp.Message) (acpjson.Raw, error)
}

func (h hooks) withDefaults() hooks {
	if h.initialize == nil {
		h.initialize = func(context.Context) error { return nil }
	}
	if h.newSession == nil {
		h.newSession = func(context.Context, conn) error { return nil }
	}
	if h.prompt == nil {
		h.prompt = func(context.Context, conn, string) error { return nil }
	}
	if h.update == nil {
		h.update = func(context.Context, conn, string) error { return nil }
	}
	if h.permission == nil {
		h.permission = func(context.Context) error { return nil }
	}
	return h
}

func newFallback[Peer conn](h hooks) acp.Fallback[Peer] {
	if h.other == nil {
		return nil
	}
	return func(ctx context.Context, peer Peer, m *acp.Message) (acpjson.Raw, error) {
		return h.other(ctx, peer, m)
	}
}

func returnEmptyResult[Peer, Params, Result any](context.Context, Peer, *Params) (*Result, error) {
	return nil, nil
}

func (h hooks) newAgentV1() *acpv1.Agent {
	h = h.withDefaults()
	return &acpv1.Agent{
		Initialize: func(ctx context.Context, _ *acpv1.ClientConn, _ *acpv1.InitializeRequest) (*acpv1.InitializeResponse, error) {
			return nil, h.initialize(ctx)
		},
		SessionNew: func(ctx context.Context, peer *acpv1.ClientConn, _ *acpv1.NewSessionRequest) (*acpv1.NewSessionResponse, error) {
			return &acpv1.NewSessionResponse{SessionID: "s"}, h.newSession(ctx, peer)
		},
		SessionPrompt: func(ctx context.Context, peer *acpv1.ClientConn, req *acpv1.PromptRequest) (*acpv1.PromptResponse, error) {
			return &acpv1.PromptResponse{StopReason: acpv1.StopReasonEndTurn}, h.prompt(ctx, peer, string(req.SessionID))
		},
		SessionClose: returnEmptyResult[*acpv1.ClientConn, acpv1.CloseSessionRequest, acpv1.CloseSessionResponse],
		Fallback:     newFallback[*acpv1.ClientConn](h),
	}
}

func (h hooks) newAgentV2() *acpv2.Agent {
	h = h.withDefaults()
	return &acpv2.Agent{
		Info: acpv2.Implementation{Name: "agent", Version: "1"},
		Initialize: func(ctx context.Context, _ *acpv2.ClientConn, _ *acpv2.InitializeRequest) (*acpv2.InitializeResponse, error) {
			return nil, h.initialize(ctx)
		},
		SessionNew: func(ctx context.Context, peer *acpv2.ClientConn, _ *acpv2.NewSessionRequest) (*acpv2.NewSessionResponse, error) {
			return &acpv2.NewSessionResponse{SessionID: "s"}, h.newSession(ctx, peer)
		},
		SessionPrompt: func(ctx context.Context, peer *acpv2.ClientConn, req *acpv2.PromptRequest) (*acpv2.PromptResponse, error) {
			return &acpv2.PromptResponse{MessageID: "m"}, h.prompt(ctx, peer, string(req.SessionID))
		},
		SessionCancel: func(context.Context, *acpv2.ClientConn, *acpv2.CancelSessionNotification) error { return nil },
		SessionClose:  returnEmptyResult[*acpv2.ClientConn, acpv2.CloseSessionRequest, acpv2.CloseSessionResponse],
		SessionList:   returnEmptyResult[*acpv2.ClientConn, acpv2.ListSessionsRequest, acpv2.ListSessionsResponse],
		SessionResume: returnEmptyResult[*acpv2.ClientConn, acpv2.ResumeSessionRequest, acpv2.ResumeSessionResponse],
		Fallback:      newFallback[*acpv2.ClientConn](h),
	}
}

func (h hooks) newClientV1() *acpv1.Client {
	h = h.withDefaults()
	return &acpv1.Client{
		SessionUpdate: func(ctx context.Context, peer *acpv1.AgentConn, notification *acpv1.SessionNotification) error {
			if chunk, ok := notification.Update.(*acpv1.SessionUpdateAgentMessageChunk); ok {
				return h.update(ctx, peer, chunk.Content.(*acpv1.ContentBlockText).Text)
			}
			return h.update(ctx, peer, notification.Update.WireTag())
		},
		SessionRequestPermission: func(ctx context.Context, _ *acpv1.AgentConn, _ *acpv1.RequestPermissionRequest) (*acpv1.RequestPermissionResponse, error) {
			return acpv1.PermissionSelected("yes"), h.permission(ctx)
		},
		Fallback: newFallback[*acpv1.AgentConn](h),
	}
}

func (h hooks) newClientV2() *acpv2.Client {
	h = h.withDefaults()
	return &acpv2.Client{
		SessionUpdate: func(ctx context.Context, peer *acpv2.AgentConn, notification *acpv2.UpdateSessionNotification) error {
			return h.update(ctx, peer, notification.Update.(*acpv2.SessionUpdateAgentMessageChunk).Content.(*acpv2.ContentBlockText).Text)
		},
		SessionRequestPermission: func(ctx context.Context, _ *acpv2.AgentConn, _ *acpv2.RequestPermissionRequest) (*acpv2.RequestPermissionResponse, error) {
			return acpv2.PermissionSelected("yes"), h.permission(ctx)
		},
		Fallback: newFallback[*acpv2.AgentConn](h),
	}
}

type version int

// runForEachVersion runs a test for each version, on the fake clock.
func runForEachVersion(t *testing.T, test func(*testing.T, version)) {
	t.Helper()
	for _, v := range []version{1, 2} {
		t.Run(fmt.Sprint("v", v), func(t *testing.T) { synctest.Test(t, func(t *testing.T) { test(t, v) }) })
	}
}

func (v version) newAgent(h hooks) acp.Agent {
	if v == 1 {
		return h.newAgentV1()
	}
	return h.newAgentV2()
}

func (v version) connectClient(ctx context.Context, t acp.Transport, opts *acp.Options, h hooks) (conn, error) {
	if v == 1 {
		return h.newClientV1().Connect(ctx, t, opts)
	}
	return h.newClientV2().Connect(ctx, t, opts)
}

func sendText(ctx context.Context, peer conn, text string) error {
	if peer, ok := peer.(*acpv1.ClientConn); ok {
		return peer.SessionUpdate(ctx, &acpv1.SessionNotification{SessionID: "s", Update: acpv1.AgentText(text)})
	}
	return peer.(*acpv2.ClientConn).SessionUpdate(ctx, &acpv2.UpdateSessionNotification{SessionID: "s", Update: acpv2.AgentText("m", text)})
}

// callRaw sends a request whose params are valid in both versions.
func callRaw(ctx context.Context, peer conn, method, params string) error {
	_, err := acp.Call[acpjson.Raw](ctx, peer, method, new(acpjson.Raw(params)))
	return err
}

func sendPrompt(ctx context.Context, peer conn, session string) error {
	return callRaw(ctx, peer, "session/prompt", formatPromptParams(session))
}

func requestPermission(ctx context.Context, peer conn) error {
	return callRaw(ctx, peer, "session/request_permission", permissionParams)
}

const (
	newParams        = `{"cwd":"/","mcpServers":[]}`
	permissionParams = `{"sessionId":"s","title":"t","toolCall":{"toolCallId":"c"},"options":[]}`
)

func formatPromptParams(session string) string {
	return fmt.Sprintf(`{"sessionId":%q,"prompt":[{"type":"text","text":"hi"}]}`, session)
}

// getInitializePayload returns JSON that is valid as both the params and the result of
// initialize.
func (v version) getInitializePayload() string {
	return fmt.Sprintf(`{"protocolVersion":%d,"info":{"name":"raw","version":"1"},"capabilities":{"session":{}}}`, v)
}

func (v version) getPromptResult() string {
	return map[version]string{1: `{"stopReason":"end_turn"}`, 2: `{"messageId":"m"}`}[v]
}
