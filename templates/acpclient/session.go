package acpclient

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/acpv2/state"
)

// ErrSessionClosed is the error of a turn whose session was closed before it ended.
var ErrSessionClosed = errors.New("session is closed")

// Session is the handle of one session. Its methods are safe for concurrent use.
type Session struct {
	ID acpv2.SessionID

	client *Client
	// store holds only this session. A replay replaces it.
	store atomic.Pointer[state.Store]
	// lifetime ends when the session is closed.
	lifetime    context.Context
	endLifetime context.CancelFunc

	mu       sync.Mutex
	parent   *Session // set for a subagent
	children []*Session
	roots    []string // nil unless the client has opened the session
	turns    []*Turn  // the first is in progress, and the others wait for it
}

func newSession(client *Client, id acpv2.SessionID) *Session {
	s := &Session{ID: id, client: client}
	s.store.Store(new(state.Store))
	s.lifetime, s.endLifetime = context.WithCancel(context.Background())
	return s
}

// GetState returns the session's messages, tool calls, terminals and options. It has
// every update that has arrived, so it can be ahead of [Turn.StreamUpdates].
func (s *Session) GetState() *state.Session { return s.store.Load().Session(s.ID) }

// GetParent returns the session that started this one as a subagent, or nil.
func (s *Session) GetParent() *Session {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.parent
}

// Cancel cancels the turn in progress and those that wait for it, without waiting for
// them to end. With no turn, it cancels the work that the agent started without a prompt.
func (s *Session) Cancel(ctx context.Context) error {
	turns := s.listTurns()
	if len(turns) == 0 {
		return s.sendCancel(ctx)
	}
	for _, turn := range slices.Backward(turns) {
		turn.Cancel()
	}
	return nil
}

// Close stops the session's work, releases its terminals, and waits for them to exit.
// The agent keeps the history. The handle is closed even if the request fails.
func (s *Session) Close(ctx context.Context) error {
	defer s.releaseResources()
	if turns := s.listTurns(); len(turns) > 0 {
		for _, queuedTurn := range turns[1:] { // session/close cancels turns[0]
			queuedTurn.Cancel()
		}
	}
	if s.lifetime.Err() != nil {
		return nil
	}
	_, err := s.client.Agent.SessionClose(ctx, &acpv2.CloseSessionRequest{SessionID: s.ID})
	if errors.Is(err, acp.ErrResourceNotFound) {
		return nil
	}
	return err
}

// releaseResources frees the terminals and handles of the session and its subagents.
func (s *Session) releaseResources() {
	if s.lifetime.Err() != nil {
		return
	}
	s.endLifetime()
	s.client.releaseTerminals(s.ID)
	s.client.mu.Lock()
	delete(s.client.sessions, s.ID)
	s.client.mu.Unlock()
	s.mu.Lock()
	children := s.children
	s.mu.Unlock()
	for _, child := range children {
		child.releaseResources()
	}
}

func (s *Session) sendCancel(ctx context.Context) error {
	return s.client.Agent.SessionCancel(ctx, &acpv2.CancelSessionNotification{SessionID: s.ID})
}

func (s *Session) deliverUpdate(update acpv2.SessionUpdate) error {
	s.client.updateMu.Lock()
	defer s.client.updateMu.Unlock()
	err := s.GetState().Apply(update)
	// OnUpdate runs first, so that it has received every update of a turn when Wait returns.
	if s.client.opts.OnUpdate != nil {
		s.client.opts.OnUpdate(s, update)
	}
	if turn := s.getCurrentTurn(); turn != nil {
		turn.addUpdate(update)
	}
	return err
}

func (s *Session) getCurrentTurn() *Turn {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.turns) == 0 {
		return nil
	}
	return s.turns[0]
}

func (s *Session) listTurns() []*Turn {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.turns)
}

// getRootSession returns the ancestor that is not a subagent, which may be s.
func (s *Session) getRootSession() *Session {
	for parent := s.GetParent(); parent != nil; parent = s.GetParent() {
		s = parent
	}
	return s
}

// setParent ignores a change of parent and a cycle, neither of which is valid ACP.
func (s *Session) setParent(parent *Session) {
	if s.GetParent() != nil || s.getRoots() != nil || parent.getRootSession() == s {
		return
	}
	s.mu.Lock()
	s.parent = parent
	s.mu.Unlock()
	parent.mu.Lock()
	defer parent.mu.Unlock()
	parent.children = append(parent.children, s)
}

func (s *Session) getRoots() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.roots
}

func (s *Session) setRoots(roots []string) (previousRoots []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	previousRoots, s.roots = s.roots, roots
	return previousRoots
}
