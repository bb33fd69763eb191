package adapter

import (
	"bytes"
	"encoding/base64"
	"slices"

	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/acpv2/state"
	"github.com/acpgen/acpgen/generated/convert"
)

// terminalView records the terminal events that the client has received.
type terminalView struct {
	// toolCalls lists the calls that show the terminal.
	toolCalls []acpv2.ToolCallID
	isEvicted bool
	// isTruncated is true if the stored output lacks its beginning.
	isTruncated bool
	// clientTerminalID, if set, is a terminal of the client that runs the process.
	clientTerminalID acpv1.TerminalID

	// The other fields are for a client that reads terminal events from _meta.
	isInfoSent, isExitSent bool
	// sentBytes is the length of the stored output's prefix that was sent.
	sentBytes int
	// needsReset is true if the agent has replaced output that was sent.
	needsReset bool
}

// getTerminal returns an empty terminal for an unknown id.
func (v *clientView) getTerminal(id acpv2.TerminalID) *state.Terminal {
	if terminal := v.Terminal(id); terminal != nil {
		return terminal
	}
	return new(state.Terminal)
}

func (v *clientView) getTerminalView(id acpv2.TerminalID) *terminalView {
	if v.terminals[id] == nil {
		setMapEntry(&v.terminals, id, new(terminalView))
	}
	return v.terminals[id]
}

func listTerminals(content []acpv2.ToolCallContent) []acpv2.TerminalID {
	var ids []acpv2.TerminalID
	for _, item := range content {
		if reference, ok := item.(*acpv2.ToolCallContentTerminal); ok {
			ids = append(ids, reference.TerminalID)
		}
	}
	return ids
}

// convertTerminal converts a terminal in the content of tool call callID. callID is empty
// for content that later terminal updates do not change.
func (t *v2AgentTranslator) convertTerminal(s *v2AgentSession, callID acpv2.ToolCallID, reference *acpv2.ToolCallContentTerminal) acpv1.ToolCallContent {
	view := s.getTerminalView(reference.TerminalID)
	if callID != "" && !slices.Contains(view.toolCalls, callID) {
		view.toolCalls = append(view.toolCalls, callID)
	}
	if view.clientTerminalID != "" {
		return &acpv1.ToolCallContentTerminal{TerminalID: view.clientTerminalID, Meta: reference.Meta}
	}
	if t.usesTerminalMeta && len(view.toolCalls) > 0 {
		return &acpv1.ToolCallContentTerminal{TerminalID: acpv1.TerminalID(t.getClientID(s, string(reference.TerminalID))), Meta: reference.Meta}
	}
	if view.isEvicted {
		t.converter.Lose(convert.LossStateEvicted, "ToolCallContent/terminal")
		return &acpv1.ToolCallContentContent{Content: acpv1.TextBlock("[terminal output shown earlier]"), Meta: reference.Meta}
	}
	terminal := s.getTerminal(reference.TerminalID)
	t.renderedBytes += min(len(terminal.OutputData), maxTerminalTextBytes)
	return renderTerminal(&t.converter, reference, terminal)
}

// handleTerminalUpdate applies an update that changes about changedBytes of a
// terminal's text, and updates the tool calls that show it.
func (t *v2AgentTranslator) handleTerminalUpdate(s *v2AgentSession, id acpv2.TerminalID, update acpv2.SessionUpdate, changedBytes int) {
	view := s.getTerminalView(id)
	sentOutput := s.getTerminal(id).OutputData[:view.sentBytes]
	s.applyUpdate(t.bridge, update)
	if patch, ok := update.(*acpv2.SessionUpdateTerminalUpdate); ok && !patch.Output.IsZero() {
		if view.isTruncated || !bytes.HasPrefix(s.getTerminal(id).OutputData, sentOutput) {
			view.sentBytes, view.needsReset = 0, true
		}
		view.isEvicted, view.isTruncated = false, false
	}
	if t.usesTerminalMeta {
		t.sendTerminalMeta(s, id)
	} else if view.clientTerminalID == "" {
		for _, callID := range view.toolCalls {
			t.markContentChanged(s, callID, changedBytes)
		}
	}
	t.discardOldOutput(s, id, view)
}

// discardOldOutput bounds the stored output of a terminal to the bytes that can still be sent.
func (t *v2AgentTranslator) discardOldOutput(s *v2AgentSession, id acpv2.TerminalID, view *terminalView) {
	output := s.getTerminal(id).OutputData
	// One more byte than the tail is kept, so that the text still shows as truncated.
	discardedBytes := len(output) - maxTerminalTextBytes - 1
	if t.usesTerminalMeta {
		discardedBytes = min(discardedBytes, view.sentBytes)
	}
	if discardedBytes < 3*maxTerminalTextBytes {
		return
	}
	view.sentBytes, view.isTruncated = max(view.sentBytes-discardedBytes, 0), true
	retainedOutput := acpv2.TerminalOutput{Data: base64.StdEncoding.EncodeToString(output[discardedBytes:])}
	s.applyUpdate(t.bridge, &acpv2.SessionUpdateTerminalUpdate{TerminalID: id, Output: acpjson.Set(retainedOutput)})
}

// evictTerminal reports whether a terminal can be evicted, which is when it has exited
// and the calls that showed it were evicted.
func (v *clientView) evictTerminal(terminal *state.Terminal) bool {
	view := v.getTerminalView(terminal.TerminalID)
	isStored := func(id acpv2.ToolCallID) bool { return v.ToolCall(id) != nil }
	if terminal.ExitStatus == nil || len(view.toolCalls) == 0 || slices.ContainsFunc(view.toolCalls, isStored) {
		return false
	}
	view.isEvicted, view.isTruncated, view.sentBytes = true, true, 0
	return true
}
