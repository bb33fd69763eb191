package sessions

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/acpgen/acpgen/generated/acpv2"
)

func TestRequiresActionEndsWithLastPermissionResponse(t *testing.T) {
	runWithEachBackend(t, func(_ *testing.T, a *testAgent, c *testClient) {
		a.Turn = func(ctx context.Context, turn *Turn) error {
			var requestGroup sync.WaitGroup
			for range 2 {
				requestGroup.Go(func() { _ = a.runTurn(ctx, turn) })
			}
			requestGroup.Wait()
			return nil
		}
		c.startPrompt("ask", "")
		c.requireEvents("user:ask running requires_action")
		c.answers <- "allow"
		c.requireEvents("say:allow")
		c.answers <- "allow"
		c.requireEvents("running say:allow idle:end_turn")
	})
}

func TestUnofferedOptionIsRejected(t *testing.T) {
	runWithEachBackend(t, func(_ *testing.T, _ *testAgent, c *testClient) {
		c.startPrompt("ask", "")
		c.answers <- "allow_always"
		c.requireEvents("user:ask running requires_action running say: idle:end_turn")
	})
}

func TestAllowAlwaysIsStoredByKey(t *testing.T) {
	runWithEachBackend(t, func(t *testing.T, a *testAgent, c *testClient) {
		a.Turn = func(ctx context.Context, turn *Turn) error {
			call, err := turn.StartToolCall(ctx, ToolCallInfo{Name: "run"})
			if err == nil {
				_ = call.Finish(call.RequestPermission(ctx, Permission{Key: strings.Trim(turn.Text(), "-")}))
			}
			return err
		}
		const requestEvents, allowedEvents = "requires_action running ", "call:in_progress call:completed idle:end_turn"
		deniedEvents := "content:" + ErrPermissionDenied.Error() + " call:failed idle:end_turn"
		requireOutcome := func(key string, answer acpv2.PermissionOptionID, expected string) {
			t.Helper()
			if c.startPrompt(key, ""); answer != "" {
				c.answers <- answer
			}
			c.requireEvents("user:" + key + " running call:run " + expected)
		}
		requireOutcome("a", OptionAllow, requestEvents+allowedEvents)
		requireOutcome("a", OptionReject, requestEvents+deniedEvents)
		requireOutcome("-", OptionAllowAlways, requestEvents+deniedEvents) // not offered without a key
		requireOutcome("a", OptionAllowAlways, requestEvents+allowedEvents)
		requireOutcome("ab", OptionReject, requestEvents+deniedEvents)
		c.closeSession()
		c.replaySession(c.sessionID)
		requireOutcome("a", "", allowedEvents)
		c.createSession("/a")
		requireOutcome("a", OptionReject, requestEvents+deniedEvents)
	})
}

func TestFailedToolCallKeepsItsOutput(t *testing.T) {
	runWithEachBackend(t, func(t *testing.T, a *testAgent, c *testClient) {
		a.Turn = func(ctx context.Context, turn *Turn) error {
			call, err := turn.StartToolCall(ctx, ToolCallInfo{Title: "build"})
			requireNoError(t, err)
			requireNoError(t, call.ReportProgress(ctx, "compiling"))
			terminal, err := call.StartTerminal(ctx, "make", "/a")
			requireNoError(t, err)
			_, err = fmt.Fprint(terminal, strings.Repeat("x", maxTerminalChunkSize+1))
			requireNoError(t, err)
			requireErrorContains(t, call.Finish(errors.New("broken")), "broken")
			requireNoError(t, call.Finish(nil))
			_, err = fmt.Fprint(terminal, "late")
			requireErrorIs(t, err, errTerminalExited)
			requireErrorIs(t, call.ReportProgress(ctx, "late"), errToolCallFinished)

			_, err = turn.StartToolCall(ctx, ToolCallInfo{Title: "abandoned"})
			return errors.Join(err, turn.SetPlan(ctx, acpv2.PlanEntry{Content: "step"}), turn.ReportUsage(ctx, 1, 2))
		}
		requireEqual(t, c.runPrompt("go"), "user:go running call:build call:in_progress content:compiling terminal_update content:terminal "+
			"terminal_output_chunk terminal_output_chunk terminal_update content:broken call:failed "+
			"call:abandoned plan_update usage_update call:cancelled idle:end_turn")
	})
}
