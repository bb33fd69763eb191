package model

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/acpgen/acpgen/internal/collection"
)

// StateAction is how a message changes stored state.
type StateAction string

// The actions.
const (
	Upsert  StateAction = "upsert"
	Append  StateAction = "append"
	Replace StateAction = "replace"
	Remove  StateAction = "remove"
	// Rewind removes the entities after the position that the target's anchor names.
	Rewind StateAction = "rewind"
)

// The scopes of state rules.
const (
	SessionScope = "session"
	AgentScope   = "agent"
)

// WholeValue is the Path of the slot of a store that holds one value.
const WholeValue = "."

// StateRule is one effect of a message on what its receiver stores.
type StateRule struct {
	Pos Pos
	// Scope is [SessionScope] or [AgentScope].
	Scope  string
	Action StateAction
	// Target names the store.
	Target string
	// ID is the dotted path of the entity's key, or empty for a single record.
	ID string
	// Field is the dotted path that is written, or empty for the whole entity.
	Field string
	// Value is the dotted path of the source, or empty for the whole message.
	Value string
}

// State is a protocol's state rules, resolved against its types.
type State struct {
	// Stores is sorted by Go name.
	Stores []*StateStore
	// Effects holds the resolved rules of each message type.
	Effects map[*Type][]*StateEffect
	// SessionID and Update are the members of the notification that carries session updates.
	SessionID, Update *Field
}

// StateStore is one target of the state rules.
type StateStore struct {
	Scope, Target, GoName string
	// KeyType and KeyName describe the id of an entity. A single record has neither.
	KeyType *Type
	KeyName string
	Slots   []*StateSlot
	Effects []*StateEffect
	// Anchor is set if each entity names a position next to another entity.
	Anchor *StateAnchor
}

// StateSlot is a member of a stored entity.
type StateSlot struct {
	Path, GoName string
	Doc          Doc
	Type         *Type
	// IsBytes indicates that text is appended to it, so it is stored as a byte slice.
	IsBytes bool
	Initial *Value
}

// StateEffect is a rule, bound to its store and to the message type that carries it.
type StateEffect struct {
	StateRule
	Store   *StateStore
	Message *Type
	// ValueType is the type at the rule's Value path.
	ValueType *Type
}

// StateAnchor is a slot whose union names another entity, and a side of it.
type StateAnchor struct {
	Slot    *StateSlot
	Targets []AnchorTarget
}

// AnchorTarget is the variant of an anchor that names an entity of Store.
type AnchorTarget struct {
	Variant *Variant
	Store   *StateStore
	// ID holds the entity's key, and Position one of Before and After.
	ID, Position  *Field
	Before, After *EnumValue
}

// FindSlot returns the slot with a path, or nil.
func (s *StateStore) FindSlot(path string) *StateSlot {
	return collection.FindItem(s.Slots, func(slot *StateSlot) bool { return slot.Path == path })
}

// IsSingleValue reports whether the store holds one value, and so needs no struct.
func (s *StateStore) IsSingleValue() bool { return s.KeyType == nil && s.FindSlot(WholeValue) != nil }

// IsKey reports whether f, a member of the effect's value, is the entity's id.
func (e *StateEffect) IsKey(f *Field) bool {
	return e.ID == strings.TrimPrefix(e.Value+"."+f.Name, ".")
}

// IsSameType reports whether two types have one Go type.
func IsSameType(a, b *Type) bool {
	a, b = a.ResolveAliases(), b.ResolveAliases()
	if a.GoName != "" || b.GoName != "" || a.Kind != b.Kind {
		return a == b
	}
	if a.Elem != nil {
		return IsSameType(a.Elem, b.Elem)
	}
	return a.Kind != Integer || a.Format == b.Format
}

// ResolvePath returns the type at a dotted path. In a union it uses the variants
// that have the path.
func (t *Type) ResolvePath(path string) (*Type, error) {
	if t = t.ResolveAliases(); path == "" {
		return t, nil
	}
	name, remainingPath, _ := strings.Cut(path, ".")
	if f := t.FindField(name); f != nil {
		return f.Type.ResolvePath(remainingPath)
	}
	var resolvedType *Type
	for _, v := range t.Variants {
		leaf, err := v.Type.ResolvePath(path)
		if err != nil {
			continue
		}
		if resolvedType != nil && !IsSameType(resolvedType, leaf) {
			return nil, fmt.Errorf("%q has several types in %s", path, t.ID)
		}
		resolvedType = leaf
	}
	if resolvedType == nil {
		return nil, fmt.Errorf("%s has no member %q", cmp.Or(t.ID, string(t.Kind)), name)
	}
	return resolvedType, nil
}
