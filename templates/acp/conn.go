package acp

import (
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/acpgen/acpgen/templates/acpjson"
)

// Conn is a connection to one peer. Its methods are safe for concurrent use.
//
// Inbound messages are handled in order. Notification handlers run one at a time, and a
// call returns only after those that preceded its response. Request handlers run
// concurrently, each on its own goroutine.
type Conn struct {
	// These fields are immutable after the first read.
	protocol            *Protocol
	side                Side
	opts                Options
	transport           Transport
	out                 *Outbox
	handlers            map[route]*handler
	fallback            func(context.Context, *Message) (acpjson.Raw, error)
	peerMethods         map[route]*Method
	initializePayload   any      // this side's default params or result of initialize
	handlerCapabilities []string // the capabilities that the handlers imply

	ctx    context.Context // the parent of every handler's context
	cancel context.CancelCauseFunc

	handshake   atomic.Pointer[handshake] // nil until initialize succeeds
	handshakeMu sync.RWMutex              // held from the store of handshake until the response is queued
	lastID      atomic.Int64
	cleanups    sync.Map // its keys are the channels that unfinished AfterClose functions close

	mu              sync.Mutex
	inbox           inbox
	requests        requestTable
	calls           map[string]*pendingCall // by IDKey
	inputErr        error                   // the error that ended the input
	backgroundCount int                     // running goroutines started by Go

	inputEnded  chan struct{}
	idle        chan struct{} // closed when the input has ended and all of it is handled
	markIdle    func()
	closingCtx  context.Context
	markClosing func()
	closeCalled atomic.Bool
	closeErr    error // set before closed is closed
	closed      chan struct{}
	done        chan struct{}
}

// Peer is a [*Conn], or a generated connection, which embeds one.
type Peer interface{ getConn() *Conn }

func (c *Conn) getConn() *Conn { return c }

// Open starts a connection, which owns t from then on, even on failure. A client also
// sends initialize. Handlers get the values of ctx, but only Open is cancelled by it.
func (e Endpoint[P]) Open(ctx context.Context, t Transport, opts *Options) (P, error) {
	peer, _, err := e.openConn(ctx, t, opts)
	return peer, err
}

func (e Endpoint[P]) openConn(ctx context.Context, t Transport, opts *Options) (P, *Conn, error) {
	var zero P
	t, resolvedOptions, err := opts.applyForSide(t, e.Side)
	if err != nil {
		return zero, nil, err
	}
	c := newConn(ctx, t, resolvedOptions, e.Protocol, e.Side)
	c.initializePayload = e.Introduction
	peer := e.NewPeer(c)
	if err := e.bindHandlers(c, peer); err != nil {
		_ = c.Close() // err is the cause to report
		return zero, nil, err
	}
	initializeMethod := c.protocol.findMethodByRole(RoleInitialize)
	if initializeMethod == nil {
		c.handshake.Store(&handshake{})
	} else if c.side == SideAgent {
		c.wrapInitializeHandler(c.handlers[route{name: initializeMethod.Name}])
	}
	go c.runReadLoop()
	go c.superviseShutdown()
	if initializeMethod != nil && c.side == SideClient {
		if err := c.sendInitialize(ctx, initializeMethod.Name, e.NewInitializeResult); err != nil {
			_ = c.Close() // err is the cause to report
			return zero, nil, err
		}
	}
	return peer, c, nil
}

func newConn(ctx context.Context, t Transport, opts Options, protocol *Protocol, side Side) *Conn {
	peerSide := SideAgent
	if side == SideAgent {
		peerSide = SideClient
	}
	c := &Conn{
		protocol: protocol, side: side, opts: opts, transport: t, out: NewOutbox(t, opts.QueueSize),
		handlers: map[route]*handler{}, peerMethods: protocol.getMethodsForSide(peerSide), calls: map[string]*pendingCall{},
		inputEnded: make(chan struct{}), idle: make(chan struct{}), closed: make(chan struct{}), done: make(chan struct{}),
	}
	c.inbox.capacityAvailable.L, c.inbox.wakeWorker = &c.mu, make(chan struct{})
	c.requests = requestTable{byID: map[string]*delivery{}, bySession: map[string][]*delivery{}}
	c.ctx, c.cancel = context.WithCancelCause(context.WithoutCancel(ctx))
	c.markIdle = sync.OnceFunc(func() { close(c.idle) })
	c.closingCtx, c.markClosing = context.WithCancel(context.Background())
	return c
}

// Serve opens the connection of an agent and waits for its end. When ctx ends, it closes
// the connection and returns the error of ctx.
func (e Endpoint[P]) Serve(ctx context.Context, t Transport, opts *Options) error {
	_, c, err := e.openConn(ctx, t, opts)
	if err != nil {
		return err
	}
	stop := context.AfterFunc(ctx, func() { _ = c.Close() }) // ctx is the cause to report
	err = c.Wait()
	if !stop() {
		return ctx.Err()
	}
	return err
}

// Context returns the parent of every handler's context. It is
// cancelled when the connection ends, and suits work that outlives a handler.
func (c *Conn) Context() context.Context { return c.ctx }

// Options returns the options of the connection, with their defaults filled in.
func (c *Conn) Options() Options { return c.opts }

// AfterClose is [context.AfterFunc] for [Conn.Context], except that [Conn.Done] waits
// for cleanup to return, for at most [Options.Grace].
func (c *Conn) AfterClose(cleanup func()) (stop func() bool) {
	finished := make(chan struct{})
	c.cleanups.Store(finished, nil)
	markFinished := func() {
		c.cleanups.Delete(finished)
		close(finished)
	}
	stopCleanup := context.AfterFunc(c.ctx, func() {
		defer markFinished()
		defer c.recoverPanic(new(error), "")
		cleanup()
	})
	return func() bool {
		isStopped := stopCleanup()
		if isStopped {
			markFinished()
		}
		return isStopped
	}
}

func (c *Conn) waitForCleanups() {
	timeout := time.After(c.opts.Grace)
	for finished := range c.cleanups.Range {
		select {
		case <-finished.(chan struct{}):
		case <-timeout:
			c.opts.Logger.Warn("acp: an AfterClose function did not return within Grace", "grace", c.opts.Grace)
			return
		}
	}
}

// Done is closed when the connection has ended and its handlers have returned or
// exceeded [Options.Grace].
func (c *Conn) Done() <-chan struct{} { return c.done }

// Wait waits for [Conn.Done]. It returns nil if the peer disconnected normally or Close
// was called, and otherwise the error that ended the connection.
func (c *Conn) Wait() error {
	<-c.done
	if c.inputErr == ErrClosed || errors.Is(c.inputErr, io.EOF) { //nolint:errorlint // a wrapped ErrClosed has a cause to report
		return nil
	}
	return c.inputErr
}

// Close ends the connection. Pending calls fail and the contexts of handlers are
// cancelled; queued output is flushed, and then the transport is closed. It does not
// wait for handlers, so a handler may call it.
func (c *Conn) Close() error {
	// Later callers wait on a channel: under testing/synctest, a sync.Once stops the clock.
	if c.closeCalled.CompareAndSwap(false, true) {
		c.markClosing()
		c.closeErr = c.closeTransport()
		close(c.closed)
	}
	<-c.closed
	return c.closeErr
}

func (c *Conn) closeTransport() error {
	// Otherwise a handler that is cancelled below could still respond, and the peer would
	// interpret the disconnection as a cancellation by the user.
	c.out.rejectMessages()
	c.mu.Lock()
	c.endInputLocked(ErrClosed)
	c.discardInboxLocked()
	c.mu.Unlock()
	c.cancel(ErrClosed)
	defer c.opts.FlushDropLog()
	if err := c.out.Drain(c.closingCtx, c.opts.Grace); errors.Is(err, errUnreadMessages) {
		return errors.Join(err, c.transport.Close())
	}
	return c.transport.Close()
}

func (c *Conn) endInput(cause error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.endInputLocked(cause)
}

// endInputLocked fails the pending calls, ordered after the input already received.
func (c *Conn) endInputLocked(cause error) {
	if c.inputErr != nil {
		return
	}
	c.inputErr = cause
	for _, pending := range c.calls {
		pending.err = wrapCloseCause(cause)
		c.enqueueResponseLocked(pending, 0)
	}
	clear(c.calls)
	if cause != io.EOF { //nolint:errorlint // the peer can still read only after a plain EOF
		for _, d := range c.requests.byID {
			d.cancel(wrapCloseCause(cause))
		}
	}
	close(c.inputEnded)
	c.checkIdleLocked()
}

func (c *Conn) checkIdleLocked() {
	if c.inputErr != nil && !c.inbox.draining && c.requests.runningCount+c.backgroundCount == 0 {
		c.markIdle()
	}
}

// superviseShutdown shuts the connection down once either direction has ended.
func (c *Conn) superviseShutdown() {
	defer close(c.done)
	select {
	case <-c.inputEnded:
	case <-c.out.Failed():
		// Input that the peer wrote before it stopped reading is still delivered.
		c.waitWhileBusy(context.Background(), c.inputEnded)
		c.endInput(c.out.Wait(c.ctx))
	}
	if !c.waitWhileBusy(c.ctx, c.idle) {
		c.cancel(ErrClosed)
		if !c.waitWhileBusy(context.Background(), c.idle) {
			c.opts.Logger.Warn("acp: a handler did not return within Grace after its context was cancelled")
		}
	}
	_ = c.out.Flush(c.closingCtx) // no caller can receive the flush error
	_ = c.Close()
	c.waitForCleanups()
}

// waitWhileBusy is [WaitWhileBusy] with handled input as the progress.
func (c *Conn) waitWhileBusy(ctx context.Context, event <-chan struct{}) bool {
	return WaitWhileBusy(ctx, event, c.opts.Grace, c.inbox.dequeuedCount.Load)
}
