package adapter

import (
	"slices"

	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/acpv2/state"
	"github.com/acpgen/acpgen/generated/convert"
)

// evictState evicts finished tool calls and terminals. It first sends all deferred
// updates, so that eviction does not change the client's view.
func (t *v2AgentTranslator) evictState(s *v2AgentSession, targetBytes int) {
	if s.isBufferingReplay {
		t.flushReplay(s.getRoot())
		t.flushReplay(s)
		s.sizeBytes++ // the messages are no longer stored, so measure again
	}
	t.flushToolCalls(s)
	hasEvicted := s.evictEntries(targetBytes, func(entry state.Entry) bool {
		switch entry := entry.(type) {
		case *state.ToolCall:
			if !isFinalStatus(entry.Status) || t.hasPendingPermissionRequest(s, entry.ToolCallID) || slices.ContainsFunc(listTerminals(entry.Content), s.isTerminalRunning) {
				return false
			}
			s.recordEvictedCall(entry)
			return true
		case *state.Terminal:
			return s.evictTerminal(entry)
		default:
			return !isPatchTarget(entry)
		}
	})
	if hasEvicted {
		t.converter.Lose(convert.LossStateEvicted, "timeline")
	}
}

// evictedCall holds the retained fields of an evicted tool call, which the client still shows.
type evictedCall struct {
	title  string
	status acpv2.ToolCallStatus
	// hasContent is true if the agent has replaced the content since the eviction.
	hasContent bool
	// continuationID identifies the call that shows the content appended after the eviction.
	continuationID acpv2.ToolCallID
}

func (v *clientView) isTerminalRunning(id acpv2.TerminalID) bool {
	return !v.isTerminalEvicted(id) && v.getTerminal(id).ExitStatus == nil
}

func (v *clientView) isTerminalEvicted(id acpv2.TerminalID) bool {
	return v.terminals[id] != nil && v.terminals[id].isEvicted
}

// recordEvictedCall stores the fields of call that later patches need after its eviction.
func (v *clientView) recordEvictedCall(call *state.ToolCall) {
	id := call.ToolCallID
	if v.evictedCalls[id] == nil {
		setMapEntry(&v.evictedCalls, id, new(evictedCall))
	}
	evicted := v.evictedCalls[id]
	evicted.title, evicted.status, evicted.hasContent = getToolCallTitle(call), call.Status, false
	delete(v.content.sentBytes, id)
}

// appendContinuationContent shows content in a second call, since sending it in the evicted
// call would replace the earlier content.
func (t *v2AgentTranslator) appendContinuationContent(s *v2AgentSession, evicted *evictedCall, content ...acpv2.ToolCallContent) {
	if evicted.continuationID != "" {
		for _, item := range content {
			t.appendToolContent(s, evicted.continuationID, item)
		}
		return
	}
	t.converter.Lose(convert.LossContentContinued, "ToolCallContentChunk")
	evicted.continuationID = acpv2.ToolCallID(t.ids.generateID())
	t.handleToolCallUpdate(s, acpv2.ToolCallUpdate{
		ToolCallID: evicted.continuationID, Title: acpjson.Set(evicted.title + " (continued)"), Status: acpjson.Set(evicted.status), Content: acpjson.Set(content),
	})
}

// updateContinuation applies a patch of an evicted call to its continuation.
func (t *v2AgentTranslator) updateContinuation(s *v2AgentSession, evicted *evictedCall, patch *acpv2.ToolCallUpdate) {
	stored := s.ToolCall(patch.ToolCallID)
	evicted.title, evicted.status = getToolCallTitle(stored), stored.Status
	update := acpv2.ToolCallUpdate{ToolCallID: evicted.continuationID, Status: patch.Status}
	if !patch.Content.IsZero() {
		evicted.hasContent, update.Content = true, acpjson.Null[[]acpv2.ToolCallContent]()
	}
	if update.ToolCallID != "" && !isEmptyPatch(&update) {
		t.handleToolCallUpdate(s, update)
	}
}
