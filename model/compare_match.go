package model

import (
	"slices"
	"strings"
)

// pair is one element in two revisions.
type pair[T any] struct{ before, after T }

// matching partitions the elements of two revisions into pairs, removals and additions.
type matching[T comparable] struct {
	pairs          []pair[T]
	removed, added []T
}

// matchElements pairs elements by each key in turn, so later keys detect renames.
func matchElements[T comparable](before, after []T, keyFunctions ...func(T) string) *matching[T] {
	m := &matching[T]{removed: slices.Clone(before), added: slices.Clone(after)}
	for _, getKey := range keyFunctions {
		m.matchByKey(getKey)
	}
	return m
}

// matchByKey pairs the unmatched elements whose key is non-empty and unique in each revision.
func (m *matching[T]) matchByKey(getKey func(T) string) {
	groupByKey := func(items []T) map[string][]T {
		groups := map[string][]T{}
		for _, item := range items {
			k := getKey(item)
			groups[k] = append(groups[k], item)
		}
		return groups
	}
	removed, added := groupByKey(m.removed), groupByKey(m.added)
	var matchedPairs []pair[T]
	for _, item := range m.removed {
		if k := getKey(item); k != "" && len(removed[k]) == 1 && len(added[k]) == 1 {
			matchedPairs = append(matchedPairs, pair[T]{item, added[k][0]})
		}
	}
	m.addPairs(matchedPairs)
}

func (m *matching[T]) addPairs(pairs []pair[T]) {
	before, after := map[T]bool{}, map[T]bool{}
	for _, p := range pairs {
		before[p.before], after[p.after] = true, true
	}
	m.pairs = append(m.pairs, pairs...)
	m.removed = slices.DeleteFunc(m.removed, func(item T) bool { return before[item] })
	m.added = slices.DeleteFunc(m.added, func(item T) bool { return after[item] })
}

// indexSuccessors returns the new revision of each paired element.
func (m *matching[T]) indexSuccessors() map[T]T {
	successors := make(map[T]T, len(m.pairs))
	for _, p := range m.pairs {
		successors[p.before] = p.after
	}
	return successors
}

// joinKey joins the parts of a key, which is empty if any part is.
func joinKey(parts ...string) string {
	if slices.Contains(parts, "") {
		return ""
	}
	return strings.Join(parts, "\x00")
}

func getLastWord(name string) string {
	words := SplitWords(name)
	if len(words) == 0 {
		return ""
	}
	return strings.ToLower(words[len(words)-1])
}

// listChildNames returns the sorted names of t's members, variants and values as one key.
func listChildNames(t *Type) string {
	t = t.ResolveAliases()
	var names []string
	for _, f := range t.Fields {
		names = append(names, f.Name)
	}
	for _, v := range t.Variants {
		names = append(names, v.Label)
	}
	for _, v := range t.Values {
		names = append(names, v.Text)
	}
	return strings.Join(sortAndDeduplicate(names), "\x00")
}

func matchMethods(before, after *Protocol) *matching[*Method] {
	getRoleKey := func(m *Method) string { return joinKey(string(m.Side), m.GetKind()) }
	return matchElements(before.Methods, after.Methods,
		(*Method).GetKey,
		func(m *Method) string { return joinKey(m.Name, m.GetKind()) },
		func(m *Method) string { return m.Name },
		func(m *Method) string { return joinKey(getRoleKey(m), m.Params.ID) },
		func(m *Method) string { return joinKey(getRoleKey(m), m.Doc.Text) },
		func(m *Method) string { return joinKey(getRoleKey(m), m.Params.Doc.Text) },
		func(m *Method) string { return joinKey(getRoleKey(m), getLastWord(m.Name), listChildNames(m.Params)) },
	)
}

func matchFields(before, after *Type) *matching[*Field] {
	getKindKey := func(f *Field) string { return string(f.Type.ResolveAliases().Kind) }
	return matchElements(before.Fields, after.Fields,
		func(f *Field) string { return "." + f.Name },
		func(f *Field) string { return f.GoName },
		func(f *Field) string { return joinKey(getKindKey(f), f.Doc.Text) },
		func(f *Field) string { return joinKey(describeType(f.Type), getLastWord(f.Name)) },
		func(f *Field) string { return joinKey(describeType(f.Type), f.Type.GetItemType().ID) },
		func(f *Field) string {
			if !f.Required {
				return ""
			}
			return joinKey(getKindKey(f), getLastWord(f.Name))
		},
	)
}

func matchVariants(before, after *Type) *matching[*Variant] {
	getKindKey := func(v *Variant) string {
		if v.Selection == Unrecognized {
			return ""
		}
		return string(v.Type.Kind)
	}
	return matchElements(before.Variants, after.Variants,
		func(v *Variant) string { return "/" + v.Label },
		func(v *Variant) string { return v.Type.GoName },
		func(v *Variant) string { return joinKey(getKindKey(v), v.Doc.Text) },
		func(v *Variant) string { return joinKey(getKindKey(v), listChildNames(v.Type.GetItemType())) },
		func(v *Variant) string {
			if v.Selection == ByTag {
				return ""
			}
			return getKindKey(v)
		},
	)
}

func matchValues(before, after *Type) *matching[*EnumValue] {
	return matchElements(before.Values, after.Values,
		func(v *EnumValue) string { return "/" + v.Text },
		func(v *EnumValue) string { return v.GoName },
		func(v *EnumValue) string { return v.Doc.Text },
	)
}

// matchTypes pairs named types by name, then by position, and
// last by description and child names.
func matchTypes(before, after *Protocol, methods []pair[*Method]) *matching[*Type] {
	m := matchElements(before.Types, after.Types, func(t *Type) string { return t.ID }, func(t *Type) string { return t.GoName })
	var positions []pair[*Type]
	for _, p := range methods {
		positions = append(positions, pair[*Type]{p.before.Params, p.after.Params}, pair[*Type]{p.before.Result, p.after.Result})
	}
	matchTypesByPosition(m, positions, m.pairs)
	matchedCount := len(m.pairs)
	m.matchByKey(func(t *Type) string {
		if !t.Definition {
			return ""
		}
		return joinKey(string(t.Kind), t.Doc.Text, "{"+listChildNames(t))
	})
	matchTypesByPosition(m, nil, m.pairs[matchedCount:])
	return m
}

// matchTypesByPosition pairs the unmatched types at positions, or at the same
// position inside one of knownPairs.
func matchTypesByPosition(m *matching[*Type], positions, knownPairs []pair[*Type]) {
	isRemoved, isAdded := makeSet(m.removed), makeSet(m.added)
	for _, p := range knownPairs {
		positions = append(positions, listChildPairs(p)...)
	}
	var matchedPairs []pair[*Type]
	for ; len(positions) > 0; positions = positions[1:] {
		switch p := positions[0]; {
		case p.before == nil || p.after == nil || p.before.Kind != p.after.Kind:
		case p.before.ID == "" && p.after.ID == "":
			positions = append(positions, listChildPairs(p)...)
		case isRemoved[p.before] && isAdded[p.after]:
			isRemoved[p.before], isAdded[p.after] = false, false
			matchedPairs = append(matchedPairs, p)
			positions = append(positions, listChildPairs(p)...)
		}
	}
	m.addPairs(matchedPairs)
}

func listChildPairs(p pair[*Type]) []pair[*Type] {
	childPairs := []pair[*Type]{{p.before.Elem, p.after.Elem}, {p.before.Base, p.after.Base}}
	for _, f := range matchFields(p.before, p.after).pairs {
		childPairs = append(childPairs, pair[*Type]{f.before.Type, f.after.Type})
	}
	if p.before.Union != nil && p.after.Union != nil {
		childPairs = append(childPairs, pair[*Type]{p.before.Union.Type, p.after.Union.Type})
	}
	for _, v := range matchVariants(p.before, p.after).pairs {
		childPairs = append(childPairs, pair[*Type]{v.before.Type, v.after.Type})
	}
	return childPairs
}
