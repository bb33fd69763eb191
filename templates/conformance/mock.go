package conformance

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/acpgen/acpgen/templates/acp"
	"github.com/acpgen/acpgen/templates/acprules"
	"github.com/acpgen/acpgen/templates/acptest"
	"github.com/acpgen/acpgen/templates/internal/checker"
)

// MockOptions configure [ServeMockAgent]. A nil *MockOptions means the defaults.
type MockOptions struct {
	// Version is the only protocol version to support. The default is every generated one.
	Version int
	// Faults transform the updates, as [acptest.Disturb] does.
	Faults acptest.Faults
	// OnFinding is called for each violation of the client when it occurs.
	OnFinding func(Finding)
}

// ServeMockAgent acts as an agent on t until the client disconnects or ctx ends, and
// returns the client's violations. It closes t.
//
// Each prompt gets a sample of every update variant and every request that the client
// advertises. If the client offers them, that includes writing and reading a new file in
// the session's directory, which is then removed, and running "echo" in a terminal.
func ServeMockAgent(ctx context.Context, t acp.Transport, opts *MockOptions) (*Report, error) {
	m := &mockAgent{MockOptions: *cmp.Or(opts, &MockOptions{}), sessions: map[string]*mockSession{}, requests: map[string]*mockRequest{}}
	m.schemas = slices.DeleteFunc(loadSchemas(), func(s *schema) bool { return m.Version != 0 && s.Version != m.Version })
	if len(m.schemas) == 0 {
		return nil, errors.Join(fmt.Errorf("protocol version %d has no bindings", m.Version), t.Close())
	}
	m.checker = checker.New(listProtocols(loadSchemas()), m.addFinding)
	m.connection = newConnection(ctx, injectFaults(t, m.Faults), m.handleLine)
	err := m.processLines(noTimeout)
	m.closeTransport()
	m.reportUnansweredRequests()
	for _, session := range m.sessions {
		session.removeTemporaryFile()
	}
	if m.report.Subject = "A client, tested with " + formatCount(m.turnCount, "turn"); m.report.Results == nil {
		m.report.Results = []Result{{Name: "client", Status: Passed}}
		if m.turnCount == 0 {
			m.report.Results[0].Status, m.report.Results[0].SkipReason = Skipped, "the client sent no prompt"
		}
	}
	if errors.Is(err, io.EOF) || ctx.Err() != nil {
		err = nil
	}
	return &m.report, err
}

type mockAgent struct {
	MockOptions
	*connection
	schemas []*schema
	checker *checker.Checker
	report  Report
	// invalidReason is why the current message is invalid, if it is.
	invalidReason string

	// schema is nil until initialize has succeeded.
	schema          *schema
	clientHandshake any
	sessions        map[string]*mockSession
	// requests holds the agent's requests that have no response, by id.
	requests          map[string]*mockRequest
	lastID, turnCount int
}

// mockRequest is a request of the mock agent.
type mockRequest struct {
	method, line string
	sentAt       time.Time
	// cancelledAt is when the client cancelled the request's turn, or zero.
	cancelledAt time.Time
	onResponse  func(*acp.Message)
}

func (m *mockAgent) addFinding(f checker.Finding) {
	if f.From != acp.SideClient {
		return
	}
	if class := f.Rule.Class; class == acprules.Schema || class == acprules.Value || class == acprules.Capability {
		m.invalidReason = f.Reason
	}
	finding := convertFinding(f)
	if m.report.addRuleFinding(finding); m.OnFinding != nil {
		m.OnFinding(finding)
	}
}

func (m *mockAgent) reportViolation(rule *acprules.Rule, request *mockRequest, line, reason string) {
	m.addFinding(checker.Finding{Rule: rule, Version: m.schema.Version, Reason: reason, From: acp.SideClient, Line: line, RequestLine: request.line})
}

// reportUnansweredRequests excludes requests that wait for a user, and those that
// were sent just before the client disconnected.
func (m *mockAgent) reportUnansweredRequests() {
	for _, id := range slices.Sorted(maps.Keys(m.requests)) {
		request := m.requests[id]
		isInteractive := request.method == methodRequestPermission || request.method == "elicitation/create"
		switch {
		case request.method == methodRequestPermission && !m.schema.isV2() && !request.cancelledAt.IsZero() && time.Since(request.cancelledAt) > gracePeriod:
			m.reportViolation(acprules.PermissionCancelled, request, "", "the request got no response after session/cancel")
		case !isInteractive && time.Since(request.sentAt) > gracePeriod:
			m.reportViolation(acprules.RequestAnswered, request, "", "the request got no response")
		}
	}
}

func (m *mockAgent) sendMessage(message acp.Message) {
	line := message.Append(nil)
	m.checker.ObserveLine(acp.SideAgent, line, 0)
	m.writeLine(line)
}

func (m *mockAgent) sendNotification(method string, params object) {
	m.sendMessage(acp.Message{Method: method, Params: encodeJSON(params)})
}

func (m *mockAgent) sendRequest(method string, params object, onResponse func(*acp.Message)) (id int) {
	m.lastID++
	message := acp.Message{ID: encodeJSON(m.lastID), Method: method, Params: encodeJSON(params)}
	m.requests[strconv.Itoa(m.lastID)] = &mockRequest{method: method, line: formatMessage(message), sentAt: time.Now(), onResponse: onResponse}
	m.sendMessage(message)
	return m.lastID
}

func (m *mockAgent) handleLine(line []byte) {
	m.invalidReason = ""
	record := m.checker.ObserveLine(acp.SideClient, line, 0)
	message, err := acp.ParseMessage(line)
	if malformed, isMalformed := errors.AsType[*acp.MalformedError](err); isMalformed {
		if malformed.Reply != nil {
			m.sendMessage(*malformed.Reply)
			return
		}
		message = acp.Message{ID: malformed.ID, Error: acp.ErrInternal}
	}
	switch {
	case message.IsResponse():
		m.handleResponse(&message, string(line))
	case message.IsRequest():
		if result, failure := m.handleRequest(&message, record.Rejection); failure != nil {
			m.sendMessage(acp.Message{ID: message.ID, Error: failure})
		} else if result != nil {
			m.sendMessage(acp.Message{ID: message.ID, Result: encodeJSON(result)})
		}
	case message.Method == methodCancel && m.sessions[record.SessionID] != nil:
		m.cancelTurn(m.sessions[record.SessionID])
	}
}

func (m *mockAgent) handleResponse(response *acp.Message, line string) {
	request := m.requests[acp.IDKey(response.ID)]
	if request == nil {
		return
	}
	delete(m.requests, acp.IDKey(response.ID))
	if reason := checker.CheckRejection(acprules.RejectUnknownMethod, response, ""); request.method == methodUnknown && reason != "" && request.cancelledAt.IsZero() {
		m.reportViolation(acprules.RejectUnknownMethod, request, line, reason)
	}
	request.onResponse(response)
}

// faultTransport passes an agent's output through acptest.Disturb, which transforms
// the lines that are read.
type faultTransport struct {
	acp.Transport
	input acp.Transport
	// drained is closed when all input has been forwarded.
	drained chan struct{}
}

func injectFaults(t acp.Transport, faults acptest.Faults) acp.Transport {
	if faults == 0 {
		return t
	}
	input, output := acp.Pipe()
	injector := &faultTransport{t, input, make(chan struct{})}
	go func() {
		defer close(injector.drained)
		faultyOutput := acptest.Disturb(output, faults)
		defer faultyOutput.Close()
		for line, err := faultyOutput.Read(); err == nil; line, err = faultyOutput.Read() {
			if t.Write(append(bytes.Clone(line), '\n')) != nil {
				return
			}
		}
	}()
	return injector
}

func (t *faultTransport) Write(lines []byte) error { return t.input.Write(lines) }

func (t *faultTransport) CloseWrite() error {
	err := t.input.Close()
	<-t.drained
	return err
}

func (t *faultTransport) Close() error { return errors.Join(t.input.Close(), t.Transport.Close()) }
