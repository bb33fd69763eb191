package adapter

import (
	"slices"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpos"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
)

var resourceCapabilities = []acpv1.ClientCapability{acpv1.ClientCapFSReadTextFile, acpv1.ClientCapFSWriteTextFile, acpv1.ClientCapTerminal}

// advertiseClientResources allows an in-process agent to use the client's files and
// terminals, as package sessions does. It moves their capabilities into _meta.
func (t *v2AgentTranslator) advertiseClientResources(capabilities *acpv1.ClientCapabilities) {
	for _, method := range t.client.protocol.Methods {
		if capability := acpv1.ClientCapability(method.Capability); slices.Contains(resourceCapabilities, capability) && capabilities.Has(capability) {
			t.handlers[t.client.newCallKey(acpos.V1MethodPrefix+method.Name, true)] = func(c *call) { t.forwardResourceRequest(c, method.Name) }
		}
	}
	_ = capabilities.Meta.Set(acpos.V1ClientMetaKey, acpos.V1Client{ // encoding booleans cannot fail
		CanReadTextFile:  capabilities.Has(acpv1.ClientCapFSReadTextFile),
		CanWriteTextFile: capabilities.Has(acpv1.ClientCapFSWriteTextFile),
		HasTerminal:      capabilities.Has(acpv1.ClientCapTerminal),
	})
	capabilities.FS, capabilities.Terminal = nil, nil
}

// forwardResourceRequest also tracks which terminal of the client shows a v2 terminal,
// from its creation until its release.
func (t *v2AgentTranslator) forwardResourceRequest(c *call, method string) {
	params, err := decodeObject(c.params)
	var displayedID acpv2.TerminalID
	if err == nil {
		_, err = params.Get(acpos.DisplayedTerminalMember, &displayedID)
	}
	if err != nil {
		c.sendError(newInvalidParamsError(err))
		return
	}
	delete(params, acpos.DisplayedTerminalMember)
	s := t.sessions.byID[acpv2.SessionID(c.session)]
	isDisplayed := s != nil && displayedID != ""
	if isDisplayed && method == acpv1.MethodTerminalRelease {
		t.flushToolCalls(s) // while the client's terminal id is valid
		s.getTerminalView(displayedID).clientTerminalID = ""
	}
	t.client.sendRawRequest(c, method, encodeObject(params), func(result acpjson.Raw, failure *acp.Error) {
		var createResponse acpv1.CreateTerminalResponse
		if isDisplayed && method == acpv1.MethodTerminalCreate && failure == nil && acpjson.Unmarshal(result, &createResponse, nil) == nil {
			s.getTerminalView(displayedID).clientTerminalID = createResponse.TerminalID
		}
		c.sendResponse(result, failure)
	})
}

// canAgentResumeOnNewConnection reports whether the agent may repeat its pending requests on
// a later connection. They must then fail with the connection, not with a response.
func (b *bridge) canAgentResumeOnNewConnection() bool {
	_, isRemote := acp.PrincipalFromContext(b.ctx)
	return isRemote && b.opts.isAgentInProcess && b.agentVersion == acpv2.Version
}
