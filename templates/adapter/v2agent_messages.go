package adapter

import (
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/convert"
)

// sentMessage records the part of a message that the client has received. The content is not
// stored, so a message takes constant space and is never evicted.
type sentMessage struct {
	digest contentDigest
	// clientID is the id of the message in the client.
	clientID acpv2.MessageID
}

// getSentMessage creates the record of a message if none exists. v2 scopes ids by
// kind and v1 does not, so an id that another kind uses is replaced.
func (t *v2AgentTranslator) getSentMessage(s *v2AgentSession, key messageKey) *sentMessage {
	if sent := s.messages[key]; sent != nil {
		return sent
	}
	sent := &sentMessage{clientID: key.id}
	isUsed := func(kind messageKind) bool { return s.messages[messageKey{kind, key.id}] != nil }
	if isUsed(userMessageKind) || isUsed(agentMessageKind) || isUsed(thoughtMessageKind) {
		sent.clientID = acpv2.MessageID(t.ids.generateID())
	}
	setMapEntry(&s.messages, key, sent)
	return sent
}

func isAgentChunk(update acpv2.SessionUpdate) bool {
	switch update.(type) {
	case *acpv2.SessionUpdateAgentMessageChunk, *acpv2.SessionUpdateAgentThoughtChunk:
		return true
	default:
		return false
	}
}

func (t *v2AgentTranslator) handleChunk(s *v2AgentSession, kind messageKind, chunk acpv2.ContentChunk) {
	key := messageKey{kind, chunk.MessageID}
	sent := t.getSentMessage(s, key)
	if key != s.currentMessage && sent.digest.length > 0 {
		t.converter.Lose(convert.LossMessageSplit, "ContentChunk")
	}
	s.currentMessage, sent.digest = key, sent.digest.appendBlocks(chunk.Content)
	chunk.MessageID = sent.clientID
	converted, ok := t.converter.ContentChunkToV1(chunk)
	switch {
	case !ok:
	case kind == userMessageKind:
		t.sendUpdate(s, (*acpv1.SessionUpdateUserMessageChunk)(&converted))
	case kind == agentMessageKind:
		t.sendUpdate(s, (*acpv1.SessionUpdateAgentMessageChunk)(&converted))
	default:
		t.sendUpdate(s, (*acpv1.SessionUpdateAgentThoughtChunk)(&converted))
	}
}

// handleMessageUpdate sends the content that a patch appends. v1 cannot retract content, so any
// other change starts a new message.
func (t *v2AgentTranslator) handleMessageUpdate(s *v2AgentSession, key messageKey, tag string, content acpjson.Patch[[]acpv2.ContentBlock], meta acpjson.Patch[acpjson.Object]) {
	sent := t.getSentMessage(s, key)
	var appendedBlocks []acpv2.ContentBlock
	if !content.IsZero() {
		var isExtension bool
		if appendedBlocks, isExtension = findAppendedContent(sent.digest, content.Or(nil)); !isExtension {
			t.converter.Lose(convert.LossMessageReplaced, "SessionUpdate/"+tag)
			appendedBlocks, *sent = content.Or(nil), sentMessage{clientID: acpv2.MessageID(t.ids.generateID())}
		}
	}
	if !meta.IsZero() && len(appendedBlocks) == 0 {
		t.converter.Lose(convert.LossMetaDropped, "SessionUpdate/"+tag)
	}
	firstMeta := t.dropNullMeta(meta).Or(nil)
	for _, block := range appendedBlocks {
		t.handleChunk(s, key.kind, acpv2.ContentChunk{MessageID: key.id, Content: block, Meta: firstMeta})
		firstMeta = nil
	}
}

// recordUnsentEcho records the echo of a prompt, which the client already displays.
func (t *v2AgentTranslator) recordUnsentEcho(s *v2AgentSession, update acpv2.SessionUpdate) {
	sent := t.getSentMessage(s, messageKey{userMessageKind, s.echoMessageID})
	switch update := update.(type) {
	case *acpv2.SessionUpdateUserMessageChunk:
		sent.digest = sent.digest.appendBlocks(update.Content)
	case *acpv2.SessionUpdateUserMessage:
		if !update.Content.IsZero() {
			sent.digest = contentDigest{}.appendBlocks(update.Content.Or(nil)...)
		}
	default:
	}
}
