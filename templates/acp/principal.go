package acp

import "context"

type principalKey struct{}

// WithPrincipal returns a context that carries the authenticated identity of a
// connection's client. A network server passes it to Serve, and the contexts of the
// connection's handlers inherit it. remote.NewServer does so for every connection.
func WithPrincipal(ctx context.Context, principal string) context.Context {
	return context.WithValue(ctx, principalKey{}, principal)
}

// PrincipalFromContext returns the principal that [WithPrincipal] stored in ctx.
// isRemote reports whether one was stored: it is false on standard input and output,
// and true, with an empty principal, for an anonymous client of a network server.
func PrincipalFromContext(ctx context.Context) (principal string, isRemote bool) {
	principal, isRemote = ctx.Value(principalKey{}).(string)
	return principal, isRemote
}
