package acpclient

import (
	"context"
	"slices"

	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/acpv2/state"
)

// Permissions is a policy for permission requests. The zero value denies all.
//
// The agent states the kind of a tool call and when to request permission, so a policy is not
// a sandbox. Only Ask can select an option that the agent remembers.
type Permissions struct {
	// Allow and Deny list the tool kinds that are answered without Ask. Deny has priority.
	Allow, Deny []acpv2.ToolKind
	// Ask decides the other requests, and those that have no option to allow once. It
	// returns the id of an option; any other value dismisses the request. ctx ends when
	// the turn is cancelled or the agent withdraws the request. Calls can overlap.
	Ask func(ctx context.Context, request *PermissionRequest) acpv2.PermissionOptionID
}

// PermissionRequest is a request with the session's state for its subject.
type PermissionRequest struct {
	Session *Session
	// Params has the title, the subject and the options.
	Params *acpv2.RequestPermissionRequest
	// Kind is "execute" for a command, and "other" if the subject has no kind.
	Kind acpv2.ToolKind
	// ToolCall includes what earlier updates set. It is nil for other subjects.
	ToolCall *state.ToolCall
}

// FindOption returns the id of the first option of a kind, or "" if there is none.
func (r *PermissionRequest) FindOption(kind acpv2.PermissionOptionKind) acpv2.PermissionOptionID {
	for _, option := range r.Params.Options {
		if option.Kind == kind {
			return option.OptionID
		}
	}
	return ""
}

func (p *Permissions) selectOption(ctx context.Context, request *PermissionRequest) acpv2.PermissionOptionID {
	if !slices.Contains(p.Deny, request.Kind) {
		if id := request.FindOption(acpv2.PermissionOptionKindAllowOnce); id != "" && slices.Contains(p.Allow, request.Kind) {
			return id
		}
		if p.Ask != nil {
			return p.Ask(ctx, request)
		}
	}
	return request.FindOption(acpv2.PermissionOptionKindRejectOnce)
}

func (c *Client) handlePermissionRequest(ctx context.Context, _ *acpv2.AgentConn, params *acpv2.RequestPermissionRequest) (*acpv2.RequestPermissionResponse, error) {
	request := newPermissionRequest(c.getSession(params.SessionID), params)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	rootSession := request.Session.getRootSession()
	defer context.AfterFunc(rootSession.lifetime, cancel)()
	isCancelled := func() bool { return ctx.Err() != nil }
	if turn := rootSession.getCurrentTurn(); turn != nil {
		// Responding after session/cancel prevents the agent from treating it as a denial.
		defer context.AfterFunc(turn.cancelSent, cancel)()
		isCancelled = func() bool { return ctx.Err() != nil || turn.cancelRequested.Err() != nil }
	}
	if isCancelled() {
		return acpv2.PermissionCancelled(), nil
	}
	id := c.opts.Permissions.selectOption(ctx, request)
	isOffered := slices.ContainsFunc(params.Options, func(option acpv2.PermissionOption) bool { return option.OptionID == id })
	if id == "" || !isOffered || isCancelled() {
		return acpv2.PermissionCancelled(), nil
	}
	return acpv2.PermissionSelected(id), nil
}

func newPermissionRequest(session *Session, params *acpv2.RequestPermissionRequest) *PermissionRequest {
	session.client.updateMu.Lock()
	defer session.client.updateMu.Unlock()
	_ = session.store.Load().ApplySessionRequestPermission(params) // only terminal output can be invalid
	request := &PermissionRequest{Session: session, Params: params, Kind: acpv2.ToolKindOther}
	switch subject := params.Subject.(type) {
	case *acpv2.RequestPermissionSubjectToolCall:
		if request.ToolCall = session.GetState().ToolCall(subject.ToolCall.ToolCallID); request.ToolCall != nil {
			request.Kind = request.ToolCall.Kind
		}
	case *acpv2.RequestPermissionSubjectCommand:
		request.Kind = acpv2.ToolKindExecute
	default:
	}
	return request
}
