package adapter

import (
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/convert"
)

// mainPlanID is the id that v2 assigns to the single plan of v1.
const mainPlanID = "main"

func (t *v1AgentTranslator) handlePlan(s *v1AgentSession, update *acpv1.SessionUpdatePlan) {
	t.convertAndPublishUpdate(s, &acpv1.SessionUpdatePlanUpdate{Plan: &acpv1.PlanUpdateContentItems{PlanID: mainPlanID, Entries: update.Entries}, Meta: update.Meta})
}

// handlePlanUpdate translates the update or the removal of a plan.
func (t *v2AgentTranslator) handlePlanUpdate(s *v2AgentSession, update acpv2.SessionUpdate) {
	s.applyUpdate(t.bridge, update)
	if t.client.hasCapability(acpv1.ClientCapPlan) {
		t.convertAndSendUpdate(s, update)
	} else {
		t.sendSinglePlan(s, update)
	}
}

// sendSinglePlan sends the latest plan of items to a client that supports a single plan.
func (t *v2AgentTranslator) sendSinglePlan(s *v2AgentSession, update acpv2.SessionUpdate) {
	converted, _ := t.converter.SessionUpdateToV1(update)
	var id acpv2.PlanID
	switch converted := converted.(type) {
	case *acpv1.SessionUpdatePlanRemoved:
		id = acpv2.PlanID(converted.PlanID)
	case *acpv1.SessionUpdatePlanUpdate:
		items, ok := converted.Plan.(*acpv1.PlanUpdateContentItems)
		if !ok || s.displayedPlanID != nil && *s.displayedPlanID != acpv2.PlanID(items.PlanID) {
			t.converter.Lose(convert.LossPlanSimplified, "PlanUpdateContent/"+converted.Plan.WireTag())
		}
		if ok {
			s.displayedPlanID = new(acpv2.PlanID(items.PlanID))
			t.sendUpdate(s, &acpv1.SessionUpdatePlan{Entries: items.Entries, Meta: converted.Meta})
			return
		}
	default:
	}
	// The displayed plan was removed or no longer has items.
	if s.displayedPlanID != nil && (*s.displayedPlanID == id || !hasPlanItems(s, *s.displayedPlanID)) {
		s.displayedPlanID = nil
		t.sendUpdate(s, new(acpv1.SessionUpdatePlan))
	}
}

func hasPlanItems(s *v2AgentSession, id acpv2.PlanID) bool {
	plan := s.Plan(id)
	if plan == nil {
		return false
	}
	_, ok := plan.Plan.(*acpv2.PlanUpdateContentItems)
	return ok
}
