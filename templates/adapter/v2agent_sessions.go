package adapter

import (
	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
)

type v2AgentSession struct {
	id acpv2.SessionID
	clientView
	// isOpen is true from the result that opens the session until it is closed.
	isOpen bool
	cwd    string

	parent   *v2AgentSession
	children []*v2AgentSession
	idPrefix string // see getClientID
	// isBufferingReplay is true while history is stored, to be sent in its final form.
	isBufferingReplay bool

	turn  *v2AgentTurn
	queue []*v2AgentTurn
	// echoMessageID is the id of the last prompt, which the client displays without an echo.
	echoMessageID acpv2.MessageID
	mode          acpv1.SessionModeID // the last mode that the client received
}

// clientView is the state of a session and what the client has received of it.
type clientView struct {
	sessionState
	messages       map[messageKey]*sentMessage
	currentMessage messageKey // the message of the last chunk
	content        toolContent
	evictedCalls   map[acpv2.ToolCallID]*evictedCall
	terminals      map[acpv2.TerminalID]*terminalView
	// displayedPlanID is for a client that supports a single plan.
	displayedPlanID *acpv2.PlanID
}

func newClientView() clientView { return clientView{sessionState: newSessionState()} }

func newV2AgentSession(id acpv2.SessionID) *v2AgentSession {
	return &v2AgentSession{id: id, clientView: newClientView()}
}

func (s *v2AgentSession) isInUse() bool {
	return s.isOpen || s.turn != nil || len(s.queue) > 0 || s.isBufferingReplay || s.parent != nil && s.parent.isInUse()
}

func (s *v2AgentSession) getCwd() string { return s.getRoot().cwd }

// sessionSetup holds the params of a session setup request that its result handler reads.
type sessionSetup struct {
	cwd            string
	initialOptions []acpv2.InitialSessionConfigOption
	// warnings are sent as notices after the result.
	warnings []string
}

// newSessionSetup also resolves the relative URIs of the current message against cwd.
func (t *v2AgentTranslator) newSessionSetup(cwd string) *sessionSetup {
	t.steps.cwd = cwd
	return &sessionSetup{cwd: cwd}
}

func (t *v2AgentTranslator) handleNewSession(c *call, request *acpv1.NewSessionRequest) {
	setup := t.newSessionSetup(request.Cwd)
	servers := t.convertMCPServers(request.MCPServers, setup)
	request.MCPServers = nil
	if params, ok := t.converter.NewSessionRequestToV2(*request); c.checkConversion(ok) {
		params.MCPServers, setup.initialOptions = servers, params.ConfigOptions
		t.createSession(c, acpv2.MethodSessionNew, &params, setup)
	}
}

// createSession sends a request whose result has the id of a new session.
func (t *v2AgentTranslator) createSession(c *call, method string, params acpjson.Encoder, setup *sessionSetup) {
	t.agent.sendRequest(c, method, params, wrapSuccessHandler(c, func(result *acpv2.NewSessionResponse) {
		t.openSession(c, result.SessionID, setup, result.ConfigOptions, result.AvailableCommands, func(options []acpv2.SessionConfigOption, modes *acpv1.SessionModeState) acpjson.Encoder {
			result.ConfigOptions = options
			out, _ := t.converter.NewSessionResponseToV1(*result)
			out.Modes = modes
			return &out
		})
	}))
}

// openSession handles the options and commands of a result that opens a session, and
// responds to c with the result of buildResult.
func (t *v2AgentTranslator) openSession(
	c *call, id acpv2.SessionID, setup *sessionSetup, options []acpv2.SessionConfigOption, commands []acpv2.AvailableCommand,
	buildResult func([]acpv2.SessionConfigOption, *acpv1.SessionModeState) acpjson.Encoder,
) {
	s := t.sessions.getOrInsertSession(id)
	s.isOpen, s.cwd = true, setup.cwd
	if options != nil {
		t.storeOptions(s, options)
	}
	t.applyBooleanOptions(c, s, setup.initialOptions, func() {
		modes := deriveModes(s.ConfigOptions())
		if modes != nil {
			s.mode = modes.CurrentModeID
		}
		c.sendResult(buildResult(t.convertBooleanOptions(s.ConfigOptions()), modes))
		if commands != nil {
			t.translateUpdate(s, &acpv2.SessionUpdateAvailableCommandsUpdate{AvailableCommands: commands})
		}
		for _, warning := range setup.warnings {
			t.translateUpdate(s, &acpv2.SessionUpdateNotice{Severity: acpv2.NoticeSeverityWarning, Title: warning})
		}
	})
}

// convertResumeRequest fails c if v2 cannot express request.
func (t *v2AgentTranslator) convertResumeRequest(c *call, request acpv1.ResumeSessionRequest) (acpv2.ResumeSessionRequest, *sessionSetup, bool) {
	setup := t.newSessionSetup(request.Cwd)
	servers := t.convertMCPServers(request.MCPServers, setup)
	request.MCPServers = nil
	params, ok := t.converter.ResumeSessionRequestToV2(request)
	params.MCPServers, setup.initialOptions = servers, params.ConfigOptions
	return params, setup, c.checkConversion(ok)
}

func (t *v2AgentTranslator) handleResume(c *call, request *acpv1.ResumeSessionRequest) {
	params, setup, ok := t.convertResumeRequest(c, *request)
	if !ok {
		return
	}
	t.agent.sendRequest(c, acpv2.MethodSessionResume, &params, wrapSuccessHandler(c, func(result *acpv2.ResumeSessionResponse) {
		t.openSession(c, params.SessionID, setup, result.ConfigOptions, result.AvailableCommands, func(options []acpv2.SessionConfigOption, modes *acpv1.SessionModeState) acpjson.Encoder {
			result.ConfigOptions = options
			out, _ := t.converter.ResumeSessionResponseToV1(*result)
			out.Modes = modes
			return &out
		})
	}))
}

func (t *v2AgentTranslator) handleClose(c *call, request *acpv1.CloseSessionRequest) {
	params, _ := t.converter.CloseSessionRequestToV2(*request)
	t.endSession(c, acpv2.MethodSessionClose, &params, params.SessionID)
}

// endSession sends a request that cancels a session's work and closes it.
func (t *v2AgentTranslator) endSession(c *call, method string, params acpjson.Encoder, id acpv2.SessionID) {
	if rejection := t.agent.checkCapabilities(method, params); rejection != nil {
		c.sendError(rejection)
		return
	}
	if s := t.sessions.byID[id]; s != nil {
		s.cancelQueue()
	}
	t.agent.sendRequest(c, method, params, func(result acpjson.Raw, failure *acp.Error) {
		if failure == nil || failure.Code == acp.CodeResourceNotFound {
			failure = nil
			// v2 closes an unknown session successfully, and v1 reports it.
			if s := t.sessions.byID[id]; method == acpv2.MethodSessionClose && (s == nil || !s.isOpen && s.echoMessageID == "") {
				failure = acp.SessionNotFound(id)
			}
			t.releaseSession(id)
		}
		c.sendResponse(result, failure)
	})
}

// releaseSession ends the turns of a session that the agent has closed, and removes it.
func (t *v2AgentTranslator) releaseSession(id acpv2.SessionID) {
	s := t.sessions.byID[id]
	if s == nil {
		return
	}
	s.cancelQueue()
	if t.flushToolCalls(s); s.turn != nil {
		t.endTurn(s, newCancelledResponse(), nil)
	}
	s.isOpen = false
	t.sessions.removeSession(id)
	for _, child := range s.children {
		t.releaseSession(child.id)
	}
}

// removeUnusedSession removes a session that a failed request has inserted.
func (t *v2AgentTranslator) removeUnusedSession(s *v2AgentSession) {
	if !s.isInUse() {
		t.releaseSession(s.id)
	}
}
