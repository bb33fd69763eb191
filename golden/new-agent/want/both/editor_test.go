package main

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/my-agent/generated/acp"
	"example.com/my-agent/generated/acptest"
	"example.com/my-agent/generated/acpv2"
	"example.com/my-agent/generated/acpv2/state"
	"example.com/my-agent/generated/sessions"
)

// editor is a client with one open session, in a directory of its own. The test
// fails if the agent violates the protocol.
type editor struct {
	*acptest.Peer
	t         *testing.T
	directory string
	sessionID acpv2.SessionID
	session   *state.Session
}

func newEditor(t *testing.T, store *sessions.Store, setup acpv2.NewSessionRequest) *editor {
	t.Helper()
	e := &editor{t: t, directory: filepath.Join(t.TempDir(), "work"), session: new(state.Session)}
	requireNoError(t, os.Mkdir(e.directory, 0o777))
	pair := acptest.NewPair(t, acpv2.Protocol())
	pair.Serve(func(ctx context.Context, t acp.Transport) error {
		return newAgent(store).Serve(ctx, t, nil)
	})
	e.Peer = acptest.NewPeer(t, pair.Client)
	e.Call(acpv2.MethodInitialize, &acpv2.InitializeRequest{ProtocolVersion: acpv2.Version}).Result(nil)
	var created acpv2.NewSessionResponse
	setup.Cwd = acpv2.AbsolutePath(e.directory)
	e.Call(acpv2.MethodSessionNew, &setup).Result(&created)
	e.sessionID = created.SessionID
	return e
}

func newOfflineEditor(t *testing.T) *editor {
	t.Helper()
	return newEditor(t, newStore(offlineModel{}, nil), acpv2.NewSessionRequest{})
}

func (e *editor) sendPrompt(text string) *acptest.Call {
	return e.Call(acpv2.MethodSessionPrompt, &acpv2.PromptRequest{SessionID: e.sessionID, Prompt: []acpv2.ContentBlock{acpv2.TextBlock(text)}})
}

func (e *editor) setMode(mode acpv2.SessionConfigValueID) {
	e.Call(acpv2.MethodSessionSetConfigOption, &acpv2.SetSessionConfigOptionRequest{
		SessionID: e.sessionID, ConfigID: modeOption.ID, Type: &acpv2.SetSessionConfigOptionRequestID{Value: mode},
	}).Result(nil)
}

func (e *editor) expectPermissionRequest() *acptest.Request {
	e.t.Helper()
	return e.Expect(acpv2.MethodSessionRequestPermission, nil)
}

// waitForIdle returns the agent's reply and the stop reason.
func (e *editor) waitForIdle() (reply, reason string) {
	e.t.Helper()
	for {
		var note acpv2.UpdateSessionNotification
		e.Expect(acpv2.MethodSessionUpdate, &note)
		requireNoError(e.t, e.session.Apply(note.Update))
		if chunk, ok := note.Update.(*acpv2.SessionUpdateAgentMessageChunk); ok {
			reply += chunk.Content.(*acpv2.ContentBlockText).Text
		}
		if update, ok := note.Update.(*acpv2.SessionUpdateStateUpdate); ok {
			if idle, ok := update.State.(*acpv2.StateUpdateIdle); ok && idle.StopReason != nil {
				return reply, idle.StopReason.WireTag()
			}
		}
	}
}

// expectReply waits for the turn to end with a reply that contains expected.
func (e *editor) expectReply(expected string) {
	e.t.Helper()
	if reply, reason := e.waitForIdle(); !strings.Contains(reply, expected) || reason != "end_turn" {
		e.t.Errorf("the agent replied %q and stopped with %s; expected %q", reply, reason, expected)
	}
}

func (e *editor) writeFile(name, text string) {
	e.t.Helper()
	requireNoError(e.t, os.WriteFile(filepath.Join(e.directory, name), []byte(text), 0o666))
}

const noFile = "(no file)"

func (e *editor) expectFile(name, expected string) {
	e.t.Helper()
	data, err := os.ReadFile(filepath.Join(e.directory, name))
	if errors.Is(err, fs.ErrNotExist) {
		data = []byte(noFile)
	}
	if string(data) != expected {
		e.t.Errorf("%s contains %q, expected %q", name, data, expected)
	}
}

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
