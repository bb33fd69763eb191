package adapter

import (
	"errors"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/convert"
)

// call is a request or notification from a peer. Only the first response to a request is
// sent.
type call struct {
	from   *peer
	method string
	id     acpjson.Raw // empty in a notification
	// params is valid only during the event that dispatches the call.
	params      acpjson.Raw
	decoded     any // the params, if they have been decoded already
	size        int
	session     string // the sessionId of a request
	isAnswered  bool
	violation   error // see recordViolation
	isExtension bool  // neither version defines the method
	// cancel, if set, handles $/cancel_request, and isCancelled is then true.
	cancel      func()
	isCancelled bool
}

func (p *peer) acceptCall(m *acp.Message) *call {
	c := &call{from: p, method: m.Method, params: m.Params, size: len(m.Params)}
	if m.IsRequest() {
		c.id, c.session = m.ID.Clone(), acp.SessionIDOf(m.Params)
		p.incoming[acp.IDKey(c.id)] = c
		p.incomingCount, p.incomingBytes = p.incomingCount+1, p.incomingBytes+c.size
	}
	return c
}

func (c *call) isRequest() bool { return len(c.id) > 0 }

func (c *call) getKey() convert.Call {
	return c.from.getOtherPeer().newCallKey(c.method, c.isRequest())
}

// markRequestAnswered reports whether the call is a request that had no response yet.
func (c *call) markRequestAnswered() bool {
	if !c.isRequest() || c.isAnswered {
		return false
	}
	c.isAnswered = true
	p, key := c.from, acp.IDKey(c.id)
	if p.incomingCount, p.incomingBytes = p.incomingCount-1, p.incomingBytes-c.size; p.incoming[key] == c {
		delete(p.incoming, key)
	}
	return true
}

func (c *call) sendResponseLine(response []byte) {
	if c.markRequestAnswered() {
		_ = c.from.outbox.PutLine(response) // Bridge and monitorAgentWrites handle a write error
	}
}

// sendRawResult replaces a null result with {}, as v2 requires of its methods.
func (c *call) sendRawResult(result acpjson.Raw) {
	if result.Kind() == 'n' && !c.isExtension {
		result = nil
	}
	if c.markRequestAnswered() {
		c.from.enqueueMessage(&acp.Message{ID: c.id, Result: result})
	}
}

func (c *call) sendResult(result acpjson.Encoder) {
	c.from.filterPayload(result)
	if !c.markRequestAnswered() {
		return
	}
	if failure := c.from.enqueuePayload(c.id, "", result); failure != nil {
		c.from.enqueueMessage(&acp.Message{ID: c.id, Error: failure})
	}
}

func (c *call) sendResponse(result acpjson.Raw, failure *acp.Error) {
	if failure != nil {
		c.sendError(failure)
	} else {
		c.sendRawResult(result)
	}
}

// sendError responds to a request with an error, and reports a notification as lost.
func (c *call) sendError(failure *acp.Error) {
	if !c.isRequest() {
		c.from.bridge.converter.Lose(convert.LossInvalidMessage, failure.Message)
	}
	if c.markRequestAnswered() {
		c.from.enqueueMessage(&acp.Message{ID: c.id, Error: c.addSessionID(failure)})
	}
}

// addSessionID adds data.sessionId, which v2 requires if a session is not found.
func (c *call) addSessionID(failure *acp.Error) *acp.Error {
	if failure.Code != acp.CodeResourceNotFound || c.session == "" || c.from.side != acp.SideClient || c.from.protocol.Version != acpv2.Version {
		return failure
	}
	data, err := decodeObject(failure.Data)
	if err != nil || data["sessionId"] != nil {
		return failure
	}
	data["sessionId"] = encodeString(c.session)
	return &acp.Error{Code: failure.Code, Message: failure.Message, Data: encodeObject(data)}
}

// checkConversion fails the request unless its conversions have succeeded and
// it violates no requirement.
func (c *call) checkConversion(ok bool) bool {
	failure := c.from.bridge.getConversionError(ok)
	if failure == nil && c.violation != nil {
		failure = newInvalidParamsError(c.violation)
	}
	if failure != nil {
		c.sendError(failure)
	}
	return failure == nil
}

// getConversionError returns the error for a request whose last conversion returned
// ok, or nil if all conversions of the current message have succeeded.
func (b *bridge) getConversionError(ok bool) *acp.Error {
	switch {
	case b.converter.Err != nil:
		return newInvalidParamsError(b.converter.Err)
	case !ok:
		return newInvalidParamsError(errors.New("the peer's protocol version cannot express the request"))
	}
	return nil
}

func newInvalidParamsError(err error) *acp.Error {
	return acp.Errorf(acp.CodeInvalidParams, "invalid params: %v", err)
}

func newInvalidResultError(err error) *acp.Error {
	return acp.Errorf(acp.CodeInternalError, "the peer's result is invalid: %v", err)
}

// decodable is a pointer to a generated struct.
type decodable[T any] interface {
	*T
	acpjson.Decoder
}

// wrapParamsHandler returns a handler that decodes the params for handle.
func wrapParamsHandler[T any, P decodable[T]](handle func(*call, *T)) func(*call) {
	return func(c *call) {
		if params, ok := c.decoded.(*T); ok {
			handle(c, params)
			return
		}
		params, err := convert.Decode[T, P](&c.from.bridge.converter.Report, c.params)
		if err != nil {
			c.sendError(newInvalidParamsError(err))
			return
		}
		c.recordViolation(&params)
		handle(c, &params)
	}
}

// checkParams fails c unless its params are a T.
func checkParams[T any, P decodable[T]](c *call) (ok bool) {
	wrapParamsHandler[T, P](func(*call, *T) { ok = true })(c)
	return ok
}

// wrapResultHandler returns a response handler that decodes the result for handle. The
// result is nil on failure.
func wrapResultHandler[T any, P decodable[T]](b *bridge, handle func(*T, *acp.Error)) func(acpjson.Raw, *acp.Error) {
	return func(data acpjson.Raw, failure *acp.Error) {
		if failure != nil {
			handle(nil, failure)
			return
		}
		result, err := convert.Decode[T, P](&b.converter.Report, data)
		if err != nil {
			handle(nil, newInvalidResultError(err))
			return
		}
		handle(&result, nil)
	}
}

// wrapSuccessHandler is like wrapResultHandler, but sends an error response to c on failure.
func wrapSuccessHandler[T any, P decodable[T]](c *call, handle func(*T)) func(acpjson.Raw, *acp.Error) {
	return wrapResultHandler[T, P](c.from.bridge, func(result *T, failure *acp.Error) {
		if failure != nil {
			c.sendError(failure)
			return
		}
		handle(result)
	})
}
