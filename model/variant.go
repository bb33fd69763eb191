package model

import "github.com/acpgen/acpgen/internal/collection"

// Selection is the rule by which a decoder selects a variant. It is decided
// from the schema; no decoder tries variants until one decodes.
type Selection int

// The selections.
const (
	// ByTag selects the variant whose Label is the value of the union's Tag.
	ByTag Selection = iota
	// ByNoTag selects the variant when the tag is absent, or equals its Label.
	ByNoTag
	// Unrecognized matches the tags that no other variant has.
	Unrecognized
	// ByShape selects the variant by its JSON type and its Members.
	ByShape
	// Anything holds, as raw JSON, each value that matches no other variant.
	Anything
)

// UnrecognizedLabel is the Label of every Unrecognized variant. It is not
// "unknown", which is a real tag.
const UnrecognizedLabel = "unrecognized"

// Variant is one form of a Union.
type Variant struct {
	// Label is the tag, or else the variant's title.
	Label     string
	Doc       Doc
	Union     *Type
	Type      *Type
	Selection Selection
	// Members distinguish a ByShape variant from others of its JSON type: the object,
	// or the first item of the list, has them all. If it is empty, the variant matches
	// the values that match no other variant.
	Members []*Field
	// AnyMember indicates that one of Members is sufficient for a match.
	AnyMember bool
	// TakesUnknownTags indicates that a ByNoTag variant also matches an unknown tag,
	// if its required members have the right JSON types.
	TakesUnknownTags bool
	// State holds the effects of a message that carries this variant.
	State []StateRule
}

// GetID returns the variant's path in the schema, such as "ContentBlock/text".
func (v *Variant) GetID() string {
	if owner := v.Union.Owner; owner != nil {
		return owner.ID + "/" + v.Label
	}
	return v.Union.ID + "/" + v.Label
}

// IsUnrecognized reports whether t is the variant that matches a union's unknown tags.
func (t *Type) IsUnrecognized() bool { return t.Variant != nil && t.Variant.Selection == Unrecognized }

// FindVariant returns the variant of a union with a label, or nil.
func (t *Type) FindVariant(label string) *Variant {
	return collection.FindItem(t.ResolveAliases().Variants, func(v *Variant) bool { return v.Label == label })
}

// FindVariantBySelection returns the first variant of a union with a selection, or nil.
func (t *Type) FindVariantBySelection(s Selection) *Variant {
	return collection.FindItem(t.ResolveAliases().Variants, func(v *Variant) bool { return v.Selection == s })
}
