package adapter

import (
	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/convert"
)

func (b *bridge) addLoginEnv(methods []acpv1.AuthMethod) {
	for _, method := range methods {
		terminal, ok := method.(*acpv1.AuthMethodTerminal)
		if !ok {
			continue
		}
		for name, value := range b.opts.LoginEnv {
			setMapEntry(&terminal.Env, name, value)
		}
	}
}

func (t *v1AgentTranslator) handleLogout(c *call) {
	if !t.agent.supportsMethod(acpv1.MethodLogout) && !t.opts.IgnoreCapabilities {
		t.converter.Lose(convert.LossMethodUnavailable, c.method)
		c.sendError(acp.Errorf(acp.CodeInternalError, "the v1 agent does not advertise %s", acpv1.AgentCapAuthLogout))
		return
	}
	t.forwardCall(c)
}

func (t *v1AgentTranslator) convertAuthMethods(methods []acpv1.AuthMethod) []acpv2.AuthMethod {
	if methods == nil {
		return nil
	}
	t.addLoginEnv(methods)
	converted := []acpv2.AuthMethod{}
	for _, method := range methods {
		convertMethod := t.converter.AuthMethodToV2
		if _, isUnknown := method.(*acpv1.AuthMethodUnrecognized); isUnknown {
			convertMethod = t.convertUnknownAuthMethod
		}
		if out, ok := convertMethod(method); ok {
			converted = append(converted, out)
		}
	}
	return converted
}

// convertUnknownAuthMethod preserves the method's type, since the v2 union is open. Every v1 method
// has the members of the default type.
func (t *v1AgentTranslator) convertUnknownAuthMethod(method acpv1.AuthMethod) (acpv2.AuthMethod, bool) {
	commonMembers, err := convert.Decode[acpv1.AuthMethodAgent](&t.converter.Report, encodeJSON(method))
	converted, ok := t.converter.AuthMethodAgentToV2(commonMembers)
	if err == nil && ok {
		if out, err := acpv2.UnmarshalAuthMethod(setPath(encodeJSON(&converted), "type", encodeString(method.WireTag()))); err == nil {
			return out, true
		}
	}
	t.converter.Lose(convert.LossInvalidValue, "AuthMethod/"+truncateName(method.WireTag()))
	return nil, false
}
