package proxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/acpgen/acpgen/generated/acp"
)

var errStoppedReading = errors.New("the peer closed its input but not its output")

// waitForLinkEnd waits until l's output ends or a write to it fails, and then fails its
// pending requests. It returns false if the relay was cancelled first.
func (r *relay) waitForLinkEnd(l *link) bool {
	select {
	case <-r.ctx.Done():
		return false
	case <-l.ended:
	case <-l.out.Failed():
		r.waitWhileBusy(l.ended) // reads what the peer wrote before it closed its input
	}
	switch {
	case len(r.links) == 1: // the conductor fails the requests that it sent
	case l.index == 0:
		r.failPendingRequests(l, acp.Errorf(acp.CodeInternalError, "the client has disconnected"))
	case r.isProxy(l):
		r.failPendingRequests(l, acp.Errorf(acp.CodeInternalError, "proxy %d has ended", l.index))
	default:
		r.failPendingRequests(l, acp.NewAgentGoneError(cmp.Or(l.getReadError(), errStoppedReading)))
	}
	return true
}

// getReadError returns nil until l's output has ended.
func (l *link) getReadError() error {
	select {
	case <-l.ended:
		return l.err
	default:
		return nil
	}
}

// drainRemainingLinks delivers the messages that are in transit when endedLink has ended. It returns
// nil if every link ended cleanly.
func (r *relay) drainRemainingLinks(endedLink *link) error {
	cause := endedLink.getReadError()
	remainingLinks := slices.Clone(r.links[1:])
	switch {
	case endedLink.index > 0:
		remainingLinks = remainingLinks[:endedLink.index-1]
		slices.Reverse(remainingLinks)
	case len(r.links) > 2 && cause == io.EOF: //nolint:errorlint // only after a plain EOF can the client still be reading
		// A proxy stops in both directions at EOF, so the agent's input is closed first.
		r.waitForClientMessages()
		slices.Reverse(remainingLinks)
	}
	var err error
	switch {
	case r.isProxy(endedLink) && errors.Is(cause, io.EOF):
		err = fmt.Errorf("proxy %d ended before the client and the agent", endedLink.index)
	case endedLink.index > 0:
		err = r.describeError(endedLink, cmp.Or(cause, errStoppedReading))
	default: // closeLinks reports a failed write to the client
		err = r.describeError(endedLink, cause)
	}
	for _, l := range remainingLinks {
		err = cmp.Or(err, r.describeError(l, r.drainLink(l)))
	}
	return err
}

// describeError returns nil for a clean close. It does not wrap a proxy's error, which a
// caller would misinterpret as the agent's [*acp.ExitError].
func (r *relay) describeError(l *link, cause error) error {
	switch {
	case cause == nil || errors.Is(cause, io.EOF):
		return nil
	case r.isProxy(l):
		return fmt.Errorf("proxy %d: %s", l.index, cause.Error())
	}
	return cause
}

// waitForClientMessages waits until the client's requests are answered and its
// notifications have passed through every proxy.
func (r *relay) waitForClientMessages() {
	client, allAnswered := r.links[0], make(chan struct{})
	r.mu.Lock()
	if len(client.received) == 0 {
		close(allAnswered)
	} else {
		client.allAnswered = allAnswered
	}
	r.mu.Unlock()
	r.waitWhileBusy(allAnswered)
	if r.links[1].out.Put(&acp.Message{Method: methodEndOfInput}) == nil {
		r.waitWhileBusy(r.endOfInput)
	}
}

// drainLink closes l's input and waits for the end of its output.
func (r *relay) drainLink(l *link) error {
	ctx, cancel := context.WithCancel(r.ctx)
	defer cancel()
	flushed := make(chan struct{})
	go func() {
		defer close(flushed)
		_ = l.out.Close(ctx) // a peer that has exited is reported by its reader
	}()
	if !r.waitWhileBusy(flushed) {
		return cmp.Or(context.Cause(r.ctx), fmt.Errorf("the peer did not read its last messages within %v", r.opts.Grace))
	}
	if acp.CloseWrite(l.transport) == nil {
		r.waitWhileBusy(l.ended)
	}
	return l.getReadError()
}

// waitWhileBusy reports whether event was closed before a Grace period without progress.
// Backpressure from a client that can still read counts as progress.
func (r *relay) waitWhileBusy(event <-chan struct{}) bool {
	return acp.WaitWhileBusy(r.ctx, event, r.opts.Grace, func() int64 {
		select {
		case <-r.links[0].out.Failed():
			return 0
		default:
		}
		if r.clientWaiterCount.Load() > 0 {
			return r.progress.Add(1)
		}
		return r.progress.Load()
	})
}

// closeLinks closes every transport. It waits without a timeout for the client to read
// the accepted messages, and returns an error if any could not be written.
func (r *relay) closeLinks() error {
	var closeGroup sync.WaitGroup
	defer closeGroup.Wait()
	for _, l := range r.links[1:] {
		r.failPendingRequests(l, acp.NewAgentGoneError(nil))
		closeGroup.Go(func() {
			ctx, cancel := context.WithTimeout(context.Background(), r.opts.Grace)
			defer cancel()
			_, _ = l.out.Close(ctx), l.transport.Close() // drainRemainingLinks has reported the cause
		})
	}
	client := r.links[0]
	defer client.transport.Close()
	if err := client.out.Drain(r.ctx, r.opts.Grace); err != nil && !errors.Is(err, io.EOF) {
		return fmt.Errorf("write to the client: %w", err)
	}
	return nil
}
