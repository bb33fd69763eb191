package conformance

import (
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/acpgen/acpgen/templates/acp"
	"github.com/acpgen/acpgen/templates/internal/checker"
)

// traceConnection is one connection of a trace.
type traceConnection struct {
	// number counts from 1, in the order of first appearance.
	number int
	// id is empty if the trace records none.
	id string
	// side is the one that recorded the connection.
	side acp.Side
	// isPartial is true if its earlier records were evicted.
	isPartial bool
	checker   *checker.Checker

	// These fields identify the records of a connection without an id.
	pendingIDs, sessionIDs checker.Cache[string, struct{}]
	nextRequestID          int
	hasInitialize          bool
}

// getSender returns the side that sent a record. A proxy counts as an agent.
func (c *traceConnection) getSender(record *traceRecord) acp.Side {
	if record.isOutgoing() == (c.side == acp.SideClient) {
		return acp.SideClient
	}
	return acp.SideAgent
}

// traceScanner assigns each record of a trace to a connection.
type traceScanner struct {
	*traceReader
	schemas []*schema
	// active holds the most recently used connections, the latest first.
	active          []*traceConnection
	connectionCount int
	hasEvicted      bool
	// onEvict, if set, is called for a connection that leaves active.
	onEvict func(*traceConnection)
}

func newTraceScanner(r io.Reader) *traceScanner {
	return &traceScanner{traceReader: newTraceReader(r), schemas: loadSchemas()}
}

// scanRecords calls visit for each record, until it or the reader fails.
func (s *traceScanner) scanRecords(visit func(*traceConnection, *traceRecord) error) error {
	for record := s.readRecord(); record != nil; record = s.readRecord() {
		if err := visit(s.assignConnection(record), record); err != nil {
			return err
		}
	}
	if errors.Is(s.err, io.EOF) {
		return nil
	}
	return s.err
}

func (s *traceScanner) assignConnection(record *traceRecord) *traceConnection {
	const maxActiveCount = 256
	var index int
	if record.Connection != "" {
		index = slices.IndexFunc(s.active, func(c *traceConnection) bool { return c.id == record.Connection })
	} else {
		index = s.inferConnection(record)
	}
	if index < 0 {
		s.connectionCount++
		isPartial := s.hasEvicted && record.envelope.Method != methodInitialize
		index, s.active = len(s.active), append(s.active, &traceConnection{number: s.connectionCount, id: record.Connection, side: s.findSide(record), isPartial: isPartial})
	}
	c := s.active[index]
	// Without ids, inferConnection depends on the order of creation.
	if c.id != "" || c.number == s.connectionCount {
		copy(s.active[1:], s.active[:index])
		s.active[0] = c
	}
	if len(s.active) > maxActiveCount {
		if s.hasEvicted = true; s.onEvict != nil {
			s.onEvict(s.active[maxActiveCount])
		}
		s.active = slices.Delete(s.active, maxActiveCount, maxActiveCount+1)
	}
	if c.id == "" {
		c.trackRecord(record)
	}
	return c
}

// findSide returns the side that recorded the connection which record starts.
func (s *traceScanner) findSide(record *traceRecord) acp.Side {
	for index, candidate := 0, record; candidate != nil; index, candidate = index+1, s.peekRecord(index) {
		if side := s.inferSide(candidate); side != "" && candidate.Connection == record.Connection {
			return side
		}
	}
	return acp.SideClient
}

// inferSide returns the side that wrote a record, or the empty string if it cannot be inferred.
func (s *traceScanner) inferSide(record *traceRecord) acp.Side {
	if record.envelope.Method == "proxy/"+methodInitialize {
		return acp.SideProxy
	}
	if record.Side != "" {
		return record.Side
	}
	for _, schema := range s.schemas {
		for _, method := range schema.Methods {
			if method.Name != record.envelope.Method || method.Side != acp.SideAgent && method.Side != acp.SideClient {
				continue
			}
			if record.isOutgoing() {
				return checker.GetPeer(method.Side)
			}
			return method.Side
		}
	}
	return ""
}

func getPendingKey(isOutgoing bool, message *acp.Message) string {
	return strconv.FormatBool(isOutgoing) + acp.IDKey(message.ID)
}

func (c *traceConnection) trackRecord(record *traceRecord) {
	message := &record.envelope
	switch {
	case !record.isMessage:
	case message.IsRequest():
		c.hasInitialize = c.hasInitialize || strings.HasSuffix(message.Method, methodInitialize)
		c.pendingIDs.Put(getPendingKey(record.isOutgoing(), message), struct{}{})
		if id, err := strconv.Atoi(string(message.ID)); err == nil && c.getSender(record) == acp.SideClient {
			c.nextRequestID = id + 1
		}
		if message.Method == methodLoad || message.Method == methodResume {
			c.sessionIDs.Put(acp.SessionIDOf(message.Params), struct{}{})
		}
	case message.IsResponse():
		c.pendingIDs.Delete(getPendingKey(!record.isOutgoing(), message))
		if id := acp.SessionIDOf(message.Result); id != "" {
			c.sessionIDs.Put(id, struct{}{})
		}
	}
}

// inferConnection returns the index in active of the connection of a record that has no
// connection id, or -1 for a new one. The default is the newest connection; an older one
// is chosen if it has the record's request, session or next request id.
func (s *traceScanner) inferConnection(record *traceRecord) int {
	message, side := &record.envelope, s.inferSide(record)
	findConnection := func(isMatch func(*traceConnection) bool) int {
		return slices.IndexFunc(s.active, func(c *traceConnection) bool { return c.id == "" && (side == "" || c.side == side) && isMatch(c) })
	}
	newestIndex, matchIndex := findConnection(func(*traceConnection) bool { return true }), -1
	switch sessionID := acp.SessionIDOf(message.Params); {
	case newestIndex < 0 && side != "" && message.Method != methodInitialize:
		// A call in the wrong direction does not start a connection.
		return slices.IndexFunc(s.active, func(c *traceConnection) bool { return c.id == "" })
	case newestIndex < 0 || !record.isMessage:
	case message.Method == methodInitialize || message.Method == "proxy/"+methodInitialize:
		if !s.active[newestIndex].hasInitialize || s.isRejectedAsInvalid(record) {
			return newestIndex
		}
		return -1
	case message.IsResponse():
		matchIndex = findConnection(func(c *traceConnection) bool {
			_, isPending := c.pendingIDs.Get(getPendingKey(!record.isOutgoing(), message))
			return isPending
		})
	case sessionID != "" && message.Method != methodLoad && message.Method != methodResume:
		matchIndex = findConnection(func(c *traceConnection) bool {
			_, hasSession := c.sessionIDs.Get(sessionID)
			// An agent may reuse a session id on a new connection, in updates that precede its response.
			return hasSession || c == s.active[newestIndex] && s.hasResultWithSession(sessionID)
		})
	case message.IsRequest():
		matchIndex = findConnection(func(c *traceConnection) bool {
			return c.getSender(record) == acp.SideClient && strconv.Itoa(c.nextRequestID) == string(message.ID)
		})
	}
	if matchIndex >= 0 {
		return matchIndex
	}
	return newestIndex
}

// isRejectedAsInvalid reports whether a request gets -32600, as an initialize does that
// repeats on a connection in use.
func (s *traceScanner) isRejectedAsInvalid(request *traceRecord) bool {
	for index := 0; s.peekRecord(index) != nil; index++ {
		record := s.peekRecord(index)
		if m := &record.envelope; record.isMessage && m.IsResponse() && record.Direction != request.Direction && acp.IDKey(m.ID) == acp.IDKey(request.envelope.ID) {
			return m.Error != nil && m.Error.Code == acp.CodeInvalidRequest
		}
	}
	return false
}

// hasResultWithSession reports whether one of the next 16 records is a result that names a session.
func (s *traceScanner) hasResultWithSession(id string) bool {
	const lookahead = 16
	for index := 0; index < lookahead && s.peekRecord(index) != nil; index++ {
		if acp.SessionIDOf(s.peekRecord(index).envelope.Result) == id {
			return true
		}
	}
	return false
}
