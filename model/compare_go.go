package model

import "slices"

// isSameGoType reports whether two uses have the same Go type. A renamed type counts
// as the same, since its rename is reported once.
func (c *comparer) isSameGoType(before, after *Type) bool {
	if c.successors[before] == after {
		return true
	}
	before, after = resolveGoType(before), resolveGoType(after)
	if isDefinedType(before) || isDefinedType(after) {
		return c.successors[before] == after
	}
	return c.isSameUnderlyingType(before, after)
}

// isSameUnderlyingType is isSameGoType for the right-hand sides of two declarations.
func (c *comparer) isSameUnderlyingType(before, after *Type) bool {
	if before.Kind == Alias || after.Kind == Alias {
		return c.isSameGoType(resolveGoType(before), resolveGoType(after))
	}
	if before.Kind != after.Kind || before.Kind == Integer && before.Format != after.Format {
		return false
	}
	return before.Elem == nil || c.isSameGoType(before.Elem, after.Elem)
}

// resolveGoType resolves aliases and nullable wrappers that have no Go type of their own.
func resolveGoType(t *Type) *Type {
	for t.Kind == Alias || t.Kind == OrNull && t.Elem.HasNil() {
		t = t.Elem
	}
	return t
}

func isDefinedType(t *Type) bool { return t.GoName != "" && !t.IsGoAlias() }

// compareGoDeclarations reports incompatible changes to a Go type other than to its members.
func (c *comparer) compareGoDeclarations(subject location, before, after *Type) {
	reportBreak := func(condition bool, format string, args ...any) {
		if condition && before.Kind == after.Kind {
			c.addFinding(subject, GoChanged, effect{breaksGo: true}, format, args...)
		}
	}
	reportBreak(!before.IsPart() && after.IsPart(), "It is now part of another object, so it no longer encodes by itself.")
	reportBreak(before.KeepsUnknownMembers() && !after.KeepsUnknownMembers() && !after.IsPart(), "Its variant now keeps the unknown members.")
	reportBreak(isComparable(before, 0) && !isComparable(after, 0), "Its values can no longer be compared with ==.")
	reportBreak(before.IsGoAlias() != after.IsGoAlias(), "It is %s a Go alias.", formatTransition(after.IsGoAlias()))
	if v := before.Variant; v != nil {
		isStillVariant := after.Variant != nil && after.Variant.Union == c.successors[v.Union]
		reportBreak(!isStillVariant, "It is no longer a variant of %s.", v.Union.GoName)
	}
	if base := c.successors[before.Base]; base != nil && base != after.Base {
		hasSameName := func(a, b *Field) bool { return a.GoName == b.GoName }
		reportBreak(!slices.EqualFunc(base.Fields, after.Fields, hasSameName), "It no longer converts to and from %s.", base.GoName)
	}
}

func isComparable(t *Type, depth int) bool {
	const maxDepth = 8 // only a patch can make a struct recursive
	switch t = t.ResolveAliases(); t.Kind {
	case List, Map, Raw:
		return false
	case Struct:
		isIncomparable := func(f *Field) bool { return !f.IsPointer() && !isComparable(f.Type, depth+1) }
		return !t.KeepsUnknownMembers() && depth < maxDepth && !slices.ContainsFunc(t.Fields, isIncomparable)
	}
	return true
}
