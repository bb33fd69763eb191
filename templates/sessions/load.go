package sessions

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv2"
)

// storedState is the state that the records of a journal define, except the history.
type storedState struct {
	info            Info
	state           acpv2.StateUpdate
	idempotencyKeys map[acpv2.IdempotencyKey]acpv2.MessageID
	configValues    []configValue
	allowedKeys     map[string]bool
	appState        appState
	hasClientTitle  bool

	// isTurnInterrupted and interruptedWork are the turn and the work that the previous writer of the
	// journal left unfinished. The next resume reports them.
	isTurnInterrupted bool
	interruptedWork   []acpv2.SessionUpdate
}

// openJournal waits for exclusive access to the session, for up to LockTimeout.
func (s *Session) openJournal(ctx context.Context) (Journal, error) {
	timeout := cmp.Or(s.store.LockTimeout, DefaultLockTimeout)
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	journal, err := s.store.getBackend().Open(ctx, s.ID)
	if errors.Is(err, ErrLocked) && errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("%w, which did not close it within %v", ErrLocked, timeout)
	}
	return journal, convertNotFound(err, s.ID)
}

func convertNotFound(err error, id acpv2.SessionID) error {
	if errors.Is(err, ErrNotFound) {
		return acp.SessionNotFound(id)
	}
	return err
}

func (s *Session) isLoaded() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.writer.journal != nil
}

// loadJournal opens and reads the journal, unless that has been done. The caller
// holds lifecycleLock.
func (s *Session) loadJournal(ctx context.Context) error {
	if s.isLoaded() {
		return nil
	}
	journal, err := s.openJournal(ctx)
	if err != nil {
		return err
	}
	stored, recordCount, err := s.readStoredState(ctx)
	if err != nil {
		_ = journal.Close() // err is the cause to report
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.storedState, s.writer = stored, journalWriter{journal: journal, recordCount: recordCount}
	return nil
}

func (s *Session) readStoredState(ctx context.Context) (stored storedState, recordCount int, err error) {
	backend := s.store.getBackend()
	if stored.info, err = backend.ReadInfo(ctx, s.ID); err != nil {
		return stored, 0, convertNotFound(err, s.ID)
	}
	stored.state = &acpv2.StateUpdateIdle{}
	var work workTracker
	err = backend.ReadRecords(ctx, s.ID, func(data []byte) error {
		recordCount++
		decoded, err := decodeRecord(data)
		if err == nil {
			s.applyRecord(&stored, &work, &decoded)
		}
		return err
	})
	stored.interruptedWork = work.buildFinalUpdates()
	return stored, recordCount, convertNotFound(err, s.ID)
}

func (s *Session) applyRecord(stored *storedState, work *workTracker, r *record) {
	switch {
	case r.Update != nil:
		if update := s.decodeStoredUpdate(r.Update); update != nil {
			stored.info = applyTitleUpdate(stored.info, update)
			work.trackUpdate(update)
		}
		stored.hasClientTitle = stored.hasClientTitle || r.IsFromClient
	case r.Prompt != nil:
		stored.isTurnInterrupted = true
		if r.IdempotencyKey != "" {
			setEntry(&stored.idempotencyKeys, r.IdempotencyKey, r.MessageID)
		}
	case r.TurnEnd != nil:
		stored.isTurnInterrupted = false
		if update, ok := s.decodeStoredUpdate(r.TurnEnd).(*acpv2.SessionUpdateStateUpdate); ok {
			stored.state = update.State
		}
	case r.Config != nil:
		stored.configValues = r.Config
	case r.AllowAlways != "":
		setEntry(&stored.allowedKeys, r.AllowAlways, true)
	case r.State != nil:
		stored.appState.applyChange(r.State)
	}
}

// workTracker finds the tool calls and terminals that a history leaves unfinished.
type workTracker struct {
	keys       []workKey // in order of first occurrence
	isFinished map[workKey]bool
	titles     map[acpv2.ToolCallID]string
}

// workKey identifies a terminal if isTerminal is true, and otherwise a tool call.
type workKey struct {
	isTerminal bool
	id         string
}

func (w *workTracker) trackUpdate(update acpv2.SessionUpdate) {
	switch patch := update.(type) {
	case *acpv2.SessionUpdateTerminalUpdate:
		_, hasExited := patch.ExitStatus.Get()
		w.addWork(workKey{true, string(patch.TerminalID)}, hasExited)
	case *acpv2.SessionUpdateToolCallUpdate:
		status := patch.Status.Or("")
		w.addWork(workKey{false, string(patch.ToolCallID)}, status == acpv2.ToolCallStatusCompleted || status == acpv2.ToolCallStatusFailed || status == acpv2.ToolCallStatusCancelled)
		setEntry(&w.titles, patch.ToolCallID, patch.Title.Or(w.titles[patch.ToolCallID]))
	default:
	}
}

// addWork records an occurrence of key. Finished work stays finished.
func (w *workTracker) addWork(key workKey, isFinished bool) {
	if _, isKnown := w.isFinished[key]; !isKnown {
		w.keys = append(w.keys, key)
	}
	setEntry(&w.isFinished, key, isFinished || w.isFinished[key])
}

func (w *workTracker) buildFinalUpdates() (updates []acpv2.SessionUpdate) {
	for _, key := range w.keys {
		switch callID := acpv2.ToolCallID(key.id); {
		case w.isFinished[key]:
		case key.isTerminal:
			updates = append(updates, &acpv2.SessionUpdateTerminalUpdate{TerminalID: acpv2.TerminalID(key.id), ExitStatus: acpjson.Set(acpv2.TerminalExitStatus{})})
		default:
			updates = append(updates,
				// A client that resumes without a replay has no state for callID.
				&acpv2.SessionUpdateToolCallUpdate{ToolCallID: callID, Title: acpjson.Set(cmp.Or(w.titles[callID], key.id))},
				&acpv2.SessionUpdateToolCallContentChunk{ToolCallID: callID, Content: acpv2.ToolText(UnknownOutcomeText)},
				&acpv2.SessionUpdateToolCallUpdate{ToolCallID: callID, Status: acpjson.Set(acpv2.ToolCallStatusFailed)})
		}
	}
	return updates
}

// reportInterruptedWork finishes the work that the previous writer of the journal left
// running. Nothing is run again.
func (s *Session) reportInterruptedWork() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for ; len(s.interruptedWork) > 0; s.interruptedWork = s.interruptedWork[1:] {
		encoded, err := encodeUpdate(s.interruptedWork[0])
		if err == nil {
			err = s.enqueueUpdateLocked(s.interruptedWork[0], encoded)
		}
		if err != nil {
			return err
		}
	}
	if !s.isTurnInterrupted {
		return s.flushBufferedLocked()
	}
	idle := newIdleUpdate(newErrorStopReason(errors.New("the agent stopped before the turn ended")))
	if err := s.storeTurnEndLocked(idle, s.info); err != nil {
		return err
	}
	s.state, s.isTurnInterrupted = idle.State, false
	return nil
}
