// Package proxy intercepts the messages between an ACP client and an agent. Proxy
// chains are a draft.
//
// A [Proxy] forwards params, results and errors byte for byte, in either version,
// unless one of its hooks intervenes. It runs around an agent, with [Proxy.Wrap], or as
// one component of a chain, with [Proxy.Serve]. [Conduct] runs such a chain.
//
// Start with [Intercept], which returns a hook that can reject, answer or modify the
// messages of one method, or with [Observe] for a read-only hook.
package proxy

import (
	"context"
	"sync/atomic"

	"github.com/acpgen/acpgen/generated/acp"
)

// Proxy may serve any number of connections.
type Proxy struct {
	// Hooks run in order, until one rejects, answers or drops the message.
	Hooks []Hook
	// OnAgentResponse, if set, can inspect and modify the response to every request that
	// is forwarded to the agent. It runs after the callbacks of [Call.OnResponse].
	OnAgentResponse func(method string, response *Response)
}

// Wrap relays between a client and an agent until one of them disconnects, and closes
// both. It returns nil if that was a clean close and every accepted message was written
// to the client, however slowly that reads.
func (p *Proxy) Wrap(ctx context.Context, client, agent acp.Transport, opts *acp.Options) error {
	r, err := newRelay(ctx, opts, client, agent)
	if err != nil {
		return err
	}
	f := p.newFilter(r)
	r.route = func(from *link, m *acp.Message) error {
		if isChainMethod(m.Method) {
			return errChainMethod
		}
		return f.filterCall(from, r.links[1-from.index], m, from.index == 1, false)
	}
	return r.relayMessages()
}

// Serve runs as a component of a chain whose conductor is the peer of t. It closes t,
// and returns nil if the conductor closed the connection cleanly.
func (p *Proxy) Serve(ctx context.Context, t acp.Transport, opts *acp.Options) error {
	r, err := newRelay(ctx, opts, t)
	if err != nil {
		return err
	}
	f := p.newFilter(r)
	r.route = func(conductor *link, m *acp.Message) error {
		fromAgent := m.Method == methodSuccessor
		switch m.Method {
		case methodSuccessor:
			if err := unwrapCall(m); err != nil {
				return err
			}
		case methodProxyInitialize:
			m.Method = methodInitialize
		case methodInitialize:
			return acp.Errorf(acp.CodeInvalidRequest, "this proxy has no agent behind it; pass an agent command, or run it under a conductor")
		}
		return f.filterCall(conductor, conductor, m, fromAgent, !fromAgent)
	}
	return r.relayMessages()
}

// filter runs the hooks of one connection.
type filter struct {
	proxy *Proxy
	relay *relay
	hooks map[string][]Hook // by method
	// version is the client's requested version, until the agent has selected one.
	version atomic.Int64
}

func (p *Proxy) newFilter(r *relay) *filter {
	f := &filter{proxy: p, relay: r, hooks: map[string][]Hook{}}
	for _, hook := range p.Hooks {
		f.hooks[hook.method] = append(f.hooks[hook.method], hook)
	}
	return f
}

func (f *filter) filterCall(from, to *link, m *acp.Message, fromAgent, isWrapped bool) error {
	var onResponse []func(*Response)
	if m.Method == methodInitialize && !fromAgent {
		requestedVersion, _ := acp.ProtocolVersionOf(m.Params) // the agent rejects an invalid version
		f.version.CompareAndSwap(0, int64(requestedVersion))
		onResponse = append(onResponse, f.recordVersion)
	}
	if callback, method := f.proxy.OnAgentResponse, m.Method; callback != nil && !fromAgent && m.IsRequest() {
		onResponse = append(onResponse, func(response *Response) { callback(method, response) })
	}
	if hooks := f.hooks[m.Method]; hooks != nil {
		call := &Call{Method: m.Method, FromAgent: fromAgent, Version: int(f.version.Load()), params: m.Params, onResponse: onResponse}
		if err := f.relay.callHook(func() error { return call.runHooks(f.relay.ctx, hooks) }); err != nil {
			f.relay.opts.Logger.Warn("proxy: rejected a message", "method", m.Method, "error", err)
			return err
		}
		if call.hookResult != nil {
			from.respondToCall(m, &acp.Message{Result: call.hookResult})
			return nil
		}
		m.Params, onResponse = call.params, call.onResponse
	}
	return f.relay.forwardCall(from, to, m, isWrapped, onResponse)
}

func (f *filter) recordVersion(response *Response) {
	if selectedVersion, err := acp.ProtocolVersionOf(response.Result); err == nil {
		f.version.Store(int64(selectedVersion))
	}
}
