package proxy

import (
	"cmp"
	"errors"
	"runtime/debug"
	"slices"
	"strconv"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
)

// pendingRequest is a forwarded request that has no response yet.
type pendingRequest struct {
	from, to     *link
	fromID, toID acpjson.Raw
	onResponse   []func(*Response)
}

// handleLine handles one message. Every envelope is re-encoded, so that no receiver can
// parse a different method or id from it than the relay did.
func (r *relay) handleLine(from *link, line []byte) {
	m, err := acp.ParseMessage(line)
	if malformedErr, ok := errors.AsType[*acp.MalformedError](err); ok {
		r.opts.OnDrop(acp.Drop{Inbound: true, Whole: true, Err: malformedErr})
		if malformedErr.Reply != nil {
			from.sendReply(malformedErr.Reply)
		} else {
			r.forwardResponse(from, &acp.Message{ID: malformedErr.ID, Error: acp.AsError(malformedErr)}, nil)
		}
		return
	}
	switch {
	case m.IsResponse():
		r.forwardResponse(from, &m, line)
	case m.Method == methodCancel && m.IsNotification():
		r.forwardCancellation(from, &m)
	default:
		if err := r.route(from, &m); err != nil {
			from.respondToCall(&m, &acp.Message{Error: acp.AsError(err)})
		}
	}
}

// forwardCall forwards a request or notification. A request keeps its id unless that id
// is in use on the destination link.
func (r *relay) forwardCall(from, to *link, m *acp.Message, isWrapped bool, onResponse []func(*Response)) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	outgoing := *m
	if m.Method == methodElicit {
		if id := acp.GetMember(m.Params, requestID); from.sent[acp.IDKey(id)] != nil {
			outgoing.Params = acp.ReplaceMember(m.Params, requestID, from.sent[acp.IDKey(id)].fromID)
		}
	}
	if m.IsRequest() {
		switch {
		case to.closedErr != nil:
			return to.closedErr
		case len(to.sent) >= 2*r.opts.MaxRequests: // one link can carry both directions
			return &acp.LimitError{Name: "MaxRequests", Limit: r.opts.MaxRequests}
		}
		request := &pendingRequest{from: from, to: to, fromID: m.ID.Clone(), onResponse: onResponse}
		for request.toID = request.fromID; to.sent[acp.IDKey(request.toID)] != nil; to.generatedIDCount++ {
			request.toID = acpjson.Raw(`"proxy-` + strconv.Itoa(to.generatedIDCount) + `"`)
		}
		from.received[acp.IDKey(request.fromID)], to.sent[acp.IDKey(request.toID)], outgoing.ID = request, request, request.toID
	}
	if isWrapped {
		wrapCall(&outgoing)
	}
	_ = to.out.Put(&outgoing) // a failure ends the relay
	return nil
}

// forwardCancellation sends a $/cancel_request to the destination of the request that
// it names, with the id used there.
func (r *relay) forwardCancellation(from *link, m *acp.Message) {
	id := acp.GetMember(m.Params, requestID)
	r.mu.Lock()
	defer r.mu.Unlock()
	if request := from.received[acp.IDKey(id)]; request != nil {
		_ = request.to.out.Put(&acp.Message{Method: methodCancel, Params: acp.ReplaceMember(m.Params, requestID, request.toID)}) // a failure ends the relay
	}
}

// forwardResponse sends a response to the request's sender. line is nil if the relay
// generated m.
func (r *relay) forwardResponse(from *link, m *acp.Message, line []byte) {
	r.mu.Lock()
	request := from.sent[acp.IDKey(m.ID)]
	if request != nil {
		delete(from.sent, acp.IDKey(m.ID))
	}
	r.mu.Unlock()
	if request == nil {
		return
	}
	response := Response{Result: m.Result}
	if m.Error != nil {
		response.Error = new(*m.Error)
	}
	for _, callback := range slices.Backward(request.onResponse) {
		if err := r.callHook(func() error { callback(&response); return nil }); err != nil {
			response = Response{Error: acp.AsError(err)}
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if key := acp.IDKey(request.fromID); request.from.received[key] == request {
		delete(request.from.received, key)
	}
	if len(request.from.received) == 0 && request.from.allAnswered != nil {
		close(request.from.allAnswered)
		request.from.allAnswered = nil
	}
	if responseErr := response.Error; line != nil && responseErr != nil && m.Error != nil && responseErr.Code == m.Error.Code && responseErr.Message == m.Error.Message && slices.Equal(responseErr.Data, m.Error.Data) {
		failure := acp.GetMember(line, "error")
		_ = request.from.out.PutLine(buildErrorResponse(request.fromID, failure)) // a failure ends the relay
	} else {
		_ = request.from.out.Put(&acp.Message{ID: request.fromID, Result: response.Result, Error: response.Error}) // a failure ends the relay
	}
}

// failPendingRequests responds with failure to the pending and future requests sent to
// l.
func (r *relay) failPendingRequests(l *link, failure *acp.Error) {
	r.mu.Lock()
	l.closedErr = cmp.Or(l.closedErr, failure) // the first error is the root cause
	var ids []acpjson.Raw
	for _, request := range l.sent {
		ids = append(ids, request.toID)
	}
	r.mu.Unlock()
	for _, id := range ids {
		r.forwardResponse(l, &acp.Message{ID: id, Error: failure}, nil)
	}
}

// callHook calls hook, and converts a panic to an error.
func (r *relay) callHook(hook func() error) (err error) {
	defer func() {
		if panicValue := recover(); panicValue != nil {
			r.opts.Logger.Error("proxy: a hook panicked", "panic", panicValue, "stack", string(debug.Stack()))
			err = acp.Errorf(acp.CodeInternalError, "a proxy failed to check the message")
		}
	}()
	return hook()
}
