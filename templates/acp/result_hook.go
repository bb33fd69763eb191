package acp

import "context"

type resultHookKey struct{}

// WithResultHook returns a context for a call whose result changes the same state as
// notifications do. hook receives a successful result after the notifications that
// preceded the response were handled, and before those that follow it. The call's own
// return does not provide the second guarantee.
//
// hook must not block or use the connection.
func WithResultHook[Result any](ctx context.Context, hook func(*Result)) context.Context {
	return context.WithValue(ctx, resultHookKey{}, func(result any) {
		if typed, ok := result.(*Result); ok {
			hook(typed)
		}
	})
}

func getResultHook(ctx context.Context) func(result any) {
	hook, _ := ctx.Value(resultHookKey{}).(func(any))
	return hook
}
