package conformance_test

import (
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/conformance"
	"github.com/acpgen/acpgen/internal/testutil"
)

// runReplay runs the client of script against a replay of trace, checks that the agent
// sends the script's lines, and returns the divergences.
func runReplay(t *testing.T, trace string, connection int, script string) (divergences []string) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		client, agent := acp.Pipe()
		result := make(chan error)
		go func() {
			result <- conformance.Replay(t.Context(), strings.NewReader(trace), agent, &conformance.ReplayOptions{
				Connection: connection, RealTime: true, OnDivergence: func(description string) { divergences = append(divergences, description) },
			})
		}()
		for side, line := range testutil.ParseScript(script) {
			if side == "client" {
				testutil.RequireNoError(t, client.Write([]byte(line+"\n")))
			} else if actual, err := client.Read(); string(actual) != line {
				t.Errorf("got %s, %v\nexpected %s", actual, err, line)
			}
		}
		testutil.RequireNoError(t, acp.CloseWrite(client))
		if extraLine, err := client.Read(); err == nil {
			t.Errorf("unexpected %s", extraLine)
		}
		testutil.RequireNoError(t, <-result)
	})
	return divergences
}

func TestReplayUsesTheIDsOfTheClient(t *testing.T) {
	script := openV1 + prompt + "< raw a log line\n" + permissionV1 + `> 7 = {"outcome":{"outcome":"cancelled"}}` + "\n" + `< 2 = {"stopReason":"end_turn"}`
	renumbered := strings.NewReplacer(" 0 ", ` "a" `, " 1 ", " 2 ", " 2 ", " 1 ").Replace(script)
	if divergences := runReplay(t, swapDirections(testutil.BuildTrace(script)), 0, renumbered); divergences != nil {
		t.Error(divergences)
	}
}

func TestReplaySelectsTheConnection(t *testing.T) {
	trace := testutil.BuildTrace(initializeV2) + turnV1 + turnV2
	runReplay(t, trace, 0, openV2)
	runReplay(t, trace, 0, openV1)
	runReplay(t, trace+strings.ReplaceAll(turnV1, `"s"`, `"k"`), 4, strings.ReplaceAll(openV1, `"s"`, `"k"`))
	_, agent := acp.Pipe()
	err := conformance.Replay(t.Context(), strings.NewReader(trace), agent, &conformance.ReplayOptions{Connection: 4})
	if err == nil || err.Error() != "connection 4 does not exist: the trace has 3 connections" {
		t.Errorf("got %v", err)
	}
}

func TestReplayReportsDivergences(t *testing.T) {
	trace := testutil.BuildTrace(initializeV1 + "> 5 _skipped {}\n< 5 = {}\n" + newSession)
	script := initializeV1 + "> 9 _extra {}\n" +
		`< raw {"jsonrpc":"2.0","id":9,"error":{"code":-32603,"message":"the replayed trace has no further _extra"}}` + "\n" + newSession
	expected := []string{"the trace has no further _extra", "the client did not send the _skipped of line 3"}
	if actual := runReplay(t, trace, 0, script); !slices.Equal(actual, expected) {
		t.Errorf("got %q, expected %q", actual, expected)
	}
}
