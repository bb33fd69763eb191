package acp

import (
	"fmt"

	"github.com/acpgen/acpgen/templates/acpcodec"
	"github.com/acpgen/acpgen/templates/acpjson"
)

// sendResponse answers a request, unless it is already answered. It reports whether it
// sent result.
func (c *Conn) sendResponse(d *delivery, result any, err error) bool {
	c.mu.Lock()
	replied, sessionCancelled := d.replied, d.sessionCancelled
	d.replied = true
	c.mu.Unlock()
	if replied {
		return false
	}
	line := acquireLineBuffer()
	defer line.release()
	if err == nil && result != nil && sessionCancelled && d.handler.method.Cancelled != "" {
		result, err = mergeCancelledResult(d.handler.method, result)
	}
	if err == nil {
		result, err = c.encodeResult(line, d, result)
	}
	if err != nil {
		line.data = c.buildErrorResponse(d, err).Append(line.data[:0])
	}
	if err == nil && d.handler.method.Role == RoleInitialize {
		// No message may precede this response, and any may follow it.
		c.handshakeMu.Lock()
		c.handshake.Store(&handshake{own: result, peer: d.invocation.Params})
		_ = c.out.putEncoded(line, true) // superviseShutdown handles a failed write
		c.handshakeMu.Unlock()
	} else {
		_ = c.out.putEncoded(line, true)
	}
	if d.cancel != nil {
		c.mu.Lock()
		c.requests.removeRequest(d)
		c.mu.Unlock()
		d.cancel(nil)
	}
	return err == nil
}

// mergeCancelledResult returns result with the members of the method's cancelled result.
// The protocol requires them after a session's cancellation, even if the handler has
// finished normally. Other members, such as the usage, are kept.
func mergeCancelledResult(m *Method, result any) (any, error) {
	data, err := appendPayload(nil, result)
	if err != nil {
		return nil, err
	}
	cancelledMembers, _ := acpcodec.UnmarshalWith[acpjson.Object]([]byte(m.Cancelled), acpcodec.ReadObject) // the generator has checked it
	for name, value := range cancelledMembers {
		data = ReplaceMember(data, name, value)
	}
	return decodeAsTypeOf(result, data)
}

// encodeResult encodes result without the items that the peer did not advertise, and
// returns the encoded value. It fails if result violates the schema.
func (c *Conn) encodeResult(line *lineBuffer, d *delivery, result any) (_ any, err error) {
	defer c.recoverPanic(&err, d.handler.name)
	peerPayload := d.invocation.Params
	if d.handler.method.Role != RoleInitialize {
		peerPayload = c.handshake.Load().peer
	}
	if missing, isWhole := c.checkCapabilities(peerPayload, d.handler.name, "", result); missing != nil && !isWhole {
		result, err = c.dropUnadvertisedItems(peerPayload, result, missing)
	}
	if err == nil && c.protocol.CheckResult != nil && d.handler.method != extensionMethod {
		err = acpcodec.Validate(func(checker *acpcodec.Checker) { c.protocol.CheckResult(result, checker) })
	}
	if err == nil {
		err = c.encodeMessage(line, d.id, "", result)
	}
	if err != nil {
		c.opts.Logger.Error("acp: a result cannot be sent", "method", d.handler.name, "error", err)
		return nil, fmt.Errorf("the result cannot be sent: %w", err)
	}
	return result, nil
}

// buildErrorResponse returns the response to a failed request. After a cancellation, an
// error without a code of its own is reported as the cancellation.
func (c *Conn) buildErrorResponse(d *delivery, err error) *Message {
	if d.cancel != nil && d.Err() != nil {
		if cancelledResult := d.handler.method.Cancelled; cancelledResult != "" {
			return &Message{ID: d.id, Result: acpjson.Raw(cancelledResult)}
		}
		if findHandlerError(err) == nil {
			err = ErrRequestCancelled
		}
	}
	return &Message{ID: d.id, Error: AsHandlerError(err)}
}
