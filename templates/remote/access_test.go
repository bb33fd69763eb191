package remote_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/internal/testutil"
	"github.com/acpgen/acpgen/templates/remote"
)

func TestNewServerRejectsInvalidOptions(t *testing.T) {
	for expected, opts := range map[string]remote.ServerOptions{
		"InsecureAllowAnyone": {},
		"plain name":          {Authenticate: authenticateByToken, Hosts: []string{"agent.example.com:443"}},
		"scheme and a host":   {Authenticate: authenticateByToken, Origins: []string{"*"}},
	} {
		if _, err := remote.NewServer(serveCounter, opts); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("got %v, expected %s", err, expected)
		}
	}
}

func TestUnauthorizedRequestsAreRejected(t *testing.T) {
	s := startServer(t, serveCounter, remote.ServerOptions{
		Authenticate: remote.BearerToken("ann"), Hosts: []string{"agent.example.com"}, Origins: []string{"https://app.example.com"},
	})
	upgradeHeaders := []string{"Connection", "Upgrade", "Upgrade", "websocket", "Sec-WebSocket-Version", "13", "Sec-WebSocket-Key", "AAAAAAAAAAAAAAAAAAAAAA=="}
	for _, c := range []struct {
		header, value   string
		rejectionStatus int
	}{
		{"Authorization", "", 401}, {"Authorization", "Bearer ", 401}, {"Authorization", "Bearer an", 401}, {"Authorization", "Basic ann", 401},
		{"Authorization", "bearer ann", 0},
		{"Origin", "https://other.example.com", 403}, {"Origin", "null", 403}, {"Origin", s.URL, 403}, {"Origin", "http://app.example.com", 403},
		{"Origin", "https://app.example.com", 0},
		{"Host", "rebound.example.com", 403}, {"Host", "localhost.example.com:80", 403},
		{"Host", "Agent.example.com:8443", 0}, {"Host", "localhost:1", 0}, {"Host", "[::1]:1", 0},
	} {
		postStatus, upgradeStatus := s.getStatus(t, http.MethodPost, initialize, c.header, c.value), s.getStatus(t, http.MethodGet, "", append(slices.Clone(upgradeHeaders), c.header, c.value)...)
		if c.rejectionStatus == 0 && (postStatus != 200 || upgradeStatus != 101) || c.rejectionStatus != 0 && (postStatus != c.rejectionStatus || upgradeStatus != c.rejectionStatus) {
			t.Errorf("%s: %s: got %d and %d, expected the status %d", c.header, c.value, postStatus, upgradeStatus, c.rejectionStatus)
		}
	}
	if got := s.getStatus(t, http.MethodOptions, "", "Origin", "https://app.example.com", "Authorization", ""); got != http.StatusNoContent {
		t.Errorf("a preflight got %d", got)
	}
	if _, err := remote.BearerToken("")(&http.Request{Header: http.Header{"Authorization": {"Bearer "}}}); err == nil {
		t.Error("an empty token was accepted")
	}
}

func TestServerReturnsExpectedHTTPStatusCodes(t *testing.T) {
	s := startServer(t, serveCounter, remote.ServerOptions{MaxMessageSize: 200})
	idHeader := s.openConnection(t)
	addHeaders := func(headers ...string) []string { return slices.Concat(idHeader, headers) }
	s.openStream(t, idHeader...)
	const notification, sessionNotification = `{"jsonrpc":"2.0","method":"_a"}`, `{"jsonrpc":"2.0","method":"_a","params":{"sessionId":"s"}}`
	for _, c := range []struct {
		name, method, body string
		headers            []string
		expected           int
	}{
		{"another principal", "POST", notification, addHeaders("Authorization", "Bearer bob"), 404},
		{"another principal", "GET", "", addHeaders("Authorization", "Bearer bob"), 404},
		{"another principal", "DELETE", "", addHeaders("Authorization", "Bearer bob"), 404},
		{"unknown id", "POST", notification, addHeaders(idHeader[0], "x"), 404},
		{"no id", "POST", notification, nil, 400},
		{"no id", "GET", "", nil, 400},
		{"oversized", "POST", notification + strings.Repeat(" ", 200), idHeader, 413},
		{"oversized", "POST", initialize + strings.Repeat(" ", 200), nil, 413},
		{"form", "POST", notification, addHeaders("Content-Type", "text/plain"), 415},
		{"not JSON", "POST", "{", idHeader, 400},
		{"batch", "POST", "[" + notification + "]", idHeader, 400},
		{"two messages", "POST", notification + "\n" + notification, idHeader, 400},
		{"initialize again", "POST", initialize, idHeader, 202},
		{"no session", "POST", sessionNotification, idHeader, 400},
		{"other session", "POST", sessionNotification, addHeaders("Acp-Session-Id", "t"), 400},
		{"wrong Accept", "GET", "", addHeaders("Accept", "text/html"), 406},
		{"second reader", "GET", "", idHeader, 409},
		{"wrong method", "PUT", "", idHeader, 405},
		{"valid", "POST", sessionNotification, addHeaders("Acp-Session-Id", "s"), 202},
		{"valid", "DELETE", "", idHeader, 202},
		{"deleted", "POST", notification, idHeader, 404},
	} {
		if got := s.getStatus(t, c.method, c.body, c.headers...); got != c.expected {
			t.Errorf("%s %s: got %d, expected %d", c.name, c.method, got, c.expected)
		}
	}
}

func TestOversizedRequestLeavesConnectionOpen(t *testing.T) {
	client := startServer(t, serveCounter, remote.ServerOptions{MaxMessageSize: 1000}).connectClient(t, "single")
	if _, err := client.sendPrompt(t.Context(), strings.Repeat("x", 1000)); err == nil || !strings.Contains(err.Error(), "MaxMessageSize") {
		t.Errorf("got %v", err)
	}
	_, err := client.sendPrompt(t.Context(), "1")
	testutil.RequireNoError(t, err)
}

func TestConnectionsAreLimited(t *testing.T) {
	s := startServer(t, serveCounter, remote.ServerOptions{MaxConnections: 1})
	if got := s.getStatus(t, http.MethodPost, "{"); got != http.StatusBadRequest {
		t.Errorf("got %d", got)
	}
	s.openConnection(t)
	_, err := remote.Dial(t.Context(), transportKind("ws").getURL(s.URL), &remote.DialOptions{Token: "ann"})
	if statusErr, ok := errors.AsType[*remote.StatusError](err); !ok || statusErr.Code != http.StatusServiceUnavailable {
		t.Errorf("got %v", err)
	}
}

func streamIndefinitely(ctx context.Context, t acp.Transport) error {
	err := t.Write([]byte(`{"jsonrpc":"2.0","id":0,"result":{}}` + "\n"))
	for notification := []byte(`{"jsonrpc":"2.0","method":"_a","params":"` + strings.Repeat("x", 100<<10) + "\"}\n"); err == nil && ctx.Err() == nil; {
		err = t.Write(notification)
	}
	return err
}

func TestStallAndIdleTimeoutsCloseConnection(t *testing.T) {
	const timeout = time.Second
	stallOptions, idleOptions := remote.ServerOptions{StallTimeout: timeout}, remote.ServerOptions{IdleTimeout: timeout}
	sendInitialize := func(t *testing.T, s *testServer) {
		t.Helper()
		// On a loaded machine the timeout can expire before initialize, and then no agent starts.
		const maxAttemptCount = 5
		for range maxAttemptCount {
			ws := s.dialRawWebSocket(t)
			if ws.Write(t.Context(), websocket.MessageText, []byte(initialize)) != nil {
				continue
			}
			if _, _, err := ws.Read(t.Context()); err == nil {
				return
			}
		}
		t.Fatal("initialize got no response")
	}
	openConnection := func(t *testing.T, s *testServer) { t.Helper(); s.openConnection(t) }
	openStream := func(t *testing.T, s *testServer) { t.Helper(); s.openStream(t, s.openConnection(t)...) }
	for name, c := range map[string]struct {
		serve  func(context.Context, acp.Transport) error
		opts   remote.ServerOptions
		client func(*testing.T, *testServer)
	}{
		"socket unread": {streamIndefinitely, stallOptions, sendInitialize}, "no pong": {newScriptedAgent(), stallOptions, sendInitialize},
		"stream unread": {streamIndefinitely, stallOptions, openStream}, "stream unopened": {streamIndefinitely, stallOptions, openConnection},
		"idle stream": {newScriptedAgent(), idleOptions, openStream},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := startServer(t, c.serve, c.opts)
			c.client(t, s)
			if err := <-s.serveResults; err == nil {
				t.Error("the serve function returned nil, expected a timeout error")
			}
		})
	}
	t.Run("no initialize", func(t *testing.T) {
		t.Parallel()
		if _, _, err := startServer(t, serveCounter, stallOptions).dialRawWebSocket(t).Read(t.Context()); websocket.CloseStatus(err) != websocket.StatusPolicyViolation {
			t.Errorf("got %v", err)
		}
	})
}

// Check opens no socket.
func TestCheckValidatesURL(t *testing.T) {
	for address, expected := range map[string]string{
		"ws://localhost:1/acp": "", "http://127.0.0.1/acp": "", "ws://[::1]:1": "", "wss://agent.example.com": "",
		"ws://agent.example.com/?key=secret": "plain text", "http://192.0.2.1": "plain text", "http://localhost.example.com": "plain text",
		"localhost:80": "must be", "127.0.0.1:80": "must be", "ftp://localhost": "must be", "https://u:secret@a b/": "invalid",
	} {
		_, err := new(remote.DialOptions).Check(address)
		if (err == nil) != (expected == "") || err != nil && (!strings.Contains(err.Error(), expected) || strings.Contains(err.Error(), "secret")) {
			t.Errorf("%s: got %v, expected %q", address, err, expected)
		}
	}
}

func TestRedirectsAreNotFollowed(t *testing.T) {
	for _, kind := range transportKinds {
		t.Run(string(kind), func(t *testing.T) {
			var requestCount atomic.Int32
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				requestCount.Add(1)
				http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
			}))
			defer server.Close()
			transport, err := remote.Dial(t.Context(), kind.getURL(server.URL), &remote.DialOptions{Token: "ann"})
			if err == nil {
				_, err = newCountingClient(t.Context(), transport)
			}
			if statusErr, ok := errors.AsType[*remote.StatusError](err); !ok || statusErr.Code != http.StatusTemporaryRedirect || requestCount.Load() != 1 {
				t.Errorf("got %v after %d requests", err, requestCount.Load())
			}
		})
	}
}

func TestUpdatesAreDeliveredOverTLSAndHTTP2(t *testing.T) {
	for _, kind := range transportKinds {
		t.Run(string(kind), func(t *testing.T) {
			server := httptest.NewUnstartedServer(startServer(t, serveCounter, remote.ServerOptions{}).Config.Handler)
			server.EnableHTTP2 = kind != "ws"
			server.StartTLS()
			defer server.Close()
			transport, err := remote.Dial(t.Context(), kind.getURL(server.URL), &remote.DialOptions{Token: "ann", HTTPClient: server.Client()})
			testutil.RequireNoError(t, err)
			client, err := newCountingClient(t.Context(), transport)
			testutil.RequireNoError(t, err)
			defer client.Close()
			if _, err = client.sendPrompt(t.Context(), "1000"); err != nil || client.nextNumber != 1000 {
				t.Errorf("%d updates: %v", client.nextNumber, err)
			}
		})
	}
}
