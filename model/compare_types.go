package model

import (
	"slices"
)

// compareTypes reports changes to definitions. Inline types are added, removed and renamed
// with their member or variant.
func (c *comparer) compareTypes(matches *matching[*Type]) {
	for _, old := range matches.removed {
		if old.Definition {
			c.addFinding(location{element: old.ID, types: pair[*Type]{before: old}}, TypeRemoved, effect{breaksGo: true}, "The type was removed.")
		}
	}
	for _, added := range matches.added {
		if added.Definition {
			c.addFinding(location{element: added.ID, types: pair[*Type]{after: added}}, TypeAdded, effect{}, "New type: %s.", describeUnderlyingType(added))
		}
	}
	for _, p := range matches.pairs {
		subject := location{element: p.after.ID, types: p}
		if p.before.ID != p.after.ID && p.before.Definition && p.after.Definition {
			c.addFinding(subject, TypeRenamed, effect{breaksGo: p.before.GoName != p.after.GoName, previous: p.before.ID}, "Renamed from %s.", p.before.ID)
		} else if !c.hasDerivedRename(p) {
			c.compareGoNames(subject, p.before.GoName, p.after.GoName)
		}
		c.compareContent(subject, p.before, p.after)
		c.compareGoDeclarations(subject, p.before, p.after)
		c.compareStateRules(subject, p.before.State, p.after.State)
		if p.before.Definition && p.after.Definition {
			c.compareDocs(subject, p.before.Doc, p.after.Doc)
		}
	}
}

// hasDerivedRename reports whether a type's Go name changes only because a name that
// it derives from does, which is reported separately.
func (c *comparer) hasDerivedRename(p pair[*Type]) bool {
	return p.before.ID != p.after.ID && !p.before.Definition && !p.after.Definition
}

// compareContent compares the valid values of two types.
func (c *comparer) compareContent(subject location, before, after *Type) {
	if before.Kind != after.Kind || before.Elem != nil || before.Kind == Integer && before.Format != after.Format {
		changeEffect := effect{domainChange: c.compareKindDomains(before, after), breaksGo: !c.isSameUnderlyingType(before, after)}
		if changeEffect != (effect{}) {
			c.addFinding(subject, TypeChanged, changeEffect, "Its type is %s, and was %s.", describeUnderlyingType(after), describeUnderlyingType(before))
		}
	}
	if before.Kind != after.Kind {
		return
	}
	if before.Kind == Struct {
		c.compareMembers(subject, before, after)
	}
	c.compareVariants(subject, before, after)
	c.compareValues(subject, before, after)
	c.compareConstraints(subject, before, after)
}

func (c *comparer) compareValues(subject location, before, after *Type) {
	switch hadValues, hasValues := len(before.Values) > 0, len(after.Values) > 0; {
	case hadValues && !hasValues:
		c.addFinding(subject, TypeChanged, effect{breaksGo: true}, "It no longer lists its values.")
		return
	case hasValues && !hadValues:
		c.addFinding(subject, TypeChanged, effect{domainChange: selectChangeIf(!after.Open, narrower)}, "It now lists its values.")
		return
	}
	matches := matchValues(before, after)
	for _, old := range matches.removed {
		c.addFinding(subject.replaceElement(before.ID+"/"+old.Text), ValueRemoved, effect{domainChange: narrower, breaksGo: true}, "The value was removed.")
	}
	for _, added := range matches.added {
		c.addFinding(subject.replaceElement(after.ID+"/"+added.Text), ValueAdded, effect{}, "New value.%s", describeClosedList(before))
	}
	for _, p := range matches.pairs {
		subject := subject.replaceElement(after.ID + "/" + p.after.Text)
		if p.before.Text != p.after.Text {
			c.addFinding(subject, ValueRenamed, effect{domainChange: disjoint, breaksGo: true, previous: before.ID + "/" + p.before.Text}, "Renamed from %q.", p.before.Text)
		} else if before.GoName == after.GoName {
			c.compareGoNames(subject, p.before.GoName, p.after.GoName)
		}
		c.compareDocs(subject, p.before.Doc, p.after.Doc)
	}
}

// describeClosedList returns a caveat for an addition to a closed list. It is additive because ACP
// gates such additions by capabilities, and the bindings preserve unknown values.
func describeClosedList(before *Type) string {
	if before.Open {
		return ""
	}
	return " The list was closed, so a strict older peer rejects it."
}

func (c *comparer) compareVariants(subject location, before, after *Type) {
	if before.Tag != after.Tag {
		changeEffect := effect{domainChange: compareTags(before, after) | compareTags(after, before).invertDirection(), breaksGo: after.Tag == ""}
		c.addFinding(subject, TagChanged, changeEffect, "Its variants are discriminated by %s, and were by %s.", describeTag(after), describeTag(before))
	}
	matches := matchVariants(before, after)
	for _, old := range matches.removed {
		c.addFinding(subject.replaceElement(old.GetID()), VariantRemoved, effect{domainChange: selectChangeIf(old.Selection != Unrecognized, narrower), breaksGo: true}, "The variant was removed.")
	}
	for _, added := range matches.added {
		switch added.Selection {
		case Unrecognized:
		case ByTag:
			c.addFinding(subject.replaceElement(added.GetID()), VariantAdded, effect{}, "New variant.%s", describeClosedList(before))
		default:
			c.addFinding(subject.replaceElement(added.GetID()), VariantAdded, effect{domainChange: selectChangeIf(before.FindVariantBySelection(Anything) == nil, wider)}, "New variant, which has no tag.")
		}
	}
	for _, p := range matches.pairs {
		c.compareVariant(subject.replaceElement(p.after.GetID()), p.before, p.after)
	}
}

// compareTags returns narrower if the union after requires a tag that before lacks.
func compareTags(before, after *Type) domainChange {
	return selectChangeIf(after.Tag != "" && (before.Tag != "" || after.FindVariantBySelection(ByNoTag) == nil), narrower)
}

func (c *comparer) compareVariant(subject location, before, after *Variant) {
	wasTagged, isTagged := before.Selection == ByTag, after.Selection == ByTag
	if before.Label != after.Label {
		changeEffect := effect{domainChange: selectChangeIf(wasTagged && isTagged, disjoint), breaksGo: before.Type.GoName != after.Type.GoName, previous: before.GetID()}
		c.addFinding(subject, VariantRenamed, changeEffect, "Renamed from %q.", before.Label)
	}
	if wasTagged != isTagged {
		c.addFinding(subject, TagChanged, effect{domainChange: selectChangeIf(isTagged, narrower) | selectChangeIf(wasTagged, wider)}, "It %s has a tag.", formatTransition(isTagged))
	}
	if changeEffect := c.computeReplacementEffect(before.Type, after.Type); changeEffect != (effect{}) {
		c.addFinding(subject, TypeChanged, changeEffect, "Its type is %s, and was %s.", after.Type.GoName, before.Type.GoName)
	}
	c.compareStateRules(subject, before.State, after.State)
	c.compareDocs(subject, before.Doc, after.Doc)
}

func (c *comparer) compareStateRules(subject location, before, after []StateRule) {
	isMissing := func(rules []StateRule) func(StateRule) bool {
		return func(rule StateRule) bool {
			return !slices.ContainsFunc(rules, func(other StateRule) bool {
				other.Pos = rule.Pos
				return other == rule
			})
		}
	}
	switch {
	case slices.ContainsFunc(before, isMissing(after)):
		c.addFinding(subject, StateChanged, effect{domainChange: wider}, "It changes stored state in another way.")
	case slices.ContainsFunc(after, isMissing(before)):
		c.addFinding(subject, StateChanged, effect{}, "It has a new rule for stored state.")
	}
}

// computeReplacementEffect returns the effect of replacing the type before with after. It
// excludes the changes within a type that both revisions have.
func (c *comparer) computeReplacementEffect(before, after *Type) effect {
	return effect{domainChange: c.compareUseDomains(before, after), breaksGo: !c.isSameGoType(before, after)}
}

func (c *comparer) compareUseDomains(before, after *Type) domainChange {
	if c.successors[before] == after {
		return 0
	}
	p := pair[*Type]{before, after}
	if cachedChange, ok := c.domainChanges[p]; ok {
		return cachedChange
	}
	c.domainChanges[p] = 0 // ends the recursion for a recursive type
	nestedComparer := &comparer{successors: c.successors, domainChanges: c.domainChanges}
	nestedComparer.compareContent(location{}, before, after)
	for _, f := range nestedComparer.findings {
		c.domainChanges[p] |= f.domainChange
	}
	return c.domainChanges[p]
}

// compareKindDomains compares two types of different kinds, or the element types of two containers.
func (c *comparer) compareKindDomains(before, after *Type) domainChange {
	switch {
	case before.Kind == after.Kind && before.Elem != nil:
		return c.compareUseDomains(before.Elem, after.Elem)
	case before.Kind == Alias || after.Kind == Alias:
		return c.compareUseDomains(before.ResolveAliases(), after.ResolveAliases())
	case before.Kind == OrNull:
		return narrower | c.compareUseDomains(before.Elem, after)
	case after.Kind == OrNull:
		return wider | c.compareUseDomains(before, after.Elem)
	case before.Kind == Integer && after.Kind == Integer:
		return compareRanges(getIntegerRange(before.Format), getIntegerRange(after.Format))
	case acceptsAllValues(after, before):
		return wider
	case acceptsAllValues(before, after):
		return narrower
	case after.Kind == Union:
		return selectChangeIf(after.Tag == "" && len(after.Variants) > 1, wider) | findSmallestDomainChange(after, func(t *Type) domainChange { return c.compareUseDomains(before, t) })
	case before.Kind == Union:
		return selectChangeIf(len(before.Variants) > 1, narrower) | findSmallestDomainChange(before, func(t *Type) domainChange { return c.compareUseDomains(t, after) })
	}
	return disjoint
}

// acceptsAllValues reports whether t accepts every value of another kind of type.
func acceptsAllValues(t, other *Type) bool {
	return t.Kind == Raw || t.Kind == Number && other.Kind == Integer || t.IsFreeForm() && other.Kind == Struct
}

// findSmallestDomainChange returns the smallest change over the untagged variants of union.
func findSmallestDomainChange(union *Type, compareDomain func(*Type) domainChange) domainChange {
	smallest := disjoint
	for _, v := range union.Variants {
		if v.Selection != ByTag && v.Selection != Unrecognized {
			smallest = min(smallest, compareDomain(v.Type))
		}
	}
	return smallest
}

func describeType(t *Type) string {
	if t.ID != "" {
		return t.ID
	}
	return describeUnderlyingType(t)
}

// describeUnderlyingType describes the structure of t, without its name.
func describeUnderlyingType(t *Type) string {
	switch {
	case len(t.Values) > 0:
		return "enum"
	case t.Kind == Integer:
		return t.Format
	case t.Kind == Alias:
		return describeType(t.Elem)
	case t.Kind == OrNull:
		return describeType(t.Elem) + " or null"
	case t.Elem != nil:
		return string(t.Kind) + " of " + describeType(t.Elem)
	}
	return string(t.Kind)
}

func describeTag(t *Type) string {
	if t.Tag == "" {
		return "their shape"
	}
	return `"` + t.Tag + `"`
}
