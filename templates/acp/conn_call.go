package acp

import (
	"context"
	"fmt"
	"strconv"

	"github.com/acpgen/acpgen/templates/acpcodec"
	"github.com/acpgen/acpgen/templates/acpjson"
)

// Call sends a request and waits for its result. Generated connections have a
// method for each request of the protocol, so this is for extensions, whose Params
// and Result are any types that work with encoding/json, or [acpjson.Raw].
//
// When ctx ends, the call returns ctx.Err() and notifies the peer of the cancellation.
// An error response from the peer is an [*Error].
func Call[Result, Params any](ctx context.Context, peer Peer, method string, params *Params) (*Result, error) {
	result, err := peer.getConn().invokeCall(ctx, method, toPayload(params), acpcodec.NewPayload[Result])
	if err != nil {
		return nil, err
	}
	typed, ok := result.(*Result)
	if !ok {
		return nil, fmt.Errorf("%s: an interceptor returned %T, expected %T", method, result, typed)
	}
	return typed, nil
}

// Notify sends a notification. It returns once the message is queued, and blocks while
// the output queue is full. See [Call].
func Notify[Params any](ctx context.Context, peer Peer, method string, params *Params) error {
	return peer.getConn().invokeNotification(ctx, method, toPayload(params))
}

// pendingCall is an outgoing request that awaits its response. The goroutine that
// removes it from Conn.calls sets result and err.
type pendingCall struct {
	name      string
	method    *Method
	params    any
	newResult func() any
	caller    *delivery // the handler that made the call, if the inbox is blocked on it
	done      chan struct{}
	onResult  func(result any) // see [WithResultHook]

	result any
	err    error
}

func (c *Conn) invokeCall(ctx context.Context, method string, params any, newResult func() any) (any, error) {
	return runInterceptors(ctx, c.opts.Interceptors, &Invocation{Method: method, Params: params}, func(ctx context.Context, inv *Invocation) (any, error) {
		pending := &pendingCall{name: inv.Method, params: inv.Params, newResult: newResult, done: make(chan struct{})}
		pending.method, pending.onResult = c.getPeerMethod(route{name: inv.Method}), getResultHook(ctx)
		if err := c.sendRequest(ctx, pending); err != nil {
			return nil, &callError{inv.Method, err}
		}
		return pending.result, nil
	})
}

func (c *Conn) getPeerMethod(key route) *Method {
	if m := c.peerMethods[key]; m != nil {
		return m
	}
	return extensionMethod
}

func (c *Conn) sendRequest(ctx context.Context, pending *pendingCall) error {
	if pending.method.Role != RoleInitialize {
		peerPayload, err := c.getPeerInitializePayload()
		if err != nil {
			return err
		}
		if missing, _ := c.checkCapabilities(peerPayload, pending.name, pending.method.Capability, pending.params); missing != nil {
			return missing
		}
	}
	key := strconv.FormatInt(c.lastID.Add(1), 10)
	line := acquireLineBuffer()
	defer line.release()
	if err := c.encodeMessage(line, acpjson.Raw(key), pending.name, pending.params); err != nil {
		return err
	}
	if err := c.waitForOutbox(ctx); err != nil {
		return err
	}
	ctx, caller, endWait := c.beginPeerWait(ctx)
	defer endWait()
	if pending.caller = caller; caller != nil && caller.invocation.Notification {
		defer c.scheduleBypass(ctx, pending)()
	}
	if err := c.addCall(key, pending); err != nil {
		return err
	}
	if err := c.out.putEncoded(line, true); err != nil {
		c.removeCall(key)
		return err
	}
	select {
	case <-pending.done:
		return pending.err
	case <-ctx.Done():
	}
	if c.removeCall(key) != nil {
		c.cancelCall(key, pending)
	} else if c.closingCtx.Err() != nil {
		return fmt.Errorf("%w: %w", ErrClosed, ctx.Err())
	}
	return getWaitError(ctx)
}

// cancelCall notifies the peer that the caller has abandoned a request.
func (c *Conn) cancelCall(key string, pending *pendingCall) {
	if m := c.protocol.findMethodByRole(RoleCancelRequest); m != nil {
		_ = c.out.Put(&Message{Method: m.Name, Params: acpjson.Raw(`{"requestId":` + key + `}`)}) // best effort
	}
	if m := c.protocol.findMethodByRole(RoleCancel); m != nil && pending.method.Role == RolePrompt && c.protocol.Flags.CancelPromptBySession {
		sessionID := getSessionID(pending.params)
		_ = c.out.Put(&Message{Method: m.Name, Params: encodeSessionParams(sessionID)})
		c.cancelPermissionRequests(sessionID)
	}
}

// cancelPermissionRequests sends the responses that a client must send when it cancels a
// turn. It does not wait for the handlers, which may be blocked on user input.
func (c *Conn) cancelPermissionRequests(sessionID string) {
	if !c.protocol.Flags.ClientCancelsPermissions {
		return
	}
	for _, d := range c.cancelSession(sessionID) {
		c.sendResponse(d, nil, ErrRequestCancelled)
	}
}

func (c *Conn) addCall(key string, pending *pendingCall) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.inputErr != nil {
		return wrapCloseCause(c.inputErr)
	}
	c.calls[key] = pending
	return nil
}

func (c *Conn) removeCall(key string) *pendingCall {
	c.mu.Lock()
	defer c.mu.Unlock()
	pending := c.calls[key]
	delete(c.calls, key)
	return pending
}

func (c *Conn) enqueueResponse(pending *pendingCall, size int) {
	if pending.err != nil && pending.method.Role == RoleInitialize {
		pending.err = initializeError{pending.err}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.enqueueResponseLocked(pending, size)
	c.waitForCapacityLocked()
}

// enqueueResponseLocked orders a response after earlier input, unless the inbox is
// blocked on that response.
func (c *Conn) enqueueResponseLocked(pending *pendingCall, size int) {
	bypassesInbox := pending.caller != nil && pending.caller == c.inbox.blocker
	if bypassesInbox || !c.inbox.draining || c.closingCtx.Err() != nil {
		c.completeCall(pending)
		return
	}
	c.pushDeliveryLocked(&delivery{response: pending, size: size})
}

func (c *Conn) completeCall(pending *pendingCall) {
	if pending.method.Role == RoleInitialize && pending.err == nil {
		c.handshake.Store(&handshake{own: pending.params, peer: pending.result})
	}
	if pending.onResult != nil && pending.err == nil {
		pending.onResult(pending.result)
	}
	close(pending.done)
}

func (c *Conn) invokeNotification(ctx context.Context, method string, params any) error {
	if len(c.opts.Interceptors) == 0 {
		return c.sendNotification(ctx, method, params)
	}
	inv := &Invocation{Method: method, Notification: true, Params: params}
	_, err := runInterceptors(ctx, c.opts.Interceptors, inv, func(ctx context.Context, inv *Invocation) (any, error) {
		return nil, c.sendNotification(ctx, inv.Method, inv.Params)
	})
	return err
}

func (c *Conn) sendNotification(ctx context.Context, method string, params any) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("%s: %w", method, err)
		}
	}()
	peerPayload, err := c.getPeerInitializePayload()
	if err != nil {
		return err
	}
	m := c.getPeerMethod(route{method, true})
	if missing, isWhole := c.checkCapabilities(peerPayload, method, m.Capability, params); isWhole {
		c.opts.OnDrop(Drop{Method: method, Whole: true, Err: missing})
		return nil
	} else if missing != nil {
		if params, err = c.dropUnadvertisedItems(peerPayload, params, missing); err != nil {
			return err
		}
	}
	line := acquireLineBuffer()
	defer line.release()
	if err := c.encodeMessage(line, nil, method, params); err != nil {
		return err
	}
	if err := c.waitForOutbox(ctx); err != nil {
		return err
	}
	if err := c.out.putEncoded(line, false); err != nil {
		return err
	}
	if m.Role == RoleCancel {
		c.cancelPermissionRequests(getSessionID(params))
	}
	return nil
}

// waitForOutbox applies back-pressure to a sender.
func (c *Conn) waitForOutbox(ctx context.Context) error {
	if err := ctx.Err(); err != nil || !c.out.isFull() {
		return err
	}
	ctx, _, endWait := c.beginPeerWait(ctx)
	defer endWait()
	err := c.out.Wait(ctx)
	if err != nil && ctx.Err() != nil {
		return getWaitError(ctx)
	}
	return err
}
