package remote_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/internal/testutil"
	"github.com/acpgen/acpgen/templates/remote"
)

func TestTurnsAndHistoryArriveInOrder(t *testing.T) {
	for _, kind := range transportKinds {
		t.Run(string(kind), func(t *testing.T) {
			s := startServer(t, serveCounter, remote.ServerOptions{})
			client := s.connectClient(t, kind)
			session, err := client.SessionNew(t.Context(), &acpv1.NewSessionRequest{Cwd: "/"})
			if err != nil || session.SessionID != "ann" {
				t.Fatalf("the session, named after the principal, is %v: %v", session, err)
			}
			if _, err = client.sendPrompt(t.Context(), "5000"); err != nil || client.nextNumber != 5000 || client.misorderedCount > 0 {
				t.Fatalf("the turn ended after %d updates, %d out of order: %v", client.nextNumber, client.misorderedCount, err)
			}
			for range 10 {
				client.nextNumber = 0
				if _, err = client.SessionLoad(t.Context(), &acpv1.LoadSessionRequest{SessionID: "old", Cwd: "/"}); err != nil || client.nextNumber != historyLength || client.misorderedCount > 0 {
					t.Fatalf("the load ended after %d updates, %d out of order: %v", client.nextNumber, client.misorderedCount, err)
				}
			}
			testutil.RequireNoError(t, client.Close())
			if err := <-s.serveResults; err != nil {
				t.Errorf("the agent reported a clean close as %v", err)
			}
		})
	}
}

func TestTurnIsCancelledAfterPermissionRequest(t *testing.T) {
	for _, kind := range transportKinds {
		t.Run(string(kind), func(t *testing.T) {
			client := startServer(t, serveCounter, remote.ServerOptions{}).connectClient(t, kind)
			go func() {
				<-client.permissionRequested
				_ = client.SessionCancel(t.Context(), &acpv1.CancelNotification{SessionID: "ann"})
			}()
			if response, err := client.sendPrompt(t.Context(), "ask"); err != nil || response.StopReason != acpv1.StopReasonCancelled {
				t.Errorf("got %v, %v", response, err)
			}
		})
	}
}

func TestConcurrentConnectionsDeliverAllUpdates(t *testing.T) {
	for _, kind := range transportKinds {
		t.Run(string(kind), func(t *testing.T) {
			const connectionCount, updateCount = 500, 100
			s := startServer(t, serveCounter, remote.ServerOptions{StallTimeout: time.Hour}) // the race detector makes this slow
			var connectGroup, clientGroup sync.WaitGroup
			connectGroup.Add(connectionCount)
			for range connectionCount {
				transport := s.dialTransport(t, kind)
				clientGroup.Go(func() {
					client, err := newCountingClient(t.Context(), transport)
					connectGroup.Done()
					if connectGroup.Wait(); err != nil {
						t.Error(err)
						return
					}
					defer client.Close()
					if _, err := client.sendPrompt(t.Context(), fmt.Sprint(updateCount)); err != nil || client.nextNumber != updateCount || client.misorderedCount > 0 {
						t.Errorf("%d updates, %d out of order: %v", client.nextNumber, client.misorderedCount, err)
					}
				})
			}
			clientGroup.Wait()
		})
	}
}

func TestNetworkFailureFailsCallsAndStopsAgent(t *testing.T) {
	for _, kind := range transportKinds {
		t.Run(string(kind), func(t *testing.T) {
			s := startServer(t, serveCounter, remote.ServerOptions{})
			httpClient, breakConnections := testutil.NewDisconnectableClient()
			transport, err := remote.Dial(t.Context(), kind.getURL(s.URL), &remote.DialOptions{Token: "ann", HTTPClient: httpClient})
			testutil.RequireNoError(t, err)
			client, err := newCountingClient(t.Context(), transport)
			testutil.RequireNoError(t, err)
			go func() {
				<-client.permissionRequested
				breakConnections()
			}()
			if _, err := client.sendPrompt(t.Context(), "ask"); !errors.Is(err, acp.ErrClosed) {
				t.Errorf("the call failed with %v", err)
			}
			if err := client.Wait(); err == nil {
				t.Error("the client reported the network failure as a clean close")
			}
			if err := <-s.serveResults; err == nil {
				t.Error("the agent reported the network failure as a clean close")
			}
		})
	}
}

func TestFinalMessagesAreDelivered(t *testing.T) {
	for _, kind := range transportKinds {
		t.Run(string(kind), func(t *testing.T) {
			expected := []string{`{"jsonrpc":"2.0","id":0,"result":{}}`, `{"jsonrpc":"2.0","method":"_a","params":{"sessionId":"unopened","n":1.50}}`}
			transport := startServer(t, func(_ context.Context, t acp.Transport) error {
				return t.Write([]byte(strings.Join(expected, "\n") + "\n"))
			}, remote.ServerOptions{}).dialTransport(t, kind)
			testutil.RequireNoError(t, transport.Write([]byte(initialize+"\n")))
			var got []string
			line, err := transport.Read()
			for ; err == nil; line, err = transport.Read() {
				got = append(got, string(line))
			}
			if !slices.Equal(got, expected) || !errors.Is(err, io.EOF) {
				t.Errorf("got %q, then %v", got, err)
			}
		})
	}
}

func TestReadLimitRejectsOnlyOversizedMessages(t *testing.T) {
	for _, kind := range transportKinds {
		t.Run(string(kind), func(t *testing.T) {
			buildNotification := func(size int) string {
				return `{"jsonrpc":"2.0","method":"_a","params":"` + strings.Repeat("x", size) + `"}`
			}
			transport := startServer(t, newScriptedAgent(buildNotification(3<<20), buildNotification(3<<20+1)), remote.ServerOptions{}).dialTransport(t, kind)
			acp.SetReadLimit(transport, len(buildNotification(3<<20)))
			testutil.RequireNoError(t, transport.Write([]byte(initialize+"\n")))
			_, err := transport.Read()
			testutil.RequireNoError(t, err)
			if line, err := transport.Read(); string(line) != buildNotification(3<<20) {
				t.Fatalf("got %d bytes: %v", len(line), err)
			}
			_, err = transport.Read()
			if _, ok := errors.AsType[*acp.LimitError](err); !ok {
				t.Errorf("got %v", err)
			}
		})
	}
}

func readEvent(t *testing.T, stream *bufio.Reader) string {
	t.Helper()
	event, err := stream.ReadString('\n')
	testutil.RequireNoError(t, err)
	_, err = stream.ReadString('\n')
	testutil.RequireNoError(t, err)
	return event
}

func TestMessagesAreRoutedBySession(t *testing.T) {
	s := startServer(t, serveCounter, remote.ServerOptions{})
	idHeader := s.openConnection(t)
	sessionHeaders := append(slices.Clone(idHeader), "Acp-Session-Id", "s")
	connectionStream, sessionStream := bufio.NewReader(s.openStream(t, idHeader...)), bufio.NewReader(s.openStream(t, sessionHeaders...))
	s.getStatus(t, http.MethodPost, `{"jsonrpc":"2.0","id":1,"method":"session/prompt","params":{"sessionId":"s",
		"prompt":[{"type":"text","text":"1"}]}}`, sessionHeaders...)
	for _, expected := range []string{"session/update", "end_turn"} {
		if got := readEvent(t, sessionStream); !strings.Contains(got, expected) {
			t.Errorf("the session's stream has %q, expected %s", got, expected)
		}
	}
	s.getStatus(t, http.MethodPost, `{"jsonrpc":"2.0","id":2,"method":"session/load","params":{"sessionId":"s","cwd":"/","mcpServers":[]}}`, sessionHeaders...)
	if got := readEvent(t, connectionStream); got != `data: {"jsonrpc":"2.0","id":2,"result":{}}`+"\n" {
		t.Errorf("the connection's stream has %q", got)
	}
}

func TestUnopenedSessionStreamIsRedirected(t *testing.T) {
	notification := `{"jsonrpc":"2.0","method":"_a","params":{"sessionId":"child","text":"` + strings.Repeat("x", acp.DefaultQueueSize) + `"}}`
	s := startServer(t, newScriptedAgent(notification), remote.ServerOptions{})
	if got := readEvent(t, bufio.NewReader(s.openStream(t, s.openConnection(t)...))); got != "data: "+notification+"\n" {
		t.Errorf("got %.80q", got)
	}
}

// The server sends each dependent message early, on another stream.
func TestClientRestoresOrderAcrossStreams(t *testing.T) {
	const (
		cancel         = `{"jsonrpc":"2.0","method":"$/cancel_request","params":{"requestId":7}}`
		loadResponse   = `{"jsonrpc":"2.0","id":1,"result":{}}`
		subagentUpdate = `{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"s","update":{"sessionUpdate":"subagent_update","sessionId":"c"}}}`
		request        = `{"jsonrpc":"2.0","id":7,"method":"_ask","params":{"sessionId":"c"}}`
	)
	streams := map[string]chan string{"": make(chan string, 2), "s": make(chan string, 2), "c": make(chan string, 1)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.Header().Set("Acp-Connection-Id", "id")
		switch m, _ := acp.ParseMessage(body); {
		case m.Method == "initialize":
			fmt.Fprint(w, `{"jsonrpc":"2.0","id":0,"result":{}}`)
		case m.Method == "session/load":
			streams[""] <- cancel
			streams[""] <- loadResponse
		case m.IsRequest():
			streams["s"] <- subagentUpdate
			streams["s"] <- `{"jsonrpc":"2.0","id":` + string(m.ID) + `,"error":{"code":-32601,"message":""}}`
		case r.Method == http.MethodGet:
			w.Header().Set("Content-Type", "text/event-stream")
			for http.NewResponseController(w).Flush() == nil {
				select {
				case line := <-streams[r.Header.Get("Acp-Session-Id")]:
					fmt.Fprintf(w, ": hi\r\nevent: message\r\ndata:%s\r\n\r\n", line)
				case <-r.Context().Done():
					return
				}
			}
		}
	}))
	defer server.Close()
	transport, err := remote.Dial(t.Context(), server.URL, nil)
	testutil.RequireNoError(t, err)
	defer transport.Close()
	testutil.RequireNoError(t, transport.Write([]byte(initialize+"\n"+`{"jsonrpc":"2.0","id":1,"method":"session/load","params":{"sessionId":"s"}}`+"\n")))
	for _, expected := range []string{`{"jsonrpc":"2.0","id":0,"result":{}}`, cancel, subagentUpdate, loadResponse, request, cancel} {
		if expected == request {
			streams["c"] <- request
		}
		if got, err := transport.Read(); string(got) != expected {
			t.Fatalf("got %s, %v; expected %s", got, err, expected)
		}
	}
}

func (s *testServer) dialRawWebSocket(t *testing.T) *websocket.Conn {
	t.Helper()
	ws, response, err := websocket.Dial(t.Context(), s.URL, &websocket.DialOptions{HTTPHeader: http.Header{"Authorization": {"Bearer ann"}}}) //nolint:bodyclose // websocket.Dial closes the response body
	testutil.RequireNoError(t, err)
	t.Cleanup(func() { _ = ws.CloseNow() })
	if response.Header.Get("Acp-Connection-Id") == "" {
		t.Error("the upgrade has no connection id")
	}
	return ws
}

func TestOversizedFrameClosesWebSocket(t *testing.T) {
	s := startServer(t, serveCounter, remote.ServerOptions{MaxMessageSize: 200})
	ws := s.dialRawWebSocket(t)
	testutil.RequireNoError(t, ws.Write(t.Context(), websocket.MessageBinary, []byte(initialize)))
	testutil.RequireNoError(t, ws.Write(t.Context(), websocket.MessageText, []byte(strings.Repeat(" ", 201))))
	if _, _, err := ws.Read(t.Context()); websocket.CloseStatus(err) != websocket.StatusMessageTooBig {
		t.Errorf("got %v, expected status 1009", err)
	}
	if len(s.serveResults) > 0 {
		t.Error("an agent was started")
	}
}

func TestFramesContainOneUTF8Line(t *testing.T) {
	ws := startServer(t, func(_ context.Context, t acp.Transport) error {
		line, err := t.Read()
		return errors.Join(err, t.Write(slices.Concat(line, []byte("\xff\n"))))
	}, remote.ServerOptions{}).dialRawWebSocket(t)
	testutil.RequireNoError(t, ws.Write(t.Context(), websocket.MessageText, []byte(strings.ReplaceAll(initialize, ",", ",\r\n"))))
	if _, got, err := ws.Read(t.Context()); string(got) != strings.ReplaceAll(initialize, ",", ",  ")+"\uFFFD" {
		t.Errorf("got %q, %v", got, err)
	}
}
