package model

import (
	"cmp"
	"fmt"
	"slices"
)

// CompareProtocols lists the changes from before to after, sorted by class, the most severe
// first, and then by element.
func CompareProtocols(before, after *Protocol) []Change {
	methods := matchMethods(before, after)
	types := matchTypes(before, after, methods.pairs)
	c := &comparer{successors: types.indexSuccessors(), domainChanges: map[pair[*Type]]domainChange{}}
	c.compareMethods(before, methods)
	c.compareTypes(types)
	c.compareCapabilities(before, after)
	c.compareConstructors(before, after)
	return buildChanges(c.findings, newMessageIndex(before), newMessageIndex(after))
}

// domainChange is a change to the set of valid values.
type domainChange uint8

const (
	// narrower rejects previously valid values, which breaks old senders.
	narrower domainChange = 1 << iota
	// wider accepts previously invalid values, which breaks old receivers.
	wider
	disjoint = narrower | wider
)

func selectChangeIf(condition bool, change domainChange) domainChange {
	if condition {
		return change
	}
	return 0
}

// invertDirection returns the domain change in the opposite direction.
func (d domainChange) invertDirection() domainChange {
	return selectChangeIf(d&narrower != 0, wider) | selectChangeIf(d&wider != 0, narrower)
}

// location is an element, with the type or method that holds it in each revision.
type location struct {
	element string
	types   pair[*Type]
	methods pair[*Method]
	// inResult indicates that a method's result is selected instead of its params.
	inResult bool
}

func (s location) replaceElement(element string) location {
	s.element = element
	return s
}

// effect is the consequence of a change, independent of the element's sender.
type effect struct {
	domainChange domainChange
	breaksGo     bool
	previous     string
}

type finding struct {
	location
	effect
	code      Code
	text      string
	sentences []SentenceChange
}

type comparer struct {
	// successors maps each old named type to its new revision.
	successors    map[*Type]*Type
	domainChanges map[pair[*Type]]domainChange
	findings      []finding
}

func (c *comparer) addFinding(subject location, code Code, changeEffect effect, format string, args ...any) {
	c.findings = append(c.findings, finding{location: subject, effect: changeEffect, code: code, text: fmt.Sprintf(format, args...)})
}

func (c *comparer) compareDocs(subject location, before, after Doc) {
	compareStatus := func(wasSet, isSet bool, status string) {
		if wasSet != isSet {
			c.addFinding(subject, StatusChanged, effect{}, "It is %s %s.", formatTransition(isSet), status)
		}
	}
	compareStatus(before.Unstable, after.Unstable, "unstable")
	compareStatus(before.Deprecated, after.Deprecated, "deprecated")
	c.compareText(subject, before.Text, after.Text)
}

func (c *comparer) compareGoNames(subject location, before, after string) {
	if before != after {
		c.addFinding(subject, GoChanged, effect{breaksGo: true}, "Its Go name is %s, and was %s.", after, before)
	}
}

func formatTransition(isSet bool) string {
	if isSet {
		return "now"
	}
	return "no longer"
}

// buildChanges determines the affected sides and methods of each finding. Structs that include the same
// members produce the same finding, which becomes one change.
func buildChanges(findings []finding, before, after *messageIndex) []Change {
	type identity struct {
		code          Code
		element, text string
	}
	var changes []Change
	indexByIdentity := map[identity]int{}
	for _, f := range findings {
		key := identity{f.code, f.element, f.text}
		if _, ok := indexByIdentity[key]; !ok {
			indexByIdentity[key] = len(changes)
			changes = append(changes, Change{Code: f.code, Element: f.element, Was: f.previous, Text: f.text, Sentences: f.sentences, Type: f.types.after, Method: f.methods.after})
		}
		change := &changes[indexByIdentity[key]]
		change.BreaksGo = change.BreaksGo || f.breaksGo
		previousMessages := before.findMessages(f.types.before, f.methods.before, f.inResult)
		for _, m := range previousMessages {
			change.BreaksWire = append(change.BreaksWire, m.listBrokenSides(f.domainChange)...)
		}
		currentMessages := after.findMessages(f.types.after, f.methods.after, f.inResult)
		if f.types.after == nil && f.methods.after == nil || len(currentMessages) == 0 {
			currentMessages = previousMessages
		}
		for _, m := range currentMessages {
			if m.Method != nil {
				change.Methods = append(change.Methods, m.Method.Name)
			}
		}
	}
	for i := range changes {
		changes[i].Methods, changes[i].BreaksWire = sortAndDeduplicate(changes[i].Methods), sortAndDeduplicate(changes[i].BreaksWire)
	}
	getSeverityRank := func(c Change) int { return slices.Index(AllClasses, c.ListClasses()[0]) }
	slices.SortFunc(changes, func(a, b Change) int {
		return cmp.Or(getSeverityRank(a)-getSeverityRank(b), cmp.Compare(a.Element, b.Element), cmp.Compare(a.Code, b.Code), cmp.Compare(a.Text, b.Text))
	})
	return changes
}

func sortAndDeduplicate[T cmp.Ordered](items []T) []T {
	slices.Sort(items)
	return slices.Compact(items)
}
