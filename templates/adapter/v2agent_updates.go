package adapter

import (
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/convert"
)

func (t *v2AgentTranslator) handleUpdate(c *call, notification *acpv2.UpdateSessionNotification) {
	s, update := t.sessions.getOrCreateSession(notification.SessionID), notification.Update
	t.envelope = envelope{notification.Meta, notification.UnknownMembers}
	_, isUserMessage := getUserMessageID(update)
	if subagent, ok := update.(*acpv2.SessionUpdateSubagentUpdate); ok {
		t.registerChild(s, subagent)
	}
	switch {
	case s.isBufferingReplay && isHistoryUpdate(update):
		t.bufferReplayUpdate(s, update)
	case !isUserMessage:
		t.translateUpdate(s, update)
	case !t.deferUserMessage(s, update, c.size):
		t.handleUserMessage(s, update)
	}
	if t.envelope.consumeMembers().meta != nil {
		t.converter.Lose(convert.LossMetaDropped, "UpdateSessionNotification._meta")
	}
	if s.isBufferingReplay || !isAgentChunk(update) { // only a replay stores messages
		t.sessions.enforceLimits(s, c.size)
	}
}

// translateUpdate applies an update and sends its v1 form.
func (t *v2AgentTranslator) translateUpdate(s *v2AgentSession, update acpv2.SessionUpdate) {
	switch update := update.(type) {
	case *acpv2.SessionUpdateAgentMessageChunk:
		t.handleChunk(s, agentMessageKind, acpv2.ContentChunk(*update))
	case *acpv2.SessionUpdateAgentThoughtChunk:
		t.handleChunk(s, thoughtMessageKind, acpv2.ContentChunk(*update))
	case *acpv2.SessionUpdateUserMessageChunk:
		t.handleChunk(s, userMessageKind, acpv2.ContentChunk(*update))
	case *acpv2.SessionUpdateAgentMessage:
		t.handleMessageUpdate(s, messageKey{agentMessageKind, update.MessageID}, update.WireTag(), update.Content, update.Meta)
	case *acpv2.SessionUpdateAgentThought:
		t.handleMessageUpdate(s, messageKey{thoughtMessageKind, update.MessageID}, update.WireTag(), update.Content, update.Meta)
	case *acpv2.SessionUpdateUserMessage:
		t.handleMessageUpdate(s, messageKey{userMessageKind, update.MessageID}, update.WireTag(), update.Content, update.Meta)
	case *acpv2.SessionUpdateStateUpdate:
		t.handleStateUpdate(s, update)
	case *acpv2.SessionUpdateReplayComplete:
		if s.parent == nil || !s.parent.isBufferingReplay {
			t.flushReplay(s)
		}
	case *acpv2.SessionUpdateToolCallUpdate:
		t.handleToolCallUpdate(s, acpv2.ToolCallUpdate(*update))
	case *acpv2.SessionUpdateToolCallContentChunk:
		t.handleToolContentChunk(s, update)
	case *acpv2.SessionUpdateTerminalUpdate:
		t.handleTerminalUpdate(s, update.TerminalID, update, fullReplacementBytes)
	case *acpv2.SessionUpdateTerminalOutputChunk:
		t.handleTerminalUpdate(s, update.TerminalID, update, len(update.Data))
	case *acpv2.SessionUpdateConfigOptionUpdate:
		t.handleConfigUpdate(s, update)
	case *acpv2.SessionUpdateCompactionUpdate:
		t.handleCompactionUpdate(s, update)
	case *acpv2.SessionUpdateCompactionSummaryChunk:
		t.handleCompactionChunk(s, update)
	case *acpv2.SessionUpdateUsageUpdate:
		t.handleUsageUpdate(s, update)
	case *acpv2.SessionUpdatePlanUpdate, *acpv2.SessionUpdatePlanRemoved:
		t.handlePlanUpdate(s, update)
	case *acpv2.SessionUpdateSessionInfoUpdate:
		s.applyUpdate(t.bridge, update)
		update.Meta = t.dropNullMeta(update.Meta)
		t.convertAndSendUpdate(s, update)
	default:
		t.sendMergedUpdate(s, update)
	}
}

// sendMergedUpdate applies and sends an update that v1 also defines.
func (t *v2AgentTranslator) sendMergedUpdate(s *v2AgentSession, update acpv2.SessionUpdate) {
	s.applyUpdate(t.bridge, update)
	if !t.filterDraftUpdate(update.WireTag()) {
		return
	}
	if replacesMeta(update) {
		update = s.editMeta(update, func(_, stored acpjson.Object) acpjson.Object { return stored })
	}
	t.convertAndSendUpdate(s, update)
}

func (t *v2AgentTranslator) convertAndSendUpdate(s *v2AgentSession, update acpv2.SessionUpdate) {
	if !t.filterDraftUpdate(update.WireTag()) {
		return
	}
	converted, ok := t.convertDraftUpdate(update)
	if !ok {
		converted, ok = t.converter.SessionUpdateToV1(update)
	}
	if ok {
		t.sendUpdate(s, converted)
	}
}

func (t *v2AgentTranslator) sendUpdate(s *v2AgentSession, update acpv1.SessionUpdate) {
	members := t.envelope.consumeMembers()
	if t.isHiddenSession(s) {
		if !t.redirectUpdateToRoot(s, update) {
			return
		}
		s = s.getRoot()
	}
	t.notification = acpv1.SessionNotification{SessionID: acpv1.SessionID(s.id), Update: update, Meta: members.meta, UnknownMembers: members.unknownMembers}
	t.client.sendNotification(acpv1.MethodSessionUpdate, &t.notification)
	t.notification = acpv1.SessionNotification{}
}
