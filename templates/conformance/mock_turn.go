package conformance

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/acpgen/acpgen/templates/acp"
	"github.com/acpgen/acpgen/templates/acpjson"
	"github.com/acpgen/acpgen/templates/internal/checker"
)

// mockTurn sends the schema's samples in order, and pauses at each request.
type mockTurn struct {
	promptID acpjson.Raw
	// remaining holds the samples that are still to be sent.
	remaining []sample
	// requestID is that of the request for whose response the turn waits.
	requestID int
	// ids holds the current ID for each member name, such as toolCallId.
	ids map[string]string
}

func (m *mockAgent) sendUpdate(session *mockSession, update object) {
	m.sendNotification(methodUpdate, object{"sessionId": session.id, "update": update})
}

// sendState does nothing in v1, which has no states.
func (m *mockAgent) sendState(session *mockSession, update object) {
	if update["sessionUpdate"] = "state_update"; m.schema.isV2() {
		m.sendUpdate(session, update)
	}
}

// generateID returns an ID that is unique on the connection.
func (m *mockAgent) generateID(prefix string) string {
	m.lastID++
	return prefix + "-" + strconv.Itoa(m.lastID)
}

func (m *mockAgent) handlePrompt(session *mockSession, request *acp.Message, params object) *acp.Error {
	key, _ := params["idempotencyKey"].(string)
	messageID, isRetry := session.messageIDs[key]
	switch {
	case !session.isOpen:
		return acp.SessionNotFound(session.id)
	case !m.schema.isV2() && session.turn != nil:
		return acp.Errorf(acp.CodeInvalidRequest, "the session's previous turn has not ended")
	case !isRetry:
		messageID = m.generateID("user")
	}
	if m.schema.isV2() {
		m.sendMessage(acp.Message{ID: request.ID, Result: encodeJSON(object{"messageId": messageID})})
		if isRetry {
			return nil
		}
		if key != "" {
			session.messageIDs[key] = messageID
		}
		echo := object{"sessionUpdate": "user_message", "messageId": messageID, "content": params["prompt"]}
		session.history = append(session.history, echo)
		m.sendUpdate(session, echo)
	} else {
		blocks, _ := params["prompt"].([]any)
		for _, block := range blocks {
			session.history = append(session.history, object{"sessionUpdate": "user_message_chunk", "messageId": messageID, "content": block})
		}
	}
	if session.turn == nil {
		m.turnCount++
		session.turn = &mockTurn{promptID: request.ID, remaining: m.listTurnSamples(), ids: map[string]string{}}
		m.sendState(session, object{"state": "running"})
		m.continueTurn(session)
	}
	return nil
}

// sampleOrder lists, by method or selector prefix, the samples that others depend on.
// Unlisted samples have the rank of "*".
var sampleOrder = []string{
	"fs/write_text_file", "terminal/create", "session/update update/terminal_update", "session/update update/subagent_update",
	"session/update update/tool_call.", "session/update update/tool_call_update", "session/update", "*",
	"elicitation/complete", "terminal/kill", "terminal/release",
}

func getSampleRank(s sample) int {
	if rank := slices.IndexFunc(sampleOrder, func(prefix string) bool { return strings.HasPrefix(s.method+" "+s.selector, prefix) }); rank >= 0 {
		return rank
	}
	return slices.Index(sampleOrder, "*")
}

func (m *mockAgent) findClientMethod(name string) *acp.Method {
	index := slices.IndexFunc(m.schema.Methods, func(method acp.Method) bool { return method.Name == name && method.Side == acp.SideClient })
	if index < 0 {
		return nil
	}
	return &m.schema.Methods[index]
}

func (m *mockAgent) listTurnSamples() []sample {
	samples := slices.DeleteFunc(slices.Clone(m.schema.samples), func(s sample) bool {
		method := m.findClientMethod(s.method)
		// States and replay markers are valid only at their points in the lifecycle, and a
		// draft without a capability depends on setup that the mock agent lacks.
		isPositional := strings.HasPrefix(s.selector, "update/state_update") || s.selector == "update/replay_complete"
		return method == nil || isPositional || method.Unstable && method.Capability == "" ||
			m.schema.findMissingCapability(m.clientHandshake, method, s.parseParams()) != ""
	})
	slices.SortStableFunc(samples, func(a, b sample) int { return cmp.Compare(getSampleRank(a), getSampleRank(b)) })
	return append(samples, sample{method: methodUnknown, params: "{}"})
}

// continueTurn sends samples up to the next request, or ends the turn.
func (m *mockAgent) continueTurn(session *mockSession) {
	t := session.turn
	for len(t.remaining) > 0 {
		nextSample := t.remaining[0]
		t.remaining = t.remaining[1:]
		if !m.schema.isV2() && t.ids["terminalId"] == "" && strings.Contains(nextSample.params, `"terminalId"`) {
			continue // the client has not created a terminal
		}
		params, method := m.localizeSample(session, nextSample), m.findClientMethod(nextSample.method)
		if method == nil || !method.Notification {
			m.sendTurnRequest(session, nextSample.method, params, method != nil && method.Cancelled != "")
			return
		}
		m.sendNotification(nextSample.method, params)
	}
	// The samples have replaced the session's options.
	m.sendUpdate(session, object{"sessionUpdate": "config_option_update", "configOptions": m.listConfigOptions(session)})
	reply := object{"sessionUpdate": "agent_message_chunk", "messageId": m.generateID("message"), "content": newTextBlock("The mock agent has sent all of its samples.")}
	session.history = append(session.history, reply)
	m.sendUpdate(session, reply)
	m.endTurn(session, "end_turn")
}

func (m *mockAgent) sendTurnRequest(session *mockSession, method string, params object, waitsForUser bool) {
	t := session.turn
	if waitsForUser {
		m.sendState(session, object{"state": "requires_action"})
	}
	t.requestID = m.sendRequest(method, params, func(response *acp.Message) {
		if session.turn != t {
			return // the turn was cancelled
		}
		if method == "terminal/create" {
			t.ids["terminalId"] = checker.ParsePayload(response.Result).TerminalID
		}
		if waitsForUser {
			m.sendState(session, object{"state": "running"})
		}
		m.continueTurn(session)
	})
}

func (m *mockAgent) cancelTurn(session *mockSession) {
	if session.turn == nil {
		return
	}
	if request := m.requests[strconv.Itoa(session.turn.requestID)]; request != nil {
		if request.cancelledAt = time.Now(); m.schema.isV2() {
			m.sendNotification(methodCancelRequest, object{"requestId": session.turn.requestID})
		}
	}
	m.endTurn(session, stopReasonCancelled)
}

func (m *mockAgent) endTurn(session *mockSession, stopReason string) {
	if m.schema.isV2() {
		m.sendState(session, object{"state": "idle", "stopReason": stopReason})
	} else {
		m.sendMessage(acp.Message{ID: session.turn.promptID, Result: encodeJSON(object{"stopReason": stopReason})})
	}
	session.turn = nil
	session.removeTemporaryFile()
}

func (s *mockSession) removeTemporaryFile() {
	if s.temporaryFile != "" {
		_ = os.Remove(s.temporaryFile) // the client may not have written it
		s.temporaryFile = ""
	}
}

// localizeSample gives a sample the session's IDs and arguments without side effects.
func (m *mockAgent) localizeSample(session *mockSession, s sample) object {
	t, params := session.turn, s.parseParams()
	update, _ := params["update"].(object)
	sampleSessionID := params["sessionId"]
	kind, _ := update["sessionUpdate"].(string)
	// Each message, and each tool call that the sample creates, gets a new ID.
	delete(t.ids, "messageId")
	if kind == "tool_call" || kind == "tool_call_update" && m.schema.isV2() {
		delete(t.ids, "toolCallId")
	}
	replaceStrings(params, func(parent object, member, text string) string {
		switch {
		case member == "data":
			return getSampleMedia(parent, text)
		case strings.HasSuffix(member, "essionId") && text == sampleSessionID:
			return session.id
		case strings.HasSuffix(member, "essionId"):
			return session.id + "-child"
		case slices.Contains([]string{"messageId", "toolCallId", "terminalId", "planId", "compactionId", "elicitationId"}, member):
			t.ids[member] = cmp.Or(t.ids[member], m.generateID(strings.TrimSuffix(member, "Id")))
			return t.ids[member]
		case member == "cwd":
			return session.cwd
		case member == "path" && strings.HasPrefix(s.method, "fs/"):
			session.temporaryFile = cmp.Or(session.temporaryFile, filepath.Join(session.cwd, "acpcheck-"+generateUnknownID()+".txt"))
			return session.temporaryFile
		}
		return text
	})
	if state, _ := update["state"].(object); state["state"] == "idle" {
		state["stopReason"] = "end_turn" // the state is a subagent's
	}
	switch s.method {
	case "terminal/create":
		params["command"], params["args"] = "echo", []any{"acpcheck"}
	case "fs/read_text_file":
		params["line"] = 1
	case methodRequestPermission:
		params["options"] = []any{
			object{"optionId": "allow", "name": "Allow", "kind": "allow_once"},
			object{"optionId": "reject", "name": "Reject", "kind": "reject_once"},
		}
	}
	return params
}
