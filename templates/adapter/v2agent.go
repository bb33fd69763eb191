package adapter

import (
	"slices"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/convert"
)

// v2AgentTranslator translates between a v2 agent and a v1 client.
type v2AgentTranslator struct {
	*bridge
	sessions     sessionTable[*v2AgentSession]
	handlers     map[convert.Call]func(*call)
	envelope     envelope
	permissions  []*permissionRequest
	notification acpv1.SessionNotification // reused by sendUpdate
	// usesTerminalMeta is true if the client reads terminal output from _meta.
	usesTerminalMeta bool
	// renderedBytes counts the terminal output that was converted to text.
	renderedBytes int
}

func newV2AgentTranslator(b *bridge) *v2AgentTranslator {
	t := &v2AgentTranslator{bridge: b}
	t.sessions = newSessionTable(b, newV2AgentSession, t.evictState)
	toAgent, toClient := b.agent.newCallKey, b.client.newCallKey
	t.handlers = map[convert.Call]func(*call){
		toAgent(acpv1.MethodSessionNew, true):                wrapParamsHandler(t.handleNewSession),
		toAgent(acpv1.MethodSessionLoad, true):               wrapParamsHandler(t.handleLoad),
		toAgent(acpv1.MethodSessionResume, true):             wrapParamsHandler(t.handleResume),
		toAgent(acpv1.MethodSessionClose, true):              wrapParamsHandler(t.handleClose),
		toAgent(acpv1.MethodSessionDelete, true):             wrapParamsHandler(t.handleDelete),
		toAgent(acpv1.MethodSessionSetMode, true):            wrapParamsHandler(t.handleSetMode),
		toAgent(acpv1.MethodSessionSetConfigOption, true):    wrapParamsHandler(t.handleSetConfigOption),
		toAgent(acpv1.MethodSessionPrompt, true):             wrapParamsHandler(t.handlePrompt),
		toAgent(acpv1.MethodSessionCancel, false):            wrapParamsHandler(t.handleCancel),
		toClient(acpv2.MethodSessionUpdate, false):           wrapParamsHandler(t.handleUpdate),
		toClient(acpv2.MethodSessionRequestPermission, true): wrapParamsHandler(t.handlePermissionRequest),
		toClient(acpv2.MethodElicitationCreate, true):        t.handleElicitation,
		toAgent(methodFork, true):                            wrapParamsHandler(t.handleFork),
		toAgent(methodArchive, true):                         t.handleArchive,
		toAgent(methodStatus, true):                          t.handleStatus,
		toAgent(acpv1.MethodSessionOptions, true):            wrapParamsHandler(t.handleOptions),
	}
	return t
}

func (t *v2AgentTranslator) findHandler(c *call) func(*call) { return t.handlers[c.getKey()] }

func (t *v2AgentTranslator) convertInitializeRequest(params acpjson.Raw) (acpjson.Encoder, *acp.Error) {
	request, err := convert.Decode[acpv1.InitializeRequest](&t.converter.Report, params)
	if err != nil {
		return nil, newInvalidParamsError(err)
	}
	t.usesTerminalMeta = hasTerminalMetaCapability(request.ClientCapabilities)
	if t.opts.isAgentInProcess {
		t.advertiseClientResources(acp.Ensure(&request.ClientCapabilities))
	}
	out, _ := t.converter.InitializeRequestToV2(request)
	out.ProtocolVersion = acpv2.Version
	return &out, nil
}

// implicitAgentCapabilities lists the v1 capabilities that every v2 agent with sessions has.
var implicitAgentCapabilities = []acpv1.AgentCapability{
	acpv1.AgentCapLoadSession,
	acpv1.AgentCapSessionList,
	acpv1.AgentCapSessionResume,
	acpv1.AgentCapSessionClose,
}

func (t *v2AgentTranslator) convertInitializeResponse(data acpjson.Raw) (acpjson.Encoder, *acp.Error) {
	result, err := convert.Decode[acpv2.InitializeResponse](&t.converter.Report, data)
	if err != nil {
		return nil, newInvalidResultError(err)
	}
	session := acp.Ensure(&result.Capabilities).Session
	if session == nil {
		return nil, acp.Errorf(acp.CodeInternalError, "the agent does not advertise %s, which v1 requires", acpv2.AgentCapSession)
	}
	out, _ := t.converter.InitializeResponseToV1(result)
	out.ProtocolVersion = acpv1.Version
	prompt, _ := t.converter.PromptCapabilitiesToV1(*acp.Ensure(&session.Prompt))
	mcp, _ := t.converter.MCPCapabilitiesToV1(*acp.Ensure(&session.MCP))
	t.dropUnknownCapabilities("PromptCapabilities", prompt.UnknownMembers)
	t.dropUnknownCapabilities("McpCapabilities", mcp.UnknownMembers)
	mcp.SSE, mcp.UnknownMembers, prompt.UnknownMembers = new(false), nil, nil
	capabilities := acp.Ensure(&out.AgentCapabilities)
	capabilities.PromptCapabilities, capabilities.MCPCapabilities = &prompt, &mcp
	for _, capability := range implicitAgentCapabilities {
		t.client.protocol.Advertise(&out, string(capability))
	}
	if len(result.AuthMethods) > 0 {
		t.client.protocol.Advertise(&out, string(acpv1.AgentCapAuthLogout))
	}
	t.addLoginEnv(out.AuthMethods)
	t.client.filterPayload(&out)
	return &out, nil
}

func (t *v2AgentTranslator) hasQueuedPrompts() bool {
	return slices.ContainsFunc(t.sessions.listSessions(), func(s *v2AgentSession) bool { return len(s.queue) > 0 })
}

func (t *v2AgentTranslator) failOpenTurns(failure *acp.Error) {
	for _, s := range t.sessions.listSessions() {
		queue := s.queue
		s.queue = nil
		t.flushToolCalls(s)
		if s.turn != nil {
			t.endTurn(s, nil, failure)
		}
		for _, turn := range queue {
			turn.call.sendError(failure)
		}
	}
}
