package model

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// compareConstraints compares the rules of two types of one kind that Go cannot express.
func (c *comparer) compareConstraints(subject location, before, after *Type) {
	if previous, current := getDeclaredLimits(before), getDeclaredLimits(after); previous != current {
		if change := compareRanges(previous.clampToType(before), current.clampToType(after)); change != 0 {
			c.addFinding(subject, ConstraintChanged, effect{domainChange: change}, "Its limits are %v, and were %v.", current, previous)
		}
	}
	rules := matchElements(listConstraints(before), listConstraints(after), func(rule string) string { return rule })
	for _, rule := range rules.added {
		c.addFinding(subject, ConstraintChanged, effect{domainChange: narrower}, "It must now %s.", rule)
	}
	for _, rule := range rules.removed {
		c.addFinding(subject, ConstraintChanged, effect{domainChange: wider}, "It need no longer %s.", rule)
	}
	bothListValues := len(before.Values)+len(before.Variants) > 0 && len(after.Values)+len(after.Variants) > 0
	if bothListValues && before.Open != after.Open {
		c.addFinding(subject, ConstraintChanged, effect{domainChange: selectChangeIf(before.Open, narrower)}, "It %s admits what it does not list.", formatTransition(after.Open))
	}
}

// listConstraints describes each constraint of t as a verb phrase.
func listConstraints(t *Type) []string {
	var rules []string
	if t.Limits.Pattern != "" {
		rules = append(rules, fmt.Sprintf("match %q", t.Limits.Pattern))
	}
	if t.Limits.Base64 {
		rules = append(rules, "be base64")
	}
	if t.Closed {
		rules = append(rules, "lack all other members")
	}
	for _, name := range t.Forbidden {
		rules = append(rules, fmt.Sprintf("lack the member %q", name))
	}
	for _, condition := range t.Conditions {
		trigger := "present"
		if condition.Equals != nil {
			trigger = condition.Equals.JSON
		}
		for _, required := range condition.Then {
			rules = append(rules, fmt.Sprintf("have %q when %q is %s", required.Field.Name, condition.If.Name, trigger))
		}
	}
	return sortAndDeduplicate(rules)
}

// interval is the range of a number, or of the length of a string or list.
type interval struct{ low, high float64 }

func (s interval) String() string {
	bounds := []string{strconv.FormatFloat(s.low, 'f', -1, 64), strconv.FormatFloat(s.high, 'f', -1, 64)}
	switch hasNoMinimum, hasNoMaximum := math.IsInf(s.low, 0), math.IsInf(s.high, 0); {
	case hasNoMinimum && hasNoMaximum:
		return "none"
	case hasNoMinimum:
		return "at most " + bounds[1]
	case hasNoMaximum:
		return "at least " + bounds[0]
	}
	return strings.Join(bounds, " to ")
}

func getDeclaredLimits(t *Type) interval {
	limits := interval{math.Inf(-1), math.Inf(1)}
	if t.Limits.Min != nil {
		limits.low = *t.Limits.Min
	}
	if t.Limits.Max != nil {
		limits.high = *t.Limits.Max
	}
	return limits
}

// clampToType intersects s with the range of t's Go type.
func (s interval) clampToType(t *Type) interval {
	typeRange := interval{math.Inf(-1), math.Inf(1)}
	if t.Kind == Integer {
		typeRange = getIntegerRange(t.Format)
	} else if slices.Contains([]Kind{String, List}, t.Kind) {
		typeRange.low = 0
	}
	return interval{max(s.low, typeRange.low), min(s.high, typeRange.high)}
}

func getIntegerRange(format string) interval {
	size := math.Ldexp(1, GetIntegerBits(format))
	if strings.HasPrefix(format, "u") {
		return interval{0, size - 1}
	}
	return interval{-size / 2, size/2 - 1}
}

func compareRanges(before, after interval) domainChange {
	return selectChangeIf(after.low > before.low || after.high < before.high, narrower) | selectChangeIf(after.low < before.low || after.high > before.high, wider)
}
