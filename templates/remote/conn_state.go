package remote

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"
)

// connState holds the time of a connection's last activity and its cancellation cause.
type connState struct {
	ctx          context.Context
	cancel       context.CancelCauseFunc
	startTime    time.Time
	lastActivity atomic.Int64 // nanoseconds since startTime
}

func newConnState() *connState {
	state := &connState{startTime: time.Now()}
	state.ctx, state.cancel = context.WithCancelCause(context.Background())
	return state
}

func (state *connState) recordActivity() {
	state.lastActivity.Store(int64(time.Since(state.startTime)))
}
func (state *connState) getIdleTime() time.Duration {
	return time.Since(state.startTime) - time.Duration(state.lastActivity.Load())
}

// getError returns the cancellation cause, or nil while the connection is open.
func (state *connState) getError() error { return context.Cause(state.ctx) }

// cancelWithError cancels the connection and returns the first cause.
func (state *connState) cancelWithError(cause error) error {
	state.cancel(cause)
	return state.getError()
}

// startStallTimer cancels the connection unless stop is called within timeout.
func (state *connState) startStallTimer(timeout time.Duration, action string) (stop func() bool) {
	timer := time.AfterFunc(timeout, func() { state.cancel(fmt.Errorf("the client did not %s within StallTimeout", action)) })
	context.AfterFunc(state.ctx, func() { timer.Stop() })
	return timer.Stop
}

// sendUnlessDone sends value, or returns false if the request or the connection is
// cancelled first.
func sendUnlessDone[T any](request context.Context, state *connState, channel chan<- T, value T) bool {
	select {
	case channel <- value:
		return true
	case <-request.Done():
	case <-state.ctx.Done():
	}
	return false
}
