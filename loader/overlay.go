package loader

import (
	"github.com/acpgen/acpgen/internal/input"
	"github.com/acpgen/acpgen/model"
)

// Overlay holds the rules that a schema states only in its descriptions.
type Overlay struct {
	Versions     []int                       `yaml:"versions,omitempty" jsonschema_description:"The protocol versions that the overlay is for. With none, it is for all."`
	NextVersion  []string                    `yaml:"nextVersion,omitempty" jsonschema_description:"Members, as Type.member, that only a schema of the next protocol version has."`
	Roles        map[string]input.YAMLString `yaml:"roles,omitempty" jsonschema_description:"The method that has each role for the connection runtime."`
	Methods      []MethodEntry               `yaml:"methods,omitempty" jsonschema_description:"Facts about single methods."`
	Groups       []GroupEntry                `yaml:"groups,omitempty" jsonschema_description:"Topics, which split Go files and reference pages."`
	Patches      []PatchEntry                `yaml:"patches,omitempty" jsonschema_description:"Types in which null clears a stored value."`
	Initial      map[string]input.YAMLString `yaml:"initial,omitempty" jsonschema_description:"The JSON that a member or type starts with in session state, and that null resets it to."`
	Anchors      []AnchorEntry               `yaml:"anchors,omitempty" jsonschema_description:"How stored entities name a position in the timeline, for x-state rules with the action rewind."`
	Capabilities []CapabilityEntry           `yaml:"capabilities,omitempty" jsonschema_description:"What each capability gates."`
	Requirements []RequirementEntry          `yaml:"requirements,omitempty" jsonschema_description:"Conditions on params, for which the receiver rejects a request."`
	Connection   ConnectionFlags             `yaml:"connection,omitempty" jsonschema_description:"The rules of a connection that differ between versions."`
	Constructors []ConstructorEntry          `yaml:"constructors,omitempty" jsonschema_description:"Functions that build common values."`
	Turn         []TurnEntry                 `yaml:"turn,omitempty" jsonschema_description:"The messages of a typical turn, for the sequence diagram of the reference."`
	Preview      bool                        `yaml:"preview,omitempty" jsonschema_description:"The protocol version is not final, which each of its reference pages states."`
	Replacements []ReplacementEntry          `yaml:"replacements,omitempty" jsonschema_description:"What this version has in place of methods and types of the other version, for the reference."`
	Names        map[string]input.YAMLString `yaml:"names,omitempty" jsonschema_description:"Go names, by the element's path in the schema."`

	// Expect specifies which entries must match the schema. The other entries are
	// skipped if they do not match.
	Expect Expectation `yaml:"-"`
}

// Expectation specifies which entries of an overlay are reported if they match nothing.
type Expectation int

// The expectations.
const (
	ExpectAll Expectation = iota
	// ExpectStable exempts the entries that are marked unstable.
	ExpectStable
	ExpectNone
)

func (e Expectation) requiresMatch(unstable bool) bool {
	return e == ExpectAll || e == ExpectStable && !unstable
}

// MethodEntry describes the methods with one name.
type MethodEntry struct {
	Pos       model.Pos `yaml:"-"`
	Name      string    `yaml:"name" jsonschema_description:"The method's name on the wire."`
	Required  bool      `yaml:"required,omitempty" jsonschema_description:"Every implementation of its side must handle it."`
	Condition string    `yaml:"condition,omitempty" jsonschema_description:"What gates it, other than a capability, in prose."`
	Cancelled string    `yaml:"cancelled,omitempty" jsonschema_description:"The result, as JSON, that answers it when it is cancelled."`
	Unstable  bool      `yaml:"unstable,omitempty" jsonschema_description:"Only the unstable schema has it."`
}

// GroupEntry declares a group of related methods and types.
type GroupEntry struct {
	Pos      model.Pos `yaml:"-"`
	Name     string    `yaml:"name" jsonschema_description:"A short name, for files and links."`
	Title    string    `yaml:"title,omitempty" jsonschema_description:"The heading on reference pages."`
	Methods  []string  `yaml:"methods,omitempty" jsonschema_description:"Method names. One that ends in * stands for those that no group names."`
	Types    []string  `yaml:"types,omitempty" jsonschema_description:"Types that belong here, with all that they use."`
	Unstable bool      `yaml:"unstable,omitempty" jsonschema_description:"Only the unstable schema has it."`
}

// PatchEntry makes the optional, nullable members of a type patches. The payload
// of an x-state upsert needs an entry only for its exceptions.
type PatchEntry struct {
	Pos      model.Pos `yaml:"-"`
	Type     string    `yaml:"type" jsonschema_description:"The type whose optional, nullable members are patches."`
	Except   []string  `yaml:"except,omitempty" jsonschema_description:"Members in which null means the same as absent."`
	Unstable bool      `yaml:"unstable,omitempty" jsonschema_description:"Only the unstable schema has it."`
}

// CapabilityEntry specifies what a capability gates.
type CapabilityEntry struct {
	Pos      model.Pos  `yaml:"-"`
	Side     model.Side `yaml:"side" jsonschema:"enum=agent,enum=client" jsonschema_description:"The side that advertises it."`
	Path     string     `yaml:"path" jsonschema_description:"Its dotted path in that side's initialize message."`
	Name     string     `yaml:"name,omitempty" jsonschema_description:"Its Go name."`
	Methods  []string   `yaml:"methods,omitempty" jsonschema_description:"The methods that it promises."`
	Params   []string   `yaml:"params,omitempty" jsonschema_description:"Parts of params that need it, as METHOD SELECTOR: a dot selects a member, and a slash a variant or an enum value."`
	Results  []string   `yaml:"results,omitempty" jsonschema_description:"Parts of results that need it, written as for params."`
	Unstable bool       `yaml:"unstable,omitempty" jsonschema_description:"Only the unstable schema has it, or some of what it gates."`
}

// ConstructorEntry declares a function that builds a value.
type ConstructorEntry struct {
	Pos      model.Pos `yaml:"-"`
	Name     string    `yaml:"name" jsonschema_description:"The function's Go name."`
	Doc      string    `yaml:"doc" jsonschema_description:"The rest of a sentence that begins with the name."`
	Type     string    `yaml:"type" jsonschema_description:"The type that it returns."`
	Value    string    `yaml:"value" jsonschema_description:"The value as JSON, in which strings such as \"$text\" are parameters."`
	ByValue  bool      `yaml:"byValue,omitempty" jsonschema_description:"It returns a struct, not a pointer, as suits an item of a list."`
	Unstable bool      `yaml:"unstable,omitempty" jsonschema_description:"Only the unstable schema has it."`
}

// ParseOverlay reads an overlay file.
func ParseOverlay(file input.File) (*Overlay, error) {
	overlay := new(Overlay)
	return overlay, input.DecodeYAML(file, overlay)
}
