package acp_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/internal/testutil"
)

func TestUnusualInputGetsExpectedResponse(t *testing.T) {
	const parseError, invalidRequest = `"id":null,"error":{"code":-32700`, `"id":null,"error":{"code":-32600`
	formatCloseRequest := func(id string) string { return formatRequest(id, "session/close", `{"sessionId":"s"}`) }
	cases := []struct{ name, line, expected string }{
		{"text", "hello", parseError},
		{"truncated line", `{"jsonrpc":"2.0","id":1,"method":"session/new","params":{"cwd":`, parseError},
		{"two values", "{} {}", parseError},
		{"deep nesting", strings.Repeat("[", 100_000), parseError},
		{"array", "[" + formatCloseRequest("1") + "]", invalidRequest},
		{"empty array", "[]", invalidRequest},
		{"scalar", "7", invalidRequest},
		{"leading comma", "," + formatCloseRequest("1"), `"code":-32700`},
		{"empty object", "{}", invalidRequest},
		{"no version", `{"id":1,"method":"session/new"}`, invalidRequest},
		{"method is a number", `{"jsonrpc":"2.0","id":1,"method":7}`, invalidRequest},
		{"fractional id", formatCloseRequest("1.5"), invalidRequest},
		{"object as id", formatCloseRequest("{}"), invalidRequest},
		{"unknown request", formatRequest(1, "nope", "{}"), `"id":1,"error":{"code":-32601`},
		{"unset handler", formatRequest(1, "session/delete", `{"sessionId":"s"}`), `"code":-32601`},
		{"notification sent as a request", formatRequest(1, "session/cancel", `{"sessionId":"s"}`), `"code":-32601`},
		{"missing member", formatRequest(1, "session/prompt", `{"sessionId":"s","prompt":[{"type":"text"}]}`),
			`"code":-32602,"message":"invalid params: prompt[0].text: required member is missing"`},
		{"no params", `{"jsonrpc":"2.0","id":1,"method":"session/close"}`, "invalid params: sessionId: required"},
		{"unadvertised content", formatRequest(1, "session/prompt", `{"sessionId":"s","prompt":[{"type":"image","data":"","mimeType":"a/b"}]}`), `"code":-32602`},
		{"params first", `{"params":{"sessionId":"s"},"method":"session/close","id":1,"jsonrpc":"2.0"}`, formatResponse(1, "{}")},
		{"escaped method", `{"jsonrpc":"2.0","id":1,"method":"session\/close","params":{"sessionId":"s"}}`, formatResponse(1, "{}")},
		{"two methods", `{"jsonrpc":"2.0","id":1,"method":"session/new","params":{"cwd":"/","mcpServers":[],"sessionId":"s"},"method":"session/close"}`, formatResponse(1, "{}")},
		{"CRLF and a byte order mark", "\uFEFF" + formatCloseRequest("1") + "\r", formatResponse(1, "{}")},
		{"id 0", formatCloseRequest("0"), formatResponse(0, "{}")},
		{"string id", formatCloseRequest(`"1"`), formatResponse(`"1"`, "{}")},
		{"empty id", formatCloseRequest(`""`), formatResponse(`""`, "{}")},
		{"large id", formatCloseRequest("9007199254740993"), formatResponse("9007199254740993", "{}")},
		{"negative id", formatCloseRequest("-9223372036854775808"), formatResponse("-9223372036854775808", "{}")},
		{"blank lines", " \n\r\n", ""},
		{"unknown notification", formatNotification("nope", "{}"), ""},
		{"invalid notification", formatNotification("session/cancel", "7"), ""},
		{"unknown id", formatResponse(99, "{}"), ""},
		{"error with a null id", `{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":"m"}}`, ""},
		{"malformed response", `{"jsonrpc":"2.0","id":1}`, ""},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			runForEachVersion(t, func(t *testing.T, v version) {
				w := v.newRawClient(t, nil, hooks{})
				if w.sendLines(c.line); c.expected != "" {
					w.expectLine(c.expected)
				}
				w.expectNoOutput()
			})
		})
	}
	t.Run("null id", func(t *testing.T) {
		runForEachVersion(t, func(t *testing.T, v version) {
			w := v.newRawClient(t, nil, hooks{})
			w.sendLines(formatCloseRequest("null"))
			w.expectLine(map[version]string{1: formatResponse("null", "{}"), 2: invalidRequest}[v])
		})
	})
}

func TestUnusualResponseCompletesCall(t *testing.T) {
	for members, expected := range map[string]string{
		`"result":{"sessionId":"s"},"error":null`:         "<nil>",
		`"result":null,"error":{"code":7,"message":"no"}`: "session/new: no",
		`"error":{"code":7,"message":"\u001b[2J"}`:        `session/new: \x1b[2J`,
		`"error":"no"`: "session/new: malformed message: error: expected object, got string",
		`"result":{},"error":{"code":7,"message":"both"}`: "session/new: malformed message: expected either a result or an error",
		`"result":{"sessionId":7}`:                        "session/new: invalid result: sessionId: expected string, got number",
	} {
		synctest.Test(t, func(t *testing.T) {
			w, agent := version(1).newRawAgent(t, nil, hooks{})
			waitForSession := runAsync(func() error {
				_, err := agent.(*acpv1.AgentConn).SessionNew(t.Context(), nil)
				return err
			})
			w.sendLines(`{"jsonrpc":"2.0","id":` + w.expectLine() + `,` + members + `}`)
			assertEqual(t, fmt.Sprint(waitForSession()), expected)
			w.expectNoOutput()
		})
	}
}

func TestNullResultIsAccepted(t *testing.T) {
	runForEachVersion(t, func(t *testing.T, v version) {
		w, agent := v.newRawAgent(t, &acp.Options{IgnoreCapabilities: true}, hooks{})
		waitForClose := runAsync(func() error {
			_, err := acp.Call[acpv1.CloseSessionResponse, acpv1.CloseSessionRequest](t.Context(), agent, "session/close", nil)
			return err
		})
		w.sendLines(formatResponse(w.expectLine(), "null"))
		testutil.RequireNoError(t, waitForClose())
	})
}

func TestInvalidLinesAreLogged(t *testing.T) {
	runForEachVersion(t, func(t *testing.T, v version) {
		var log eventLog
		local, remote := acp.Pipe()
		defer local.Close()
		w := rawPeer{local, t}
		waitForConnect := runAsync(func() error {
			_, err := v.connectClient(t.Context(), remote, log.newLoggerOptions(), hooks{})
			return err
		})
		w.sendLines("Welcome to Agent 1.0", "", `{"token":"secret"`, formatResponse(w.expectLine(), v.getInitializePayload()))
		testutil.RequireNoError(t, waitForConnect())
		assertContains(t, log.String(), "Welcome to Agent 1.0")
		assertNotContains(t, log.String(), "secret")
	})
}

func TestDroppedValuesReachOnDrop(t *testing.T) {
	runForEachVersion(t, func(t *testing.T, v version) {
		var events eventLog
		opts := &acp.Options{OnDrop: func(d acp.Drop) { events.addEvent(fmt.Sprintln(d.Method, d.Inbound, d.Whole, d.Err)) }}
		w, _ := v.newRawAgent(t, opts, hooks{update: events.recordUpdate})
		w.sendLines(strings.Replace(formatChunk("kept"), `"type"`, `"annotations":7,"type"`, 1))
		synctest.Wait()
		w.sendLines(formatNotification("session/update", `{"sessionId":"s"}`))
		synctest.Wait()
		assertEqual(t, events.String(), "session/update true false update.content.annotations: expected object, got number\n kept "+
			"session/update true true update: required member is missing")
	})
}

func TestLargeMessageIsDelivered(t *testing.T) {
	runForEachVersion(t, func(t *testing.T, v version) {
		var receivedSize int
		agent := v.connectPair(t, nil, hooks{
			prompt: func(ctx context.Context, peer conn, _ string) error {
				return sendText(ctx, peer, strings.Repeat("x", 20<<20))
			},
			update: func(_ context.Context, _ conn, text string) error { receivedSize = len(text); return nil },
		})
		testutil.RequireNoError(t, sendPrompt(t.Context(), agent, "s"))
		assertEqual(t, receivedSize, 20<<20)
	})
}

func TestOversizedMessageFailsWithLimitError(t *testing.T) {
	runForEachVersion(t, func(t *testing.T, v version) {
		opts, largePayload := &acp.Options{MaxMessageSize: 1000}, `"`+strings.Repeat("x", 1000)+`"`
		expected := acp.LimitError{Name: "MaxMessageSize", Limit: 1000}
		w, agent := v.newRawAgent(t, opts, hooks{other: func(context.Context, conn, *acp.Message) (acpjson.Raw, error) {
			return acpjson.Raw(largePayload), nil
		}})
		err := callRaw(t.Context(), agent, "_large", largePayload)
		assertEqual(t, *assertErrorAs[*acp.LimitError](t, err), expected)
		w.sendLines(formatRequest(1, "_large", "{}"))
		w.expectLine(`"code":-32603`, "MaxMessageSize")

		waitForPrompt := runAsync(func() error { return sendPrompt(t.Context(), agent, "s") })
		w.sendLines(formatResponse(w.expectLine(), largePayload))
		assertErrorIs(t, waitForPrompt(), acp.ErrClosed)
		assertEqual(t, *assertErrorAs[*acp.LimitError](t, waitForPrompt()), expected)
		assertEqual(t, *assertErrorAs[*acp.LimitError](t, agent.Wait()), expected)
	})
}

func TestMaxRequestsLimitsConcurrentHandlers(t *testing.T) {
	sendPrompts := func(w rawPeer, promptCount int) {
		for i := range promptCount {
			_ = w.Write([]byte(formatRequest(i, "session/prompt", formatPromptParams("s")) + "\n"))
		}
	}
	t.Run("short requests are throttled", func(t *testing.T) {
		runForEachVersion(t, func(t *testing.T, v version) {
			w := v.newRawClient(t, &acp.Options{MaxRequests: 4, QueueSize: 1024}, hooks{prompt: func(context.Context, conn, string) error {
				time.Sleep(time.Millisecond)
				return nil
			}})
			sent := make(chan struct{})
			go func() { sendPrompts(w, 2000); close(sent) }()
			time.Sleep(time.Hour)
			select {
			case <-sent:
				t.Fatal("the agent accepted every request although its responses are not read")
			default:
			}
			for range 2000 {
				w.expectLine(v.getPromptResult())
			}
		})
	})
	t.Run("requests behind blocked ones are rejected", func(t *testing.T) {
		runForEachVersion(t, func(t *testing.T, v version) {
			w := v.newRawClient(t, &acp.Options{MaxRequests: 4}, hooks{prompt: waitUntilCancelled})
			go sendPrompts(w, 1000)
			for range 996 {
				w.expectLine("the MaxRequests limit of 4 was exceeded")
			}
			w.sendLines(cancelSession)
			for range 4 {
				w.expectLine(v.getCancelledResponse())
			}
		})
	})
}

func TestHandlerErrorsMapToErrorCodes(t *testing.T) {
	runForEachVersion(t, func(t *testing.T, v version) {
		var log eventLog
		agent := v.connectPair(t, log.newLoggerOptions(), hooks{
			prompt: func(ctx context.Context, peer conn, session string) error {
				switch session {
				case "panic":
					panic("boom")
				case "wrapped":
					return fmt.Errorf("load: %w", acp.SessionNotFound(session))
				case "plain":
					return errors.New("disk full")
				}
				return sendText(ctx, peer, "secret")
			},
			update: func(context.Context, conn, string) error { panic("bang") },
		})
		assertEqual(t, assertErrorAs[*acp.Error](t, sendPrompt(t.Context(), agent, "panic")), acp.ErrInternal)
		assertContains(t, log.String(), "boom", "input_test.go")

		err := sendPrompt(t.Context(), agent, "wrapped")
		assertErrorIs(t, err, acp.ErrResourceNotFound)
		assertEqual(t, *assertErrorAs[*acp.Error](t, err), acp.Error{Code: -32002, Message: "load: session not found", Data: acpjson.Raw(`{"sessionId":"wrapped"}`)})
		assertEqual(t, *assertErrorAs[*acp.Error](t, sendPrompt(t.Context(), agent, "plain")), acp.Error{Code: -32603, Message: "disk full"})

		testutil.RequireNoError(t, sendPrompt(t.Context(), agent, "s"))
		assertContains(t, log.String(), "bang")
		assertNotContains(t, log.String(), "secret")
	})
}

type addParams struct{ Terms []float64 }

type addResult struct{ Value float64 }

func addTerms[Peer any](_ context.Context, _ Peer, params *addParams) (*addResult, error) {
	var result addResult
	for _, term := range params.Terms {
		result.Value += term
	}
	return &result, nil
}

func TestTypedExtensionsAreDispatched(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		totals := make(chan float64, 1)
		agent, client := hooks{}.newAgentV1(), hooks{}.newClientV1()
		agent.Extensions = []acp.Handler[*acpv1.ClientConn]{
			acp.HandleRequest("vendor/add", addTerms[*acpv1.ClientConn]),
			acp.HandleNotification("vendor/ask", func(ctx context.Context, peer *acpv1.ClientConn, params *addParams) error {
				result, err := acp.Call[addResult](ctx, peer, "vendor/add", params)
				if err != nil {
					return err
				}
				return acp.Notify(ctx, peer, "_total", result)
			}),
		}
		client.Extensions = []acp.Handler[*acpv1.AgentConn]{
			acp.HandleRequest("vendor/add", addTerms[*acpv1.AgentConn]),
			acp.HandleNotification("_total", func(_ context.Context, _ *acpv1.AgentConn, params *addResult) error {
				totals <- params.Value
				return nil
			}),
		}
		w, _ := serveAgents(t, nil, agent)
		peer, err := client.Connect(t.Context(), w.Transport, nil)
		testutil.RequireNoError(t, err)

		result, err := acp.Call[addResult](t.Context(), peer, "vendor/add", &addParams{[]float64{1, 2}})
		testutil.RequireNoError(t, err)
		assertEqual(t, result.Value, 3)
		testutil.RequireNoError(t, acp.Notify(t.Context(), peer, "vendor/ask", &addParams{[]float64{3, 4}}))
		assertEqual(t, <-totals, 7)

		err = callRaw(t.Context(), peer, "vendor/add", `{"Terms":"no"}`)
		assertErrorIs(t, err, acp.ErrInvalidParams)
		_, err = acp.Call[addResult](t.Context(), peer, "vendor/add", &addParams{[]float64{math.MaxFloat64, math.MaxFloat64}})
		assertErrorIs(t, err, acp.ErrInternal)
	})
}

func TestInterceptorsRunInOrder(t *testing.T) {
	runForEachVersion(t, func(t *testing.T, v version) {
		var events eventLog
		newNamedInterceptor := func(name string) acp.Interceptor {
			return func(ctx context.Context, inv *acp.Invocation, next acp.Invoker) (any, error) {
				if inv.Method == "session/new" && inv.Inbound {
					return nil, acp.ErrAuthRequired
				}
				if inv.Method == "session/prompt" || inv.Notification {
					events.addEvent(fmt.Sprintf("%s:%s:%t", name, inv.Method[len("session/"):], inv.Inbound))
				}
				return next(ctx, inv)
			}
		}
		agent := v.connectPair(t, &acp.Options{Interceptors: []acp.Interceptor{newNamedInterceptor("a"), newNamedInterceptor("b")}},
			hooks{prompt: func(ctx context.Context, peer conn, _ string) error { return sendText(ctx, peer, "x") }})
		testutil.RequireNoError(t, sendPrompt(t.Context(), agent, "s"))
		assertEqual(t, events.String(), "a:prompt:false b:prompt:false a:prompt:true b:prompt:true a:update:false b:update:false a:update:true b:update:true")
		err := callRaw(t.Context(), agent, "session/new", newParams)
		assertErrorIs(t, err, acp.ErrAuthRequired)
	})
}
