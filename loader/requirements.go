package loader

import (
	"cmp"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/acpgen/acpgen/model"
)

// RequirementEntry declares a condition on the params of requests.
type RequirementEntry struct {
	Pos         model.Pos              `yaml:"-"`
	ID          string                 `yaml:"id" jsonschema_description:"A stable name. A later entry with the same id replaces this one for its methods."`
	Description string                 `yaml:"description" jsonschema_description:"The condition, as a sentence."`
	Methods     []string               `yaml:"methods" jsonschema_description:"The requests that it applies to."`
	Select      string                 `yaml:"select,omitempty" jsonschema_description:"The checked part of the params: a dot selects a member, and a slash a variant."`
	Check       model.RequirementCheck `yaml:"check" jsonschema:"enum=absolutePath,enum=nonEmpty,enum=recognized,enum=unique,enum=schema,enum=offered" jsonschema_description:"The kind of condition."`
	Offers      string                 `yaml:"offers,omitempty" jsonschema_description:"For offered: the list in the receiver's initialize message."`
	Key         string                 `yaml:"key,omitempty" jsonschema_description:"For unique and offered: the member that identifies an item of the list."`
	Except      []string               `yaml:"except,omitempty" jsonschema_description:"For unique and offered: variants of the items that do not count."`
	Example     string                 `yaml:"example" jsonschema_description:"A JSON object whose members, set on valid params, violate the condition."`
	Policy      bool                   `yaml:"policy,omitempty" jsonschema_description:"The protocol does not demand the rejection, so conformance tests skip it."`
	Unstable    bool                   `yaml:"unstable,omitempty" jsonschema_description:"Only the unstable schema has it, or some of its methods."`
}

// ConnectionFlags are the rules of a connection that differ between versions.
type ConnectionFlags struct {
	RejectNullID             *bool `yaml:"rejectNullID,omitempty" jsonschema_description:"A request whose id is null is invalid."`
	RejectLateInitialize     *bool `yaml:"rejectLateInitialize,omitempty" jsonschema_description:"An initialize request after any other request is invalid."`
	RejectOlderVersion       *bool `yaml:"rejectOlderVersion,omitempty" jsonschema_description:"An agent rejects a lower protocol version instead of answering with its own."`
	CancelPromptBySession    *bool `yaml:"cancelPromptBySession,omitempty" jsonschema_description:"A client that abandons a prompt also sends the method with the role cancel."`
	ClientCancelsPermissions *bool `yaml:"clientCancelsPermissions,omitempty" jsonschema_description:"A client that cancels a session answers its pending permission requests as cancelled."`
}

// applyConnectionFlags applies the flags that the overlay sets, by their Go names.
func (l *loader) applyConnectionFlags(flags ConnectionFlags) {
	for field, value := range reflect.ValueOf(flags).Fields() {
		if !value.IsNil() {
			l.protocol.ConnectionFlags[field.Name] = value.Elem().Bool()
		}
	}
}

// applyRequirement applies the entry to each of its methods that the schema has.
func (l *loader) applyRequirement(entry RequirementEntry) (err error) {
	example := jsontext.Value(entry.Example)
	if entry.ID == "" || example.Compact() != nil || example.Kind() != '{' {
		return errors.New("a requirement needs an id, and a JSON object as its example")
	}
	for _, name := range entry.Methods {
		methods, findErr := l.findMethods(name)
		err = cmp.Or(err, findErr)
		for _, m := range methods {
			requirement := &model.Requirement{ID: entry.ID, Description: entry.Description, Example: string(example), Policy: entry.Policy, Check: entry.Check}
			if resolveErr := l.resolveRequirement(requirement, m, entry); resolveErr != nil {
				err = cmp.Or(err, fmt.Errorf("%s: %w", name, resolveErr))
				continue
			}
			isReplaced := func(other *model.Requirement) bool { return other.ID == requirement.ID }
			m.Requirements = append(slices.DeleteFunc(m.Requirements, isReplaced), requirement)
		}
	}
	return err
}

// resolveRequirement sets the Steps, Offers and Keys of requirement.
func (l *loader) resolveRequirement(requirement *model.Requirement, m *model.Method, entry RequirementEntry) (err error) {
	if m.IsNotification() || m.Params.ResolveAliases().Kind != model.Struct {
		return errors.New("expected a request whose params are an object")
	}
	if entry.Select != "" {
		if requirement.Steps, err = selectSteps(m.Params, entry.Select); err != nil {
			return err
		}
	}
	selectedType, err := getSelectedType(m.Params, requirement.Steps)
	if err != nil {
		return err
	}
	item := getListItem(selectedType)
	if requirement.Check == model.CheckRecognized && item.Union != nil {
		requirement.Steps, item = append(requirement.Steps, model.Step{Field: item.Union}), item.Union.Type.ResolveAliases()
	}
	isApplicable := item.Kind == model.String
	switch requirement.Check {
	case model.CheckAbsolutePath, model.CheckNonEmpty:
	case model.CheckSchema:
		isApplicable = requirement.Steps != nil
	case model.CheckRecognized:
		isApplicable = isApplicable && item.Values != nil || item.FindVariantBySelection(model.Unrecognized) != nil
	case model.CheckUnique:
		isApplicable = true
		requirement.Keys, err = findItemKeys(selectedType, entry)
	case model.CheckOffered:
		if payload := l.protocol.FindInitializePayload(m.Side); payload != nil {
			requirement.Offers = payload.FindField(entry.Offers)
		}
		if requirement.Offers == nil {
			return fmt.Errorf("the initialize message of the %s has no member %q", m.Side, entry.Offers)
		}
		requirement.Keys, err = findItemKeys(requirement.Offers.Type.ResolveAliases(), entry)
	default:
		return fmt.Errorf("there is no check %q", requirement.Check)
	}
	if !isApplicable {
		return fmt.Errorf("the check %s does not apply to %s", requirement.Check, cmp.Or(item.ID, string(item.Kind)))
	}
	return err
}

// getSelectedType returns the type at the end of steps. It fails if they pass through
// anything but structs, unions and lists.
func getSelectedType(t *model.Type, steps []model.Step) (*model.Type, error) {
	for _, step := range steps {
		switch kind := getListItem(t).Kind; {
		case kind == model.Struct && step.Field != nil && !step.Field.Patch:
			t = step.Field.Type
		case kind == model.Union && step.Variant != nil:
			t = step.Variant.Type
		default:
			return nil, errors.New("a requirement cannot select a patch, an enum value, or an item of a map or of a nullable list")
		}
	}
	return t.ResolveAliases(), nil
}

// getListItem returns the item type of a list, and any other type itself.
func getListItem(t *model.Type) *model.Type {
	if t = t.ResolveAliases(); t.Kind == model.List {
		return t.Elem.ResolveAliases()
	}
	return t
}

func findItemKeys(list *model.Type, entry RequirementEntry) (keys []model.ItemKey, err error) {
	if list.Kind != model.List {
		return nil, fmt.Errorf("the check %s needs a list, not %s", entry.Check, cmp.Or(list.ID, string(list.Kind)))
	}
	item := getListItem(list)
	candidates := []*model.Type{item}
	for _, variant := range item.Variants {
		if !slices.Contains(entry.Except, variant.Label) {
			candidates = append(candidates, variant.Type)
		}
	}
	for _, t := range candidates {
		if f := t.FindField(entry.Key); f != nil && !f.MayBeNil() && f.Type.ResolveAliases().Kind == model.String {
			keys = append(keys, model.ItemKey{Item: t, Field: f})
		}
	}
	if keys == nil {
		return nil, fmt.Errorf("%s has no required string member %q", cmp.Or(item.ID, string(item.Kind)), entry.Key)
	}
	return keys, nil
}
