package sessions

import (
	"context"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpv2"
)

func convertInitialValues(entries []acpv2.InitialSessionConfigOption) ([]configValue, error) {
	values := make([]configValue, len(entries))
	for index, entry := range entries {
		values[index].ID = entry.ConfigID
		switch value := entry.Type.(type) {
		case *acpv2.InitialSessionConfigOptionID:
			values[index].Selected = value.Value
		case *acpv2.InitialSessionConfigOptionBoolean:
			values[index].Enabled = &value.Value
		default:
			return nil, acp.Errorf(acp.CodeInvalidParams, "configOptions[%d] has an unsupported value type", index)
		}
	}
	return values, nil
}

// queryOptions takes no lock and runs no hook but LoadOptions, so it changes nothing.
func (s *Store) queryOptions(ctx context.Context, peer *acpv2.ClientConn, req *acpv2.SessionOptionsRequest) (*acpv2.SessionOptionsResponse, error) {
	if err := s.checkLogin(ctx, peer); err != nil {
		return nil, err
	}
	var values []configValue
	if req.SessionID != nil {
		session, err := s.acquireSession(ctx, peer, *req.SessionID)
		if err != nil {
			return nil, err
		}
		defer s.releaseSession(session)
		if options, isCurrent := session.getReusableOptions(); isCurrent {
			return &acpv2.SessionOptionsResponse{ConfigOptions: options.Config, AvailableCommands: options.Commands}, nil
		}
		stored, _, err := session.readStoredState(ctx)
		if err != nil {
			return nil, err
		}
		values = stored.configValues
	}
	options, err := s.loadOptions(ctx, peer, Setup{Cwd: req.Cwd, AdditionalDirectories: req.AdditionalDirectories})
	if err != nil {
		return nil, err
	}
	return &acpv2.SessionOptionsResponse{ConfigOptions: applyValues(options.Config, values), AvailableCommands: options.Commands}, nil
}

// SelectOption describes a config option that has one of several values.
type SelectOption struct {
	ID   acpv2.SessionConfigID
	Name string
	// Category is optional. A v1 client shows the category mode as its mode selector.
	Category acpv2.SessionConfigOptionCategory
	Values   []acpv2.SessionConfigSelectOption
	// Default is the initial value. If it is empty, that is the first of Values.
	Default acpv2.SessionConfigValueID
}

// BuildOption returns the option for [Store.Config], [Options] or [Session.SetConfig].
func (o SelectOption) BuildOption() acpv2.SessionConfigOption {
	if o.Default == "" && len(o.Values) > 0 {
		o.Default = o.Values[0].Value
	}
	option := acpv2.SessionConfigOption{
		ConfigID: o.ID, Name: o.Name,
		Type: &acpv2.SessionConfigOptionSelect{CurrentValue: o.Default, Options: acpv2.SessionConfigSelectOptionsUngrouped(o.Values)},
	}
	if o.Category != "" {
		option.Category = new(o.Category)
	}
	return option
}
