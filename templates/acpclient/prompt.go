package acpclient

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv2"
)

// echoTimeout is how long the echo of a prompt may follow its response if some work has
// already started and ended. After it, that work counts as the turn.
const echoTimeout = time.Second

// SendPrompt starts a turn and returns immediately. The prompt is sent when the session's
// earlier turns have ended. If ctx ends, the turn is cancelled and [Turn.Wait] returns
// without waiting for the agent.
func (s *Session) SendPrompt(ctx context.Context, prompt ...acpv2.ContentBlock) *Turn {
	t := &Turn{session: s, released: make(chan struct{})}
	t.changed.L = &t.mu
	t.cancelRequested, t.requestCancel = context.WithCancel(context.WithoutCancel(ctx))
	t.cancelSent, t.markCancelSent = context.WithCancel(context.Background())
	s.mu.Lock()
	defer s.mu.Unlock()
	var previousTurn *Turn
	if len(s.turns) > 0 {
		previousTurn = s.turns[len(s.turns)-1]
	}
	s.turns = append(s.turns, t)
	go t.runTurn(ctx, previousTurn, &acpv2.PromptRequest{SessionID: s.ID, Prompt: slices.Clone(prompt)})
	return t
}

func (t *Turn) runTurn(ctx context.Context, previousTurn *Turn, request *acpv2.PromptRequest) {
	abortTurn := func() {
		t.setResult("", ctx.Err())
		t.Cancel()
	}
	defer context.AfterFunc(ctx, abortTurn)()
	if previousTurn != nil {
		select {
		case <-previousTurn.released:
		case <-t.cancelRequested.Done():
			t.setResult(StopReasonCancelled, nil)
			<-previousTurn.released
		}
	}
	var stopReason StopReason
	err := t.session.client.callWithLogin(t.cancelRequested, func() (err error) {
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case t.cancelRequested.Err() != nil:
			stopReason = StopReasonCancelled
			return nil
		case t.session.lifetime.Err() != nil:
			return ErrSessionClosed
		}
		stopReason, err = t.exchangePrompt(request)
		return err
	})
	t.session.mu.Lock()
	t.session.turns = slices.Delete(t.session.turns, 0, 1)
	t.session.mu.Unlock()
	t.setResult(stopReason, err)
	close(t.released)
}

// exchangePrompt sends request and waits for the agent to end the turn.
func (t *Turn) exchangePrompt(request *acpv2.PromptRequest) (StopReason, error) {
	client := t.session.client
	ctx, withdrawRequest := context.WithCancel(context.WithoutCancel(t.cancelRequested))
	defer withdrawRequest()
	tracker, responses := t.startTracking(), make(chan error, 1)
	go func() {
		_, err := client.Agent.SessionPrompt(acp.WithResultHook(ctx, func(result *acpv2.PromptResponse) {
			t.mu.Lock()
			defer t.mu.Unlock()
			tracker.observeResponse(result.MessageID)
		}), request)
		responses <- err
	}()
	var echoDeadline, cancelDeadline <-chan time.Time
	cancelRequested, mustRepeatCancel := t.cancelRequested.Done(), false
	for {
		var failure error
		select {
		case <-tracker.ended:
		case failure = <-responses:
			if echoDeadline = time.After(echoTimeout); failure == nil && mustRepeatCancel {
				t.sendCancel(ctx)
			}
		case <-echoDeadline:
			t.mu.Lock()
			tracker.observeEchoTimeout()
			t.mu.Unlock()
		case <-cancelRequested:
			// Until the agent accepts the prompt or starts work, it could handle session/cancel first.
			t.mu.Lock()
			mustRepeatCancel = !tracker.isAccepted && !tracker.hasStartedWork
			t.mu.Unlock()
			cancelRequested, cancelDeadline = nil, time.After(client.opts.CancelTimeout)
			t.sendCancel(ctx)
		case <-cancelDeadline:
			failure = fmt.Errorf("the agent did not end a cancelled turn within %v: %w", client.opts.CancelTimeout, context.DeadlineExceeded)
		case <-t.session.lifetime.Done():
			failure = ErrSessionClosed
		case <-client.Agent.Done():
			failure = client.newConnectionError()
		}
		select {
		case <-tracker.ended:
			return convertStopReason(tracker.end.StopReason)
		default:
		}
		if errors.Is(failure, acp.ErrRequestCancelled) {
			return StopReasonCancelled, nil
		}
		if failure != nil {
			return "", failure
		}
	}
}

func (t *Turn) startTracking() *turnTracker {
	t.session.client.updateMu.Lock() // no update may be applied between reading the state and setting t.tracker
	defer t.session.client.updateMu.Unlock()
	tracker := newTurnTracker(t.session.GetState().State())
	t.mu.Lock()
	defer t.mu.Unlock()
	t.tracker = tracker
	return tracker
}

func (t *Turn) sendCancel(ctx context.Context) {
	defer t.markCancelSent()
	ctx, cancel := context.WithTimeout(ctx, t.session.client.opts.CancelTimeout)
	defer cancel()
	select {
	case <-t.tracker.ended: // session/cancel would cancel a later turn
	default:
		_ = t.session.sendCancel(ctx) // exchangePrompt reports a closed connection or the timeout
	}
}

func convertStopReason(reason acpv2.IdleStateUpdateStopReason) (StopReason, error) {
	if reason == nil {
		return "", nil
	}
	failure, isFailure := reason.(*acpv2.IdleStateUpdateError)
	if !isFailure {
		return StopReason(reason.WireTag()), nil
	}
	err := &acp.Error{Code: acp.CodeInternalError, Message: "the agent reported a failed turn without an error"}
	if failure.Error != nil {
		err.Code, err.Message = acp.Code(failure.Error.Code), failure.Error.Message
		if failure.Error.Data != nil {
			err.Data, _ = acpjson.Marshal(failure.Error.Data) // Data was decoded from JSON, so it encodes
		}
	}
	return StopReason(reason.WireTag()), err
}
