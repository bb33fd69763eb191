package adapter

import (
	"bytes"
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/convert"
)

// Bridge connects a client to the agent that launch starts. It detects both versions
// from initialize, and relays messages unchanged if they match.
//
// It closes both transports. After the agent has ended, it first delivers every
// accepted message, regardless of the client's read rate, unless ctx ends. It returns
// nil if either peer closed the connection and no write to the client failed.
func Bridge(ctx context.Context, client acp.Transport, launch Launcher, opts *Options) error {
	b := &bridge{opts: opts.resolveDefaults(), launch: launch, ids: newIDGenerator(), clientEOF: make(chan struct{})}
	client, _, err := b.opts.Apply(client)
	if err != nil {
		return err
	}
	defer b.opts.FlushDropLog()
	b.agentVersion = b.opts.AgentVersion
	b.converter.Steps = &b.steps
	b.client = newPeer(b, client, acp.SideClient)
	b.ctx, b.stop = context.WithCancelCause(ctx)
	go b.readClient() // not awaited: on Windows, a read of standard input cannot be interrupted
	select {
	case <-b.ctx.Done():
	case <-b.client.outbox.Failed():
		b.stop(io.EOF) // closeConnections returns the write error
	}
	cause := context.Cause(b.ctx)
	writeErr := b.closeConnections(ctx, cause)
	switch {
	case errors.Is(cause, io.EOF):
		return writeErr
	case writeErr != nil:
		return errors.Join(cause, writeErr)
	}
	return cause
}

// bridge is one connection. Each message is an event that runs under mu and never blocks:
// output goes to an outbox, and the reader then waits for capacity.
type bridge struct {
	opts       Options
	launch     Launcher
	ctx        context.Context
	stop       context.CancelCauseFunc
	goroutines sync.WaitGroup
	// clientEOF is closed when the client's input has ended.
	clientEOF chan struct{}

	mu           sync.Mutex
	stateChanged chan struct{} // closed after the next event; nil without a waiter
	client       *peer
	agent        *peer // the most recently launched agent
	phase        phase
	translator   translator
	// The params and the result of the last successful initialize.
	initializeParams, initializeResult []byte
	agentVersion                       int
	// deferredLines holds the client's messages that follow a pending initialize.
	deferredLines [][]byte
	deferredBytes int

	converter    convert.Converter
	steps        steps
	ids          idGenerator
	loggedLosses map[convert.Loss]bool
	// method and session identify the current event in loss reports.
	method, session string
}

type phase int

const (
	uninitialized phase = iota
	negotiating
	relaying
	// initialized is like translating, but the client can still repeat initialize.
	initialized
	translating
	ended
)

// runEvent runs handle as one step of the state machine.
func (b *bridge) runEvent(handle func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.phase != ended {
		handle()
		b.reportLosses()
	}
	if b.stateChanged != nil {
		close(b.stateChanged)
		b.stateChanged = nil
	}
}

// waitUntil waits until isReady returns true, the bridge ends or maxWait, if positive, has
// elapsed.
func (b *bridge) waitUntil(maxWait time.Duration, isReady func() bool) {
	var timeout <-chan time.Time
	if maxWait > 0 {
		timeout = time.After(maxWait)
	}
	for {
		b.mu.Lock()
		if b.stateChanged == nil {
			b.stateChanged = make(chan struct{})
		}
		stateChanged, isDone := b.stateChanged, isReady()
		b.mu.Unlock()
		if isDone {
			return
		}
		select {
		case <-stateChanged:
		case <-timeout:
			return
		case <-b.ctx.Done():
			return
		}
	}
}

// scheduleEvent runs handle as an event once delay has elapsed and the client's outbox has
// capacity. stop has no effect after delay.
func (b *bridge) scheduleEvent(delay time.Duration, handle func()) (stop func() bool) {
	return time.AfterFunc(delay, func() {
		if b.client.outbox.Wait(b.ctx) == nil {
			b.runEvent(handle)
		}
	}).Stop
}

func (b *bridge) readClient() {
	for b.ctx.Err() == nil {
		line, err := b.client.transport.Read()
		if errors.Is(err, io.EOF) {
			close(b.clientEOF)
			b.handleClientEOF()
			return
		}
		if err != nil {
			b.stop(err)
			return
		}
		var agent *peer
		var mustWait, mustThrottleSender bool
		b.runEvent(func() {
			mustThrottleSender = b.client.trackReplyBytes(func() { b.handleClientLine(line) })
			agent, mustWait = b.agent, b.deferredBytes > b.opts.QueueSize
		})
		if mustWait {
			b.waitUntil(0, func() bool { return b.phase != negotiating })
		}
		b.waitForCapacity(agent, b.client, mustThrottleSender)
	}
}

// waitForCapacity blocks while the receiver's outbox is full and, if mustThrottleSender, while
// the sender's is. Bridge and monitorAgentWrites handle write errors.
func (b *bridge) waitForCapacity(receiver, sender *peer, mustThrottleSender bool) {
	if receiver != nil {
		_ = receiver.outbox.Wait(b.ctx)
	}
	if mustThrottleSender {
		_ = sender.outbox.Wait(b.ctx)
	}
}

func (b *bridge) handleClientLine(line []byte) {
	switch b.phase {
	case relaying:
		b.relayClientLine(line)
	case negotiating:
		b.deferredLines, b.deferredBytes = append(b.deferredLines, bytes.Clone(line)), b.deferredBytes+len(line)
	default:
		b.client.handleLine(line)
	}
}

// readAgent returns when the agent's output ends or the agent is replaced.
func (b *bridge) readAgent(agent *peer) {
	done := make(chan struct{})
	defer close(done)
	b.goroutines.Go(func() { b.monitorAgentWrites(agent, done) })
	for isCurrentAgent := true; isCurrentAgent; {
		line, err := agent.readLine()
		var mustThrottleSender bool
		b.runEvent(func() {
			switch isCurrentAgent = b.agent == agent; {
			case !isCurrentAgent:
			case err != nil:
				b.stop(err)
			case b.phase == relaying:
				b.relayAgentLine(line)
			default:
				mustThrottleSender = agent.trackReplyBytes(func() { agent.handleLine(line) })
			}
			agent.receivedCount++
		})
		if err != nil || b.ctx.Err() != nil {
			return
		}
		b.waitForCapacity(b.client, agent, mustThrottleSender)
	}
}
