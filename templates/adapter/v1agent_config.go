package adapter

import (
	"cmp"
	"slices"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
)

// v1AgentConfig holds a v1 session's options, modes and legacy models, which v2
// shows as one list.
type v1AgentConfig struct {
	options []acpv2.SessionConfigOption
	modes   *acpv1.SessionModeState
	models  *legacyModels
}

// storeSetupResult stores the parts of a result that are not nil. It returns
// unknownMembers without those that it has converted.
func (c *v1AgentConfig) storeSetupResult(options []acpv2.SessionConfigOption, modes *acpv1.SessionModeState, unknownMembers acpjson.Object) acpjson.Object {
	c.modes = cmp.Or(modes, c.modes)
	c.updateOptions(options)
	return c.storeLegacyModels(unknownMembers)
}

// updateOptions stores the agent's options unless they are nil, and returns the list.
func (c *v1AgentConfig) updateOptions(options []acpv2.SessionConfigOption) []acpv2.SessionConfigOption {
	if options != nil {
		c.options = options
	}
	return c.listOptions()
}

func (c *v1AgentConfig) listOptions() []acpv2.SessionConfigOption {
	if derivedOptions := c.listDerivedOptions(); derivedOptions != nil {
		return append(derivedOptions, c.options...)
	}
	return c.options
}

// listDerivedOptions returns the options that the adapter derives from modes and legacy models.
func (c *v1AgentConfig) listDerivedOptions() []acpv2.SessionConfigOption {
	var derivedOptions []acpv2.SessionConfigOption
	for _, option := range []*acpv2.SessionConfigOption{c.buildModeOption(), c.buildModelOption()} {
		if option != nil {
			derivedOptions = append(derivedOptions, *option)
		}
	}
	return derivedOptions
}

// filterDerivedEntries returns the entries that set a derived option, which the agent has
// ignored as unknown.
func (c *v1AgentConfig) filterDerivedEntries(entries []acpv2.InitialSessionConfigOption) []acpv2.InitialSessionConfigOption {
	derivedOptions := c.listDerivedOptions()
	return slices.DeleteFunc(slices.Clone(entries), func(entry acpv2.InitialSessionConfigOption) bool {
		return findOption(derivedOptions, entry.ConfigID) == nil
	})
}

// deriveOption returns a select of a category. It returns nil if there are no choices
// or the agent has an option of that category.
func (c *v1AgentConfig) deriveOption(category acpv2.SessionConfigOptionCategory, name, currentValue string, choices acpv2.SessionConfigSelectOptionsUngrouped) *acpv2.SessionConfigOption {
	if len(choices) == 0 || slices.ContainsFunc(c.options, func(option acpv2.SessionConfigOption) bool { return hasCategory(option, category) }) {
		return nil
	}
	id := acpv2.SessionConfigID(category)
	for findOption(c.options, id) != nil {
		id += "_"
	}
	return &acpv2.SessionConfigOption{
		ConfigID: id, Name: name, Category: new(category),
		Type: &acpv2.SessionConfigOptionSelect{CurrentValue: acpv2.SessionConfigValueID(currentValue), Options: choices},
	}
}

func (c *v1AgentConfig) buildModeOption() *acpv2.SessionConfigOption {
	if c.modes == nil {
		return nil
	}
	var choices acpv2.SessionConfigSelectOptionsUngrouped
	for _, mode := range c.modes.AvailableModes {
		choices = append(choices, acpv2.SessionConfigSelectOption{Value: acpv2.SessionConfigValueID(mode.ID), Name: mode.Name, Description: mode.Description, Meta: mode.Meta})
	}
	option := c.deriveOption(acpv2.SessionConfigOptionCategoryMode, "Mode", string(c.modes.CurrentModeID), choices)
	if option != nil {
		option.Meta = c.modes.Meta
	}
	return option
}

// setMode sets the current mode, and reports whether the option list has changed.
func (c *v1AgentConfig) setMode(mode acpv1.SessionModeID) bool {
	value := acpv2.SessionConfigValueID(mode)
	option, selection := findModeOption(c.listOptions())
	if option == nil || selection.CurrentValue == value {
		return false
	}
	if c.modes != nil {
		c.modes.CurrentModeID = mode
	}
	c.options = setCurrentValue(c.options, option.ConfigID, &acpv2.SetSessionConfigOptionRequestID{Value: value})
	return true
}

func (t *v1AgentTranslator) handleModeUpdate(s *v1AgentSession, update *acpv1.SessionUpdateCurrentModeUpdate) {
	if s.config.setMode(update.CurrentModeID) {
		t.publishUpdate(s, &acpv2.SessionUpdateConfigOptionUpdate{ConfigOptions: s.config.listOptions(), Meta: update.Meta})
	}
}

func (t *v1AgentTranslator) handleSetConfigOption(c *call, request *acpv2.SetSessionConfigOptionRequest) {
	s := t.requireActiveSession(c, request.SessionID)
	if s == nil {
		return
	}
	t.setOption(c, s, request, func(result acpv2.SetSessionConfigOptionResponse, failure *acp.Error) {
		if failure != nil {
			c.sendError(failure)
			return
		}
		result.ConfigOptions = s.config.listOptions()
		c.sendResult(&result)
	})
}

// applyInitialOptions sets entries in order, and ignores those that fail, as the
// protocol requires.
func (t *v1AgentTranslator) applyInitialOptions(c *call, s *v1AgentSession, entries []acpv2.InitialSessionConfigOption, done func()) {
	if len(entries) == 0 {
		done()
		return
	}
	t.setOption(c, s, newSetOptionRequest(s.id, entries[0]), func(acpv2.SetSessionConfigOptionResponse, *acp.Error) {
		t.applyInitialOptions(c, s, entries[1:], done)
	})
}

func (t *v1AgentTranslator) setOption(c *call, s *v1AgentSession, request *acpv2.SetSessionConfigOptionRequest, done setOptionHandler) {
	if derivedOption := findOption(s.config.listDerivedOptions(), request.ConfigID); derivedOption != nil {
		t.setDerivedOption(c, s, derivedOption, request, done)
		return
	}
	params, ok := t.converter.SetSessionConfigOptionRequestToV1(*request)
	if failure := t.getConversionError(ok); failure != nil {
		done(acpv2.SetSessionConfigOptionResponse{}, failure)
		return
	}
	t.agent.sendRequest(c, acpv1.MethodSessionSetConfigOption, &params, wrapOptionsResultHandler(t.bridge, func(result *acpv1.SetSessionConfigOptionResponse, hasOptions bool, failure *acp.Error) {
		var out acpv2.SetSessionConfigOptionResponse
		if failure == nil {
			if out, _ = t.converter.SetSessionConfigOptionResponseToV2(*result); !hasOptions {
				out.ConfigOptions = setCurrentValue(s.config.options, request.ConfigID, request.Type)
			}
			s.config.updateOptions(out.ConfigOptions)
		}
		done(out, failure)
	}))
}

func (t *v1AgentTranslator) setDerivedOption(c *call, s *v1AgentSession, option *acpv2.SessionConfigOption, request *acpv2.SetSessionConfigOptionRequest, done setOptionHandler) {
	value, ok := request.Type.(*acpv2.SetSessionConfigOptionRequestID)
	selection, _ := option.Type.(*acpv2.SessionConfigOptionSelect)
	if !ok || !slices.ContainsFunc(listChoices(selection), func(choice acpv2.SessionConfigSelectOption) bool { return choice.Value == value.Value }) {
		done(acpv2.SetSessionConfigOptionResponse{}, acp.Errorf(acp.CodeInvalidParams, "invalid params: value is not a choice of option %q", option.ConfigID))
		return
	}
	if hasCategory(*option, acpv2.SessionConfigOptionCategoryModel) {
		t.setLegacyModel(c, s, string(value.Value), request.Meta, done)
		return
	}
	params := &acpv1.SetSessionModeRequest{SessionID: acpv1.SessionID(s.id), ModeID: acpv1.SessionModeID(value.Value), Meta: request.Meta}
	t.agent.sendRequest(c, acpv1.MethodSessionSetMode, params, wrapResultHandler(t.bridge, func(result *acpv1.SetSessionModeResponse, failure *acp.Error) {
		var out acpv2.SetSessionConfigOptionResponse
		if failure == nil {
			s.config.setMode(params.ModeID)
			out.Meta = result.Meta
		}
		done(out, failure)
	}))
}

func (t *v1AgentTranslator) handleOptions(c *call, request *acpv2.SessionOptionsRequest) {
	if params, ok := t.converter.SessionOptionsRequestToV1(*request); c.checkConversion(ok) {
		t.agent.sendRequest(c, acpv1.MethodSessionOptions, &params, wrapSuccessHandler(c, func(result *acpv1.SessionOptionsResponse) {
			var config v1AgentConfig
			out, _ := t.converter.SessionOptionsResponseToV2(*result)
			out.UnknownMembers = config.storeSetupResult(out.ConfigOptions, result.Modes, out.UnknownMembers)
			out.ConfigOptions = config.listOptions()
			c.sendResult(&out)
		}))
	}
}
