package remote

import (
	"bytes"
	"context"
	"errors"
	"io"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"github.com/coder/websocket"

	"github.com/acpgen/acpgen/generated/acp"
)

// socket is a transport with one message in each text frame.
type socket struct {
	*connState
	ws        *websocket.Conn
	batchConn *batchConn // nil in a client
	limit     int
	maxLimit  int // upper bound for SetReadLimit, or 0
	message   bytes.Buffer
	isReading atomic.Bool
	closed    chan struct{}
}

func newSocket(state *connState, ws *websocket.Conn, stallTimeout time.Duration) *socket {
	s := &socket{connState: state, ws: ws, limit: acp.DefaultMaxMessageSize, closed: make(chan struct{})}
	ws.SetReadLimit(-1) // Read enforces the limit, to return a LimitError
	go s.monitorConnection(stallTimeout)
	return s
}

// monitorConnection pings an idle peer, and sends the close frame when the connection
// ends.
func (s *socket) monitorConnection(stallTimeout time.Duration) {
	defer close(s.closed)
	for s.ctx.Err() == nil {
		select {
		case <-s.ctx.Done():
		case <-time.After(min(keepAliveInterval, stallTimeout)):
			if s.getIdleTime() >= min(keepAliveInterval, stallTimeout) {
				s.sendPing(stallTimeout)
			}
		}
	}
	code, reason := websocket.StatusPolicyViolation, s.getError().Error()
	if _, isTooLarge := errors.AsType[*acp.LimitError](s.getError()); isTooLarge {
		code = websocket.StatusMessageTooBig
	} else if errors.Is(s.getError(), acp.ErrClosed) || errors.Is(s.getError(), io.EOF) {
		code, reason = websocket.StatusNormalClosure, ""
	}
	const maxReasonLength = 120
	_ = s.ws.Close(code, reason[:min(len(reason), maxReasonLength)]) // the peer may have disconnected
}

func (s *socket) sendPing(stallTimeout time.Duration) {
	// Cancelling a ping during its write would abort the closing handshake.
	ctx, cancel := context.WithTimeout(context.Background(), stallTimeout)
	defer cancel()
	defer context.AfterFunc(s.ctx, func() { time.AfterFunc(time.Second, cancel) })()
	err := s.ws.Ping(ctx)
	// Only Read processes the pong, so a timeout counts only while Read is blocked.
	if err != nil && s.getError() == nil && (ctx.Err() == nil || s.isReading.Load() && s.getIdleTime() >= stallTimeout) {
		s.cancel(newConnectionLostError(err))
		_ = s.ws.CloseNow() // an unresponsive peer cannot complete the closing handshake
	}
}

func (s *socket) SetReadLimit(size int) {
	if s.limit = size; s.maxLimit > 0 {
		s.limit = min(size, s.maxLimit)
	}
}

// Read skips binary and blank frames.
func (s *socket) Read() ([]byte, error) {
	s.isReading.Store(true)
	defer s.isReading.Store(false)
	for {
		if s.message.Reset(); s.message.Cap() > acp.DefaultQueueSize {
			s.message = bytes.Buffer{}
		}
		kind, frame, err := s.ws.Reader(context.Background())
		if err == nil {
			_, err = s.message.ReadFrom(progressReader{io.LimitReader(frame, int64(s.limit)+1), s.recordActivity})
		}
		switch code := websocket.CloseStatus(err); {
		case code == websocket.StatusNormalClosure, code == websocket.StatusGoingAway, code == websocket.StatusNoStatusRcvd:
			return nil, s.cancelWithError(peerClosedError{})
		case err != nil:
			return nil, s.cancelWithError(newConnectionLostError(err))
		case s.message.Len() > s.limit:
			return nil, s.cancelWithError(acp.NewMessageSizeError(s.limit))
		}
		s.recordActivity()
		if line := joinLines(s.message.Bytes()); kind == websocket.MessageText && len(line) > 0 {
			return line, nil
		}
	}
}

func (s *socket) Write(lines []byte) (err error) {
	if err := s.getError(); err != nil {
		return err
	}
	s.recordActivity()
	if !utf8.Valid(lines) { // RFC 6455 makes invalid UTF-8 a fatal error
		lines = bytes.ToValidUTF8(lines, []byte("\uFFFD"))
	}
	s.batchConn.startBuffering()
	for line := range bytes.Lines(lines) {
		if err = s.ws.Write(context.Background(), websocket.MessageText, bytes.TrimSpace(line)); err != nil {
			break
		}
	}
	if err = errors.Join(err, s.batchConn.flushBuffer()); err == nil {
		return nil
	}
	// A client stays open, because it can still read the messages that the server sent
	// before closing.
	if s.batchConn == nil {
		return newConnectionLostError(err)
	}
	return s.cancelWithError(newConnectionLostError(err))
}

func (s *socket) Close() error {
	if s.batchConn != nil && s.getError() == nil {
		s.batchConn.isLingering.Store(true)
	}
	s.cancel(acp.ErrClosed)
	<-s.closed
	return nil
}
