package adapter

import (
	"slices"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv2"
)

func findOption(options []acpv2.SessionConfigOption, id acpv2.SessionConfigID) *acpv2.SessionConfigOption {
	return findItem(options, func(option acpv2.SessionConfigOption) bool { return option.ConfigID == id })
}

func hasCategory(option acpv2.SessionConfigOption, category acpv2.SessionConfigOptionCategory) bool {
	return option.Category != nil && *option.Category == category
}

// findModeOption returns the first select of category mode, or nils.
func findModeOption(options []acpv2.SessionConfigOption) (*acpv2.SessionConfigOption, *acpv2.SessionConfigOptionSelect) {
	for _, option := range options {
		if selection, ok := option.Type.(*acpv2.SessionConfigOptionSelect); ok && hasCategory(option, acpv2.SessionConfigOptionCategoryMode) {
			return &option, selection
		}
	}
	return nil, nil
}

// listChoices flattens the groups of a select.
func listChoices(selection *acpv2.SessionConfigOptionSelect) []acpv2.SessionConfigSelectOption {
	choices, _ := selection.Options.(acpv2.SessionConfigSelectOptionsUngrouped)
	groups, _ := selection.Options.(acpv2.SessionConfigSelectOptionsGrouped)
	for _, group := range groups {
		choices = append(choices, group.Options...)
	}
	return choices
}

// setCurrentValue returns a copy of options in which the option id has value.
func setCurrentValue(options []acpv2.SessionConfigOption, id acpv2.SessionConfigID, value acpv2.SetSessionConfigOptionRequestType) []acpv2.SessionConfigOption {
	options = slices.Clone(options) // the session state shares the old list
	option := findOption(options, id)
	if option == nil {
		return options
	}
	switch value := value.(type) {
	case *acpv2.SetSessionConfigOptionRequestID:
		if selection, ok := option.Type.(*acpv2.SessionConfigOptionSelect); ok {
			option.Type = &acpv2.SessionConfigOptionSelect{CurrentValue: value.Value, Options: selection.Options}
		}
	case *acpv2.SetSessionConfigOptionRequestBoolean:
		if _, ok := option.Type.(*acpv2.SessionConfigOptionBoolean); ok {
			option.Type = &acpv2.SessionConfigOptionBoolean{CurrentValue: value.Value}
		}
	default:
	}
	return options
}

// newSetOptionRequest returns the request that has the members of entry.
func newSetOptionRequest(id acpv2.SessionID, entry acpv2.InitialSessionConfigOption) *acpv2.SetSessionConfigOptionRequest {
	request := &acpv2.SetSessionConfigOptionRequest{SessionID: id, ConfigID: entry.ConfigID, Meta: entry.Meta}
	switch value := entry.Type.(type) {
	case *acpv2.InitialSessionConfigOptionID:
		request.Type = &acpv2.SetSessionConfigOptionRequestID{Value: value.Value}
	case *acpv2.InitialSessionConfigOptionBoolean:
		request.Type = &acpv2.SetSessionConfigOptionRequestBoolean{Value: value.Value}
	default:
	}
	return request
}

// setOptionHandler receives the outcome of setting an option. The session holds the new options.
type setOptionHandler func(result acpv2.SetSessionConfigOptionResponse, failure *acp.Error)

// wrapOptionsResultHandler is like wrapResultHandler for session/set_config_option. Some
// agents confirm the change with a result that lacks the required options.
func wrapOptionsResultHandler[T any, P decodable[T]](b *bridge, handle func(result *T, hasOptions bool, failure *acp.Error)) func(acpjson.Raw, *acp.Error) {
	const optionsMember = "configOptions"
	return func(data acpjson.Raw, failure *acp.Error) {
		hasOptions := !acp.IsAbsent(acp.GetMember(data, optionsMember))
		if !hasOptions {
			data = setPath(data, optionsMember, acpjson.Raw("[]"))
		}
		wrapResultHandler[T, P](b, func(result *T, failure *acp.Error) { handle(result, hasOptions, failure) })(data, failure)
	}
}
