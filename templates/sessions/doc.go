// Package sessions is the agent toolkit. It builds a v2 agent from one function
// that runs a turn.
//
//	store := &sessions.Store{Turn: func(ctx context.Context, turn *sessions.Turn) error {
//		return turn.Say(ctx, "You said: "+turn.Text())
//	}}
//	err := store.Agent(info).Serve(ctx, acp.Stdio(), nil)
//
// A [Store] implements the session methods: message ids and echoes, running and
// idle states, queued prompts, idempotency keys, cancel, close, list, delete,
// titles, config options, and resume with replay. Sessions are kept in memory,
// unless [Store.Backend] is set, for example to a [FileBackend].
//
// A [Turn] streams the reply, starts a [ToolCall], and accesses the files and
// commands of the workspace. A [Session] stores the application's own state.
package sessions
