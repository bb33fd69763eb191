package sessions

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpv2"
)

// Setup has the parameters that the client sent when it last created or resumed a session.
type Setup struct {
	Cwd                   acpv2.AbsolutePath
	AdditionalDirectories []acpv2.AbsolutePath
	MCPServers            []acpv2.MCPServer
	SystemPrompt          *acpv2.SystemPrompt
}

// openRequest is a session/new or session/resume request.
type openRequest struct {
	peer          *acpv2.ClientConn
	setup         Setup
	initialValues []configValue
	isResume      bool
	shouldReplay  bool
	cancel        context.CancelFunc
}

func (s *Store) createSession(ctx context.Context, peer *acpv2.ClientConn, req *acpv2.NewSessionRequest) (*acpv2.NewSessionResponse, error) {
	if err := s.checkLogin(ctx, peer); err != nil {
		return nil, err
	}
	initialValues, err := convertInitialValues(req.ConfigOptions)
	if err != nil {
		return nil, err
	}
	info := Info{
		ID: acpv2.SessionID(rand.Text()), Principal: getPrincipal(ctx), UpdatedAt: s.createTimestamp(),
		Cwd: req.Cwd, AdditionalDirectories: req.AdditionalDirectories,
	}
	session, err := s.addReference(info.ID)
	if err != nil {
		return nil, err
	}
	defer s.releaseSession(session)
	journal, err := s.getBackend().Create(ctx, info)
	if err != nil {
		return nil, err
	}
	session.mu.Lock()
	session.info, session.state, session.writer.journal = info, &acpv2.StateUpdateIdle{}, journal
	session.mu.Unlock()

	setup := Setup{Cwd: req.Cwd, AdditionalDirectories: req.AdditionalDirectories, MCPServers: req.MCPServers, SystemPrompt: req.SystemPrompt}
	options, err := session.openForPeer(ctx, &openRequest{peer: peer, setup: setup, initialValues: initialValues})
	if err != nil {
		_ = session.evictClient(func() error { // err is the cause to report
			defer session.markClosed(session.isOpen)
			return session.closeJournal(true)
		})
		return nil, err
	}
	return &acpv2.NewSessionResponse{SessionID: session.ID, ConfigOptions: options.Config, AvailableCommands: options.Commands}, nil
}

func (s *Store) resumeSession(ctx context.Context, peer *acpv2.ClientConn, req *acpv2.ResumeSessionRequest) (*acpv2.ResumeSessionResponse, error) {
	initialValues, err := convertInitialValues(req.ConfigOptions)
	if err != nil {
		return nil, err
	}
	session, err := s.acquireSession(ctx, peer, req.SessionID)
	if err != nil {
		return nil, err
	}
	defer s.releaseSession(session)
	_, shouldReplay := req.ReplayFrom.(*acpv2.ReplayFromStart)
	if req.ReplayFrom != nil && !shouldReplay {
		return nil, acp.Errorf(acp.CodeInvalidParams, "unsupported replayFrom %.80q", req.ReplayFrom.WireTag())
	}
	setup := Setup{Cwd: req.Cwd, AdditionalDirectories: req.AdditionalDirectories, MCPServers: req.MCPServers, SystemPrompt: req.SystemPrompt}
	options, err := session.openForPeer(ctx, &openRequest{peer: peer, setup: setup, initialValues: initialValues, isResume: true, shouldReplay: shouldReplay})
	if err != nil {
		return nil, err
	}
	return &acpv2.ResumeSessionResponse{ConfigOptions: options.Config, AvailableCommands: options.Commands}, nil
}

// openForPeer attaches the session to request.peer. Live updates are held from
// now until that client has the history.
func (s *Session) openForPeer(ctx context.Context, request *openRequest) (Options, error) {
	ctx, request.cancel = context.WithCancel(ctx)
	defer request.cancel()
	s.addOpenRequest(request)
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.removeOpenRequestLocked(request) { // request failed, so the previous client receives the queued updates
			go s.flushQueue()
		}
	}()
	if err := s.lifecycleLock.acquireLock(ctx); err != nil {
		return Options{}, err
	}
	defer s.lifecycleLock.releaseLock()
	err := s.prepareForPeer(ctx, request)
	if err == nil {
		err = s.attachPeerAndReplay(ctx, request)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err != nil && s.attachment == nil && s.isOpen {
		go s.closeAfterTurn(s.turn)
	}
	return Options{Config: s.config, Commands: s.commands}, err
}

// addOpenRequest also interrupts sends and open requests of the previous client, whose
// connection may be half-open.
func (s *Session) addOpenRequest(request *openRequest) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cancelOpenRequestsLocked(request.peer)
	s.openRequests = append(s.openRequests, request)
	if s.attachment != nil {
		s.attachment.interruptSendLocked()
	}
}

// cancelOpenRequestsLocked cancels the requests of every connection but exempt.
func (s *Session) cancelOpenRequestsLocked(exempt *acpv2.ClientConn) {
	for _, request := range s.openRequests {
		if request.peer != exempt {
			request.cancel()
		}
	}
}

// removeOpenRequestLocked reports whether request was still registered.
func (s *Session) removeOpenRequestLocked(request *openRequest) bool {
	index := slices.Index(s.openRequests, request)
	if index >= 0 {
		s.openRequests = slices.Delete(s.openRequests, index, index+1)
	}
	return index >= 0
}

// prepareForPeer loads the session and runs the hooks of the store.
func (s *Session) prepareForPeer(ctx context.Context, request *openRequest) error {
	options := request.peer.Options()
	s.options.Store(&connectionOptions{logger: options.Logger, maxMessageSize: options.MaxMessageSize, v1Client: parseV1Client(request.peer)})
	if err := s.loadJournal(ctx); err != nil {
		return err
	}
	if err := s.reportInterruptedWork(); err != nil {
		return err
	}
	restoredValues, err := s.restoreOptions(ctx, request)
	if err != nil {
		return err
	}
	if s.store.Open != nil {
		if err := s.store.Open(ctx, request.peer, s.ID, request.setup); err != nil {
			return err
		}
	}
	if !s.isOpen {
		s.isOpen = true
		s.store.retainSession(s)
	}
	if err := s.applyInitialValues(ctx, slices.Concat(restoredValues, request.initialValues)); err != nil {
		return err
	}
	return s.storeSetup(request.setup)
}

func (s *Session) storeSetup(setup Setup) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if info := s.info; info.Cwd != setup.Cwd || !slices.Equal(info.AdditionalDirectories, setup.AdditionalDirectories) {
		info.Cwd, info.AdditionalDirectories = setup.Cwd, setup.AdditionalDirectories
		if err := s.flushJournalLocked(info); err != nil {
			return err
		}
		s.info = info
	}
	s.setup = setup
	return nil
}

// attachPeerAndReplay sends the history, the held updates and the current state.
func (s *Session) attachPeerAndReplay(ctx context.Context, request *openRequest) error {
	if err := s.sendLock.acquireLock(ctx); err != nil {
		return err
	}
	defer s.sendLock.releaseLock()
	s.mu.Lock()
	defer s.mu.Unlock()
	target, wasAttached := s.attachment, s.isAttachedLocked(request.peer)
	if !wasAttached {
		target = s.attachPeerLocked(request.peer)
	}
	if err := s.sendBacklogLocked(ctx, request, target); err != nil {
		if !wasAttached && s.attachment == target {
			s.detachPeerLocked()
			s.startDisconnectTimerLocked()
		}
		return err
	}
	s.removeOpenRequestLocked(request)
	s.mu.Unlock()
	defer s.mu.Lock()
	acp.AfterReply(ctx, func(context.Context) { s.markAttachmentReady(target) })
	return nil
}

// sendBacklogLocked releases s.mu while it sends.
func (s *Session) sendBacklogLocked(ctx context.Context, request *openRequest, target *attachment) error {
	if request.shouldReplay {
		if err := s.replayHistoryLocked(ctx, target); err != nil {
			return err
		}
	}
	if request.isResume && !s.isLastQueuedStateLocked() {
		s.enqueueStateLocked(s.state)
	}
	for ; len(s.queue) > 0; s.removeFirstQueuedLocked() {
		if err := s.skipOversizedUpdate(s.sendFirstQueuedLocked(ctx, target)); err != nil {
			return err
		}
	}
	return nil
}

// isLastQueuedStateLocked reports whether the held updates end with the current state,
// as when the turn ended during the resume.
func (s *Session) isLastQueuedStateLocked() bool {
	if len(s.queue) == 0 {
		return false
	}
	_, isState := s.queue[len(s.queue)-1].value.(*acpv2.SessionUpdateStateUpdate)
	return isState
}

// replayHistoryLocked sends the records that precede the queue. It releases s.mu
// while it sends.
func (s *Session) replayHistoryLocked(ctx context.Context, target *attachment) error {
	recordCount := s.writer.recordCount
	if len(s.queue) > 0 {
		recordCount = s.queue[0].recordIndex
	}
	if err := s.flushBufferedLocked(); err != nil {
		return err
	}
	s.mu.Unlock()
	defer s.mu.Lock()
	err := s.readHistory(ctx, recordCount, func(update acpv2.SessionUpdate) error {
		return s.skipOversizedUpdate(s.sendUpdate(ctx, target, update))
	})
	if err != nil {
		return err
	}
	return s.sendUpdate(ctx, target, &acpv2.SessionUpdateReplayComplete{})
}

// skipOversizedUpdate logs and clears the error of an update that was stored under a larger
// MaxMessageSize, which would otherwise fail every replay.
func (s *Session) skipOversizedUpdate(err error) error {
	if _, isOversized := errors.AsType[*acp.LimitError](err); !isOversized {
		return err
	}
	s.getLogger().Warn("sessions: a stored update is too large for this connection and is skipped", "session", s.ID, "error", err)
	return nil
}
