package proxy

import (
	"context"
	"fmt"
	"slices"

	"github.com/acpgen/acpgen/generated/acp"
)

// Conduct relays between a client and an agent through proxies, the first of which is
// nearest the client. The chain ends when any component does, so no message bypasses a
// failed proxy.
//
// It closes every transport. It returns nil if the client or the agent closed its
// connection cleanly and every accepted message was written to the client.
func Conduct(ctx context.Context, client acp.Transport, proxies []acp.Transport, agent acp.Transport, opts *acp.Options) error {
	r, err := newRelay(ctx, opts, slices.Concat([]acp.Transport{client}, proxies, []acp.Transport{agent})...)
	if err != nil {
		return err
	}
	r.route = func(from *link, m *acp.Message) error {
		towardAgent := from.index == 0
		if m.Method == methodSuccessor && r.isProxy(from) {
			towardAgent = true
			if err := unwrapCall(m); err != nil {
				return err
			}
		}
		if isChainMethod(m.Method) {
			return errChainMethod
		}
		if !towardAgent {
			to := r.links[from.index-1]
			return r.forwardCall(from, to, m, r.isProxy(to), nil)
		}
		to := r.links[from.index+1]
		if m.Method == methodEndOfInput && m.IsNotification() && !r.isProxy(to) {
			r.signalEndOfInput()
			return nil
		}
		var onResponse []func(*Response)
		if m.Method == methodInitialize {
			if from.sentInitialize.Store(true); r.isProxy(to) {
				m.Method, onResponse = methodProxyInitialize, append(onResponse, to.annotateInitializeError)
			}
		}
		return r.forwardCall(from, to, m, false, onResponse)
	}
	return r.relayMessages()
}

// annotateInitializeError identifies a program that rejects proxy/initialize, as an
// agent would.
func (l *link) annotateInitializeError(response *Response) {
	if responseErr := response.Error; responseErr != nil && !l.sentInitialize.Load() && (responseErr.Code == acp.CodeInvalidRequest || responseErr.Code == acp.CodeMethodNotFound) {
		responseErr.Message = fmt.Sprintf("proxy %d rejected %s and may not be a proxy: %s", l.index, methodProxyInitialize, responseErr.Message)
	}
}
