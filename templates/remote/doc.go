// Package remote implements ACP over WebSocket and Streamable HTTP. Both are drafts.
//
// [NewServer] returns a [net/http.Handler] that serves both, and [Dial] connects with
// either. Each connection is an [acp.Transport], so agents, clients and relays use it as
// they use standard input and output.
//
//	transport, err := remote.Dial(ctx, "wss://agent.example.com/acp", &remote.DialOptions{Token: token})
package remote
