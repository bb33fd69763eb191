package adapter

import (
	"cmp"
	"encoding/base64"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpcodec"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/convert"
)

// v1 has no terminals that the agent owns. Agents report them in the _meta of tool
// calls, to a client that sets terminal_output in the _meta of its capabilities.
const (
	terminalInfoKey        = "terminal_info"
	terminalOutputKey      = "terminal_output"
	terminalOutputDeltaKey = "terminal_output_delta"
	terminalExitKey        = "terminal_exit"
)

// terminalEvent is the value of any of those keys in a tool call.
type terminalEvent struct {
	TerminalID string  `json:"terminal_id"`
	Cwd        string  `json:"cwd,omitempty"`
	Data       string  `json:"data,omitempty"`
	ExitCode   *int64  `json:"exit_code,omitempty"`
	Signal     *string `json:"signal,omitempty"`
}

// addTerminalMetaCapability returns the _meta of capabilities that request those keys.
func addTerminalMetaCapability(meta acpjson.Object) acpjson.Object {
	extendedMeta := acpjson.Object{}
	maps.Copy(extendedMeta, meta)
	extendedMeta[terminalOutputKey] = acpjson.Raw("true")
	return extendedMeta
}

func hasTerminalMetaCapability(capabilities *acpv1.ClientCapabilities) bool {
	return capabilities != nil && capabilities.Meta[terminalOutputKey].Kind() == 't'
}

// publishTerminalMeta moves the terminal events in the _meta of patch to v2 updates.
func (t *v1AgentTranslator) publishTerminalMeta(s *v1AgentSession, patch *acpv2.ToolCallUpdate, record *toolCallRecord) {
	getCommand := func() string { return getShellCommand(patch.RawInput.Or(nil)) }
	for _, key := range []string{terminalInfoKey, terminalOutputKey, terminalOutputDeltaKey, terminalExitKey} {
		meta := patch.Meta.Or(nil)
		if meta[key] == nil {
			continue
		}
		var event terminalEvent
		if _, err := meta.Get(key, &event); err != nil || event.TerminalID == "" {
			continue
		}
		meta = maps.Clone(meta)
		if delete(meta, key); len(meta) == 0 {
			patch.Meta = acpjson.Patch[acpjson.Object]{}
		} else {
			patch.Meta = acpjson.Set(meta)
		}
		id, isKnown := s.terminalIDs[event.TerminalID]
		if !isKnown || key == terminalInfoKey {
			record.command = cmp.Or(getCommand(), record.command)
			id = t.publishTerminal(s, event, record)
		}
		switch key {
		case terminalOutputKey, terminalOutputDeltaKey:
			for part := range slices.Chunk([]byte(event.Data), 1+t.opts.MaxMessageSize/2) { // base64 increases the size by a third
				t.publishUpdate(s, &acpv2.SessionUpdateTerminalOutputChunk{TerminalID: id, Data: base64.StdEncoding.EncodeToString(part)})
			}
		case terminalExitKey:
			t.publishUpdate(s, &acpv2.SessionUpdateTerminalUpdate{
				TerminalID: id, ExitStatus: acpjson.Set(acpv2.TerminalExitStatus{ExitCode: event.ExitCode, Signal: event.Signal}),
			})
		}
	}
	if record.terminalID == "" {
		return
	}
	// rawInput can arrive after the terminal event.
	if command := getCommand(); command != "" && command != record.command {
		record.command = command
		t.publishUpdate(s, &acpv2.SessionUpdateTerminalUpdate{TerminalID: record.terminalID, Command: acpjson.Set(command)})
	}
}

// publishTerminal publishes the terminal of a tool call, and returns its v2 id.
func (t *v1AgentTranslator) publishTerminal(s *v1AgentSession, event terminalEvent, record *toolCallRecord) acpv2.TerminalID {
	id, isKnown := s.terminalIDs[event.TerminalID]
	switch {
	case !isKnown:
		id = acpv2.TerminalID(event.TerminalID)
	case record.isReused && record.terminalID == "":
		// Agents derive a terminal id from the tool call id, so they reuse both ids together.
		id = acpv2.TerminalID(t.ids.generateID())
	}
	setMapEntry(&s.terminalIDs, event.TerminalID, id)
	record.terminalID = id
	update := &acpv2.SessionUpdateTerminalUpdate{TerminalID: id}
	if record.command != "" {
		update.Command = acpjson.Set(record.command)
	}
	if event.Cwd != "" {
		update.Cwd = acpjson.Set(acpv2.AbsolutePath(resolvePath(t.steps.cwd, event.Cwd)))
	}
	t.publishUpdate(s, update)
	return id
}

// getShellCommand returns the command in the raw input of a shell tool, or "".
func getShellCommand(rawInput acpjson.Raw) string {
	if command := acp.GetMember(rawInput, "command"); command.Kind() == '"' {
		return string(acpcodec.Unquote(command))
	}
	return ""
}

// addTerminalInfo returns meta with the terminal_info event of the first new terminal of
// a tool call's content. Clients expect it in the message that references the terminal.
func (t *v2AgentTranslator) addTerminalInfo(s *v2AgentSession, meta acpjson.Object, content []acpv2.ToolCallContent) acpjson.Object {
	for _, id := range listTerminals(content) {
		if view := s.terminals[id]; view != nil && !view.isInfoSent && view.clientTerminalID == "" {
			view.isInfoSent = true
			meta = maps.Clone(meta)
			return t.addTerminalEvent(s, meta, terminalInfoKey, id, terminalEvent{Cwd: string(s.getTerminal(id).Cwd)})
		}
	}
	return meta
}

func (t *v2AgentTranslator) addTerminalEvent(s *v2AgentSession, meta acpjson.Object, key string, id acpv2.TerminalID, event terminalEvent) acpjson.Object {
	event.TerminalID = t.getClientID(s, string(id))
	_ = meta.Set(key, event) // encoding strings and numbers cannot fail
	return meta
}

// sendTerminalMeta sends the events of a terminal that the client has not received,
// as updates of the first tool call that shows it.
func (t *v2AgentTranslator) sendTerminalMeta(s *v2AgentSession, id acpv2.TerminalID) {
	view, terminal := s.terminals[id], s.getTerminal(id)
	if view == nil || len(view.toolCalls) == 0 || view.clientTerminalID != "" {
		return
	}
	sendEvent := func(key string, event terminalEvent) {
		t.sendUpdate(s, &acpv1.SessionUpdateToolCallUpdate{ToolCallID: acpv1.ToolCallID(view.toolCalls[0]), Meta: t.addTerminalEvent(s, nil, key, id, event)})
	}
	if !view.isInfoSent {
		view.isInfoSent = true
		sendEvent(terminalInfoKey, terminalEvent{Cwd: string(terminal.Cwd)})
	}
	if view.needsReset {
		view.needsReset = false
		t.converter.Lose(convert.LossTerminalReplaced, "TerminalUpdate.output")
		sendEvent(terminalOutputKey, terminalEvent{Data: "\x1bc"})
	}
	for view.sentBytes < len(terminal.OutputData) {
		// A control character takes 6 bytes in JSON.
		end := min(len(terminal.OutputData), view.sentBytes+max(t.opts.MaxMessageSize/8, utf8.UTFMax))
		output := terminal.OutputData[view.sentBytes:end]
		if terminal.ExitStatus == nil || end < len(terminal.OutputData) {
			output = trimIncompleteRune(output)
		}
		if len(output) == 0 {
			break
		}
		view.sentBytes += len(output)
		sendEvent(terminalOutputKey, terminalEvent{Data: strings.ToValidUTF8(string(output), "\uFFFD")})
	}
	if exit := terminal.ExitStatus; exit != nil && !view.isExitSent {
		view.isExitSent = true
		sendEvent(terminalExitKey, terminalEvent{ExitCode: exit.ExitCode, Signal: exit.Signal})
	}
}
