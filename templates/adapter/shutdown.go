package adapter

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/acpgen/acpgen/generated/acp"
)

var errAgentNotReading = errors.New("the agent has stopped reading its input")

// monitorAgentWrites stops the bridge if a write to the agent has failed and the agent
// neither exits nor sends a message. done is closed when its output has ended.
func (b *bridge) monitorAgentWrites(agent *peer, done <-chan struct{}) {
	select {
	case <-done:
		return
	case <-agent.outbox.Failed():
	}
	b.waitForAgentInactivity(agent)
	b.runEvent(func() {
		if b.agent == agent {
			b.stop(errAgentNotReading)
		}
	})
}

// waitForAgentInactivity returns when the bridge has stopped, or the agent has sent
// nothing for Grace while the client was ready to receive.
func (b *bridge) waitForAgentInactivity(agent *peer) {
	for receivedCount, hasProgress := -1, true; hasProgress && b.ctx.Err() == nil; {
		_ = b.client.outbox.Wait(b.ctx) // Bridge handles a write error
		hasProgress = false
		b.waitUntil(b.opts.Grace, func() bool {
			receivedCount, hasProgress = agent.receivedCount, agent.receivedCount != receivedCount
			return hasProgress
		})
	}
}

// handleClientEOF closes the agent's input after the client's last message, as on a
// direct connection, and forwards the agent's output until it ends.
func (b *bridge) handleClientEOF() {
	defer b.stop(io.EOF)
	const startupFactor = 6 // an agent may have to be downloaded before it reads
	startupTimeout := startupFactor * b.opts.Grace
	b.waitUntil(startupTimeout, func() bool { return b.phase != negotiating })
	b.runEvent(func() {
		if !b.canAgentResumeOnNewConnection() {
			b.client.failOutgoingRequests(acp.Errorf(acp.CodeInternalError, "the client has closed the connection"))
		}
	})
	b.waitUntil(b.opts.Grace, func() bool { return b.translator == nil || !b.translator.hasQueuedPrompts() })
	var agent *peer
	b.runEvent(func() {
		if b.phase != uninitialized && b.phase != negotiating {
			agent = b.agent
		}
	})
	if agent == nil {
		return
	}
	if err := agent.flushOutbox(b.ctx, startupTimeout); errors.Is(err, context.DeadlineExceeded) {
		b.stop(errAgentNotReading)
		return
	}
	_ = acp.CloseWrite(agent.transport) // an agent that receives no EOF is closed after its inactivity
	b.waitForAgentInactivity(agent)
}

// closeConnections fails the pending requests, drains the client's outbox and closes both
// transports. An error means that the client did not receive every message.
func (b *bridge) closeConnections(ctx context.Context, cause error) error {
	var agent *peer
	b.runEvent(func() {
		failure := acp.NewAgentGoneError(cause)
		if errors.Is(cause, errAgentLaunch) {
			failure = acp.Errorf(acp.CodeInternalError, "%v", cause)
		}
		if agent = b.agent; agent != nil {
			agent.disconnectError = failure // so that no queued prompt starts
		}
		if b.translator != nil {
			b.translator.failOpenTurns(failure)
		}
		if agent != nil {
			agent.failOutgoingRequests(failure)
		}
		for _, line := range b.deferredLines {
			if message, err := acp.ParseMessage(line); err == nil {
				b.client.acceptCall(&message)
			}
		}
		b.client.failIncomingRequests(failure)
		b.phase = ended
	})
	if agent != nil {
		b.goroutines.Go(agent.closeTransport)
	}
	err := b.drainClient(ctx)
	_ = b.client.transport.Close() // the outbox has been drained
	b.goroutines.Wait()
	return err
}

func (b *bridge) drainClient(ctx context.Context) error {
	err := b.client.outbox.Drain(ctx, b.opts.Grace)
	if errors.Is(err, io.ErrClosedPipe) {
		// Closing an acp.Pipe ends both directions, so its client cannot disconnect
		// in any other way.
		select {
		case <-b.clientEOF:
			return nil
		case <-time.After(b.opts.Grace):
		}
	}
	if err != nil {
		return fmt.Errorf("write to the client: %w", err)
	}
	return nil
}
