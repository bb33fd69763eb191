package adapter

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/convert"
)

// toolCallRecord is the latest tool call with one v1 id.
type toolCallRecord struct {
	// isReused is true if an earlier call had the v1 id. clientID is then generated.
	isReused bool
	clientID acpv2.ToolCallID
	status   acpv2.ToolCallStatus
	title    string
	// terminalID is the agent's own terminal that the call shows, and command is the
	// command that the client has received for it.
	terminalID acpv2.TerminalID
	command    string
}

// toolCallMessage is the part of a v1 tool call or tool call update that its
// converter cannot translate without session state.
type toolCallMessage struct {
	id      acpv1.ToolCallID
	content []acpv1.ToolCallContent
	// startsCall is true if the message describes a call from its beginning.
	startsCall bool
}

func (t *v1AgentTranslator) handleToolCall(s *v1AgentSession, in acpv1.ToolCall) {
	message := toolCallMessage{id: in.ToolCallID, content: in.Content, startsCall: true}
	in.Content = nil
	if patch, ok := t.converter.ToolCallToV2(in); ok {
		t.completeToolCallPatch(s, &patch, message)
		t.publishUpdate(s, (*acpv2.SessionUpdateToolCallUpdate)(&patch))
	}
}

func (t *v1AgentTranslator) handleToolCallUpdate(s *v1AgentSession, in acpv1.ToolCallUpdate) {
	isKnown := s.toolCalls[in.ToolCallID] != nil
	patch, _ := t.convertToolCallUpdate(s, in, false)
	// An update that only carried terminal output is now empty.
	if !isKnown || len(in.Meta) == 0 || !isEmptyPatch(&patch) {
		t.publishUpdate(s, (*acpv2.SessionUpdateToolCallUpdate)(&patch))
	}
}

func (t *v1AgentTranslator) convertToolCallUpdate(s *v1AgentSession, in acpv1.ToolCallUpdate, startsCall bool) (acpv2.ToolCallUpdate, *toolCallRecord) {
	message := toolCallMessage{id: in.ToolCallID, content: in.Content, startsCall: startsCall}
	in.Content = nil
	patch, _ := t.converter.ToolCallUpdateToV2(in) // only the id is required
	record := t.completeToolCallPatch(s, &patch, message)
	return patch, record
}

// isEmptyPatch reports whether patch has no member but its id.
func isEmptyPatch(patch *acpv2.ToolCallUpdate) bool {
	otherFields := *patch
	otherFields.ToolCallID, otherFields.UnknownMembers = "", nil
	return len(patch.UnknownMembers) == 0 && reflect.ValueOf(&otherFields).Elem().IsZero()
}

// completeToolCallPatch sets the members of patch that depend on session state, and publishes the
// terminal updates that the message carries.
func (t *v1AgentTranslator) completeToolCallPatch(s *v1AgentSession, patch *acpv2.ToolCallUpdate, message toolCallMessage) *toolCallRecord {
	t.beginAgentOutput(s)
	record := t.resolveToolCall(s, message)
	patch.ToolCallID = record.clientID
	if patch.Status.Or("") == acpv2.ToolCallStatusPending && record.status != acpv2.ToolCallStatusPending {
		patch.Status = acpjson.Patch[acpv2.ToolCallStatus]{}
		t.converter.Lose(convert.LossStatusRegressed, "ToolCallUpdate.status")
	}
	record.status, record.title = patch.Status.Or(record.status), patch.Title.Or(record.title)
	locations := patch.Locations.Or(nil)
	for i, location := range locations {
		locations[i].Path = acpv2.AbsolutePath(resolvePath(t.steps.cwd, string(location.Path)))
	}
	t.publishTerminalMeta(s, patch, record)
	if message.content != nil {
		patch.Content = acpjson.Set(t.convertToolContent(s, message.content))
	}
	return record
}

// resolveToolCall returns the tool call that message refers to. v1 agents reuse the id of
// a finished call for a new call, which v2 would merge into the finished call.
func (t *v1AgentTranslator) resolveToolCall(s *v1AgentSession, message toolCallMessage) *toolCallRecord {
	previousRecord := s.toolCalls[message.id]
	if previousRecord != nil && (!message.startsCall || !isFinalStatus(previousRecord.status)) {
		return previousRecord
	}
	record := &toolCallRecord{clientID: acpv2.ToolCallID(message.id), status: acpv2.ToolCallStatusPending}
	if previousRecord != nil {
		record.isReused, record.clientID = true, acpv2.ToolCallID(t.ids.generateID())
	}
	setMapEntry(&s.toolCalls, message.id, record)
	if s.currentMessage = (messageKey{}); s.turn != nil {
		s.turn.toolCalls = append(s.turn.toolCalls, record)
	}
	return record
}

func (t *v1AgentTranslator) convertToolContent(s *v1AgentSession, content []acpv1.ToolCallContent) []acpv2.ToolCallContent {
	converted := make([]acpv2.ToolCallContent, 0, len(content))
	for _, item := range content {
		if reference, ok := item.(*acpv1.ToolCallContentTerminal); ok {
			id, isKnown := s.terminalIDs[string(reference.TerminalID)]
			if isKnown || slices.Contains(t.opts.HostedCapabilities, acpv1.ClientCapTerminal) {
				id = cmp.Or(id, acpv2.TerminalID(reference.TerminalID))
				converted = append(converted, &acpv2.ToolCallContentTerminal{TerminalID: id, Meta: reference.Meta})
				continue
			}
		}
		if out, ok := t.converter.ToolCallContentToV2(item); ok {
			converted = append(converted, out)
		}
	}
	return converted
}

// cancelToolCalls ends the unfinished calls of the open turn.
func (t *v1AgentTranslator) cancelToolCalls(s *v1AgentSession) {
	for _, record := range s.turn.toolCalls {
		if !isFinalStatus(record.status) {
			record.status = acpv2.ToolCallStatusCancelled
			t.publishUpdate(s, &acpv2.SessionUpdateToolCallUpdate{ToolCallID: record.clientID, Status: acpjson.Set(record.status)})
		}
	}
}
