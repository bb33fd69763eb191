package testutil

import (
	"fmt"
	"iter"
	"strings"
	"time"
)

// ParseScript yields the sender, "client" or "agent", and the JSON-RPC line of each step.
//
// A step is a line that starts with ">" for the client or "<" for the agent, followed by
// "ID METHOD PARAMS" with the id "-" for a notification, "ID = RESULT", "ID ! CODE",
// "update UPDATE" for the session s, or "raw LINE".
func ParseScript(script string) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for step := range strings.Lines(script) {
			if step = strings.TrimSpace(step); step != "" && !yield(map[byte]string{'>': "client", '<': "agent"}[step[0]], expandStep(step[2:])) {
				return
			}
		}
	}
}

func expandStep(step string) string {
	id, rest, _ := strings.Cut(step, " ")
	verb, payload, _ := strings.Cut(rest, " ")
	prefix := `{"jsonrpc":"2.0","id":` + id
	switch {
	case id == "raw":
		return rest
	case id == "update":
		return `{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"s","update":` + rest + `}}`
	case verb == "=":
		return prefix + `,"result":` + payload + `}`
	case verb == "!":
		return prefix + `,"error":{"code":` + payload + `,"message":"no"}}`
	case id == "-":
		prefix = `{"jsonrpc":"2.0"`
	}
	return prefix + `,"method":"` + verb + `","params":` + payload + `}`
}

// BuildTrace returns a client's trace of a script for [ParseScript], with one message in
// each millisecond, and without the members side and connection.
func BuildTrace(script string) string {
	var trace strings.Builder
	timestamp := time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
	for side, line := range ParseScript(script) {
		member := `"message":` + line
		if !strings.HasPrefix(line, "{") {
			member = fmt.Sprintf(`"text":%q`, line)
		}
		direction := map[string]string{"client": "out", "agent": "in"}[side]
		fmt.Fprintf(&trace, `{"time":%q,"direction":%q,%s}`+"\n", timestamp.Format(time.RFC3339Nano), direction, member)
		timestamp = timestamp.Add(time.Millisecond)
	}
	return trace.String()
}

// BuildLongTrace returns a valid v1 trace of about messageCount messages, in turns of 100.
func BuildLongTrace(messageCount int) string {
	var script strings.Builder
	script.WriteString(`> 0 initialize {"protocolVersion":1}
		< 0 = {"protocolVersion":1}
		> 1 session/new {"cwd":"/w","mcpServers":[]}
		< 1 = {"sessionId":"s"}
	`)
	for turn := range messageCount / 100 {
		fmt.Fprintf(&script, `> %d session/prompt {"sessionId":"s","prompt":[{"type":"text","text":"Question %[1]d"}]}`+"\n", turn+2)
		for call := range 24 {
			fmt.Fprintf(&script, `< update {"sessionUpdate":"tool_call","toolCallId":"call-%d-%d","title":"Read a file","locations":[{"path":"/w/main.go","line":1}]}
				< update {"sessionUpdate":"tool_call_update","toolCallId":"call-%[1]d-%[2]d","status":"completed"}`+"\n", turn, call)
		}
		script.WriteString(strings.Repeat(`< update {"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"word "}}`+"\n", 50))
		fmt.Fprintf(&script, `< %d = {"stopReason":"end_turn"}`+"\n", turn+2)
	}
	return BuildTrace(script.String())
}
