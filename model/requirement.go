package model

// RequirementCheck is the kind of condition that a [Requirement] states.
type RequirementCheck string

// The requirement checks.
const (
	// CheckAbsolutePath requires a string to be an absolute path.
	CheckAbsolutePath RequirementCheck = "absolutePath"
	// CheckNonEmpty requires a string not to be empty.
	CheckNonEmpty RequirementCheck = "nonEmpty"
	// CheckRecognized requires a variant or an enum value that the schema lists.
	CheckRecognized RequirementCheck = "recognized"
	// CheckUnique requires the items of a list to differ in their Key.
	CheckUnique RequirementCheck = "unique"
	// CheckSchema requires a value to satisfy the constraints of its schema.
	CheckSchema RequirementCheck = "schema"
	// CheckOffered requires a string to be the Key of an item of Offers.
	CheckOffered RequirementCheck = "offered"
)

// Requirement is a condition on the params of a request. The receiver rejects a
// request that violates it with the error "invalid params".
type Requirement struct {
	ID          string
	Description string
	// Example is a JSON object whose members, set on valid params, violate it.
	Example string
	// Policy is true if the protocol permits, but does not demand, the rejection.
	Policy bool
	Check  RequirementCheck
	// Steps select the checked value in the params. A step that reaches a list applies
	// to each item.
	Steps []Step
	// Offers is a list in the receiver's payload of initialize, for CheckOffered.
	Offers *Field
	// Keys holds the member that identifies an item of the list: one for each variant
	// that has it, or a single one if the items are structs.
	Keys []ItemKey
}

// ItemKey is the required string member that identifies list items of one type.
type ItemKey struct {
	Item  *Type
	Field *Field
}
