package acptest_test

import (
	"encoding/json"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acptest"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/acpv2/state"
	"github.com/acpgen/acpgen/internal/testutil"
)

const turn = promptResponse + echo + running +
	`< update {"sessionUpdate":"tool_call_update","toolCallId":"a","title":"A","kind":"read","status":"in_progress"}
	< update {"sessionUpdate":"tool_call_update","toolCallId":"a","status":"completed","content":[]}
	< update {"sessionUpdate":"agent_message_chunk","messageId":"m","content":{"type":"text","text":"é🙂 done"}}
	< update {"sessionUpdate":"tool_call_content_chunk","toolCallId":"a","content":{"type":"content","content":{"type":"text","text":"t"}}}
	< update {"sessionUpdate":"tool_call_update","toolCallId":"a","title":null}
	` + idle

// readWithFaults returns the lines that a client reads for a script.
func readWithFaults(t *testing.T, script string, faults acptest.Faults) (lines []string) {
	t.Helper()
	var input strings.Builder
	for _, line := range testutil.ParseScript(script) {
		input.WriteString(line + "\n")
	}
	synctest.Test(t, func(*testing.T) {
		transport := acptest.Disturb(acp.NewStream(strings.NewReader(input.String()), io.Discard), faults)
		defer transport.Close()
		for line, err := transport.Read(); err == nil; line, err = transport.Read() {
			lines = append(lines, string(line))
		}
	})
	return lines
}

// reduceUpdates applies lines as a client does.
func reduceUpdates(t *testing.T, lines []string) string {
	t.Helper()
	var session state.Session
	for _, line := range lines {
		var m struct {
			Params *acpv2.UpdateSessionNotification
		}
		if err := json.Unmarshal([]byte(line), &m); err != nil {
			t.Fatal(err)
		}
		if m.Params != nil {
			if err := session.Apply(m.Params.Update); err != nil {
				t.Fatal(err)
			}
		}
	}
	text := session.State().WireTag()
	for _, entry := range session.Timeline() {
		switch entry := entry.(type) {
		case *state.AgentMessage:
			for _, block := range entry.Content {
				text += block.(*acpv2.ContentBlockText).Text
			}
		case *state.ToolCall:
			call := *entry
			call.UnknownMembers = nil
			data, _ := json.Marshal(call)
			text += string(data)
		default:
		}
	}
	return text
}

func TestFaultsPreserveSessionState(t *testing.T) {
	originalLines := readWithFaults(t, turn, 0)
	for faults := acptest.Faults(1); faults <= acptest.AllFaults; faults++ {
		lines := readWithFaults(t, turn, faults)
		if actual, expected := reduceUpdates(t, lines), reduceUpdates(t, originalLines); actual != expected {
			t.Errorf("faults %04b:\nactual   %s\nexpected %s", faults, actual, expected)
		}
		if actual := recordScript(openV2 + prompt + "< raw " + strings.Join(lines, "\n< raw ")).Violations(); len(actual) > 0 {
			t.Errorf("faults %04b: %v", faults, actual)
		}
	}
	for faults, expected := range map[acptest.Faults]int{0: 9, acptest.Reorder: 9, acptest.Duplicate: 15, acptest.Unknown: 17, acptest.Partial: 14} {
		if actual := len(readWithFaults(t, turn, faults)); actual != expected {
			t.Errorf("faults %04b produce %d lines, expected %d", faults, actual, expected)
		}
	}
	var order []int
	for _, line := range readWithFaults(t, turn, acptest.Reorder) {
		order = append(order, slices.Index(originalLines, line))
	}
	if expected := []int{1, 2, 3, 5, 4, 6, 7, 8, 0}; !slices.Equal(order, expected) {
		t.Errorf("the order is %v, expected %v", order, expected)
	}
}

func TestPartialV1ToolCallStaysValid(t *testing.T) {
	lines := readWithFaults(t, `< update {"sessionUpdate":"tool_call","toolCallId":"a","title":"A","kind":"read","status":"pending"}`, acptest.Partial)
	if actual := recordScript(openV1 + "< raw " + strings.Join(lines, "\n< raw ")).Violations(); len(actual) > 0 || len(lines) != 3 {
		t.Errorf("%v in %q", actual, lines)
	}
}

func TestHeldResponseIsFlushedAfterHoldTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, agent := acp.Pipe()
		client = acptest.Disturb(client, acptest.Reorder)
		defer client.Close()
		const response = `{"jsonrpc":"2.0","id":2,"result":{"messageId":"u"}}`
		go acptest.NewPeer(t, agent).Send(response)
		if actual, err := client.Read(); string(actual) != response {
			t.Errorf("got %s, %v", actual, err)
		}
	})
}
