package model

import "slices"

func (c *comparer) compareMembers(subject location, before, after *Type) {
	matches := matchFields(before, after)
	for _, old := range matches.removed {
		if hasVariantMember(after, old.Name) {
			c.addFinding(subject.replaceElement(old.ID), MemberMoved, effect{breaksGo: true}, "The member moved into the union beside it.")
			continue
		}
		c.addFinding(subject.replaceElement(old.ID), MemberRemoved, effect{domainChange: selectChangeIf(old.Required, wider), breaksGo: true}, "The %s member was removed.", describePresence(old))
	}
	for _, added := range matches.added {
		if hasVariantMember(before, added.Name) {
			c.addFinding(subject.replaceElement(added.ID), MemberMoved, effect{}, "The member moved out of the union beside it.")
			continue
		}
		c.addFinding(subject.replaceElement(added.ID), MemberAdded, effect{domainChange: selectChangeIf(added.Required, narrower)}, "New %s member of type %s.", describePresence(added), describeType(added.Type))
	}
	for _, p := range matches.pairs {
		c.compareMember(subject.replaceElement(p.after.ID), p.before, p.after)
	}
	switch previous, current := before.Union, after.Union; {
	case previous != nil && current != nil:
		c.compareMember(subject.replaceElement(current.ID), previous, current)
	case previous != nil:
		c.addFinding(subject.replaceElement(previous.ID), MemberRemoved, effect{domainChange: selectChangeIf(!satisfiesUnion(after, previous), wider), breaksGo: true}, "The union beside its members was removed.")
	case current != nil:
		c.addFinding(subject.replaceElement(current.ID), MemberAdded, effect{domainChange: selectChangeIf(!satisfiesUnion(before, current), narrower)}, "New union beside its members.")
	}
}

// hasVariantMember reports whether t's inline union has a member or tag.
func hasVariantMember(t *Type, name string) bool {
	if t.Union == nil {
		return false
	}
	union := t.Union.Type
	return union.Tag == name || slices.ContainsFunc(union.Variants, func(v *Variant) bool { return v.Type.FindField(name) != nil })
}

// satisfiesUnion reports whether a plain struct's members already form a variant of union.
func satisfiesUnion(t *Type, union *Field) bool {
	isMissing := func(f *Field) bool { return f.Required && t.FindField(f.Name) == nil }
	return !union.Required || slices.ContainsFunc(union.Type.Variants, func(v *Variant) bool {
		needsTag := v.Selection == ByTag || v.Selection == Unrecognized
		return (!needsTag || t.FindField(union.Type.Tag) != nil) && !slices.ContainsFunc(v.Type.Fields, isMissing)
	})
}

func describePresence(f *Field) string {
	if f.Required {
		return "required"
	}
	return "optional"
}

func (c *comparer) compareMember(subject location, before, after *Field) {
	if before.Name != after.Name {
		c.addFinding(subject, MemberRenamed, effect{domainChange: disjoint, breaksGo: before.GoName != after.GoName, previous: before.ID}, "Renamed from %q.", before.Name)
	} else {
		c.compareGoNames(subject, before.GoName, after.GoName)
	}
	typeEffect := c.computeReplacementEffect(before.Type, after.Type)
	if previous, current := describeType(before.Type), describeType(after.Type); previous != current && typeEffect != (effect{}) {
		c.addFinding(subject, MemberChanged, typeEffect, "Its type is %s, and was %s.", current, previous)
	} else if typeEffect != (effect{}) {
		c.addFinding(subject, ConstraintChanged, typeEffect, "The constraints on its value changed.")
	}
	hasNewWrapper := before.Patch != after.Patch || before.IsPointer() != after.IsPointer()
	switch {
	case before.Required != after.Required:
		changeEffect := effect{domainChange: selectChangeIf(after.Required, narrower) | selectChangeIf(before.Required, wider) | compareNullability(before, after), breaksGo: hasNewWrapper}
		c.addFinding(subject, MemberChanged, changeEffect, "It is now %s.", describePresence(after))
	case before.Nullable != after.Nullable:
		c.addFinding(subject, MemberChanged, effect{domainChange: compareNullability(before, after), breaksGo: hasNewWrapper}, "It can %s be null.", formatTransition(after.Nullable))
	case before.Patch != after.Patch:
		c.addFinding(subject, MemberChanged, effect{breaksGo: true}, "It is %s a patch, in which null clears the value.", formatTransition(after.Patch))
	}
	c.compareDefaults(subject, before.Default, after.Default)
	if before.DropInvalid != after.DropInvalid || before.NullIsEmpty != after.NullIsEmpty || before.SkipInvalidItems != after.SkipInvalidItems {
		c.addFinding(subject, LeniencyChanged, effect{}, "Decoders treat an invalid value differently.")
	}
	c.compareDocs(subject, before.Doc, after.Doc)
}

func compareNullability(before, after *Field) domainChange {
	rejectsNull := func(f *Field) bool {
		return !f.Nullable && !f.NullIsEmpty && (f.Required || !f.DropInvalid) && f.Type.ResolveAliases().Kind != Raw
	}
	return selectChangeIf(before.Nullable && rejectsNull(after), narrower) | selectChangeIf(after.Nullable && rejectsNull(before), wider)
}

// compareDefaults skips objects, which only repeat their members' defaults.
func (c *comparer) compareDefaults(subject location, before, after *Value) {
	formatDefault := func(v *Value) string {
		if v == nil || v.Type.Kind == Struct {
			return "none"
		}
		return v.JSON
	}
	if previous, current := formatDefault(before), formatDefault(after); previous != current {
		c.addFinding(subject, DefaultChanged, effect{domainChange: selectChangeIf(previous != "none" && current != "none", disjoint)}, "Its default is %s, and was %s.", current, previous)
	}
}
