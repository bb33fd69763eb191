package sessions

import (
	"cmp"
	"context"
	"errors"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpos"
	"github.com/acpgen/acpgen/generated/acpv2"
)

// parseV1Client returns nil for a v2 client.
func parseV1Client(peer *acpv2.ClientConn) *acpos.V1Client {
	var client *acpos.V1Client
	if _, err := acpjson.Deref(peer.Capabilities()).Meta.Get(acpos.V1ClientMetaKey, &client); err != nil {
		return nil
	}
	return client
}

// getV1Client describes the client that opened the session last.
func (s *Session) getV1Client() *acpos.V1Client { return s.options.Load().v1Client }

// findV1Attachment returns the client if isOffered is true for it, and otherwise nil.
// If such a client has disconnected, it waits for the next one: the local machine
// may have different files.
func (t *Turn) findV1Attachment(ctx context.Context, isOffered func(*acpos.V1Client) bool) (*attachment, error) {
	if client := t.getV1Client(); client == nil || !isOffered(client) {
		return nil, ctx.Err()
	}
	ctx, cancel := mergeCancellation(ctx, t.ctx)
	defer cancel()
	target, err := t.waitForAttachment(ctx)
	if err != nil {
		return nil, err
	}
	if client := parseV1Client(target.peer); client == nil || !isOffered(client) {
		return nil, nil
	}
	return target, nil
}

type emptyResult struct{}

// callV1Method sends a request that is cancelled with the turn.
func callV1Method[Result, Params any](ctx context.Context, t *Turn, target *attachment, method string, params *Params) (result *Result, err error) {
	err = t.callClient(ctx, target, func(ctx context.Context) (err error) {
		result, err = acp.Call[Result](ctx, target.peer, acpos.V1MethodPrefix+method, params)
		return cmp.Or(errors.Unwrap(err), err) // without the extension's name
	})
	return result, err
}
