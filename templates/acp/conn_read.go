package acp

import (
	"bytes"
	"context"
	"fmt"

	"github.com/acpgen/acpgen/templates/acpjson"
)

// reader converts lines to deliveries. It runs no handler, so no handler can block it.
type reader struct {
	*Conn
	envelope     envelope
	burst        Burst
	burstHandler *handler // the handler of the notification cached in burst
}

func (c *Conn) runReadLoop() {
	r := reader{Conn: c, burst: Burst{Protocol: c.protocol}}
	r.envelope.getPayloadTarget = r.predictPayload
	for {
		line, err := c.transport.Read()
		if err == nil && len(line) > c.opts.MaxMessageSize {
			err = NewMessageSizeError(c.opts.MaxMessageSize)
		}
		if err != nil {
			c.endInput(err)
			return
		}
		// Reading continues after Close, so that the peer can finish its writes and
		// exit.
		if c.closingCtx.Err() == nil {
			r.acceptLine(line)
		}
	}
}

// predictPayload returns a value of the payload type that the preceding members imply.
func (r *reader) predictPayload(isResult bool) acpjson.Decoder {
	var payload any
	if m := &r.envelope; !isResult {
		if h := r.findHandler(m); h != nil && h.run != nil {
			payload = h.newParams()
		}
	} else if m.rawMethod == nil {
		r.mu.Lock()
		pending := r.calls[IDKey(m.ID)]
		r.mu.Unlock()
		if pending != nil {
			payload = pending.newResult()
		}
	}
	decoder, _ := payload.(acpjson.Decoder)
	return decoder
}

// getPayload returns the decoded payload of the current message.
func (r *reader) getPayload(method string, data acpjson.Raw, newPayload func() any) (payload any, err error) {
	if r.envelope.decoded != nil {
		return r.envelope.decoded, nil
	}
	defer r.recoverPanic(&err, method) // extension types run user code
	payload = newPayload()
	return payload, decodePayload(data, payload, func(err *acpjson.Error) {
		r.opts.OnDrop(Drop{Method: method, Inbound: true, Err: err})
	})
}

func (r *reader) acceptLine(line []byte) {
	m := &r.envelope
	if h := r.burstHandler; h != nil {
		if rawParams, params := r.burst.Decode(line, h.newParams); params != nil {
			d := r.newDelivery(h, len(line), true)
			m.Params, d.invocation.Params = rawParams, params
			r.acceptNotification(d, nil)
			return
		}
	}
	malformed := m.parseLine(line)
	if malformed == nil && m.method != nil && m.ID.Kind() == 'n' && r.protocol.Flags.RejectNullID {
		malformed = newMalformedRequestError(ErrInvalidRequest, invalidIDReason)
	}
	switch {
	case malformed != nil:
		r.acceptMalformed(line, malformed)
	case m.method == nil:
		r.acceptResponse(len(line))
	default:
		r.acceptCall(line)
	}
}

func (r *reader) acceptMalformed(line []byte, malformed *MalformedError) {
	var reason error = malformed
	// Quoting a banner helps to find its source. A line that may be part of a message is
	// not quoted, because it can contain credentials.
	if !bytes.ContainsAny(line, `{}"`) {
		reason = fmt.Errorf("%w: %.80q", malformed, line)
	}
	r.opts.OnDrop(Drop{Inbound: true, Whole: true, Err: reason})
	if malformed.Reply != nil {
		r.enqueueDelivery(&delivery{request: &request{rejection: malformed.Reply.Error}})
	} else if pending := r.removeCall(IDKey(malformed.ID)); pending != nil {
		pending.err = malformed
		r.enqueueResponse(pending, 0)
	}
}

func (r *reader) acceptResponse(size int) {
	m := &r.envelope
	pending := r.removeCall(IDKey(m.ID))
	switch {
	case pending == nil:
		if m.Error != nil && m.ID.Kind() == 'n' {
			r.opts.Logger.Warn("acp: the peer could not read a message", "code", m.Error.Code)
		}
		return
	case m.Error != nil:
		pending.err = m.Error
	case pending.method.Role == RoleInitialize:
		pending.err = r.checkSelectedVersion(m.Result)
	}
	if pending.err == nil {
		var err error
		if pending.result, err = r.getPayload(pending.name, m.Result, pending.newResult); err != nil {
			pending.err = fmt.Errorf("invalid result: %w", err)
		}
	}
	r.enqueueResponse(pending, size)
}

func (r *reader) newDelivery(h *handler, size int, isNotification bool) *delivery {
	return &delivery{
		Context: r.ctx, conn: r.Conn, handler: h, size: size,
		invocation: Invocation{Method: h.name, Inbound: true, Notification: isNotification},
	}
}

func (r *reader) acceptCall(line []byte) {
	m := &r.envelope
	h := r.findHandler(m)
	if h == nil {
		h = r.newFallbackHandler(m)
	} else if m.decoded != nil && r.burst.Note(line, &m.Message) {
		r.burstHandler = h
	}
	d := r.newDelivery(h, len(line), m.ID == nil)
	var err error
	if h.run != nil {
		d.invocation.Params, err = r.getPayload(h.name, m.Params, h.newParams)
	}
	if d.invocation.Notification {
		r.acceptNotification(d, err)
		return
	}
	d.request = &request{id: m.ID.Clone()}
	if h.method.Role == RoleInitialize {
		d.rejection, err = r.checkRequestedVersion(m.Params, err)
	}
	switch {
	case h.run == nil:
		d.rejection = Errorf(CodeMethodNotFound, "method not found: %.80q", h.name)
	case err != nil:
		d.rejection = Errorf(CodeInvalidParams, "invalid params: %v", err)
	case d.rejection == nil:
		r.registerRequest(d)
	}
	r.enqueueDelivery(d)
}

// acceptNotification applies cancellation immediately, because the cancelled handler may
// be the one that blocks the inbox.
func (r *reader) acceptNotification(d *delivery, err error) {
	if err != nil {
		r.opts.OnDrop(Drop{Method: d.handler.name, Inbound: true, Whole: true, Err: err})
		return
	}
	switch params := r.envelope.Params; d.handler.method.Role {
	case RoleCancelRequest:
		r.cancelRequest(IDKey(GetMember(params, "requestId")))
	case RoleCancel:
		r.cancelSession(SessionIDOf(params))
	}
	if d.handler.run != nil {
		r.enqueueDelivery(d)
	}
}

// registerRequest makes a request cancellable as soon as it is read.
func (r *reader) registerRequest(d *delivery) {
	d.Context, d.cancel = context.WithCancelCause(r.ctx)
	switch d.handler.method.Role {
	case RolePrompt, RolePermission:
		d.session, d.answered = SessionIDOf(r.envelope.Params), make(chan struct{})
	case RoleClose:
		d.session = SessionIDOf(r.envelope.Params)
		r.cancelSession(d.session)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.requests.addRequest(d)
}
