package sessions

import (
	"context"

	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv2"
)

// ReportUsage reports how many tokens of the model's context window are in use.
// A contextWindowSize of 0 is not reported, and a v1 client then gets no update.
func (s *Session) ReportUsage(ctx context.Context, usedTokens, contextWindowSize uint64) error {
	return s.Update(ctx, &acpv2.SessionUpdateUsageUpdate{Used: acpjson.Set(usedTokens), Size: setUnlessZero(contextWindowSize)})
}
