package adapter_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/acpv2/state"
)

func parseUpdate(t *testing.T, line string) acpv2.SessionUpdate {
	t.Helper()
	m, _ := (&scriptRunner{fixture: &fixture{t: t}}).parseMessage(nil, ":"+line)
	update, err := acpv2.UnmarshalSessionUpdate(encodeJSON(getPath(decodeJSON(m.Params), "update")))
	if err != nil {
		t.Fatal(err)
	}
	return update
}

// Each case has input updates, and the expected timeline as updates.
func TestUpdatesProduceExpectedTimeline(t *testing.T) {
	const call = "tool_call_update {toolCallId: t, "
	const defaultCall = call + "kind: other, status: pending"
	for name, testCase := range map[string][2]string{
		"absent keeps":  {call + "title: a, rawInput: 1}; " + call + "status: failed}", call + "title: a, rawInput: 1, kind: other, status: failed}"},
		"null clears":   {call + "title: a, kind: edit, status: failed, content: [C(a)], rawInput: 1}; " + call + "title: null, kind: null, status: null, content: null, rawInput: null}", defaultCall + "}"},
		"lists replace": {call + "content: [C(a)]}; " + call + "content: [C(b)]}", defaultCall + ", content: [C(b)]}"},
		"invalid keeps": {call + "title: a}; " + call + "title: 7}", defaultCall + ", title: a}"},
		"meta merges":   {call + "_meta: {a: 1, b: {x: 1}, c: 1}}; " + call + "_meta: {a: null, b: {y: 1}}}", defaultCall + ", _meta: {b: {y: 1}, c: 1}}"},
		"meta clears":   {call + "_meta: {a: 1}}; " + call + "_meta: null}", defaultCall + "}"},
		"duplicate":     {call + "content: [C(a)]}; " + call + "content: [C(a)]}", defaultCall + ", content: [C(a)]}"},
		"early chunk":   {"tool_call_content_chunk {toolCallId: t, content: C(a), _meta: {k: 1}}; " + call + "title: a}", defaultCall + ", title: a, content: [C(a)]}"},
		"unknown":       {"_custom {toolCallId: t}; future {}; notice {severity: info, title: a}; replay_complete {}; " + call + "novel: 1}", defaultCall + ", novel: 1}"},
		"order and shared ids": {
			"agent_thought_chunk {messageId: m, content: T(a)}; agent_message {messageId: m}; agent_thought_chunk {messageId: m, content: T(b)}",
			"agent_thought {messageId: m, content: [T(a), T(b)]}; agent_message {messageId: m}",
		},
		"content replaces chunks": {
			"user_message_chunk {messageId: m, content: T(a)}; user_message {messageId: m, content: [T(b)]}; user_message_chunk {messageId: m, content: T(c)}",
			"user_message {messageId: m, content: [T(b), T(c)]}",
		},
		"terminal bytes": {
			"terminal_output_chunk {terminalId: x, data: eA==}; terminal_update {terminalId: x, output: {data: ww==}}; terminal_output_chunk {terminalId: x, data: qQ==}; terminal_update {terminalId: x, exitStatus: {}}",
			"terminal_update {terminalId: x, output: {data: w6k=}, exitStatus: {}}",
		},
		"plans": {
			"plan_removed {planId: q}; plan_update {plan: {type: items, planId: p, entries: []}}; plan_update {plan: {type: _map, planId: q}}; plan_update {plan: {type: markdown, planId: q, content: a}}; plan_removed {planId: p}",
			"plan_update {plan: {type: markdown, planId: q, content: a}}",
		},
		"compaction": {"compaction_update {compactionId: c, status: failed}; compaction_update {compactionId: c, status: null}", "compaction_update {compactionId: c, status: in_progress}"},
	} {
		t.Run(name, func(t *testing.T) {
			var session state.Session
			for line := range strings.SplitSeq(testCase[0], "; ") {
				if err := session.Apply(parseUpdate(t, line)); err != nil {
					t.Fatal(err)
				}
			}
			var actual, expected []acpv2.SessionUpdate
			for _, entry := range session.Timeline() {
				actual = append(actual, entry.Update())
			}
			for line := range strings.SplitSeq(testCase[1], "; ") {
				expected = append(expected, parseUpdate(t, line))
			}
			if !matchesPattern(decodeJSON(encodeJSON(expected)), decodeJSON(encodeJSON(actual))) {
				t.Errorf("got %s\nexpected %s", encodeJSON(actual), encodeJSON(expected))
			}
		})
	}
}

func TestStoreAppliesRecordsAndResults(t *testing.T) {
	var store state.Store
	session := store.Session("s")
	if session.State().WireTag() != "idle" || session.Usage() != nil {
		t.Errorf("a new session is %v with usage %v", session.State(), session.Usage())
	}
	for _, line := range []string{"usage_update {used: 1, size: 2}", "usage_update {used: null}", "state_update {state: _custom}", "session_info_update {title: a}"} {
		_ = store.ApplySessionUpdate(&acpv2.UpdateSessionNotification{SessionID: "s", Update: parseUpdate(t, line)})
	}
	_ = store.ApplySessionNew(nil, &acpv2.NewSessionResponse{SessionID: "s", ConfigOptions: make([]acpv2.SessionConfigOption, 1)})
	_ = store.ApplySessionResume(&acpv2.ResumeSessionRequest{SessionID: "s"}, new(acpv2.ResumeSessionResponse))
	_ = store.ApplySessionSetTitle(&acpv2.SetSessionTitleRequest{SessionID: "s"}, &acpv2.SetSessionTitleResponse{Title: "b"})
	_ = store.ApplySessionRequestPermission(&acpv2.RequestPermissionRequest{SessionID: "s", Subject: &acpv2.RequestPermissionSubjectToolCall{ToolCall: acpv2.ToolCallUpdate{ToolCallID: "t"}}})
	actual := fmt.Sprintln(session.Usage().Used, *session.Usage().Size, session.State().WireTag(), session.SessionInfo().Title, len(session.ConfigOptions()), session.ToolCall("t").Status)
	if actual != "<nil> 2 _custom b 1 pending\n" {
		t.Errorf("the session state is %s", actual)
	}
	if err := session.Apply(parseUpdate(t, "terminal_output_chunk {terminalId: x, data: 'YWJj!!!!'}")); err == nil || len(session.Terminal("x").OutputData) > 0 {
		t.Errorf("invalid base64 returned error %v and stored %q", err, session.Terminal("x").OutputData)
	}
	if store.Forget("s"); len(store.Sessions()) > 0 {
		t.Error("the store has the session after Forget")
	}
}

func TestSnapshotsAreIsolatedFromConcurrentUpdates(t *testing.T) {
	var store state.Store
	chunk, meta := parseUpdate(t, "agent_message_chunk {messageId: m, content: T(a)}"), parseUpdate(t, "agent_message {messageId: m, _meta: {k: 1}}")
	const chunkCount = 300
	var goroutines sync.WaitGroup
	goroutines.Go(func() {
		for range chunkCount {
			_, _ = store.Session("s").Apply(chunk), store.Session("s").Apply(meta)
		}
	})
	for range 2 {
		goroutines.Go(func() {
			for range chunkCount {
				for _, snapshot := range store.Session("s").AgentMessages() {
					if snapshot.Content = append(snapshot.Content, acpv2.TextBlock("appended")); snapshot.Text() != strings.Repeat("a", len(snapshot.Content)-1)+"appended" || len(snapshot.Meta) > 1 {
						t.Errorf("a snapshot has changed to %q", snapshot.Text())
					}
				}
			}
		})
	}
	if goroutines.Wait(); store.Session("s").AgentMessage("m").Text() != strings.Repeat("a", chunkCount) {
		t.Error("a reader has changed the store")
	}
}

func TestChunkAllocationIsConstant(t *testing.T) {
	for _, line := range []string{
		"agent_message_chunk {messageId: m, content: T(a)}", "tool_call_content_chunk {toolCallId: t, content: C(a)}", "terminal_output_chunk {terminalId: x, data: YWJj}",
	} {
		var session state.Session
		const chunkCount, maxBytes = 20_000, 512
		chunk, statsBefore := parseUpdate(t, line), readMemoryStats()
		for range chunkCount {
			if err := session.Apply(chunk); err != nil || session.EntryOf(chunk) == nil {
				t.Fatal(err)
			}
		}
		if bytesPerChunk := (readMemoryStats().TotalAlloc - statsBefore.TotalAlloc) / chunkCount; bytesPerChunk > maxBytes {
			t.Errorf("%s, with a read, allocates %d bytes", line, bytesPerChunk)
		}
	}
}
