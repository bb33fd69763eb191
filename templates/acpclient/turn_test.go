package acpclient_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/sessions"
	"github.com/acpgen/acpgen/templates/acpclient"
)

// newStreamingAgent returns an agent that responds to each prompt with chunkCount chunks.
func newStreamingAgent(version, chunkCount int) acp.Agent {
	if version == 2 {
		store := &sessions.Store{Turn: func(ctx context.Context, turn *sessions.Turn) (err error) {
			for i := 0; i < chunkCount && err == nil; i++ {
				err = turn.Say(ctx, "word ")
			}
			return err
		}}
		return store.Agent(acpv2.Implementation{Name: "streamer", Version: "1"})
	}
	return &acpv1.Agent{
		SessionNew: func(context.Context, *acpv1.ClientConn, *acpv1.NewSessionRequest) (*acpv1.NewSessionResponse, error) {
			return &acpv1.NewSessionResponse{SessionID: "s"}, nil
		},
		SessionPrompt: func(ctx context.Context, client *acpv1.ClientConn, request *acpv1.PromptRequest) (_ *acpv1.PromptResponse, err error) {
			for i := 0; i < chunkCount && err == nil; i++ {
				err = client.SessionUpdate(ctx, &acpv1.SessionNotification{SessionID: request.SessionID, Update: acpv1.AgentText("word ")})
			}
			return &acpv1.PromptResponse{StopReason: acpv1.StopReasonEndTurn}, err
		},
	}
}

func TestTurnsStreamFromBothVersions(t *testing.T) {
	for _, versions := range [][2]int{{1, 0}, {1, 1}, {2, 0}, {2, 2}} {
		t.Run(fmt.Sprintf("v%d agent, AgentVersion %d", versions[0], versions[1]), func(t *testing.T) {
			session, err := connectAgent(t, newStreamingAgent(versions[0], 100), &acpclient.Options{AgentVersion: versions[1]}).NewSession(t.Context(), nil)
			requireNoError(t, err)
			first, second := session.SendPrompt(t.Context(), acpv2.TextBlock("1")), session.SendPrompt(t.Context(), acpv2.TextBlock("2"))
			assertTurn(t, second, strings.Repeat("word ", 100), acpclient.StopReasonEndTurn)
			assertTurn(t, first, strings.Repeat("word ", 100), acpclient.StopReasonEndTurn)
			assertEqual(t, "the last prompt", session.GetState().UserMessages()[1].Text(), "2")
		})
	}
}

func BenchmarkStreamedTurn(b *testing.B) {
	const chunkCount = 1000
	for _, version := range []int{1, 2} {
		b.Run(fmt.Sprintf("v%d", version), func(b *testing.B) {
			client := connectAgent(b, newStreamingAgent(version, chunkCount), &acpclient.Options{AgentVersion: version})
			b.ReportAllocs()
			for b.Loop() {
				session, err := client.NewSession(b.Context(), nil)
				requireNoError(b, err)
				turn := session.SendPrompt(b.Context(), acpv2.TextBlock("hi"))
				receivedCount := 0
				for range turn.StreamText() {
					receivedCount++
				}
				if _, err := turn.Wait(); err != nil || receivedCount != chunkCount {
					b.Fatalf("received %d chunks (error: %v)", receivedCount, err)
				}
				requireNoError(b, session.Close(b.Context()))
			}
			b.ReportMetric(float64(b.N*chunkCount)/b.Elapsed().Seconds(), "updates/s")
		})
	}
}

// TestTurnEndsAtItsOwnIdle sends one event for each word. The turn must end with the
// stop reason of "end", and not before the last event.
func TestTurnEndsAtItsOwnIdle(t *testing.T) {
	for name, events := range map[string]string{
		"response first":               "prompt response echo running text end",
		"response last":                "prompt running echo text end response",
		"echo last":                    "prompt running response text echo end",
		"late idle of a resume":        "prompt stale pause response echo running text end",
		"stale idle after the echo":    "prompt response stale echo stale pause running text end",
		"prompt held behind work":      "running prompt pause stale echo running text end response",
		"work starts after the prompt": "prompt running stale response echo pause running text end",
		"inserted into work":           "running prompt echo response text end",
		"another client's prompt":      "prompt other running stale pause response echo running text end",
		"unknown state":                "prompt response echo running unknown pause text end",
		"no running state":             "prompt response echo text end",
		"no echo":                      "prompt running text end response",
	} {
		t.Run(name, func(t *testing.T) {
			runScripted(t, acpclient.Options{}, func(t *testing.T, a *scriptedAgent) {
				updates := map[string]acpv2.SessionUpdate{
					"echo": acpv2.UserText("u", "hi"), "other": acpv2.UserText("o", "hi"), "running": acpv2.Running(), "text": acpv2.AgentText("m", "reply"),
					"unknown": &acpv2.SessionUpdateStateUpdate{State: &acpv2.StateUpdateUnknown{}},
					"stale":   acpv2.EndTurn(), "end": makeIdle(&acpv2.IdleStateUpdateMaxTokens{}),
				}
				var turn *acpclient.Turn
				var sendResponse func(any)
				for event := range strings.FieldsSeq(events) {
					switch synctest.Wait(); event {
					case "prompt":
						turn = a.session.SendPrompt(t.Context(), acpv2.TextBlock("hi"))
						sendResponse = a.Expect(acpv2.MethodSessionPrompt, nil).Reply
					case "response":
						sendResponse(&acpv2.PromptResponse{MessageID: "u"})
					case "pause":
						time.Sleep(time.Hour)
					default:
						a.sendUpdates(updates[event])
					}
				}
				assertTurn(t, turn, "reply", acpclient.StopReasonMaxTokens)
			})
		})
	}
}

func TestBreakingFromLoopCancelsTurn(t *testing.T) {
	runScripted(t, acpclient.Options{}, func(t *testing.T, a *scriptedAgent) {
		first := a.startTurn(t.Context())
		for range first.StreamUpdates() {
			break
		}
		second := a.session.SendPrompt(t.Context(), acpv2.TextBlock("hi"))
		a.Expect(acpv2.MethodSessionCancel, nil)
		a.sendUpdates(acpv2.AgentText("m", "late"), makeIdle(&acpv2.IdleStateUpdateCancelled{}))
		assertTurn(t, first, "", acpclient.StopReasonCancelled)
		a.acceptPrompt()
		a.sendUpdates(acpv2.AgentText("n", "second"), acpv2.EndTurn())
		assertTurn(t, second, "second", acpclient.StopReasonEndTurn)
	})
}

func TestEndedContextCancelsTurn(t *testing.T) {
	runScripted(t, acpclient.Options{}, func(t *testing.T, a *scriptedAgent) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := a.startTurn(ctx).Wait()
		assertEqual(t, "the error", err, context.DeadlineExceeded)
		a.Expect(acpv2.MethodSessionCancel, nil)
	})
}

func TestCancelEndsPendingAndQueuedPrompts(t *testing.T) {
	runScripted(t, acpclient.Options{}, func(t *testing.T, a *scriptedAgent) {
		pendingTurn, queuedTurn := a.session.SendPrompt(t.Context(), acpv2.TextBlock("1")), a.session.SendPrompt(t.Context(), acpv2.TextBlock("2"))
		prompt := a.Expect(acpv2.MethodSessionPrompt, nil)
		requireNoError(t, a.session.Cancel(t.Context()))
		assertTurn(t, queuedTurn, "", acpclient.StopReasonCancelled)
		a.Expect(acpv2.MethodSessionCancel, nil)
		prompt.Fail(acp.ErrRequestCancelled)
		assertTurn(t, pendingTurn, "", acpclient.StopReasonCancelled)
	})
}

func TestUnconfirmedCancelTimesOut(t *testing.T) {
	runScripted(t, acpclient.Options{}, func(t *testing.T, a *scriptedAgent) {
		turn := a.startTurn(t.Context())
		turn.Cancel()
		_, err := turn.Wait()
		assertErrorContains(t, err, "did not end a cancelled turn within 30s")
	})
}

func TestFailedTurnReturnsCause(t *testing.T) {
	runScripted(t, acpclient.Options{}, func(t *testing.T, a *scriptedAgent) {
		turn := a.startTurn(t.Context())
		a.sendUpdates(parseUpdate(t, `{"sessionUpdate":"state_update","state":"idle","stopReason":"error","error":{"code":-32603,"message":"Internal error","data":{"details":"quota"}}}`))
		_, err := turn.Wait()
		assertErrorContains(t, err, "Internal error: quota")

		turn = a.startTurn(t.Context())
		a.sendUpdates(acpv2.AgentText("m", "partial"))
		requireNoError(t, a.transport.Close())
		assertEqual(t, "the text", strings.Join(slices.Collect(turn.StreamText()), ""), "partial")
		if _, err = turn.Wait(); !errors.Is(err, acp.ErrClosed) {
			t.Errorf("the error is %v, expected acp.ErrClosed", err)
		}
	})
}

func TestCloseEndsTurn(t *testing.T) {
	runScripted(t, acpclient.Options{}, func(t *testing.T, a *scriptedAgent) {
		turn := a.startTurn(t.Context())
		waitForCall := startCall(func() error { return a.session.Close(t.Context()) })
		a.Expect(acpv2.MethodSessionClose, nil).Fail(acp.SessionNotFound("s"))
		requireNoError(t, waitForCall())
		for _, turn := range []*acpclient.Turn{turn, a.session.SendPrompt(t.Context())} {
			_, err := turn.Wait()
			assertEqual(t, "the error", err, acpclient.ErrSessionClosed)
		}
	})
}

func TestStreamTextHandlesWholeMessages(t *testing.T) {
	makeReplacement := func(id acpv2.MessageID, text string) acpv2.SessionUpdate {
		return &acpv2.SessionUpdateAgentMessage{MessageID: id, Content: acpjson.Set([]acpv2.ContentBlock{acpv2.TextBlock(text)})}
	}
	runScripted(t, acpclient.Options{}, func(t *testing.T, a *scriptedAgent) {
		turn := a.startTurn(t.Context())
		a.sendUpdates(acpv2.AgentText("a", "one"), makeReplacement("a", "one two"), makeReplacement("a", "one two"), &acpv2.SessionUpdateAgentMessage{MessageID: "a"},
			acpv2.ThoughtText("a", "hidden"), makeReplacement("b", "draft"), makeReplacement("b", "final\n"), acpv2.AgentText("c", "end"), acpv2.EndTurn())
		assertTurn(t, turn, "one two\ndraft\nfinal\nend", acpclient.StopReasonEndTurn)
	})
}

func TestClientCloseCancelsTurns(t *testing.T) {
	runScripted(t, acpclient.Options{}, func(t *testing.T, a *scriptedAgent) {
		a.startTurn(t.Context())
		queuedTurn := a.session.SendPrompt(t.Context(), acpv2.TextBlock("never sent"))
		waitForCall := startCall(a.client.Close)
		a.Expect(acpv2.MethodSessionCancel, nil)
		assertTurn(t, queuedTurn, "", acpclient.StopReasonCancelled)
		requireNoError(t, waitForCall())
	})
}
