package adapter

import (
	"slices"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/convert"
)

// v1AgentTranslator translates between a v1 agent and a v2 client.
type v1AgentTranslator struct {
	*bridge
	sessions sessionTable[*v1AgentSession]
	handlers map[convert.Call]func(*call)
	// lastCwd is the cwd of the latest request that creates a session.
	lastCwd      string
	envelope     envelope
	userRequests []*userRequest
	notification acpv2.UpdateSessionNotification // reused by sendUpdate
}

func newV1AgentTranslator(b *bridge) *v1AgentTranslator {
	t := &v1AgentTranslator{bridge: b}
	t.sessions = newSessionTable(b, newV1AgentSession, t.evictState)
	toAgent, toClient := b.agent.newCallKey, b.client.newCallKey
	t.handlers = map[convert.Call]func(*call){
		toAgent(acpv2.MethodAuthLogout, true):                t.handleLogout,
		toAgent(acpv2.MethodSessionNew, true):                wrapParamsHandler(t.handleNewSession),
		toAgent(acpv2.MethodSessionResume, true):             wrapParamsHandler(t.handleResume),
		toAgent(acpv2.MethodSessionList, true):               wrapParamsHandler(t.handleList),
		toAgent(acpv2.MethodSessionClose, true):              wrapParamsHandler(t.handleClose),
		toAgent(acpv2.MethodSessionDelete, true):             wrapParamsHandler(t.handleDelete),
		toAgent(acpv2.MethodSessionSetConfigOption, true):    wrapParamsHandler(t.handleSetConfigOption),
		toAgent(acpv2.MethodSessionPrompt, true):             wrapParamsHandler(t.handlePrompt),
		toAgent(acpv2.MethodSessionCancel, false):            wrapParamsHandler(t.handleCancel),
		toAgent(acpv2.MethodToolCallCancel, true):            t.rejectItemCancellation,
		toAgent(acpv2.MethodTerminalCancel, true):            t.rejectItemCancellation,
		toClient(acpv1.MethodSessionUpdate, false):           wrapParamsHandler(t.handleUpdate),
		toClient(acpv1.MethodSessionRequestPermission, true): wrapParamsHandler(t.handlePermissionRequest),
		toClient(acpv1.MethodElicitationCreate, true):        t.handleElicitation,
		toAgent(methodFork, true):                            wrapParamsHandler(t.handleFork),
		toAgent(acpv2.MethodSessionOptions, true):            wrapParamsHandler(t.handleOptions),
		toAgent(methodArchive, true):                         t.handleArchive,
	}
	return t
}

func (t *v1AgentTranslator) findHandler(c *call) func(*call) { return t.handlers[c.getKey()] }

// implicitClientCapabilities lists the v1 capabilities for updates that every v2 client accepts.
var implicitClientCapabilities = []acpv1.ClientCapability{
	acpv1.ClientCapPlan,
	acpv1.ClientCapSubagents,
	acpv1.ClientCapSessionNotices,
	acpv1.ClientCapSessionCompaction,
	acpv1.ClientCapSessionConfigOptionsBoolean,
}

func (t *v1AgentTranslator) convertInitializeRequest(params acpjson.Raw) (acpjson.Encoder, *acp.Error) {
	request, err := convert.Decode[acpv2.InitializeRequest](&t.converter.Report, params)
	if version, _ := acp.ProtocolVersionOf(params); err != nil && version > acpv2.Version {
		// The params of a newer version need not be valid in v2.
		request, err = acpv2.InitializeRequest{Info: acpv2.Implementation{Name: "unknown", Version: "unknown"}}, nil
	}
	if err != nil {
		return nil, newInvalidParamsError(err)
	}
	out, _ := t.converter.InitializeRequestToV1(request)
	out.ProtocolVersion = acpv1.Version
	capabilities := acp.Ensure(&out.ClientCapabilities)
	capabilities.FS = &acpv1.FileSystemCapabilities{ReadTextFile: new(false), WriteTextFile: new(false)}
	capabilities.Terminal = new(false)
	t.advertiseHostedCapabilities(&out)
	for _, capability := range implicitClientCapabilities {
		t.agent.protocol.Advertise(&out, string(capability))
	}
	capabilities.Meta = addTerminalMetaCapability(capabilities.Meta)
	return &out, nil
}

func (t *v1AgentTranslator) convertInitializeResponse(data acpjson.Raw) (acpjson.Encoder, *acp.Error) {
	result, err := convert.Decode[acpv1.InitializeResponse](&t.converter.Report, data)
	if err != nil {
		return nil, newInvalidResultError(err)
	}
	authMethods := t.convertAuthMethods(result.AuthMethods)
	result.AuthMethods = nil
	out, _ := t.converter.InitializeResponseToV2(result)
	out.AuthMethods = authMethods
	out.ProtocolVersion = acpv2.Version
	session := acp.Ensure(&acp.Ensure(&out.Capabilities).Session)
	capabilities := acp.Ensure(&result.AgentCapabilities)
	if prompt := capabilities.PromptCapabilities; prompt != nil {
		converted, _ := t.converter.PromptCapabilitiesToV2(*prompt)
		t.dropUnknownCapabilities("PromptCapabilities", converted.UnknownMembers)
		converted.UnknownMembers = nil
		session.Prompt = &converted
	}
	mcp, _ := t.converter.MCPCapabilitiesToV2(*acp.Ensure(&capabilities.MCPCapabilities))
	t.dropUnknownCapabilities("McpCapabilities", mcp.UnknownMembers)
	mcp.Stdio, mcp.UnknownMembers = new(acpv2.MCPStdioCapabilities), nil
	session.MCP = &mcp
	t.client.filterPayload(&out)
	return &out, nil
}

func (t *v1AgentTranslator) rejectItemCancellation(c *call) {
	t.converter.Lose(convert.LossMethodUnavailable, c.method)
	c.sendError(acp.Errorf(acp.CodeInvalidParams, "invalid params: method %q is not supported by a v1 agent", c.method))
}

func (t *v1AgentTranslator) hasQueuedPrompts() bool {
	return slices.ContainsFunc(t.sessions.listSessions(), func(s *v1AgentSession) bool { return len(s.queue) > 0 })
}

// failOpenTurns fails the queued prompts. An open turn ends when its v1 prompt fails.
func (t *v1AgentTranslator) failOpenTurns(failure *acp.Error) {
	for _, s := range t.sessions.listSessions() {
		s.failQueuedPrompts(failure)
	}
}
