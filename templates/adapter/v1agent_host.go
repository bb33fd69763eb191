package adapter

import (
	"slices"

	"github.com/acpgen/acpgen/generated/acpv1"
)

// advertiseHostedCapabilities adds [Options.HostedCapabilities] to the initialize
// request, and forwards the requests that they permit without translation.
func (t *v1AgentTranslator) advertiseHostedCapabilities(request *acpv1.InitializeRequest) {
	for _, method := range t.agent.protocol.Methods {
		if slices.Contains(t.opts.HostedCapabilities, acpv1.ClientCapability(method.Capability)) {
			t.agent.protocol.Advertise(request, method.Capability)
			t.handlers[t.client.newCallKey(method.Name, true)] = func(c *call) { t.forwardRawCall(c, c.sendResponse) }
		}
	}
}
