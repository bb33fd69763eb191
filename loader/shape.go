package loader

import (
	"errors"
	"fmt"
	"slices"

	"github.com/acpgen/acpgen/internal/collection"
)

// maxRequired is the width of the mask in which a decoder records required members.
const maxRequired = 64

// shape is one JSON object, merged from all the schemas that describe it.
type shape struct {
	parts    []*node // every schema that contributes
	refs     []*node // the definitions that the first part includes directly
	members  []member
	required map[string]bool
	union    *node // the part that has branches, or nil
}

type member struct {
	*node
	owner *node // the definition that declares it, or nil for the object itself
}

func (s *shape) findMember(name string) *node {
	return collection.FindItem(s.members, func(m member) bool { return m.key == name }).node
}

// isUnion recognizes branches that have no members in the same object.
func isUnion(n *node) bool {
	return hasAnyKeyword(n, "anyOf", "oneOf") && hasOnlyStructuralKeywords(n, "anyOf", "oneOf", "type")
}

func (l *loader) isObject(n *node) bool {
	if types := n.useMember("type").getStrings(); types != nil {
		return slices.Contains(types, "object")
	}
	if ref := n.peekMember("$ref"); ref != nil && l.isObject(l.resolveRef(ref)) {
		return true
	}
	branches := listBranches(n)
	return hasAnyKeyword(n, "properties", "required") || slices.ContainsFunc(n.peekMember("allOf").getChildren(), l.isObject) ||
		len(branches) > 0 && !slices.ContainsFunc(branches, func(b *node) bool { return !l.isObject(b) })
}

func (l *loader) buildShape(n *node) (*shape, error) {
	s := &shape{required: map[string]bool{}}
	if err := l.mergeSchema(s, n, nil); err != nil {
		return nil, err
	}
	if len(s.required) > maxRequired {
		return nil, fmt.Errorf("it has more than %d required members", maxRequired)
	}
	return s, nil
}

func (l *loader) mergeSchema(s *shape, n, owner *node) error {
	if slices.Contains(s.parts, n) {
		return nil
	}
	if !l.isObject(n) && !isUnconstrained(n) || hasAnyKeyword(n, unsupportedKeywords...) {
		return errors.New("it combines an object with a non-object schema")
	}
	if additionalSchema := n.peekMember("additionalProperties"); additionalSchema != nil && additionalSchema.kind != 'f' && !isUnconstrained(additionalSchema) {
		return errors.New("it has both named members and typed additionalProperties")
	}
	if hasAnyKeyword(n, "anyOf", "oneOf") {
		if s.union != nil || hasAnyKeyword(n, "anyOf") && hasAnyKeyword(n, "oneOf") {
			return errors.New("two unions describe one object")
		}
		s.union = n
	}
	s.parts = append(s.parts, n)
	for _, name := range n.useMember("required").getStrings() {
		s.required[name] = true
	}
	if err := s.addMembers(n.useMember("properties").getChildren(), owner); err != nil {
		return err
	}
	if ref := n.useMember("$ref"); ref != nil {
		def := l.resolveDeclaration(l.resolveRef(ref))
		if owner == nil {
			s.refs = append(s.refs, def)
		}
		if err := l.mergeSchema(s, def, def); err != nil {
			return err
		}
	}
	for _, part := range n.useMember("allOf").getChildren() {
		if err := l.mergeSchema(s, part, owner); err != nil {
			return err
		}
	}
	return nil
}

func (s *shape) addMembers(properties []*node, owner *node) error {
	previous := shape{members: s.members}
	for _, property := range properties {
		existingMember := previous.findMember(property.key)
		switch {
		case existingMember == nil:
			s.members = append(s.members, member{property, owner})
		case !isSameSchema(existingMember, property) && !hasAnyKeyword(existingMember, "const"):
			return fmt.Errorf("member %q is declared twice, in different ways", property.key)
		}
	}
	return nil
}

// isSameSchema compares two schemas without their annotations. If they are equal, b is
// marked as used.
func isSameSchema(a, b *node) bool {
	for _, key := range structuralKeywords {
		x, y := a.peekMember(key), b.peekMember(key)
		if (x == nil) != (y == nil) || x != nil && x.formatCompact() != y.formatCompact() {
			return false
		}
	}
	b.walkNodes(func(n *node) { n.used = true })
	return true
}
