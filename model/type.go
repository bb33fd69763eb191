package model

import (
	"slices"
	"strconv"
	"strings"

	"github.com/acpgen/acpgen/internal/collection"
)

// Kind is the form of a type.
type Kind string

// The kinds.
const (
	String  Kind = "string"
	Integer Kind = "integer"
	Number  Kind = "number"
	Boolean Kind = "boolean"
	// Raw is any JSON value.
	Raw  Kind = "any"
	List Kind = "array"
	// Map is an object whose members all have type Elem.
	Map    Kind = "map"
	Struct Kind = "object"
	Union  Kind = "union"
	// Alias is another name for Elem.
	Alias Kind = "alias"
	// OrNull is an item of a list or map that is Elem or null.
	OrNull Kind = "nullable"
)

// Type is a definition, a part of one that needs a Go name, or an anonymous
// scalar, list or map.
type Type struct {
	// ID is the type's path in the schema: a definition ("ContentBlock"), a
	// variant ("ContentBlock/text"), the type of a member ("Plan.status") or
	// the union inlined in a struct ("DiffChange/*"). ID and GoName are
	// empty for an anonymous type.
	ID     string
	GoName string
	Doc    Doc
	Pos    Pos
	Kind   Kind
	Group  *Group
	// Definition indicates that the schema itself names the type.
	Definition bool
	// Hidden excludes the type from reference pages.
	Hidden bool
	// Nullable indicates that every use of the definition admits null.
	Nullable bool
	// Open indicates that the schema admits enum values or tags that it does not
	// list. Decoders preserve unlisted values even if Open is false.
	Open bool
	// OpenDoc describes the unlisted values of an Open enum.
	OpenDoc Doc
	// State holds the effects of a message of this type.
	State []StateRule

	// Format is the Go type of an Integer, or the format of a String.
	Format string
	Limits Limits
	// Values is not empty for a String or Integer that is an enum.
	Values []*EnumValue
	// Elem is the item type of a List or Map, or the target of an Alias or OrNull.
	Elem *Type

	// Fields are the members of a Struct, without the tag of any variant.
	Fields []*Field
	// Union, if set, holds a variant whose members share the Struct's object.
	Union *Field
	// Base is the definition whose members are exactly this variant's.
	Base *Type
	// Forbidden names members that the Struct must not have.
	Forbidden []string
	// Closed forbids all members that the Struct does not declare.
	Closed     bool
	Conditions []Condition
	// Variant is set if the type is a variant of a union.
	Variant *Variant

	// Tag is the member that discriminates a Union's variants, or empty.
	Tag      string
	Variants []*Variant
	// Owner is set for a Union that exists only beside that struct's members.
	Owner *Type
}

// Limits are the constraints that a Go type cannot express.
type Limits struct {
	// Min and Max bound a number, the length of a string or the size of a list.
	Min, Max *float64
	// Pattern is a regular expression that a string must contain.
	Pattern string
	Base64  bool
}

// GetIntegerBits returns the size of the Go type that is an Integer's Format.
func GetIntegerBits(format string) int {
	bits, _ := strconv.Atoi(strings.TrimLeft(format, "uint"))
	return bits
}

// FitsInteger reports whether the Go type that is an Integer's Format holds a number.
func FitsInteger(digits, format string) bool {
	_, err := strconv.ParseInt(digits, 10, GetIntegerBits(format))
	if strings.HasPrefix(format, "u") {
		_, err = strconv.ParseUint(digits, 10, GetIntegerBits(format))
	}
	return err == nil
}

// Condition makes members required, depending on another member.
type Condition struct {
	// If must be present, and equal to Equals if that is set.
	If     *Field
	Equals *Value
	Then   []RequiredMember
}

// RequiredMember is a member that a Condition requires.
type RequiredMember struct {
	Field *Field
	// Variant, if set, is the variant that the member must hold.
	Variant *Variant
}

// EnumValue is a listed value of an enum.
type EnumValue struct {
	// Text is the string, or the digits of the integer.
	Text   string
	GoName string
	Doc    Doc
	Pos    Pos
}

// Field is a member of a Struct.
type Field struct {
	// ID is where the member is declared, as in "ToolCall.title". Structs that
	// include a definition's members share their IDs.
	ID string
	// Name is the member's name on the wire. It is empty for a Union.
	Name     string
	GoName   string
	Doc      Doc
	Pos      Pos
	Type     *Type
	Required bool
	Nullable bool
	// Patch indicates that absent keeps a stored value and null clears it.
	Patch bool
	// Default is the value of an absent member, or nil.
	Default *Value

	// DropInvalid turns an invalid value into Default, else into an empty
	// required list, else into an absent member.
	DropInvalid bool
	// NullIsEmpty turns null into an empty list or map.
	NullIsEmpty bool
	// SkipInvalidItems drops the items of a list that fail to decode.
	SkipInvalidItems bool
}

// IsMeta reports whether f is the member that ACP reserves for custom data.
func (f *Field) IsMeta() bool { return f.Name == "_meta" }

// ResolveAliases follows aliases.
func (t *Type) ResolveAliases() *Type {
	for t.Kind == Alias {
		t = t.Elem
	}
	return t
}

// GetItemType returns the type inside any aliases, lists and maps.
func (t *Type) GetItemType() *Type {
	for seen := map[*Type]bool{}; t.Elem != nil && !seen[t]; t = t.Elem {
		seen[t] = true
	}
	return t
}

// FindField returns the member with a wire name, or nil.
func (t *Type) FindField(name string) *Field {
	return collection.FindItem(t.ResolveAliases().Fields, func(f *Field) bool { return f.Name == name })
}

// ListAllFields returns the members, and then the union in the same object if there is one.
func (t *Type) ListAllFields() []*Field {
	if t.Union == nil {
		return t.Fields
	}
	return append(slices.Clip(t.Fields), t.Union)
}

// FindEnumValue returns the listed enum value with the given text, or nil.
func (t *Type) FindEnumValue(text string) *EnumValue {
	return collection.FindItem(t.ResolveAliases().Values, func(v *EnumValue) bool { return v.Text == text })
}

// IsPart reports whether t has no JSON object of its own: it is a union beside
// another struct's members, or a variant generated for such a union.
func (t *Type) IsPart() bool {
	return t.Owner != nil || t.Variant != nil && t.Variant.Union.Owner != nil && !t.Definition
}

// KeepsUnknownMembers reports whether a Struct stores the unknown members of its
// object. Each object has one such store, however many unions share it.
func (t *Type) KeepsUnknownMembers() bool {
	inVariant := t.Union != nil && t.Union.Type.Owner == nil
	return t.Kind == Struct && !t.IsPart() && !inVariant
}

// WalkTypes calls visit once for t and each type reachable from t. It does not descend
// below a type for which visit returns false.
func (t *Type) WalkTypes(visit func(*Type) bool) {
	seen := map[*Type]bool{}
	var walkType func(*Type)
	walkType = func(t *Type) {
		if t == nil || seen[t] {
			return
		}
		if seen[t] = true; !visit(t) {
			return
		}
		walkType(t.Elem)
		walkType(t.Base)
		for _, f := range t.ListAllFields() {
			walkType(f.Type)
		}
		for _, v := range t.Variants {
			walkType(v.Type)
		}
	}
	walkType(t)
}
