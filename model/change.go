package model

// Change is one difference between two revisions of a protocol.
type Change struct {
	Code Code
	// Element is a method's name, the ID of a type, member or variant, or
	// "Enum/value". For a removal it is from the old revision.
	Element string
	// Was is the previous name of a renamed Element.
	Was string
	// Text is a sentence about Element. It is plain text, and untrusted.
	Text string
	// Sentences holds the changed text, for DocChanged and RequirementChanged.
	Sentences []SentenceChange
	// Methods names, in order, the methods whose messages can contain Element.
	Methods []string
	// BreaksWire lists the sides that, if they stay at the old revision, can
	// fail with a peer at the new one.
	BreaksWire []Side
	// BreaksGo reports that code which uses the old bindings may stop compiling.
	BreaksGo bool

	// Type is the named type that is or contains Element, and Method the method
	// that is Element. They are of the new revision, and nil if it has none.
	Type   *Type
	Method *Method
}

// Class is a consequence of a change.
type Class string

// The classes, from the most severe.
const (
	ClassWire Class = "wire"
	ClassGo   Class = "go"
	// ClassRequirement is a changed sentence with an RFC 2119 keyword.
	ClassRequirement Class = "requirement"
	// ClassAdditive is a structural change that breaks nothing.
	ClassAdditive Class = "additive"
	ClassDocs     Class = "docs"
)

// AllClasses lists the classes, from the most severe.
var AllClasses = []Class{ClassWire, ClassGo, ClassRequirement, ClassAdditive, ClassDocs}

// ListClasses returns one class, or ClassWire and ClassGo.
func (c Change) ListClasses() []Class {
	switch {
	case len(c.BreaksWire) > 0 && c.BreaksGo:
		return []Class{ClassWire, ClassGo}
	case len(c.BreaksWire) > 0:
		return []Class{ClassWire}
	case c.BreaksGo:
		return []Class{ClassGo}
	case c.Code == RequirementChanged:
		return []Class{ClassRequirement}
	case c.Code == DocChanged || c.Code == StatusChanged:
		return []Class{ClassDocs}
	}
	return []Class{ClassAdditive}
}

// IsBreaking reports whether the change breaks the wire or Go callers.
func (c Change) IsBreaking() bool { return len(c.BreaksWire) > 0 || c.BreaksGo }

// Code is the kind of a change. Scripts rely on its text.
type Code string

// The codes.
const (
	MethodAdded        Code = "method-added"
	MethodRemoved      Code = "method-removed"
	MethodRenamed      Code = "method-renamed"
	MethodChanged      Code = "method-changed"
	GateChanged        Code = "gate-changed"
	TypeAdded          Code = "type-added"
	TypeRemoved        Code = "type-removed"
	TypeRenamed        Code = "type-renamed"
	TypeChanged        Code = "type-changed"
	MemberAdded        Code = "member-added"
	MemberRemoved      Code = "member-removed"
	MemberRenamed      Code = "member-renamed"
	MemberMoved        Code = "member-moved"
	MemberChanged      Code = "member-changed"
	VariantAdded       Code = "variant-added"
	VariantRemoved     Code = "variant-removed"
	VariantRenamed     Code = "variant-renamed"
	TagChanged         Code = "tag-changed"
	ValueAdded         Code = "value-added"
	ValueRemoved       Code = "value-removed"
	ValueRenamed       Code = "value-renamed"
	ConstraintChanged  Code = "constraint-changed"
	DefaultChanged     Code = "default-changed"
	LeniencyChanged    Code = "leniency-changed"
	StateChanged       Code = "state-changed"
	CapabilityAdded    Code = "capability-added"
	CapabilityRemoved  Code = "capability-removed"
	ConstructorAdded   Code = "constructor-added"
	ConstructorRemoved Code = "constructor-removed"
	GoChanged          Code = "go-changed"
	StatusChanged      Code = "status-changed"
	RequirementChanged Code = "requirement-changed"
	DocChanged         Code = "doc-changed"
)
