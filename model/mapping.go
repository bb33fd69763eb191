package model

import (
	"slices"
	"strings"

	"github.com/acpgen/acpgen/internal/collection"
)

// Mapping pairs the v1 and v2 models under the adapter's rules.
type Mapping struct {
	V1, V2  *Protocol
	Methods []*MethodPair
	// Conversions holds each pair of named types, once for each direction.
	Conversions []*Conversion
	// Renames lists the elements that have another name in each version.
	Renames []Rename
	// Rules lists the rules that apply to these models, in the order written.
	Rules  []*Rule
	Losses []*Loss
	// Drafts lists the features that the adapter carries as raw JSON if these
	// models lack them.
	Drafts []Draft
	// UnavailableDraftMethods lists the methods that these models lack and that a
	// rule excludes from forwarding.
	UnavailableDraftMethods []string
	// ExtensionMethods lists the methods without "_" that an extension adds to one
	// version. The adapter forwards them as raw JSON.
	ExtensionMethods []string
}

// Draft is a feature of the unstable schemas. Exactly one of Update, Transport and
// Method is set.
type Draft struct {
	Update, Transport, Method string
	// V1 and V2 are the paths of the capability in the params or result of
	// initialize. V2 is empty if v2 requires none.
	V1, V2 string
	// ID is the member that identifies the entity of an update in session history.
	ID           string
	ReplacesMeta bool
}

// Loss is a kind of information that translation cannot preserve.
type Loss struct {
	// Code is stable, and is what the adapter reports.
	Code string
	Doc  string
}

// MethodPair is a method and its counterpart. Either may be nil.
type MethodPair struct {
	V1, V2 *Method
	// Stateful is true if the method needs session state in addition to the conversion of its
	// params and result.
	Stateful bool
	// Loss is set if the adapter does not forward the method.
	Loss *Loss
	// Note describes the adapter's handling, in Markdown.
	Note string
}

// Rename gives the IDs of one member, variant or type in both versions.
type Rename struct{ V1, V2 string }

// Action is what a rule does with its element.
type Action string

// The actions.
const (
	// Drop omits the element, and reports a loss.
	Drop Action = "drop"
	// Refuse is like Drop, but fails a request.
	Refuse Action = "refuse"
	// Become converts a variant or enum value into another.
	Become Action = "become"
	// Fill supplies a member of the target where the source has none.
	Fill Action = "fill"
	// Delegate calls a hand-written step for a member or variant.
	Delegate Action = "step"
	// Manual leaves the element to the state machines, in both directions.
	Manual Action = "manual"
)

// Rule describes the conversion of a member, variant or enum value.
type Rule struct {
	// Element is an ID in the model of Version.
	Element string
	Version int
	Action  Action
	// Target is the label, value or JSON of Become and Fill, or the name of a step.
	Target string
	Loss   *Loss
	Note   string
}

// Conversion turns one named type into its counterpart.
type Conversion struct {
	From, To *Type
	// ToVersion is the version of To.
	ToVersion int
	// Members is for two structs.
	Members []MemberMap
	// Variants is for a From that is a union.
	Variants []VariantMap
	// Wrap is the variant of To that a From that is a struct becomes.
	Wrap *Variant
	// Values holds the enum values that have a rule. One with no From represents
	// every value that To does not list.
	Values []ValueMap
}

// ForwardsRawJSON reports whether v is a custom variant that To accepts as an
// unrecognized variant.
func (c *Conversion) ForwardsRawJSON(v *Variant) bool {
	return strings.HasPrefix(v.Label, "_") && c.To.Open && c.To.Tag == c.From.Tag && !c.To.IsPart() && !c.From.IsPart()
}

// IsFlagAndMarker reports whether two optional members are equivalent: flag if it is true,
// and marker if it is an object.
func IsFlagAndMarker(flag, marker *Field) bool {
	t := marker.Type.ResolveAliases()
	isRequired := func(f *Field) bool { return f.Required }
	return flag.Type.ResolveAliases().Kind == Boolean && t.Kind == Struct && t.Union == nil && !slices.ContainsFunc(t.Fields, isRequired) &&
		!flag.Required && !marker.Required && !flag.Patch && !marker.Patch
}

// MemberMap describes the conversion of a member. To is nil if it is dropped, and From if
// it is only filled.
type MemberMap struct {
	From, To *Field
	Rule     *Rule
	// Fill replaces an absent From.
	Fill *Value
	// Parts, if not nil, holds the members of a dropped From that count as lost.
	Parts []MemberMap
}

// VariantMap describes the conversion of a variant. To is nil if it has no counterpart.
type VariantMap struct {
	From *Variant
	To   *Type
	Rule *Rule
}

// ValueMap describes the conversion of an enum value.
type ValueMap struct {
	From, To *EnumValue
	Rule     *Rule
}

// FindCounterpart returns the type that t converts to, or nil. It prefers one with
// the same ID.
func (m *Mapping) FindCounterpart(t *Type) *Type {
	var counterpart *Type
	for _, c := range m.Conversions {
		if c.From == t && (counterpart == nil || c.To.ID == t.ID) {
			counterpart = c.To
		}
	}
	return counterpart
}

// FindLoss returns the loss with the given code, or nil.
func (m *Mapping) FindLoss(code string) *Loss {
	return collection.FindItem(m.Losses, func(loss *Loss) bool { return loss.Code == code })
}

// DropCapability makes the converters drop a capability of version in both directions.
func (m *Mapping) DropCapability(c *Capability, version int) {
	field := c.Path[len(c.Path)-1]
	rule := &Rule{Element: field.ID, Version: version, Action: Drop, Loss: m.FindLoss("capability-dropped")}
	for _, conversion := range m.Conversions {
		for i, member := range conversion.Members {
			if member.From != nil && member.To != nil && !member.To.Required && (member.From == field || member.To == field) {
				conversion.Members[i] = MemberMap{From: member.From, Rule: rule}
			}
		}
	}
}

// DropMethod makes the adapter refuse a method and its counterparts.
func (m *Mapping) DropMethod(method *Method) {
	for _, pair := range m.Methods {
		if pair.V1 == method || pair.V2 == method {
			pair.Stateful, pair.Loss = false, m.FindLoss("method-unavailable")
		}
	}
}
