package proxy_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/templates/proxy"
)

// startRelay runs a wrapper if proxyCount is 0, and otherwise a chain. It returns the
// relay's result.
func startRelay(ctx context.Context, proxyCount int, client, agent acp.Transport) <-chan error {
	opts, result := &acp.Options{QueueSize: 1 << 10}, make(chan error, 1)
	var proxies []acp.Transport
	for range proxyCount {
		conductorSide, proxySide := acp.Pipe()
		proxies = append(proxies, conductorSide)
		go func() { _ = new(proxy.Proxy).Serve(ctx, proxySide, opts) }()
	}
	go func() {
		if proxyCount == 0 {
			result <- new(proxy.Proxy).Wrap(ctx, client, agent, opts)
		} else {
			result <- proxy.Conduct(ctx, client, proxies, agent, opts)
		}
	}()
	return result
}

// runWithFakeClock runs test in a synctest bubble, for a wrapper and for a chain.
func runWithFakeClock(t *testing.T, name string, test func(t *testing.T, proxyCount int)) {
	t.Helper()
	for _, proxyCount := range []int{0, 2} {
		t.Run(fmt.Sprintf("%s/%d proxies", name, proxyCount), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { test(t, proxyCount) })
		})
	}
}

func TestSlowClientReceivesAllMessagesAfterAgentExit(t *testing.T) {
	for name, c := range map[string]struct {
		updateCount            int
		closesInput, isRequest bool
	}{
		"queued":                         {3, false, true},
		"backpressure":                   {3000, false, true},
		"client EOF, request pending":    {3000, true, true},
		"client EOF, no request pending": {3000, true, false},
	} {
		runWithFakeClock(t, name, func(t *testing.T, proxyCount int) {
			t.Helper()
			clientSide, toClient := acp.Pipe()
			agentSide, toAgent := acp.Pipe()
			client, agent := testPeer{clientSide, t}, testPeer{agentSide, t}
			result := startRelay(t.Context(), proxyCount, toClient, toAgent)
			if c.isRequest {
				client.sendMessage(`"id":1,"method":"_start"`)
			} else {
				client.sendMessage(`"method":"_start"`)
			}
			if c.closesInput {
				_ = acp.CloseWrite(clientSide)
			}
			id := agent.expectMessage("_start")
			go func() {
				defer agent.Close()
				for i := range c.updateCount {
					agent.sendMessage(`"method":"_update","params":[%d,"%100s"]`, i, "")
				}
				if c.isRequest {
					agent.sendMessage(`"id":%s,"result":{}`, id)
				}
			}()
			for i := range c.updateCount {
				if i%250 == 0 {
					time.Sleep(10 * acp.DefaultGrace)
				}
				client.expectMessage(`"params":[%d,`, i)
			}
			if c.isRequest {
				client.expectMessage(`"id":1,"result":{}`)
			}
			if err := <-result; err != nil {
				t.Error(err)
			}
		})
	}
}

// failingWriter is a transport whose writes fail.
type failingWriter struct{ acp.Transport }

func (failingWriter) Write([]byte) error { return syscall.ENOSPC }

func TestFailedWriteToClientIsReported(t *testing.T) {
	for name, agentExits := range map[string]bool{"agent exits": true, "agent keeps sending": false} {
		runWithFakeClock(t, name, func(t *testing.T, proxyCount int) {
			t.Helper()
			_, toClient := acp.Pipe()
			agent, toAgent := acp.Pipe()
			result := startRelay(t.Context(), proxyCount, failingWriter{toClient}, toAgent)
			for agent.Write([]byte(`{"jsonrpc":"2.0","method":"_update"}`+"\n")) == nil && !agentExits {
				time.Sleep(time.Second)
			}
			_ = agent.Close()
			if err := <-result; !errors.Is(err, syscall.ENOSPC) {
				t.Errorf("got %v, expected the write error", err)
			}
		})
	}
}

func TestCancellationEndsWaitForClient(t *testing.T) {
	runWithFakeClock(t, "unread output", func(t *testing.T, proxyCount int) {
		t.Helper()
		_, toClient := acp.Pipe()
		agent, toAgent := acp.Pipe()
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		result := startRelay(ctx, proxyCount, toClient, toAgent)
		testPeer{agent, t}.sendMessage(`"method":"_update"`)
		_ = agent.Close()
		if err := <-result; err == nil || !strings.Contains(err.Error(), "write to the client") {
			t.Errorf("got %v, expected an error for the unread message", err)
		}
	})
}

func TestAgentExitEndsRelayWithUninterruptibleInput(t *testing.T) {
	runWithFakeClock(t, "no Closer", func(t *testing.T, proxyCount int) {
		t.Helper()
		input, inputWriter := io.Pipe()
		defer inputWriter.Close()
		agent, toAgent := acp.Pipe()
		result := startRelay(t.Context(), proxyCount, acp.NewStream(struct{ io.Reader }{input}, io.Discard), toAgent)
		synctest.Wait()
		_ = agent.Close()
		if err := <-result; err != nil {
			t.Error(err)
		}
	})
}

func TestAgentFailureAfterClientEOFIsReported(t *testing.T) {
	runWithFakeClock(t, "read error", func(t *testing.T, proxyCount int) {
		t.Helper()
		agentInput, toAgent := io.Pipe()
		fromAgent, agentOutput := io.Pipe()
		result := startRelay(t.Context(), proxyCount, acp.NewStream(strings.NewReader(""), io.Discard), acp.NewStream(fromAgent, toAgent))
		if input, _ := io.ReadAll(agentInput); len(input) > 0 {
			t.Errorf("the agent received %s, expected no message", input)
		}
		agentOutput.CloseWithError(syscall.EIO)
		if err := <-result; !errors.Is(err, syscall.EIO) {
			t.Errorf("got %v, expected the agent's error", err)
		}
	})
}
