package sessions

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpos"
	"github.com/acpgen/acpgen/generated/acpv2"
)

// Session is one conversation. Its methods are safe for concurrent use.
type Session struct {
	ID acpv2.SessionID

	store *Store
	// referenceCount is guarded by store.mu. It counts the requests that use the
	// session, and one more while isOpen is true.
	referenceCount int
	// options are those of the connection that opened the session last.
	options atomic.Pointer[connectionOptions]

	// lifecycleLock serializes loading, opening, closing and deleting, with their hooks.
	lifecycleLock contextMutex
	// isOpen is true from Store.Open until Store.Closed. It is guarded by lifecycleLock.
	isOpen bool
	// configLock serializes changes of config values, with their hook.
	configLock contextMutex
	// sendLock is held while sending, so also while the client applies backpressure.
	// Cancellation and takeover must not acquire it.
	sendLock contextMutex

	mu sync.Mutex
	storedState
	writer journalWriter
	// queue holds the updates that await sending, in the order of the journal.
	queue      []queuedUpdate
	attachment *attachment // nil unless a client has the session open
	// attachmentChanged is closed and cleared when attachment is set or becomes ready.
	attachmentChanged chan struct{}
	// openRequests are the running session/new and session/resume requests. While
	// there is one, updates stay in the queue.
	openRequests    []*openRequest
	disconnectTimer *time.Timer
	isClosing       bool
	setup           Setup
	// config and commands are replaced, never modified.
	config    []acpv2.SessionConfigOption
	commands  []acpv2.AvailableCommand
	hasConfig bool
	turn      *Turn // nil while the session is idle
}

type connectionOptions struct {
	logger         *slog.Logger
	maxMessageSize int
	v1Client       *acpos.V1Client // nil for a v2 client
}

type queuedUpdate struct {
	// json is nil for an update that the session created itself.
	json acpjson.Raw
	// value is the decoded update. It is nil once its sender may modify it.
	value acpv2.SessionUpdate
	// recordIndex is the number of records that precede the update.
	recordIndex int
}

func newSession(store *Store, id acpv2.SessionID) *Session {
	s := &Session{
		ID: id, store: store,
		lifecycleLock: newContextMutex(), configLock: newContextMutex(), sendLock: newContextMutex(),
	}
	s.options.Store(&connectionOptions{logger: slog.Default(), maxMessageSize: acp.DefaultMaxMessageSize})
	return s
}

// NewMessageID returns an id for another message or thought.
func NewMessageID() acpv2.MessageID { return acpv2.MessageID(rand.Text()) }

func (s *Session) getLogger() *slog.Logger { return s.options.Load().logger }

// Update stores an update for replay, and sends it to the client that has the
// session open, if any. An update that is too large to send or cannot be stored is
// an error, and has no effect.
func (s *Session) Update(ctx context.Context, update acpv2.SessionUpdate) error {
	encoded, err := s.encodeSendableUpdate(update)
	if err != nil {
		return err
	}
	return s.enqueueAndSendUpdates(ctx, func() error { return s.enqueueUpdateLocked(update, encoded) })
}

// encodeSendableUpdate fails if the notification for update would exceed MaxMessageSize.
func (s *Session) encodeSendableUpdate(update acpv2.SessionUpdate) (encodedUpdate, error) {
	const envelopeSize = len(`{"jsonrpc":"2.0","method":"","params":{"sessionId":"","update":}}`+"\n") + len(acpv2.MethodSessionUpdate)
	encoded, err := encodeUpdate(update)
	if limit := s.options.Load().maxMessageSize; err == nil && envelopeSize+len(s.ID)+len(encoded.json) > limit {
		err = fmt.Errorf("%s: %w", acpv2.MethodSessionUpdate, &acp.LimitError{Name: "MaxMessageSize", Limit: limit})
	}
	return encoded, err
}

// enqueueAndSendUpdates runs enqueueLocked under s.mu, and sends s.queue. ctx bounds
// only the wait before that: an update in the history must reach the client.
func (s *Session) enqueueAndSendUpdates(ctx context.Context, enqueueLocked func() error) error {
	if err := s.sendLock.acquireLock(ctx); err != nil {
		return err
	}
	defer s.sendLock.releaseLock()
	s.mu.Lock()
	defer s.mu.Unlock()
	enqueueErr := enqueueLocked()
	sendErr := s.sendQueueLocked(ctx)
	// The caller may modify its update once this returns, so a held one is sent from its JSON.
	for index := len(s.queue) - 1; index >= 0; index-- {
		if queued := &s.queue[index]; queued.json != nil && queued.value != nil {
			queued.value = nil
			break
		}
	}
	return cmp.Or(enqueueErr, sendErr)
}

// flushQueue sends the updates that were queued without sendLock.
func (s *Session) flushQueue() {
	if err := s.enqueueAndSendUpdates(context.Background(), func() error { return nil }); err != nil {
		s.getLogger().Warn("sessions: sending an update failed", "session", s.ID, "error", err)
	}
}

// enqueueUpdateLocked applies update to the session, stores it if it is part of the
// history, and queues it.
func (s *Session) enqueueUpdateLocked(update acpv2.SessionUpdate, encoded encodedUpdate) (err error) {
	queued := queuedUpdate{json: encoded.json, value: update, recordIndex: s.writer.recordCount}
	if s.writer.journal == nil {
		return ErrSessionClosed
	}
	switch update := update.(type) {
	case *acpv2.SessionUpdateStateUpdate:
		s.state = update.State
	case *acpv2.SessionUpdateConfigOptionUpdate:
		if len(s.openRequests) > 0 { // the response has the current options
			s.config = slices.Clone(update.ConfigOptions)
			return nil
		}
		err = s.storeConfigLocked(slices.Clone(update.ConfigOptions))
	case *acpv2.SessionUpdateAvailableCommandsUpdate:
		s.commands = slices.Clone(update.AvailableCommands)
	case *acpv2.SessionUpdateNotice, *acpv2.SessionUpdateReplayComplete:
	default:
		info := s.info
		if s.turn == nil { // a turn counts as activity when it starts and ends
			info = s.getActiveInfoLocked()
		}
		err = s.appendRecordLocked(encoded.record, applyTitleUpdate(info, update), encoded.isChunk || isProgressUpdate(update))
	}
	if err == nil {
		s.queue = append(s.queue, queued)
	}
	return err
}

func (s *Session) enqueueStateLocked(state acpv2.StateUpdate) {
	s.state = state
	s.queue = append(s.queue, queuedUpdate{value: &acpv2.SessionUpdateStateUpdate{State: state}, recordIndex: s.writer.recordCount})
}

// getActiveInfoLocked returns s.info with the current time as its last activity.
func (s *Session) getActiveInfoLocked() Info {
	info := s.info
	info.UpdatedAt = s.store.createTimestamp()
	return info
}

// sendQueueLocked empties the queue, unless an open request holds it. The caller
// holds sendLock and s.mu, which is released during each send. Interceptors receive
// the values of ctx.
func (s *Session) sendQueueLocked(ctx context.Context) (err error) {
	for len(s.queue) > 0 && len(s.openRequests) == 0 {
		target := s.attachment
		if target == nil {
			s.queue = nil
			break
		}
		sendCtx := target.sendCtx
		sendErr := s.sendFirstQueuedLocked(valueContext{sendCtx, ctx}, target)
		switch {
		case sendErr == nil:
		case sendCtx.Err() != nil && target.ctx.Err() == nil:
			continue // interrupted by an open request, whose client receives the update
		case !target.isDisconnected(sendErr):
			err = sendErr
		}
		s.removeFirstQueuedLocked()
	}
	return err
}

// valueContext has the cancellation of one context and the values of another.
type valueContext struct {
	context.Context
	values context.Context
}

func (c valueContext) Value(key any) any {
	if value := c.Context.Value(key); value != nil { // package context looks up its cancellation state with Value
		return value
	}
	return c.values.Value(key)
}

func (s *Session) sendFirstQueuedLocked(ctx context.Context, target *attachment) error {
	first := s.queue[0]
	s.mu.Unlock()
	defer s.mu.Lock()
	if first.value == nil {
		if first.value = s.decodeStoredUpdate(first.json); first.value == nil {
			return nil
		}
	}
	return s.sendUpdate(ctx, target, first.value)
}

func (s *Session) removeFirstQueuedLocked() {
	s.queue[0] = queuedUpdate{}
	if len(s.queue) == 1 {
		s.queue = s.queue[:0] // keeps the capacity
	} else {
		s.queue = s.queue[1:]
	}
}

func (s *Session) sendUpdate(ctx context.Context, target *attachment, update acpv2.SessionUpdate) error {
	return target.peer.SessionUpdate(ctx, &acpv2.UpdateSessionNotification{SessionID: s.ID, Update: update})
}
