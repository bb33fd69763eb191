package adapter

import (
	"cmp"
	"strings"

	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/convert"
)

func (t *v1AgentTranslator) handleUpdate(c *call, notification *acpv1.SessionNotification) {
	s := t.sessions.getOrCreateSession(acpv2.SessionID(notification.SessionID))
	// An update can precede the result with the id of its session.
	t.steps.cwd = cmp.Or(t.steps.cwd, t.lastCwd)
	t.envelope = envelope{notification.Meta, notification.UnknownMembers}
	switch update := notification.Update.(type) {
	case *acpv1.SessionUpdateUserMessageChunk:
		t.handleChunk(s, userMessageKind, acpv1.ContentChunk(*update), c.size)
	case *acpv1.SessionUpdateAgentMessageChunk:
		t.handleChunk(s, agentMessageKind, acpv1.ContentChunk(*update), c.size)
	case *acpv1.SessionUpdateAgentThoughtChunk:
		t.handleChunk(s, thoughtMessageKind, acpv1.ContentChunk(*update), c.size)
	case *acpv1.SessionUpdateToolCall:
		t.handleToolCall(s, acpv1.ToolCall(*update))
	case *acpv1.SessionUpdateToolCallUpdate:
		t.handleToolCallUpdate(s, acpv1.ToolCallUpdate(*update))
	case *acpv1.SessionUpdatePlan:
		t.handlePlan(s, update)
	case *acpv1.SessionUpdateCurrentModeUpdate:
		t.handleModeUpdate(s, update)
	case *acpv1.SessionUpdateUnrecognized:
		if strings.HasPrefix(update.Tag, "_") || findDraftUpdate(update.Tag) != nil {
			t.convertAndPublishUpdate(s, update)
		} else { // the tag can have another meaning in v2
			t.converter.Lose(convert.LossUnsupported, "SessionUpdate/"+truncateName(update.Tag))
		}
	default:
		t.convertAndPublishUpdate(s, update)
	}
	t.envelope = envelope{}
	t.sessions.enforceLimits(s, c.size)
}

func (t *v1AgentTranslator) handleChunk(s *v1AgentSession, kind messageKind, in acpv1.ContentChunk, size int) {
	in.MessageID = cmp.Or(in.MessageID, noMessageID)
	chunk, ok := t.converter.ContentChunkToV2(in)
	switch {
	case !ok:
	case s.replay != nil && kind == userMessageKind:
		t.replayUserChunk(s, chunk, size)
	case s.turn != nil && kind == userMessageKind && s.turn.isEcho(chunk.Content):
		s.recordAgentMessageID(chunk.MessageID, s.turn.messageID)
	default:
		t.beginAgentOutput(s)
		t.publishChunk(s, kind, chunk)
	}
}

// noMessageID is a placeholder that publishChunk replaces.
var noMessageID = new(acpv1.MessageID)

// isEcho reports whether block repeats the next part of the prompt, or a later part.
func (t *v1AgentTurn) isEcho(block acpv2.ContentBlock) bool {
	_, rest, isMatch := strings.Cut(t.expectedEcho, canonicalizeContent(block))
	if isMatch {
		t.expectedEcho = rest
	}
	return isMatch
}

// beginAgentOutput stops echo detection, and ends a replayed user message.
func (t *v1AgentTranslator) beginAgentOutput(s *v1AgentSession) {
	if s.turn != nil {
		s.turn.expectedEcho = ""
	}
	if s.replay != nil {
		t.endUserMessage(s)
	}
}

// publishChunk assigns a message id to a chunk that has none, and publishes it.
func (t *v1AgentTranslator) publishChunk(s *v1AgentSession, kind messageKind, chunk acpv2.ContentChunk) {
	key := messageKey{kind, chunk.MessageID}
	switch {
	case key.id != "":
	case s.currentMessage.kind == kind:
		key = s.currentMessage
	default:
		key.id = acpv2.MessageID(t.ids.generateID())
	}
	if s.replay != nil && !s.replay.startedMessages[key] {
		// A replayed message starts empty, since the client can have an earlier copy.
		setMapEntry(&s.replay.startedMessages, key, true)
		t.publishUpdate(s, key.newMessageUpdate([]acpv2.ContentBlock{}))
	}
	s.currentMessage = key
	t.publishUpdate(s, key.newChunkUpdate(chunk))
}

func (t *v1AgentTranslator) convertAndPublishUpdate(s *v1AgentSession, in acpv1.SessionUpdate) {
	update, ok := t.converter.SessionUpdateToV2(in)
	if !ok || !t.filterDraftUpdate(update.WireTag()) {
		return
	}
	if isHistoryUpdate(update) {
		t.beginAgentOutput(s)
	}
	if findDraftUpdate(update.WireTag()) != nil {
		update = s.translateAnchor(update)
	}
	if replacesMeta(update) {
		update = s.editMeta(update, addDeletedKeys)
	}
	switch update := update.(type) {
	case *acpv2.SessionUpdateCompactionUpdate, *acpv2.SessionUpdateCompactionSummaryChunk:
		if s.EntryOf(update) == nil {
			s.currentMessage = messageKey{}
		}
	case *acpv2.SessionUpdateConfigOptionUpdate:
		update.ConfigOptions = append([]acpv2.SessionConfigOption{}, s.config.updateOptions(update.ConfigOptions)...)
	case *acpv2.SessionUpdateAvailableCommandsUpdate:
		update.AvailableCommands = t.dropInvalidCommands(update.AvailableCommands)
	case *acpv2.SessionUpdateSubagentUpdate:
		defer t.registerChild(s, update)
	default:
	}
	t.publishUpdate(s, update)
}

// publishUpdate records an update in the journal. It then sends it, defers it until the
// end of a replay, or drops it for a closed session.
func (t *v1AgentTranslator) publishUpdate(s *v1AgentSession, update acpv2.SessionUpdate) {
	s.recordUpdate(t.bridge, update)
	switch {
	case s.isInClosedTree():
	case s.replay == nil:
		t.sendUpdate(s, update)
	case !isHistoryUpdate(update):
		t.deferUpdate(s, update)
	case s.replay.isRequested:
		t.sendUpdate(s, update)
	}
}

func (t *v1AgentTranslator) buildNotification(s *v1AgentSession, update acpv2.SessionUpdate) acpv2.UpdateSessionNotification {
	members := t.envelope.consumeMembers()
	return acpv2.UpdateSessionNotification{SessionID: s.id, Update: update, Meta: members.meta, UnknownMembers: members.unknownMembers}
}

func (t *v1AgentTranslator) sendUpdate(s *v1AgentSession, update acpv2.SessionUpdate) {
	t.notification = t.buildNotification(s, update)
	t.client.sendNotification(acpv2.MethodSessionUpdate, &t.notification)
	t.notification = acpv2.UpdateSessionNotification{}
}
