package acp

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/acpgen/acpgen/templates/acpjson"
)

// delivery is one inbound message. It is also the context of its handler.
type delivery struct {
	context.Context
	conn *Conn
	next *delivery
	size int

	response   *pendingCall // set for a response, in which case the fields below are zero
	handler    *handler
	invocation Invocation
	*request   // nil for a notification, to keep the most frequent delivery small
}

// request is the state of an inbound request. Conn.mu guards it once it is queued.
type request struct {
	id         acpjson.Raw
	rejection  *Error // the response, if the request is rejected without a handler
	cancel     context.CancelCauseFunc
	serial     int
	session    string
	answered   chan struct{} // nil unless session cancellation applies
	replied    bool
	finished   bool
	afterReply []func(context.Context)

	sessionCancelled bool
	bypassedBlocker  *delivery // the notification that the request bypassed, if any
}

type deliveryKey struct{}

func (d *delivery) Value(key any) any {
	if key == (deliveryKey{}) {
		return d
	}
	return d.Context.Value(key)
}

func getDelivery(ctx context.Context) *delivery {
	d, _ := ctx.Value(deliveryKey{}).(*delivery)
	return d
}

// inbox is the queue between the reader and the handlers, guarded by Conn.mu. One
// goroutine at a time drains it.
type inbox struct {
	first, last       *delivery
	size              int
	capacityAvailable sync.Cond // the reader waits here
	draining          bool
	dequeuedCount     atomic.Int64

	// One goroutine that has finished draining stays idle on wakeWorker. Growing the
	// stack of a new goroutine is a quarter of the cost of a small request.
	wakeWorker    chan struct{}
	hasIdleWorker atomic.Bool

	// blocker is the handler on which the inbox is blocked, and peerWaits holds that
	// handler's waits for the peer.
	blocker       *delivery
	peerWaits     map[*peerWait]struct{}
	requestQueued chan struct{} // if not nil, closed when the next request is queued
}

// peerWait is a wait, by the handler that blocks the inbox, that only the peer can end.
// The reader must continue meanwhile, or the two sides can deadlock.
type peerWait struct{ fail context.CancelCauseFunc }

// deliveryOverhead estimates the bytes that a decoded message uses beyond its text.
const deliveryOverhead = 512

// enqueueDelivery appends d, and then waits until the inbox has capacity.
func (c *Conn) enqueueDelivery(d *delivery) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.inputErr == nil {
		c.pushDeliveryLocked(d)
		c.waitForCapacityLocked()
	}
}

func (c *Conn) pushDeliveryLocked(d *delivery) {
	in := &c.inbox
	if in.last == nil {
		in.first = d
	} else {
		in.last.next = d
	}
	in.last = d
	in.size += d.size + deliveryOverhead
	if in.requestQueued != nil && d.request != nil {
		close(in.requestQueued)
		in.requestQueued = nil
	}
	if !in.draining {
		in.draining = true
		c.spawnDrain()
	}
}

func (c *Conn) waitForCapacityLocked() {
	in := &c.inbox
	for in.size > c.opts.QueueSize {
		if len(in.peerWaits) > 0 && in.size <= c.opts.MaxBacklog {
			return
		}
		for wait := range in.peerWaits {
			wait.fail(&LimitError{Name: "MaxBacklog", Limit: c.opts.MaxBacklog})
		}
		in.capacityAvailable.Wait()
	}
}

func (c *Conn) popDeliveryLocked() *delivery {
	d := c.inbox.first
	if d != nil {
		c.removeDeliveryLocked(d, nil)
	}
	return d
}

// removeDeliveryLocked unlinks d, which follows previous, or is first if that is nil.
func (c *Conn) removeDeliveryLocked(d, previous *delivery) {
	in := &c.inbox
	if previous == nil {
		in.first = d.next
	} else {
		previous.next = d.next
	}
	if d.next = nil; in.last == d {
		in.last = previous
	}
	in.dequeuedCount.Add(1)
	// Waking the reader after every message would cost more than handling it.
	if in.size -= d.size + deliveryOverhead; in.size <= c.opts.QueueSize/2 {
		in.capacityAvailable.Signal()
	}
}

// discardInboxLocked empties the inbox, and completes the calls whose responses were in
// it.
func (c *Conn) discardInboxLocked() {
	for d := c.popDeliveryLocked(); d != nil; d = c.popDeliveryLocked() {
		if d.response != nil {
			c.completeCall(d.response)
		}
	}
}

// spawnDrain drains the inbox on another goroutine.
func (c *Conn) spawnDrain() {
	select {
	case c.inbox.wakeWorker <- struct{}{}:
	default:
		go func() {
			for c.drainInbox(); c.waitAsIdleWorker(); {
				c.drainInbox()
			}
		}()
	}
}

// waitAsIdleWorker reports whether the calling goroutine must drain the inbox again.
func (c *Conn) waitAsIdleWorker() bool {
	if !c.inbox.hasIdleWorker.CompareAndSwap(false, true) {
		return false
	}
	defer c.inbox.hasIdleWorker.Store(false)
	select {
	case <-c.inbox.wakeWorker:
		return true
	case <-c.inputEnded:
		return false
	}
}

func (c *Conn) drainInbox() {
	for {
		c.mu.Lock()
		d := c.popDeliveryLocked()
		c.inbox.blocker, c.inbox.peerWaits = d, nil
		if d == nil {
			c.inbox.draining = false
			c.checkIdleLocked()
		}
		c.mu.Unlock()
		switch {
		case d == nil:
			return
		case d.response != nil:
			c.completeCall(d.response)
		case d.invocation.Notification:
			c.handleNotification(d)
		case !c.admitOrReject(d):
		case d.handler.method.Role == RoleInitialize:
			c.handleRequest(d) // later messages depend on its outcome
		default:
			// The handler runs on this goroutine and the drain moves to another, which
			// saves a goroutine switch.
			c.handOffInbox()
			c.handleRequest(d)
			return
		}
	}
}

func (c *Conn) handOffInbox() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.inbox.blocker = nil
	if c.inbox.draining = c.inbox.first != nil; c.inbox.draining {
		c.spawnDrain()
	}
}

func (c *Conn) handleNotification(d *delivery) {
	if c.side == SideAgent && c.handshake.Load() == nil {
		return
	}
	_, err := c.invokeHandler(d)
	isUnsupported := d.handler.method == extensionMethod && findHandlerError(err).Is(ErrMethodNotFound)
	if err != nil && !isUnsupported && c.ctx.Err() == nil {
		c.opts.Logger.Error("acp: a notification handler failed", "method", d.handler.name, "error", err)
	}
}

func (c *Conn) invokeHandler(d *delivery) (result any, err error) {
	defer c.recoverPanic(&err, d.handler.name)
	return runInterceptors(d, c.opts.Interceptors, &d.invocation, d.handler.run)
}

// recoverPanic logs a panic and converts it to an error that discloses nothing to the
// peer.
func (c *Conn) recoverPanic(err *error, method string) {
	if value := recover(); value != nil {
		c.opts.Logger.Error("acp: a handler panicked", "method", method, "panic", fmt.Sprint(value), "stack", string(debug.Stack()))
		*err = ErrInternal
	}
}

// beginPeerWait registers a wait for the peer. If ctx belongs to the handler that blocks
// the inbox, it returns that handler's delivery and a context that is cancelled when the
// inbox exceeds MaxBacklog. The caller must call endWait afterwards.
func (c *Conn) beginPeerWait(ctx context.Context) (_ context.Context, blocker *delivery, endWait func()) {
	caller := getDelivery(ctx)
	c.mu.Lock()
	defer c.mu.Unlock()
	in := &c.inbox
	if caller != nil && caller.request != nil && caller.bypassedBlocker != nil {
		caller = caller.bypassedBlocker // the blocker's call waits for this handler
	}
	switch {
	case in.blocker == nil:
		return ctx, nil, func() {}
	case in.blocker != caller:
		return ctx, nil, c.watchForStall(in.blocker)
	case in.peerWaits == nil:
		in.peerWaits = map[*peerWait]struct{}{}
	}
	wait := new(peerWait)
	ctx, wait.fail = context.WithCancelCause(ctx)
	in.peerWaits[wait] = struct{}{}
	in.capacityAvailable.Signal()
	return ctx, caller, func() {
		wait.fail(nil)
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(in.peerWaits, wait)
	}
}

// watchForStall logs a wait that may be deadlocked, because the handler of blocker
// started it with an unrelated context.
func (c *Conn) watchForStall(blocker *delivery) (stop func()) {
	timer := time.AfterFunc(c.opts.Grace, func() {
		c.mu.Lock()
		isStalled := c.inbox.blocker == blocker && blocker.handler != nil
		c.mu.Unlock()
		if isStalled {
			c.opts.Logger.Warn("acp: a call is blocked behind a handler that has not returned; "+
				"a handler that calls the peer must pass its own context", "handler", blocker.handler.name)
		}
	})
	return func() { timer.Stop() }
}

// getWaitError returns the reason that a context from beginPeerWait has ended.
func getWaitError(ctx context.Context) error {
	if limitErr, ok := errors.AsType[*LimitError](context.Cause(ctx)); ok && limitErr.Name == "MaxBacklog" {
		return limitErr
	}
	return ctx.Err()
}
