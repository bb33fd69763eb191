package adapter

import (
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv2"
)

// handleCompactionUpdate adds the stored status, which v1 requires in every update.
func (t *v2AgentTranslator) handleCompactionUpdate(s *v2AgentSession, update *acpv2.SessionUpdateCompactionUpdate) {
	s.applyUpdate(t.bridge, update)
	if stored := s.Compaction(update.CompactionID); stored != nil {
		update.Status = acpjson.Set(stored.Status)
	}
	t.sendMergedUpdate(s, update)
}

// handleCompactionChunk first creates an unknown compaction, since a v1 chunk cannot create one.
func (t *v2AgentTranslator) handleCompactionChunk(s *v2AgentSession, chunk *acpv2.SessionUpdateCompactionSummaryChunk) {
	if s.Compaction(chunk.CompactionID) == nil {
		t.handleCompactionUpdate(s, &acpv2.SessionUpdateCompactionUpdate{CompactionID: chunk.CompactionID})
	}
	t.convertAndSendUpdate(s, chunk)
}
