package checker

import (
	"github.com/acpgen/acpgen/templates/acp"
	"github.com/acpgen/acpgen/templates/acpjson"
	"github.com/acpgen/acpgen/templates/acprules"
)

// readVersion returns the protocolVersion of a payload, or -1 after reporting it as invalid.
func (c *Checker) readVersion(payload acpjson.Raw) int {
	version, err := acp.ProtocolVersionOf(payload)
	if err != nil {
		c.reportViolation(acprules.PayloadValid, "%v", err)
		return -1
	}
	return version
}

func (c *Checker) findProtocol(version int) *acp.Protocol {
	for _, protocol := range c.protocols {
		if protocol.Version == version {
			return protocol
		}
	}
	return nil
}

func (c *Checker) completeHandshake(r *request, data acpjson.Raw, result *Payload) {
	selectedVersion := c.readVersion(data)
	requestedVersion, err := acp.ProtocolVersionOf(r.initializeParams)
	c.protocol, c.unknownVersion = c.findProtocol(selectedVersion), 0
	if selectedVersion == 0 || err == nil && selectedVersion > max(requestedVersion, 1) {
		c.reportViolation(acprules.VersionNegotiation, "the agent selected v%d for a client that requested v%d", selectedVersion, requestedVersion)
	}
	if c.protocol == nil {
		c.unknownVersion = selectedVersion
		return
	}
	method := FindMethod(c.protocol, methodInitialize, acp.SideAgent, false)
	// The agent decodes only the members of the params that are valid in the version that it selected.
	clientHandshake, agentHandshake := method.NewParams(), method.NewResult()
	_ = acpjson.Unmarshal(r.initializeParams, clientHandshake.(acpjson.Decoder), nil)
	c.handshakes[acp.SideClient], c.handshakes[acp.SideAgent] = clientHandshake, agentHandshake
	c.isDowngraded = selectedVersion < requestedVersion
	c.hasTerminalExtension = r.params.ClientCapabilities.Meta.TerminalOutput || r.params.Capabilities.Meta.TerminalOutput
	c.checkPayload(data, agentHandshake, result)
	c.checkPayloadCapabilities(acp.SideClient, agentHandshake)
}

func (c *Checker) checkMethodCapability(r *request) {
	advertiser, capability := GetPeer(r.From), r.method.Capability
	if r.Method == "auth/status_update" {
		advertiser, capability = acp.SideAgent, "auth.status"
	}
	if capability != "" && c.protocol.Advertises != nil && !c.protocol.Advertises(c.handshakes[advertiser], capability) {
		c.reportViolation(acprules.CapabilityAdvertised, "the %s did not advertise %s", advertiser, capability)
		c.requireRejection(r, acprules.RejectUnknownMethod)
	}
}

func (c *Checker) checkPayloadCapabilities(receiver acp.Side, payload any) {
	// After a downgrade, an agent may derive the client's capabilities from the newer params.
	if receiver == acp.SideClient && c.isDowngraded {
		return
	}
	if missingCapability, _ := c.protocol.FilterByCapabilities(c.handshakes[receiver], payload); missingCapability != "" {
		c.reportViolation(acprules.CapabilityAdvertised, "the %s did not advertise %s", receiver, missingCapability)
	}
}
