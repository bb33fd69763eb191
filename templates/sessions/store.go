package sessions

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpv2"
)

// The defaults of [Store].
const (
	DefaultDisconnectTimeout = 10 * time.Minute
	// DefaultLockTimeout exceeds the time a disconnected process needs to end its turn: the
	// grace period of its connection, and then the termination of a command.
	DefaultLockTimeout = 15 * time.Second
)

// Store holds the sessions of an agent, over all of its connections. A session
// belongs to the principal that created it; see [acp.PrincipalFromContext]. Set the
// fields before calling [Store.Agent].
type Store struct {
	// Turn handles one prompt. The session is running until it returns, and its
	// context is cancelled when the client cancels. It is required.
	Turn func(ctx context.Context, turn *Turn) error
	// Open, if set, runs when a session is created or resumed, before the response.
	// Its error fails the request. If a client resumes a session that is still open,
	// Open runs again with no Closed in between.
	Open func(ctx context.Context, peer *acpv2.ClientConn, id acpv2.SessionID, setup Setup) error
	// Closed, if set, runs when a client has closed or deleted a session or has
	// disconnected, and the turn has ended. It should release the resources of Open.
	Closed func(id acpv2.SessionID, deleted bool)
	// Commands are the slash commands that each session offers.
	Commands []acpv2.AvailableCommand
	// Config holds the options that each session starts with. The client may set
	// them, and so does a config_option_update passed to [Session.Update].
	Config []acpv2.SessionConfigOption
	// LoadOptions, if set, is used instead of Config and Commands. It runs before
	// Open, and for session/options, so it must not change any session.
	LoadOptions func(ctx context.Context, peer *acpv2.ClientConn, setup Setup) (Options, error)
	// ConfigChanged, if set, runs when the client has set the option id, and after
	// Open for each restored or initial value. Its error reverts the change. It may
	// call [Session.SetConfig] to replace the options that depend on id.
	ConfigChanged func(ctx context.Context, session *Session, id acpv2.SessionConfigID) error
	// Login, if set, makes the user log in before using sessions.
	Login *Login

	// Backend stores the sessions, and a closed session is unloaded from memory. If
	// Backend is nil, sessions stay in memory until they are deleted.
	Backend Backend
	// DisconnectTimeout is how long a turn continues after its remote client has
	// disconnected, unless a client resumes the session. Zero means the default.
	DisconnectTimeout time.Duration
	// LockTimeout is how long a request waits for a session that another process has
	// open. Zero means the default.
	LockTimeout time.Duration

	defaultBackend MemoryBackend
	lastTimestamp  atomic.Int64 // in microseconds

	mu       sync.Mutex
	sessions map[acpv2.SessionID]*Session
	isClosed bool
}

// Agent returns an agent whose session methods are those of s. The caller may set
// its other fields.
func (s *Store) Agent(info acpv2.Implementation) *acpv2.Agent {
	agent := &acpv2.Agent{
		Info:            info,
		SessionNew:      s.createSession,
		SessionResume:   s.resumeSession,
		SessionList:     s.listSessions,
		SessionCancel:   s.cancelTurn,
		SessionClose:    s.closeSession,
		SessionDelete:   s.deleteSession,
		SessionOptions:  s.queryOptions,
		SessionSetTitle: s.setClientTitle,

		SessionSetConfigOption: s.setConfigOption,
	}
	if s.Turn != nil { // otherwise serving fails, and names the missing handler
		agent.SessionPrompt = s.handlePrompt
	}
	if s.Login != nil {
		s.Login.addHandlers(agent)
	}
	return agent
}

// Session returns the session with an id, or nil. If Backend is set, it returns only
// a session that is open.
func (s *Store) Session(id acpv2.SessionID) *Session {
	s.mu.Lock()
	session := s.sessions[id]
	s.mu.Unlock()
	if session == nil || !session.isLoaded() {
		return nil
	}
	return session
}

// Close cancels every turn, waits for it, and closes its session. Later requests
// fail. A server calls it at shutdown, since turns outlive remote connections.
func (s *Store) Close() error {
	s.mu.Lock()
	s.isClosed = true
	sessions := slices.Collect(maps.Values(s.sessions))
	s.mu.Unlock()
	errs := make([]error, len(sessions))
	var closeGroup sync.WaitGroup
	for index, session := range sessions {
		s.retainSession(session)
		closeGroup.Go(func() {
			defer s.releaseSession(session)
			errs[index] = session.evictClient(func() error {
				session.markClosed(false)
				return session.closeJournal(false)
			})
		})
	}
	closeGroup.Wait()
	return errors.Join(errs...)
}

func (s *Store) getBackend() Backend {
	if s.Backend != nil {
		return s.Backend
	}
	return &s.defaultBackend
}

// createTimestamp returns the current time, made later than every earlier result so
// that it orders sessions by activity.
func (s *Store) createTimestamp() time.Time {
	for {
		last := s.lastTimestamp.Load()
		if next := max(time.Now().UnixMicro(), last+1); s.lastTimestamp.CompareAndSwap(last, next) {
			return time.UnixMicro(next)
		}
	}
}

func getPrincipal(ctx context.Context) string {
	principal, _ := acp.PrincipalFromContext(ctx)
	return principal
}

// acquireSession returns a session of the request's principal, which need not be
// loaded. The caller must call releaseSession.
func (s *Store) acquireSession(ctx context.Context, peer *acpv2.ClientConn, id acpv2.SessionID) (*Session, error) {
	if err := s.checkLogin(ctx, peer); err != nil {
		return nil, err
	}
	info, err := s.getBackend().ReadInfo(ctx, id)
	if err != nil {
		return nil, convertNotFound(err, id)
	}
	if info.Principal != getPrincipal(ctx) {
		return nil, acp.SessionNotFound(id)
	}
	return s.addReference(id)
}

func (s *Store) addReference(id acpv2.SessionID) (*Session, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.isClosed {
		return nil, errors.New("the session store is closed")
	}
	if s.sessions[id] == nil {
		setEntry(&s.sessions, id, newSession(s, id))
	}
	s.sessions[id].referenceCount++
	return s.sessions[id], nil
}

func (s *Store) retainSession(session *Session) {
	s.mu.Lock()
	defer s.mu.Unlock()
	session.referenceCount++
}

// releaseSession drops a reference. The last one unloads the session, unless the
// store keeps its sessions in memory.
func (s *Store) releaseSession(session *Session) {
	s.mu.Lock()
	session.referenceCount--
	shouldUnload := session.referenceCount == 0 && s.sessions[session.ID] == session && (s.Backend != nil || !session.isLoaded())
	if shouldUnload {
		delete(s.sessions, session.ID)
	}
	s.mu.Unlock()
	if !shouldUnload {
		return
	}
	if err := session.closeJournal(false); err != nil {
		session.getLogger().Error("sessions: closing a journal failed", "session", session.ID, "error", err)
	}
}

func (s *Store) cancelTurn(_ context.Context, peer *acpv2.ClientConn, note *acpv2.CancelSessionNotification) error {
	if session := s.Session(note.SessionID); session != nil {
		session.mu.Lock()
		defer session.mu.Unlock()
		if session.turn != nil && session.isAttachedLocked(peer) {
			session.turn.cancel()
		}
	}
	return nil
}

func (s *Store) closeSession(ctx context.Context, peer *acpv2.ClientConn, req *acpv2.CloseSessionRequest) (*acpv2.CloseSessionResponse, error) {
	if session := s.Session(req.SessionID); session != nil {
		if err := session.closeForPeer(ctx, peer); err != nil {
			return nil, err
		}
	}
	return &acpv2.CloseSessionResponse{}, nil
}
