package acp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/acpgen/acpgen/templates/acpcodec"
	"github.com/acpgen/acpgen/templates/acpjson"
)

// Handler answers one method. Its Peer is the typed connection of a generated
// package: a *ClientConn in an agent, and an *AgentConn in a client.
type Handler[Peer any] struct {
	route     route
	newParams func() any
	run       func(ctx context.Context, peer Peer, params any) (any, error) // nil if unset
}

// HandleRequest returns the handler of an extension request. Params and Result
// are any types that work with encoding/json, or [acpjson.Raw].
func HandleRequest[Peer, Params, Result any](method string, handle func(context.Context, Peer, *Params) (*Result, error)) Handler[Peer] {
	h := Handler[Peer]{route: route{name: method}, newParams: acpcodec.NewPayload[Params]}
	if handle != nil {
		h.run = func(ctx context.Context, peer Peer, params any) (any, error) {
			result, err := handle(ctx, peer, params.(*Params))
			return toPayload(result), err
		}
	}
	return h
}

// HandleNotification returns the handler of an extension notification. Its error
// is logged.
func HandleNotification[Peer, Params any](method string, handle func(context.Context, Peer, *Params) error) Handler[Peer] {
	h := Handler[Peer]{route: route{name: method, notification: true}, newParams: acpcodec.NewPayload[Params]}
	if handle != nil {
		h.run = func(ctx context.Context, peer Peer, params any) (any, error) {
			return nil, handle(ctx, peer, params.(*Params))
		}
	}
	return h
}

// Fallback handles the requests and notifications that neither the protocol nor a
// [Handler] defines. It returns [ErrMethodNotFound] for a method that it does not
// support.
type Fallback[Peer any] func(ctx context.Context, peer Peer, m *Message) (result acpjson.Raw, err error)

// Endpoint is one side of a connection, as generated code describes it.
// It is for generated code only.
type Endpoint[Peer any] struct {
	Protocol *Protocol
	Side     Side
	// Introduction points to the params of initialize for a client, and to its
	// default result for an agent.
	Introduction any
	// NewInitializeResult returns a pointer to a zero result of initialize, for a client.
	NewInitializeResult func() any
	NewPeer             func(*Conn) Peer
	Handlers            []Handler[Peer]
	Extensions          []Handler[Peer]
	Fallback            Fallback[Peer]
}

// handler is a [Handler] that is bound to its peer.
type handler struct {
	name      string
	method    *Method
	newParams func() any
	run       Invoker // nil if the method has no user handler
}

// bindHandlers fills the handler table of c, and checks it against the protocol.
func (e Endpoint[Peer]) bindHandlers(c *Conn, peer Peer) error {
	methods := e.Protocol.getMethodsForSide(e.Side)
	for key, m := range methods {
		c.handlers[key] = &handler{name: m.Name, method: m}
	}
	for _, h := range e.Extensions {
		if c.handlers[h.route] != nil || h.route.name == "" {
			return fmt.Errorf("the extension %q has an empty or duplicate method name", h.route.name)
		}
		c.handlers[h.route] = &handler{name: h.route.name, method: extensionMethod}
	}
	for _, h := range slices.Concat(e.Handlers, e.Extensions) {
		if c.handlers[h.route].newParams = h.newParams; h.run != nil {
			c.handlers[h.route].run = func(ctx context.Context, inv *Invocation) (any, error) {
				return h.run(ctx, peer, inv.Params)
			}
		}
	}
	if fallback := e.Fallback; fallback != nil {
		c.fallback = func(ctx context.Context, m *Message) (acpjson.Raw, error) { return fallback(ctx, peer, m) }
	}
	return c.checkHandlers(e.Side)
}

// checkHandlers collects the capabilities that the handlers imply. It fails if a
// required or advertised method has no handler.
func (c *Conn) checkHandlers(side Side) error {
	var errs []error
	var capabilities []string
	unhandledMethods := map[string][]string{}
	for _, m := range c.protocol.Methods {
		if m.Side != side {
			continue
		}
		hasHandler := c.handlers[route{m.Name, m.Notification}].run != nil
		switch {
		case !hasHandler && m.Required:
			errs = append(errs, fmt.Errorf("the %s has no handler for %s, which is required", side, m.Name))
		case m.Capability == "":
		case hasHandler && !slices.Contains(c.handlerCapabilities, m.Capability):
			c.handlerCapabilities = append(c.handlerCapabilities, m.Capability)
		case !hasHandler:
			capabilities = append(capabilities, m.Capability)
			unhandledMethods[m.Capability] = append(unhandledMethods[m.Capability], m.Name)
		}
	}
	payloadErrs := c.checkInitializePayload()
	if c.initializePayload == nil || c.protocol.Advertises == nil || payloadErrs != nil {
		return errors.Join(append(errs, payloadErrs...)...)
	}
	initializePayload, err := c.buildInitializePayload(nil)
	if err != nil {
		return err
	}
	slices.Sort(capabilities)
	for _, capability := range slices.Compact(capabilities) {
		if c.protocol.Advertises(initializePayload, capability) {
			errs = append(errs, fmt.Errorf("the %s has no handler for %s, which the capability %s advertises",
				side, strings.Join(unhandledMethods[capability], ", "), capability))
		}
	}
	return errors.Join(errs...)
}

// findHandler returns nil for an unknown method.
func (c *Conn) findHandler(m *envelope) *handler {
	return c.handlers[route{string(m.method), m.ID == nil}]
}

func (c *Conn) newFallbackHandler(m *envelope) *handler {
	id := m.ID.Clone()
	h := &handler{name: string(m.method), method: extensionMethod, newParams: acpcodec.NewPayload[acpjson.Raw]}
	if c.fallback != nil {
		h.run = func(ctx context.Context, inv *Invocation) (any, error) {
			result, err := c.fallback(ctx, &Message{ID: id, Method: inv.Method, Params: *inv.Params.(*acpjson.Raw)})
			return &result, err
		}
	}
	return h
}
