package remote

import (
	"bytes"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/acpgen/acpgen/generated/acp"
)

// httpConn is a server's transport for Streamable HTTP. Write writes directly to the
// streams, so a slow reader applies backpressure to the agent.
type httpConn struct {
	*connState
	stallTimeout   time.Duration
	isSingleStream bool
	postSemaphore  chan struct{}
	input          chan []byte

	// mu is never held during I/O, so that input is processed while output is blocked.
	mu sync.Mutex
	// clientRequests maps the id of each pending client request to the session whose
	// stream carries the response. agentRequests maps that of each agent request to its
	// session.
	clientRequests, agentRequests map[string]string
	stopOpenTimer                 func() bool // called when the connection's stream opens

	writeMutex         sync.Mutex
	initializeResponse *initializeResponse
	streams            map[string]*stream // by session; the connection's is under ""
	pendingBytes       int                // bytes for streams that have no reader
	streamOpened       chan struct{}      // closed when the connection's stream is opened
}

// initializeResponse is the response to the first initialize, which is sent in the
// POST's response body.
type initializeResponse struct {
	id    string
	line  []byte
	ready chan struct{}
}

type stream struct {
	out     *eventWriter // nil without a reader
	pending []byte
	// isRedirected means that the session permanently uses the connection's stream,
	// because its own was not opened. Clients open none for a subagent's session.
	isRedirected  bool
	redirectTimer *time.Timer
}

func newHTTPConn(state *connState, stallTimeout time.Duration, isSingleStream bool) *httpConn {
	return &httpConn{
		connState: state, stallTimeout: stallTimeout, isSingleStream: isSingleStream, postSemaphore: make(chan struct{}, 1), input: make(chan []byte),
		clientRequests: map[string]string{}, agentRequests: map[string]string{},
		streams: map[string]*stream{"": {}}, streamOpened: make(chan struct{}),
	}
}

func (c *httpConn) expectInitializeResponse(id string) *initializeResponse {
	c.initializeResponse = &initializeResponse{id: id, ready: make(chan struct{})}
	return c.initializeResponse
}

func (c *httpConn) expectStream() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stopOpenTimer = c.startStallTimer(c.stallTimeout, "open its stream")
}

// routeIncoming validates the session header of a client's message, and records the
// stream for the response.
func (c *httpConn) routeIncoming(m *acp.Message, header string) (status int, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	key, session := acp.IDKey(m.ID), acp.SessionIDOf(m.Params)
	if m.IsResponse() {
		session = c.agentRequests[key]
	}
	switch {
	case c.isSingleStream: // the header is unused, and not every session id is a valid header value
	case session != "" && session != header && (!m.IsResponse() || header != ""):
		return http.StatusBadRequest, errors.New(sessionHeader + " is missing, or is not the message's session")
	case m.IsResponse():
		delete(c.agentRequests, key)
	case !m.IsRequest() || m.Method == methodLoad || header == "":
	case len(c.clientRequests) >= maxTracked:
		return http.StatusTooManyRequests, newCountLimitError("pending request")
	default:
		c.clientRequests[key] = header
	}
	return 0, nil
}

// untrackRequest reverts routeIncoming for a message that the agent did not receive.
func (c *httpConn) untrackRequest(m *acp.Message) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if m.IsRequest() {
		delete(c.clientRequests, acp.IDKey(m.ID))
	}
}

// routeOutgoing returns the session whose stream carries the agent's message m.
func (c *httpConn) routeOutgoing(m *acp.Message) (session string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch key := acp.IDKey(m.ID); {
	case m.IsResponse():
		session = c.clientRequests[key]
		delete(c.clientRequests, key)
	case m.Method == methodCancel: // the cancellation must not arrive before its request
		session = c.agentRequests[getCancelledRequestKey(m)]
	default:
		if session = acp.SessionIDOf(m.Params); m.IsRequest() && len(c.agentRequests) < maxTracked {
			c.agentRequests[key] = session
		}
	}
	return session
}

func (c *httpConn) Read() ([]byte, error) {
	select {
	case line := <-c.input:
		c.recordActivity()
		return line, nil
	case <-c.ctx.Done():
		return nil, c.getError()
	}
}

func (c *httpConn) Write(lines []byte) error {
	c.recordActivity()
	if isFull := c.routeLines(lines); isFull {
		select {
		case <-c.streamOpened:
		case <-c.ctx.Done():
		}
	}
	return c.getError()
}

// routeLines writes lines to their streams. It reports whether the caller must wait for
// the connection's stream to open.
func (c *httpConn) routeLines(lines []byte) (isFull bool) {
	c.writeMutex.Lock()
	defer c.writeMutex.Unlock()
	var previousStream *stream
	for line := range bytes.Lines(lines) {
		target := c.streams[""]
		if line = joinLines(line); !c.isSingleStream || c.initializeResponse != nil {
			m, err := acp.ParseMessage(line)
			if pendingResponse := c.initializeResponse; pendingResponse != nil && err == nil && m.IsResponse() && acp.IDKey(m.ID) == pendingResponse.id {
				pendingResponse.line, c.initializeResponse = bytes.Clone(line), nil
				close(pendingResponse.ready)
				continue
			}
			if !c.isSingleStream {
				target = c.selectStream(c.routeOutgoing(&m))
			}
		}
		// Streams are flushed in message order, so that the response to session/load is
		// written after the history.
		if target != previousStream {
			c.flushStream(previousStream)
			previousStream = target
		}
		previousSize := len(target.pending)
		target.pending = appendEvent(target.pending, line)
		c.pendingBytes += len(target.pending) - previousSize
	}
	c.flushStream(previousStream)
	if c.pendingBytes > acp.DefaultQueueSize {
		for _, s := range c.streams {
			c.redirectStream(s)
		}
	}
	return c.pendingBytes > acp.DefaultQueueSize && c.initializeResponse == nil || c.enforcePendingLimit()
}

// enforcePendingLimit cancels a connection whose agent exceeds the buffer limit before
// it responds to initialize, because no stream can be opened until then.
func (c *httpConn) enforcePendingLimit() bool {
	if c.pendingBytes > acp.DefaultMaxMessageSize {
		c.cancel(errors.New("the output before the initialize response exceeds DefaultMaxMessageSize"))
	}
	return c.getError() != nil
}

func (c *httpConn) selectStream(session string) *stream {
	s := c.streams[session]
	if s == nil && len(c.streams) < maxTracked && len(session) <= maxIDLength {
		s = &stream{}
		c.streams[session] = s
	}
	if s == nil || s.isRedirected || session == "" {
		return c.streams[""]
	}
	if s.out == nil && s.redirectTimer == nil {
		s.redirectTimer = time.AfterFunc(peerTimeout, func() {
			c.writeMutex.Lock()
			defer c.writeMutex.Unlock()
			c.redirectStream(s)
		})
	}
	return s
}

func (c *httpConn) redirectStream(s *stream) {
	if connectionStream := c.streams[""]; s != connectionStream && s.out == nil && len(s.pending) > 0 {
		connectionStream.pending, s.pending, s.isRedirected = append(connectionStream.pending, s.pending...), nil, true
		c.flushStream(connectionStream)
	}
}

func (c *httpConn) flushStream(s *stream) {
	if s == nil || s.out == nil {
		return
	}
	if err := s.out.writeEvents(c.connState, s.pending, c.stallTimeout); err != nil {
		c.cancel(newConnectionLostError(err))
	}
	c.pendingBytes -= len(s.pending)
	if s.pending = s.pending[:0]; cap(s.pending) > 2*acp.DefaultQueueSize {
		s.pending = nil
	}
}

func (c *httpConn) attachStream(session string, out *eventWriter) (status int, err error) {
	c.writeMutex.Lock()
	defer c.writeMutex.Unlock()
	s := c.streams[session]
	switch {
	case s == nil && len(c.streams) >= maxTracked:
		return http.StatusTooManyRequests, newCountLimitError("stream")
	case s == nil:
		s = &stream{}
		c.streams[session] = s
	case s.out != nil:
		return http.StatusConflict, errors.New("the stream already has a reader")
	case c.getError() != nil:
		return http.StatusNotFound, errors.New("unknown connection id")
	case session == "":
		c.mu.Lock()
		c.stopOpenTimer()
		c.mu.Unlock()
		close(c.streamOpened)
	case s.redirectTimer != nil:
		s.redirectTimer.Stop()
	}
	s.out, s.redirectTimer = out, nil
	out.writeHeaders()
	c.flushStream(s)
	return 0, nil
}

func (c *httpConn) detachStream(session string, out *eventWriter) {
	out.interruptWrite()
	c.writeMutex.Lock()
	defer c.writeMutex.Unlock()
	s := c.streams[session]
	if s.out = nil; session != "" && !s.isRedirected {
		delete(c.streams, session)
	}
}

func (c *httpConn) sendKeepAlive(out *eventWriter) {
	if !c.writeMutex.TryLock() { // blocking would prevent this handler from interrupting a write
		return
	}
	defer c.writeMutex.Unlock()
	if err := out.writeEvents(c.connState, []byte(eventComment), c.stallTimeout); err != nil {
		c.cancel(newConnectionLostError(err))
	}
}

// Close first delivers the buffered messages, unless a write is blocked.
func (c *httpConn) Close() error {
	timer := time.AfterFunc(time.Second, func() { c.cancel(acp.ErrClosed) })
	c.writeMutex.Lock()
	timer.Stop() // StallTimeout bounds the remaining waits
	for _, s := range c.streams {
		c.redirectStream(s)
	}
	hasUnsentMessages := c.pendingBytes > 0 && c.initializeResponse == nil
	c.writeMutex.Unlock()
	if hasUnsentMessages {
		select {
		case <-c.streamOpened:
			c.writeMutex.Lock() // until attachStream has flushed
			defer c.writeMutex.Unlock()
		case <-c.ctx.Done():
		}
	}
	c.cancel(acp.ErrClosed)
	return nil
}
