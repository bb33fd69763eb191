package acp

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
)

// Agent is an agent for one version of the protocol, such as the Agent of a
// generated package.
type Agent interface {
	// ProtocolVersion returns the version that the agent implements.
	ProtocolVersion() int
	// Serve serves one connection, initialize included, and closes t.
	Serve(ctx context.Context, t Transport, opts *Options) error
}

// Serve serves one connection with whichever of agents has the highest version at
// or below the version that the client requests. Until its first other request, the
// client may initialize again, and the last successful initialize applies.
//
// It closes t. It returns nil when the client disconnects normally.
func Serve(ctx context.Context, t Transport, opts *Options, agents ...Agent) error {
	if len(agents) == 1 {
		return agents[0].Serve(ctx, t, opts)
	}
	t, resolvedOptions, err := opts.applyForSide(t, SideAgent)
	if err != nil {
		return err
	}
	defer t.Close()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	r := &router{transport: t, done: ctx.Done()}
	if err := r.addAgents(agents); err != nil {
		return err
	}
	// Every agent starts now, so that a misconfigured one fails before a client selects
	// it.
	var serveGroup sync.WaitGroup
	var firstExit sync.Once
	for _, at := range r.agentTransports {
		serveGroup.Go(func() {
			serveErr := at.agent.Serve(ctx, at, &resolvedOptions)
			if !at.isDeselected.Load() {
				firstExit.Do(func() { err = serveErr })
				cancel()
			}
		})
	}
	go r.negotiateVersion()
	serveGroup.Wait()
	return err
}

// router reads the transport until an agent is selected, which then reads it directly.
type router struct {
	transport       Transport
	agentTransports []*agentTransport // sorted by version
	done            <-chan struct{}
	readErr         error // set before the input of the selected transport is closed

	writeMu  sync.Mutex
	selected atomic.Pointer[agentTransport]

	mu                sync.Mutex
	current           *agentTransport // the agent of the last successful initialize
	pendingInitialize *pendingInitialize
}

// pendingInitialize is an initialize request that awaits its response.
type pendingInitialize struct {
	agentTransport *agentTransport
	id             string
	answered       chan struct{}
}

func (r *router) addAgents(agents []Agent) error {
	if len(agents) == 0 {
		return errors.New("there is no agent to serve")
	}
	for _, agent := range agents {
		if slices.Contains(r.listVersions(), agent.ProtocolVersion()) {
			return fmt.Errorf("two agents implement protocol version %d", agent.ProtocolVersion())
		}
		r.agentTransports = append(r.agentTransports, &agentTransport{router: r, agent: agent, input: make(chan []byte), closed: make(chan struct{})})
	}
	slices.SortFunc(r.agentTransports, func(a, b *agentTransport) int { return a.agent.ProtocolVersion() - b.agent.ProtocolVersion() })
	return nil
}

func (r *router) listVersions() (versions []int) {
	for _, at := range r.agentTransports {
		versions = append(versions, at.agent.ProtocolVersion())
	}
	return versions
}

func (r *router) negotiateVersion() {
	for {
		line, err := r.transport.Read()
		if err != nil {
			r.readErr = err
			r.selectTransport(r.getDefaultTransport(), nil)
			return
		}
		m, err := ParseMessage(line)
		if malformed, ok := errors.AsType[*MalformedError](err); ok && malformed.Reply != nil {
			r.writeResponse(malformed.Reply)
			continue
		}
		if !m.IsRequest() {
			r.getDefaultTransport().deliverLine(line)
			continue
		}
		initializedTransport := r.waitForInitialize()
		switch {
		case m.Method == methodInitialize:
			r.routeInitialize(&m, line)
		case initializedTransport == nil:
			r.writeResponse(&Message{ID: m.ID, Error: errUninitialized})
		default:
			r.selectTransport(initializedTransport, line)
			return
		}
	}
}

// getDefaultTransport returns the receiver of a message that selects no version.
func (r *router) getDefaultTransport() *agentTransport {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case r.pendingInitialize != nil:
		return r.pendingInitialize.agentTransport
	case r.current != nil:
		return r.current
	}
	return r.agentTransports[len(r.agentTransports)-1]
}

// waitForInitialize returns the agent of the last successful initialize, or nil.
func (r *router) waitForInitialize() *agentTransport {
	r.mu.Lock()
	pending := r.pendingInitialize
	r.mu.Unlock()
	if pending != nil {
		select {
		case <-pending.answered:
		case <-r.done:
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.current
}

func (r *router) routeInitialize(m *Message, line []byte) {
	requestedVersion, err := ProtocolVersionOf(m.Params)
	rejection := newUnsupportedVersionError(requestedVersion, r.listVersions()...)
	if err != nil {
		rejection = Errorf(CodeInvalidParams, "invalid params: %v", err)
	}
	for _, at := range slices.Backward(r.agentTransports) {
		if err == nil && at.agent.ProtocolVersion() <= requestedVersion {
			r.mu.Lock()
			r.pendingInitialize = &pendingInitialize{agentTransport: at, id: IDKey(m.ID), answered: make(chan struct{})}
			r.mu.Unlock()
			at.deliverLine(line)
			return
		}
	}
	r.writeResponse(&Message{ID: m.ID, Error: rejection})
}

func (r *router) writeResponse(response *Message) {
	r.writeMu.Lock()
	defer r.writeMu.Unlock()
	_ = r.transport.Write(response.Append(nil)) // the next read fails too
}

// selectTransport passes the transport to selected, starting with line if it is not nil.
func (r *router) selectTransport(selected *agentTransport, line []byte) {
	if line != nil {
		r.selected.Store(selected)
		selected.deliverLine(line)
	}
	for _, at := range r.agentTransports {
		if at != selected {
			at.isDeselected.Store(true)
		}
		close(at.input)
	}
}

// findInitializeResponse searches the output of at for the response to the pending
// initialize.
func (r *router) findInitializeResponse(at *agentTransport, lines []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.pendingInitialize == nil || r.pendingInitialize.agentTransport != at {
		return
	}
	for line := range bytes.Lines(lines) {
		if m, err := ParseMessage(line); err == nil && m.IsResponse() && IDKey(m.ID) == r.pendingInitialize.id {
			if m.Error == nil {
				r.current = at
			}
			close(r.pendingInitialize.answered)
			r.pendingInitialize = nil
			return
		}
	}
}

// isSuperseded reports whether a later initialize has selected an agent other than at.
func (r *router) isSuperseded(at *agentTransport) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.current != nil && r.current != at && (r.pendingInitialize == nil || r.pendingInitialize.agentTransport != at)
}
