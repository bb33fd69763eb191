package acpclient

import (
	"context"
	"iter"
	"sync"

	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
)

// StopReason states why a turn ended. It is empty if the agent gave no reason, and can
// have a value that is not listed here.
type StopReason string

// The stop reasons that both protocol versions define.
const (
	StopReasonEndTurn         = StopReason(acpv1.StopReasonEndTurn)
	StopReasonMaxTokens       = StopReason(acpv1.StopReasonMaxTokens)
	StopReasonMaxTurnRequests = StopReason(acpv1.StopReasonMaxTurnRequests)
	StopReasonRefusal         = StopReason(acpv1.StopReasonRefusal)
	StopReasonCancelled       = StopReason(acpv1.StopReasonCancelled)
)

// Turn is one prompt and the agent's work on it.
type Turn struct {
	session *Session
	// cancelRequested ends with [Turn.Cancel], and cancelSent when the agent was notified.
	cancelRequested, cancelSent   context.Context
	requestCancel, markCancelSent context.CancelFunc
	// released is closed when the session's next turn can start.
	released chan struct{}

	mu      sync.Mutex
	changed sync.Cond
	// tracker is nil until the prompt is sent.
	tracker     *turnTracker
	queue       []acpv2.SessionUpdate
	isAbandoned bool // the application has exited its loop
	isFinished  bool
	stopReason  StopReason
	err         error
}

// StreamUpdates iterates over the session's updates from the prompt to the end of the
// turn. Each update is yielded once, and waits in memory until then, so the loop may be
// slow and may call the session. Leaving the loop early cancels the turn.
//
// Call [Turn.Wait] afterwards: the iterator also ends if the turn fails.
func (t *Turn) StreamUpdates() iter.Seq[acpv2.SessionUpdate] {
	return func(yield func(acpv2.SessionUpdate) bool) {
		defer t.abandonUpdates()
		for update := t.dequeueUpdate(); update != nil && yield(update); {
			update = t.dequeueUpdate()
		}
	}
}

// Wait waits for the end of the turn. The error is an [*acp.Error] if the agent
// reported a failure, and that of the prompt's context if it ended first.
func (t *Turn) Wait() (StopReason, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for !t.isFinished {
		t.changed.Wait()
	}
	return t.stopReason, t.err
}

// Cancel requests cancellation of the turn, and returns immediately. The turn's permission requests
// are denied, and its updates continue until the agent ends it.
func (t *Turn) Cancel() { t.requestCancel() }

func (t *Turn) addUpdate(update acpv2.SessionUpdate) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.tracker == nil || t.tracker.hasEnded {
		return
	}
	t.tracker.observeUpdate(update)
	if !t.isAbandoned && !t.isFinished {
		t.queue = append(t.queue, update)
		t.changed.Broadcast()
	}
}

// dequeueUpdate returns nil after the last update.
func (t *Turn) dequeueUpdate() acpv2.SessionUpdate {
	t.mu.Lock()
	defer t.mu.Unlock()
	for len(t.queue) == 0 {
		if t.isFinished {
			return nil
		}
		t.changed.Wait()
	}
	update := t.queue[0]
	t.queue[0] = nil
	t.queue = t.queue[1:]
	return update
}

func (t *Turn) abandonUpdates() {
	t.Cancel() // no effect on a turn that has ended
	t.mu.Lock()
	defer t.mu.Unlock()
	t.isAbandoned, t.queue = true, nil
}

// setResult has an effect only the first time.
func (t *Turn) setResult(stopReason StopReason, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.isFinished {
		t.isFinished, t.stopReason, t.err = true, stopReason, err
		t.changed.Broadcast()
	}
}
