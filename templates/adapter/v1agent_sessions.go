package adapter

import (
	"bytes"
	"path"
	"slices"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/convert"
)

type v1AgentSession struct {
	id acpv2.SessionID
	journal
	// cwd resolves relative paths. Unlike settings, it is set before a replay starts.
	cwd string

	parent   *v1AgentSession // of a subagent's session
	isActive bool            // the session is open in the client
	isClosed bool            // the client has closed it, and receives no more updates
	// isAttached is true if the session is open in the agent, with settings.
	isAttached bool
	settings   sessionSettings
	// isTransitioning is true during a resume, close or delete.
	isTransitioning bool
	replay          *replay

	turn *v1AgentTurn
	// hasPendingPrompt is true until the agent has responded to the v1 prompt, which can
	// be after the adapter has ended the turn.
	hasPendingPrompt bool
	queue            []*queuedPrompt
	idempotencyKeys  idempotencyKeys
	currentMessage   messageKey // the message that a chunk without an id continues

	config v1AgentConfig
}

// sessionSettings holds the params that opened a session.
type sessionSettings struct {
	cwd           acpv2.AbsolutePath
	directories   []acpv2.AbsolutePath
	otherSettings acpjson.Raw // the MCP servers and the system prompt
}

func (s sessionSettings) isEqual(other sessionSettings) bool {
	return s.cwd == other.cwd && slices.Equal(s.directories, other.directories) && bytes.Equal(s.otherSettings, other.otherSettings)
}

// decodeSettings reads the members that all requests that open a session have.
func decodeSettings(c *call) (sessionSettings, []acpv2.InitialSessionConfigOption) {
	request, _ := convert.Decode[acpv2.NewSessionRequest](new(convert.Report), c.params)
	otherSettings := acpv2.NewSessionRequest{MCPServers: append([]acpv2.MCPServer{}, request.MCPServers...), SystemPrompt: request.SystemPrompt}
	return sessionSettings{request.Cwd, request.AdditionalDirectories, encodeJSON(&otherSettings)}, request.ConfigOptions
}

func newV1AgentSession(id acpv2.SessionID) *v1AgentSession {
	return &v1AgentSession{id: id, journal: newJournal()}
}

func (s *v1AgentSession) isInUse() bool { return s.isActive || s.isTransitioning || s.hasPendingPrompt }

func (s *v1AgentSession) getCwd() string { return s.cwd }

// requireActiveSession returns nil, and fails c, if the client does not have the session open.
func (t *v1AgentTranslator) requireActiveSession(c *call, id acpv2.SessionID) *v1AgentSession {
	if s := t.sessions.byID[id]; s == nil || !s.isActive {
		c.sendError(acp.SessionNotFound(id))
		return nil
	}
	return t.sessions.getOrCreateSession(id)
}

func (t *v1AgentTranslator) handleNewSession(c *call, request *acpv2.NewSessionRequest) {
	servers := t.convertMCPServers(request.MCPServers)
	request.MCPServers = nil
	if params, ok := t.converter.NewSessionRequestToV1(*request); c.checkConversion(ok) {
		params.MCPServers = servers
		t.createSession(c, acpv1.MethodSessionNew, &params)
	}
}

// convertResumeRequest fails c if v1 cannot express request.
func (t *v1AgentTranslator) convertResumeRequest(c *call, request acpv2.ResumeSessionRequest) (acpv1.ResumeSessionRequest, bool) {
	servers := t.convertMCPServers(request.MCPServers)
	request.MCPServers = nil
	params, ok := t.converter.ResumeSessionRequestToV1(request)
	params.MCPServers = servers
	return params, c.checkConversion(ok)
}

// createSession sends a request whose result has the id of a new session.
func (t *v1AgentTranslator) createSession(c *call, method string, params acpjson.Encoder) {
	if !t.sessions.checkCapacity(c, "") {
		return
	}
	settings, initialOptions := decodeSettings(c)
	t.lastCwd = string(settings.cwd)
	t.agent.sendRequest(c, method, params, wrapSuccessHandler(c, func(result *acpv1.NewSessionResponse) {
		out, _ := t.converter.NewSessionResponseToV2(*result)
		s := t.sessions.getOrInsertSession(out.SessionID)
		s.isActive, s.isClosed, s.isAttached = true, false, true
		s.settings, s.cwd = settings, string(settings.cwd)
		s.isJournalComplete = method == acpv1.MethodSessionNew // a fork has earlier history
		out.UnknownMembers = s.config.storeSetupResult(out.ConfigOptions, result.Modes, out.UnknownMembers)
		t.applyInitialOptions(c, s, s.config.filterDerivedEntries(initialOptions), func() {
			out.ConfigOptions = s.config.listOptions()
			c.sendResult(&out)
		})
	}))
}

func (t *v1AgentTranslator) handleList(c *call, request *acpv2.ListSessionsRequest) {
	if t.agent.supportsMethod(acpv1.MethodSessionList) {
		t.forwardCall(c)
		return
	}
	if !c.checkConversion(true) {
		return
	}
	if request.Cursor != nil {
		c.sendError(acp.Errorf(acp.CodeInvalidParams, "invalid params: unknown cursor %.100q", *request.Cursor))
		return
	}
	var result acpv2.ListSessionsResponse
	for _, s := range t.sessions.listSessions() {
		if s.settings.cwd == "" || !t.canAttachSession(s) || request.Cwd != nil && *request.Cwd != s.settings.cwd {
			continue
		}
		info := acpv2.SessionInfo{SessionID: s.id, Cwd: s.settings.cwd, AdditionalDirectories: s.settings.directories}
		if stored := s.SessionInfo(); stored != nil {
			info.Title, info.UpdatedAt = convertEmptyToNil(stored.Title), convertEmptyToNil(stored.UpdatedAt)
		}
		result.Sessions = append(result.Sessions, info)
	}
	c.sendResult(&result)
}

func convertEmptyToNil(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

func (t *v1AgentTranslator) canAttachSession(s *v1AgentSession) bool {
	return s.isAttached || t.agent.supportsMethod(acpv1.MethodSessionResume) || t.agent.supportsMethod(acpv1.MethodSessionLoad)
}

// requireStableSession returns the session for a request that opens or closes it. If
// another such request is pending, it fails c and returns nil.
func (t *v1AgentTranslator) requireStableSession(c *call, id acpv2.SessionID) *v1AgentSession {
	if !t.sessions.checkCapacity(c, id) {
		return nil
	}
	s := t.sessions.getOrCreateSession(id)
	if s.isTransitioning {
		c.sendError(acp.Errorf(acp.CodeInvalidRequest, "session %.100q is being resumed or closed", id))
		return nil
	}
	return s
}

func (t *v1AgentTranslator) handleResume(c *call, request *acpv2.ResumeSessionRequest) {
	_, isFromStart := request.ReplayFrom.(*acpv2.ReplayFromStart)
	if request.ReplayFrom != nil && !isFromStart {
		t.converter.Refuse(convert.LossUnsupported, "ReplayFrom/"+truncateName(request.ReplayFrom.WireTag()))
	}
	params, ok := t.convertResumeRequest(c, *request)
	if !ok {
		return
	}
	s := t.requireStableSession(c, request.SessionID)
	if s == nil {
		return
	}
	r := &resumeOperation{v1AgentTranslator: t, call: c, session: s, isFromStart: isFromStart}
	r.settings, r.initialOptions = decodeSettings(c)
	s.cwd = string(request.Cwd)
	canResume := t.agent.supportsMethod(acpv1.MethodSessionResume) && !s.hasPendingPrompt
	canLoad := t.agent.supportsMethod(acpv1.MethodSessionLoad) && !s.hasPendingPrompt
	switch {
	case !t.canAttachSession(s):
		c.sendError(acp.SessionNotFound(s.id))
	case s.isActive && isFromStart && s.isJournalComplete && (s.settings.isEqual(r.settings) || !canResume && !canLoad):
		r.reattachSession(&params)
	case canLoad && (isFromStart || !canResume && !s.isActive):
		r.sendLoad(*request, params.MCPServers)
	case isFromStart && !s.isJournalComplete:
		c.sendError(t.reportReplayUnavailable())
	case canResume:
		r.sendResume(&params)
	case s.isAttached:
		r.reattachSession(&params)
	default:
		c.sendError(acp.Errorf(acp.CodeInvalidRequest, "session %.100q still has a pending prompt", s.id))
	}
}

// reattachSession reopens a session that is still open in the agent.
func (r *resumeOperation) reattachSession(params *acpv1.ResumeSessionRequest) {
	previousSettings := r.session.settings
	if r.session.cwd = string(previousSettings.cwd); path.Clean(string(previousSettings.cwd)) != path.Clean(string(r.settings.cwd)) {
		r.call.sendError(acp.Errorf(acp.CodeInvalidParams, "invalid params: cwd must be %q, since the agent cannot reopen the session", previousSettings.cwd))
		return
	}
	if !previousSettings.isEqual(r.settings) {
		if missingCapability, _ := r.agent.protocol.FilterByCapabilities(r.agent.initializePayload, params); missingCapability != "" {
			r.call.sendError(newInvalidParamsError(&acp.CapabilityError{Method: r.call.method, Capability: missingCapability}))
			return
		}
		r.converter.Lose(convert.LossSettingsKept, "ResumeSessionRequest")
	}
	r.settings, r.session.isTransitioning = previousSettings, true
	r.applyInitialOptions(r.call, r.session, r.initialOptions, func() { r.completeResume(new(acpv2.ResumeSessionResponse)) })
}

func (t *v1AgentTranslator) handleClose(c *call, request *acpv2.CloseSessionRequest) {
	params, _ := t.converter.CloseSessionRequestToV1(*request)
	t.closeSession(c, &params, c.sendRawResult)
}

// closeSession closes a session if it is active. It then calls onClosed, or fails c.
func (t *v1AgentTranslator) closeSession(c *call, params *acpv1.CloseSessionRequest, onClosed func(result acpjson.Raw)) {
	s := t.sessions.byID[acpv2.SessionID(params.SessionID)]
	if s == nil || !s.isActive && !s.isTransitioning {
		onClosed(nil)
		return
	}
	if t.requireStableSession(c, s.id) == nil {
		return
	}
	if s.turn != nil {
		// The agent's remaining updates are only recorded in the journal.
		t.handleCancel(nil, &acpv2.CancelSessionNotification{SessionID: s.id})
		t.endTurn(s, &acpv2.StateUpdateIdle{StopReason: new(acpv2.IdleStateUpdateCancelled)})
	}
	s.failQueuedPrompts(acp.ErrRequestCancelled)
	s.isActive, s.isClosed = false, true
	if !t.agent.supportsMethod(acpv1.MethodSessionClose) {
		onClosed(nil)
		return
	}
	s.isTransitioning = true
	t.agent.sendRequest(c, acpv1.MethodSessionClose, params, func(result acpjson.Raw, failure *acp.Error) {
		if s.isTransitioning = false; failure != nil && failure.Code != acp.CodeResourceNotFound {
			s.isActive, s.isClosed = true, false
			c.sendError(failure)
			return
		}
		s.isAttached = false
		onClosed(result)
	})
}
