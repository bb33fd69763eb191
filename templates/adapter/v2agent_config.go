package adapter

import (
	"slices"
	"strconv"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
)

func deriveModes(options []acpv2.SessionConfigOption) *acpv1.SessionModeState {
	_, selection := findModeOption(options)
	if selection == nil {
		return nil
	}
	modes := &acpv1.SessionModeState{CurrentModeID: acpv1.SessionModeID(selection.CurrentValue)}
	for _, choice := range listChoices(selection) {
		modes.AvailableModes = append(modes.AvailableModes, acpv1.SessionMode{ID: acpv1.SessionModeID(choice.Value), Name: choice.Name, Description: choice.Description, Meta: choice.Meta})
	}
	return modes
}

// convertBooleanOptions converts boolean options to selects if the client lacks the capability.
func (t *v2AgentTranslator) convertBooleanOptions(options []acpv2.SessionConfigOption) []acpv2.SessionConfigOption {
	if t.client.hasCapability(acpv1.ClientCapSessionConfigOptionsBoolean) {
		return options
	}
	options = slices.Clone(options)
	for i, option := range options {
		if boolean, ok := option.Type.(*acpv2.SessionConfigOptionBoolean); ok {
			options[i].Type = &acpv2.SessionConfigOptionSelect{
				CurrentValue: acpv2.SessionConfigValueID(strconv.FormatBool(boolean.CurrentValue)),
				Options:      acpv2.SessionConfigSelectOptionsUngrouped{{Value: "true", Name: "On"}, {Value: "false", Name: "Off"}},
			}
		}
	}
	return options
}

func (t *v2AgentTranslator) handleConfigUpdate(s *v2AgentSession, update *acpv2.SessionUpdateConfigOptionUpdate) {
	s.applyUpdate(t.bridge, update)
	convertedUpdate := *update
	convertedUpdate.ConfigOptions = t.convertBooleanOptions(update.ConfigOptions)
	t.convertAndSendUpdate(s, &convertedUpdate)
	t.sendModeUpdate(s)
}

func (t *v2AgentTranslator) sendModeUpdate(s *v2AgentSession) {
	if modes := deriveModes(s.ConfigOptions()); modes != nil && modes.CurrentModeID != s.mode {
		s.mode = modes.CurrentModeID
		t.sendUpdate(s, &acpv1.SessionUpdateCurrentModeUpdate{CurrentModeID: s.mode})
	}
}

func (t *v2AgentTranslator) handleSetMode(c *call, request *acpv1.SetSessionModeRequest) {
	s := t.sessions.byID[acpv2.SessionID(request.SessionID)]
	if s == nil {
		c.sendError(acp.SessionNotFound(request.SessionID))
		return
	}
	option, _ := findModeOption(s.ConfigOptions())
	if option == nil {
		c.sendError(acp.Errorf(acp.CodeInvalidParams, "invalid params: session %.100q has no modes", s.id))
		return
	}
	params := &acpv2.SetSessionConfigOptionRequest{
		SessionID: s.id, ConfigID: option.ConfigID, Meta: request.Meta,
		Type: &acpv2.SetSessionConfigOptionRequestID{Value: acpv2.SessionConfigValueID(request.ModeID)},
	}
	t.setOption(c, s, params, func(result acpv2.SetSessionConfigOptionResponse, failure *acp.Error) {
		if failure != nil {
			c.sendError(failure)
			return
		}
		c.sendResult(&acpv1.SetSessionModeResponse{Meta: result.Meta})
		t.handleConfigUpdate(s, &acpv2.SessionUpdateConfigOptionUpdate{ConfigOptions: s.ConfigOptions()})
	})
}

func (t *v2AgentTranslator) handleSetConfigOption(c *call, request *acpv1.SetSessionConfigOptionRequest) {
	params, ok := t.converter.SetSessionConfigOptionRequestToV2(*request)
	if !c.checkConversion(ok) {
		return
	}
	s := t.sessions.getOrCreateSession(params.SessionID)
	s.restoreBooleanValue(&params)
	t.setOption(c, s, &params, func(result acpv2.SetSessionConfigOptionResponse, failure *acp.Error) {
		if failure != nil {
			c.sendError(failure)
			return
		}
		result.ConfigOptions = t.convertBooleanOptions(s.ConfigOptions())
		out, _ := t.converter.SetSessionConfigOptionResponseToV1(result)
		c.sendResult(&out)
		t.sendModeUpdate(s)
	})
}

// restoreBooleanValue reverses convertBooleanOptions in request, and reports whether
// request has changed.
func (s *v2AgentSession) restoreBooleanValue(request *acpv2.SetSessionConfigOptionRequest) bool {
	option := findOption(s.ConfigOptions(), request.ConfigID)
	value, isID := request.Type.(*acpv2.SetSessionConfigOptionRequestID)
	if option == nil || !isID || value.Value != "true" && value.Value != "false" {
		return false
	}
	_, isBoolean := option.Type.(*acpv2.SessionConfigOptionBoolean)
	if isBoolean {
		request.Type = &acpv2.SetSessionConfigOptionRequestBoolean{Value: value.Value == "true"}
	}
	return isBoolean
}

// applyBooleanOptions sets the initial values that the agent has ignored because the
// client sent them as the values of a select.
func (t *v2AgentTranslator) applyBooleanOptions(c *call, s *v2AgentSession, entries []acpv2.InitialSessionConfigOption, done func()) {
	for i, entry := range entries {
		if request := newSetOptionRequest(s.id, entry); !t.client.hasCapability(acpv1.ClientCapSessionConfigOptionsBoolean) && s.restoreBooleanValue(request) {
			t.setOption(c, s, request, func(acpv2.SetSessionConfigOptionResponse, *acp.Error) {
				t.applyBooleanOptions(c, s, entries[i+1:], done)
			})
			return
		}
	}
	done()
}

func (t *v2AgentTranslator) setOption(c *call, s *v2AgentSession, request *acpv2.SetSessionConfigOptionRequest, done setOptionHandler) {
	t.agent.sendRequest(c, acpv2.MethodSessionSetConfigOption, request, wrapOptionsResultHandler(t.bridge, func(result *acpv2.SetSessionConfigOptionResponse, hasOptions bool, failure *acp.Error) {
		if failure != nil {
			done(acpv2.SetSessionConfigOptionResponse{}, failure)
			return
		}
		if !hasOptions {
			result.ConfigOptions = setCurrentValue(s.ConfigOptions(), request.ConfigID, request.Type)
		}
		t.storeOptions(s, result.ConfigOptions)
		done(*result, nil)
	}))
}

func (t *v2AgentTranslator) storeOptions(s *v2AgentSession, options []acpv2.SessionConfigOption) {
	s.applyUpdate(t.bridge, &acpv2.SessionUpdateConfigOptionUpdate{ConfigOptions: options})
}

func (t *v2AgentTranslator) handleOptions(c *call, request *acpv1.SessionOptionsRequest) {
	if params, ok := t.converter.SessionOptionsRequestToV2(*request); c.checkConversion(ok) {
		t.agent.sendRequest(c, acpv2.MethodSessionOptions, &params, wrapSuccessHandler(c, func(result *acpv2.SessionOptionsResponse) {
			modes := deriveModes(result.ConfigOptions)
			result.ConfigOptions = t.convertBooleanOptions(result.ConfigOptions)
			out, _ := t.converter.SessionOptionsResponseToV1(*result)
			out.Modes = modes
			c.sendResult(&out)
		}))
	}
}
