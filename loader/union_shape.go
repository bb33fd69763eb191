package loader

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/acpgen/acpgen/model"
)

func (p *unionPlan) selectByShape() error {
	alternatives := map[string][]*branch{}
	for _, b := range p.branches {
		b.selection = model.ByShape
		if b.jsonType == "any" {
			b.selection = model.Anything
		}
		wireType := strings.Replace(b.jsonType, "map", "object", 1)
		alternatives[wireType] = append(alternatives[wireType], b)
	}
	if integers := alternatives["integer"]; integers != nil && alternatives["number"] != nil && selectIntegerType(integers[0].format) != "int64" {
		return errors.New("a number matches two branches, and only an int64 branch can be distinguished from a number branch")
	}
	for _, wireType := range []string{"any", "boolean", "integer", "number", "string", "array", "object"} {
		if err := distinguishBranches(alternatives[wireType], len(alternatives["any"]) > 0); err != nil {
			return fmt.Errorf("two of its branches are of type %s, and %w", wireType, err)
		}
	}
	for _, b := range p.branches {
		if b.label == "" && len(b.listRequiredNames()) > 0 {
			b.label = append(b.members, b.listRequiredNames()...)[0]
			if b.jsonType == "array" {
				b.label += "List"
			}
		}
		b.label = cmp.Or(b.label, b.jsonType)
	}
	p.disambiguateLabels()
	return nil
}

// disambiguateLabels extends a label that several branches share by the required members
// and JSON type of each, so that every branch has a unique path.
func (p *unionPlan) disambiguateLabels() {
	labelCounts := map[string]int{}
	for _, b := range p.branches {
		labelCounts[b.label]++
	}
	for _, b := range p.branches {
		if labelCounts[b.label] == 1 {
			continue
		}
		selectors := b.listRequiredNames()
		if b.jsonType != "object" {
			selectors = append(selectors, b.jsonType)
		}
		b.label = strings.Join(slices.Compact(slices.Insert(selectors, 0, b.label)), "_")
	}
}

func (b *branch) listRequiredNames() []string {
	var names []string
	if b.shape != nil {
		for _, m := range b.shape.members {
			if b.shape.required[m.key] {
				names = append(names, m.key)
			}
		}
	}
	return names
}

// distinguishBranches finds the members that discriminate branches of one JSON type:
// those that a branch requires and some other branch does not.
func distinguishBranches(alternatives []*branch, hasCatchAll bool) error {
	seen := map[string]bool{}
	for _, b := range alternatives {
		if len(alternatives) == 1 && !hasCatchAll {
			break
		}
		b.members = slices.DeleteFunc(b.listRequiredNames(), func(name string) bool {
			isMissingIn := func(alternative *branch) bool { return !slices.Contains(alternative.listRequiredNames(), name) }
			return len(alternatives) > 1 && !slices.ContainsFunc(alternatives, isMissingIn)
		})
		key := strings.Join(slices.Sorted(slices.Values(b.members)), "\x00")
		if seen[key] || slices.ContainsFunc(alternatives, b.shadowsBranch) {
			return errors.New("no tag or required member distinguishes them")
		}
		seen[key] = true
		// A branch that requires nothing would match every object, so the catch-all would match none.
		if hasCatchAll && len(b.members) == 0 && b.jsonType == "object" {
			b.members, b.anyMember = b.listUniqueMembers(alternatives), true
		}
	}
	return nil
}
