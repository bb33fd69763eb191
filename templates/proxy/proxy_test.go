package proxy_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/internal/testutil"
	"github.com/acpgen/acpgen/templates/proxy"
)

func TestMain(m *testing.M) {
	testutil.ExitIfOutputIsStale("acp")
	slog.SetDefault(slog.New(slog.DiscardHandler))
	goleak.VerifyTestMain(m)
}

// testPeer is a client or an agent that a test drives line by line.
type testPeer struct {
	acp.Transport
	t *testing.T
}

// sendMessage sends a message with the given members.
func (peer testPeer) sendMessage(format string, args ...any) {
	peer.t.Helper()
	if err := peer.Write(fmt.Appendf(nil, `{"jsonrpc":"2.0",`+format+"}\n", args...)); err != nil {
		peer.t.Error(err)
	}
}

// expectMessage reads a message that must contain the formatted text, and returns its
// id.
func (peer testPeer) expectMessage(format string, args ...any) string {
	peer.t.Helper()
	line, err := peer.Read()
	if expected := fmt.Sprintf(format, args...); !strings.Contains(string(line), expected) {
		peer.t.Fatalf("got %s, %v; expected %s", line, err, expected)
	}
	m, _ := acp.ParseMessage(line)
	return string(m.ID)
}

type relayFixture struct {
	*testing.T
	client, agent testPeer
	proxies       []acp.Transport // the proxy side of each pipe, in a chain
	done          chan error
}

// runWrapperAndChain runs test with p as a wrapper, and with two instances of p in a
// chain.
func runWrapperAndChain(t *testing.T, p *proxy.Proxy, test func(*relayFixture)) {
	t.Helper()
	for _, topology := range []string{"wrapper", "chain"} {
		t.Run(topology, func(t *testing.T) {
			client, toClient := acp.Pipe()
			agent, toAgent := acp.Pipe()
			s := &relayFixture{T: t, client: testPeer{client, t}, agent: testPeer{agent, t}, done: make(chan error, 1)}
			opts := &acp.Options{QueueSize: 1 << 10, Grace: time.Minute}
			var goroutineGroup sync.WaitGroup
			t.Cleanup(func() {
				_, _ = client.Close(), agent.Close()
				goroutineGroup.Wait()
			})
			runRelay := func() error { return p.Wrap(t.Context(), toClient, toAgent, opts) }
			if topology == "chain" {
				var links []acp.Transport
				for range 2 {
					conductorSide, proxySide := acp.Pipe()
					links, s.proxies = append(links, conductorSide), append(s.proxies, proxySide)
					goroutineGroup.Go(func() { _ = p.Serve(t.Context(), proxySide, opts) })
				}
				runRelay = func() error { return proxy.Conduct(t.Context(), toClient, links, toAgent, opts) }
			}
			goroutineGroup.Go(func() { s.done <- runRelay() })
			test(s)
		})
	}
}

func (s *relayFixture) initializeConnection(requestedVersion, selectedVersion int) {
	s.Helper()
	s.client.sendMessage(`"id":0,"method":"initialize","params":{"protocolVersion":%d}`, requestedVersion)
	s.agent.sendMessage(`"id":%s,"result":{"protocolVersion":%d}`, s.agent.expectMessage(`"method":"initialize"`), selectedVersion)
	s.client.expectMessage(`"id":0,"result":{"protocolVersion":%d}`, selectedVersion)
}

const unusualParams = `{"sessionId":"s", "new":{"type":"_x","n":1.50,"big":123456789012345678901234567890,"half":"\ud83d"}}`

func TestPayloadsAreForwardedUnchanged(t *testing.T) {
	runWrapperAndChain(t, &proxy.Proxy{}, func(s *relayFixture) {
		s.initializeConnection(2, 2)
		s.client.sendMessage(`"id":1,"method":"session/prompt","params":%s`, unusualParams)
		promptID := s.agent.expectMessage(`"method":"session/prompt","params":%s}`, unusualParams)

		// Both directions use the id 1, which a proxy in a chain must distinguish.
		s.agent.sendMessage(`"id":1,"method":"elicitation/create","params":{"requestId":%s,"x":1}`, promptID)
		requestID := s.client.expectMessage(`"params":{"requestId":1,"x":1}`)
		s.agent.sendMessage(`"method":"$/cancel_request","params":{"requestId": 1,"_meta":{}}`)
		s.client.expectMessage(`"method":"$/cancel_request","params":{"requestId": %s,"_meta":{}}`, requestID)
		const failure = `"error":{"code":-32800,"message":"m","data":null,"new":1}`
		s.client.sendMessage(`"id":%s,%s`, requestID, failure)
		s.agent.expectMessage(`"id":1,%s`, failure)

		s.agent.sendMessage(`"id":"a","method":"_ask"`)
		requestID = s.client.expectMessage(`"method":"_ask"}`)
		s.client.sendMessage(`"id":"a","method":"_setup"`)
		setupID := s.agent.expectMessage("_setup")
		s.agent.sendMessage(`"id":9,"method":"elicitation/create","params":{"requestId":%s}`, setupID)
		s.client.expectMessage(`"params":{"requestId":"a"}`)
		s.client.sendMessage(`"id":%s,"result":null`, requestID)
		s.agent.expectMessage(`"id":"a","result":null`)

		s.agent.sendMessage(`"method":"session/update","params":%s`, unusualParams)
		s.agent.sendMessage(`"id":%s,"result":%s`, promptID, unusualParams)
		s.client.expectMessage(`"method":"session/update","params":%s}`, unusualParams)
		s.client.expectMessage(`"id":1,"result":%s}`, unusualParams)
	})
}

func TestBidirectionalLoadIsDelivered(t *testing.T) {
	runWrapperAndChain(t, &proxy.Proxy{}, func(s *relayFixture) {
		const messageCount = 2000
		padding := strings.Repeat("x", 500)
		var goroutineGroup sync.WaitGroup
		for _, peer := range []testPeer{s.client, s.agent} {
			goroutineGroup.Go(func() {
				for i := range messageCount {
					peer.sendMessage(`"method":"_n","params":[%d,%q]`, i, padding)
				}
			})
			goroutineGroup.Go(func() {
				for i := range messageCount {
					if line, err := peer.Read(); !strings.Contains(string(line), fmt.Sprintf("[%d,", i)) {
						s.Errorf("message %d is %.60s: %v", i, line, err)
						return
					}
				}
			})
		}
		goroutineGroup.Wait()
	})
}

func TestHooksRejectAnswerAndReplaceCalls(t *testing.T) {
	observedSessionIDs := make(chan string, 2)
	p := &proxy.Proxy{Hooks: []proxy.Hook{
		proxy.Observe(1, "session/cancel", func(_ context.Context, notification *acpv1.CancelNotification) {
			observedSessionIDs <- string(notification.SessionID)
		}),
		proxy.Intercept(1, "fs/read_text_file", func(_ context.Context, call *proxy.Call, req *acpv1.ReadTextFileRequest) error {
			switch req.Path {
			case "/secret":
				return errors.New("no")
			case "/cached":
				return call.Answer(&acpv1.ReadTextFileResponse{Content: "c"})
			case "/old":
				req.Path = "/new"
				call.OnResponse(func(r *proxy.Response) { r.Result = acpjson.Raw(`{"content":"redacted"}`) })
				return call.Replace(req)
			case "/panic":
				panic("oops")
			}
			return nil
		}),
	}}
	const readRequestFormat = `"id":5,"method":"fs/read_text_file","params":{"sessionId":"s",%s}`
	runWrapperAndChain(t, p, func(s *relayFixture) {
		s.initializeConnection(2, 1)
		for members, expected := range map[string]string{
			`"path":"/secret"`:                   `"message":"no"`,
			`"path":"/cached"`:                   `"result":{"content":"c"}`,
			`"path":"/panic"`:                    "failed to check",
			`"path":7`:                           "cannot check",
			`"path":"/a","line":"x"`:             "cannot check",
			`"path":"/secret","path":"/a"`:       "repeated",
			`"p\u0061th":"/secret","path":"/a"`:  "repeated",
			`"path":"/a","PATH":"/secret"`:       "repeated",
			`"path":"/a","_meta":{"s":1,"ſ":[]}`: "repeated",
		} {
			s.agent.sendMessage(readRequestFormat, members)
			s.agent.expectMessage("%s", expected)
		}
		s.agent.sendMessage(`"method":"fs/read_text_file","params":{"sessionId":"s","path":"/secret"}`)
		s.agent.sendMessage(`"id":5,"method":"proxy/successor","params":{"method":"fs/read_text_file"}`)
		s.agent.expectMessage("only a conductor")
		s.agent.sendMessage(`"method":"fs/read_text_file","method":"_other"`)
		s.client.expectMessage(`{"jsonrpc":"2.0","method":"_other"}`)

		s.agent.sendMessage(readRequestFormat, `"path":"/old","future":[{"path":1},{"path":2}]`)
		s.client.sendMessage(`"id":%s,"result":{"content":"x"}`, s.client.expectMessage(`"path":"/new","future":[{"path":1},{"path":2}]`))
		s.agent.expectMessage(`"id":5,"result":{"content":"redacted"}`)

		s.client.sendMessage(`"method":"session/cancel","params":7`)
		s.agent.expectMessage(`"params":7`)
		s.client.sendMessage(`"method":"session/cancel","params":{"sessionId":"s"}`)
		s.agent.expectMessage("session/cancel")
		for range max(1, len(s.proxies)) {
			if got := <-observedSessionIDs; got != "s" {
				s.Errorf("observed %q", got)
			}
		}

		s.initializeConnection(2, 2)
		s.agent.sendMessage(readRequestFormat, `"path":"/a"`)
		s.agent.expectMessage("cannot check fs/read_text_file in protocol version 2")
	})
}

func TestAgentExitFailsPendingRequests(t *testing.T) {
	runWrapperAndChain(t, &proxy.Proxy{}, func(s *relayFixture) {
		s.client.sendMessage(`"id":1,"method":"_a"`)
		s.agent.expectMessage("_a")
		s.agent.sendMessage(`"method":"_last"`)
		_ = s.agent.Close()
		s.client.expectMessage("_last")
		s.client.expectMessage(`"id":1,"error":{"code":-32603,"message":"the connection to the agent has ended"}`)
		if err := <-s.done; err != nil {
			s.Error(err)
		}
	})
}

func TestClientEOFStillDeliversResponses(t *testing.T) {
	runWrapperAndChain(t, &proxy.Proxy{}, func(s *relayFixture) {
		s.client.sendMessage(`"id":1,"method":"_a"`)
		s.client.sendMessage(`"method":"_last"`)
		_ = acp.CloseWrite(s.client.Transport)
		id := s.agent.expectMessage("_a")
		s.agent.expectMessage("_last")
		s.agent.sendMessage(`"id":%s,"result":{}`, id)
		s.client.expectMessage(`"id":1,"result"`)
		if _, err := s.agent.Read(); !errors.Is(err, io.EOF) {
			s.Errorf("the agent's input ends with %v", err)
		}
		_ = s.agent.Close()
		if err := <-s.done; err != nil {
			s.Error(err)
		}
	})
}

func TestProxyFailureEndsChain(t *testing.T) {
	runWrapperAndChain(t, &proxy.Proxy{}, func(s *relayFixture) {
		s.client.sendMessage(`"id":1,"method":"proxy/initialize"`)
		if s.client.expectMessage("only a conductor"); s.proxies == nil {
			return
		}
		s.client.sendMessage(`"id":1,"method":"_a"`)
		s.agent.expectMessage("_a")
		_ = s.proxies[1].Close()
		s.client.expectMessage(`"id":1,"error":{"code":-32603,"message":"proxy 2 has ended"}`)
		if err := <-s.done; err == nil || !strings.Contains(err.Error(), "proxy 2") {
			s.Errorf("got %v", err)
		}
	})
}

func TestNonProxyInChainIsReported(t *testing.T) {
	client, toClient := acp.Pipe()
	nonProxy, toNonProxy := acp.Pipe()
	agent, toAgent := acp.Pipe()
	var goroutineGroup sync.WaitGroup
	goroutineGroup.Go(func() { _ = proxy.Conduct(t.Context(), toClient, []acp.Transport{toNonProxy}, toAgent, nil) })
	testPeer{client, t}.sendMessage(`"id":0,"method":"initialize","params":{"protocolVersion":1}`)
	id := testPeer{nonProxy, t}.expectMessage("proxy/initialize")
	testPeer{nonProxy, t}.sendMessage(`"id":%s,"error":{"code":-32601,"message":"what?"}`, id)
	testPeer{client, t}.expectMessage("proxy 1 rejected proxy/initialize and may not be a proxy: what?")
	_, _, _ = client.Close(), nonProxy.Close(), agent.Close()
	goroutineGroup.Wait()
}

func TestInitializeErrorIsForwardedUnchanged(t *testing.T) {
	runWrapperAndChain(t, &proxy.Proxy{}, func(s *relayFixture) {
		const failure = `"error":{"code":-32600,"message":"no"}`
		s.client.sendMessage(`"id":0,"method":"initialize","params":{"protocolVersion":1}`)
		s.agent.sendMessage(`"id":%s,%s`, s.agent.expectMessage("initialize"), failure)
		s.client.expectMessage(failure)
	})
}

func TestServeImplementsChainProtocol(t *testing.T) {
	conductorSide, proxySide := acp.Pipe()
	done := make(chan error)
	go func() { done <- new(proxy.Proxy).Serve(t.Context(), proxySide, nil) }()
	conductor := testPeer{conductorSide, t}
	conductor.sendMessage(`"id":1,"method":"initialize"`)
	conductor.expectMessage("no agent behind it")
	conductor.sendMessage(`"id":1,"method":"proxy/initialize","params":{"protocolVersion":1}`)
	conductor.expectMessage(`"id":1,"method":"proxy/successor","params":{"method":"initialize","params":{"protocolVersion":1}}}`)
	conductor.sendMessage(`"method":"proxy/successor","params":{"params":null,"method":"_up"}`)
	conductor.expectMessage(`"method":"_up"}`)
	conductor.sendMessage(`"id":2,"method":"proxy/successor","params":{}`)
	conductor.expectMessage("-32602")
	_ = conductorSide.Close()
	if err := <-done; err != nil {
		t.Error(err)
	}
}
