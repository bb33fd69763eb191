package adapter

import (
	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
)

func (t *v1AgentTranslator) handleDelete(c *call, request *acpv2.DeleteSessionRequest) {
	params, _ := t.converter.DeleteSessionRequestToV1(*request)
	if rejection := t.agent.checkCapabilities(acpv1.MethodSessionDelete, &params); rejection != nil {
		c.sendError(rejection)
		return
	}
	t.closeSession(c, &acpv1.CloseSessionRequest{SessionID: params.SessionID}, func(acpjson.Raw) {
		t.agent.sendRequest(c, acpv1.MethodSessionDelete, &params, func(result acpjson.Raw, failure *acp.Error) {
			if failure != nil && failure.Code == acp.CodeResourceNotFound {
				failure = nil
			}
			if s := t.sessions.byID[request.SessionID]; s != nil && failure == nil {
				// A closed session without state remains in the table, so that late updates are dropped.
				*s = v1AgentSession{id: s.id, journal: newJournal(), isClosed: true, hasPendingPrompt: s.hasPendingPrompt}
			}
			c.sendResponse(result, failure)
		})
	})
}

func (t *v2AgentTranslator) handleDelete(c *call, request *acpv1.DeleteSessionRequest) {
	params, _ := t.converter.DeleteSessionRequestToV2(*request)
	t.endSession(c, acpv2.MethodSessionDelete, &params, params.SessionID)
}
