package acpclient

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpv2"
)

// SetOption sets one of the config options in the session's state. value is "true" or
// "false" for a boolean option, and otherwise the id or the name of a choice.
func (s *Session) SetOption(ctx context.Context, id acpv2.SessionConfigID, value string) error {
	var ids []acpv2.SessionConfigID
	for _, option := range s.GetState().ConfigOptions() {
		if option.ConfigID == id {
			return s.sendOption(ctx, option, value)
		}
		ids = append(ids, option.ConfigID)
	}
	return fmt.Errorf("the session has no option %q; its options are %q", id, ids)
}

// SetModel is [Session.SetOption] for the first option of the category "model".
func (s *Session) SetModel(ctx context.Context, model string) error {
	for _, option := range s.GetState().ConfigOptions() {
		if option.Category != nil && *option.Category == acpv2.SessionConfigOptionCategoryModel {
			return s.sendOption(ctx, option, model)
		}
	}
	return errors.New(`the session has no option of the category "model"`)
}

// DescribeOption returns the current value of option and its possible values, in the
// form that [Session.SetOption] accepts.
func DescribeOption(option acpv2.SessionConfigOption) (current string, values []string) {
	switch typed := option.Type.(type) {
	case *acpv2.SessionConfigOptionBoolean:
		return strconv.FormatBool(typed.CurrentValue), []string{"true", "false"}
	case *acpv2.SessionConfigOptionSelect:
		for _, choice := range listChoices(typed) {
			values = append(values, string(choice.Value))
		}
		return string(typed.CurrentValue), values
	default:
		return "", nil
	}
}

func (s *Session) sendOption(ctx context.Context, option acpv2.SessionConfigOption, value string) error {
	request := &acpv2.SetSessionConfigOptionRequest{SessionID: s.ID, ConfigID: option.ConfigID}
	switch typed := option.Type.(type) {
	case *acpv2.SessionConfigOptionBoolean:
		isEnabled, err := strconv.ParseBool(value)
		if err != nil {
			return fmt.Errorf("the value of option %q is %q, expected true or false", option.ConfigID, value)
		}
		request.Type = &acpv2.SetSessionConfigOptionRequestBoolean{Value: isEnabled}
	case *acpv2.SessionConfigOptionSelect:
		request.Type = &acpv2.SetSessionConfigOptionRequestID{Value: resolveChoice(listChoices(typed), value)}
	default:
		return fmt.Errorf("option %q has an unsupported type", option.ConfigID)
	}
	applyResult := func(result *acpv2.SetSessionConfigOptionResponse) {
		_ = s.store.Load().ApplySessionSetConfigOption(request, result) // only terminal output can be invalid
	}
	return s.client.callWithLogin(ctx, func() error {
		_, err := s.client.Agent.SessionSetConfigOption(acp.WithResultHook(ctx, applyResult), request)
		return err
	})
}

// resolveChoice leaves an unlisted value for the agent to validate, since some accept aliases.
func resolveChoice(choices []acpv2.SessionConfigSelectOption, value string) acpv2.SessionConfigValueID {
	id := acpv2.SessionConfigValueID(value)
	if slices.ContainsFunc(choices, func(choice acpv2.SessionConfigSelectOption) bool { return choice.Value == id }) {
		return id
	}
	for _, choice := range choices {
		if strings.EqualFold(choice.Name, value) {
			return choice.Value
		}
	}
	return id
}

func listChoices(option *acpv2.SessionConfigOptionSelect) (choices []acpv2.SessionConfigSelectOption) {
	switch options := option.Options.(type) {
	case acpv2.SessionConfigSelectOptionsUngrouped:
		return options
	case acpv2.SessionConfigSelectOptionsGrouped:
		for _, group := range options {
			choices = append(choices, group.Options...)
		}
	default:
	}
	return choices
}
