package acptest_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acptest"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/sessions"
)

func ExampleRecorder() {
	recorder := acptest.NewRecorder(acpv1.Protocol())
	recorder.Observe(acp.SideClient, []byte(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":1}}`))
	recorder.Observe(acp.SideAgent, []byte(`{"jsonrpc":"2.0","id":1,"result":{"protocolVersion":1}}`))
	recorder.Observe(acp.SideAgent, []byte("Listening..."))
	for _, violation := range recorder.Violations() {
		fmt.Printf("%s violated %s: %s\n", violation.From, violation.Rule, violation.Reason)
	}
	// Output: agent violated framing: the line is not JSON
}

func ExampleDisturb() {
	const update = `{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"s",` +
		`"update":{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"Hello!"}}}}`
	transport := acptest.Disturb(acp.NewStream(strings.NewReader(update), io.Discard), acptest.Partial)
	defer transport.Close()
	for line, err := transport.Read(); err == nil; line, err = transport.Read() {
		content := acp.GetMember(acp.GetMember(acp.GetMember(line, "params"), "update"), "content")
		fmt.Println(acp.GetMember(content, "text"))
	}
	// Output:
	// "Hel"
	// "lo!"
}

func TestPeerCreatesSessionOnAgent(t *testing.T) {
	store := &sessions.Store{Turn: func(ctx context.Context, turn *sessions.Turn) error { return turn.Say(ctx, "Hello!") }}
	agent := store.Agent(acpv2.Implementation{Name: "greeter", Version: "1.0.0"})

	pair := acptest.NewPair(t, acpv2.Protocol())
	pair.Serve(func(ctx context.Context, t acp.Transport) error { return agent.Serve(ctx, t, nil) })

	client := acptest.NewPeer(t, pair.Client)
	client.Call(acpv2.MethodInitialize, &acpv2.InitializeRequest{ProtocolVersion: acpv2.Version}).Result(nil)
	var session acpv2.NewSessionResponse
	client.Call(acpv2.MethodSessionNew, &acpv2.NewSessionRequest{Cwd: "/work"}).Result(&session)
	if session.SessionID == "" {
		t.Error("the session has no id")
	}
}

func TestClientReceivesErrorFromScriptedAgent(t *testing.T) {
	client := &acpv1.Client{
		SessionUpdate: func(context.Context, *acpv1.AgentConn, *acpv1.SessionNotification) error { return nil },
		SessionRequestPermission: func(context.Context, *acpv1.AgentConn, *acpv1.RequestPermissionRequest) (*acpv1.RequestPermissionResponse, error) {
			return acpv1.PermissionCancelled(), nil
		},
	}

	pair := acptest.NewPair(t, acpv1.Protocol())
	acptest.Play(t, pair.Agent, func(agent *acptest.Peer) {
		agent.Expect(acpv1.MethodInitialize, nil).Reply(&acpv1.InitializeResponse{ProtocolVersion: acpv1.Version})
		agent.Expect(acpv1.MethodSessionNew, nil).Fail(acp.ErrAuthRequired)
	})
	conn, err := client.Connect(t.Context(), acptest.Disturb(pair.Client, acptest.AllFaults), nil)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := conn.SessionNew(t.Context(), &acpv1.NewSessionRequest{Cwd: "/work"}); !errors.Is(err, acp.ErrAuthRequired) {
		t.Errorf("got %v", err)
	}
}
