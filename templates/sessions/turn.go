package sessions

import (
	"context"
	"errors"
	"log/slog"
	"runtime/debug"
	"strings"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv2"
)

// Turn is the work for one prompt. Its methods are safe for concurrent use.
type Turn struct {
	*Session
	Setup Setup
	// Peer is the client that sent the prompt. The methods of Turn use whichever
	// client has the session open, which may be a later one.
	Peer *acpv2.ClientConn
	// Prompt is the user's message, and MessageID its id.
	Prompt    []acpv2.ContentBlock
	MessageID acpv2.MessageID
	// ReplyID is the message that Say and Think append to. Set it to a
	// [NewMessageID] to start another, as after a tool call.
	ReplyID acpv2.MessageID
	// StopReason is reported if the turn returns nil. It starts as end_turn.
	StopReason acpv2.IdleStateUpdateStopReason

	ctx      context.Context
	cancel   context.CancelFunc
	done     chan struct{}
	isRemote bool
	// The remaining fields are guarded by Session.mu.
	permissionRequestCount int
	toolCalls              []*ToolCall // finished before the idle update
}

func newTurnLocked(s *Session, prompt *pendingPrompt) *Turn {
	t := &Turn{
		Session: s, Setup: s.setup, Peer: prompt.peer, Prompt: prompt.content, MessageID: prompt.record.MessageID, ReplyID: NewMessageID(),
		StopReason: &acpv2.IdleStateUpdateEndTurn{}, done: make(chan struct{}), isRemote: s.attachment.isRemote,
	}
	// The session cancels the turn, which may outlive this connection.
	t.ctx, t.cancel = context.WithCancel(context.WithoutCancel(prompt.peer.Context()))
	return t
}

// Text returns the text blocks of the prompt, with a newline between them.
func (t *Turn) Text() string {
	var parts []string
	for _, block := range t.Prompt {
		if text, ok := block.(*acpv2.ContentBlockText); ok {
			parts = append(parts, text.Text)
		}
	}
	return strings.Join(parts, "\n")
}

// Say appends text to the agent's reply.
func (t *Turn) Say(ctx context.Context, text string) error {
	return t.Update(ctx, acpv2.AgentText(t.ReplyID, text))
}

// Think appends text to the agent's reasoning.
func (t *Turn) Think(ctx context.Context, text string) error {
	return t.Update(ctx, acpv2.ThoughtText(t.ReplyID, text))
}

// startTurn runs Store.Turn. The turn ends with an idle update, even after a failure.
func (t *Turn) startTurn() {
	if !t.isRemote {
		// After the client closes its output, the connection waits for this goroutine,
		// so a client that still reads gets the rest of the turn.
		t.Peer.Go(func(ctx context.Context) { _ = waitForClose(ctx, t.done) })
	}
	go func() {
		var err error = acp.ErrInternal // err keeps this value after runtime.Goexit
		defer func() { t.finishTurn(err) }()
		defer recoverPanic(t.getLogger(), &err)
		err = t.store.Turn(t.ctx, t)
	}()
}

// recoverPanic logs a panic, and hides its value from the client. Call it with defer.
func recoverPanic(logger *slog.Logger, err *error) {
	if value := recover(); value != nil {
		logger.Error("sessions: a handler panicked", "panic", value, "stack", string(debug.Stack()))
		*err = acp.ErrInternal
	}
}

func (t *Turn) finishTurn(err error) {
	reason := t.StopReason
	switch {
	case t.ctx.Err() != nil:
		reason = &acpv2.IdleStateUpdateCancelled{}
	case err != nil:
		reason = newErrorStopReason(err)
	}
	t.cancel()
	t.mu.Lock()
	toolCalls := t.toolCalls
	t.mu.Unlock()
	for _, call := range toolCalls {
		_ = call.Finish(context.Canceled) // no effect on a finished call
	}
	_ = t.enqueueAndSendUpdates(context.WithoutCancel(t.ctx), func() error { // a resume reports the state again
		idle := newIdleUpdate(reason)
		if err := t.storeTurnEndLocked(idle, t.getActiveInfoLocked()); err != nil {
			idle = newIdleUpdate(newErrorStopReason(err))
		}
		t.enqueueStateLocked(idle.State)
		return nil
	})
	t.mu.Lock()
	t.turn = nil
	t.mu.Unlock()
	close(t.done)
}

func newIdleUpdate(reason acpv2.IdleStateUpdateStopReason) *acpv2.SessionUpdateStateUpdate {
	return &acpv2.SessionUpdateStateUpdate{State: &acpv2.StateUpdateIdle{StopReason: reason}}
}

func (s *Session) storeTurnEndLocked(idle *acpv2.SessionUpdateStateUpdate, info Info) error {
	encoded, err := s.encodeSendableUpdate(idle)
	if err != nil {
		return err
	}
	return s.storeRecordLocked(record{TurnEnd: encoded.json}, info)
}

func newErrorStopReason(err error) acpv2.IdleStateUpdateStopReason {
	handlerErr := acp.AsHandlerError(err)
	converted := &acpv2.Error{Code: acpv2.ErrorCode(handlerErr.Code), Message: handlerErr.Message}
	if data, err := acpjson.Marshal(handlerErr); err == nil {
		_ = acpjson.Unmarshal(data, converted, nil) // adds the data, if it is valid
	}
	return &acpv2.IdleStateUpdateError{Error: converted}
}

// errClientReplaced is the error of a request whose client no longer has the session.
var errClientReplaced = errors.New("the client disconnected or another connection resumed the session")

// callClient runs call with a context that also ends with the turn, and when the
// attachment a is detached. In that last case it returns errClientReplaced.
func (t *Turn) callClient(ctx context.Context, a *attachment, call func(context.Context) error) error {
	ctx, cancelWithTurn := mergeCancellation(ctx, t.ctx)
	defer cancelWithTurn()
	callCtx, cancel := mergeCancellation(ctx, a.ctx)
	defer cancel()
	err := call(callCtx)
	if a.isRemote && errors.Is(err, acp.ErrClosed) {
		_ = waitForClose(ctx, a.ctx.Done()) // calls fail shortly before the session is detached
	}
	switch {
	case ctx.Err() != nil && err != nil:
		return ctx.Err()
	case a.ctx.Err() != nil && err != nil:
		return errClientReplaced
	}
	return err
}
