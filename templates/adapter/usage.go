package adapter

import (
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/convert"
)

// handleUsageUpdate sends the merged usage, once it has the members that v1 requires.
func (t *v2AgentTranslator) handleUsageUpdate(s *v2AgentSession, update *acpv2.SessionUpdateUsageUpdate) {
	s.applyUpdate(t.bridge, update)
	usage := s.Usage()
	if usage == nil || usage.Used == nil || usage.Size == nil {
		if update.Used.IsNull() || update.Size.IsNull() {
			t.converter.Lose(convert.LossClearDropped, "UsageUpdate")
		}
		return
	}
	update.Used, update.Size = acpjson.Set(*usage.Used), acpjson.Set(*usage.Size)
	if usage.Cost != nil {
		update.Cost = acpjson.Set(*usage.Cost)
	}
	update.Meta = t.dropNullMeta(update.Meta)
	t.convertAndSendUpdate(s, update)
}
