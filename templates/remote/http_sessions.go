package remote

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
)

// methodSync is a request that no agent implements. Its error response arrives on the
// session's stream after all earlier messages, which makes it a barrier.
const methodSync = "_acpgen/sync"

// sessionStreams is a client's state for a server with one stream per session. Order is
// guaranteed only within a stream, so it restores two invariants of the runtime:
// history precedes the response to session/load, and a request precedes its
// cancellation. A nil *sessionStreams does nothing.
type sessionStreams struct {
	client *httpClient
	// receiveMutex makes the order of tracking equal to the order of delivery.
	receiveMutex sync.Mutex

	mu                 sync.Mutex
	streams            map[string]*sessionStream
	calls              map[string]*sessionCall // the client's pending requests, by id
	agentRequests      map[string]string       // the session of each of the agent's requests
	earlyCancellations map[string][]byte       // received before their requests
}

type sessionStream struct {
	opened, ended chan struct{}
	err           error // the error of openStream
	cancel        context.CancelFunc
}

type sessionCall struct {
	id              acpjson.Raw
	method, session string
	synced          chan struct{} // for methodSync
}

func newSessionStreams(c *httpClient) *sessionStreams {
	return &sessionStreams{
		client: c, streams: map[string]*sessionStream{}, calls: map[string]*sessionCall{},
		agentRequests: map[string]string{}, earlyCancellations: map[string][]byte{},
	}
}

// trackOutgoing returns the session header for m, after that session's stream has
// opened.
func (s *sessionStreams) trackOutgoing(m *acp.Message) (session string, err error) {
	if s == nil {
		return "", nil
	}
	key := acp.IDKey(m.ID)
	s.mu.Lock()
	if m.IsResponse() {
		defer s.mu.Unlock()
		defer delete(s.agentRequests, key)
		return s.agentRequests[key], nil
	}
	if session = acp.SessionIDOf(m.Params); session == "" {
		s.mu.Unlock()
		return "", nil
	}
	if m.IsRequest() {
		s.calls[key] = &sessionCall{id: m.ID.Clone(), method: m.Method, session: session}
	}
	stream := s.openSessionStream(session)
	s.mu.Unlock()
	<-stream.opened
	return session, stream.err
}

func (s *sessionStreams) untrackRequest(m *acp.Message) {
	if s != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.calls, acp.IDKey(m.ID))
	}
}

// openSessionStream starts reading a session's stream, unless it is already being read.
func (s *sessionStreams) openSessionStream(session string) *sessionStream {
	if stream := s.streams[session]; stream != nil {
		return stream
	}
	if len(s.streams) >= maxTracked {
		s.client.cancel(newCountLimitError("stream"))
	}
	ctx, cancel := context.WithCancel(s.client.ctx)
	stream := &sessionStream{opened: make(chan struct{}), ended: make(chan struct{}), cancel: cancel}
	s.streams[session] = stream
	go func() {
		defer close(stream.ended)
		defer cancel()
		body, err := s.client.openStream(ctx, session)
		if stream.err = err; err != nil {
			s.removeStream(session, stream, false)
			close(stream.opened)
			return
		}
		close(stream.opened)
		if err := s.client.readStream(body, session); err != nil && ctx.Err() == nil {
			s.client.cancel(err)
		}
		s.removeStream(session, stream, true)
	}()
	return stream
}

// removeStream removes a stream. If failCalls is set, the session's pending requests
// fail.
func (s *sessionStreams) removeStream(session string, stream *sessionStream, failCalls bool) {
	s.mu.Lock()
	var pendingCalls []*sessionCall
	if s.streams[session] == stream {
		delete(s.streams, session)
		pendingCalls = s.getSessionCalls(session)
	}
	s.mu.Unlock()
	// If the whole connection is closing, its error is more informative.
	if !failCalls || len(pendingCalls) == 0 || s.client.waitForSignal(s.client.ctx.Done()) || s.client.getError() != nil {
		return
	}
	for _, call := range pendingCalls {
		if m := (&acp.Message{ID: call.id}); call.synced == nil {
			s.untrackRequest(m)
			s.client.failRequest(m, errors.New("the server closed the session's stream"))
		}
	}
}

func (s *sessionStreams) getSessionCalls(session string) []*sessionCall {
	return slices.DeleteFunc(slices.Collect(maps.Values(s.calls)), func(c *sessionCall) bool { return c.session != session })
}

// waitForStreams waits until the session streams have delivered their final messages.
func (s *sessionStreams) waitForStreams() {
	if s == nil {
		return
	}
	s.mu.Lock()
	streams := slices.Collect(maps.Values(s.streams))
	s.mu.Unlock()
	for _, stream := range streams {
		for !s.client.waitForSignal(stream.ended) {
			if s.client.getError() != nil || len(s.client.batches) == 0 { // otherwise the consumer is slow
				return
			}
		}
	}
}

// receiveLines delivers the lines of a session's stream or of the connection's stream.
func (s *sessionStreams) receiveLines(lines []byte, session string) {
	s.receiveMutex.Lock()
	defer s.receiveMutex.Unlock()
	readyLines := make([]byte, 0, len(lines))
	s.mu.Lock()
	for line := range bytes.Lines(lines) {
		switch m, err := acp.ParseMessage(line); {
		case err != nil:
			readyLines = append(readyLines, line...)
		case !m.IsResponse():
			readyLines = append(append(readyLines, line...), s.trackCall(&m, line, session)...)
		case s.trackResponse(&m, line, session):
			readyLines = append(readyLines, line...)
		}
	}
	s.mu.Unlock()
	s.client.deliverLines(readyLines)
}

// trackCall records a request or notification. It returns a line to deliver after it,
// or nil.
func (s *sessionStreams) trackCall(m *acp.Message, line []byte, session string) []byte {
	switch {
	case m.IsRequest():
		key := acp.IDKey(m.ID)
		if len(s.agentRequests) >= maxTracked {
			s.client.cancel(newCountLimitError("pending request"))
		}
		s.agentRequests[key] = session
		defer delete(s.earlyCancellations, key)
		return s.earlyCancellations[key]
	case m.Method == methodCancel:
		key := getCancelledRequestKey(m)
		if _, isPending := s.agentRequests[key]; !isPending && len(s.earlyCancellations) < maxTracked && len(line) <= 2*maxIDLength {
			s.earlyCancellations[key] = bytes.Clone(line)
			time.AfterFunc(peerTimeout, func() {
				s.mu.Lock()
				defer s.mu.Unlock()
				delete(s.earlyCancellations, key)
			})
		}
	case bytes.Contains(m.Params, []byte(`"subagent_update"`)):
		if childSessionID := acp.SessionIDOf(acp.GetMember(m.Params, "update")); childSessionID != "" {
			s.openSessionStream(childSessionID)
		}
	}
	return nil
}

// trackResponse records a response, and reports whether to deliver it immediately.
func (s *sessionStreams) trackResponse(m *acp.Message, line []byte, session string) bool {
	if createdSessionID := acp.SessionIDOf(m.Result); createdSessionID != "" {
		s.openSessionStream(createdSessionID)
	}
	call := s.calls[acp.IDKey(m.ID)]
	delete(s.calls, acp.IDKey(m.ID))
	switch {
	case call == nil:
	case call.synced != nil:
		close(call.synced)
		return false
	case call.method == methodLoad && session != call.session:
		go s.deliverAfterHistory(bytes.Clone(line), call.session)
		return false
	case call.method == "session/close" || call.method == "session/delete":
		if stream := s.streams[call.session]; stream != nil && m.Error == nil && len(s.getSessionCalls(call.session)) == 0 {
			delete(s.streams, call.session)
			stream.cancel()
		}
	}
	return true
}

func (s *sessionStreams) deliverAfterHistory(response []byte, session string) {
	call := &sessionCall{id: acpjson.Raw(strconv.Quote(rand.Text())), session: session, synced: make(chan struct{})}
	s.mu.Lock()
	s.calls[acp.IDKey(call.id)] = call
	s.mu.Unlock()
	request := acp.Message{ID: call.id, Method: methodSync}
	if postResponse, err := s.client.sendRequest(s.client.ctx, http.MethodPost, session, request.Append(nil)); err == nil {
		_ = postResponse.Body.Close() // the body is empty
		for !s.client.waitForSignal(call.synced) && s.client.getError() == nil && len(s.client.batches) > 0 {
			continue // the consumer is slow, so history may still be in transit
		}
	}
	s.receiveMutex.Lock()
	defer s.receiveMutex.Unlock()
	s.client.deliverLines(response)
}
