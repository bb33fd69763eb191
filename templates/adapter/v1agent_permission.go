package adapter

import (
	"cmp"
	"slices"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/convert"
)

// userRequest is a pending permission request or elicitation of the agent.
type userRequest struct {
	session  *v1AgentSession
	turn     *v1AgentTurn // nil outside a turn
	call     *call
	outgoing *outgoingRequest
	// cancelledResult is its result if the turn is cancelled.
	cancelledResult string
}

const permissionCancelled = `{"outcome":{"outcome":"cancelled"}}`

// sendUserRequest calls send, and reports requires_action until send calls done. A
// subagent's requests belong to the turn of its root session.
func (t *v1AgentTranslator) sendUserRequest(s *v1AgentSession, c *call, cancelledResult string, send func(done func()) *outgoingRequest) {
	root := s.getRoot()
	request := &userRequest{session: s, turn: root.turn, call: c, cancelledResult: cancelledResult}
	if s.isInClosedTree() || request.turn != nil && request.turn.isCancelled {
		c.sendRawResult(acpjson.Raw(cancelledResult))
		return
	}
	if request.outgoing = send(func() { t.removeUserRequest(request) }); request.outgoing == nil {
		return // the request failed without being sent
	}
	if t.userRequests = append(t.userRequests, request); request.turn == nil {
		return
	}
	if request.turn.userRequestCount++; request.turn.userRequestCount == 1 {
		t.publishUpdate(root, &acpv2.SessionUpdateStateUpdate{State: new(acpv2.StateUpdateRequiresAction)})
	}
}

func (t *v1AgentTranslator) removeUserRequest(request *userRequest) {
	i := slices.Index(t.userRequests, request)
	if i < 0 {
		return
	}
	t.userRequests = slices.Delete(t.userRequests, i, i+1)
	if root, turn := request.session.getRoot(), request.turn; turn != nil && turn == root.turn && !turn.isCancelled {
		if turn.userRequestCount--; turn.userRequestCount == 0 {
			t.publishUpdate(root, acpv2.Running())
		}
	}
}

// cancelUserRequests responds to the pending requests of a cancelled turn. A v1 agent waits
// for those responses, and a v2 client sends them only after $/cancel_request.
func (t *v1AgentTranslator) cancelUserRequests(s *v1AgentSession) {
	for _, request := range slices.Clone(t.userRequests) {
		if request.turn != nil && request.turn == s.turn || request.session == s && s.parent != nil {
			request.outgoing.cancelAndIgnoreResponse()
			t.removeUserRequest(request)
			request.call.sendRawResult(acpjson.Raw(request.cancelledResult))
		}
	}
}

func (t *v1AgentTranslator) handlePermissionRequest(c *call, request *acpv1.RequestPermissionRequest) {
	s := t.sessions.getOrCreateSession(acpv2.SessionID(request.SessionID))
	params, ok := t.converter.RequestPermissionRequestToV2(*request)
	if !c.checkConversion(ok) {
		return
	}
	// Some agents use one id for all requests. Each then describes its call in full.
	subject := request.ToolCall
	startsCall := subject.Title != nil || subject.Content != nil || !acp.IsAbsent(subject.RawInput)
	toolCall, record := t.convertToolCallUpdate(s, subject, startsCall)
	s.recordUpdate(t.bridge, (*acpv2.SessionUpdateToolCallUpdate)(&toolCall))
	params.Subject = &acpv2.RequestPermissionSubjectToolCall{ToolCall: toolCall}
	params.Title = cmp.Or(record.title, "Allow this tool call?")
	t.sessions.enforceLimits(s, c.size)
	t.sendUserRequest(s, c, permissionCancelled, func(done func()) *outgoingRequest {
		return t.client.sendRequest(c, acpv2.MethodSessionRequestPermission, &params, wrapResultHandler(t.bridge, func(result *acpv2.RequestPermissionResponse, failure *acp.Error) {
			if done(); failure != nil {
				c.sendError(failure)
				return
			}
			c.sendResult(t.convertOutcome(c, result, request.Options))
		}))
	})
}

// convertOutcome converts a dismissal to a rejection, since v1 interprets "cancelled" as the
// end of the turn.
func (t *v1AgentTranslator) convertOutcome(c *call, result *acpv2.RequestPermissionResponse, options []acpv1.PermissionOption) *acpv1.RequestPermissionResponse {
	if _, isSelected := result.Outcome.(*acpv2.RequestPermissionOutcomeSelected); isSelected {
		if out, ok := t.converter.RequestPermissionResponseToV1(*result); ok {
			return &out
		}
	}
	out := acpv1.PermissionCancelled()
	isRejection := func(option acpv1.PermissionOption) bool { return option.Kind == acpv1.PermissionOptionKindRejectOnce }
	if !c.isCancelled {
		t.converter.Lose(convert.LossPermissionDismissed, "RequestPermissionOutcome/"+truncateName(result.Outcome.WireTag()))
		if i := slices.IndexFunc(options, isRejection); i >= 0 {
			out = acpv1.PermissionSelected(options[i].OptionID)
		}
	}
	out.Meta = result.Meta
	return out
}
