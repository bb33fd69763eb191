package acptest_test

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acptest"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/internal/testutil"
)

// recordingTB is a test that is expected to fail.
type recordingTB struct {
	testing.TB
	cleanups []func()
	failures []string
}

func (s *recordingTB) Cleanup(f func())                  { s.cleanups = append(s.cleanups, f) }
func (s *recordingTB) Error(args ...any)                 { s.failures = append(s.failures, fmt.Sprint(args...)) }
func (s *recordingTB) Errorf(format string, args ...any) { s.Error(fmt.Sprintf(format, args...)) }

func TestFailuresAreReportedToTB(t *testing.T) {
	for expected, test := range map[string]func(testing.TB, *acptest.Pair){
		"the client violated a lifecycle rule": func(tb testing.TB, pair *acptest.Pair) {
			tb.Helper()
			acptest.Play(tb, pair.Agent, func(agent *acptest.Peer) { agent.Expect("session/list", nil) })
			acptest.NewPeer(tb, pair.Client).Call("session/list", nil)
		},
		"timed out after 30s waiting for initialize": func(tb testing.TB, pair *acptest.Pair) {
			tb.Helper()
			acptest.Play(tb, pair.Agent, func(agent *acptest.Peer) { agent.Expect("initialize", nil) })
		},
		"the connection ended before initialize": func(tb testing.TB, pair *acptest.Pair) {
			tb.Helper()
			acptest.Play(tb, pair.Agent, func(agent *acptest.Peer) { agent.Expect("initialize", nil) })
			_ = pair.Client.Close()
		},
		"_ping succeeded with {}": func(tb testing.TB, _ *acptest.Pair) {
			tb.Helper()
			client, agent := acp.Pipe()
			acptest.Play(tb, agent, func(p *acptest.Peer) { p.Expect("_ping", nil).Reply(nil) })
			acptest.Play(tb, client, func(p *acptest.Peer) { _ = p.Call("_ping", nil).Failure() })
		},
		"the agent failed: boom": func(tb testing.TB, pair *acptest.Pair) {
			tb.Helper()
			pair.Serve(func(context.Context, acp.Transport) error { return errors.New("boom") })
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			recordingTest := &recordingTB{TB: t}
			test(recordingTest, acptest.NewPair(recordingTest, acpv1.Protocol()))
			for _, cleanup := range slices.Backward(recordingTest.cleanups) {
				cleanup()
			}
			if len(recordingTest.failures) != 1 || !strings.Contains(recordingTest.failures[0], expected) {
				t.Errorf("got %q, expected %q", recordingTest.failures, expected)
			}
		})
	}
}

func TestWatchRecordsBothSides(t *testing.T) {
	client, agent := acp.Pipe()
	r := acptest.NewRecorder(acpv1.Protocol())
	acptest.Play(t, agent, func(p *acptest.Peer) {
		p.Expect("initialize", nil).Reply(&acpv1.InitializeResponse{ProtocolVersion: 1})
	})
	acptest.NewPeer(t, r.Watch(acp.SideClient, client)).Call("initialize", &acpv1.InitializeRequest{ProtocolVersion: 1}).Result(nil)
	if actual := r.Records(); len(actual) != 2 || actual[1].From != acp.SideAgent || actual[1].Method != "initialize" || len(r.Violations()) > 0 {
		t.Errorf("got %v and %v", actual, r.Violations())
	}
}

func TestPeerSendsNotificationAndReceivesError(t *testing.T) {
	pair := acptest.NewPair(t, acpv1.Protocol())
	acptest.Play(t, pair.Agent, func(agent *acptest.Peer) {
		agent.Expect(acpv1.MethodInitialize, nil).Reply(&acpv1.InitializeResponse{ProtocolVersion: 1})
		var notification acpv1.CancelNotification
		if actual := agent.Expect(acpv1.MethodSessionCancel, &notification); len(actual.ID) > 0 || notification.SessionID != "s" {
			t.Errorf("got %+v with the id %s", notification, actual.ID)
		}
		agent.Expect(acpv1.MethodSessionNew, nil).Fail(acp.ErrAuthRequired)
	})
	client := acptest.NewPeer(t, pair.Client)
	client.Call(acpv1.MethodInitialize, &acpv1.InitializeRequest{ProtocolVersion: 1}).Result(nil)
	client.Notify(acpv1.MethodSessionCancel, &acpv1.CancelNotification{SessionID: "s"})
	if err := client.Call(acpv1.MethodSessionNew, &acpv1.NewSessionRequest{Cwd: "/w"}).Failure(); !errors.Is(err, acp.ErrAuthRequired) {
		t.Errorf("got %v", err)
	}
}

func TestRecorderAcceptsCancelledInitialize(t *testing.T) {
	pair := acptest.NewPair(t, acpv1.Protocol())
	acptest.Play(t, pair.Agent, func(agent *acptest.Peer) { agent.Expect(acpv1.MethodCancelRequest, nil) })
	client := acptest.NewPeer(t, pair.Client)
	call := client.Call(acpv1.MethodInitialize, &acpv1.InitializeRequest{ProtocolVersion: 1})
	client.Notify(acpv1.MethodCancelRequest, acpjson.Raw(`{"requestId":`+string(call.ID)+`}`))
	if actual := pair.Recorder; len(actual.Records()) != 2 || len(actual.Violations()) > 0 {
		t.Errorf("got %v and %v", actual.Records(), actual.Violations())
	}
}

func TestPackageAddsNoDependency(t *testing.T) {
	isTestPackage := regexp.MustCompile(`^(conformance|sessionstest):`).MatchString
	importsTestPackage := regexp.MustCompile(`acptest|conformance|sessionstest|testing`).MatchString
	imports := testutil.RunGo(t, testutil.Root, "list", "-f", "{{.Name}}: {{.Imports}}", "./generated/...")
	for line := range strings.Lines(imports) {
		if strings.HasPrefix(line, "acptest:") {
			if externalImportPattern := regexp.MustCompile(`\w\.\w`); externalImportPattern.MatchString(strings.ReplaceAll(line, "github.com/acpgen/acpgen/generated/", "")) {
				t.Errorf("acptest imports more than the runtime: %s", line)
			}
		} else if !isTestPackage(line) && importsTestPackage(line) {
			t.Errorf("a test package would be linked into programs: %s", line)
		}
	}
}
