package adapter

import (
	"maps"
	"slices"
	"strconv"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv2"
)

// outgoingRequest is a request that the bridge has sent to a peer.
type outgoingRequest struct {
	to         *peer
	id         int64
	origin     *call // the incoming request that caused it, or nil
	onResponse func(acpjson.Raw, *acp.Error)
}

// sendRequest sends a request for origin, which may be nil. onResponse is called exactly
// once, possibly before the return, unless cancelAndIgnoreResponse is called.
func (p *peer) sendRequest(origin *call, method string, params acpjson.Encoder, onResponse func(acpjson.Raw, *acp.Error)) *outgoingRequest {
	return p.startRequest(origin, onResponse, func(id acpjson.Raw) *acp.Error {
		if rejection := p.checkCapabilities(method, params); rejection != nil {
			return rejection
		}
		return p.enqueuePayload(id, method, params)
	})
}

func (p *peer) sendRawRequest(origin *call, method string, params acpjson.Raw, onResponse func(acpjson.Raw, *acp.Error)) {
	p.startRequest(origin, onResponse, func(id acpjson.Raw) *acp.Error {
		p.enqueueMessage(&acp.Message{ID: id, Method: method, Params: params})
		return nil
	})
}

// startRequest returns nil, after it has called onResponse, if the peer has disconnected
// or enqueue fails.
func (p *peer) startRequest(origin *call, onResponse func(acpjson.Raw, *acp.Error), enqueue func(id acpjson.Raw) *acp.Error) *outgoingRequest {
	outgoing := &outgoingRequest{to: p, id: p.lastID + 1, origin: origin, onResponse: onResponse}
	failure := p.disconnectError
	if failure == nil {
		failure = enqueue(outgoing.encodeID())
	}
	if failure != nil {
		onResponse(nil, failure)
		return nil
	}
	p.lastID, p.outgoing[outgoing.id] = outgoing.id, outgoing
	if origin != nil && origin.cancel == nil {
		origin.cancel = outgoing.sendCancellation
	}
	return outgoing
}

func (r *outgoingRequest) encodeID() acpjson.Raw {
	return strconv.AppendInt(nil, r.id, 10)
}

// sendCancellation sends $/cancel_request. The response is still handled.
func (r *outgoingRequest) sendCancellation() {
	if r.to.outgoing[r.id] == r {
		r.to.enqueueMessage(&acp.Message{Method: acpv2.MethodCancelRequest, Params: slices.Concat([]byte(`{"requestId":`), r.encodeID(), []byte("}"))})
	}
}

// cancelAndIgnoreResponse cancels the request and ignores its response.
func (r *outgoingRequest) cancelAndIgnoreResponse() {
	r.sendCancellation()
	delete(r.to.outgoing, r.id)
}

func (p *peer) findOutgoingRequest(id acpjson.Raw) *outgoingRequest {
	number, err := strconv.ParseInt(acp.IDKey(id), 10, 64)
	if err != nil {
		return nil
	}
	return p.outgoing[number]
}

func (p *peer) completeRequest(outgoing *outgoingRequest, result acpjson.Raw, failure *acp.Error) {
	delete(p.outgoing, outgoing.id)
	if outgoing.origin != nil {
		p.bridge.method, p.bridge.session = outgoing.origin.method, outgoing.origin.session
	}
	outgoing.onResponse(result, failure)
}

// failOutgoingRequests fails the pending requests to the peer and all later ones.
func (p *peer) failOutgoingRequests(reason *acp.Error) {
	p.disconnectError = reason
	for _, id := range slices.Sorted(maps.Keys(p.outgoing)) {
		if outgoing := p.outgoing[id]; outgoing != nil {
			p.completeRequest(outgoing, nil, reason)
		}
	}
}
