package adapter_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/adapter"
)

var versionPairs = map[string][]string{
	"v1 agent": {"v1agent {}", "open", "turn"},
	"v2 agent": {"v2agent {}", "open", "turn"},
	"same version": {
		"client> i initialize {protocolVersion: 1}", "agent< i initialize *", "agent> i = {protocolVersion: 1}", "client< i = *",
		"client> p session/prompt {sessionId: s, prompt: [T(go)]}", "agent< p session/prompt *",
	},
}

func runEachVersionPair(t *testing.T, run func(t *testing.T, runner *scriptRunner)) {
	t.Helper()
	for name, lines := range versionPairs {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				runner := &scriptRunner{fixture: newFixture(t)}
				runner.opts.QueueSize, runner.client.skipsValidation = 1000, true
				runner.runLines(lines...)
				run(t, runner)
			})
		})
	}
}

// sendChunksAndExit makes the agent send chunkCount chunks and exit.
func (p *scriptRunner) sendChunksAndExit(chunkCount int) {
	chunk, _ := p.parseMessage(p.agent, ":agent_message_chunk {messageId: m, content: T(word)}")
	for range chunkCount {
		p.agent.sendMessage(chunk)
	}
	p.agent.closeInput()
}

func TestSlowClientReceivesAllChunksAfterAgentExit(t *testing.T) {
	runEachVersionPair(t, func(t *testing.T, runner *scriptRunner) {
		t.Helper()
		const chunkCount = 200
		runner.client.readDelay, runner.agent.writeErr = time.Minute, io.ErrClosedPipe
		runner.runLines("client> _x/note {}") // its write fails, as to an agent that has exited
		runner.sendChunksAndExit(chunkCount)
		runner.waitForBridge()
		if receivedCount := bytes.Count(runner.client.receivedBytes, []byte(`"word"`)); receivedCount != chunkCount {
			t.Errorf("the client received %d chunks, expected %d", receivedCount, chunkCount)
		}
		if runner.client.collectMessages(); len(runner.client.pendingRequests) > 0 || runner.client.busySessions["s"] {
			t.Error("the turn has not ended")
		}
	})
}

func TestFailedWriteToClientIsReported(t *testing.T) {
	for _, writeErr := range []error{errors.New("no space left on device"), io.ErrClosedPipe} {
		runEachVersionPair(t, func(t *testing.T, runner *scriptRunner) {
			t.Helper()
			runner.client.writeErr = writeErr
			runner.sendChunksAndExit(1)
			if err := <-runner.done; !errors.Is(err, writeErr) {
				t.Errorf("Bridge returned %v, expected %v", err, writeErr)
			}
			close(runner.done)
		})
	}
}

func TestCancellationEndsDraining(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		client, remote := acp.Pipe()
		defer client.Close()
		go func() { _ = client.Write([]byte(`{"jsonrpc":"2.0","id":1,"method":"session/new"}` + "\n")) }() // its response is never read
		if err := adapter.Bridge(ctx, remote, nil, nil); !errors.Is(err, context.DeadlineExceeded) || !strings.Contains(err.Error(), "write to the client") {
			t.Errorf("Bridge returned %v, expected context.DeadlineExceeded and a failed write to the client", err)
		}
	})
}
