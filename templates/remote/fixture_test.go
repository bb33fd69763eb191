package remote_test

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/internal/testutil"
	"github.com/acpgen/acpgen/templates/remote"
)

func TestMain(m *testing.M) {
	testutil.ExitIfOutputIsStale("acp")
	slog.SetDefault(slog.New(slog.DiscardHandler))
	goleak.VerifyTestMain(m)
}

const initialize = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":1}}`

// authenticateByToken accepts two tokens, each as the principal of the same name.
func authenticateByToken(r *http.Request) (string, error) {
	if name := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "); name == "ann" || name == "bob" {
		return name, nil
	}
	return "", errors.New("unknown")
}

type testServer struct {
	*httptest.Server
	acp *remote.Server
	// serveResults receives the result of each serve function.
	serveResults chan error
}

// startServer listens on loopback. On the path /split it ignores the single-stream
// preference, as other servers do.
func startServer(t *testing.T, serve func(context.Context, acp.Transport) error, opts remote.ServerOptions) *testServer {
	t.Helper()
	s := &testServer{serveResults: make(chan error, 1000)}
	if opts.Authenticate == nil {
		opts.Authenticate = authenticateByToken
	}
	var err error
	s.acp, err = remote.NewServer(func(ctx context.Context, t acp.Transport) error {
		err := serve(ctx, t)
		s.serveResults <- err
		return err
	}, opts)
	testutil.RequireNoError(t, err)
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/split" {
			r.Header.Del("Prefer")
		}
		s.acp.ServeHTTP(w, r)
	}))
	t.Cleanup(func() {
		testutil.RequireNoError(t, s.acp.Close())
		s.Close()
	})
	return s
}

// transportKind selects WebSocket, single-stream HTTP or one HTTP stream per session.
type transportKind string

func (kind transportKind) getURL(base string) string {
	if kind == "ws" {
		return "ws" + strings.TrimPrefix(base, "http")
	}
	return base + "/" + string(kind)
}

var transportKinds = []transportKind{"ws", "single", "split"}

func (s *testServer) dialTransport(t *testing.T, kind transportKind) acp.Transport {
	t.Helper()
	transport, err := remote.Dial(t.Context(), kind.getURL(s.URL), &remote.DialOptions{Token: "ann"})
	testutil.RequireNoError(t, err)
	t.Cleanup(func() { _ = transport.Close() })
	return transport
}

// sendRequest sends a request as "ann", with headers in name-value pairs, and returns
// the open response.
func (s *testServer) sendRequest(t *testing.T, method, body string, headers ...string) *http.Response {
	t.Helper()
	r, err := http.NewRequestWithContext(t.Context(), method, s.URL, strings.NewReader(body))
	testutil.RequireNoError(t, err)
	headers = append([]string{"Authorization", "Bearer ann", "Content-Type", "application/json", "Accept", "text/event-stream"}, headers...)
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	r.Host = r.Header.Get("Host")
	response, err := s.Client().Do(r)
	testutil.RequireNoError(t, err)
	t.Cleanup(func() { _ = response.Body.Close() })
	return response
}

func (s *testServer) getStatus(t *testing.T, method, body string, headers ...string) int {
	t.Helper()
	return s.sendRequest(t, method, body, headers...).StatusCode //nolint:bodyclose // t.Cleanup closes the response body
}

// openConnection initializes over HTTP, and returns the connection header's name and
// value.
func (s *testServer) openConnection(t *testing.T) []string {
	t.Helper()
	response := s.sendRequest(t, http.MethodPost, initialize) //nolint:bodyclose // t.Cleanup closes the response body
	if body, _ := io.ReadAll(response.Body); response.StatusCode != http.StatusOK {
		t.Fatalf("initialize: %d %s", response.StatusCode, body)
	}
	return []string{"Acp-Connection-Id", response.Header.Get("Acp-Connection-Id")}
}

func (s *testServer) openStream(t *testing.T, headers ...string) io.ReadCloser {
	t.Helper()
	return s.sendRequest(t, http.MethodGet, "", headers...).Body
}

// streamNumbers sends the numbers below updateCount as updates, indefinitely if updateCount is negative.
func streamNumbers(ctx context.Context, client *acpv1.ClientConn, session acpv1.SessionID, updateCount int) error {
	for i := 0; i != updateCount; i++ {
		if err := client.SessionUpdate(ctx, &acpv1.SessionNotification{SessionID: session, Update: acpv1.AgentText(strconv.Itoa(i))}); err != nil {
			return err
		}
	}
	return nil
}

const historyLength = 300

// serveCounter is an agent that counts to the number in a prompt. For any other prompt
// it requests permission, and then waits for cancellation.
func serveCounter(ctx context.Context, t acp.Transport) error {
	agent := &acpv1.Agent{
		SessionNew: func(ctx context.Context, _ *acpv1.ClientConn, _ *acpv1.NewSessionRequest) (*acpv1.NewSessionResponse, error) {
			return &acpv1.NewSessionResponse{SessionID: acpv1.SessionID(remote.Principal(ctx))}, nil
		},
		SessionLoad: func(ctx context.Context, client *acpv1.ClientConn, req *acpv1.LoadSessionRequest) (*acpv1.LoadSessionResponse, error) {
			return &acpv1.LoadSessionResponse{}, streamNumbers(ctx, client, req.SessionID, historyLength)
		},
		SessionPrompt: func(ctx context.Context, client *acpv1.ClientConn, req *acpv1.PromptRequest) (*acpv1.PromptResponse, error) {
			if updateCount, err := strconv.Atoi(req.Prompt[0].(*acpv1.ContentBlockText).Text); err == nil {
				return &acpv1.PromptResponse{StopReason: acpv1.StopReasonEndTurn}, streamNumbers(ctx, client, req.SessionID, updateCount)
			}
			_, err := client.SessionRequestPermission(ctx, &acpv1.RequestPermissionRequest{SessionID: req.SessionID})
			if err == nil {
				<-ctx.Done()
			}
			return nil, ctx.Err()
		},
	}
	return agent.Serve(ctx, t, nil)
}

// countingClient checks that the numbers arrive in sequence.
type countingClient struct {
	*acpv1.AgentConn
	nextNumber, misorderedCount int
	permissionRequested         chan struct{}
}

func newCountingClient(ctx context.Context, t acp.Transport) (_ *countingClient, err error) {
	client := &countingClient{permissionRequested: make(chan struct{})}
	handlers := &acpv1.Client{
		SessionUpdate: func(_ context.Context, _ *acpv1.AgentConn, notification *acpv1.SessionNotification) error {
			if notification.Update.(*acpv1.SessionUpdateAgentMessageChunk).Content.(*acpv1.ContentBlockText).Text != strconv.Itoa(client.nextNumber) {
				client.misorderedCount++
			}
			client.nextNumber++
			return nil
		},
		SessionRequestPermission: func(context.Context, *acpv1.AgentConn, *acpv1.RequestPermissionRequest) (*acpv1.RequestPermissionResponse, error) {
			close(client.permissionRequested)
			return &acpv1.RequestPermissionResponse{Outcome: &acpv1.RequestPermissionOutcomeCancelled{}}, nil
		},
	}
	client.AgentConn, err = handlers.Connect(ctx, t, nil)
	return client, err
}

func (client *countingClient) sendPrompt(ctx context.Context, text string) (*acpv1.PromptResponse, error) {
	return client.SessionPrompt(ctx, &acpv1.PromptRequest{SessionID: "ann", Prompt: []acpv1.ContentBlock{&acpv1.ContentBlockText{Text: text}}})
}

func (s *testServer) connectClient(t *testing.T, kind transportKind) *countingClient {
	t.Helper()
	client, err := newCountingClient(t.Context(), s.dialTransport(t, kind))
	testutil.RequireNoError(t, err)
	t.Cleanup(func() { _ = client.Close() })
	return client
}

// newScriptedAgent responds to initialize, writes lines, and reads until the connection
// ends.
func newScriptedAgent(lines ...string) func(context.Context, acp.Transport) error {
	return func(_ context.Context, t acp.Transport) error {
		_, err := t.Read()
		if err == nil {
			err = t.Write([]byte(strings.Join(append([]string{`{"jsonrpc":"2.0","id":0,"result":{"protocolVersion":1}}`}, lines...), "\n") + "\n"))
		}
		for err == nil {
			_, err = t.Read()
		}
		return err
	}
}
