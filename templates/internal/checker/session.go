package checker

import (
	"cmp"
	"slices"

	"github.com/acpgen/acpgen/templates/acp"
	"github.com/acpgen/acpgen/templates/acpjson"
	"github.com/acpgen/acpgen/templates/acprules"
)

// sessionState holds the sessions of a connection and their entities.
type sessionState struct {
	sessions  Cache[string, *session]
	toolCalls Cache[entityKey, toolCall]
	// terminals holds whether each terminal is still valid.
	terminals Cache[entityKey, bool]
	// userMessages holds the IDs that updates have echoed.
	userMessages Cache[entityKey, struct{}]
	// promptMessages holds the IDs that responses to prompts have returned.
	promptMessages Cache[entityKey, struct{}]
	// messagesByKey holds the message ID of each idempotency key.
	messagesByKey Cache[entityKey, string]
	// deferred holds the violations that a later message can still resolve.
	deferred Cache[deferredKey, deferredFinding]
}

type entityKey struct{ sessionID, id string }

type deferredKey struct {
	rule *acprules.Rule
	entityKey
}

// deferredFinding is a violation once its session is idle after turnCount turns or more.
type deferredFinding struct {
	Finding
	session   *session
	turnCount int
}

type session struct {
	id                        string
	isOpen, isClosed, isChild bool
	// isComplete is true if the checker has observed the session since its creation.
	isComplete bool
	// resume is the pending session/load or session/resume, or nil.
	resume *request
	// replayCount is the number of requests that replayed its history.
	replayCount int
	// The numbers of pending requests. permissionCount excludes withdrawn ones.
	clientRequestCount, promptCount, permissionCount int

	// cancelCount is the number of session/cancel notifications during a turn.
	cancelCount int
	// isCancelled is true if the client has cancelled the current turn, and
	// hasReadCancel that the agent is known to have received that.
	isCancelled, hasReadCancel bool

	// In v2, the state of foreground work and how often it has started.
	isWorking bool
	turnCount int
}

func (c *Checker) getSession(id string) *session {
	s, ok := c.sessions.Get(id)
	if !ok {
		// An evicted session may be open.
		s = &session{id: id, isOpen: c.sessions.HasEvicted()}
		c.sessions.Put(id, s)
	}
	return s
}

func (r *request) getRole() acp.Role { return acpjson.Deref(r.method).Role }

func (r *request) isCreation() bool {
	return r.getRole() == acp.RoleNewSession || r.Method == "session/fork"
}

func (r *request) isResume() bool { return r.Method == "session/resume" || r.Method == "session/load" }

func (c *Checker) trackCall(r *request, isRequest bool) {
	switch role := r.getRole(); {
	case role == acp.RoleInitialize:
	case role == acp.RoleCancelRequest:
		c.withdrawRequest(requestKey{r.From, acp.IDKey(r.params.RequestID)})
	case role == acp.RoleCancel:
		if s := c.getSession(r.SessionID); s.isWorking || !c.isV2() && s.promptCount > 0 {
			s.isCancelled = true
			s.cancelCount++
		}
	case r.From == acp.SideClient && isRequest:
		c.trackClientRequest(r)
	case r.From == acp.SideAgent && r.SessionID != "":
		c.trackAgentCall(r)
	}
}

func (c *Checker) withdrawRequest(key requestKey) {
	target, isPending := c.pending.Get(key)
	if !isPending || target.isWithdrawn {
		return
	}
	if target.isWithdrawn = true; target.getRole() == acp.RolePermission {
		s := c.getSession(target.SessionID)
		s.permissionCount--
		s.hasReadCancel = s.hasReadCancel || s.isCancelled && c.isV2()
	}
}

func (c *Checker) trackClientRequest(r *request) {
	c.hasStarted = true
	s := c.getSession(r.SessionID)
	s.clientRequestCount++
	r.turnCount = s.turnCount
	switch {
	case r.isCreation():
		c.pendingCreateCount++
	case r.isResume():
		s.resume = r
		s.replayCount++
	case r.getRole() == acp.RolePrompt:
		if s.promptCount++; !s.isOpen && s.resume == nil && c.pendingCreateCount == 0 {
			c.requireRejection(r, acprules.RejectUnknownSession)
		}
	}
}

func (c *Checker) trackAgentCall(r *request) {
	s := c.getSession(r.SessionID)
	// Updates may precede the response that names their session, and a request such as
	// session/set_title may cause updates for an inactive one.
	switch {
	case s.isOpen || s.clientRequestCount > 0:
	case s.isClosed:
		c.reportViolation(acprules.SessionClosed, "the session %q is not open: it was closed", s.id)
	case c.pendingCreateCount == 0:
		c.reportViolation(acprules.SessionKnown, "the session %q is not open", s.id)
	}
	switch r.getRole() {
	case acp.RoleUpdate:
		c.trackUpdate(s, &r.params.Update)
	case acp.RolePermission:
		s.permissionCount++
		r.cancelCount = s.cancelCount
		for _, call := range []*Update{&r.params.ToolCall, &r.params.Subject.ToolCall} {
			if call.ToolCallID != "" {
				c.trackToolCall(s, call)
			}
		}
	default:
		if r.params.TerminalID != "" && !c.isV2() {
			c.checkTerminalReference(s, r.params.TerminalID)
		}
		if r.Method == "terminal/release" {
			c.terminals.Put(entityKey{s.id, r.params.TerminalID}, false)
		}
	}
}

func (c *Checker) trackResponse(r *request, result *Payload, failure *acp.Error) {
	s := c.getSession(r.SessionID)
	if r.From == acp.SideAgent {
		c.trackClientResponse(s, r, result, failure)
		return
	}
	if r.getRole() == acp.RoleInitialize || r.method == nil && !acprules.IsDraftMethod(r.Method) {
		return // trackClientRequest did not count it
	}
	s.clientRequestCount--
	switch {
	case r.isCreation():
		if c.pendingCreateCount--; failure == nil {
			c.openNewSession(result.SessionID, r)
		}
	case r.isResume():
		if s.resume = nil; failure == nil {
			c.completeResume(s, r)
		}
	case r.getRole() == acp.RolePrompt:
		if s.promptCount--; !c.isV2() {
			c.endV1Turn(s, r, result, failure)
		} else if failure == nil {
			c.acceptV2Prompt(s, r, result.MessageID)
		}
	case r.getRole() == acp.RoleClose && failure == nil:
		if s.isOpen, s.isClosed = false, true; s.isWorking {
			c.reportViolation(acprules.CloseEndsWork, "the session closes before its work is reported as idle")
		}
	}
}

func (c *Checker) trackClientResponse(s *session, r *request, result *Payload, failure *acp.Error) {
	if r.Method == "terminal/create" && failure == nil {
		c.terminals.Put(entityKey{s.id, result.TerminalID}, true)
	}
	if r.getRole() != acp.RolePermission {
		return
	}
	if !r.isWithdrawn {
		s.permissionCount--
		s.hasReadCancel = s.hasReadCancel || s.isCancelled
	}
	isSelected := func(option Item) bool { return option.OptionID == result.Outcome.OptionID }
	switch {
	case result.Outcome.Outcome != "selected":
	case !slices.ContainsFunc(r.params.Options, isSelected):
		c.reportViolation(acprules.PermissionOptionOffered, "the option %q was not offered", result.Outcome.OptionID)
	case s.cancelCount > r.cancelCount && !r.isWithdrawn:
		c.reportViolation(acprules.PermissionCancelled, "the outcome is selected, although the client had cancelled the turn")
	}
}

func (c *Checker) openNewSession(id string, r *request) {
	s, isKnown := c.sessions.Get(id)
	if isKnown && (s.isOpen && !c.sessions.HasEvicted() || s.isComplete) {
		c.reportViolation(acprules.SessionIDUnique, "the session id %q is in use", id)
	}
	s = c.getSession(id)
	s.isOpen, s.isComplete = true, r.getRole() == acp.RoleNewSession
}

func (c *Checker) completeResume(s *session, r *request) {
	switch s.isOpen = true; {
	case r.params.ReplayFrom != nil && !r.hasReplayMarker:
		c.reportViolation(acprules.ReplayComplete, "the replay has no replay_complete")
	case !r.hasState:
		c.reportViolation(acprules.ResumeState, "no state_update precedes the response")
	}
}

// deferViolation holds a violation by the current message until s is idle after turnCount turns.
func (c *Checker) deferViolation(rule *acprules.Rule, s *session, id string, turnCount int, format string) {
	finding := c.newFinding(rule, format, id)
	finding.Line = TruncateLine(finding.Line)
	c.deferred.Put(deferredKey{rule, entityKey{s.id, id}}, deferredFinding{finding, s, turnCount})
}

// ListDeferredFindings returns, by position, the violations that hold if no further message arrives.
func (c *Checker) ListDeferredFindings() (findings []Finding) {
	for _, deferred := range c.deferred.ListValues() {
		if s := deferred.session; s.turnCount >= deferred.turnCount && !s.isWorking {
			findings = append(findings, deferred.Finding)
		}
	}
	slices.SortFunc(findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.Position, b.Position), cmp.Compare(a.Reason, b.Reason))
	})
	return findings
}
