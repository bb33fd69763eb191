// Package model describes one version of ACP: its methods, types, capabilities
// and state rules, each with its Go name. The loader builds it and the emitters
// read it. It does no I/O and does not depend on JSON Schema.
package model

import (
	"strconv"

	"github.com/acpgen/acpgen/internal/collection"
)

// Protocol is one revision of one protocol version.
type Protocol struct {
	Version int
	// File names the schema, as positions do. Other files are extensions and overlays.
	File string
	// Types holds every named type, sorted by ID.
	Types []*Type
	// Methods is sorted by name, then side, then kind.
	Methods      []*Method
	Groups       []*Group
	Capabilities []*Capability
	// CapabilityRoots holds, for each side, the member of its initialize
	// message under which it advertises capabilities.
	CapabilityRoots map[Side]*Field
	Constructors    []*Constructor
	Roles           map[Role]*Method
	// ConnectionFlags holds the rules of the connection, by their names in the runtime.
	ConnectionFlags map[string]bool
	// MetaKeys is sorted by name.
	MetaKeys []*MetaKey
	// Initial holds the initial values of session state, which null restores, by the ID
	// of a member or type.
	Initial map[string]*Value
	// State is nil if no session update has a state rule.
	State *State
	Turn  []TurnStep
	// IsPreview is true if the protocol version is not final.
	IsPreview bool
	// Replacements is keyed by a method name or type ID of another protocol version.
	Replacements map[string]*Replacement

	byID map[string]*Type
}

// GetPackageName returns the name of the protocol's Go package.
func (p *Protocol) GetPackageName() string { return "acpv" + strconv.Itoa(p.Version) }

// AddType adds a named type.
func (p *Protocol) AddType(t *Type) {
	if p.byID == nil {
		p.byID = map[string]*Type{}
	}
	p.byID[t.ID] = t
	p.Types = append(p.Types, t)
}

// FindType returns the named type with the given ID, or nil.
func (p *Protocol) FindType(id string) *Type { return p.byID[id] }

// FindMethods returns the methods with a wire name. There can be several: one
// for each side and kind.
func (p *Protocol) FindMethods(name string) []*Method {
	return collection.FilterItems(p.Methods, func(m *Method) bool { return m.Name == name })
}

// FindInitializeMethod returns the request that initializes a
// connection, or nil if no method has that role and its shape.
func (p *Protocol) FindInitializeMethod() *Method {
	m := p.Roles[RoleInitialize]
	if m == nil || m.Side != Agent || m.IsNotification() ||
		m.Params.ResolveAliases().Kind != Struct || m.Result.ResolveAliases().Kind != Struct {
		return nil
	}
	return m
}

// FindInitializePayload returns the type that side sends during initialization, or nil.
func (p *Protocol) FindInitializePayload(side Side) *Type {
	if m := p.FindInitializeMethod(); m != nil {
		return map[Side]*Type{Client: m.Params.ResolveAliases(), Agent: m.Result.ResolveAliases()}[side]
	}
	return nil
}

// Doc is the description and status of a schema element.
type Doc struct {
	// Text is Markdown, and untrusted.
	Text       string
	Unstable   bool
	Deprecated bool
}

// Group is a topic, which contains methods and the types that they use.
type Group struct {
	// Name holds only lower-case letters and digits.
	Name  string
	Title string
}
