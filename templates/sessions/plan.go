package sessions

import (
	"cmp"
	"context"
	"fmt"

	"github.com/acpgen/acpgen/generated/acpv2"
)

const planID = "main"

// SetPlan replaces the session's plan. An entry's status defaults to pending, and
// its priority to medium.
func (s *Session) SetPlan(ctx context.Context, entries ...acpv2.PlanEntry) error {
	entriesWithDefaults := make([]acpv2.PlanEntry, len(entries))
	for index, entry := range entries {
		entry.Status = cmp.Or(entry.Status, acpv2.PlanEntryStatusPending)
		entry.Priority = cmp.Or(entry.Priority, acpv2.PlanEntryPriorityMedium)
		if !entry.Status.Known() || !entry.Priority.Known() {
			return fmt.Errorf("plan entry %d has an unknown status %q or priority %q", index, entry.Status, entry.Priority)
		}
		entriesWithDefaults[index] = entry
	}
	return s.Update(ctx, &acpv2.SessionUpdatePlanUpdate{Plan: &acpv2.PlanUpdateContentItems{PlanID: planID, Entries: entriesWithDefaults}})
}
