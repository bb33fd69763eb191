package remote_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/coder/websocket"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/internal/testutil"
	"github.com/acpgen/acpgen/templates/remote"
)

// dialInMemory connects to handler over an in-memory network, which synctest requires.
func dialInMemory(t *testing.T, handler http.Handler) acp.Transport {
	t.Helper()
	client := httptest.NewTestServer(t, handler).Client()
	transport, err := remote.Dial(t.Context(), "http://localhost/acp", &remote.DialOptions{Token: "ann", HTTPClient: client})
	testutil.RequireNoError(t, err)
	t.Cleanup(func() { _ = transport.Close() })
	return transport
}

func newHandler(t *testing.T, serve func(context.Context, acp.Transport) error) *remote.Server {
	t.Helper()
	handler, err := remote.NewServer(serve, remote.ServerOptions{Authenticate: authenticateByToken})
	testutil.RequireNoError(t, err)
	t.Cleanup(func() { _ = handler.Close() })
	return handler
}

func TestMissingKeepAliveEndsConnection(t *testing.T) {
	for name, c := range map[string]struct {
		stalledSession string
		sendsHeaders   bool
	}{"connection stream": {"", true}, "session stream": {"s", true}, "no headers": {"", false}} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				transport := dialInMemory(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
					if r.Method != http.MethodGet {
						w.Header().Set("Acp-Connection-Id", "id")
						fmt.Fprint(w, `{"jsonrpc":"2.0","id":0,"result":{"sessionId":"s"}}`)
						return
					}
					w.Header().Set("Content-Type", "text/event-stream")
					for r.Context().Err() == nil {
						if r.Header.Get("Acp-Session-Id") != c.stalledSession {
							fmt.Fprint(w, ":\n\n")
						}
						if c.sendsHeaders {
							_ = http.NewResponseController(w).Flush()
						}
						select {
						case <-r.Context().Done():
						case <-time.After(15 * time.Second):
						}
					}
				}))
				err := transport.Write([]byte(initialize + "\n" + `{"jsonrpc":"2.0","id":1,"method":"_a","params":{"sessionId":"s"}}` + "\n"))
				for err == nil {
					_, err = transport.Read()
				}
				if errors.Is(err, io.EOF) || !strings.Contains(err.Error(), "keep-alive") {
					t.Errorf("got %v, expected a keep-alive timeout", err)
				}
			})
		})
	}
}

func TestKeepAlivesHoldIdleConnectionOpen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		transport := dialInMemory(t, newHandler(t, serveCounter))
		expectResponse(t, transport, initialize, `"result"`)
		time.Sleep(10 * remote.DefaultStallTimeout)
		expectResponse(t, transport, `{"jsonrpc":"2.0","id":1,"method":"_a"}`, `"id":1`)
	})
}

func TestFinalMessagesWaitForDelayedEventStream(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		handler := newHandler(t, func(_ context.Context, t acp.Transport) error {
			return t.Write([]byte(`{"jsonrpc":"2.0","id":0,"result":{}}` + "\n" + `{"jsonrpc":"2.0","method":"_last"}` + "\n"))
		})
		transport := dialInMemory(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodGet {
				time.Sleep(remote.DefaultStallTimeout / 2)
			}
			handler.ServeHTTP(w, r)
		}))
		expectResponse(t, transport, initialize, `"result"`)
		if line, err := transport.Read(); !strings.Contains(string(line), "_last") {
			t.Errorf("got %s, %v; expected the final notification", line, err)
		}
	})
}

func TestPausedWebSocketClientReceivesFinalMessages(t *testing.T) {
	t.Parallel()
	// The kernel's socket buffers are under test, so this needs TCP and a real clock. The
	// pause exceeds the WebSocket library's five-second timeouts.
	const pause = 7 * time.Second
	notification := []byte(`{"jsonrpc":"2.0","method":"_a","params":["` + strings.Repeat("x", 10<<10) + "\"]}\n")
	for name, messageCount := range map[string]int{"agent has exited": 100, "write is blocked": 1500} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := startServer(t, func(_ context.Context, t acp.Transport) error {
				go func() {
					for _, err := t.Read(); err == nil; _, err = t.Read() {
						continue
					}
				}()
				return t.Write(bytes.Repeat(notification, messageCount))
			}, remote.ServerOptions{})
			ws := server.dialRawWebSocket(t)
			testutil.RequireNoError(t, ws.Write(t.Context(), websocket.MessageText, []byte(initialize)))
			for range pause / time.Second {
				ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
				defer cancel()
				go ws.Ping(ctx) //nolint:errcheck // the pong is not read during the pause
				time.Sleep(time.Second)
			}
			for i := range messageCount {
				if _, _, err := ws.Read(t.Context()); err != nil {
					t.Fatalf("message %d of %d: %v", i, messageCount, err)
				}
			}
		})
	}
}
