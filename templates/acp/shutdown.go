package acp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"
)

// WaitWhileBusy waits until event is closed, and reports whether it was. It returns
// false when ctx ends, or after an idleTimeout in which the counter that getProgress
// returns has not changed.
func WaitWhileBusy(ctx context.Context, event <-chan struct{}, idleTimeout time.Duration, getProgress func() int64) bool {
	for {
		progress := getProgress()
		select {
		case <-event:
			return true
		case <-ctx.Done():
			return false
		case <-time.After(idleTimeout):
			if getProgress() == progress {
				return false
			}
		}
	}
}

// Drain rejects further messages and waits until all accepted ones are written,
// however slowly the peer reads. Once ctx has ended, it waits for at most grace. An
// error means that messages were lost. Drain leaves the transport open.
func (o *Outbox) Drain(ctx context.Context, grace time.Duration) error {
	err := o.Close(ctx)
	if ctx.Err() == nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace)
	defer cancel()
	if err = o.Flush(ctx); err != nil && ctx.Err() != nil {
		return fmt.Errorf("%w within %v", errUnreadMessages, grace)
	}
	return err
}

var errUnreadMessages = errors.New("the peer did not read the last messages")

// NewAgentGoneError returns the error with which a relay answers pending requests
// after cause has ended its connection to the agent. It omits the stderr of an
// [*ExitError], which can contain secrets.
func NewAgentGoneError(cause error) *Error {
	if exit, ok := errors.AsType[*ExitError](cause); ok {
		return Errorf(CodeInternalError, "the agent ended with %v", exit.State)
	}
	if cause == nil || errors.Is(cause, io.EOF) {
		return Errorf(CodeInternalError, "the connection to the agent has ended")
	}
	return Errorf(CodeInternalError, "the connection to the agent has ended: %v", cause)
}
