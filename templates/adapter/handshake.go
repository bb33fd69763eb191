package adapter

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/convert"
)

// translator translates between a client of one version and an agent of the other.
type translator interface {
	// These methods convert the params and the result of initialize.
	convertInitializeRequest(params acpjson.Raw) (acpjson.Encoder, *acp.Error)
	convertInitializeResponse(result acpjson.Raw) (acpjson.Encoder, *acp.Error)
	// findHandler returns nil for a call that needs no state.
	findHandler(c *call) func(*call)
	// hasQueuedPrompts reports whether a prompt has not been forwarded yet.
	hasQueuedPrompts() bool
	// failOpenTurns ends the open turns after the agent has ended.
	failOpenTurns(failure *acp.Error)
}

// handleInitialize handles the client's request, whose text is line.
func (b *bridge) handleInitialize(c *call, line []byte) {
	requestedVersion, err := acp.ProtocolVersionOf(c.params)
	switch {
	case err != nil:
		c.sendError(newInvalidParamsError(err))
	case b.phase == translating:
		c.sendError(acp.Errorf(acp.CodeInvalidRequest, "initialize cannot follow other requests"))
	case b.phase == initialized && bytes.Equal(c.params, b.initializeParams):
		c.sendRawResult(b.initializeResult)
	case b.phase == initialized && requestedVersion == acpv2.Version && !checkParams[acpv2.InitializeRequest](c):
		// The agent is kept, since a failed initialize has no effect.
	default:
		if b.opts.isV1Only {
			requestedVersion = min(requestedVersion, 1)
		}
		n := &negotiation{bridge: b, call: c, line: bytes.Clone(line), params: c.params.Clone(), version: min(requestedVersion, acpv2.Version)}
		if n.previousAgent = b.agent; n.previousAgent != nil {
			n.previousAgent.failOutgoingRequests(acp.ErrRequestCancelled)
		}
		b.phase, b.agent, b.translator = negotiating, nil, nil
		b.goroutines.Go(n.runNegotiation)
	}
}

// negotiation handles one initialize request. It reads the agent's output itself, while
// the client's later messages are deferred.
type negotiation struct {
	*bridge
	call          *call
	line, params  []byte
	version       int // the client's version
	previousAgent *peer
	// isVersionRejected is true if the agent does not support the other version.
	isVersionRejected bool
}

func (n *negotiation) runNegotiation() {
	if n.previousAgent != nil {
		n.previousAgent.closeTransport()
	}
	agent, err := n.negotiateVersion()
	if rejection, ok := errors.AsType[*acp.Error](err); ok {
		// The client can retry, which launches a new agent.
		n.closeAgent(agent)
		n.runEvent(func() { n.finishNegotiation(uninitialized, func() { n.call.sendError(rejection) }) })
		return
	}
	if err != nil {
		n.stop(err)
		return
	}
	n.readAgent(agent)
}

// finishNegotiation responds to the client and handles its deferred messages.
func (n *negotiation) finishNegotiation(nextPhase phase, sendResponse func()) {
	n.phase, n.method = nextPhase, n.call.method
	sendResponse()
	deferredLines := n.deferredLines
	n.deferredLines, n.deferredBytes = nil, 0
	for _, line := range deferredLines {
		n.reportLosses()
		n.handleClientLine(line)
	}
}

// negotiateVersion forwards the client's own request first, and initializes the agent
// in the other version if it does not accept the client's.
func (n *negotiation) negotiateVersion() (*peer, error) {
	agent, err := n.launchAgent()
	if err != nil {
		return nil, err
	}
	otherVersion := getOtherVersion(n.version)
	if n.version > 0 && n.agentVersion == otherVersion {
		return agent, n.sendTranslatedInitialize(agent)
	}
	line, response, err := n.exchangeRequest(agent, n.line, n.call.id)
	if err != nil {
		return agent, err
	}
	rejection := response.Error
	switch {
	case rejection == nil && (n.version == 0 || detectResultVersion(response.Result) != otherVersion):
		n.runEvent(func() { n.finishNegotiation(relaying, func() { n.call.sendResponseLine(line) }) })
		return agent, nil
	case rejection != nil && !n.shouldRetryInitialize(rejection):
		return agent, rejection
	case n.opts.cannotRestart:
	case rejection == nil || rejection.Code != acp.CodeUnsupportedVersion:
		// Only v2 guarantees that an agent accepts a second initialize.
		n.closeAgent(agent)
		if agent, err = n.launchAgent(); err != nil {
			return nil, err
		}
	}
	err = n.sendTranslatedInitialize(agent)
	if _, isRejected := errors.AsType[*acp.Error](err); isRejected && rejection != nil && rejection.Code != acp.CodeUnsupportedVersion &&
		(rejection.Code == acp.CodeInvalidParams || n.isVersionRejected) {
		err = rejection // the version did not cause the first error
	}
	return agent, err
}

// shouldRetryInitialize reports whether an error response can be due to the client's version.
// v1 defines no error for a newer version, so a v1 agent can return any code.
func (n *negotiation) shouldRetryInitialize(rejection *acp.Error) bool {
	isVersionError := rejection.Code == acp.CodeUnsupportedVersion || rejection.Code == acp.CodeInvalidParams
	return n.version > 0 && isVersionError || n.version == acpv2.Version && n.opts.AgentVersion != acpv2.Version
}

// detectResultVersion returns the version of an initialize result, or 0 if it has none.
// Some v1 agents repeat the requested version in a result that has the v1 members.
func detectResultVersion(result acpjson.Raw) int {
	version, _ := acp.ProtocolVersionOf(result)
	if version != acpv2.Version {
		return version
	}
	v2Result, err := convert.Decode[acpv2.InitializeResponse](new(convert.Report), result)
	v1Result, _ := convert.Decode[acpv1.InitializeResponse](new(convert.Report), result)
	if err != nil || v2Result.Capabilities == nil && v1Result.AgentCapabilities != nil {
		return acpv1.Version
	}
	return version
}

var errAgentLaunch = errors.New("cannot reach the agent")

func (n *negotiation) launchAgent() (*peer, error) {
	t, err := n.launch(n.ctx)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errAgentLaunch, err)
	}
	acp.SetReadLimit(t, n.opts.MaxMessageSize)
	agent, isRegistered := newPeer(n.bridge, t, acp.SideAgent), false
	n.runEvent(func() { n.agent, isRegistered = agent, true })
	if !isRegistered {
		agent.closeTransport()
		return nil, n.ctx.Err()
	}
	return agent, nil
}

func (n *negotiation) closeAgent(agent *peer) {
	n.runEvent(func() { n.agent = nil })
	if agent != nil {
		agent.closeTransport()
	}
}

func (n *negotiation) sendTranslatedInitialize(agent *peer) error {
	version, id := getOtherVersion(n.version), acpjson.Raw("0") // later request ids start at 1
	var versionTranslator translator
	var params acpjson.Raw
	rejection := acp.ErrRequestCancelled // returned if the bridge has ended
	n.runEvent(func() {
		n.method = n.call.method
		n.client.setVersion(n.version)
		agent.setVersion(version)
		if versionTranslator = translator(newV2AgentTranslator(n.bridge)); version == 1 {
			versionTranslator = newV1AgentTranslator(n.bridge)
		}
		params, rejection = n.convertInitializePayload(n.client, n.params, versionTranslator.convertInitializeRequest)
	})
	if rejection != nil {
		return rejection
	}
	request := acp.Message{ID: id, Method: n.call.method, Params: params}
	_, response, err := n.exchangeRequest(agent, bytes.TrimSpace(request.Append(nil)), id)
	if err != nil {
		return err
	}
	if response.Error != nil {
		n.isVersionRejected = response.Error.Code == acp.CodeUnsupportedVersion
		return response.Error
	}
	if selectedVersion, _ := acp.ProtocolVersionOf(response.Result); selectedVersion != version && detectResultVersion(response.Result) != version {
		n.isVersionRejected = true
		return acp.Errorf(acp.CodeInternalError, "the agent selected protocol version %d, expected %d", selectedVersion, version)
	}
	n.runEvent(func() {
		n.method = n.call.method
		var result acpjson.Raw
		if result, rejection = n.convertInitializePayload(agent, response.Result, versionTranslator.convertInitializeResponse); rejection == nil {
			n.translator, n.agentVersion, n.initializeParams, n.initializeResult = versionTranslator, version, n.params, result
			n.finishNegotiation(initialized, func() { n.call.sendRawResult(result) })
		}
	})
	if rejection != nil {
		return rejection
	}
	return nil
}

// convertInitializePayload converts the params or result of initialize that sender
// sent. The input of convertStable has no draft capability.
func (b *bridge) convertInitializePayload(sender *peer, data acpjson.Raw, convertStable func(acpjson.Raw) (acpjson.Encoder, *acp.Error)) (acpjson.Raw, *acp.Error) {
	sender.recordInitialize(data)
	stablePayload, failure := convertStable(sender.removeDraftCapabilities(data))
	if failure != nil {
		return nil, failure
	}
	converted, err := acpjson.Marshal(stablePayload)
	if err != nil {
		return nil, acp.AsError(err)
	}
	return sender.addDraftCapabilities(converted), nil
}

// recordInitialize stores the peer's capabilities. The translator reports a payload
// that does not decode.
func (p *peer) recordInitialize(data acpjson.Raw) {
	method := p.findMethod(acpv2.MethodInitialize)
	newPayload := method.NewResult
	if p.side == acp.SideClient {
		newPayload = method.NewParams
	}
	p.initializeJSON = data
	if decoded, ok := newPayload().(payload); ok {
		_ = acpjson.Unmarshal(data, decoded, nil)
		p.initializePayload = decoded
	}
}

// exchangeRequest sends a request and reads until its response. It buffers the calls that
// precede the response.
func (n *negotiation) exchangeRequest(agent *peer, request []byte, id acpjson.Raw) ([]byte, acp.Message, error) {
	_ = agent.outbox.PutLine(request) // the next read returns the cause of a write error
	for size := 0; size <= n.opts.MaxBacklog; {
		line, err := agent.transport.Read()
		if err != nil {
			return nil, acp.Message{}, err
		}
		line = bytes.Clone(line)
		m, err := acp.ParseMessage(line)
		malformed, _ := errors.AsType[*acp.MalformedError](err)
		switch {
		case malformed != nil && acp.IDKey(malformed.ID) == acp.IDKey(id):
			return nil, acp.Message{Error: acp.Errorf(acp.CodeInternalError, "the agent's response to initialize is a %v", malformed)}, nil
		case malformed != nil:
			n.opts.OnDrop(acp.Drop{Inbound: true, Whole: true, Err: err})
		case !m.IsResponse():
			agent.bufferedLines, size = append(agent.bufferedLines, line), size+len(line)
		case acp.IDKey(m.ID) == acp.IDKey(id) || m.ID.Kind() == 'n' && m.Error != nil:
			return line, m, nil
		}
	}
	return nil, acp.Message{}, &acp.LimitError{Name: "MaxBacklog", Limit: n.opts.MaxBacklog}
}
