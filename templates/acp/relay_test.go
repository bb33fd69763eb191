package acp_test

import (
	"context"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/internal/testutil"
)

func TestGetAndReplaceMemberMatchTopLevelNames(t *testing.T) {
	for _, c := range []struct{ object, value, replaced string }{
		{`{"a":1,"b":{"a":2}}`, `1`, `{"a":0,"b":{"a":2}}`},
		{`{ "a" : [1] , "\u0061": "x" }`, `"x"`, `{ "a" : 0 , "\u0061": 0 }`},
		{`{"b":1}`, ``, `{"b":1}`},
		{`["a",1]`, ``, `["a",1]`},
		{`{"a":`, ``, `{"a":`},
		{``, ``, ``},
	} {
		assertEqual(t, string(acp.GetMember(acpjson.Raw(c.object), "a")), c.value)
		assertEqual(t, string(acp.ReplaceMember(acpjson.Raw(c.object), "a", acpjson.Raw("0"))), c.replaced)
	}
}

func TestDrainWaitsForSlowReader(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		local, remote := acp.Pipe()
		out := acp.NewOutbox(local, 0)
		testutil.RequireNoError(t, out.PutLine([]byte(cancelSession)))
		waitForDrain := runAsync(func() error { return out.Drain(t.Context(), time.Second) })
		time.Sleep(time.Hour)
		rawPeer{remote, t}.expectLine(cancelSession)
		testutil.RequireNoError(t, waitForDrain())
	})
}

func TestDrainReportsLostMessages(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		local, remote := acp.Pipe()
		out := acp.NewOutbox(local, 0)
		testutil.RequireNoError(t, out.PutLine([]byte(cancelSession)))
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		assertContains(t, fmt.Sprint(out.Drain(ctx, time.Second)), "did not read the last messages within 1s")
		testutil.RequireNoError(t, remote.Close())
		assertErrorIs(t, out.Drain(t.Context(), time.Second), io.ErrClosedPipe)
	})
}

func TestEscapeSequencesBeforeMessageAreTrimmed(t *testing.T) {
	readMessage := func(line string) string {
		message, _ := acp.NewStream(strings.NewReader(line+"\n"), io.Discard).Read() // EOF leaves it empty
		return string(message)
	}
	for _, prefix := range []string{
		"\x1b]0;title {x}\x07", "\x1b]633;A\x1b\\", "\x1b[?2004l\r", "\x1b[0m\x1b[2K ", "\x1b(B\x1b[m", "\x1b7", "\x1bP+q\x1b\\", "\x07",
	} {
		assertEqual(t, readMessage(prefix+cancelSession), cancelSession)
		assertEqual(t, readMessage(prefix), "")
	}
	for _, prefix := range []string{"sent ", "\x1b[32mINFO\x1b[0m ", "\x1b]0;unterminated "} {
		assertEqual(t, readMessage(prefix+cancelSession), prefix+cancelSession)
	}
}

func TestDropLogIsRateLimited(t *testing.T) {
	runForEachVersion(t, func(t *testing.T, v version) {
		var log eventLog
		w, agent := v.newRawAgent(t, log.newLoggerOptions(), hooks{})
		invalidItems := formatNotification("session/update",
			`{"sessionId":"s","update":{"sessionUpdate":"available_commands_update","availableCommands":[`+strings.Repeat("0,", 4999)+`0]}}`)
		w.sendLines(invalidItems)
		time.Sleep(time.Minute)
		assertEqual(t, strings.Count(log.String(), "acp: dropped"), 10)
		assertEqual(t, strings.Count(log.String(), "count=4990"), 1)
		w.sendLines(invalidItems)
		synctest.Wait()
		testutil.RequireNoError(t, agent.Close())
		assertEqual(t, strings.Count(log.String(), "count=4990"), 2)
	})
}

func TestOmittedTerminalLoginIsNotLoggedAsWarning(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log eventLog
		agent := hooks{}.newAgentV2()
		agent.AuthMethods = []acpv2.AuthMethod{&acpv2.AuthMethodTerminal{MethodID: "tty"}}
		w, _ := serveAgents(t, log.newLoggerOptions(), agent)
		w.sendLines(formatRequest(0, "initialize", version(2).getInitializePayload()))
		line, err := w.Read()
		testutil.RequireNoError(t, err)
		assertContains(t, string(line), `"result"`)
		assertNotContains(t, string(line), "tty")
		assertNotContains(t, log.String(), "acp: dropped")
	})
}
