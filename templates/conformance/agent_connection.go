package conformance

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/acpgen/acpgen/templates/acp"
	"github.com/acpgen/acpgen/templates/acpjson"
	"github.com/acpgen/acpgen/templates/acprules"
	"github.com/acpgen/acpgen/templates/internal/checker"
)

// agentConnection is the suite's client. It passes every message to a checker, and
// rejects every request of the agent.
type agentConnection struct {
	*connection
	suite   *suite
	checker *checker.Checker
	// result receives the findings. It is that of the latest case that used the connection.
	result           *Result
	position, lastID int
	// reportedDeferred holds the positions of the deferred findings that were reported.
	reportedDeferred map[int]bool

	calls map[string]*call
	// malformedLine is the latest malformed line that was sent, or nil.
	malformedLine *call
	// sessions holds the sessions that this connection created and has not removed.
	sessions map[string]*sessionLog
	// idleSession is shared by the cases that do not change it, or nil.
	idleSession *sessionLog
	isShutDown  bool
}

// call is a request of the suite.
type call struct {
	method, line, sessionID string
	// response is nil until it has arrived.
	response     *acp.Message
	responseLine string
	result       checker.Payload
}

func (c *call) isAnswered() bool { return c.response != nil }

func (c *call) hasErrorCode(code acp.Code) bool {
	return c.response.Error != nil && c.response.Error.Code == code
}

// sessionLog summarizes what the agent has sent about a session.
type sessionLog struct {
	id       string
	creation *call
	isClosed bool
	// activityCount counts output and requests, and messageCount the updates of messages.
	activityCount, messageCount int
	agentMessageCount           int
	lastMessageLine             string
	userMessageIDs              checker.Cache[string, struct{}]

	// In v2, the state of foreground work, and how often and how it has ended.
	isWorking  bool
	idleCount  int
	stopReason string
	idleLine   string

	// onPermission, if set, receives the permission requests, which are otherwise rejected.
	onPermission func(request *acp.Message)
}

func newAgentConnection(s *suite, transport acp.Transport, result *Result) *agentConnection {
	c := &agentConnection{suite: s, result: result, reportedDeferred: map[int]bool{}, calls: map[string]*call{}, sessions: map[string]*sessionLog{}}
	c.connection = newConnection(s.ctx, transport, c.handleLine)
	c.checker = checker.New(listProtocols(loadSchemas()), c.addCheckerFinding)
	return c
}

// addCheckerFinding omits the suite's own violations, which are deliberate, and the
// outcomes of requests, which each case reports under a more specific rule.
func (c *agentConnection) addCheckerFinding(finding checker.Finding) {
	if finding.From == acp.SideAgent && finding.Rule.ErrorCode == 0 && finding.Rule != acprules.RequestAccepted {
		if finding.Version == 0 {
			finding.Version = c.suite.Version
		}
		c.result.addFinding(convertFinding(finding))
	}
}

func (c *agentConnection) reportDeferredFindings() {
	for _, finding := range c.checker.ListDeferredFindings() {
		if !c.reportedDeferred[finding.Position] {
			c.reportedDeferred[finding.Position] = true
			c.addCheckerFinding(finding)
		}
	}
}

// sendLines writes several lines in one call.
func (c *agentConnection) sendLines(lines ...string) {
	for _, line := range lines {
		c.position++
		c.checker.ObserveLine(acp.SideClient, []byte(line), c.position)
	}
	c.writeLine([]byte(strings.Join(lines, "\n") + "\n"))
}

func formatMessage(message acp.Message) string { return string(bytes.TrimSpace(message.Append(nil))) }

func (c *agentConnection) sendCancel(sessionID string) {
	c.sendLines(formatMessage(acp.Message{Method: methodCancel, Params: encodeJSON(object{"sessionId": sessionID})}))
}

// prepareCall registers a request that the caller sends. An empty id means the next number.
func (c *agentConnection) prepareCall(id acpjson.Raw, method string, params object) *call {
	if len(id) == 0 {
		c.lastID++
		id = acpjson.Raw(strconv.Itoa(c.lastID))
	}
	request := &call{method: method, line: formatMessage(acp.Message{ID: id, Method: method, Params: encodeJSON(params)})}
	request.sessionID, _ = params["sessionId"].(string)
	c.calls[acp.IDKey(id)] = request
	return request
}

func (c *agentConnection) startCall(method string, params object) *call {
	request := c.prepareCall(nil, method, params)
	c.sendLines(request.line)
	return request
}

func (c *agentConnection) handleLine(line []byte) {
	c.suite.hasOutput = true
	c.position++
	c.checker.ObserveLine(acp.SideAgent, line, c.position)
	message, err := acp.ParseMessage(line)
	switch {
	case err != nil:
		c.handleMalformedLine(line)
	case message.IsResponse():
		c.handleResponse(&message, line)
	case message.IsRequest():
		c.handleRequest(&message)
	case message.Method == methodUpdate:
		if params := checker.ParsePayload(message.Params); c.sessions[params.SessionID] != nil {
			c.sessions[params.SessionID].recordUpdate(&params.Update, line)
		}
	}
}

// handleMalformedLine completes the call that a malformed response answers, so that
// its case continues without a timeout. The checker has reported the line.
func (c *agentConnection) handleMalformedLine(line []byte) {
	if id := acp.GetMember(line, "id"); id != nil && acp.GetMember(line, "method") == nil {
		message := &acp.Message{ID: id, Result: acp.GetMember(line, "result")}
		if acp.IsAbsent(message.Result) {
			message.Error = acp.ErrInternal
		}
		c.handleResponse(message, line)
	}
}

func (c *agentConnection) handleResponse(message *acp.Message, line []byte) {
	request := c.calls[acp.IDKey(message.ID)]
	delete(c.calls, acp.IDKey(message.ID))
	if request == nil {
		request, c.malformedLine = c.malformedLine, nil
	}
	if request == nil {
		return
	}
	request.response, request.responseLine, request.result = message, string(line), checker.ParsePayload(message.Result)
	switch id := request.result.SessionID; {
	case message.Error != nil:
	case id != "" && (request.method == methodNewSession || request.method == "session/fork"):
		c.sessions[id] = &sessionLog{id: id, creation: request}
	case request.method == methodDelete:
		delete(c.sessions, request.sessionID)
	case slices.Contains([]string{methodClose, methodLoad, methodResume}, request.method) && c.sessions[request.sessionID] != nil:
		c.sessions[request.sessionID].isClosed = request.method == methodClose
	}
}

func (l *sessionLog) recordUpdate(update *checker.Update, line []byte) {
	switch kind := update.Kind; {
	case kind == "state_update" && !checker.IsStandardState(update.State):
	case kind == "state_update" && update.State != "idle":
		l.isWorking = true
	case kind == "state_update":
		if l.isWorking || update.StopReason != "" && l.idleCount == 0 {
			l.idleCount++
			l.stopReason, l.idleLine = update.StopReason, string(line)
		}
		l.isWorking = false
	case strings.HasPrefix(kind, "user_message"):
		l.messageCount++
		l.lastMessageLine = string(line)
		l.userMessageIDs.Put(update.MessageID, struct{}{})
	case strings.HasPrefix(kind, "agent_message"):
		l.messageCount++
		l.agentMessageCount++
		l.activityCount++
		l.lastMessageLine = string(line)
	case strings.HasPrefix(kind, "agent_thought") || strings.HasPrefix(kind, "tool_call"):
		l.activityCount++
	}
}

// handleRequest approves nothing, reads and writes no file, and runs no command.
func (c *agentConnection) handleRequest(request *acp.Message) {
	session := c.sessions[acp.SessionIDOf(request.Params)]
	if session != nil {
		session.activityCount++
	}
	response := acp.Message{ID: request.ID, Error: acp.ErrMethodNotFound}
	switch method := checker.FindMethod(c.suite.Protocol, request.Method, acp.SideClient, false); {
	case method == nil:
	case method.Role == acp.RolePermission && session != nil && session.onPermission != nil:
		session.onPermission(request)
		return
	case method.Role == acp.RolePermission:
		c.rejectPermission(request)
		return
	case method.Cancelled != "":
		response = acp.Message{ID: request.ID, Result: acpjson.Raw(method.Cancelled)}
	case request.Method == "fs/read_text_file":
		response.Error = acp.ErrResourceNotFound
	default:
		response.Error = acp.Errorf(acp.CodeInternalError, "acpcheck does not perform %s", request.Method)
	}
	c.sendLines(formatMessage(response))
}

// rejectPermission never selects reject_always, which the agent would store.
func (c *agentConnection) rejectPermission(request *acp.Message) {
	options := checker.ParsePayload(request.Params).Options
	for _, option := range options {
		isAmbiguous := slices.ContainsFunc(options, func(other checker.Item) bool { return other.OptionID == option.OptionID && other.Kind != option.Kind })
		if option.Kind == "reject_once" && !isAmbiguous {
			c.sendLines(formatMessage(acp.Message{ID: request.ID, Result: encodeJSON(object{"outcome": object{"outcome": "selected", "optionId": option.OptionID}})}))
			return
		}
	}
	c.cancelPermission(request)
}

func (c *agentConnection) cancelPermission(request *acp.Message) {
	c.sendLines(formatMessage(acp.Message{ID: request.ID, Result: acpjson.Raw(`{"outcome":{"outcome":"cancelled"}}`)}))
}

// removeSessions closes and deletes, where the agent supports that, the sessions other
// than retained. It ignores the responses.
func (c *agentConnection) removeSessions(retained *sessionLog) {
	for _, id := range slices.Sorted(maps.Keys(c.sessions)) {
		session := c.sessions[id]
		if session == nil || session == retained {
			continue
		}
		for _, method := range []string{methodClose, methodDelete} {
			if c.suite.supportsMethod(method) && (method == methodDelete || !session.isClosed) {
				_ = c.waitUntil(min(c.suite.Timeout, cleanupTimeout), c.startCall(method, object{"sessionId": id}).isAnswered)
			}
		}
		delete(c.sessions, id)
	}
}

const cleanupTimeout = 3 * gracePeriod

// shutDownConnection removes the sessions, checks the agent's last output, and closes the transport.
// After an interrupt it still removes the sessions, within one grace period.
func (c *agentConnection) shutDownConnection() {
	if c.isShutDown {
		return
	}
	if c.isShutDown = true; c.suite.shared == c {
		c.suite.shared = nil
	}
	if c.ctx.Err() != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(c.ctx), gracePeriod)
		defer cancel()
		c.ctx = ctx
	}
	c.removeSessions(nil)
	if c.closeOutput(); !c.suite.IsRemote {
		_ = c.processLines(gracePeriod)
	}
	c.closeTransport()
}
