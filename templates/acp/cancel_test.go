package acp_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/internal/testutil"
)

func (v version) getCancelledResponse() string {
	return map[version]string{1: `"result":{"stopReason":"cancelled"}`, 2: `"code":-32800`}[v]
}

func TestCancelledPromptGetsCancelledResponse(t *testing.T) {
	for name, cancelLine := range map[string]string{
		"session/cancel":   cancelSession,
		"$/cancel_request": formatNotification("$/cancel_request", `{"requestId":1}`),
		"session/close":    formatRequest(2, "session/close", `{"sessionId":"s"}`),
	} {
		t.Run(name, func(t *testing.T) {
			runForEachVersion(t, func(t *testing.T, v version) {
				w := v.newRawClient(t, nil, hooks{prompt: func(ctx context.Context, _ conn, _ string) error {
					<-ctx.Done()
					time.Sleep(time.Second)
					return errors.New("the model's stream was interrupted")
				}})
				for _, isSingleWrite := range []bool{true, false} {
					if promptRequest := formatRequest(1, "session/prompt", formatPromptParams("s")); isSingleWrite {
						w.sendLines(promptRequest, cancelLine)
					} else {
						w.sendLines(promptRequest)
						synctest.Wait()
						w.sendLines(cancelLine)
					}
					if name == "session/close" {
						w.expectLine(formatResponse(2, "{}"))
					}
					w.expectLine(`"id":1`, v.getCancelledResponse())
				}
			})
		})
	}
}

func TestCancelAffectsOnlyMatchingRequests(t *testing.T) {
	runForEachVersion(t, func(t *testing.T, v version) {
		w := v.newRawClient(t, nil, hooks{prompt: waitUntilCancelled})
		w.sendLines(formatRequest(1, "session/prompt", formatPromptParams("other")), cancelSession, formatRequest(2, "session/prompt", formatPromptParams("s")),
			formatNotification("$/cancel_request", `{"requestId":"2"}`), formatNotification("$/cancel_request", `{"requestId":7}`))
		w.expectNoOutput()
	})
}

func TestCancellingFinishedCallHasNoEffect(t *testing.T) {
	runForEachVersion(t, func(t *testing.T, v version) {
		w, agent := v.newRawAgent(t, nil, hooks{})
		ctx, cancel := context.WithCancel(t.Context())
		waitForFirstPrompt := runAsync(func() error { return sendPrompt(ctx, agent, "s") })
		w.sendLines(formatResponse(w.expectLine(), v.getPromptResult()))
		testutil.RequireNoError(t, waitForFirstPrompt())

		waitForSecondPrompt := runAsync(func() error { return sendPrompt(t.Context(), agent, "s") })
		id := w.expectLine()
		cancel()
		w.expectNoOutput()
		w.sendLines(formatResponse(id, v.getPromptResult()))
		testutil.RequireNoError(t, waitForSecondPrompt())
	})
}

func TestSessionCancelCancelsPendingPermissionRequest(t *testing.T) {
	runForEachVersion(t, func(t *testing.T, v version) {
		w := v.newRawClient(t, nil, hooks{prompt: func(ctx context.Context, peer conn, _ string) error { return requestPermission(ctx, peer) }})
		w.sendLines(formatRequest(`"p"`, "session/prompt", formatPromptParams("s")))
		id := w.expectLine("session/request_permission")
		w.sendLines(cancelSession)
		w.expectLine(formatNotification("$/cancel_request", `{"requestId":`+id+`}`))
		w.expectLine(v.getCancelledResponse())
		w.sendLines(formatResponse(id, `{"outcome":{"outcome":"cancelled"}}`))
		w.expectNoOutput()
	})
}

func TestV1ClientCancelsPermissionRequests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		permissionResults := make(chan error)
		w, agent := version(1).newRawAgent(t, nil, hooks{permission: func(context.Context) error { return <-permissionResults }})
		w.sendLines(formatRequest(5, "session/request_permission", permissionParams))
		synctest.Wait()
		testutil.RequireNoError(t, agent.(*acpv1.AgentConn).SessionCancel(t.Context(), &acpv1.CancelNotification{SessionID: "s"}))
		w.expectLine(cancelSession)
		w.expectLine(formatResponse(5, `{"outcome":{"outcome":"cancelled"}}`))
		permissionResults <- nil
		w.expectNoOutput()
	})
}

func TestDeadlineCancelsRequest(t *testing.T) {
	runForEachVersion(t, func(t *testing.T, v version) {
		w, agent := v.newRawAgent(t, nil, hooks{})
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		assertErrorIs(t, sendPrompt(ctx, agent, "s"), context.DeadlineExceeded)
		w.expectLine(formatNotification("$/cancel_request", `{"requestId":`+w.expectLine("session/prompt")+`}`))
		if v == 1 {
			w.expectLine(cancelSession)
		}
		w.expectNoOutput()
	})
}

func TestDeadlineAppliesWhilePeerIsNotReading(t *testing.T) {
	runForEachVersion(t, func(t *testing.T, v version) {
		w, agent := v.newRawAgent(t, nil, hooks{})
		largeParams := `"` + strings.Repeat("x", 2*acp.DefaultQueueSize) + `"`
		// The first request is being written, the second is queued, and the third
		// exceeds QueueSize.
		for range 3 {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			err := callRaw(ctx, agent, "_large", largeParams)
			cancel()
			assertErrorIs(t, err, context.DeadlineExceeded)
		}
		for range 2 {
			w.expectLine(largeParams)
			w.expectLine("$/cancel_request")
		}
		w.expectNoOutput()
	})
}

func TestCancelledExtensionGetsOneResponse(t *testing.T) {
	runForEachVersion(t, func(t *testing.T, v version) {
		w, _ := v.newRawAgent(t, nil, hooks{other: func(ctx context.Context, peer conn, m *acp.Message) (acpjson.Raw, error) {
			if m.Method != "_wait" {
				return nil, nil
			}
			return nil, waitUntilCancelled(ctx, peer, "")
		}})
		w.sendLines(formatRequest(`"a"`, "_wait", "{}"), formatNotification("$/cancel_request", `{"requestId":"\u0061"}`))
		w.expectLine(`"id":"a"`, `"code":-32800`)
		w.expectNoOutput()
	})
}

func TestLastDuplicateSessionIDApplies(t *testing.T) {
	runForEachVersion(t, func(t *testing.T, v version) {
		var sessions eventLog
		w := v.newRawClient(t, nil, hooks{prompt: func(ctx context.Context, peer conn, session string) error {
			sessions.addEvent(session)
			return waitUntilCancelled(ctx, peer, session)
		}})
		w.sendLines(formatRequest(1, "session/prompt", `{"sessionId":"first","prompt":[],"sessionId":"last"}`),
			formatNotification("session/cancel", `{"sessionId":"last","sessionId":"first"}`))
		w.expectNoOutput()
		w.sendLines(formatNotification("session/cancel", `{"sessionId":"last"}`))
		w.expectLine(v.getCancelledResponse())
		assertEqual(t, sessions.String(), "last")
	})
}

func TestCancelledV1TurnReportsCancelled(t *testing.T) {
	for result, expected := range map[*acpv1.PromptResponse]string{
		nil: `{"stopReason":"cancelled"}`,
		{StopReason: acpv1.StopReasonEndTurn, Meta: acpjson.Object{"a": acpjson.Raw("1")}}: `{"stopReason":"cancelled","_meta":{"a":1}}`,
	} {
		synctest.Test(t, func(t *testing.T) {
			agent := hooks{}.newAgentV1()
			agent.SessionPrompt = func(ctx context.Context, _ *acpv1.ClientConn, _ *acpv1.PromptRequest) (*acpv1.PromptResponse, error) {
				<-ctx.Done()
				return result, nil
			}
			output := serveLines(t, []acp.Agent{agent}, formatRequest(0, "initialize", `{"protocolVersion":1}`),
				formatRequest(1, "session/prompt", formatPromptParams("s")), cancelSession)
			assertEqual(t, output[1], formatResponse(1, expected))
		})
	}
}
