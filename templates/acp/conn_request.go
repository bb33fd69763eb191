package acp

import (
	"context"
	"slices"
	"sync/atomic"
	"time"
)

// requestTable holds the unanswered inbound requests. Conn.mu guards it.
type requestTable struct {
	byID       map[string]*delivery
	bySession  map[string][]*delivery // in order of arrival
	lastSerial int

	runningCount int
	size         int           // total bytes of the running requests
	slotReleased chan struct{} // non-nil from when a request finds no free slot until one is released
	hasAdmitted  atomic.Bool   // a request other than initialize was admitted
}

func (r *requestTable) addRequest(d *delivery) {
	r.lastSerial++
	d.serial = r.lastSerial
	r.byID[IDKey(d.id)] = d
	if d.answered != nil {
		r.bySession[d.session] = append(r.bySession[d.session], d)
	}
}

func (r *requestTable) removeRequest(d *delivery) {
	if key := IDKey(d.id); r.byID[key] == d {
		delete(r.byID, key)
	}
	if d.answered == nil {
		return
	}
	close(d.answered)
	remainingRequests := slices.DeleteFunc(r.bySession[d.session], func(other *delivery) bool { return other == d })
	if r.bySession[d.session] = remainingRequests; len(remainingRequests) == 0 {
		delete(r.bySession, d.session)
	}
}

func (c *Conn) cancelRequest(key string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if d := c.requests.byID[key]; d != nil {
		d.cancel(ErrRequestCancelled)
	}
}

// cancelSession cancels and returns a session's prompts, or in a client its permission
// requests.
func (c *Conn) cancelSession(sessionID string) []*delivery {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, d := range c.requests.bySession[sessionID] {
		d.sessionCancelled = true
		d.cancel(ErrRequestCancelled)
	}
	return slices.Clone(c.requests.bySession[sessionID])
}

// admitOrReject reports whether the handler of a request may run. If not, it sends the
// error response.
func (c *Conn) admitOrReject(d *delivery) bool {
	rejection := d.rejection
	if d.handler != nil {
		rejection = c.checkRequest(d)
	}
	if rejection == nil {
		rejection = c.acquireSlot(d)
	}
	if rejection != nil {
		c.sendResponse(d, nil, rejection)
		_ = c.out.Wait(c.closingCtx) // superviseShutdown handles a failed write
	}
	return rejection == nil
}

// checkRequest returns the error that answers a request instead of its handler, if any.
func (c *Conn) checkRequest(d *delivery) *Error {
	m, handshakeState := d.handler.method, c.handshake.Load()
	switch {
	case m.Role == RoleInitialize && c.requests.hasAdmitted.Load() && c.protocol.Flags.RejectLateInitialize:
		return Errorf(CodeInvalidRequest, "%s cannot follow another request", m.Name)
	case m.Role == RoleInitialize:
		return d.rejection
	case handshakeState == nil:
		return errUninitialized
	}
	if c.requests.hasAdmitted.Store(true); d.rejection != nil {
		return d.rejection
	}
	if missing, _ := c.checkCapabilities(handshakeState.own, d.handler.name, "", d.invocation.Params); missing != nil {
		return Errorf(CodeInvalidParams, "%v", missing)
	}
	if err := c.checkRequirements(m, handshakeState.own, d.invocation.Params); err != nil {
		return Errorf(CodeInvalidParams, "invalid params: %v", err)
	}
	return nil
}

// acquireSlot throttles a burst of short requests, but rejects further ones while the
// running handlers make no progress: they may be waiting for a response later in the inbox.
func (c *Conn) acquireSlot(d *delivery) *Error {
	r := &c.requests
	c.mu.Lock()
	defer c.mu.Unlock()
	for {
		var limitErr *LimitError
		switch {
		case r.runningCount >= c.opts.MaxRequests:
			limitErr = &LimitError{Name: "MaxRequests", Limit: c.opts.MaxRequests}
		case r.runningCount > 0 && r.size+d.size > c.opts.MaxBacklog:
			limitErr = &LimitError{Name: "MaxBacklog", Limit: c.opts.MaxBacklog}
		default:
			r.runningCount++
			r.size += d.size
			return nil
		}
		if r.slotReleased != nil {
			return AsError(limitErr)
		}
		slotReleased := make(chan struct{})
		r.slotReleased = slotReleased
		c.mu.Unlock()
		c.waitForSlot(slotReleased)
		c.mu.Lock()
	}
}

// waitForSlot waits a fifth of Grace for a slot to be released. Time in which the outbox
// is full does not count.
func (c *Conn) waitForSlot(slotReleased <-chan struct{}) {
	for {
		select {
		case <-slotReleased:
			return
		case <-time.After(c.opts.Grace / 5):
		}
		if !c.out.isFull() || c.out.Wait(c.closingCtx) != nil {
			return
		}
	}
}

func (c *Conn) releaseSlot(d *delivery) {
	r := &c.requests
	c.mu.Lock()
	defer c.mu.Unlock()
	r.runningCount--
	r.size -= d.size
	if r.slotReleased != nil {
		close(r.slotReleased)
		r.slotReleased = nil
	}
	c.checkIdleLocked()
}

func (c *Conn) handleRequest(d *delivery) {
	defer c.releaseSlot(d)
	result, err := c.invokeHandler(d)
	succeeded := c.sendResponse(d, result, err)
	_ = c.out.Wait(c.closingCtx) // holding the slot meanwhile bounds the outbox
	c.mu.Lock()
	d.finished = true
	c.mu.Unlock()
	if !succeeded || len(d.afterReply) == 0 {
		return
	}
	if d.handler.method.Role == RoleInitialize {
		// This goroutine must continue to drain the inbox.
		c.Go(func(context.Context) { c.runAfterReply(d) })
		return
	}
	c.runAfterReply(d)
}

func (c *Conn) runAfterReply(d *delivery) {
	defer c.recoverPanic(new(error), d.handler.name)
	for _, callback := range d.afterReply {
		callback(c.ctx)
	}
}

// Go runs work that outlives a handler, with [Conn.Context]. The connection treats it
// like a handler: it logs a panic, and waits for it after the peer disconnects.
func (c *Conn) Go(work func(context.Context)) {
	c.mu.Lock()
	c.backgroundCount++
	c.mu.Unlock()
	go func() {
		defer func() {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.backgroundCount--
			c.checkIdleLocked()
		}()
		defer c.recoverPanic(new(error), "")
		work(c.ctx)
	}()
}

// AfterReply schedules callback to run once the request whose handler received ctx has
// succeeded, so that the messages that callback sends follow the response. Its
// context is [Conn.Context]. If ctx belongs to no unanswered request, it runs now.
func AfterReply(ctx context.Context, callback func(ctx context.Context)) {
	if d := getDelivery(ctx); d != nil && !d.invocation.Notification {
		d.conn.mu.Lock()
		finished := d.finished
		if !finished {
			d.afterReply = append(d.afterReply, callback)
		}
		d.conn.mu.Unlock()
		if !finished {
			return
		}
		ctx = d.conn.ctx
	}
	callback(ctx)
}

// AwaitEarlierPrompts waits until the session's earlier prompts have been
// answered. Call it with the context of a prompt handler, to process prompts in FIFO
// order, or of a session/close handler, to close the session after its prompts end.
func AwaitEarlierPrompts(ctx context.Context) error {
	d := getDelivery(ctx)
	if d == nil || d.request == nil {
		return nil
	}
	for {
		d.conn.mu.Lock()
		var earlierPrompt *delivery
		for _, other := range d.conn.requests.bySession[d.session] {
			if other.serial < d.serial {
				earlierPrompt = other
			}
		}
		d.conn.mu.Unlock()
		if earlierPrompt == nil {
			return ctx.Err()
		}
		select {
		case <-earlierPrompt.answered:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
