package adapter

import (
	"cmp"

	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/convert"
)

// registerChild records a subagent's session, and publishes its state there.
func (t *v1AgentTranslator) registerChild(parent *v1AgentSession, update *acpv2.SessionUpdateSubagentUpdate) {
	child := t.sessions.getOrCreateSession(update.SessionID)
	if child.isActive || parent.isDescendantOf(child) {
		return
	}
	if replay := parent.replay; replay != nil && child.replay == nil {
		child.startReplay(replay.isRequested)
		replay.children = append(replay.children, child)
	}
	child.isClosed, child.parent = false, parent
	child.cwd = string(update.Cwd.Or(acpv2.AbsolutePath(cmp.Or(child.cwd, parent.cwd))))
	if childState, ok := update.State.Get(); ok {
		t.publishUpdate(child, &acpv2.SessionUpdateStateUpdate{State: childState})
	}
}

func (s *v1AgentSession) isDescendantOf(ancestor *v1AgentSession) bool {
	for s != nil && s != ancestor {
		s = s.parent
	}
	return s != nil
}

func (s *v1AgentSession) getRoot() *v1AgentSession {
	for s.parent != nil && !s.isActive {
		s = s.parent
	}
	return s
}

// isInClosedTree reports whether the client has closed the session or an ancestor.
func (s *v1AgentSession) isInClosedTree() bool {
	for ; s != nil; s = s.parent {
		if s.isClosed {
			return true
		}
	}
	return false
}

// registerChild records the parent of a subagent's session.
func (t *v2AgentTranslator) registerChild(parent *v2AgentSession, update *acpv2.SessionUpdateSubagentUpdate) {
	child := t.sessions.getOrInsertSession(update.SessionID)
	if child.parent == nil && !child.isOpen && parent.getRoot() != child {
		child.parent, parent.children = parent, append(parent.children, child)
	}
	if parent.isBufferingReplay && child.parent == parent && parent.EntryOf(update) == nil {
		t.startReplayBuffering(child)
	}
}

func (s *v2AgentSession) getRoot() *v2AgentSession {
	for s.parent != nil {
		s = s.parent
	}
	return s
}

// isHiddenSession reports whether s is a subagent's session and the client lacks subagents.
func (t *v2AgentTranslator) isHiddenSession(s *v2AgentSession) bool {
	return s.parent != nil && !t.client.hasCapability(acpv1.ClientCapSubagents)
}

// getClientID returns the client's id of a tool call or terminal of s.
// Those of a hidden session appear in its root session, where they need unique ids.
func (t *v2AgentTranslator) getClientID(s *v2AgentSession, id string) string {
	if !t.isHiddenSession(s) {
		return id
	}
	if s.idPrefix == "" {
		s.idPrefix = t.ids.generateID() + "/"
	}
	return s.idPrefix + id
}

// redirectUpdateToRoot prepares an update of a hidden session for its root session. It
// returns false for an update other than a tool call or its patch.
func (t *v2AgentTranslator) redirectUpdateToRoot(s *v2AgentSession, update acpv1.SessionUpdate) bool {
	switch update := update.(type) {
	case *acpv1.SessionUpdateToolCall:
		update.ToolCallID = acpv1.ToolCallID(t.getClientID(s, string(update.ToolCallID)))
	case *acpv1.SessionUpdateToolCallUpdate:
		update.ToolCallID = acpv1.ToolCallID(t.getClientID(s, string(update.ToolCallID)))
	default:
		t.converter.Lose(convert.LossNotAdvertised, string(acpv1.ClientCapSubagents))
		return false
	}
	return true
}
