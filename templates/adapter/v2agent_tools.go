package adapter

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/acpv2/state"
	"github.com/acpgen/acpgen/generated/convert"
)

// v1 cannot append to a tool call, so each chunk requires sending all content again.
// Above maxImmediateContentBytes that is deferred until the content has grown by a
// quarter, which keeps the traffic of a burst linear, or until contentDelay has passed.
const (
	maxImmediateContentBytes = 4 << 10
	contentDelay             = 100 * time.Millisecond
	fullReplacementBytes     = math.MaxInt32
)

// toolContent tracks the calls whose content the client has not received in full.
type toolContent struct {
	// sentBytes holds the cost of the last send, if above maxImmediateContentBytes.
	sentBytes   map[acpv2.ToolCallID]int
	unsentBytes map[acpv2.ToolCallID]int
	stopTimer   func() bool
}

func getToolCallTitle(call *state.ToolCall) string {
	return cmp.Or(call.Title, call.Name, string(call.ToolCallID))
}

// handleToolCallUpdate applies a patch and sends it, as a new call if its id is new.
func (t *v2AgentTranslator) handleToolCallUpdate(s *v2AgentSession, patch acpv2.ToolCallUpdate) {
	isStored, evicted := s.ToolCall(patch.ToolCallID) != nil, s.evictedCalls[patch.ToolCallID]
	if evicted != nil {
		if !isStored {
			s.applyUpdate(t.bridge, &acpv2.SessionUpdateToolCallUpdate{ToolCallID: patch.ToolCallID, Title: acpjson.Set(evicted.title), Status: acpjson.Set(evicted.status)})
		}
		defer t.updateContinuation(s, evicted, &patch)
		if !evicted.hasContent && !t.usesTerminalMeta && slices.ContainsFunc(listTerminals(patch.Content.Or(nil)), s.isTerminalEvicted) {
			// Replacing the content would erase output that only the client still has.
			appendedContent := patch.Content.Or(nil)
			patch.Content = acpjson.Patch[[]acpv2.ToolCallContent]{}
			defer t.appendContinuationContent(s, evicted, appendedContent...)
		}
	}
	s.applyUpdate(t.bridge, (*acpv2.SessionUpdateToolCallUpdate)(&patch))
	t.sendToolCall(s, patch, !isStored && evicted == nil)
}

// sendToolCall sends a patch that was applied already.
func (t *v2AgentTranslator) sendToolCall(s *v2AgentSession, patch acpv2.ToolCallUpdate, isNew bool) {
	id, storedCall := patch.ToolCallID, s.ToolCall(patch.ToolCallID)
	// In v1 a null keeps the value, so a cleared member is sent with its default.
	if isNew || patch.Title.IsNull() || storedCall.Title == "" && !patch.Name.IsZero() {
		patch.Title = acpjson.Set(getToolCallTitle(storedCall))
	}
	if patch.Kind.IsNull() {
		patch.Kind = acpjson.Set(storedCall.Kind)
	}
	if patch.Status.IsNull() {
		patch.Status = acpjson.Set(storedCall.Status)
	}
	if patch.Locations.IsNull() {
		patch.Locations = acpjson.Set(storedCall.Locations)
	}
	_, isUnsent := s.content.unsentBytes[id]
	if patch.Content.IsNull() || isUnsent && !patch.Status.IsZero() && isFinalStatus(storedCall.Status) {
		patch.Content = acpjson.Set(storedCall.Content)
	}
	patch.Meta = t.dropNullMeta(patch.Meta)
	costBefore := t.client.sentBytes + t.renderedBytes
	t.sendConvertedToolCall(s, patch, isNew)
	if patch.Content.IsZero() {
		return
	}
	delete(s.content.unsentBytes, id)
	delete(s.content.sentBytes, id)
	// An item that is dropped in conversion also has a cost.
	const itemCost = 32
	if cost := max(t.client.sentBytes+t.renderedBytes-costBefore, itemCost*len(storedCall.Content)); cost > maxImmediateContentBytes {
		setMapEntry(&s.content.sentBytes, id, cost)
	}
	if t.usesTerminalMeta {
		for _, terminalID := range listTerminals(storedCall.Content) {
			t.sendTerminalMeta(s, terminalID)
		}
	}
}

func (t *v2AgentTranslator) sendConvertedToolCall(s *v2AgentSession, patch acpv2.ToolCallUpdate, isNew bool) {
	content := t.convertToolContent(s, patch.ToolCallID, patch.Content)
	if t.usesTerminalMeta {
		if meta := t.addTerminalInfo(s, patch.Meta.Or(nil), patch.Content.Or(nil)); meta != nil {
			patch.Meta = acpjson.Set(meta)
		}
	}
	patch.Content = acpjson.Patch[[]acpv2.ToolCallContent]{}
	if isNew {
		call, _ := t.converter.ToolCallUpdateToV1ToolCall(patch) // patch has the required title
		call.Content = content
		t.sendUpdate(s, (*acpv1.SessionUpdateToolCall)(&call))
	} else {
		update, _ := t.converter.ToolCallUpdateToV1(patch)
		update.Content = content
		t.sendUpdate(s, (*acpv1.SessionUpdateToolCallUpdate)(&update))
	}
}

// convertToolContent returns nil for absent content. callID is as for convertTerminal.
func (t *v2AgentTranslator) convertToolContent(s *v2AgentSession, callID acpv2.ToolCallID, content acpjson.Patch[[]acpv2.ToolCallContent]) []acpv1.ToolCallContent {
	if content.IsZero() {
		return nil
	}
	converted := make([]acpv1.ToolCallContent, 0, len(content.Or(nil)))
	for _, item := range content.Or(nil) {
		switch item := item.(type) {
		case *acpv2.ToolCallContentTerminal:
			converted = append(converted, t.convertTerminal(s, callID, item))
		case *acpv2.ToolCallContentDiff:
			converted = append(converted, convertPatch(&t.converter, item)...)
		default:
			if out, ok := t.converter.ToolCallContentToV1(item); ok {
				converted = append(converted, out)
			}
		}
	}
	return converted
}

func (t *v2AgentTranslator) handleToolContentChunk(s *v2AgentSession, chunk *acpv2.SessionUpdateToolCallContentChunk) {
	if chunk.Meta != nil {
		t.converter.Lose(convert.LossMetaDropped, "ToolCallContentChunk._meta")
	}
	t.appendToolContent(s, chunk.ToolCallID, chunk.Content)
}

func (t *v2AgentTranslator) appendToolContent(s *v2AgentSession, id acpv2.ToolCallID, item acpv2.ToolCallContent) {
	size := len(encodeJSON(item))
	storedCall := s.ToolCall(id)
	if sentBytes := s.content.sentBytes[id]; storedCall != nil && sentBytes+sentBytes/4+size > t.opts.MaxMessageSize/8*7 {
		// One message could not hold the content with this item.
		t.flushToolCall(s, id)
		s.recordEvictedCall(storedCall)
		s.Remove(storedCall)
	}
	switch evicted := s.evictedCalls[id]; {
	case evicted != nil && !evicted.hasContent:
		t.appendContinuationContent(s, evicted, item)
	case storedCall == nil:
		t.handleToolCallUpdate(s, acpv2.ToolCallUpdate{ToolCallID: id, Content: acpjson.Set([]acpv2.ToolCallContent{item})})
	default:
		s.applyUpdate(t.bridge, &acpv2.SessionUpdateToolCallContentChunk{ToolCallID: id, Content: item})
		if _, isTerminal := item.(*acpv2.ToolCallContentTerminal); isTerminal {
			size = fullReplacementBytes
		}
		t.markContentChanged(s, id, size)
	}
}

func (t *v2AgentTranslator) markContentChanged(s *v2AgentSession, id acpv2.ToolCallID, changedBytes int) {
	content := &s.content
	setMapEntry(&content.unsentBytes, id, min(content.unsentBytes[id], fullReplacementBytes-changedBytes)+changedBytes)
	switch {
	case content.unsentBytes[id] >= content.sentBytes[id]/4:
		t.flushToolCall(s, id)
	case content.stopTimer == nil:
		// The delay grows with the content, so that slow input costs no more than a burst.
		const bytesPerDelay = 256 << 10
		content.stopTimer = t.scheduleEvent(contentDelay*time.Duration(1+content.sentBytes[id]/bytesPerDelay), func() {
			t.method, t.session = acpv2.MethodSessionUpdate, string(s.id)
			t.flushToolCalls(s)
		})
	}
}

func (t *v2AgentTranslator) flushToolCall(s *v2AgentSession, id acpv2.ToolCallID) {
	if _, isUnsent := s.content.unsentBytes[id]; !isUnsent {
		return
	}
	if stored, evicted := s.ToolCall(id), s.evictedCalls[id]; stored != nil && (evicted == nil || evicted.hasContent) {
		t.sendToolCall(s, acpv2.ToolCallUpdate{ToolCallID: id, Content: acpjson.Set(stored.Content)}, false)
	} else {
		t.converter.Lose(convert.LossStateEvicted, "ToolCallContent/terminal") // the terminal changed after its exit
	}
	delete(s.content.unsentBytes, id)
}

// flushToolCalls sends the deferred content of a session and of its subagents.
func (t *v2AgentTranslator) flushToolCalls(s *v2AgentSession) {
	if content := &s.content; content.stopTimer != nil {
		content.stopTimer()
		content.stopTimer = nil
	}
	for _, id := range slices.Sorted(maps.Keys(s.content.unsentBytes)) {
		t.flushToolCall(s, id)
	}
	for _, child := range s.children {
		t.flushToolCalls(child)
	}
}
