package proxy

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/acpgen/acpgen/generated/acp"
)

// relay forwards messages between links, which are ordered from the client to the
// agent.
type relay struct {
	ctx   context.Context
	opts  acp.Options
	links []*link
	// route forwards a request or a notification, or returns the reason for rejecting it.
	route func(from *link, m *acp.Message) error
	mu    sync.Mutex

	progress          atomic.Int64  // changes whenever a message is read or forwarded
	clientWaiterCount atomic.Int32  // readers that wait for capacity in the client's outbox
	endOfInput        chan struct{} // closed when methodEndOfInput has passed every proxy
	signalEndOfInput  func()
}

type link struct {
	index          int
	transport      acp.Transport
	out            *acp.Outbox
	ended          chan struct{}
	err            error       // set before ended is closed
	hasReplied     bool        // to the line that its reader is handling
	sentInitialize atomic.Bool // an initialize, towards the agent

	handlerMutex sync.Mutex // held while a line is handled; guards isStopped
	isStopped    bool

	// The relay's mutex guards these fields. The maps are keyed by the id used on this
	// link.
	sent, received   map[string]*pendingRequest
	generatedIDCount int
	closedErr        *acp.Error
	allAnswered      chan struct{} // if set, closed when received becomes empty
}

// respondToCall sends response, unless call is a notification.
func (l *link) respondToCall(call, response *acp.Message) {
	if response.ID = call.ID; call.IsRequest() {
		l.sendReply(response)
	}
}

func (l *link) sendReply(response *acp.Message) {
	l.hasReplied = true
	_ = l.out.Put(response) // a failure ends the relay
}

// newRelay traces the first transport, if opts.TraceFile is set.
func newRelay(ctx context.Context, opts *acp.Options, transports ...acp.Transport) (_ *relay, err error) {
	r := &relay{ctx: ctx, endOfInput: make(chan struct{})}
	r.signalEndOfInput = sync.OnceFunc(func() { close(r.endOfInput) })
	if transports[0], r.opts, err = opts.Apply(transports[0]); err != nil {
		for _, t := range transports[1:] {
			_ = t.Close() // err is the cause to report
		}
		return nil, err
	}
	for i, t := range transports {
		acp.SetReadLimit(t, r.opts.MaxMessageSize)
		r.links = append(r.links, &link{
			index: i, transport: t, out: acp.NewOutbox(t, r.opts.QueueSize), ended: make(chan struct{}),
			sent: map[string]*pendingRequest{}, received: map[string]*pendingRequest{},
		})
	}
	return r, nil
}

func (r *relay) isProxy(l *link) bool { return l.index > 0 && l.index < len(r.links)-1 }

// relayMessages runs until a link ends or the context is cancelled, and closes every
// transport.
func (r *relay) relayMessages() error {
	ctx, cancel := context.WithCancel(r.ctx)
	defer cancel()
	r.ctx = ctx
	endedLinks := make(chan *link, len(r.links))
	var monitorGroup sync.WaitGroup
	for _, l := range r.links {
		go r.readMessages(l) // not awaited: Close cannot interrupt a read of a pty, or of stdin on Windows
		monitorGroup.Go(func() {
			if r.waitForLinkEnd(l) {
				endedLinks <- l
			}
		})
	}
	var err error
	select {
	case <-ctx.Done():
		err = context.Cause(ctx)
	case endedLink := <-endedLinks:
		err = r.drainRemainingLinks(endedLink)
	}
	if closeErr := r.closeLinks(); closeErr != nil {
		err = errors.Join(err, closeErr)
	}
	cancel()
	monitorGroup.Wait()
	for _, l := range r.links {
		l.stopHandling()
	}
	r.opts.FlushDropLog()
	return err
}

// stopHandling waits for a running hook, and prevents later ones.
func (l *link) stopHandling() {
	l.handlerMutex.Lock()
	defer l.handlerMutex.Unlock()
	l.isStopped = true
}

func (r *relay) readMessages(l *link) {
	defer close(l.ended)
	for {
		line, err := l.transport.Read()
		if err != nil {
			l.err = err
			return
		}
		r.progress.Add(1)
		l.handlerMutex.Lock()
		if l.isStopped {
			l.handlerMutex.Unlock()
			return
		}
		r.handleLine(l, line)
		l.handlerMutex.Unlock()
		r.waitForCapacity(l)
	}
}

// waitForCapacity applies backpressure to sender. A proxy has one pipe for both
// directions, so two proxies that waited for each other would deadlock: only the client
// and the agent wait for proxies. Write failures are handled in waitForLinkEnd.
func (r *relay) waitForCapacity(sender *link) {
	if sender.index > 0 || sender.hasReplied || len(r.links) == 1 {
		r.clientWaiterCount.Add(1)
		_ = r.links[0].out.Wait(r.ctx)
		r.progress.Add(1)
		r.clientWaiterCount.Add(-1)
	}
	for _, l := range r.links[1:] {
		if !r.isProxy(sender) && (l != sender || sender.hasReplied) {
			_ = l.out.Wait(r.ctx)
		}
	}
	sender.hasReplied = false
}
