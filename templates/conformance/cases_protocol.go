package conformance

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/acpgen/acpgen/templates/acp"
	"github.com/acpgen/acpgen/templates/acpjson"
	"github.com/acpgen/acpgen/templates/acprules"
)

// negotiateVersion checks whether the agent supports the suite's version.
func negotiateVersion(p *probe) {
	p.openConnection()
	request := p.callMethod(methodInitialize, p.buildInitializeParams())
	if request.hasErrorCode(acp.CodeUnsupportedVersion) {
		p.checkVersionError(request, p.Version)
		p.skipCase("the agent does not support v%d", p.Version)
	}
	p.requireSuccess(acprules.VersionNegotiation, request)
	if selectedVersion, err := acp.ProtocolVersionOf(request.response.Result); err != nil || selectedVersion != p.Version {
		p.skipCase("the agent does not select v%d", p.Version)
	}
	p.handshake, p.authMethods = p.findAgentRequest(methodInitialize).NewResult(), request.result.AuthMethods
	_ = decodePayload(request.response.Result, p.handshake) // the checker has reported an error
	var result struct {
		Info, AgentInfo struct{ Name, Version string }
	}
	_ = json.Unmarshal(request.response.Result, &result)
	if name := strings.TrimSpace(result.Info.Name + result.AgentInfo.Name + " " + result.Info.Version + result.AgentInfo.Version); name != "" {
		p.agentName = name
	}
}

func (p *probe) checkVersionError(request *call, requestedVersion int) {
	var data struct {
		Requested *int
		Supported []int
	}
	_ = json.Unmarshal(request.response.Error.Data, &data) // a failure leaves the members nil
	if data.Requested == nil || *data.Requested != requestedVersion || len(data.Supported) == 0 {
		p.reportViolation(acprules.VersionNegotiation, request, "the error's data lacks the requested or the supported versions")
	} else if lowestVersion := slices.Min(data.Supported); lowestVersion <= requestedVersion {
		p.reportViolation(acprules.VersionNegotiation, request, "the agent supports v%d, and did not select it", lowestVersion)
	}
}

// requestVersion sends initialize with another protocolVersion on a new connection.
func (p *probe) requestVersion(version any) *call {
	p.openConnection()
	params := p.buildInitializeParams()
	params["protocolVersion"] = version
	return p.callMethod(methodInitialize, params)
}

func (s *suite) addHandshakeCases() {
	if s.Version == slices.Max(s.supportedVersions) {
		s.addCase(testCase{name: "initialize/future-version", rule: acprules.VersionNegotiation, run: func(p *probe) {
			const futureVersion = 999
			request := p.requireSuccess(p.rule, p.requestVersion(futureVersion))
			if selectedVersion, _ := acp.ProtocolVersionOf(request.response.Result); selectedVersion == futureVersion || selectedVersion < p.Version {
				p.reportViolation(p.rule, request, "the agent selected v%d, and not its highest version", selectedVersion)
			}
		}})
	}
	if s.Version == slices.Min(s.supportedVersions) {
		s.addCase(testCase{name: "initialize/version-zero", rule: acprules.VersionNegotiation, run: func(p *probe) {
			// The checker reports a result with a version other than 1.
			if request := p.requestVersion(0); request.hasErrorCode(acp.CodeUnsupportedVersion) {
				p.checkVersionError(request, 0)
			} else {
				p.requireSuccess(p.rule, request)
			}
		}})
	}
	s.addCase(testCase{name: "initialize/invalid-version", rule: acprules.RejectInvalidParams, run: func(p *probe) {
		p.checkRejection(p.requestVersion(object{}))
	}})
	s.addCase(testCase{name: "initialize/unknown-members", rule: acprules.UnknownMemberIgnored, run: func(p *probe) {
		p.openConnection()
		params := addUnknownMembers(p.buildInitializeParams(p.clientCapabilities...))
		for _, member := range params {
			if nestedObject, ok := member.(object); ok {
				nestedObject[unknownMember] = object{}
			}
		}
		p.requireSuccess(p.rule, p.callMethod(methodInitialize, params))
	}})
	// No version is negotiated yet, so the agent's highest version determines the level.
	if s.Version == slices.Max(s.supportedVersions) {
		s.addLocalCase(testCase{name: "initialize/early-request", rule: acprules.RejectBeforeInitialize, run: func(p *probe) {
			p.openConnection()
			p.expectRejection(methodNewSession, p.buildParams(methodNewSession, nil))
		}})
	}
	s.addCase(testCase{name: "initialize/after-request", rule: acprules.RejectLateInitialize, run: func(p *probe) {
		p.getIdleSession()
		p.isConnUnusable = p.expectRejection(methodInitialize, p.buildInitializeParams()).response.Error == nil
	}})
	if s.isV2() {
		s.addCase(testCase{name: "initialize/repeated", rule: acprules.RequestAccepted, run: func(p *probe) {
			p.openInitializedConnection()
			p.requireSuccess(p.rule, p.callMethod(methodInitialize, p.buildInitializeParams()))
		}})
	}
}

const unknownMember = "acpcheckUnknown"

func addUnknownMembers(params object) object {
	params[unknownMember], params["_meta"] = []any{1, nil}, object{"acpcheck.invalid/key": true}
	return params
}

// addLocalCase adds a case whose messages a network transport would reject itself.
func (s *suite) addLocalCase(c testCase) {
	if s.IsRemote {
		c.skipReason = "a network transport does not deliver the case's messages"
	}
	s.addCase(c)
}

func (s *suite) addJSONRPCCases() {
	for _, method := range [][2]string{{"extension", methodUnknown}, {"method", "acpcheck/unknown"}} {
		s.addCase(testCase{name: "jsonrpc/unknown-" + method[0], rule: acprules.RejectUnknownMethod, run: func(p *probe) {
			p.expectRejection(method[1], object{})
		}})
	}
	for _, id := range [][2]string{{"string", `"acpcheck-é"`}, {"numeric-string", `"7000"`}, {"zero", "0"}, {"negative", "-1"}, {"large", "9007199254740991"}} {
		s.addCase(testCase{name: "jsonrpc/id-" + id[0], rule: acprules.ResponseMatchesRequest, run: func(p *probe) {
			request := p.getConnection().prepareCall(acpjson.Raw(id[1]), methodUnknown, object{})
			p.conn.malformedLine = request // so that a response with an altered id ends the wait
			p.conn.sendLines(request.line)
			p.waitForResponse(request)
			p.conn.malformedLine = nil
		}})
	}
	s.addCase(testCase{name: "jsonrpc/pipelined-requests", rule: acprules.RequestAnswered, run: func(p *probe) {
		first, second := p.getConnection().prepareCall(nil, methodUnknown, object{}), p.conn.prepareCall(nil, methodUnknown, object{})
		p.conn.sendLines(first.line, second.line)
		p.waitForResponse(first)
		p.waitForResponse(second)
	}})
	s.addCase(testCase{name: "jsonrpc/large-message", rule: acprules.RequestAnswered, run: func(p *probe) {
		p.callMethod(methodUnknown, object{"text": strings.Repeat("é€🙂 ", 25_000)})
	}})
	for _, ignoredMessage := range [][2]string{
		{"unknown-notification", `{"jsonrpc":"2.0","method":"` + methodUnknown + `","params":{}}`},
		{"cancel-unknown-request", `{"jsonrpc":"2.0","method":"` + methodCancelRequest + `","params":{"requestId":"acpcheck-unknown"}}`},
		{"invalid-notification", `{"jsonrpc":"2.0","method":"` + methodCancel + `","params":{}}`},
		{"unknown-response", `{"jsonrpc":"2.0","id":"acpcheck-unknown","result":{}}`},
	} {
		// The checker reports any response to these messages.
		s.addLocalCase(testCase{name: "jsonrpc/" + ignoredMessage[0], rule: acprules.ResponseMatchesRequest, run: func(p *probe) {
			p.getConnection().sendLines(ignoredMessage[1])
			p.callMethod(methodUnknown, object{}) // this response follows any response to the earlier line
		}})
	}
	s.addMalformedLineCase("invalid-json", acprules.RejectInvalidJSON, `{"jsonrpc":"2.0","method":`)
	s.addMalformedLineCase("invalid-method", acprules.RejectInvalidEnvelope, `{"jsonrpc":"2.0","id":"acpcheck-invalid","method":5}`)
	s.addMalformedLineCase("missing-version", acprules.RejectInvalidEnvelope, `{"id":"acpcheck-invalid","method":"`+methodUnknown+`","params":{}}`)
	s.addMalformedLineCase("empty-batch", acprules.RejectInvalidEnvelope, `[]`)
	if s.isV2() {
		s.addMalformedLineCase("batch", acprules.RejectInvalidEnvelope, `[{"jsonrpc":"2.0","id":"acpcheck-invalid","method":"`+methodUnknown+`","params":{}}]`)
		s.addMalformedLineCase("null-id", acprules.RejectInvalidEnvelope, `{"jsonrpc":"2.0","id":null,"method":"`+methodUnknown+`","params":{}}`)
	}
}

func (s *suite) addMalformedLineCase(name string, rule *acprules.Rule, line string) {
	s.addLocalCase(testCase{name: "jsonrpc/" + name, rule: rule, run: func(p *probe) {
		request := &call{line: line}
		p.getConnection().malformedLine = request
		p.conn.sendLines(line)
		nextRequest := p.conn.startCall(methodUnknown, object{})
		p.waitOrReportViolation(acprules.RequestAnswered, request, "response to the next request", p.Timeout, nextRequest.isAnswered)
		if err := p.conn.waitUntil(gracePeriod, request.isAnswered); err == nil {
			p.checkRejection(request)
		} else if errors.Is(err, errTimeout) {
			p.reportViolation(rule, request, "expected error %d, got no response", rule.ErrorCode)
		} else {
			p.reportViolation(acprules.RequestAnswered, request, "the connection ended before the response: %v", err)
		}
		p.conn.malformedLine = nil
	}})
}
