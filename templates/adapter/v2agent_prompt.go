package adapter

import (
	"slices"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/convert"
)

// v2AgentTurn is a pending v1 prompt. v2 does not associate an idle state with a prompt,
// so the turn ends at the first change to idle after the prompt's echo. Both can precede
// the result that identifies the echo.
type v2AgentTurn struct {
	call        *call
	params      acpv2.PromptRequest
	isCancelled bool
	hasLeftIdle bool // the session has left the idle state during the turn
	stopTimer   func() bool

	messageID       *acpv2.MessageID // set by the result of the v2 prompt
	meta            acpjson.Object   // the _meta of that result
	isEchoed        bool
	deferredUpdates []deferredUpdate // user messages and idle states that precede that result
	deferredBytes   int
}

type deferredUpdate struct {
	update   acpv2.SessionUpdate
	envelope envelope
	idle     *acpv2.StateUpdateIdle // set instead of update
}

func newCancelledResponse() *acpv1.PromptResponse {
	return &acpv1.PromptResponse{StopReason: acpv1.StopReasonCancelled}
}

func (t *v2AgentTranslator) handlePrompt(c *call, request *acpv1.PromptRequest) {
	id := acpv2.SessionID(request.SessionID)
	if !t.sessions.checkCapacity(c, id) {
		return
	}
	s := t.sessions.getOrInsertSession(id)
	params, ok := t.converter.PromptRequestToV2(*request)
	if !c.checkConversion(ok) {
		return
	}
	if rejection := t.agent.checkCapabilities(acpv2.MethodSessionPrompt, &params); rejection != nil {
		c.sendError(rejection)
		return
	}
	turn := &v2AgentTurn{call: c, params: params, stopTimer: func() bool { return false }}
	s.queue = append(s.queue, turn)
	c.cancel = func() {
		if s.turn == turn {
			t.handleCancel(nil, &acpv1.CancelNotification{SessionID: request.SessionID})
			return
		}
		s.queue = slices.DeleteFunc(s.queue, func(queued *v2AgentTurn) bool { return queued == turn })
		c.sendResult(newCancelledResponse())
	}
	t.startNextPrompt(s)
}

func isBusyState(stateUpdate acpv2.StateUpdate) bool {
	switch stateUpdate.(type) {
	case *acpv2.StateUpdateRunning, *acpv2.StateUpdateRequiresAction:
		return true
	default:
		return false
	}
}

func (t *v2AgentTranslator) startNextPrompt(s *v2AgentSession) {
	if len(s.queue) == 0 || s.turn != nil || s.isBufferingReplay || isBusyState(s.State()) {
		return
	}
	turn := s.queue[0]
	s.turn, s.queue = turn, slices.Delete(s.queue, 0, 1)
	t.agent.sendRequest(turn.call, acpv2.MethodSessionPrompt, &turn.params, wrapResultHandler(t.bridge, func(result *acpv2.PromptResponse, failure *acp.Error) {
		switch {
		case s.turn != turn:
			if result != nil {
				s.echoMessageID = result.MessageID
			}
		case failure != nil && turn.isCancelled:
			t.endTurn(s, newCancelledResponse(), nil)
		case failure != nil:
			t.endTurn(s, nil, failure)
		default:
			turn.messageID, turn.meta, s.echoMessageID = &result.MessageID, result.Meta, result.MessageID
			if idle := t.flushDeferredUpdates(s, turn); idle != nil {
				t.endTurnFromIdleState(s, idle)
			}
			t.scheduleEchoTimeout(s)
		}
	}))
}

// flushDeferredUpdates sends the deferred user messages, except the echo. It returns the
// idle state that has ended the turn, or nil.
func (t *v2AgentTranslator) flushDeferredUpdates(s *v2AgentSession, turn *v2AgentTurn) (finalIdle *acpv2.StateUpdateIdle) {
	deferredUpdates := turn.deferredUpdates
	turn.deferredUpdates, turn.deferredBytes = nil, 0
	for _, entry := range deferredUpdates {
		switch {
		case entry.idle == nil:
			t.envelope = entry.envelope
			t.handleUserMessage(s, entry.update)
		case finalIdle == nil && (turn.isEchoed || turn.isCancelled):
			finalIdle = entry.idle
		default:
			t.handleBackgroundIdle(s, entry.idle)
		}
	}
	t.envelope = envelope{}
	return finalIdle
}

func getUserMessageID(update acpv2.SessionUpdate) (acpv2.MessageID, bool) {
	switch update := update.(type) {
	case *acpv2.SessionUpdateUserMessage:
		return update.MessageID, true
	case *acpv2.SessionUpdateUserMessageChunk:
		return update.MessageID, true
	default:
		return "", false
	}
}

// deferUserMessage reports whether it has deferred update until the prompt's result. No
// other message is deferred: deferring a request could deadlock.
func (t *v2AgentTranslator) deferUserMessage(s *v2AgentSession, update acpv2.SessionUpdate, size int) bool {
	turn := s.turn
	if turn == nil || turn.messageID != nil {
		return false
	}
	if turn.deferredBytes > t.opts.MaxSessionState {
		turn.isEchoed = true // the echo can no longer be detected, and the turn must end
		return false
	}
	turn.deferredUpdates, turn.deferredBytes = append(turn.deferredUpdates, deferredUpdate{update: update, envelope: t.envelope.consumeMembers()}), turn.deferredBytes+size
	return true
}

func (t *v2AgentTranslator) handleUserMessage(s *v2AgentSession, update acpv2.SessionUpdate) {
	if !s.recordEcho(update) {
		t.translateUpdate(s, update)
		return
	}
	t.recordUnsentEcho(s, update)
	t.envelope = envelope{}
}

// recordEcho reports whether update repeats the client's last prompt.
func (s *v2AgentSession) recordEcho(update acpv2.SessionUpdate) bool {
	id, _ := getUserMessageID(update)
	if turn := s.turn; turn != nil && turn.messageID != nil && *turn.messageID == id {
		turn.isEchoed = true
	}
	return id != "" && id == s.echoMessageID
}

func (t *v2AgentTranslator) handleStateUpdate(s *v2AgentSession, update *acpv2.SessionUpdateStateUpdate) {
	_, wasIdle := s.State().(*acpv2.StateUpdateIdle)
	s.applyUpdate(t.bridge, update)
	if s.parent != nil {
		t.translateUpdate(s.parent, &acpv2.SessionUpdateSubagentUpdate{SessionID: s.id, State: acpjson.Set(update.State)})
		return
	}
	idle, isIdle := update.State.(*acpv2.StateUpdateIdle)
	if s.turn != nil && !isIdle {
		s.turn.hasLeftIdle = true
	}
	if background := acp.GetMember(encodeJSON(update), "background"); !isIdle && !isBusyState(update.State) || len(background) > len("[]") {
		t.converter.Lose(convert.LossStateDropped, "StateUpdate/"+truncateName(update.State.WireTag()))
	}
	switch turn := s.turn; {
	case !isIdle || wasIdle:
	case turn != nil && turn.messageID == nil:
		// Of consecutive idle states only the first can end the turn.
		if lastIndex := len(turn.deferredUpdates) - 1; lastIndex < 0 || turn.deferredUpdates[lastIndex].idle == nil {
			turn.deferredUpdates = append(turn.deferredUpdates, deferredUpdate{idle: idle})
		}
	case turn != nil && (turn.isEchoed || turn.isCancelled):
		t.endTurnFromIdleState(s, idle)
	default:
		t.handleBackgroundIdle(s, idle)
	}
	t.scheduleEchoTimeout(s)
	t.startNextPrompt(s)
}

// scheduleEchoTimeout ends the turn of an agent that has processed the prompt without
// echoing it, if the session then stays idle for CancelWait.
func (t *v2AgentTranslator) scheduleEchoTimeout(s *v2AgentSession) {
	turn := s.turn
	idle, isIdle := s.State().(*acpv2.StateUpdateIdle)
	if turn == nil || turn.messageID == nil || turn.isEchoed || turn.isCancelled || !turn.hasLeftIdle || !isIdle {
		return
	}
	turn.stopTimer()
	turn.stopTimer = t.scheduleEvent(t.opts.CancelWait, func() {
		if s.turn == turn && !turn.isEchoed && s.State() == acpv2.StateUpdate(idle) {
			t.method, t.session = acpv1.MethodSessionPrompt, string(s.id)
			t.converter.Lose(convert.LossEchoMissing, "SessionUpdate/user_message")
			t.endTurnFromIdleState(s, idle)
		}
	})
}

// handleBackgroundIdle handles the end of work that no client prompt has started.
func (t *v2AgentTranslator) handleBackgroundIdle(s *v2AgentSession, idle *acpv2.StateUpdateIdle) {
	t.flushToolCalls(s)
	if errorReason, ok := idle.StopReason.(*acpv2.IdleStateUpdateError); ok {
		t.translateUpdate(s, &acpv2.SessionUpdateNotice{Severity: acpv2.NoticeSeverityError, Title: convertIdleError(errorReason).Error()})
	}
}

func convertIdleError(errorReason *acpv2.IdleStateUpdateError) *acp.Error {
	failure := acp.Errorf(acp.CodeInternalError, "the agent reported stopReason error without an error object")
	if errorReason.Error != nil {
		_ = acpjson.Unmarshal(encodeJSON(errorReason.Error), failure, nil) // both are JSON-RPC errors
	}
	return failure
}

// endTurnFromIdleState converts an idle state to the prompt's result, which has the same members.
func (t *v2AgentTranslator) endTurnFromIdleState(s *v2AgentSession, idle *acpv2.StateUpdateIdle) {
	turn := s.turn
	if errorReason, ok := idle.StopReason.(*acpv2.IdleStateUpdateError); ok && !turn.isCancelled {
		t.endTurn(s, nil, convertIdleError(errorReason))
		return
	}
	var reason acpv1.StopReason
	if idle.StopReason != nil {
		reason = acpv1.StopReason(idle.StopReason.WireTag())
	}
	switch {
	case turn.isCancelled:
		reason = acpv1.StopReasonCancelled
	case !reason.Known():
		t.converter.Lose(convert.LossStopReasonUnknown, "IdleStateUpdate/"+truncateName(string(reason)))
		reason = acpv1.StopReasonEndTurn
	}
	object := encodeMembers(idle)
	for _, name := range []string{"state", "background", "error"} {
		delete(object, name)
	}
	object["stopReason"] = encodeString(string(reason))
	result, _ := convert.Decode[acpv1.PromptResponse](&t.converter.Report, encodeObject(object)) // only stopReason is required
	if result.Meta == nil {
		result.Meta = turn.meta
	} else if turn.meta != nil {
		t.converter.Lose(convert.LossMetaDropped, "PromptResponse._meta")
	}
	t.endTurn(s, &result, nil)
}

// endTurn responds to the prompt, after all of the turn's output.
func (t *v2AgentTranslator) endTurn(s *v2AgentSession, result *acpv1.PromptResponse, failure *acp.Error) {
	turn := s.turn
	turn.stopTimer()
	if failure == nil && turn.messageID == nil {
		// The deferred updates can contain the echo.
		turn.deferredUpdates = slices.DeleteFunc(turn.deferredUpdates, func(entry deferredUpdate) bool { return entry.idle == nil && turn.isEcho(entry.update) })
	}
	t.flushDeferredUpdates(s, turn)
	t.flushToolCalls(s)
	t.restoreCancelledPermissions(s)
	if s.turn = nil; failure != nil {
		turn.call.sendError(failure)
	} else {
		turn.call.sendResult(result)
	}
	t.startNextPrompt(s)
}

func (t *v2AgentTurn) isEcho(update acpv2.SessionUpdate) bool {
	message, ok := update.(*acpv2.SessionUpdateUserMessage)
	return ok && canonicalizeContent(message.Content.Or(nil)...) == canonicalizeContent(t.params.Prompt...)
}

func (s *v2AgentSession) cancelQueue() {
	for _, turn := range s.queue {
		turn.call.sendResult(newCancelledResponse())
	}
	s.queue = nil
}

func (t *v2AgentTranslator) handleCancel(_ *call, notification *acpv1.CancelNotification) {
	params, _ := t.converter.CancelNotificationToV2(*notification)
	t.agent.sendNotification(acpv2.MethodSessionCancel, &params)
	s := t.sessions.byID[params.SessionID]
	if s == nil {
		return
	}
	s.cancelQueue()
	if turn := s.turn; turn != nil && !turn.isCancelled {
		// An agent without active work sends no idle state.
		turn.isCancelled = true
		turn.stopTimer()
		turn.stopTimer = t.scheduleEvent(t.opts.CancelWait, func() {
			if s.turn == turn {
				t.method, t.session = acpv1.MethodSessionCancel, string(s.id)
				t.converter.Lose(convert.LossCancelTimedOut, "IdleStateUpdate/cancelled")
				t.endTurn(s, newCancelledResponse(), nil)
			}
		})
	}
}
