package adapter

import (
	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/convert"
)

// forwardElicitation forwards an elicitation with the params from resolveElicitationScope.
// It calls done when the client has responded.
func (b *bridge) forwardElicitation(c *call, params acpjson.Object, done func()) *outgoingRequest {
	c.params = encodeObject(params)
	route, request, ok := b.translateParams(c)
	if !ok {
		return nil
	}
	return b.client.sendRequest(c, route.Method, request, func(result acpjson.Raw, failure *acp.Error) {
		b.converter.Err = nil
		if result, failure = b.translateResult(route, result, failure); failure == nil && b.converter.Err != nil {
			// A response with a dropped value would misrepresent the user's input.
			b.converter.Lose(convert.LossElicitationCancelled, "CreateElicitationResponse")
			result = acpjson.Raw(elicitationCancelled)
		}
		done()
		c.sendResponse(result, failure)
	})
}

const elicitationCancelled = `{"action":"cancel"}`

// resolveElicitationScope returns the params of an elicitation with one scope and the
// client's request id. If it returns false, it has failed c.
func (b *bridge) resolveElicitationScope(c *call) (acpjson.Object, bool) {
	params, err := decodeObject(c.params)
	if err != nil {
		c.sendError(newInvalidParamsError(err))
		return nil, false
	}
	id := params["requestId"]
	if delete(params, "requestId"); acp.IsAbsent(id) || c.session != "" {
		return params, true
	}
	outgoing := b.agent.findOutgoingRequest(id)
	if outgoing == nil || outgoing.origin == nil {
		c.sendError(acp.Errorf(acp.CodeInvalidParams, "invalid params: requestId %.100s is not the id of a pending request", id))
		return nil, false
	}
	delete(params, "sessionId")
	delete(params, "toolCallId")
	if outgoing.origin.isAnswered { // a v2 prompt is answered before the v1 prompt ends
		c.session = outgoing.origin.session
		params["sessionId"] = encodeString(c.session)
	} else {
		params["requestId"] = outgoing.origin.id
	}
	return params, true
}

func (t *v1AgentTranslator) handleElicitation(c *call) {
	params, ok := t.resolveElicitationScope(c)
	if !ok {
		return
	}
	sendRequest := func(done func()) *outgoingRequest { return t.forwardElicitation(c, params, done) }
	if c.session != "" {
		s := t.sessions.getOrCreateSession(acpv2.SessionID(c.session))
		translateToolCallID(params, func(id string) string {
			if record := s.toolCalls[acpv1.ToolCallID(id)]; record != nil {
				return string(record.clientID)
			}
			return id
		})
		t.sendUserRequest(s, c, elicitationCancelled, sendRequest)
	} else {
		sendRequest(func() {})
	}
}

func (t *v2AgentTranslator) handleElicitation(c *call) {
	params, ok := t.resolveElicitationScope(c)
	if !ok {
		return
	}
	if s := t.sessions.byID[acpv2.SessionID(c.session)]; s != nil {
		t.flushToolCalls(s)
		if t.isHiddenSession(s) {
			params["sessionId"] = encodeString(string(s.getRoot().id))
			translateToolCallID(params, func(id string) string { return t.getClientID(s, id) })
		}
	}
	t.forwardElicitation(c, params, func() {})
}

// translateToolCallID replaces the toolCallId of params, if it has one.
func translateToolCallID(params acpjson.Object, getClientID func(string) string) {
	var id string
	if _, err := params.Get("toolCallId", &id); err == nil && id != "" {
		params["toolCallId"] = encodeString(getClientID(id))
	}
}
