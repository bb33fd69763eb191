package acpclient

import "github.com/acpgen/acpgen/generated/acpv2"

// turnTracker finds the idle state that ends a prompt's turn: the first completion of
// work after the agent has inserted the prompt. The echo or the response, whichever comes
// first, marks the insertion, but only the response identifies which user message is the echo.
//
// An idle state that repeats, as after session/resume, completes nothing.
type turnTracker struct {
	// ended is closed when end is set.
	ended    chan struct{}
	hasEnded bool
	end      *acpv2.StateUpdateIdle

	isWorking      bool
	hasStartedWork bool // since the prompt was sent
	hasReplied     bool // since the insertion and the last idle state
	isAccepted     bool
	promptID       acpv2.MessageID
	// completions has, for each user message, the first completion that followed it.
	completions map[acpv2.MessageID]*acpv2.StateUpdateIdle
	// lastCompletion is that of work that started after the prompt was sent.
	lastCompletion *acpv2.StateUpdateIdle
}

func newTurnTracker(currentState acpv2.StateUpdate) *turnTracker {
	_, isIdle := currentState.(*acpv2.StateUpdateIdle)
	return &turnTracker{ended: make(chan struct{}), isWorking: !isIdle, completions: map[acpv2.MessageID]*acpv2.StateUpdateIdle{}}
}

func (t *turnTracker) observeUpdate(update acpv2.SessionUpdate) {
	switch update := update.(type) {
	case *acpv2.SessionUpdateUserMessage:
		t.observeUserMessage(update.MessageID)
	case *acpv2.SessionUpdateUserMessageChunk:
		t.observeUserMessage(update.MessageID)
	case *acpv2.SessionUpdateAgentMessage, *acpv2.SessionUpdateAgentMessageChunk:
		t.hasReplied = t.isAccepted || len(t.completions) > 0
	case *acpv2.SessionUpdateStateUpdate:
		if idle, isIdle := update.State.(*acpv2.StateUpdateIdle); isIdle {
			t.observeIdle(idle)
		} else {
			t.hasStartedWork, t.isWorking, t.lastCompletion = t.hasStartedWork || !t.isWorking, true, nil
		}
	default:
	}
}

func (t *turnTracker) observeUserMessage(id acpv2.MessageID) {
	if _, isKnown := t.completions[id]; !isKnown {
		t.completions[id] = nil
	}
}

func (t *turnTracker) observeIdle(idle *acpv2.StateUpdateIdle) {
	// The second case is an agent that omits the running state.
	isCompletion := t.isWorking || t.hasReplied && idle.StopReason != nil
	if t.isWorking, t.hasReplied = false, false; !isCompletion {
		return
	}
	if t.isAccepted {
		t.setEnd(idle)
		return
	}
	for id, completion := range t.completions {
		if completion == nil {
			t.completions[id] = idle
		}
	}
	if t.hasStartedWork {
		t.lastCompletion = idle
	}
}

func (t *turnTracker) observeResponse(id acpv2.MessageID) {
	t.isAccepted, t.promptID = true, id
	t.setEnd(t.completions[id])
}

// observeEchoTimeout ends the turn of an agent that omits the echo and responds last.
func (t *turnTracker) observeEchoTimeout() {
	if _, hasEcho := t.completions[t.promptID]; !hasEcho {
		t.setEnd(t.lastCompletion)
	}
}

func (t *turnTracker) setEnd(idle *acpv2.StateUpdateIdle) {
	if idle != nil && !t.hasEnded {
		t.hasEnded, t.end = true, idle
		close(t.ended)
	}
}
