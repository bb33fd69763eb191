package loader

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/acpgen/acpgen/model"
)

// unionPlan is the rule that distinguishes a union's branches. It is computed
// before any type is built, because no such rule may exist.
type unionPlan struct {
	tag      string
	branches []*branch
	// optional indicates that a struct may hold none of the variants.
	optional bool
	// shared names the members that the enclosing struct declares.
	shared []string
}

type branch struct {
	*node
	label     string
	selection model.Selection
	jsonType  string
	format    string
	shape     *shape     // of an object, or of the items of an array of objects
	inner     *unionPlan // for an inline union of the branch
	members   []string
	anyMember bool
}

// planInlineUnion plans the union that shares an object with members, if any.
func (l *loader) planInlineUnion(s *shape) (*unionPlan, error) {
	if s.union == nil {
		return nil, nil
	}
	plan, err := l.planUnion(s.union, s)
	if err != nil {
		return nil, err
	}
	for _, b := range plan.branches {
		if b.jsonType != "object" {
			return nil, errors.New("a branch of a union with sibling members is not an object")
		}
		for _, m := range s.members {
			redeclared := b.shape.findMember(m.key)
			if m.key == plan.tag || redeclared == nil && !b.shape.required[m.key] {
				continue
			}
			if redeclared == nil || isUnion(s.union) || !isSameSchema(m.node, redeclared) {
				return nil, fmt.Errorf("a branch constrains the shared member %q", m.key)
			}
			plan.shared = append(plan.shared, m.key)
		}
	}
	return plan, nil
}

// planUnion plans the branches of n. enclosing is the object that includes n, or nil.
func (l *loader) planUnion(n *node, enclosing *shape) (*unionPlan, error) {
	if hasAnyKeyword(n, "anyOf") && hasAnyKeyword(n, "oneOf") {
		return nil, errors.New("it has both anyOf and oneOf")
	}
	plan := &unionPlan{}
	for _, b := range l.flattenBranches(n) {
		planned, err := l.planBranch(b)
		if err != nil {
			return nil, err
		}
		plan.branches = append(plan.branches, planned)
	}
	if len(plan.branches) == 0 {
		return nil, errors.New("it has no branch")
	}
	if plan.tag = l.findTag(plan.branches); plan.tag != "" {
		hasSiblingMembers := enclosing != nil && !isUnion(n)
		// With sibling members, a missing tag selects a branch only if that is unambiguous.
		isTagRequired := hasSiblingMembers && (enclosing.required[plan.tag] || plan.countUntaggedBranches() > 1)
		return plan, l.selectByTag(plan, hasSiblingMembers, isTagRequired)
	}
	return plan, plan.selectByShape()
}

// flattenBranches lists the branches of n and of the unions among them, without null.
func (l *loader) flattenBranches(n *node) []*node {
	var flattenedBranches []*node
	for _, b := range listBranches(n) {
		inner := l.resolveDeclaration(b)
		switch {
		case isNull(b):
		case isUnion(inner) && !isEnum(inner):
			flattenedBranches = append(flattenedBranches, l.flattenBranches(inner)...)
		default:
			flattenedBranches = append(flattenedBranches, b)
		}
	}
	return flattenedBranches
}

func (l *loader) planBranch(n *node) (*branch, error) {
	b := &branch{node: n, label: n.useMember("title").getString(), jsonType: l.getJSONType(n)}
	declaration := l.resolveDeclaration(n)
	b.format = declaration.peekMember("format").getString()
	if b.label == "" && l.isDefinition(declaration) {
		b.label = l.unwrapSchema(n).key
	}
	var err error
	switch b.jsonType {
	case "object":
		if b.shape, err = l.buildShape(n); err == nil {
			b.inner, err = l.planInlineUnion(b.shape)
		}
	case "array":
		items := declaration.peekMember("items")
		if items != nil && l.getJSONType(items) == "object" {
			b.shape, _ = l.buildShape(items) // selectByShape fails if it requires a shape that is nil
		}
		if b.label == "" && items != nil && l.isDefinition(l.unwrapSchema(items)) {
			b.label = l.unwrapSchema(items).key + "List"
		}
	case "":
		err = errors.New("a branch has no single JSON type")
	}
	return b, err
}

// getJSONType returns the JSON type of n, "map", "any", or "" if it has several.
func (l *loader) getJSONType(n *node) string {
	n = l.resolveDeclaration(n)
	switch {
	case isUnconstrained(n):
		return "any"
	case isMap(n):
		return "map"
	case l.isObject(n):
		return "object"
	case isEnum(n) && !hasAnyKeyword(n, "type") && len(listBranches(n)) > 0:
		return l.getJSONType(listBranches(n)[0])
	case len(listConstants(n)) > 0 && listConstants(n)[0].kind == '"':
		return "string"
	}
	return n.useMember("type").getString()
}

// getTagValue returns the one string that a branch allows for a member.
func (l *loader) getTagValue(b *branch, name string) (string, bool) {
	if b.jsonType != "object" || b.shape.findMember(name) == nil {
		return "", false
	}
	values := listConstants(l.resolveDeclaration(b.shape.findMember(name)))
	if len(values) != 1 || values[0].kind != '"' {
		return "", false
	}
	return values[0].text, true
}

// findTag returns the member with the most distinct constants, or "".
func (l *loader) findTag(branches []*branch) string {
	values := map[string]map[string]bool{}
	tag := ""
	for _, b := range branches {
		if b.jsonType != "object" {
			continue
		}
		for _, m := range b.shape.members {
			value, ok := l.getTagValue(b, m.key)
			if !ok {
				continue
			}
			if values[m.key] == nil {
				values[m.key] = map[string]bool{}
			}
			if values[m.key][value] = true; len(values[m.key]) > len(values[tag]) {
				tag = m.key
			}
		}
	}
	// One constant that every branch repeats is not a discriminator.
	isMissingIn := func(b *branch) bool { _, ok := l.getTagValue(b, tag); return !ok }
	if len(values[tag]) == 1 && len(branches) > 1 && !slices.ContainsFunc(branches, isMissingIn) {
		return ""
	}
	return tag
}

func (l *loader) selectByTag(plan *unionPlan, hasSiblingMembers, isTagRequired bool) error {
	var selectedBranches []*branch
	reserved := map[string]bool{}
	for _, b := range plan.branches {
		if b.jsonType != "object" {
			return fmt.Errorf("a branch is not an object, so it cannot contain the tag %q", plan.tag)
		}
		declaration := b.shape.findMember(plan.tag)
		declaration.useMember("type")
		value, hasTag := l.getTagValue(b, plan.tag)
		key := ""
		switch {
		case hasTag && !b.shape.required[plan.tag] && !isTagRequired:
			b.selection, b.label, key = model.ByNoTag, value, "no tag"
			if reserved[fmt.Sprintf("the tag %q", value)] {
				return fmt.Errorf("two branches match the tag %q in %q", value, plan.tag)
			}
			reserved[fmt.Sprintf("the tag %q", value)] = true
		case hasTag:
			b.selection, b.label, key = model.ByTag, value, fmt.Sprintf("the tag %q", value)
		case declaration != nil && len(listConstants(declaration)) > 0:
			return errors.New("a branch has several tags")
		case declaration != nil && !isNull(declaration) && !l.admitsString(declaration):
			return fmt.Errorf("the tag %q is not a string in one branch", plan.tag)
		case declaration != nil && !isNull(declaration):
			b.selection, b.label, key = model.Unrecognized, model.UnrecognizedLabel, "any tag"
		case declaration != nil && hasSiblingMembers && len(b.shape.members) == 1:
			plan.optional = true
			continue
		default:
			b.selection, b.label, key = model.ByNoTag, cmp.Or(b.label, "default"), "no tag"
		}
		if reserved[key] {
			return fmt.Errorf("two branches match %s in %q", key, plan.tag)
		}
		reserved[key] = true
		selectedBranches = append(selectedBranches, b)
	}
	plan.branches = selectedBranches
	return nil
}

// countUntaggedBranches counts the branches that admit an object without the tag.
func (p *unionPlan) countUntaggedBranches() (count int) {
	for _, b := range p.branches {
		if b.shape != nil && !b.shape.required[p.tag] {
			count++
		}
	}
	return count
}

func (l *loader) admitsString(n *node) bool {
	types := l.resolveDeclaration(n).peekMember("type").getStrings()
	return types == nil || slices.Contains(types, "string")
}

// shadowsBranch reports whether b would be chosen for values of another branch, and then reject them.
func (b *branch) shadowsBranch(other *branch) bool {
	if other == b || other.shape == nil || len(other.listRequiredNames()) > len(b.listRequiredNames()) {
		return false
	}
	hasDifferentSchema := false
	for _, name := range b.members {
		otherMember := other.shape.findMember(name)
		if otherMember == nil {
			return false
		}
		hasDifferentSchema = hasDifferentSchema || !isSameSchema(b.shape.findMember(name), otherMember)
	}
	return hasDifferentSchema
}

// listUniqueMembers returns the members that no other branch declares.
func (b *branch) listUniqueMembers(alternatives []*branch) []string {
	var names []string
	for _, m := range b.shape.members {
		declaresMember := func(alternative *branch) bool {
			return alternative != b && alternative.shape != nil && alternative.shape.findMember(m.key) != nil
		}
		if !slices.ContainsFunc(alternatives, declaresMember) {
			names = append(names, m.key)
		}
	}
	return names
}
