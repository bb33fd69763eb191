package emitgo

import (
	"strconv"

	"github.com/acpgen/acpgen/model"
)

// Names that every generated struct may have, in addition to its members.
const (
	unknownField = model.GoUnknownField
	tagField     = model.GoTagField
	tagMethod    = "WireTag"
)

var structMethods = []string{unknownField, tagMethod, "Validate", "MarshalJSON", "MarshalJSONTo", "UnmarshalJSON", "UnmarshalJSONFrom", "EncodeJSON", "DecodeJSON"}

// nameCheck records the first collision in any of its scopes.
type nameCheck struct {
	schemaFile string
	err        error
}

// scope finds two elements with the same Go name.
type scope struct {
	owners map[string]owner
	check  *nameCheck
}

type owner struct {
	id  string // the key that renames it in the config; empty for acpgen's own names
	pos model.Pos
}

func (c *nameCheck) newScope(reserved ...string) scope {
	s := scope{owners: map[string]owner{}, check: c}
	for _, name := range reserved {
		s.owners[name] = owner{}
	}
	return s
}

func (s scope) declareName(name, id string, pos model.Pos) {
	firstOwner, isDeclared := s.owners[name]
	if !isDeclared {
		s.owners[name] = owner{id, pos}
		return
	}
	if s.check.err != nil {
		return
	}
	// The user's addition is reported for renaming, since code and the adapter refer to ACP's own names.
	if schema := s.check.schemaFile; firstOwner.id != "" && firstOwner.pos.File != schema && pos.File == schema {
		firstOwner, id, pos = owner{id, pos}, firstOwner.id, firstOwner.pos
	}
	otherDescription := "a name that acpgen declares"
	if firstOwner.id != "" {
		otherDescription = strconv.Quote(firstOwner.id) + " on line " + strconv.Itoa(firstOwner.pos.Line)
		if firstOwner.pos.File != pos.File {
			otherDescription += " of " + firstOwner.pos.File
		}
	}
	s.check.err = pos.Errorf("%q and %s are both %s in Go; rename it in acpgen.yaml: names: {%q: OtherName}", id, otherDescription, name, id)
}

// checkNames rejects a collision. Resolving it by order would let an addition
// upstream rename an identifier that user code refers to.
func (g *generator) checkNames() error {
	check := &nameCheck{schemaFile: g.p.File}
	pkg := check.newScope(unmarshalersFunc)
	for _, t := range g.p.Types {
		id := t.ID
		if !t.Definition && t.Variant == nil {
			id += "#type"
		}
		pkg.declareName(t.GoName, id, t.Pos)
		if t.Kind == model.Union && !t.IsPart() {
			pkg.declareName("Unmarshal"+t.GoName, id, t.Pos)
		}
		for _, v := range t.Values {
			pkg.declareName(v.GoName, t.ID+"/"+v.Text, v.Pos)
		}
		checkFieldNames(t, check)
	}
	for _, key := range g.p.MetaKeys {
		pkg.declareName(key.GoName, key.GetID(), key.Pos)
	}
	for _, c := range g.p.Constructors {
		pkg.declareName(c.GoName, c.GoName+"()", c.Pos)
	}
	g.declareDispatcherNames(pkg)
	return check.err
}

func checkFieldNames(t *model.Type, check *nameCheck) {
	fields := check.newScope(structMethods...)
	if t.IsUnrecognized() {
		fields.owners[tagField] = owner{}
	}
	for _, f := range t.Fields {
		fields.declareName(f.GoName, f.ID, f.Pos)
	}
	if f := t.Union; f != nil {
		fields.declareName(f.GoName, f.ID, f.Pos)
	}
}

// declareDispatcherNames adds the names of the dispatchers to the package's scope.
func (g *generator) declareDispatcherNames(pkg scope) {
	if len(g.p.Methods) == 0 {
		return
	}
	reserved := []string{"Version", "Methods", "Protocol"}
	for _, s := range g.listSides() {
		reserved = append(reserved, s.name, s.name+"Conn")
		if root := g.getCapabilityRoot(s.id); root != nil {
			reserved = append(reserved, getCapabilityTypeName(s.id), "New"+root.GoName)
			members := pkg.check.newScope(capabilityMethods...)
			for _, f := range root.Fields {
				members.declareName(f.GoName, f.ID, f.Pos)
			}
		}
		s.declareMemberNames(pkg.check)
	}
	for _, name := range reserved {
		if other, isDeclared := pkg.owners[name]; isDeclared {
			pkg.owners[name] = owner{}
			pkg.declareName(name, other.id, other.pos)
		}
		pkg.owners[name] = owner{}
	}
	for _, m := range g.listDistinctMethods() {
		pkg.declareName("Method"+m.GoName, m.Name, m.Pos)
	}
	for _, c := range g.p.Capabilities {
		pkg.declareName(c.GetGoConstantName(), "the capability "+c.FormatPath(), c.Path[len(c.Path)-1].Pos)
	}
}

func (s *side) declareMemberNames(check *nameCheck) {
	handlers := check.newScope("Extensions", "Fallback", "ProtocolVersion", "Serve", "Start", "Connect")
	calls := check.newScope("Conn", "Introduction", "Capabilities")
	for _, f := range s.listUserFields() {
		handlers.declareName(s.getFieldName(f), f.ID, f.Pos)
	}
	for _, m := range s.methods {
		handlers.declareName(m.GoName, m.Name, m.Pos)
		calls.declareName(m.GoName, m.Name, m.Pos)
	}
}
