package model

import (
	"maps"
	"slices"
)

func (c *comparer) compareMethods(before *Protocol, matches *matching[*Method]) {
	for _, old := range matches.removed {
		subject := location{element: old.Name, methods: pair[*Method]{before: old}}
		c.addFinding(subject, MethodRemoved, effect{domainChange: narrower, breaksGo: true}, "The %s was removed.", old.GetKind())
	}
	for _, added := range matches.added {
		subject := location{element: added.Name, methods: pair[*Method]{after: added}}
		if added.Required || added.Gate != nil && slices.ContainsFunc(before.Capabilities, newGateMatcher(added.Gate)) {
			subject.methods.before = added // identifies the side that must handle it
			c.addFinding(subject, MethodAdded, effect{domainChange: wider}, "New %s, which %s without a new capability.", added.GetKind(), describeHandler(added))
			continue
		}
		c.addFinding(subject, MethodAdded, effect{}, "New %s, which %s.", added.GetKind(), describeHandler(added))
	}
	for _, p := range matches.pairs {
		c.compareMethod(location{element: p.after.Name, methods: p}, p.before, p.after)
	}
}

// newGateMatcher returns a predicate for gate's old revision, if that already gated methods.
func newGateMatcher(gate *Capability) func(*Capability) bool {
	return func(old *Capability) bool {
		return old.Side == gate.Side && old.FormatPath() == gate.FormatPath() && len(old.Methods) > 0
	}
}

func describeHandler(m *Method) string {
	if m.Side == Both {
		return "both sides handle"
	}
	return "the " + string(m.Side) + " handles"
}

func (c *comparer) compareMethod(subject location, before, after *Method) {
	breakingEffect := effect{domainChange: disjoint, breaksGo: true}
	if before.Name != after.Name {
		c.addFinding(subject, MethodRenamed, effect{domainChange: disjoint, breaksGo: true, previous: before.Name}, "Renamed from %s.", before.Name)
	} else {
		c.compareGoNames(subject, before.GoName, after.GoName)
	}
	if before.Side != after.Side {
		c.addFinding(subject, MethodChanged, breakingEffect, "Now %s it; before, %s it.", describeHandler(after), describeHandler(before))
	}
	c.comparePayloads(subject, "params", before.Params, after.Params)
	if before.GetKind() != after.GetKind() {
		c.addFinding(subject, MethodChanged, breakingEffect, "It is a %s, and was a %s.", after.GetKind(), before.GetKind())
	} else if after.Result != nil {
		c.comparePayloads(location{element: subject.element, methods: subject.methods, inResult: true}, "result", before.Result, after.Result)
	}
	if previous, current := describeGate(before), describeGate(after); previous != current {
		// A handler that does not advertise the new gate is no longer called.
		c.addFinding(subject, GateChanged, effect{domainChange: selectChangeIf(after.Gate != nil, wider)}, "It needs %s, and needed %s.", current, previous)
	}
	if !maps.EqualFunc(before.Scope, after.Scope, slices.Equal) {
		c.addFinding(subject, DocChanged, effect{}, "Its x-scope changed.")
	}
	c.compareDocs(subject, before.Doc, after.Doc)
}

func describeGate(m *Method) string {
	if m.Gate == nil {
		return "no capability"
	}
	return "the capability " + m.Gate.FormatPath()
}

func (c *comparer) comparePayloads(subject location, part string, before, after *Type) {
	if changeEffect := c.computeReplacementEffect(before, after); changeEffect != (effect{}) {
		c.addFinding(subject, MethodChanged, changeEffect, "The type of its %s is %s, and was %s.", part, describeType(after), describeType(before))
	}
}

// compareCapabilities reports added and removed queries. Their wire effect
// is reported with the underlying members.
func (c *comparer) compareCapabilities(before, after *Protocol) {
	locateCapability := func(capability *Capability) location {
		return location{element: string(capability.Side) + " capability " + capability.FormatPath()}
	}
	matches := matchCapabilities(before, after, MatchRevisions(before, after).Fields)
	for _, old := range matches.removed {
		c.addFinding(locateCapability(old), CapabilityRemoved, effect{breaksGo: true}, "The capability was removed, and with it the query %s.", old.GoName)
	}
	for _, added := range matches.added {
		c.addFinding(locateCapability(added), CapabilityAdded, effect{}, "New capability, with the query %s.", added.GoName)
	}
	for _, p := range matches.pairs {
		c.compareGoNames(locateCapability(p.after), p.before.GoName, p.after.GoName)
	}
}

func (c *comparer) compareConstructors(before, after *Protocol) {
	matches := matchElements(before.Constructors, after.Constructors, func(constructor *Constructor) string { return constructor.GoName })
	for _, old := range matches.removed {
		c.addFinding(location{element: old.GoName + "()"}, ConstructorRemoved, effect{breaksGo: true}, "The constructor no longer matches the schema, and was removed.")
	}
	for _, added := range matches.added {
		c.addFinding(location{element: added.GoName + "()"}, ConstructorAdded, effect{}, "New constructor for %s.", added.Type.ID)
	}
	hasSameType := func(a, b *Value) bool { return c.isSameGoType(a.Type, b.Type) }
	for _, p := range matches.pairs {
		if !c.isSameGoType(p.before.Type, p.after.Type) || !slices.EqualFunc(p.before.Params, p.after.Params, hasSameType) {
			c.addFinding(location{element: p.after.GoName + "()"}, GoChanged, effect{breaksGo: true}, "The constructor's signature changed.")
		}
	}
}
