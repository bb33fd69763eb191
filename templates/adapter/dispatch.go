package adapter

import (
	"slices"
	"strings"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/convert"
)

func (b *bridge) dispatchCall(c *call, line []byte) {
	b.method, b.session = c.method, c.session
	p := c.from
	switch {
	case c.id.Kind() == 'n' && p.protocol != nil && p.protocol.Flags.RejectNullID:
		c.sendError(acp.Errorf(acp.CodeInvalidRequest, "invalid request: expected a string or an integer as the id"))
	case c.isRequest() && p.incomingCount > b.opts.MaxRequests:
		c.sendError(acp.AsError(&acp.LimitError{Name: "MaxRequests", Limit: b.opts.MaxRequests}))
	case c.isRequest() && p.incomingBytes > b.opts.MaxBacklog:
		c.sendError(acp.AsError(&acp.LimitError{Name: "MaxBacklog", Limit: b.opts.MaxBacklog}))
	case c.isRequest() && p == b.client && c.method == acpv2.MethodInitialize:
		b.handleInitialize(c, line)
	case b.phase == uninitialized:
		if c.isRequest() {
			c.sendError(acp.Errorf(acp.CodeInvalidRequest, "initialize must be the first request"))
		}
	case !c.isRequest() && c.method == acpv2.MethodCancelRequest:
		params, _ := decodeObject(c.params) // invalid params match no pending request
		if target := p.incoming[acp.IDKey(params["requestId"])]; target != nil && target.cancel != nil {
			target.isCancelled = true
			target.cancel()
		}
	default:
		if c.isRequest() && p == b.client {
			b.phase = translating
		}
		if c.method[0] != '_' && hasUnpairedSurrogate(c.params) {
			b.converter.Lose(convert.LossInvalidValue, "unpaired surrogate")
		}
		if handle := b.translator.findHandler(c); handle != nil {
			handle(c)
		} else {
			b.forwardCall(c)
		}
	}
}

// forwardCall forwards a call that needs no session state.
func (b *bridge) forwardCall(c *call) {
	receiver := c.from.getOtherPeer()
	if b.isExtensionMethod(c.method) {
		c.isExtension = true
		b.forwardRawCall(c, c.sendResponse)
		return
	}
	route, params, ok := b.translateParams(c)
	switch {
	case !ok:
	case c.isRequest():
		b.forwardRequest(c, route, params)
	default:
		receiver.sendNotification(route.Method, params)
	}
}

func (b *bridge) forwardRequest(c *call, route convert.Route, params payload) {
	c.from.getOtherPeer().sendRequest(c, route.Method, params, func(result acpjson.Raw, failure *acp.Error) {
		c.sendResponse(b.translateResult(route, result, failure))
	})
}

// isExtensionMethod reports whether neither protocol version defines method.
func (b *bridge) isExtensionMethod(method string) bool {
	return strings.HasPrefix(method, "_") || slices.Contains(convert.ExtensionMethods, method) ||
		b.client.findMethod(method) == nil && b.agent.findMethod(method) == nil && !slices.Contains(convert.UnavailableDraftMethods, method)
}

// forwardRawCall forwards a call with its params unchanged.
func (b *bridge) forwardRawCall(c *call, onResponse func(acpjson.Raw, *acp.Error)) {
	receiver, params := c.from.getOtherPeer(), c.params
	if params.Kind() == 'n' {
		params = nil // v2 has no null params
	}
	if c.isRequest() {
		receiver.sendRawRequest(c, c.method, params, onResponse)
	} else {
		receiver.enqueueMessage(&acp.Message{Method: c.method, Params: params})
	}
}

// payload is the params of any method.
type payload interface {
	acpjson.Encoder
	acpjson.Decoder
}

func (c *call) findRoute() (convert.Route, bool) {
	if c.from.protocol.Version == acpv1.Version {
		return convert.RouteFromV1(c.getKey())
	}
	return convert.RouteFromV2(c.getKey())
}

// translateParams converts a call's params by its route. On failure it responds to a request
// with an error, or reports a notification as lost.
func (b *bridge) translateParams(c *call) (convert.Route, payload, bool) {
	route, isKnown := c.findRoute()
	if route.Method == "" {
		if !isKnown {
			route.Loss = convert.LossMethodUnavailable
		}
		b.converter.Lose(route.Loss, truncateName(c.method))
		if c.isRequest() {
			c.sendError(acp.ErrMethodNotFound)
		}
		return route, nil, false
	}
	c.decodeAndRecordViolation()
	data, err := c.params, error(nil)
	if route.Params != nil {
		data, err = route.Params(&b.converter, data)
	}
	receiver := c.from.getOtherPeer()
	params, ok := receiver.methods[receiver.newCallKey(route.Method, c.isRequest())].NewParams().(payload)
	if !ok {
		params = new(acp.RawPayload)
	}
	if err == nil {
		err = acpjson.Unmarshal(data, params, b.converter.Dropped)
	}
	if err != nil {
		c.sendError(newInvalidParamsError(err))
		return route, nil, false
	}
	return route, params, !c.isRequest() || c.checkConversion(true)
}

func (b *bridge) translateResult(route convert.Route, result acpjson.Raw, failure *acp.Error) (acpjson.Raw, *acp.Error) {
	if failure != nil || route.Result == nil {
		return result, failure
	}
	result, err := route.Result(&b.converter, result)
	if err != nil {
		return nil, newInvalidResultError(err)
	}
	return result, nil
}
