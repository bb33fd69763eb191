package model

import (
	"strings"

	"github.com/acpgen/acpgen/internal/collection"
)

// Capability is a feature that a side advertises when it initializes.
type Capability struct {
	// Side is the side that advertises it.
	Side   Side
	GoName string
	// Path leads from the side's capability root to a boolean that must be
	// true, or to an object that must be present.
	Path []*Field
	// Methods are the methods that the capability gates, as one group. If it is
	// empty, an implementation declares the capability explicitly.
	Methods []*Method
	// Uses are the parts of messages that need the capability.
	Uses []Use
}

// FormatPath returns the dotted wire path, such as "promptCapabilities.image".
func (c *Capability) FormatPath() string {
	return strings.Join(collection.MapItems(c.Path, func(f *Field) string { return f.Name }), ".")
}

// IsBoolean reports whether the capability is a boolean, not an object.
func (c *Capability) IsBoolean() bool {
	return c.Path[len(c.Path)-1].Type.ResolveAliases().Kind == Boolean
}

// Use is a part of a message that may only be sent to a peer with the capability.
type Use struct {
	Method *Method
	// InResult indicates that Steps start at the result, not at the params.
	InResult bool
	// Selector is Steps as text, such as "prompt/image".
	Selector string
	// Steps select the part. A step that reaches a list applies to each item.
	// The message uses the capability if the last step has a match: a
	// member that is present and not an empty list, the variant, or the value.
	Steps []Step
}

// GetPayloadType returns the type at which Steps start.
func (u Use) GetPayloadType() *Type {
	if u.InResult {
		return u.Method.Result
	}
	return u.Method.Params
}

// Step is one selector segment. Exactly one member is set.
type Step struct {
	// Field is a member, or the Union of a struct.
	Field   *Field
	Variant *Variant
	Value   *EnumValue
}

// GetElementID identifies the member, variant or enum value that Steps select.
func (u Use) GetElementID() string {
	switch last := u.Steps[len(u.Steps)-1]; {
	case last.Variant != nil:
		return last.Variant.GetID()
	case last.Value != nil:
		return last.Value.GoName
	default:
		return last.Field.ID
	}
}
