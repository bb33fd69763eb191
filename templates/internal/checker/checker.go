// Package checker applies the rules of package acprules to the messages of one
// connection. It is the implementation behind both the recorder of package acptest
// and package conformance.
//
// Both sides can have messages in transit, so no rule assumes that a side has read a
// message before a later message of that side proves it.
package checker

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/acpgen/acpgen/templates/acp"
	"github.com/acpgen/acpgen/templates/acpjson"
	"github.com/acpgen/acpgen/templates/acprules"
)

// Record identifies one message.
type Record struct {
	From acp.Side
	// Method is also set for a response, to that of its request.
	Method string
	// SessionID is also set for a response, from its request or its result.
	SessionID string
	// Position is the argument of [Checker.Observe]. RequestPosition is that of a
	// response's request, or 0.
	Position, RequestPosition int
	// Rejection is the rule by which a request must get an error, or nil.
	Rejection *acprules.Rule
}

// Finding is a violation of a rule by one message.
type Finding struct {
	Rule *acprules.Rule
	// Version is 0 before initialize has succeeded.
	Version int
	Reason  string
	Record
	// Line is the message. RequestLine is the start of a response's request.
	Line, RequestLine string
}

// Checker holds the state of one connection, in bounded memory. It is not safe for
// concurrent use.
type Checker struct {
	protocols []*acp.Protocol
	onFinding func(Finding)

	// protocol is nil until initialize has succeeded.
	protocol *acp.Protocol
	// unknownVersion is the negotiated version, if it is not among protocols.
	unknownVersion int
	// handshakes holds the params or result of initialize, by sender.
	handshakes map[acp.Side]any
	// isDowngraded is true if the agent selected an older version than was requested.
	isDowngraded bool
	// hasTerminalExtension is true if a v1 client accepts the agent's own terminals.
	hasTerminalExtension bool
	// hasStarted is true if the client has sent a request other than initialize.
	hasStarted bool
	// hasSkippedInitialize is true if the client began without initialize, so that the
	// agent's early calls are a consequence and no violation of their own.
	hasSkippedInitialize bool

	pending                                    Cache[requestKey, *request]
	pendingInitializeCount, pendingCreateCount int
	// malformedCounts holds, by sender, the malformed lines that have no response yet.
	malformedCounts map[acp.Side]int
	sessionState

	// The message that is being checked.
	record      Record
	line        []byte
	requestLine string
}

type requestKey struct {
	from acp.Side
	id   string
}

// request holds what the rules need of a request until its response arrives.
type request struct {
	Record
	line string
	// method is nil for an extension or a draft.
	method *acp.Method
	params Payload
	// initializeParams is set for initialize only.
	initializeParams acpjson.Raw
	// isWithdrawn is true if its sender has cancelled it.
	isWithdrawn bool
	// hasReplayMarker and hasState record which updates a resume has had.
	hasReplayMarker, hasState bool
	// turnCount and cancelCount are those of its session when it was sent.
	turnCount, cancelCount int
}

// New returns a checker that calls onFinding for each violation.
func New(protocols []*acp.Protocol, onFinding func(Finding)) *Checker {
	return &Checker{protocols: protocols, onFinding: onFinding, handshakes: map[acp.Side]any{}, malformedCounts: map[acp.Side]int{}}
}

// GetVersion returns the negotiated version, or 0.
func (c *Checker) GetVersion() int {
	if c.protocol == nil {
		return 0
	}
	return c.protocol.Version
}

// GetUnknownVersion returns the negotiated version if the checker has no bindings
// for it, and otherwise 0. Only JSON-RPC is checked on such a connection.
func (c *Checker) GetUnknownVersion() int { return c.unknownVersion }

func (c *Checker) isV2() bool { return c.GetVersion() >= 2 }

// GetPeer returns the other side.
func GetPeer(side acp.Side) acp.Side {
	if side == acp.SideAgent {
		return acp.SideClient
	}
	return acp.SideAgent
}

// ObserveLine checks one line, and retains no reference to it.
func (c *Checker) ObserveLine(from acp.Side, line []byte, position int) Record {
	c.record, c.line, c.requestLine = Record{From: from, Position: position}, bytes.TrimSpace(line), ""
	switch message, isValid := c.parseMessage(); {
	case !isValid:
	case message.IsResponse():
		c.checkResponse(&message)
	default:
		c.checkCall(&message)
	}
	c.line = nil
	return c.record
}

func (c *Checker) newFinding(rule *acprules.Rule, format string, args ...any) Finding {
	return Finding{rule, c.GetVersion(), fmt.Sprintf(format, args...), c.record, string(c.line), c.requestLine}
}

// reportViolation reports the current message, if the rule applies in the version.
func (c *Checker) reportViolation(rule *acprules.Rule, format string, args ...any) {
	if rule.GetLevel(c.GetVersion()) != "" {
		c.onFinding(c.newFinding(rule, format, args...))
	}
}

// requireRejection records the first reason for which r must get an error.
func (c *Checker) requireRejection(r *request, rule *acprules.Rule) {
	if r.Rejection == nil && rule.GetLevel(c.GetVersion()) != "" {
		r.Rejection, c.record.Rejection = rule, rule
	}
}

const methodInitialize = "initialize"

func (c *Checker) checkCall(message *acp.Message) {
	r := &request{params: ParsePayload(message.Params)}
	c.record.Method, c.record.SessionID = message.Method, r.params.SessionID
	r.Record = c.record
	if message.IsRequest() {
		c.addPendingRequest(r, message.ID)
	}
	protocol := c.selectProtocol(r, message)
	if protocol == nil || strings.HasPrefix(r.Method, "_") {
		return
	}
	if r.method = FindMethod(protocol, r.Method, GetPeer(r.From), message.IsNotification()); r.method == nil {
		if acprules.IsDraftMethod(r.Method) {
			c.trackCall(r, message.IsRequest())
		} else {
			c.reportViolation(acprules.MethodDefined, "in v%d the %s has no such request or notification as %s", protocol.Version, GetPeer(r.From), r.Method)
		}
		return
	}
	params := r.method.NewParams()
	if len(message.Params) == 0 {
		message.Params = acpjson.Raw("{}")
	}
	isDecoded := c.checkPayload(message.Params, params, &r.params)
	if r.Method != methodInitialize {
		c.checkMethodCapability(r)
		c.checkPayloadCapabilities(GetPeer(r.From), params)
	}
	if !isDecoded {
		c.requireRejection(r, acprules.RejectInvalidParams)
	} else if cwd := r.params.Cwd; cwd != nil && !isAbsolutePath(*cwd) && slices.Contains([]string{"session/new", "session/resume", "session/list"}, r.Method) {
		c.requireRejection(r, acprules.RejectRelativePath)
	}
	c.trackCall(r, message.IsRequest())
}

func (c *Checker) addPendingRequest(r *request, id acpjson.Raw) {
	key := requestKey{r.From, acp.IDKey(id)}
	if _, isPending := c.pending.Get(key); isPending {
		c.reportViolation(acprules.RequestIDUnique, "the id %s belongs to a request that is still pending", id)
		// Each of the two requests may get a response.
		c.malformedCounts[r.From]++
	}
	if id.Kind() == 'n' && c.isV2() {
		c.reportViolation(acprules.Envelope, "the id of a request is null")
		c.requireRejection(r, acprules.RejectInvalidEnvelope)
	}
	r.line = TruncateLine(acp.RedactSecrets(c.line))
	c.pending.Put(key, r)
}

// selectProtocol returns the version in which to check a call, or nil for none.
func (c *Checker) selectProtocol(r *request, message *acp.Message) *acp.Protocol {
	switch {
	case r.Method == methodInitialize && r.From == acp.SideClient:
		if c.hasStarted && c.isV2() {
			c.reportViolation(acprules.InitializeFirst, "initialize comes after another request")
			c.requireRejection(r, acprules.RejectLateInitialize)
		}
		c.pendingInitializeCount++
		r.initializeParams = message.Params.Clone()
		return c.findProtocol(c.readVersion(message.Params))
	case c.protocol != nil || c.unknownVersion != 0:
	case r.From == acp.SideAgent && c.hasSkippedInitialize:
	case r.From != acp.SideClient || r.Method != "$/cancel_request":
		c.reportViolation(acprules.InitializeFirst, "%s comes before initialize has succeeded", r.Method)
		if c.pendingInitializeCount == 0 && r.From == acp.SideClient {
			c.hasSkippedInitialize = true
			c.requireRejection(r, acprules.RejectBeforeInitialize)
		}
	}
	return c.protocol
}

// FindMethod returns the request or notification that receiver handles, or nil.
func FindMethod(protocol *acp.Protocol, name string, receiver acp.Side, isNotification bool) *acp.Method {
	for index := range protocol.Methods {
		if m := &protocol.Methods[index]; m.Name == name && m.Side != GetPeer(receiver) && m.Notification == isNotification {
			return m
		}
	}
	return nil
}

func (c *Checker) checkResponse(message *acp.Message) {
	r := c.takePendingRequest(message.ID)
	if r == nil {
		if sender := GetPeer(c.record.From); c.malformedCounts[sender] > 0 {
			c.malformedCounts[sender]--
		} else if !c.pending.HasEvicted() {
			c.reportViolation(acprules.ResponseMatchesRequest, "no request with the id %s is pending", message.ID)
		}
		return
	}
	result := ParsePayload(message.Result)
	if c.record.SessionID == "" {
		c.record.SessionID = result.SessionID
	}
	switch {
	case message.Error != nil:
	case r.initializeParams != nil:
		c.completeHandshake(r, message.Result, &result)
	case r.method != nil:
		decoded := r.method.NewResult()
		c.checkPayload(message.Result, decoded, &result)
		c.checkPayloadCapabilities(r.From, decoded)
	}
	c.checkOutcome(r, message)
	if c.protocol != nil {
		c.trackResponse(r, &result, message.Error)
	}
}

// takePendingRequest removes and returns the request that the current message answers, or nil.
func (c *Checker) takePendingRequest(id acpjson.Raw) *request {
	key := requestKey{GetPeer(c.record.From), acp.IDKey(id)}
	r, isPending := c.pending.Get(key)
	if !isPending {
		return nil
	}
	c.pending.Delete(key)
	c.record.Method, c.record.SessionID, c.record.RequestPosition, c.requestLine = r.Method, r.SessionID, r.Position, r.line
	if r.Method == methodInitialize {
		c.pendingInitializeCount--
	}
	return r
}

// TruncateLine returns at most the first 2,000 bytes of a message, and marks the truncation.
func TruncateLine[T string | []byte](line T) string {
	const maxLength = 2000
	if len(line) <= maxLength {
		return string(line)
	}
	return strings.ToValidUTF8(string(line[:maxLength]), "") + "..."
}
