package remote

import (
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strings"
	"time"

	"github.com/acpgen/acpgen/generated/acp"
)

// deleteTimeout is how long after closing its stream a client can still close the
// connection cleanly. The TypeScript SDK sends its DELETE in that order.
const deleteTimeout = 250 * time.Millisecond

// findConnection returns the connection that r names, or writes an error response and
// returns nil. Another principal's connection gets the same 404 as an unknown one.
func (s *Server) findConnection(w http.ResponseWriter, r *http.Request, principal string) *httpConn {
	id := r.Header.Get(connectionHeader)
	s.mu.Lock()
	c := s.conns[id]
	s.mu.Unlock()
	switch {
	case id == "":
		http.Error(w, connectionHeader+" is missing", http.StatusBadRequest)
	case len(r.Header.Get(sessionHeader)) > maxIDLength:
		http.Error(w, fmt.Sprintf("%s exceeds %d bytes", sessionHeader, maxIDLength), http.StatusBadRequest)
	case c == nil || c.http == nil || c.principal != principal || c.getError() != nil:
		writeUnknownConnection(w)
	default:
		return c.http
	}
	return nil
}

func writeUnknownConnection(w http.ResponseWriter) {
	http.Error(w, "unknown connection id", http.StatusNotFound)
}

func (s *Server) servePost(w http.ResponseWriter, r *http.Request, principal string) {
	if mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); mediaType != jsonType {
		http.Error(w, "expected Content-Type: "+jsonType, http.StatusUnsupportedMediaType)
	} else if r.Header.Get(connectionHeader) == "" {
		s.serveInitialize(w, r, principal)
	} else if c := s.findConnection(w, r, principal); c != nil {
		s.serveMessage(w, r, c)
	}
}

// readMessage parses the request body. If line is nil, it has written an error
// response.
func (s *Server) readMessage(w http.ResponseWriter, r *http.Request) (line []byte, m acp.Message) {
	limit := int64(s.opts.MaxMessageSize)
	var err error = &http.MaxBytesError{}
	if r.ContentLength <= limit {
		control := http.NewResponseController(w)
		extendDeadline := func() { _ = control.SetReadDeadline(time.Now().Add(s.opts.StallTimeout)) } // not every ResponseWriter supports deadlines
		if line, err = io.ReadAll(progressReader{http.MaxBytesReader(w, r.Body, limit), extendDeadline}); err == nil {
			_ = control.SetReadDeadline(time.Time{})
			m, err = acp.ParseMessage(line)
		}
	}
	_, isTooLarge := errors.AsType[*http.MaxBytesError](err)
	malformedErr, isMalformed := errors.AsType[*acp.MalformedError](err)
	switch {
	case isTooLarge:
		http.Error(w, acp.NewMessageSizeError(s.opts.MaxMessageSize).Error(), http.StatusRequestEntityTooLarge)
	case isMalformed && malformedErr.Reply != nil:
		s.writeJSON(w, http.StatusBadRequest, malformedErr.Reply.Append(nil))
	case err != nil:
		http.Error(w, err.Error(), http.StatusBadRequest)
	case len(m.ID) > maxIDLength:
		http.Error(w, fmt.Sprintf("the request id exceeds %d bytes", maxIDLength), http.StatusBadRequest)
	default:
		return joinLines(line), m
	}
	return nil, m
}

func (s *Server) writeJSON(w http.ResponseWriter, status int, body []byte) {
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(s.opts.StallTimeout)) // not every ResponseWriter supports deadlines
	w.Header().Set("Content-Type", jsonType)
	w.WriteHeader(status)
	_, _ = w.Write(body) // the client then opens no stream, which ends the connection
}

func (s *Server) serveInitialize(w http.ResponseWriter, r *http.Request, principal string) {
	c := s.openConnection(w, r, principal, true) // before readMessage, so that MaxConnections covers bodies being read
	if c == nil {
		return
	}
	line, m := s.readMessage(w, r)
	if line == nil || !isInitialize(&m) {
		if line != nil {
			http.Error(w, connectionHeader+" is missing, and "+newNotInitializedError().Message, http.StatusBadRequest)
		}
		s.releaseConnection(c)
		return
	}
	initializeResponse := c.http.expectInitializeResponse(acp.IDKey(m.ID))
	go func() {
		defer s.releaseConnection(c)
		s.serveConnection(c, acp.Unread(c.http, line))
	}()
	select {
	case <-r.Context().Done():
		c.cancel(newConnectionLostError(r.Context().Err()))
		return
	case <-initializeResponse.ready:
	case <-c.ctx.Done():
	}
	select {
	case <-initializeResponse.ready:
		c.http.expectStream()
		w.Header().Set(connectionHeader, c.id)
		if c.http.isSingleStream {
			w.Header().Set(appliedHeader, singleStream)
		}
		s.writeJSON(w, http.StatusOK, initializeResponse.line)
	default:
		failure := acp.Message{ID: m.ID, Error: acp.Errorf(acp.CodeInternalError, "the agent exited before it responded to initialize")}
		s.writeJSON(w, http.StatusInternalServerError, failure.Append(nil))
	}
}

func (s *Server) serveMessage(w http.ResponseWriter, r *http.Request, c *httpConn) {
	// Reading one body at a time bounds a connection's memory.
	if !sendUnlessDone(r.Context(), c.connState, c.postSemaphore, struct{}{}) {
		writeUnknownConnection(w)
		return
	}
	defer func() { <-c.postSemaphore }()
	line, m := s.readMessage(w, r)
	if line == nil {
		return
	}
	if status, err := c.routeIncoming(&m, r.Header.Get(sessionHeader)); err != nil {
		http.Error(w, err.Error(), status)
	} else if sendUnlessDone(r.Context(), c.connState, c.input, line) {
		w.WriteHeader(http.StatusAccepted)
	} else {
		c.untrackRequest(&m)
		writeUnknownConnection(w)
	}
}

func (s *Server) serveStream(w http.ResponseWriter, r *http.Request, principal string) {
	if !strings.Contains(strings.ToLower(strings.Join(r.Header.Values("Accept"), ",")), eventsType) {
		http.Error(w, "expected Accept: "+eventsType, http.StatusNotAcceptable)
		return
	}
	c := s.findConnection(w, r, principal)
	if c == nil {
		return
	}
	session, out := r.Header.Get(sessionHeader), &eventWriter{w: w, control: http.NewResponseController(w)}
	_ = out.control.SetReadDeadline(time.Time{}) // a server's ReadTimeout would end the stream
	if status, err := c.attachStream(session, out); err != nil {
		http.Error(w, err.Error(), status)
		return
	}
	for c.getError() == nil && r.Context().Err() == nil {
		select {
		case <-time.After(keepAliveInterval):
			c.sendKeepAlive(out)
		case <-r.Context().Done():
		case <-c.ctx.Done():
		}
	}
	if session == "" { // the protocol cannot resend the messages lost with a stream
		select {
		case <-c.ctx.Done():
		case <-time.After(deleteTimeout):
		}
		c.cancel(newConnectionLostError(errors.New("the client closed its event stream")))
	}
	c.detachStream(session, out)
}
