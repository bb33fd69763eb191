package adapter

import (
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/acpv2/state"
	"github.com/acpgen/acpgen/generated/convert"
)

// journal is the history of a session in v2 form. Only its state can be evicted: the
// other fields are required to translate later messages.
type journal struct {
	sessionState
	// isJournalComplete is true if the state covers the whole session.
	isJournalComplete bool
	toolCalls         map[acpv1.ToolCallID]*toolCallRecord
	// terminalIDs maps the ids of the agent's own terminals to the client's ids.
	terminalIDs  map[string]acpv2.TerminalID
	userMessages []userMessageRecord
	// clientMessageIDs maps the agent's id of a prompt to the client's id.
	clientMessageIDs map[acpv2.MessageID]acpv2.MessageID
}

// userMessageRecord lets a replay reuse the id that a prompt returned.
type userMessageRecord struct {
	id     acpv2.MessageID
	digest contentDigest
}

func newJournal() journal { return journal{sessionState: newSessionState()} }

func (j *journal) recordUpdate(b *bridge, update acpv2.SessionUpdate) {
	switch update := update.(type) {
	case *acpv2.SessionUpdateUserMessage:
		j.recordUserContent(update.MessageID, update.Content.Or(nil)...)
	case *acpv2.SessionUpdateUserMessageChunk:
		j.recordUserContent(update.MessageID, update.Content)
	default:
	}
	j.applyUpdate(b, update)
}

func (j *journal) recordUserContent(id acpv2.MessageID, content ...acpv2.ContentBlock) {
	if messageCount := len(j.userMessages); messageCount == 0 || j.userMessages[messageCount-1].id != id {
		j.userMessages = append(j.userMessages, userMessageRecord{id: id})
	}
	lastMessage := &j.userMessages[len(j.userMessages)-1]
	lastMessage.digest = lastMessage.digest.appendBlocks(content...)
}

func (j *journal) recordAgentMessageID(agentID, clientID acpv2.MessageID) {
	if agentID != "" && agentID != clientID {
		setMapEntry(&j.clientMessageIDs, agentID, clientID)
	}
}

// evictState empties the journal, since an incomplete journal cannot be replayed.
func (t *v1AgentTranslator) evictState(s *v1AgentSession, _ int) {
	if !s.evictEntries(0, func(entry state.Entry) bool { return !isPatchTarget(entry) }) {
		return
	}
	if s.isJournalComplete || s.getRoot().isJournalComplete {
		t.converter.Lose(convert.LossStateEvicted, "timeline")
	}
	s.isJournalComplete, s.getRoot().isJournalComplete = false, false
}

// replayJournal sends the history of s and of its subagents. visited breaks cycles.
func (t *v1AgentTranslator) replayJournal(s *v1AgentSession, visited map[*v1AgentSession]bool) {
	visited[s] = true
	for _, entry := range s.Timeline() {
		if update := entry.Update(); update != nil {
			t.sendUpdate(s, update)
		}
		if subagent, ok := entry.(*state.Subagent); ok {
			if child := t.sessions.byID[subagent.SessionID]; child != nil && !visited[child] {
				t.replayJournal(child, visited)
				t.endReplay(child, true)
			}
		}
	}
	for _, update := range s.drafts.updates {
		t.sendUpdate(s, update)
	}
}
