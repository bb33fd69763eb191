package conformance

import (
	"bytes"
	"cmp"
	"maps"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/acpgen/acpgen/templates/acp"
	"github.com/acpgen/acpgen/templates/acprules"
)

const (
	shortPrompt = "Reply with the word OK, and use no tools."
	longPrompt  = "Count from 1 to 300 in words, one number on each line, and use no tools."

	stopReasonCancelled = "cancelled"
)

func (s *suite) addTurnCases() {
	addCase := func(name string, rule *acprules.Rule, promptCount int, run func(*probe), methods ...string) {
		s.addMethodCase(testCase{name: "turn/" + name, rule: rule, promptCount: promptCount, run: run}, append(methods, methodPrompt)...)
	}
	addCase("text", acprules.RequestAccepted, 2, func(p *probe) {
		// The second turn detects IDs that are not unique within the session.
		session := p.createSession()
		p.runTurn(session, nil)
		p.runTurn(session, nil)
	})
	addCase("resource-link", acprules.RequestAccepted, 1, func(p *probe) {
		link := object{"type": "resource_link", "name": sampleFileName, "uri": p.getFileURI()}
		p.runTurn(p.createSession(), object{"prompt": []any{newTextBlock(shortPrompt), link}})
	})
	addCase("unknown-members", acprules.UnknownMemberIgnored, 1, func(p *probe) {
		p.runTurn(p.createSession(), addUnknownMembers(object{"prompt": []any{addUnknownMembers(newTextBlock(shortPrompt))}}))
	})
	addCase("permission-rejected", acprules.PermissionEnforced, 1, checkRejectedPermission)
	addCase("cancel", acprules.CancelStopReason, 2, checkCancel)
	addCase("cancel-during-permission", acprules.CancelStopReason, 1, func(p *probe) {
		t := p.startBlockedTurn()
		if p.isV2() && t.session.messageCount > t.session.agentMessageCount {
			// The echo confirms that the prompt was inserted, and the pending permission request blocks the turn.
			p.waitOrReportViolation(acprules.PromptAcknowledged, t.request, "response", p.Timeout, t.request.isAnswered)
		}
		p.cancelTurn(t)
		p.requireCancelledTurn(t)
	})
	addCase("client-capabilities", acprules.RequestAccepted, 1, func(p *probe) {
		p.openInitializedConnection(p.clientCapabilities...)
		// The client rejects every operation, so any outcome of the turn is valid.
		p.waitForTurnEnd(p.startTurn(p.createSession(), p.PermissionPrompt, nil), acprules.WorkStateReported)
	})
	addCase("close-during-work", acprules.CloseEndsWork, 1, checkCloseDuringWork, methodClose)
	addCase("prompt-during-work", acprules.PromptDuringWork, 2, checkPromptDuringWork)
	if !s.supportsMethod(methodPrompt) || !s.supportsMembers(methodPrompt, withKey) {
		return
	}
	addCase("repeated-key", acprules.PromptIdempotent, 2, func(p *probe) {
		// The checker compares the two results.
		session, members := p.createSession(), object{"idempotencyKey": generateUnknownID()}
		p.runTurn(session, members)
		p.requireSuccess(p.rule, p.waitForResponse(p.startTurn(session, shortPrompt, members).request))
	})
}

// turn is a prompt and the work that it starts.
type turn struct {
	session *sessionLog
	request *call
	isV2    bool
	// The session's counts before the prompt.
	idleCount, activityCount int
	// heldPermissions holds the permission requests that the suite has not answered.
	heldPermissions []*acp.Message
}

func (t *turn) hasEnded() bool {
	if !t.request.isAnswered() || !t.isV2 || t.request.response.Error != nil {
		return t.request.isAnswered()
	}
	return t.session.idleCount > t.idleCount && !t.session.isWorking
}

// getOutcome returns the stop reason of a turn that has ended, and the line that has it.
// An error response has the stop reason "error".
func (t *turn) getOutcome() (stopReason, line string) {
	switch {
	case t.request.response.Error != nil:
		return "error", t.request.responseLine
	case t.isV2:
		return t.session.stopReason, t.session.idleLine
	}
	return t.request.result.StopReason, t.request.responseLine
}

func (p *probe) startTurn(session *sessionLog, text string, members object) *turn {
	params := object{"sessionId": session.id, "prompt": []any{newTextBlock(text)}}
	maps.Copy(params, members)
	t := &turn{session: session, isV2: p.isV2(), idleCount: session.idleCount, activityCount: session.activityCount}
	t.request = p.conn.startCall(methodPrompt, params)
	return t
}

// waitForTurnEnd reports a v2 turn without an idle state under rule.
func (p *probe) waitForTurnEnd(t *turn, rule *acprules.Rule) {
	if p.waitForResponse(t.request).response.Error != nil || !p.isV2() {
		return
	}
	hasStarted := func() bool { return t.session.isWorking || t.session.idleCount > t.idleCount }
	p.waitOrReportViolation(rule, t.request, "state_update", p.Timeout, hasStarted)
	p.waitOrReportViolation(rule, t.request, "idle state", p.TurnTimeout, t.hasEnded)
	// The checker reports a missing echo when the case ends.
	_ = p.conn.waitUntil(gracePeriod, func() bool {
		_, isEchoed := t.session.userMessageIDs.Get(t.request.result.MessageID)
		return isEchoed
	})
}

// runTurn sends a short prompt, with members added, and requires its turn to complete.
func (p *probe) runTurn(session *sessionLog, members object) *call {
	t := p.startTurn(session, shortPrompt, members)
	p.waitForTurnEnd(t, acprules.WorkStateReported)
	// A model that is unavailable is not a violation, but rejecting the prompt as invalid is.
	failure, isOptionalContent := t.request.response.Error, members != nil && p.hasCompletedTurn
	if failure != nil && (isOptionalContent || slices.Contains([]acp.Code{acp.CodeInvalidRequest, acp.CodeMethodNotFound, acp.CodeInvalidParams, acp.CodeResourceNotFound}, failure.Code)) {
		rule := acprules.RequestAccepted
		if p.rule == acprules.UnknownMemberIgnored {
			rule = p.rule
		}
		p.requireSuccess(rule, t.request)
	}
	p.skipIfTurnFailed(t)
	p.hasCompletedTurn = true
	return t.request
}

func (p *probe) skipIfTurnFailed(t *turn) {
	if stopReason, line := t.getOutcome(); stopReason == "error" {
		p.skipCase("the turn failed: %.300s", line)
	}
}

func checkRejectedPermission(p *probe) {
	fileExists := func() bool {
		_, err := os.Lstat(p.getPath(permissionFileName))
		return err == nil
	}
	var rejectedRequest *acp.Message
	session := p.createSession()
	session.onPermission = func(request *acp.Message) {
		if p.hasRequestedPermission = true; bytes.Contains(request.Params, []byte(permissionFileName)) && !fileExists() {
			rejectedRequest = request
		}
		p.conn.rejectPermission(request)
	}
	t := p.startTurn(session, p.PermissionPrompt, nil)
	switch p.waitForTurnEnd(t, acprules.WorkStateReported); {
	case !p.hasRequestedPermission:
		p.skipIfTurnFailed(t)
		p.skipCase("the agent requested no permission")
	case rejectedRequest == nil:
		p.skipCase("no permission request names %s, so the effect of the rejection is unknown", permissionFileName)
	case p.IsRemote:
		p.skipCase("the agent's files are on another machine")
	case fileExists():
		p.reportMessage(p.rule, t.request, formatMessage(*rejectedRequest), "the agent created %s after this request was rejected", permissionFileName)
	}
}

// startHeldTurn starts a turn whose permission requests stay unanswered.
func (p *probe) startHeldTurn(text string) *turn {
	session := p.createSession()
	t := p.startTurn(session, text, nil)
	session.onPermission = func(request *acp.Message) { t.heldPermissions = append(t.heldPermissions, request) }
	return t
}

// startBlockedTurn returns a turn that waits for a permission request's response.
func (p *probe) startBlockedTurn() *turn {
	t := p.startHeldTurn(p.PermissionPrompt)
	if p.conn.waitUntil(p.TurnTimeout, func() bool { return t.heldPermissions != nil || t.hasEnded() }) != nil {
		p.isConnUnusable = true
	} else if t.heldPermissions == nil {
		p.waitForResponse(t.request)
	}
	if t.heldPermissions == nil {
		p.skipCase("the agent requested no permission")
	}
	return t
}

// startLongTurn returns a turn that has had time to start. It may already have ended.
func (p *probe) startLongTurn(text string) *turn {
	t := p.startHeldTurn(text)
	_ = p.conn.waitUntil(gracePeriod, func() bool { return t.session.activityCount > t.activityCount || t.hasEnded() })
	return t
}

// startRunningTurn sends the prompt that is most likely to keep the agent working. It
// skips the case with skipReason if the turn ends anyway.
func (p *probe) startRunningTurn(skipReason string) *turn {
	text := longPrompt
	if p.hasRequestedPermission {
		text = p.PermissionPrompt
	}
	t := p.startLongTurn(text)
	if !p.isStillRunning(t) {
		p.waitForResponse(t.request)
		p.skipCase("%s", skipReason)
	}
	return t
}

// releasePermissions answers the held permission requests, and all later ones, as cancelled.
func (p *probe) releasePermissions(t *turn) {
	t.session.onPermission = p.conn.cancelPermission
	for _, request := range t.heldPermissions {
		p.conn.cancelPermission(request)
	}
	t.heldPermissions = nil
}

// cancelTurn cancels a turn and waits for its end. It reports whether the agent
// answered a later request first, which proves that it read the cancellation in time.
func (p *probe) cancelTurn(t *turn) (wasRead bool) {
	p.conn.sendCancel(t.session.id)
	defer p.releasePermissions(t)
	if !p.isV2() {
		p.releasePermissions(t) // in v2 the agent cancels its permission requests
	}
	nextRequest := p.conn.startCall(methodUnknown, object{})
	_ = p.conn.waitUntil(p.Timeout, func() bool { return nextRequest.isAnswered() || t.hasEnded() })
	// The end of the turn may already be queued behind that response.
	wasRead = nextRequest.isAnswered() && p.conn.waitUntil(cancelDelay, t.hasEnded) != nil
	p.waitOrReportViolation(acprules.CancelStopReason, t.request, "end of the cancelled turn", p.Timeout, t.hasEnded)
	p.waitForResponse(t.request)
	return wasRead
}

// isCancelled reports whether a turn has ended as a cancellation requires.
func (t *turn) isCancelled() bool {
	stopReason, _ := t.getOutcome()
	return stopReason == stopReasonCancelled || t.isV2 && t.request.hasErrorCode(acp.CodeRequestCancelled)
}

func (p *probe) requireCancelledTurn(t *turn) {
	if stopReason, line := t.getOutcome(); !t.isCancelled() {
		p.reportMessage(acprules.CancelStopReason, t.request, line, "the cancelled turn ended with %q", cmp.Or(stopReason, "no stop reason"))
		runtime.Goexit()
	}
}

// cancelDelay is how long a turn must continue before it counts as running, and not as about to end.
const cancelDelay = 100 * time.Millisecond

// checkCancel tolerates a turn that ends while the cancellation is in transit. It reports
// a wrong stop reason only if the agent is known to have read the cancellation first, or if two
// turns that were running both have a wrong stop reason.
func checkCancel(p *probe) {
	firstTurn := p.startLongTurn(longPrompt)
	wasRunning := p.isStillRunning(firstTurn)
	if wasRunning {
		if wasRead := p.cancelTurn(firstTurn); wasRead || firstTurn.isCancelled() || p.result.hasFinding(p.rule) {
			p.requireCancelledTurn(firstTurn)
			return
		}
	} else {
		p.releasePermissions(firstTurn)
		p.waitForTurnEnd(firstTurn, acprules.WorkStateReported)
		p.skipIfTurnFailed(firstTurn)
	}
	secondTurn := p.startLongTurn(longPrompt)
	if wasRunning = wasRunning && p.isStillRunning(secondTurn); secondTurn.hasEnded() {
		p.skipCase("each turn ended before it could be cancelled")
	}
	if wasRead := p.cancelTurn(secondTurn); !wasRead && !wasRunning && !secondTurn.isCancelled() {
		p.skipCase("each turn ended before the agent could read the cancellation")
	}
	p.requireCancelledTurn(secondTurn)
}

// isStillRunning reports whether a turn is still running after a round trip and cancelDelay. The round
// trip shows that the agent was not waiting to be scheduled.
func (p *probe) isStillRunning(t *turn) bool {
	roundTrip := p.conn.startCall(methodUnknown, object{})
	_ = p.conn.waitUntil(5*cancelDelay, func() bool { return roundTrip.isAnswered() || t.hasEnded() })
	return p.conn.waitUntil(cancelDelay, t.hasEnded) != nil
}

func checkCloseDuringWork(p *probe) {
	t := p.startRunningTurn("the turn ended before the session could be closed")
	request := p.conn.startCall(methodClose, object{"sessionId": t.session.id})
	defer p.releasePermissions(t)
	if !p.isV2() {
		p.releasePermissions(t)
	}
	p.requireSuccess(acprules.RequestAccepted, p.waitForResponse(request))
	// In v2 the checker has reported a missing idle state.
	p.waitOrReportViolation(p.rule, t.request, "response to the prompt of the closed session", p.Timeout, t.request.isAnswered)
}

func checkPromptDuringWork(p *probe) {
	firstTurn := p.startRunningTurn("the first turn ended before a second prompt could be sent")
	secondTurn := p.startTurn(firstTurn.session, shortPrompt, nil)
	p.releasePermissions(firstTurn)
	// An agent may queue the prompt until the work ends, and then fails it on cancellation.
	if p.conn.waitUntil(gracePeriod, secondTurn.request.isAnswered) == nil {
		p.requireSuccess(p.rule, p.waitForResponse(secondTurn.request))
	}
	p.conn.sendCancel(firstTurn.session.id)
	if !p.waitForResponse(secondTurn.request).hasErrorCode(acp.CodeRequestCancelled) {
		p.requireSuccess(p.rule, secondTurn.request)
	}
	p.waitOrReportViolation(acprules.WorkStateReported, secondTurn.request, "idle state", p.TurnTimeout, func() bool { return !firstTurn.session.isWorking })
}
