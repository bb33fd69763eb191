package conformance

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"runtime"
	"strings"
	"time"
	"uuid"

	"github.com/acpgen/acpgen/templates/acp"
	"github.com/acpgen/acpgen/templates/acprules"
	"github.com/acpgen/acpgen/templates/internal/checker"
)

// probe is the context of one running case. As with testing.T, a step that cannot
// continue ends the case's goroutine.
type probe struct {
	*suite
	rule   *acprules.Rule
	result *Result
	// conn is the connection that the case uses, or nil before its first message.
	conn *agentConnection
	// isConnUnusable is true if conn is in an unknown state, so that no later case may use it.
	isConnUnusable bool
}

func (p *probe) runScenario(scenario func(*probe)) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		scenario(p)
	}()
	<-done
	if p.conn == nil {
		return
	}
	p.conn.reportDeferredFindings()
	if p.conn != p.shared || p.isConnUnusable || p.conn.err != nil || p.ctx.Err() != nil {
		p.conn.shutDownConnection()
	} else {
		p.conn.removeSessions(p.conn.idleSession)
	}
}

// skipCase ends the case as skipped.
func (p *probe) skipCase(format string, args ...any) {
	p.result.SkipReason = fmt.Sprintf(format, args...)
	runtime.Goexit()
}

// reportViolation adds a finding on request and its response, unless the checker has
// already reported the rule.
func (p *probe) reportViolation(rule *acprules.Rule, request *call, format string, args ...any) {
	p.reportMessage(rule, request, request.responseLine, format, args...)
}

// reportMessage is reportViolation for an offending line other than the response.
func (p *probe) reportMessage(rule *acprules.Rule, request *call, line, format string, args ...any) {
	if !p.result.hasFinding(rule) {
		p.result.addFinding(convertFinding(checker.Finding{
			Rule: rule, Version: p.Version, Reason: fmt.Sprintf(format, args...),
			From: acp.SideAgent, Line: line, RequestLine: request.line,
		}))
	}
}

// openConnection opens a dedicated, uninitialized connection for the case.
func (p *probe) openConnection() {
	transport, err := p.dial(p.ctx)
	if err != nil {
		p.err = err
		runtime.Goexit()
	}
	p.conn = newAgentConnection(p.suite, transport, p.result)
}

func (p *probe) buildInitializeParams(capabilities ...string) object {
	return p.buildHandshake(p.findAgentRequest(methodInitialize).NewParams(), "clientInfo", "acpcheck", capabilities)
}

// openInitializedConnection is openConnection for a client with the given capabilities.
func (p *probe) openInitializedConnection(capabilities ...string) {
	p.openConnection()
	request := p.callMethod(methodInitialize, p.buildInitializeParams(capabilities...))
	if p.requireSuccess(acprules.VersionNegotiation, request); p.conn.checker.GetVersion() != p.Version {
		p.reportViolation(acprules.VersionNegotiation, request, "the agent selected v%d on an earlier connection, and not on this one", p.Version)
		runtime.Goexit()
	}
}

// getConnection returns the case's connection. By default that is the shared one, whose
// client has no optional capability.
func (p *probe) getConnection() *agentConnection {
	switch {
	case p.conn != nil:
	case p.shared == nil:
		p.openInitializedConnection()
		p.shared = p.conn
	default:
		p.conn = p.shared
		p.conn.result = p.result
	}
	return p.conn
}

// waitOrReportViolation waits until isDone returns true. Otherwise it ends the case: after a
// timeout with a violation of rule, which states that awaited did not arrive.
func (p *probe) waitOrReportViolation(rule *acprules.Rule, request *call, awaited string, timeout time.Duration, isDone func() bool) {
	err := p.conn.waitUntil(timeout, isDone)
	if err == nil {
		return
	}
	if p.isConnUnusable = true; errors.Is(err, errTimeout) {
		p.timeoutCount++
		p.reportViolation(rule, request, "no %s within %v", awaited, timeout)
	} else {
		p.exitErr = cmp.Or(p.exitErr, err)
		p.reportViolation(acprules.RequestAnswered, request, "the connection ended before the %s: %v", awaited, err)
	}
	runtime.Goexit()
}

// waitForResponse skips the case if the agent requires authentication.
func (p *probe) waitForResponse(request *call) *call {
	timeout := p.Timeout
	if request.method == methodPrompt {
		timeout = p.TurnTimeout
	}
	p.waitOrReportViolation(acprules.RequestAnswered, request, "response", timeout, request.isAnswered)
	if request.hasErrorCode(acp.CodeAuthRequired) {
		p.skipCase("%s requires authentication", request.method)
	}
	return request
}

func (p *probe) callMethod(method string, params object) *call {
	return p.waitForResponse(p.getConnection().startCall(method, params))
}

// requireSuccess ends the case with a violation of rule if the response is an error.
func (p *probe) requireSuccess(rule *acprules.Rule, request *call) *call {
	if failure := request.response.Error; failure != nil {
		p.reportViolation(rule, request, "expected a result, got error %d", failure.Code)
		runtime.Goexit()
	}
	return request
}

// callWithValidParams sends the minimal params of a method, with members added, and requires a result.
func (p *probe) callWithValidParams(method string, members object) *call {
	return p.requireSuccess(acprules.RequestAccepted, p.callMethod(method, p.buildParams(method, members)))
}

// expectRejection sends a request, and checks that it gets the error of the case's rule.
func (p *probe) expectRejection(method string, params object) *call {
	request := p.callMethod(method, params)
	// Without a capability, only the agent's response shows whether it implements the method.
	if m := p.findAgentRequest(method); m != nil && m.Capability == "" && m.Role == "" && request.hasErrorCode(acp.CodeMethodNotFound) {
		p.skipCase("the agent does not implement %s", method)
	}
	if p.checkRejection(request); request.response.Error == nil && request.sessionID != "" && p.conn.idleSession != nil {
		// The request may have started a turn or closed the session.
		p.conn.sendCancel(p.conn.idleSession.id)
		p.conn.idleSession = nil
	}
	return request
}

func (p *probe) checkRejection(request *call) {
	if reason := checker.CheckRejection(p.rule, request.response, request.sessionID); reason != "" {
		p.reportViolation(p.rule, request, "%s", reason)
	}
}

// createSession skips the case if session/new fails. The case session/new/valid reports that failure.
func (p *probe) createSession() *sessionLog {
	if !p.supportsMethod(methodNewSession) {
		p.skipCase("the agent does not advertise sessions")
	}
	request := p.callMethod(methodNewSession, p.buildParams(methodNewSession, nil))
	session := p.conn.sessions[request.result.SessionID]
	if session == nil {
		p.skipCase("session/new returned no session")
	}
	return session
}

// getIdleSession returns a session that has had no prompt.
func (p *probe) getIdleSession() *sessionLog {
	if p.getConnection().idleSession == nil {
		p.conn.idleSession = p.createSession()
	}
	return p.conn.idleSession
}

// generateUnknownID returns a random UUID, since some agents reject another format as invalid params.
func generateUnknownID() string { return uuid.New().String() }

// buildParams returns the minimal params of a method, with members added.
func (p *probe) buildParams(method string, members object) object {
	params := p.getMinimalParams(method)
	if params == nil {
		p.skipCase("no valid params of %s can be derived from the schema", method)
	}
	maps.DeleteFunc(params, func(name string, _ any) bool { _, isReplaced := members[name]; return isReplaced })
	maps.Copy(p.localizeSample(params), members)
	return params
}

// unreachableURL has port 0, so that an agent's connection attempt always fails.
const unreachableURL = "http://127.0.0.1:0/"

// localizeSample makes params refer only to the suite's own session and directory.
func (p *probe) localizeSample(params object) object {
	replaceStrings(params, func(parent object, member, text string) string {
		switch member {
		case "sessionId":
			return p.getIdleSession().id
		case "cwd", "additionalDirectories":
			return p.WorkingDirectory
		case "path":
			return p.getPath(sampleFileName)
		case "command":
			return p.getPath("missing-mcp-server")
		case "uri":
			return p.getFileURI()
		case "url", "baseUrl":
			return unreachableURL
		case "configId", "modeId", "toolCallId", "terminalId", "providerId":
			return "acpcheck-unknown"
		case "text":
			return shortPrompt
		case "data":
			return getSampleMedia(parent, text)
		}
		return text
	})
	return params
}

func (p *probe) getPath(name string) string { return filepath.Join(p.WorkingDirectory, name) }

func (p *probe) getFileURI() string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(p.getPath(sampleFileName)), "/")}).String()
}

// getRelativeDirectory returns a relative path that, for a child process, is the working
// directory. An agent that accepts the path therefore still uses WorkingDirectory.
func (p *probe) getRelativeDirectory() string {
	currentDirectory, _ := filepath.Abs(".") // Rel fails on the empty result of an error
	if relativePath, err := filepath.Rel(currentDirectory, p.WorkingDirectory); err == nil && !p.IsRemote {
		return relativePath
	}
	return "acpcheck-relative"
}
