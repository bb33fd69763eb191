package model

import (
	"cmp"
	"maps"
	"slices"
)

// Correspondence maps the elements of one revision to their successors in another,
// as [CompareProtocols] matches them. A removed element has no entry.
type Correspondence struct {
	Before, After *Protocol
	Types         map[*Type]*Type
	Fields        map[*Field]*Field
	Variants      map[*Variant]*Variant
	Values        map[*EnumValue]*EnumValue
	Methods       map[*Method]*Method
	Capabilities  map[*Capability]*Capability
	// IDs maps method names, and the IDs of types, members, variants and values. It
	// also maps "Enum/*", which represents the unlisted values.
	IDs map[string]string
}

// MatchRevisions matches the elements of two revisions of a protocol.
func MatchRevisions(before, after *Protocol) *Correspondence {
	methods := matchMethods(before, after)
	types := matchTypes(before, after, methods.pairs)
	c := &Correspondence{
		Before: before, After: after, Types: types.indexSuccessors(), Methods: methods.indexSuccessors(),
		Fields: map[*Field]*Field{}, Variants: map[*Variant]*Variant{}, Values: map[*EnumValue]*EnumValue{},
	}
	for _, p := range types.pairs {
		maps.Copy(c.Fields, matchFields(p.before, p.after).indexSuccessors())
		maps.Copy(c.Variants, matchVariants(p.before, p.after).indexSuccessors())
		maps.Copy(c.Values, matchValues(p.before, p.after).indexSuccessors())
		if p.before.Union != nil && p.after.Union != nil {
			c.Fields[p.before.Union] = p.after.Union
		}
	}
	c.Capabilities = matchCapabilities(before, after, c.Fields).indexSuccessors()
	c.indexIDs()
	return c
}

func (c *Correspondence) indexIDs() {
	c.IDs = map[string]string{}
	addID := func(before, after string) {
		if _, isMapped := c.IDs[before]; !isMapped || before == after {
			c.IDs[before] = after
		}
	}
	for _, m := range c.Before.Methods {
		if successor := c.Methods[m]; successor != nil {
			addID(m.Name, successor.Name)
		}
	}
	for _, t := range c.Before.Types {
		successor := c.Types[t]
		if successor == nil {
			continue
		}
		addID(t.ID, successor.ID)
		for _, f := range t.ListAllFields() {
			if c.Fields[f] != nil {
				addID(f.ID, c.Fields[f].ID)
			}
		}
		for _, v := range t.Variants {
			if c.Variants[v] != nil {
				addID(v.GetID(), c.Variants[v].GetID())
			}
		}
		for _, v := range t.Values {
			if addID(t.ID+"/*", successor.ID+"/*"); c.Values[v] != nil {
				addID(t.ID+"/"+v.Text, successor.ID+"/"+c.Values[v].Text)
			}
		}
	}
}

// HasRenames reports whether an element or a union's tag has another name in After.
func (c *Correspondence) HasRenames() bool {
	for before, after := range c.IDs {
		if before != after {
			return true
		}
	}
	return slices.ContainsFunc(c.Before.Types, func(t *Type) bool { return c.Types[t] != nil && c.Types[t].Tag != t.Tag })
}

// matchCapabilities pairs capabilities by name, and then by the successors of their paths.
func matchCapabilities(before, after *Protocol, fields map[*Field]*Field) *matching[*Capability] {
	return matchElements(before.Capabilities, after.Capabilities,
		func(c *Capability) string { return joinKey(string(c.Side), c.FormatPath()) },
		func(c *Capability) string {
			key := []string{string(c.Side)}
			for _, f := range c.Path {
				key = append(key, cmp.Or(fields[f], f).Name)
			}
			return joinKey(key...)
		},
	)
}

// IsCloseRevision reports whether at least half of the stable definitions of Before
// have a successor. Otherwise a detected rename is probably a false positive.
func (c *Correspondence) IsCloseRevision() bool {
	definitionCount, matchedCount := 0, 0
	for _, t := range c.Before.Types {
		if t.Definition && !t.Doc.Unstable {
			if definitionCount++; c.Types[t] != nil {
				matchedCount++
			}
		}
	}
	return 2*matchedCount >= definitionCount
}

// GoRename is a change of the Go name of a type, field, enum value, method or capability.
type GoRename struct{ Old, New string }

// ListGoRenames returns the Go renames of all correspondences, the longest old name first.
func ListGoRenames(correspondences ...*Correspondence) []GoRename {
	var renames []GoRename
	for _, c := range correspondences {
		renames = appendRenames(renames, c.Types, func(t *Type) string { return t.GoName })
		renames = appendRenames(renames, c.Variants, func(v *Variant) string { return v.Type.GoName })
		renames = appendRenames(renames, c.Fields, func(f *Field) string { return f.GoName })
		renames = appendRenames(renames, c.Values, func(v *EnumValue) string { return v.GoName })
		renames = appendRenames(renames, c.Methods, func(m *Method) string { return m.GoName })
		renames = appendRenames(renames, c.Capabilities, func(c *Capability) string { return c.GoName })
	}
	slices.SortFunc(renames, func(a, b GoRename) int {
		return cmp.Or(len(b.Old)-len(a.Old), cmp.Compare(a.Old, b.Old), cmp.Compare(a.New, b.New))
	})
	return slices.Compact(renames)
}

func appendRenames[T comparable](renames []GoRename, successors map[T]T, getName func(T) string) []GoRename {
	for before, after := range successors {
		if getName(before) != getName(after) {
			renames = append(renames, GoRename{getName(before), getName(after)})
		}
	}
	return renames
}
