package conformance

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/acpgen/acpgen/templates/acp"
	"github.com/acpgen/acpgen/templates/acpcodec"
	"github.com/acpgen/acpgen/templates/acprules"
	"github.com/acpgen/acpgen/templates/internal/checker"
)

func (s *suite) addSessionCases() {
	s.addMethodCase(testCase{name: "session/new/valid", rule: acprules.RequestAccepted, run: func(p *probe) {
		p.callWithValidParams(methodNewSession, nil)
	}}, methodNewSession)
	s.addMethodCase(testCase{name: "session/new/distinct-ids", rule: acprules.SessionIDUnique, run: func(p *probe) {
		p.createSession()
		p.createSession()
	}}, methodNewSession)
	s.addMethodCase(testCase{name: "session/new/unknown-members", rule: acprules.UnknownMemberIgnored, run: func(p *probe) {
		p.getIdleSession()
		p.requireSuccess(p.rule, p.callMethod(methodNewSession, addUnknownMembers(p.buildParams(methodNewSession, nil))))
	}}, methodNewSession)
	s.addMethodCase(testCase{name: "session/cancel/idle", rule: acprules.RequestAnswered, run: func(p *probe) {
		session := p.createSession()
		p.conn.sendCancel(session.id)
		p.createSession()
	}}, methodNewSession)
	s.addMethodCase(testCase{name: "session/close/valid", rule: acprules.RequestAccepted, run: func(p *probe) {
		p.callWithValidParams(methodClose, object{"sessionId": p.createSession().id})
	}}, methodClose)
	s.addMethodCase(testCase{name: "session/close/then-prompt", rule: acprules.RejectUnknownSession, promptCount: 1, run: func(p *probe) {
		members := object{"sessionId": p.createSession().id}
		p.callWithValidParams(methodClose, members)
		p.expectRejection(methodPrompt, p.buildParams(methodPrompt, members))
	}}, methodClose)
	for _, method := range []string{methodClose, methodDelete} {
		if method == methodDelete || s.isV2() {
			s.addMethodCase(testCase{name: method + "/unknown-session", rule: acprules.UnknownSessionRemoval, run: func(p *probe) {
				p.requireSuccess(p.rule, p.callMethod(method, object{"sessionId": generateUnknownID()}))
			}}, method)
		}
	}
	s.addMethodCase(testCase{name: "session/list/valid", rule: acprules.ListFiltered, run: func(p *probe) {
		p.createSession()
		p.listSessions(p.WorkingDirectory)
		p.listSessions(p.getPath("missing"))
	}}, methodList)
	s.addMethodCase(testCase{name: "session/list/invalid-cursor", rule: acprules.RejectInvalidParams, run: func(p *probe) {
		p.expectRejection(methodList, object{"cwd": p.WorkingDirectory, "cursor": "acpcheck invalid cursor"})
	}}, methodList)
	s.addMethodCase(testCase{name: "session/delete/valid", rule: acprules.ListFiltered, run: checkDelete}, methodDelete)
	for _, method := range []string{methodSetTitle, methodOptions} {
		s.addMethodCase(testCase{name: method + "/valid", rule: acprules.RequestAccepted, run: func(p *probe) { p.callWithValidParams(method, nil) }}, method)
	}
	s.addMethodCase(testCase{name: "auth/status/valid", rule: acprules.AuthStatusAvailable, run: func(p *probe) {
		p.callWithValidParams(methodAuthStatus, nil)
	}}, methodAuthStatus)
}

// listSessions returns the first page for a directory, and checks the filter.
func (p *probe) listSessions(directory string) *call {
	request := p.callWithValidParams(methodList, object{"cwd": directory})
	for _, session := range request.result.Sessions {
		if filepath.Clean(session.Cwd) != filepath.Clean(directory) {
			// The response is not shown, since it describes the user's other sessions.
			p.reportMessage(acprules.ListFiltered, request, "", "the result has a session with another cwd")
		}
	}
	return request
}

func checkDelete(p *probe) {
	session := p.createSession()
	if p.supportsMethod(methodClose) {
		p.callWithValidParams(methodClose, object{"sessionId": session.id})
	}
	request := p.callMethod(methodDelete, object{"sessionId": session.id})
	if request.hasErrorCode(acp.CodeResourceNotFound) {
		p.skipCase("the agent does not store a session without prompts")
	}
	if p.requireSuccess(acprules.RequestAccepted, request); p.supportsMethod(methodList) {
		list := p.listSessions(p.WorkingDirectory)
		if slices.ContainsFunc(list.result.Sessions, func(item checker.Item) bool { return item.SessionID == session.id }) {
			p.reportViolation(p.rule, list, "the result has the deleted session %q", session.id)
		}
	}
}

func (s *suite) addReplayCases() {
	s.addMethodCase(testCase{name: "session/load/replay", rule: acprules.ReplayHistory, promptCount: 1, run: func(p *probe) {
		session, _ := p.createSessionWithHistory()
		hasAgentMessages := session.agentMessageCount > 0
		request := p.reopenSession(session, methodLoad, object{})
		if session.messageCount == session.agentMessageCount {
			p.reportViolation(p.rule, request, "no update replayed the user's message before the response")
		} else if hasAgentMessages && session.agentMessageCount == 0 {
			p.reportViolation(p.rule, request, "no update replayed the agent's message before the response")
		}
	}}, methodLoad)
	s.addMethodCase(testCase{name: "session/resume/no-replay", rule: acprules.ResumeWithoutReplay, promptCount: 1, run: func(p *probe) {
		session, _ := p.createSessionWithHistory()
		if request := p.reopenSession(session, methodResume, object{}); session.messageCount > 0 {
			p.reportMessage(p.rule, request, session.lastMessageLine, "the agent sent %s", formatCount(session.messageCount, "message update"))
		}
	}}, methodResume)
	if s.isV2() {
		s.addMethodCase(testCase{name: "session/resume/replay", rule: acprules.ReplayHistory, promptCount: 1, run: func(p *probe) {
			session, prompt := p.createSessionWithHistory()
			request := p.reopenSession(session, methodResume, object{"replayFrom": object{"type": "start"}})
			if _, isReplayed := session.userMessageIDs.Get(prompt.result.MessageID); session.messageCount == 0 {
				p.skipCase("the agent replayed no message, and need not retain any")
			} else if !isReplayed && session.messageCount > session.agentMessageCount {
				p.reportMessage(p.rule, request, session.lastMessageLine, "no replayed user message has the messageId %q", prompt.result.MessageID)
			}
		}}, methodResume)
	}
}

func (p *probe) createSessionWithHistory() (*sessionLog, *call) {
	session := p.createSession()
	return session, p.runTurn(session, nil)
}

// reopenSession loads or resumes a session, after closing it if possible. The session's
// log then describes only the replay.
func (p *probe) reopenSession(session *sessionLog, method string, members object) *call {
	members["sessionId"] = session.id
	if p.supportsMethod(methodClose) {
		p.callWithValidParams(methodClose, object{"sessionId": session.id})
	}
	*session = sessionLog{id: session.id, isClosed: session.isClosed}
	request := p.callMethod(method, p.buildParams(method, members))
	if request.hasErrorCode(acp.CodeResourceNotFound) && session.isClosed {
		p.skipCase("the agent does not retain a closed session")
	}
	return p.requireSuccess(acprules.RequestAccepted, request)
}

func (s *suite) addConfigCases() {
	s.addMethodCase(testCase{name: methodSetConfig + "/valid", rule: acprules.ConfigApplied, run: checkSetConfig}, methodSetConfig)
	type fault struct {
		name    string
		rule    *acprules.Rule
		members object
	}
	faults := []fault{
		{"unknown-option", acprules.RejectConfigValue, object{"configId": "acpcheck-unknown"}},
		{"unknown-value", acprules.RejectConfigValue, object{"value": "acpcheck-unknown"}},
	}
	if s.isV2() {
		faults = append(faults,
			fault{"mismatched-type", acprules.RejectConfigValue, object{"type": "boolean", "value": true}},
			fault{"unknown-type", acprules.RejectUnsupportedVariant, object{"type": "_acpcheck"}})
	}
	for _, f := range faults {
		s.addMethodCase(testCase{name: methodSetConfig + "/" + f.name, rule: f.rule, run: func(p *probe) {
			session, option := p.findSelectOption()
			params := p.buildConfigParams(session, option, getCurrentValue(option))
			maps.Copy(params, f.members)
			if p.expectRejection(methodSetConfig, params).response.Error == nil {
				p.callMethod(methodSetConfig, p.buildConfigParams(session, option, getCurrentValue(option)))
			}
		}}, methodSetConfig)
	}
	s.addMethodCase(testCase{name: methodSetMode + "/valid", rule: acprules.RequestAccepted, run: func(p *probe) {
		p.callWithValidParams(methodSetMode, object{"modeId": p.getCurrentMode()})
	}}, methodSetMode)
	s.addMethodCase(testCase{name: methodSetMode + "/unknown-mode", rule: acprules.RejectConfigValue, run: func(p *probe) {
		p.getCurrentMode()
		p.expectRejection(methodSetMode, p.buildParams(methodSetMode, nil))
	}}, methodSetMode)
}

func (p *probe) getCurrentMode() string {
	mode := p.getIdleSession().creation.result.Modes.CurrentModeID
	if mode == "" {
		p.skipCase("the session has no modes")
	}
	return mode
}

func (p *probe) findSelectOption() (*sessionLog, checker.Item) {
	session := p.getIdleSession()
	options := session.creation.result.ConfigOptions
	index := slices.IndexFunc(options, func(option checker.Item) bool { return option.Type == "select" })
	if index < 0 {
		p.skipCase("the session has no config option of type select")
	}
	return session, options[index]
}

func getCurrentValue(option checker.Item) string {
	return string(acpcodec.Unquote(option.CurrentValue))
}

func (p *probe) buildConfigParams(session *sessionLog, option checker.Item, value string) object {
	params := object{"sessionId": session.id, "configId": option.GetID(), "value": value}
	if p.isV2() {
		params["type"] = "id"
	}
	return params
}

// checkSetConfig selects another value and then restores the original. The session gets
// no prompt in between, so a mode that skips permission requests has no effect.
func checkSetConfig(p *probe) {
	session, option := p.findSelectOption()
	originalValue := getCurrentValue(option)
	otherValues := slices.DeleteFunc(option.ListValues(), func(value string) bool { return value == originalValue })
	p.conn.idleSession = nil
	for _, value := range append(otherValues[:min(len(otherValues), 1)], originalValue) {
		request := p.callMethod(methodSetConfig, p.buildConfigParams(session, option, value))
		if value != originalValue && request.response.Error != nil && !request.hasErrorCode(acp.CodeMethodNotFound) {
			continue // a listed value may be unavailable to this user
		}
		p.requireSuccess(acprules.RequestAccepted, request)
		isApplied := func(item checker.Item) bool { return item.GetID() == option.GetID() && getCurrentValue(item) == value }
		if !slices.ContainsFunc(request.result.ConfigOptions, isApplied) {
			p.reportViolation(p.rule, request, "the result does not have the option %q with the value %q", option.GetID(), value)
		}
	}
}
