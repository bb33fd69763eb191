package adapter

import (
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/acpv2/state"
	"github.com/acpgen/acpgen/generated/convert"
)

// byteBudget tracks an upper bound of a size, and schedules measurements of the
// actual size so that their total cost stays linear.
type byteBudget struct {
	sizeBytes     int // measuredBytes plus the size of the messages since the measurement
	measuredBytes int
}

func (b *byteBudget) isMeasurementDue(limit int) bool {
	minGrowth := limit / 4
	if b.measuredBytes > limit {
		minGrowth = b.measuredBytes // eviction could not reduce the size to limit
	}
	return b.sizeBytes > limit && b.sizeBytes-b.measuredBytes > minGrowth
}

func (b *byteBudget) setMeasuredSize(size int) { b.sizeBytes, b.measuredBytes = size, size }

// sessionState is the state of a session and its size.
type sessionState struct {
	*state.Session
	byteBudget
	drafts draftEntries
}

func newSessionState() sessionState { return sessionState{Session: new(state.Session)} }

func (m *sessionState) getState() *sessionState { return m }

func (m *sessionState) applyUpdate(b *bridge, update acpv2.SessionUpdate) {
	if unknownUpdate, ok := update.(*acpv2.SessionUpdateUnrecognized); ok {
		m.drafts.applyUpdate(unknownUpdate)
	} else if err := m.Apply(update); err != nil {
		b.converter.Lose(convert.LossInvalidValue, err.Error())
	}
}

// findStoredUpdate returns the entity of update as one update, or nil.
func (m *sessionState) findStoredUpdate(update acpv2.SessionUpdate) acpv2.SessionUpdate {
	if unknownUpdate, ok := update.(*acpv2.SessionUpdateUnrecognized); ok {
		if entry, _ := m.drafts.findEntry(unknownUpdate); entry != nil {
			return entry
		}
	} else if entry := m.EntryOf(update); entry != nil {
		return entry.Update()
	}
	return nil
}

// measureSize updates sizeBytes and returns it.
func (m *sessionState) measureSize() int {
	if m.sizeBytes != m.measuredBytes {
		var estimator sizeEstimator
		size := 0
		for _, entry := range m.Timeline() {
			size += estimator.estimateEntry(entry)
		}
		m.setMeasuredSize(size)
	}
	return m.sizeBytes
}

// evictEntries passes entries to evictEntry, oldest first, until sizeBytes is at most
// targetBytes. evictEntry returns false for an entry that must be kept.
func (m *sessionState) evictEntries(targetBytes int, evictEntry func(state.Entry) bool) (hasEvicted bool) {
	var estimator sizeEstimator
	size := m.measureSize()
	for _, entry := range m.Timeline() {
		if size <= targetBytes {
			break
		}
		if evictEntry(entry) {
			m.Remove(entry)
			size, hasEvicted = size-estimator.estimateEntry(entry), true
		}
	}
	m.setMeasuredSize(size)
	return hasEvicted
}

// sizeEstimator estimates the size of entries as JSON.
type sizeEstimator struct{ buffer []byte }

func (s *sizeEstimator) estimateValue(v acpjson.Encoder) int {
	s.buffer, _ = acpjson.Append(s.buffer[:0], v) // encoding a decoded value cannot fail
	return len(s.buffer)
}

// estimateEntry counts text and terminal output without encoding them, since they are
// most of a session.
func (s *sizeEstimator) estimateEntry(entry state.Entry) int {
	const entryBytes, itemBytes = 64, 32
	size := entryBytes
	switch entry := entry.(type) {
	case *state.UserMessage:
		return size + s.estimateBlocks(entry.Content...) + s.estimateValue(objectEncoder(entry.Meta))
	case *state.AgentMessage:
		return size + s.estimateBlocks(entry.Content...) + s.estimateValue(objectEncoder(entry.Meta))
	case *state.AgentThought:
		return size + s.estimateBlocks(entry.Content...) + s.estimateValue(objectEncoder(entry.Meta))
	case *state.Terminal:
		return size + len(entry.Command) + len(entry.OutputData) + s.estimateValue(objectEncoder(entry.Meta))
	case *state.ToolCall:
		for _, item := range entry.Content {
			if content, ok := item.(*acpv2.ToolCallContentContent); ok && len(content.Meta)+len(content.UnknownMembers) == 0 {
				size += itemBytes + s.estimateBlocks(content.Content)
			} else {
				size += s.estimateValue(item)
			}
		}
		otherFields := *entry
		otherFields.Content, otherFields.RawInput, otherFields.RawOutput = nil, nil, nil
		return size + len(entry.RawInput) + len(entry.RawOutput) + s.estimateValue(otherFields.Update())
	default:
		if update := entry.Update(); update != nil {
			size += s.estimateValue(update)
		}
		return size
	}
}

func (s *sizeEstimator) estimateBlocks(content ...acpv2.ContentBlock) (size int) {
	for _, block := range content {
		if text, ok := block.(*acpv2.ContentBlockText); ok && text.Annotations == nil && len(text.Meta)+len(text.UnknownMembers) == 0 {
			size += len(`{"type":"text","text":""},`) + len(text.Text)
		} else {
			size += s.estimateValue(block)
		}
	}
	return size
}

// isPatchTarget reports whether later updates of an entry are translated from its
// stored value at any time, so that it cannot be evicted.
func isPatchTarget(entry state.Entry) bool {
	switch entry.(type) {
	case *state.Plan, *state.Subagent, *state.Compaction:
		return true
	default:
		return false
	}
}

func isFinalStatus(status acpv2.ToolCallStatus) bool {
	return status == acpv2.ToolCallStatusCompleted || status == acpv2.ToolCallStatusFailed || status == acpv2.ToolCallStatusCancelled
}

// isHistoryUpdate reports whether an update belongs in a replay.
func isHistoryUpdate(update acpv2.SessionUpdate) bool {
	switch update.(type) {
	case *acpv2.SessionUpdateStateUpdate, *acpv2.SessionUpdateReplayComplete, *acpv2.SessionUpdateAvailableCommandsUpdate,
		*acpv2.SessionUpdateConfigOptionUpdate, *acpv2.SessionUpdateSessionInfoUpdate, *acpv2.SessionUpdateUsageUpdate,
		*acpv2.SessionUpdateNotice:
		return false
	default:
		draft := findDraftUpdate(update.WireTag())
		return draft == nil || draft.ID != ""
	}
}
