package remote_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/coder/websocket"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/internal/testutil"
	"github.com/acpgen/acpgen/templates/remote"
)

// expectResponse sends request and checks that the next message contains expected.
func expectResponse(t *testing.T, transport acp.Transport, request, expected string) {
	t.Helper()
	testutil.RequireNoError(t, transport.Write([]byte(request+"\n")))
	if line, err := transport.Read(); !strings.Contains(string(line), expected) {
		t.Fatalf("got %.200s, %v; expected %s", line, err, expected)
	}
}

func TestInitializeCanBeRetriedAndRepeated(t *testing.T) {
	const request = `{"jsonrpc":"2.0","id":%d,"method":"initialize","params":{"protocolVersion":%d,"info":{"name":"c","version":"1"}}}`
	agent := &acpv2.Agent{Info: acpv2.Implementation{Name: "a"}}
	for _, kind := range transportKinds {
		t.Run(string(kind), func(t *testing.T) {
			transport := startServer(t, func(ctx context.Context, t acp.Transport) error { return agent.Serve(ctx, t, nil) }, remote.ServerOptions{}).dialTransport(t, kind)
			expectResponse(t, transport, fmt.Sprintf(request, 1, 0), `"id":1,"error":{"code":-32022`)
			expectResponse(t, transport, fmt.Sprintf(request, 2, 2), `"id":2,"result"`)
			expectResponse(t, transport, fmt.Sprintf(request, 3, 2), `"id":3,"result"`)
		})
	}
}

func TestInitializeIsRetriedAfterRejectionWithoutConnectionID(t *testing.T) {
	var requestCount atomic.Int32
	handler := startServer(t, serveCounter, remote.ServerOptions{}).acp
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if requestCount.Add(1) == 1 {
			fmt.Fprint(w, `{"jsonrpc":"2.0","id":0,"error":{"code":-32022,"message":"unsupported"}}`)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	defer server.Close()
	transport, err := remote.Dial(t.Context(), server.URL, &remote.DialOptions{Token: "ann"})
	testutil.RequireNoError(t, err)
	defer transport.Close()
	expectResponse(t, transport, initialize, "-32022")
	expectResponse(t, transport, initialize, `"result"`)
}

func TestCallsBeforeInitializeLeaveConnectionOpen(t *testing.T) {
	const notification = `{"jsonrpc":"2.0","method":"session/cancel","params":{"sessionId":"s"}}` + "\n"
	for _, kind := range transportKinds {
		t.Run(string(kind), func(t *testing.T) {
			transport := startServer(t, serveCounter, remote.ServerOptions{}).dialTransport(t, kind)
			expectResponse(t, transport, notification+`{"jsonrpc":"2.0","id":"a","method":"session/new"}`, `"id":"a","error":{"code":-32600`)
			expectResponse(t, transport, "{", "-32700")
			expectResponse(t, transport, initialize, `"id":0,"result"`)
		})
	}
}

func TestServerSelectsFirstSubprotocol(t *testing.T) {
	server := startServer(t, serveCounter, remote.ServerOptions{})
	for expected, offered := range map[string][]string{"": nil, "acp": {"acp"}, "acp.v2": {"acp.v2", "acp.v1"}} {
		ws, _, err := websocket.Dial(t.Context(), server.URL, &websocket.DialOptions{ //nolint:bodyclose // websocket.Dial closes the response body
			Subprotocols: offered, HTTPHeader: http.Header{"Authorization": {"Bearer ann"}},
		})
		testutil.RequireNoError(t, err)
		if ws.Subprotocol() != expected {
			t.Errorf("offered %q: got %q, expected %q", offered, ws.Subprotocol(), expected)
		}
		_ = ws.CloseNow()
	}
}

func TestCookiesPersistAcrossDialsWithSameCredentials(t *testing.T) {
	for _, kind := range transportKinds {
		t.Run(string(kind), func(t *testing.T) {
			handler := startServer(t, serveCounter, remote.ServerOptions{}).Config.Handler
			cookies := make(chan string, 1)
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if r.Header.Get("Acp-Connection-Id") == "" {
					cookies <- r.Header.Get("Cookie")
					principal, _ := authenticateByToken(r)
					http.SetCookie(w, &http.Cookie{Name: "backend", Value: principal})
				}
				handler.ServeHTTP(w, r)
			}))
			defer server.Close()
			// The query prevents a reused port from selecting the jar of an earlier run.
			address := kind.getURL(server.URL) + "?" + t.TempDir()
			for _, c := range []struct{ token, expected string }{{"ann", ""}, {"ann", "backend=ann"}, {"bob", ""}, {"ann", "backend=ann"}} {
				transport, err := remote.Dial(t.Context(), address, &remote.DialOptions{Token: c.token})
				testutil.RequireNoError(t, err)
				expectResponse(t, transport, initialize, `"result"`)
				testutil.RequireNoError(t, transport.Close())
				if cookie := <-cookies; cookie != c.expected {
					t.Errorf("token %s: got cookie %q, expected %q", c.token, cookie, c.expected)
				}
			}
		})
	}
}

func TestDefaultMessageLimitEqualsStdio(t *testing.T) {
	if remote.DefaultMaxMessageSize != acp.DefaultMaxMessageSize {
		t.Errorf("DefaultMaxMessageSize is %d, expected %d", remote.DefaultMaxMessageSize, acp.DefaultMaxMessageSize)
	}
	padding := strings.Repeat("x", 17<<20)
	for _, kind := range transportKinds[:2] {
		t.Run(string(kind), func(t *testing.T) {
			transport := startServer(t, func(_ context.Context, t acp.Transport) error {
				for {
					line, err := t.Read()
					if err != nil {
						return err
					}
					m, _ := acp.ParseMessage(line)
					_ = t.Write((&acp.Message{ID: m.ID, Result: m.Params}).Append(nil))
				}
			}, remote.ServerOptions{}).dialTransport(t, kind)
			expectResponse(t, transport, initialize, `"result"`)
			testutil.RequireNoError(t, transport.Write([]byte(`{"jsonrpc":"2.0","id":1,"method":"_echo","params":["`+padding+"\"]}\n")))
			if line, err := transport.Read(); string(line) != `{"jsonrpc":"2.0","id":1,"result":["`+padding+`"]}` {
				t.Errorf("got %d bytes: %v", len(line), err)
			}
		})
	}
}
