package sessions

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpv2"
)

// attachment binds a session to the connection that has it open.
type attachment struct {
	peer     *acpv2.ClientConn
	isRemote bool
	// ctx ends when the connection no longer has the session.
	ctx            context.Context
	cancel         context.CancelFunc
	stopAfterClose func() bool

	// The remaining fields are guarded by Session.mu.

	// sendCtx is a child of ctx. Cancelling it ends a send that backpressure blocks.
	sendCtx    context.Context
	cancelSend context.CancelFunc
	// isReady is true once the client has the response that opened the session.
	isReady bool
}

// isDisconnected reports whether err means that the client can no longer be reached.
func (a *attachment) isDisconnected(err error) bool {
	return a.ctx.Err() != nil || errors.Is(err, acp.ErrClosed)
}

// interruptSendLocked ends the current send, and permits later ones.
func (a *attachment) interruptSendLocked() {
	if a.cancelSend != nil {
		a.cancelSend()
	}
	a.sendCtx, a.cancelSend = context.WithCancel(a.ctx)
}

func (s *Session) isAttachedLocked(peer *acpv2.ClientConn) bool {
	return s.attachment != nil && s.attachment.peer == peer
}

// attachPeerLocked attaches the session to peer, and detaches any other connection.
func (s *Session) attachPeerLocked(peer *acpv2.ClientConn) *attachment {
	s.detachPeerLocked()
	a := &attachment{peer: peer}
	_, a.isRemote = acp.PrincipalFromContext(peer.Context())
	a.ctx, a.cancel = context.WithCancel(context.Background())
	a.interruptSendLocked()
	a.stopAfterClose = peer.AfterClose(func() { s.handleDisconnect(a) })
	s.attachment = a
	return a
}

func (s *Session) detachPeerLocked() {
	if s.disconnectTimer != nil {
		s.disconnectTimer.Stop()
		s.disconnectTimer = nil
	}
	if a := s.attachment; a != nil {
		s.attachment = nil
		a.stopAfterClose()
		a.cancel()
	}
}

func (s *Session) markAttachmentReady(a *attachment) {
	s.mu.Lock()
	defer s.mu.Unlock()
	a.isReady = true
	if s.attachmentChanged != nil {
		close(s.attachmentChanged)
		s.attachmentChanged = nil
	}
}

// waitForAttachment waits until a client has the session open.
func (s *Session) waitForAttachment(ctx context.Context) (*attachment, error) {
	for {
		s.mu.Lock()
		if a := s.attachment; a != nil && a.isReady && a.ctx.Err() == nil {
			s.mu.Unlock()
			return a, ctx.Err()
		}
		if s.attachmentChanged == nil {
			s.attachmentChanged = make(chan struct{})
		}
		changed := s.attachmentChanged
		s.mu.Unlock()
		if err := waitForClose(ctx, changed); err != nil {
			return nil, err
		}
	}
}

// handleDisconnect detaches a, and closes the session once its turn has ended. The
// turn of a remote client has DisconnectTimeout to finish or be resumed.
func (s *Session) handleDisconnect(a *attachment) {
	s.mu.Lock()
	if s.attachment != a {
		s.mu.Unlock()
		return
	}
	s.detachPeerLocked()
	turn := s.turn
	if turn != nil && a.isRemote {
		s.startDisconnectTimerLocked()
		s.mu.Unlock()
		go s.closeAfterTurn(turn)
		return
	}
	s.mu.Unlock()
	if turn != nil {
		turn.cancel()
	}
	s.closeAfterTurn(turn)
}

func (s *Session) startDisconnectTimerLocked() {
	if s.turn != nil {
		s.disconnectTimer = time.AfterFunc(cmp.Or(s.store.DisconnectTimeout, DefaultDisconnectTimeout), s.turn.cancel)
	}
}

// closeAfterTurn closes the session when turn, which may be nil, has ended, unless a
// client has resumed it by then.
func (s *Session) closeAfterTurn(turn *Turn) {
	if turn != nil {
		<-turn.done
	}
	_ = s.lifecycleLock.acquireLock(context.Background()) // context.Background is never cancelled
	defer s.lifecycleLock.releaseLock()
	s.mu.Lock()
	isAbandoned := s.attachment == nil && s.turn == nil
	if isAbandoned {
		s.detachPeerLocked()
	}
	s.mu.Unlock()
	if isAbandoned {
		s.markClosed(false)
	}
}

// markClosed runs the Closed hook and drops the reference of the open session. The
// caller holds lifecycleLock.
func (s *Session) markClosed(isDeleted bool) {
	if (s.isOpen || isDeleted) && s.store.Closed != nil {
		s.runClosedHook(isDeleted)
	}
	s.mu.Lock()
	s.setup = Setup{} // s.setup contains the credentials of MCP servers
	s.mu.Unlock()
	if s.isOpen {
		s.isOpen = false
		s.store.releaseSession(s)
	}
}

func (s *Session) runClosedHook(isDeleted bool) {
	defer recoverPanic(s.getLogger(), new(error))
	s.store.Closed(s.ID, isDeleted)
}

// closeForPeer handles session/close. It does nothing unless peer has the session.
func (s *Session) closeForPeer(ctx context.Context, peer *acpv2.ClientConn) error {
	if err := s.lifecycleLock.acquireLock(ctx); err != nil {
		return err
	}
	defer s.lifecycleLock.releaseLock()
	s.mu.Lock()
	isAttached := s.isAttachedLocked(peer)
	s.mu.Unlock()
	if !isAttached {
		return nil
	}
	if err := s.stopTurnAndDetach(ctx); err != nil {
		return err
	}
	s.markClosed(false)
	return nil
}

// evictClient detaches the attached client, if any, and runs finish under
// lifecycleLock. A client that has stopped reading delays that by its Grace at most.
func (s *Session) evictClient(finish func() error) error {
	s.mu.Lock()
	s.cancelOpenRequestsLocked(nil)
	if a := s.attachment; a != nil {
		defer time.AfterFunc(a.peer.Options().Grace, a.cancel).Stop()
	}
	s.mu.Unlock()
	ctx := context.Background()
	_ = s.lifecycleLock.acquireLock(ctx) // ctx never ends
	defer s.lifecycleLock.releaseLock()
	_ = s.stopTurnAndDetach(ctx)
	return finish()
}

// stopTurnAndDetach detaches the client after the idle update that ends the turn.
func (s *Session) stopTurnAndDetach(ctx context.Context) error {
	turn := s.setClosing(true)
	defer s.setClosing(false)
	if turn != nil {
		turn.cancel()
		if err := waitForClose(ctx, turn.done); err != nil {
			return err
		}
	}
	return s.enqueueAndSendUpdates(ctx, func() error {
		s.detachPeerLocked()
		return nil
	})
}

// setClosing makes the session reject or accept prompts, and returns the current turn.
func (s *Session) setClosing(isClosing bool) *Turn {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.isClosing = isClosing
	return s.turn
}
