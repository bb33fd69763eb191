package acp_test

import (
	"context"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/internal/testutil"
)

// serveLines serves input that is complete before the agent starts, and returns its
// output.
func serveLines(t *testing.T, agents []acp.Agent, lines ...string) []string {
	t.Helper()
	var out eventLog
	testutil.RequireNoError(t, acp.Serve(t.Context(), acp.NewStream(strings.NewReader(strings.Join(lines, "\n")), &out), withDiscardLogger(nil), agents...))
	return strings.Split(out.String(), "\n")
}

func TestRequestsBeforeEOFAreAnswered(t *testing.T) {
	runForEachVersion(t, func(t *testing.T, v version) {
		h := hooks{
			initialize: func(context.Context) error { time.Sleep(time.Second); return nil },
			newSession: func(ctx context.Context, _ conn) error { time.Sleep(time.Second); return ctx.Err() },
			prompt: func(ctx context.Context, peer conn, session string) error {
				if time.Sleep(2 * time.Second); session == "ask" {
					return requestPermission(ctx, peer)
				}
				return waitUntilCancelled(ctx, peer, session)
			},
		}
		for _, agents := range [][]acp.Agent{{v.newAgent(h)}, {h.newAgentV1(), h.newAgentV2()}} {
			out := serveLines(t, agents, formatRequest(1, "session/new", newParams), formatRequest(2, "initialize", v.getInitializePayload()),
				formatRequest(3, "session/new", newParams), formatRequest(4, "session/prompt", formatPromptParams("ask")), formatRequest(5, "session/prompt", formatPromptParams("s")))
			assertEqual(t, len(out), 5)
			assertContains(t, out[0], `"id":1,"error":{"code":-32600`)
			assertContains(t, out[1], fmt.Sprintf(`"id":2,"result":{"protocolVersion":%d`, v))
			assertEqual(t, out[2], formatResponse(3, `{"sessionId":"s"}`))
			assertContains(t, out[3], `"id":4`, "connection closed by the peer")
			assertContains(t, out[4], `"id":5`, v.getCancelledResponse())
		}
	})
}

func TestInputIsDeliveredAfterPeerExits(t *testing.T) {
	runForEachVersion(t, func(t *testing.T, v version) {
		var handledCount int
		w, agent := v.newRawAgent(t, nil, hooks{update: checkNumberOrder(t, &handledCount, func(int) { time.Sleep(time.Second) })})
		waitForAnsweredPrompt := runAsync(func() error { return sendPrompt(t.Context(), agent, "s") })
		id := w.expectLine()
		waitForUnansweredPrompt := runAsync(func() error { return sendPrompt(t.Context(), agent, "s") })
		w.expectLine()
		for i := range 100 {
			w.sendLines(formatChunk(fmt.Sprint(i)))
		}
		w.sendLines(formatResponse(id, v.getPromptResult()))
		testutil.RequireNoError(t, w.Close())
		testutil.RequireNoError(t, waitForAnsweredPrompt())
		assertEqual(t, handledCount, 100)
		assertErrorIs(t, waitForUnansweredPrompt(), acp.ErrClosed)
		testutil.RequireNoError(t, agent.Wait())
		assertErrorIs(t, sendPrompt(t.Context(), agent, "s"), acp.ErrClosed)
	})
}

func TestConnectFailsIfPeerStopsReading(t *testing.T) {
	runForEachVersion(t, func(t *testing.T, v version) {
		in, _ := io.Pipe()
		closedReader, out := io.Pipe()
		testutil.RequireNoError(t, closedReader.Close())
		_, err := v.connectClient(t.Context(), acp.NewStream(in, out), nil, hooks{})
		assertErrorIs(t, err, acp.ErrClosed)
		assertErrorIs(t, err, io.ErrClosedPipe)
	})
}

func TestCloseFlushesOutput(t *testing.T) {
	runForEachVersion(t, func(t *testing.T, v version) {
		w := v.newRawClient(t, nil, hooks{prompt: func(ctx context.Context, peer conn, _ string) error {
			_ = streamNumbers(100, new(atomic.Int64))(ctx, peer, "")
			return peer.Close()
		}})
		w.sendLines(formatRequest(1, "session/prompt", formatPromptParams("s")))
		time.Sleep(time.Second)
		for i := range 100 {
			w.expectLine(fmt.Sprintf(`"text":"%d"`, i))
		}
		_, err := w.Read()
		assertErrorIs(t, err, io.EOF)
	})
}

func TestCloseSendsNoResponseOfCancelledHandler(t *testing.T) {
	runForEachVersion(t, func(t *testing.T, v version) {
		for range 50 { // the response would race with the close
			w, agent := v.newRawAgent(t, nil, hooks{permission: func(ctx context.Context) error {
				<-ctx.Done()
				return ctx.Err()
			}})
			w.sendLines(formatRequest(1, "session/request_permission", permissionParams))
			synctest.Wait()
			waitForClose := runAsync(agent.Close)
			_, err := w.Read()
			assertErrorIs(t, err, io.EOF)
			testutil.RequireNoError(t, waitForClose())
		}
	})
}

func TestServeEndsWithItsContext(t *testing.T) {
	runForEachVersion(t, func(t *testing.T, v version) {
		h := hooks{prompt: waitUntilCancelled}
		for _, agents := range [][]acp.Agent{{v.newAgent(h)}, {h.newAgentV1(), h.newAgentV2()}} {
			ctx, cancel := context.WithCancel(t.Context())
			local, remote := acp.Pipe()
			waitForServe := runAsync(func() error { return acp.Serve(ctx, remote, nil, agents...) })
			agent, err := v.connectClient(t.Context(), local, nil, hooks{})
			testutil.RequireNoError(t, err)
			waitForPrompt := runAsync(func() error { return sendPrompt(t.Context(), agent, "s") })
			synctest.Wait()
			cancel()
			assertErrorIs(t, waitForServe(), context.Canceled)
			testutil.RequireNoError(t, agent.Wait())
			_ = waitForPrompt() // answered as cancelled, or failed by the close
		}
	})
}

func TestShutdownAbandonsBlockedHandler(t *testing.T) {
	runForEachVersion(t, func(t *testing.T, v version) {
		release := make(chan error)
		defer close(release)
		agent := v.newAgent(hooks{prompt: func(context.Context, conn, string) error { return <-release }})
		out := serveLines(t, []acp.Agent{agent}, formatRequest(1, "initialize", v.getInitializePayload()), formatRequest(2, "session/prompt", formatPromptParams("s")))
		assertEqual(t, len(out), 1)
	})
}

func TestClientHandlesInputBeforeInitializeResponse(t *testing.T) {
	runForEachVersion(t, func(t *testing.T, v version) {
		var events eventLog
		local, remote := acp.Pipe()
		defer local.Close()
		w := rawPeer{local, t}
		opts := &acp.Options{Interceptors: []acp.Interceptor{func(ctx context.Context, inv *acp.Invocation, next acp.Invoker) (any, error) {
			if inv.Inbound {
				events.addEvent(inv.Method)
			}
			return next(ctx, inv)
		}}}
		go func() {
			_, _ = v.connectClient(t.Context(), acp.Unread(remote, []byte(formatChunk("early"))), opts, hooks{update: events.recordUpdate})
		}()
		id := w.expectLine("initialize")
		w.sendLines(formatRequest(1, "session/request_permission", permissionParams))
		w.expectLine(`"code":-32600`)
		w.sendLines(formatResponse(id, v.getInitializePayload()), formatRequest(2, "session/request_permission", permissionParams))
		w.expectLine(`"optionId":"yes"`)
		assertEqual(t, events.String(), "session/update early session/request_permission")
	})
}

func TestAgentSendsNothingBeforeInitializeResponse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var earlySendErr error
		agent := hooks{}.newAgentV2()
		agent.Initialize = func(ctx context.Context, peer *acpv2.ClientConn, _ *acpv2.InitializeRequest) (*acpv2.InitializeResponse, error) {
			earlySendErr = sendText(ctx, peer, "early")
			acp.AfterReply(ctx, func(ctx context.Context) { _ = requestPermission(ctx, peer) })
			return &acpv2.InitializeResponse{ProtocolVersion: 9}, nil
		}
		w, _ := serveAgents(t, nil, agent)
		w.sendLines(formatRequest(1, "initialize", version(2).getInitializePayload()))
		w.expectLine(`{"protocolVersion":2,"info":{"name":"agent"`)
		w.expectLine("session/request_permission")
		assertErrorIs(t, earlySendErr, acp.ErrNotInitialized)
		w.expectNoOutput()
	})
}

func TestWaitIncludesAfterCloseFunctions(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		local, remote := acp.Pipe()
		client, err := hooks{}.newAgentV1().Start(t.Context(), remote, nil)
		testutil.RequireNoError(t, err)
		var events eventLog
		client.AfterClose(func() {
			time.Sleep(client.Options().Grace / 2)
			events.addEvent("finished")
		})
		stop := client.AfterClose(func() { events.addEvent("stopped") })
		assertEqual(t, stop(), true)
		testutil.RequireNoError(t, local.Close())
		testutil.RequireNoError(t, client.Wait())
		assertEqual(t, events.String(), "finished")
	})
}
