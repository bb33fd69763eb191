package conformance

import (
	"maps"
	"slices"
	"strings"

	"github.com/acpgen/acpgen/templates/acp"
	"github.com/acpgen/acpgen/templates/acprules"
	"github.com/acpgen/acpgen/templates/internal/checker"
)

// isSessionLocal reports whether a method is known to change nothing outside the session
// that it names or creates.
func isSessionLocal(method string) bool {
	return slices.Contains([]string{
		methodAuthStatus, methodNewSession, methodLoad, methodResume, methodList, methodClose, methodDelete, methodSetTitle,
		methodOptions, methodSetMode, methodSetConfig, methodPrompt, methodCancelToolCall, methodCancelTerminal,
	}, method)
}

func isLogin(method string) bool  { return method == "authenticate" || method == "auth/login" }
func isLogout(method string) bool { return method == "logout" || method == "auth/logout" }

// changesAccount reports whether even an invalid request is unsafe, since an
// agent that does not validate it would change the user's login or providers.
func changesAccount(method string) bool {
	return isLogin(method) || isLogout(method) || strings.HasPrefix(method, "providers/")
}

const stateChangeSkipReason = "it can change state outside the suite's sessions"

// listAgentRequests returns the requests that agents handle, without initialize.
func (s *suite) listAgentRequests() (methods []*acp.Method) {
	for index, method := range s.Methods {
		if method.Side == acp.SideAgent && !method.Notification && method.Role != acp.RoleInitialize {
			methods = append(methods, &s.Methods[index])
		}
	}
	return methods
}

func countPrompts(method string) int {
	if method == methodPrompt {
		return 1
	}
	return 0
}

// addMethodCases derives, for each method of the schema, the cases for its absence or
// for its invalid params.
func (s *suite) addMethodCases() {
	for _, method := range s.listAgentRequests() {
		if changesAccount(method.Name) && !s.AllowStateChanges {
			continue // addStateChangingCases reports it as skipped
		}
		faults := s.listParamFaults(method)
		if !s.supportsMethod(method.Name) {
			s.addUnadvertisedCase(method, faults)
			continue
		}
		for _, fault := range faults {
			c := testCase{name: method.Name + "/" + fault.name, rule: acprules.RejectInvalidParams, promptCount: countPrompts(method.Name)}
			c.run = func(p *probe) { p.expectRejection(method.Name, fault.applyToParams(p.buildParams(method.Name, nil))) }
			s.addCase(c)
		}
	}
}

// paramFault makes params invalid: it replaces a member by value, or removes it for nil.
type paramFault struct {
	name, member string
	value        any
}

func (f paramFault) applyToParams(params object) object {
	if params[f.member] = f.value; f.value == nil {
		delete(params, f.member)
	}
	return params
}

// listParamFaults returns the faults in required members that no lenient decoder accepts.
func (s *suite) listParamFaults(method *acp.Method) (faults []paramFault) {
	params := s.getMinimalParams(method.Name)
	for _, member := range slices.Sorted(maps.Keys(params)) {
		if member == "type" {
			continue // a union's tag, whose absence or unknown value selects a variant
		}
		var wrongValue any = 5
		if _, isNumber := params[member].(float64); isNumber {
			wrongValue = "five"
		}
		for _, fault := range []paramFault{{"missing-" + member, member, nil}, {"invalid-" + member, member, wrongValue}} {
			if decodePayload(encodeJSON(fault.applyToParams(maps.Clone(params))), method.NewParams()) != nil {
				faults = append(faults, fault)
			}
		}
	}
	return faults
}

func (s *suite) addUnadvertisedCase(method *acp.Method, faults []paramFault) {
	c := testCase{name: method.Name + "/unadvertised", rule: acprules.RejectUnknownMethod, promptCount: countPrompts(method.Name)}
	maySendValid := isSessionLocal(method.Name) || s.AllowStateChanges
	if !maySendValid && faults == nil {
		c.skipReason = stateChangeSkipReason
	}
	c.run = func(p *probe) {
		members := object{}
		if _, isSessionScoped := p.getMinimalParams(method.Name)["sessionId"]; isSessionScoped {
			members["sessionId"] = generateUnknownID()
		} else if method.Name == methodList {
			members["cwd"] = p.WorkingDirectory
		}
		params := p.buildParams(method.Name, members)
		if !maySendValid {
			faults[0].applyToParams(params)
		}
		p.expectRejection(method.Name, params)
	}
	s.addCase(c)
}

// addCapabilityCases derives a case for each capability that gates a member or variant:
// it is accepted if advertised, and a variant is rejected if not.
func (s *suite) addCapabilityCases() {
	if !s.isV2() {
		// In v1 this transport needs no capability.
		stdio := sample{method: methodNewSession, selector: "mcpServers/stdio", params: `{"cwd":"","mcpServers":[{"name":"acpcheck","command":"","args":[],"env":[]}]}`}
		s.addMethodCase(testCase{name: "session/new/stdio-server", rule: acprules.RequestAccepted, run: func(p *probe) { p.checkAdvertisedSample(stdio) }}, methodNewSession)
	}
	isCovered := map[string]bool{}
	for _, sample := range s.samples {
		// The other methods that have these members need a session with a history.
		isUsable := sample.method == methodNewSession || sample.method == methodPrompt || sample.method == methodList
		if sample.capability == "" || !isUsable || isCovered[sample.capability] || !s.supportsMethod(sample.method) {
			continue
		}
		isCovered[sample.capability] = true
		c := testCase{name: "capability/" + sample.capability, rule: acprules.RequestAccepted, promptCount: countPrompts(sample.method)}
		switch {
		case s.hasCapability(s.handshake, sample.capability):
			c.run = func(p *probe) { p.checkAdvertisedSample(sample) }
		case !strings.Contains(sample.selector, "/") || !s.hasParentCapabilities(sample.capability):
			continue // an agent may ignore an unknown member
		default:
			if c.name, c.rule = c.name+"/unadvertised", acprules.RejectUnsupportedVariant; strings.HasPrefix(sample.selector, "systemPrompt") {
				c.rule = acprules.RejectSystemPrompt
			}
			c.run = func(p *probe) { p.expectRejection(sample.method, p.localizeSample(sample.parseParams())) }
		}
		s.addCase(c)
	}
}

func (s *suite) hasParentCapabilities(capability string) bool {
	return !slices.ContainsFunc(s.agentCapabilities, func(parent string) bool {
		return strings.HasPrefix(capability, parent+".") && !s.hasCapability(s.handshake, parent)
	})
}

func (p *probe) checkAdvertisedSample(sample sample) {
	params := sample.parseParams()
	if sample.method == methodPrompt {
		blocks, _ := p.localizeSample(object{"prompt": params["prompt"]})["prompt"].([]any)
		p.runTurn(p.createSession(), object{"prompt": append(blocks, newTextBlock(shortPrompt))})
		return
	}
	request := p.callMethod(sample.method, p.localizeSample(params))
	if request.response.Error != nil && strings.HasPrefix(sample.selector, "mcpServers") {
		p.skipCase("the suite has no MCP server, and the agent refused an unreachable one with error %d", request.response.Error.Code)
	}
	p.requireSuccess(p.rule, request)
}

// addStateChangingCases sends a valid request of each remaining method, with logout last.
func (s *suite) addStateChangingCases() {
	for _, isLogoutPass := range []bool{false, true} {
		for _, method := range s.listAgentRequests() {
			isSupported := s.supportsMethod(method.Name)
			if isSessionLocal(method.Name) || isLogout(method.Name) != isLogoutPass || !isSupported && (s.AllowStateChanges || !changesAccount(method.Name)) {
				continue
			}
			c := testCase{name: method.Name + "/valid", rule: acprules.RequestAccepted, run: func(p *probe) { p.checkStateChangingMethod(method) }}
			if !isSupported {
				c.name, c.rule = method.Name+"/unadvertised", acprules.RejectUnknownMethod
			}
			if !s.AllowStateChanges {
				c.skipReason = stateChangeSkipReason
			}
			s.addCase(c)
		}
	}
}

func (p *probe) checkStateChangingMethod(method *acp.Method) {
	members, isRequired := object{}, method.Capability != ""
	if isLogin(method.Name) || method.Name == "auth/logout" {
		index := slices.IndexFunc(p.authMethods, func(item checker.Item) bool { return item.Type == "" || item.Type == "agent" || isLogout(method.Name) })
		if isRequired = true; index < 0 {
			p.skipCase("the agent lists no authentication method for %s", method.Name)
		}
		if isLogin(method.Name) {
			members["methodId"] = p.authMethods[index].GetID()
		}
	}
	request := p.callMethod(method.Name, p.buildParams(method.Name, members))
	// Sample values may be invalid for the agent, so most errors are inconclusive.
	if failure := request.response.Error; failure != nil && (failure.Code != acp.CodeMethodNotFound || !isRequired) {
		p.skipCase("%s failed with error %d: %s", method.Name, failure.Code, failure.Message)
	}
	p.requireSuccess(p.rule, request)
}
