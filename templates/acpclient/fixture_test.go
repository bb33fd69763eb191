package acpclient_test

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"go.uber.org/goleak"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acptest"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/internal/testutil"
	"github.com/acpgen/acpgen/templates/acpclient"
)

// programVariable makes the test binary run one of testPrograms.
const programVariable = "ACPCLIENT_TEST_PROGRAM"

var testPrograms = map[string]func(){}

func TestMain(m *testing.M) {
	if runProgram := testPrograms[os.Getenv(programVariable)]; runProgram != nil {
		runProgram()
		return
	}
	testutil.ExitIfOutputIsStale("acp", "acpos", "adapter")
	goleak.VerifyTestMain(m)
}

func requireNoError(tb testing.TB, errs ...error) {
	tb.Helper()
	if err := errors.Join(errs...); err != nil {
		tb.Fatal(err)
	}
}

func assertEqual[T comparable](t *testing.T, name string, actual, expected T) {
	t.Helper()
	if actual != expected {
		t.Errorf("%s is %#v, expected %#v", name, actual, expected)
	}
}

func assertErrorContains(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("the error is %v, expected it to contain %q", err, text)
	}
}

// connectAgent serves agent in memory until the test ends.
func connectAgent(tb testing.TB, agent acp.Agent, opts *acpclient.Options) *acpclient.Client {
	tb.Helper()
	clientEnd, agentEnd := acp.Pipe()
	ctx, cancel := context.WithCancel(context.Background())
	var serveGroup sync.WaitGroup
	serveGroup.Go(func() { _ = agent.Serve(ctx, agentEnd, nil) })
	tb.Cleanup(func() { cancel(); serveGroup.Wait() })
	client, err := acpclient.Connect(tb.Context(), clientEnd, opts)
	requireNoError(tb, err)
	tb.Cleanup(func() { _ = client.Close() })
	return client
}

// scriptedAgent is a v2 agent that the test's goroutine drives. It has the session "s".
type scriptedAgent struct {
	*acptest.Peer
	t         *testing.T
	transport acp.Transport
	client    *acpclient.Client
	session   *acpclient.Session
}

// runScripted runs test under synctest, which also fails on a leaked goroutine.
func runScripted(t *testing.T, opts acpclient.Options, test func(*testing.T, *scriptedAgent)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		clientEnd, agentEnd := acp.Pipe()
		a := &scriptedAgent{Peer: acptest.NewPeer(t, agentEnd), t: t, transport: agentEnd}
		waitForCall := startCall(func() (err error) {
			if a.client, err = acpclient.Connect(t.Context(), clientEnd, &opts); err == nil {
				a.session, err = a.client.NewSession(t.Context(), nil)
			}
			return err
		})
		a.Expect(acpv2.MethodInitialize, nil).Reply(acpjson.Raw(`{"protocolVersion":2,"info":{"name":"script","version":"1"},"capabilities":{"session":{}},` +
			`"authMethods":[{"type":"agent","methodId":"key","name":"Key"},{"type":"terminal","methodId":"tui","name":"TUI"}]}`))
		a.Expect(acpv2.MethodSessionNew, nil).Reply(&acpv2.NewSessionResponse{SessionID: "s"})
		requireNoError(t, waitForCall())
		defer a.client.Close()
		defer agentEnd.Close()
		test(t, a)
	})
}

// startCall runs call in a goroutine.
func startCall(call func() error) (waitForCall func() error) {
	result := make(chan error, 1)
	go func() { result <- call() }()
	return func() error { return <-result }
}

func (a *scriptedAgent) sendUpdates(updates ...acpv2.SessionUpdate) {
	for _, update := range updates {
		a.Notify(acpv2.MethodSessionUpdate, &acpv2.UpdateSessionNotification{SessionID: "s", Update: update})
	}
}

// startTurn returns a turn whose prompt the agent has accepted and echoed.
func (a *scriptedAgent) startTurn(ctx context.Context) *acpclient.Turn {
	turn := a.session.SendPrompt(ctx, acpv2.TextBlock("hi"))
	a.acceptPrompt()
	return turn
}

func (a *scriptedAgent) acceptPrompt() {
	a.Expect(acpv2.MethodSessionPrompt, nil).Reply(&acpv2.PromptResponse{MessageID: "u"})
	a.sendUpdates(acpv2.UserText("u", "hi"), acpv2.Running())
}

func makeIdle(reason acpv2.IdleStateUpdateStopReason) acpv2.SessionUpdate {
	return &acpv2.SessionUpdateStateUpdate{State: &acpv2.StateUpdateIdle{StopReason: reason}}
}

func parseUpdate(t *testing.T, text string) acpv2.SessionUpdate {
	t.Helper()
	update, err := acpv2.UnmarshalSessionUpdate([]byte(text))
	requireNoError(t, err)
	return update
}

func assertTurn(t *testing.T, turn *acpclient.Turn, expectedText string, expectedReason acpclient.StopReason) {
	t.Helper()
	assertEqual(t, "the text", strings.Join(slices.Collect(turn.StreamText()), ""), expectedText)
	reason, err := turn.Wait()
	requireNoError(t, err)
	assertEqual(t, "the stop reason", reason, expectedReason)
}
