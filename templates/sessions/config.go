package sessions

import (
	"context"
	"reflect"
	"slices"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv2"
)

// Options are the config options and slash commands of a session.
type Options struct {
	Config   []acpv2.SessionConfigOption
	Commands []acpv2.AvailableCommand
}

// configValue is the value of a boolean option if Enabled is set, and otherwise of a
// select option.
type configValue struct {
	ID       acpv2.SessionConfigID      `json:"id"`
	Selected acpv2.SessionConfigValueID `json:"selected,omitzero"`
	Enabled  *bool                      `json:"enabled,omitzero"`
}

func (v configValue) isEqual(other configValue) bool { return reflect.DeepEqual(v, other) }

// Config returns the session's options with their current values. Do not modify them.
func (s *Session) Config() []acpv2.SessionConfigOption {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.config
}

// Selected returns the value of a select option, or "" if there is no such option.
func (s *Session) Selected(id acpv2.SessionConfigID) acpv2.SessionConfigValueID {
	return findValue(s.Config(), id).Selected
}

// Enabled returns the value of a boolean option, or false if there is no such option.
func (s *Session) Enabled(id acpv2.SessionConfigID) bool {
	return acpjson.Deref(findValue(s.Config(), id).Enabled)
}

// SetConfig replaces the session's options, and sends them to the client.
func (s *Session) SetConfig(ctx context.Context, config ...acpv2.SessionConfigOption) error {
	return s.Update(ctx, &acpv2.SessionUpdateConfigOptionUpdate{ConfigOptions: config})
}

// SetCommands replaces the session's slash commands, and sends them to the client.
func (s *Session) SetCommands(ctx context.Context, commands ...acpv2.AvailableCommand) error {
	return s.Update(ctx, &acpv2.SessionUpdateAvailableCommandsUpdate{AvailableCommands: commands})
}

func findOptionIndex(config []acpv2.SessionConfigOption, id acpv2.SessionConfigID) int {
	return slices.IndexFunc(config, func(option acpv2.SessionConfigOption) bool { return option.ConfigID == id })
}

func findValue(config []acpv2.SessionConfigOption, id acpv2.SessionConfigID) configValue {
	value := configValue{ID: id}
	if index := findOptionIndex(config, id); index >= 0 {
		switch option := config[index].Type.(type) {
		case *acpv2.SessionConfigOptionSelect:
			value.Selected = option.CurrentValue
		case *acpv2.SessionConfigOptionBoolean:
			value.Enabled = new(option.CurrentValue)
		default:
		}
	}
	return value
}

// applyValue returns a copy of config with value, or nil if no option accepts value.
// The original is shared with other sessions and with readers.
func applyValue(config []acpv2.SessionConfigOption, value configValue) []acpv2.SessionConfigOption {
	index := findOptionIndex(config, value.ID)
	if index < 0 {
		return nil
	}
	config = slices.Clone(config)
	switch option := config[index].Type.(type) {
	case *acpv2.SessionConfigOptionBoolean:
		if value.Enabled != nil {
			config[index].Type = &acpv2.SessionConfigOptionBoolean{CurrentValue: *value.Enabled}
			return config
		}
	case *acpv2.SessionConfigOptionSelect:
		if value.Enabled == nil && containsValue(option.Options, value.Selected) {
			config[index].Type = &acpv2.SessionConfigOptionSelect{CurrentValue: value.Selected, Options: option.Options}
			return config
		}
	default:
	}
	return nil
}

// applyValues ignores the values that no option accepts.
func applyValues(config []acpv2.SessionConfigOption, values []configValue) []acpv2.SessionConfigOption {
	for _, value := range values {
		if changedConfig := applyValue(config, value); changedConfig != nil {
			config = changedConfig
		}
	}
	return config
}

func containsValue(options acpv2.SessionConfigSelectOptions, value acpv2.SessionConfigValueID) bool {
	var flatOptions []acpv2.SessionConfigSelectOption
	switch options := options.(type) {
	case acpv2.SessionConfigSelectOptionsUngrouped:
		flatOptions = options
	case acpv2.SessionConfigSelectOptionsGrouped:
		for _, group := range options {
			flatOptions = append(flatOptions, group.Options...)
		}
	case *acpv2.SessionConfigSelectOptionsUngrouped:
		return containsValue(*options, value)
	case *acpv2.SessionConfigSelectOptionsGrouped:
		return containsValue(*options, value)
	}
	return slices.ContainsFunc(flatOptions, func(option acpv2.SessionConfigSelectOption) bool { return option.Value == value })
}

// storeConfigLocked replaces s.config, and stores its values if they have changed.
func (s *Session) storeConfigLocked(config []acpv2.SessionConfigOption) error {
	values := make([]configValue, len(config))
	for index, option := range config {
		values[index] = findValue(config, option.ConfigID)
	}
	if !slices.EqualFunc(values, s.configValues, configValue.isEqual) {
		if err := s.storeRecordLocked(record{Config: values}, s.info); err != nil {
			return err
		}
	}
	s.config, s.configValues = config, values
	return nil
}

func (s *Store) loadOptions(ctx context.Context, peer *acpv2.ClientConn, setup Setup) (Options, error) {
	if s.LoadOptions != nil {
		return s.LoadOptions(ctx, peer, setup)
	}
	return Options{Config: s.Config, Commands: s.Commands}, nil
}

// getReusableOptions returns the current options, and whether a resume keeps them.
func (s *Session) getReusableOptions() (Options, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return Options{Config: s.config, Commands: s.commands}, s.hasConfig && s.store.LoadOptions == nil
}

// restoreOptions applies the stored values to newly loaded options, and returns the
// values that differ from their defaults.
func (s *Session) restoreOptions(ctx context.Context, request *openRequest) ([]configValue, error) {
	if _, isReusable := s.getReusableOptions(); isReusable {
		return nil, nil
	}
	options, err := s.store.loadOptions(ctx, request.peer, request.setup)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.config, s.commands = applyValues(options.Config, s.configValues), options.Commands
	// A value that equals its default is restored too, since the hook of an earlier
	// option may change that default.
	firstChanged := slices.IndexFunc(s.configValues, func(value configValue) bool { return !value.isEqual(findValue(options.Config, value.ID)) })
	if firstChanged < 0 {
		return nil, nil
	}
	return s.configValues[firstChanged:], nil
}

// applyInitialValues applies values in order. As the protocol requires, it ignores
// a value that is not accepted at that point.
func (s *Session) applyInitialValues(ctx context.Context, values []configValue) error {
	if err := s.configLock.acquireLock(ctx); err != nil {
		return err
	}
	defer s.configLock.releaseLock()
	for _, value := range values {
		_ = s.changeValue(ctx, value)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hasConfig = true
	return s.storeConfigLocked(s.config)
}

// changeValue sets a value in memory and runs ConfigChanged, whose error reverts the
// change. The caller holds configLock.
func (s *Session) changeValue(ctx context.Context, value configValue) error {
	s.mu.Lock()
	previousConfig, changedConfig := s.config, applyValue(s.config, value)
	if changedConfig != nil {
		s.config = changedConfig
	}
	s.mu.Unlock()
	switch {
	case findOptionIndex(previousConfig, value.ID) < 0:
		return acp.Errorf(acp.CodeInvalidParams, "unknown config option %.80q", value.ID)
	case changedConfig == nil:
		return acp.Errorf(acp.CodeInvalidParams, "the config option %q does not accept this value", value.ID)
	case s.store.ConfigChanged == nil:
		return nil
	}
	err := s.store.ConfigChanged(ctx, s, value.ID)
	if err != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.config = previousConfig
	}
	return err
}

func (s *Store) setConfigOption(ctx context.Context, peer *acpv2.ClientConn, req *acpv2.SetSessionConfigOptionRequest) (*acpv2.SetSessionConfigOptionResponse, error) {
	session := s.Session(req.SessionID)
	if session == nil {
		return nil, acp.SessionNotFound(req.SessionID)
	}
	value := configValue{ID: req.ConfigID}
	switch requested := req.Type.(type) {
	case *acpv2.SetSessionConfigOptionRequestID:
		value.Selected = requested.Value
	case *acpv2.SetSessionConfigOptionRequestBoolean:
		value.Enabled = &requested.Value
	default:
		return nil, acp.Errorf(acp.CodeInvalidParams, "the value for the config option %.80q has an unsupported type", req.ConfigID)
	}
	config, err := session.setValueForPeer(ctx, peer, value)
	if err != nil {
		return nil, err
	}
	return &acpv2.SetSessionConfigOptionResponse{ConfigOptions: config}, nil
}

func (s *Session) setValueForPeer(ctx context.Context, peer *acpv2.ClientConn, value configValue) ([]acpv2.SessionConfigOption, error) {
	if err := s.configLock.acquireLock(ctx); err != nil {
		return nil, err
	}
	defer s.configLock.releaseLock()
	s.mu.Lock()
	previousConfig, isAttached := s.config, s.isAttachedLocked(peer)
	s.mu.Unlock()
	if !isAttached {
		return nil, acp.SessionNotFound(s.ID)
	}
	err := s.changeValue(ctx, value)
	s.mu.Lock()
	defer s.mu.Unlock()
	// After a revert this overwrites the values that ConfigChanged stored.
	if storeErr := s.storeConfigLocked(s.config); storeErr != nil {
		s.config = previousConfig
		return nil, storeErr
	}
	return s.config, err
}
