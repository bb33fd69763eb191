package adapter

import (
	"slices"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/convert"
)

// permissionRequest is a v2 request that a v1 client receives as a request for a tool call.
type permissionRequest struct {
	*v2AgentTranslator
	session *v2AgentSession
	request *call
	// toolCall is the subject of the v1 request.
	toolCall acpv2.ToolCallUpdate
	// isSynthetic is true if toolCall exists only for this request.
	isSynthetic bool
	// hasSubject is true if an approval starts work, whose outcome is unknown.
	hasSubject bool
	// isRestored is true once the client's tool call no longer shows the request.
	isRestored bool
}

func (t *v2AgentTranslator) handlePermissionRequest(c *call, request *acpv2.RequestPermissionRequest) {
	s := t.sessions.getOrCreateSession(request.SessionID)
	t.flushReplay(s.getRoot())
	params, _ := t.converter.RequestPermissionRequestToV1(*request)
	if len(params.Options) == 0 {
		c.sendRawResult(acpjson.Raw(permissionCancelled))
		return
	}
	permission := &permissionRequest{v2AgentTranslator: t, session: s, request: c, hasSubject: request.Subject != nil}
	permission.buildToolCall(request)
	params.ToolCall = permission.convertToolCall()
	if t.isHiddenSession(s) {
		params.SessionID = acpv1.SessionID(s.getRoot().id)
	}
	t.permissions = append(t.permissions, permission)
	t.client.sendRequest(c, acpv1.MethodSessionRequestPermission, &params, wrapResultHandler(t.bridge, func(result *acpv1.RequestPermissionResponse, failure *acp.Error) {
		t.permissions = slices.DeleteFunc(t.permissions, func(otherPermission *permissionRequest) bool { return otherPermission == permission })
		if permission.restoreToolCall(failure == nil && isPermissionGranted(result, params.Options)); failure != nil {
			c.sendError(failure)
			return
		}
		out, ok := t.converter.RequestPermissionResponseToV2(*result)
		if !ok {
			out = *acpv2.PermissionCancelled()
		}
		c.sendResult(&out)
	}))
	t.sessions.enforceLimits(s, c.size)
}

func isPermissionGranted(result *acpv1.RequestPermissionResponse, options []acpv1.PermissionOption) bool {
	selected, ok := result.Outcome.(*acpv1.RequestPermissionOutcomeSelected)
	return ok && slices.ContainsFunc(options, func(option acpv1.PermissionOption) bool {
		return option.OptionID == selected.OptionID && (option.Kind == acpv1.PermissionOptionKindAllowOnce || option.Kind == acpv1.PermissionOptionKindAllowAlways)
	})
}

func (t *v2AgentTranslator) hasPendingPermissionRequest(s *v2AgentSession, id acpv2.ToolCallID) bool {
	return slices.ContainsFunc(t.permissions, func(permission *permissionRequest) bool {
		return permission.session == s && permission.toolCall.ToolCallID == id
	})
}

// buildToolCall builds the whole call from the subject, since many clients show the
// request's copy and not their stored tool call.
func (p *permissionRequest) buildToolCall(request *acpv2.RequestPermissionRequest) {
	s := p.session
	var patch *acpv2.ToolCallUpdate
	command, isCommand := request.Subject.(*acpv2.RequestPermissionSubjectCommand)
	if subject, ok := request.Subject.(*acpv2.RequestPermissionSubjectToolCall); ok {
		patch = new(subject.ToolCall)
	} else if isCommand && command.ToolCallID != nil {
		patch = &acpv2.ToolCallUpdate{ToolCallID: *command.ToolCallID}
	} else if !isCommand && request.Subject != nil {
		p.converter.Lose(convert.LossUnsupported, "RequestPermissionSubject/"+truncateName(request.Subject.WireTag()))
	}
	if patch != nil {
		if !isEmptyPatch(patch) || s.ToolCall(patch.ToolCallID) == nil {
			p.handleToolCallUpdate(s, *patch)
		}
		if merged, ok := s.ToolCall(patch.ToolCallID).Update().(*acpv2.SessionUpdateToolCallUpdate); ok {
			p.toolCall = acpv2.ToolCallUpdate(*merged)
			p.toolCall.Capabilities = acpjson.Patch[acpv2.ToolCallCapabilities]{}
		}
	}
	p.flushToolCalls(s)
	// The fields that the request overwrites could not be restored in an evicted call.
	if p.isSynthetic = patch == nil || s.evictedCalls[patch.ToolCallID] != nil; p.isSynthetic {
		p.toolCall.ToolCallID, p.toolCall.Status = acpv2.ToolCallID(p.ids.generateID()), acpjson.Patch[acpv2.ToolCallStatus]{}
	}
	p.toolCall.Title = acpjson.Set(request.Title)
	content := p.toolCall.Content.Or(nil)
	if request.Description != nil {
		content = append(content, acpv2.ToolText(*request.Description))
	}
	if isCommand {
		// The command must be visible, and not all clients show raw input.
		content = append(content, acpv2.ToolText(formatCodeBlock("sh", command.Command)))
		p.toolCall.Kind = acpjson.Set(acpv2.ToolKindExecute)
		p.toolCall.RawInput = acpjson.Set(encodeObject(acpjson.Object{"command": encodeString(command.Command), "cwd": encodeString(string(command.Cwd))}))
	}
	if content != nil {
		p.toolCall.Content = acpjson.Set(content)
	}
}

// convertToolCall returns the call for the v1 request, and sends tool_call if the call is synthetic.
func (p *permissionRequest) convertToolCall() acpv1.ToolCallUpdate {
	patch, content := p.toolCall, p.convertToolContent(p.session, "", p.toolCall.Content)
	patch.Content = acpjson.Patch[[]acpv2.ToolCallContent]{}
	converted, _ := p.converter.ToolCallUpdateToV1(patch)
	converted.Content = content
	p.client.filterPayload(&acpv1.SessionNotification{Update: (*acpv1.SessionUpdateToolCallUpdate)(&converted)})
	if p.isSynthetic {
		syntheticCall, _ := p.converter.ToolCallUpdateToV1ToolCall(patch)
		syntheticCall.Content = converted.Content
		p.sendUpdate(p.session, (*acpv1.SessionUpdateToolCall)(&syntheticCall))
	}
	converted.ToolCallID = acpv1.ToolCallID(p.getClientID(p.session, string(patch.ToolCallID)))
	return converted
}

// restoreCancelledPermissions does not wait for the responses to a turn's cancelled
// requests, which can arrive after the turn's result.
func (t *v2AgentTranslator) restoreCancelledPermissions(s *v2AgentSession) {
	for _, permission := range t.permissions {
		if permission.session.getRoot() == s && (s.turn.isCancelled || permission.request.isCancelled) {
			permission.restoreToolCall(false)
		}
	}
}

// restoreToolCall reverts the fields that the request has overwritten in the client's
// tool call, or sends the outcome of a synthetic call.
func (p *permissionRequest) restoreToolCall(isApproved bool) {
	if p.isRestored && (!p.isSynthetic || !isApproved) {
		return
	}
	p.isRestored = true
	if p.isSynthetic {
		p.sendOutcome(isApproved)
		return
	}
	storedCall := p.session.ToolCall(p.toolCall.ToolCallID)
	if storedCall == nil || p.sessions.byID[p.session.id] != p.session {
		return
	}
	patch := acpv2.ToolCallUpdate{ToolCallID: storedCall.ToolCallID}
	if p.toolCall.Title.Or("") != getToolCallTitle(storedCall) {
		patch.Title = acpjson.Set(getToolCallTitle(storedCall))
	}
	if p.toolCall.Kind.Or("") != storedCall.Kind {
		patch.Kind = acpjson.Set(storedCall.Kind)
	}
	if !p.toolCall.Content.IsZero() && !slices.Equal(p.toolCall.Content.Or(nil), storedCall.Content) {
		patch.Content = acpjson.Set(storedCall.Content)
	}
	if storedCall.RawInput != nil && !slices.Equal(p.toolCall.RawInput.Or(nil), storedCall.RawInput) {
		patch.RawInput = acpjson.Set(storedCall.RawInput)
	}
	if !isEmptyPatch(&patch) {
		p.sendToolCall(p.session, patch, false)
	}
}

func (p *permissionRequest) sendOutcome(isApproved bool) {
	update := &acpv1.SessionUpdateToolCallUpdate{ToolCallID: acpv1.ToolCallID(p.toolCall.ToolCallID)}
	switch {
	case !isApproved:
		update.Status = new(acpv1.ToolCallStatusFailed)
	case p.hasSubject:
		// The agent reports the outcome separately, so the status cannot be "completed".
		update.Title, update.Status = new("Approved: "+p.toolCall.Title.Or("")), new(acpv1.ToolCallStatusPending)
	default:
		update.Status = new(acpv1.ToolCallStatusCompleted)
	}
	p.sendUpdate(p.session, update)
}
