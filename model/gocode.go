package model

import "slices"

// GoCode is a Go type or expression, in pieces, so that generated packages and
// reference pages print it identically and each can qualify names in its own way.
type GoCode []GoPiece

// GoPiece is a name, or other source text.
type GoPiece struct {
	Text string
	Role GoRole
}

// GoRole specifies what a piece of code is.
type GoRole int

// The roles of pieces.
const (
	// GoText is printed verbatim.
	GoText GoRole = iota
	// GoBinding is a name in the protocol's own package.
	GoBinding
	// GoRuntime is a name in package acpjson.
	GoRuntime
	// GoBreak is a line break, which is optional.
	GoBreak
)

const (
	// GoTagField is the field in which an Unrecognized variant keeps its tag.
	GoTagField = "Tag"
	// GoUnknownField is the field in which a struct keeps unknown members.
	GoUnknownField = "UnknownMembers"
)

func newGoText(text string) GoCode    { return GoCode{{text, GoText}} }
func newGoBinding(name string) GoCode { return GoCode{{name, GoBinding}} }
func newGoRuntime(name string) GoCode { return GoCode{{name, GoRuntime}} }

func (c GoCode) addPrefix(prefix string) GoCode { return slices.Concat(newGoText(prefix), c) }

func (c GoCode) addArgument(arg GoCode) GoCode {
	return slices.Concat(c, newGoText("("), arg, newGoText(")"))
}

func (c GoCode) addTypeArgument(arg GoCode) GoCode {
	return slices.Concat(c, newGoText("["), arg, newGoText("]"))
}

// BuildGoType returns the Go type for t.
func (t *Type) BuildGoType() GoCode {
	if t.GoName != "" {
		return newGoBinding(t.GoName)
	}
	return t.BuildGoUnderlyingType()
}

// BuildGoUnderlyingType returns the type that t is declared as, unless it is a struct or a union.
func (t *Type) BuildGoUnderlyingType() GoCode {
	switch t.Kind {
	case String:
		return newGoText("string")
	case Integer:
		return newGoText(t.Format)
	case Number:
		return newGoText("float64")
	case Boolean:
		return newGoText("bool")
	case List:
		return t.Elem.BuildGoType().addPrefix("[]")
	case Map:
		if t.IsFreeForm() {
			return newGoRuntime("Object")
		}
		return t.Elem.BuildGoType().addPrefix("map[string]")
	case OrNull:
		if t.Elem.HasNil() {
			return t.Elem.BuildGoType()
		}
		return t.Elem.BuildGoType().addPrefix("*")
	case Alias:
		return t.Elem.BuildGoType()
	}
	return newGoRuntime("Raw")
}

// BuildGoVariantType returns the type that a union's interface holds for the variant t.
func (t *Type) BuildGoVariantType() GoCode {
	if t.Kind == Struct {
		return t.BuildGoType().addPrefix("*")
	}
	return t.BuildGoType()
}

// BuildGoPayloadType returns the type that handlers and calls point to, for params or a
// result of type t. A decoder cannot decode into a pointer to an interface, so
// a top-level union is raw JSON.
func (t *Type) BuildGoPayloadType() GoCode {
	if t.ResolveAliases().Kind == Union {
		return newGoRuntime("Raw")
	}
	return t.BuildGoType()
}

// GetGoConstantName returns the name of the capability's constant.
func (c *Capability) GetGoConstantName() string {
	return DeriveGoName(string(c.Side)) + "Cap" + c.GoName
}

// BuildGoType returns the type of the member's Go field.
func (f *Field) BuildGoType() GoCode {
	switch {
	case f.Patch:
		return newGoRuntime("Patch").addTypeArgument(f.Type.BuildGoType())
	case f.IsPointer():
		return f.Type.BuildGoType().addPrefix("*")
	}
	return f.Type.BuildGoType()
}

// IsFreeForm reports whether t is an object with any members.
func (t *Type) IsFreeForm() bool { return t.Kind == Map && t.Elem.ResolveAliases().Kind == Raw }

// HasNil reports whether the Go type can represent an absent value without a pointer.
func (t *Type) HasNil() bool {
	switch t.ResolveAliases().Kind {
	case List, Map, Raw, Union:
		return true
	}
	return false
}

// IsGoAlias reports whether t is declared with =, and so has no methods of its own.
func (t *Type) IsGoAlias() bool { return t.Kind == Alias || t.Kind == Raw && t.Variant == nil }

// MayBeNil reports whether a member that is not a patch can be absent or null.
func (f *Field) MayBeNil() bool { return !f.Patch && (!f.Required || f.Nullable) }

// IsPointer reports whether the member's Go field is a pointer.
func (f *Field) IsPointer() bool { return f.MayBeNil() && !f.Type.HasNil() }
