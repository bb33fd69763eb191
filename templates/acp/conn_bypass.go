package acp

import (
	"context"
	"time"
)

// scheduleBypass prevents a deadlock while a notification handler waits for the
// response to pending: the peer may answer only after one of its own requests, which
// is queued behind that handler, has been handled. Until ctx ends, such requests are
// dispatched ahead of the queued notifications. The bypass starts immediately for a prompt,
// and otherwise after a delay, so that a short call does not change the order.
func (c *Conn) scheduleBypass(ctx context.Context, pending *pendingCall) (stop func() bool) {
	delay := c.opts.Grace / 5
	if pending.method.Role == RolePrompt {
		delay = 0
	}
	return time.AfterFunc(delay, func() {
		c.Go(func(context.Context) { c.dispatchQueuedRequests(ctx, pending.caller) })
	}).Stop
}

func (c *Conn) dispatchQueuedRequests(ctx context.Context, blocker *delivery) {
	var previous *delivery // the last delivery that was skipped
	for ctx.Err() == nil {
		c.mu.Lock()
		in := &c.inbox
		if in.blocker != blocker {
			c.mu.Unlock()
			return
		}
		var d *delivery
		if d, previous = c.removeNextRequestLocked(previous); in.requestQueued == nil {
			in.requestQueued = make(chan struct{})
		}
		requestQueued := in.requestQueued
		c.mu.Unlock()
		if d == nil {
			select {
			case <-requestQueued:
			case <-ctx.Done():
			}
		} else if d.bypassedBlocker = blocker; c.admitOrReject(d) {
			go c.handleRequest(d)
		}
	}
}

// removeNextRequestLocked removes and returns the first request in the inbox after
// start, or from the head if start is nil. It also returns the last skipped delivery.
func (c *Conn) removeNextRequestLocked(start *delivery) (d, previous *delivery) {
	if previous, d = start, c.inbox.first; start != nil {
		d = start.next
	}
	for ; d != nil; previous, d = d, d.next {
		if d.request != nil && d.handler != nil && d.handler.method.Role != RoleInitialize {
			c.removeDeliveryLocked(d, previous)
			break
		}
	}
	return d, previous
}
