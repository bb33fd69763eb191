package acp_test

import (
	"context"
	"encoding/json"
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/internal/testutil"
)

// streamNumbers returns a prompt handler that sends the numbers below updateCount.
func streamNumbers(updateCount int, sentCount *atomic.Int64) func(context.Context, conn, string) error {
	return func(ctx context.Context, peer conn, _ string) error {
		for i := range updateCount {
			if err := sendText(ctx, peer, strconv.Itoa(i)); err != nil {
				return err
			}
			sentCount.Add(1)
		}
		return nil
	}
}

// checkNumberOrder returns an update handler that calls delayUpdate and checks that the
// numbers arrive in order.
func checkNumberOrder(t *testing.T, nextNumber *int, delayUpdate func(int)) func(context.Context, conn, string) error {
	t.Helper()
	return func(_ context.Context, _ conn, text string) error {
		if delayUpdate(*nextNumber); text != strconv.Itoa(*nextNumber) && !t.Failed() {
			t.Errorf("update %d has the text %q, expected its index", *nextNumber, text)
		}
		*nextNumber++
		return nil
	}
}

func TestUpdatesAreHandledInOrder(t *testing.T) {
	runForEachVersion(t, func(t *testing.T, v version) {
		var handledCount int
		agent := v.connectPair(t, nil, hooks{
			prompt: streamNumbers(200, new(atomic.Int64)),
			update: checkNumberOrder(t, &handledCount, func(i int) { time.Sleep(time.Duration(i%2) * time.Millisecond) }),
		})
		testutil.RequireNoError(t, sendPrompt(t.Context(), agent, "s"))
		assertEqual(t, handledCount, 200)
	})
}

func TestCallsWaitOnlyForEarlierUpdates(t *testing.T) {
	runForEachVersion(t, func(t *testing.T, v version) {
		var events eventLog
		releaseHandler := make(chan struct{})
		w, agent := v.newRawAgent(t, nil, hooks{update: func(ctx context.Context, peer conn, text string) error {
			<-releaseHandler
			return events.recordUpdate(ctx, peer, text)
		}})
		startPrompt := func(name string) string {
			go func() { events.addEvent(fmt.Sprint(name, sendPrompt(t.Context(), agent, "s"))) }()
			return w.expectLine()
		}
		firstID, secondID := startPrompt("first:"), startPrompt("second:")
		w.sendLines(formatChunk("a"), formatResponse(firstID, v.getPromptResult()), formatChunk("b"), formatResponse(secondID, v.getPromptResult()))
		for _, expected := range []string{"", "a first:<nil>"} {
			synctest.Wait()
			assertEqual(t, events.String(), expected)
			releaseHandler <- struct{}{}
		}
		synctest.Wait()
		assertEqual(t, events.String(), "a first:<nil> b second:<nil>")
	})
}

func TestAfterReplyRunsOnlyAfterSuccessfulResponse(t *testing.T) {
	runForEachVersion(t, func(t *testing.T, v version) {
		var handlerErr error
		w := v.newRawClient(t, nil, hooks{newSession: func(ctx context.Context, peer conn) error {
			acp.AfterReply(ctx, func(ctx context.Context) { _ = sendText(ctx, peer, "commands") })
			_ = sendText(ctx, peer, "replay")
			return handlerErr
		}})
		w.sendLines(formatRequest(1, "session/new", newParams))
		w.expectLine("replay")
		w.expectLine(`"id":1,"result"`)
		w.expectLine("commands")

		synctest.Wait()
		handlerErr = acp.ErrAuthRequired
		w.sendLines(formatRequest(2, "session/new", newParams))
		w.expectLine("replay")
		w.expectLine(`"id":2,"error"`)
		w.expectNoOutput()
	})
}

func TestUpdatesAroundNewSessionResponseAreDelivered(t *testing.T) {
	runForEachVersion(t, func(t *testing.T, v version) {
		var updates eventLog
		w, agent := v.newRawAgent(t, nil, hooks{update: updates.recordUpdate})
		waitForSession := runAsync(func() error {
			return callRaw(t.Context(), agent, "session/new", newParams)
		})
		w.sendLines(formatChunk("before"), formatResponse(w.expectLine(), `{"sessionId":"s"}`), formatChunk("after"))
		testutil.RequireNoError(t, waitForSession())
		synctest.Wait()
		assertEqual(t, updates.String(), "before after")
	})
}

func TestChunksPrecedeTheReply(t *testing.T) {
	runForEachVersion(t, func(t *testing.T, v version) {
		w := v.newRawClient(t, nil, hooks{prompt: streamNumbers(50, new(atomic.Int64))})
		w.sendLines(formatRequest(1, "session/prompt", formatPromptParams("s")))
		for i := range 50 {
			w.expectLine(fmt.Sprintf(`"text":"%d"`, i))
		}
		w.expectLine(v.getPromptResult())
	})
}

func TestAwaitEarlierPromptsOrdersResponses(t *testing.T) {
	runForEachVersion(t, func(t *testing.T, v version) {
		var startedCount atomic.Int64
		w := v.newRawClient(t, nil, hooks{prompt: func(ctx context.Context, _ conn, _ string) error {
			err := acp.AwaitEarlierPrompts(ctx)
			time.Sleep(time.Hour / time.Duration(startedCount.Add(1)))
			return err
		}})
		for i := range 20 {
			w.sendLines(formatRequest(i, "session/prompt", formatPromptParams("s")))
		}
		for i := range 20 {
			assertEqual(t, w.expectLine("result"), strconv.Itoa(i))
		}
	})
}

func TestBlockedSessionDoesNotBlockOthers(t *testing.T) {
	runForEachVersion(t, func(t *testing.T, v version) {
		permissionResults := make(chan error)
		agent := v.connectPair(t, nil, hooks{
			prompt: func(ctx context.Context, peer conn, session string) error {
				if session == "s" {
					return requestPermission(ctx, peer)
				}
				return sendText(ctx, peer, "unblocked")
			},
			permission: func(context.Context) error { return <-permissionResults },
		})
		waitForBlockedPrompt := runAsync(func() error { return sendPrompt(t.Context(), agent, "s") })
		synctest.Wait()
		testutil.RequireNoError(t, sendPrompt(t.Context(), agent, "other"))
		permissionResults <- nil
		testutil.RequireNoError(t, waitForBlockedPrompt())
	})
}

func TestBurstAppliesBackPressure(t *testing.T) {
	const updateCount = 200_000
	runForEachVersion(t, func(t *testing.T, v version) {
		var sentCount atomic.Int64
		var handledCount int
		agent := v.connectPair(t, nil, hooks{
			prompt: streamNumbers(updateCount, &sentCount),
			update: checkNumberOrder(t, &handledCount, func(i int) {
				if i%50_000 > 0 {
					return
				}
				time.Sleep(time.Hour)
				// The two queues, and the batch between them, hold 1 MiB each.
				if queuedCount := int(sentCount.Load()) - i; queuedCount > 3*acp.DefaultQueueSize/len(formatChunk("")) {
					t.Errorf("%d updates are queued, which exceeds three times QueueSize", queuedCount)
				}
			}),
		})
		testutil.RequireNoError(t, sendPrompt(t.Context(), agent, "s"))
		assertEqual(t, handledCount, updateCount)
	})
}

func TestPausedReaderBlocksSender(t *testing.T) {
	runForEachVersion(t, func(t *testing.T, v version) {
		var sentCount atomic.Int64
		w := v.newRawClient(t, &acp.Options{QueueSize: 4096}, hooks{prompt: streamNumbers(2000, &sentCount)})
		w.sendLines(formatRequest(1, "session/prompt", formatPromptParams("s")))
		time.Sleep(time.Hour)
		if sentCount.Load() > 100 {
			t.Errorf("%d updates were accepted, expected at most 100", sentCount.Load())
		}
		for i := range 2000 {
			w.expectLine(fmt.Sprintf(`"text":"%d"`, i))
		}
		w.expectLine(v.getPromptResult())
	})
}

// newCallbackHooks returns an update handler that calls the peer on the text "call".
func newCallbackHooks(callErrors chan<- error, getCallContext func(context.Context) context.Context) hooks {
	return hooks{update: func(ctx context.Context, peer conn, text string) error {
		if text == "call" {
			err := callRaw(getCallContext(ctx), peer, "_ask", "{}")
			callErrors <- err
		}
		return nil
	}}
}

func TestUpdateHandlerCallsThePeer(t *testing.T) {
	runForEachVersion(t, func(t *testing.T, v version) {
		callErrors := make(chan error, 1)
		opts := &acp.Options{QueueSize: 1 << 10, MaxBacklog: 1 << 20}
		w, _ := v.newRawAgent(t, opts, newCallbackHooks(callErrors, func(ctx context.Context) context.Context { return ctx }))
		formatChunks := func(chunkCount int) string { return strings.Repeat(formatChunk("x")+"\n", chunkCount) }

		w.sendLines(formatChunk("call"))
		w.sendLines(formatChunks(1000), formatResponse(w.expectLine("_ask"), "{}"))
		testutil.RequireNoError(t, <-callErrors)

		w.sendLines(formatChunk("call"))
		w.sendLines(formatChunks(5000), formatResponse(w.expectLine("_ask"), "{}"))
		assertEqual(t, *assertErrorAs[*acp.LimitError](t, <-callErrors), acp.LimitError{Name: "MaxBacklog", Limit: 1 << 20})
		w.expectLine("$/cancel_request")
		w.expectNoOutput()
	})
}

func TestBlockedResponseIsLogged(t *testing.T) {
	runForEachVersion(t, func(t *testing.T, v version) {
		var log eventLog
		callErrors := make(chan error, 1)
		w, agent := v.newRawAgent(t, log.newLoggerOptions(), newCallbackHooks(callErrors, func(context.Context) context.Context { return t.Context() }))
		w.sendLines(formatChunk("call"))
		w.sendLines(formatResponse(w.expectLine("_ask"), "{}"))
		time.Sleep(time.Minute)
		assertContains(t, log.String(), "must pass its own context", "handler=session/update")
		testutil.RequireNoError(t, agent.Close())
		testutil.RequireNoError(t, <-callErrors)
	})
}

func TestMutualBackPressureDoesNotDeadlock(t *testing.T) {
	runForEachVersion(t, func(t *testing.T, v version) {
		var notificationCount atomic.Int64
		agent := v.connectPair(t, &acp.Options{QueueSize: 512}, hooks{other: func(ctx context.Context, peer conn, m *acp.Message) (acpjson.Raw, error) {
			notificationCount.Add(1)
			for i := 0; i < 10 && len(m.Method) > 1; i++ {
				_ = acp.Notify(ctx, peer, m.Method[1:], &m.Params)
			}
			return nil, nil
		}})
		testutil.RequireNoError(t, acp.Notify[acpjson.Raw](t.Context(), agent, "____", nil))
		synctest.Wait()
		assertEqual(t, notificationCount.Load(), 1111)
	})
}

func TestRequestBypassesHandlerThatWaitsForThePeer(t *testing.T) {
	for method, expectedDelay := range map[string]time.Duration{"session/prompt": 0, "_ask": acp.DefaultGrace / 5} {
		runForEachVersion(t, func(t *testing.T, v version) {
			var events eventLog
			var agent conn
			callReceived := make(chan struct{})
			w, agent := v.newRawAgent(t, nil, hooks{
				update: func(ctx context.Context, peer conn, text string) error {
					if text == "call" {
						text = fmt.Sprint("returned:", callRaw(ctx, peer, method, formatPromptParams("other")))
					}
					return events.recordUpdate(ctx, peer, text)
				},
				permission: func(ctx context.Context) error {
					events.addEvent("permission")
					<-callReceived // the two handlers run concurrently, so their calls have no order
					return callRaw(ctx, agent, "_nested", "{}")
				},
			})
			start := time.Now()
			w.sendLines(formatChunk("call"), formatChunk("a"), formatRequest(`"early"`, "session/request_permission", permissionParams))
			id := w.expectLine(method)
			close(callReceived)
			w.sendLines(formatResponse(w.expectLine("_nested"), "{}"))
			w.expectLine(`"id":"early","result"`)
			w.sendLines(formatChunk("b"), formatRequest(`"late"`, "session/request_permission", permissionParams))
			w.sendLines(formatResponse(w.expectLine("_nested"), "{}"))
			w.expectLine(`"id":"late","result"`)
			assertEqual(t, time.Since(start), expectedDelay)
			w.sendLines(formatChunk("c"), formatResponse(id, v.getPromptResult()))
			synctest.Wait()
			assertEqual(t, events.String(), "permission permission returned:<nil> a b c")
		})
	}
}

func TestPromptsKeepTheirOrderInParallel(t *testing.T) {
	const promptCount = 3000
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8))
	runForEachVersion(t, func(t *testing.T, v version) {
		var nextIndex atomic.Int64
		checkOrder := func(ctx context.Context, inv *acp.Invocation, next acp.Invoker) (any, error) {
			err := acp.AwaitEarlierPrompts(ctx)
			if params, _ := json.Marshal(inv.Params); inv.Method == "session/prompt" {
				if index := string(acp.GetMember(params, "index")); err != nil || index != fmt.Sprint(nextIndex.Add(1)-1) {
					return nil, fmt.Errorf("prompt %s is out of order: %w", index, err)
				}
			}
			return next(ctx, inv)
		}
		w := v.newRawClient(t, &acp.Options{Interceptors: []acp.Interceptor{checkOrder}, MaxRequests: 16}, hooks{})
		go func() {
			for i := range promptCount {
				_ = w.Write([]byte(formatRequest(i, "session/prompt", fmt.Sprintf(`{"sessionId":"s","prompt":[],"index":%d}`, i)) + "\n"))
			}
		}()
		for i := range promptCount {
			w.expectLine(formatResponse(i, v.getPromptResult()))
		}
	})
}
