package loader

import (
	"encoding/json/jsontext"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/acpgen/acpgen/internal/collection"
	"github.com/acpgen/acpgen/model"
)

// resolveRef returns the target node of ref, or nil.
func (l *loader) resolveRef(ref *node) *node {
	file, fragment, ok := strings.Cut(ref.getString(), "#/")
	if !ok || file != "" && ref.doc == l.root.doc {
		return nil
	}
	if decoded, err := url.PathUnescape(fragment); err == nil {
		fragment = decoded
	}
	if ref.doc != l.root.doc {
		// An extension can refer to every definition, whichever file its $ref names.
		if strings.Count(fragment, "/") != 1 {
			return nil
		}
		name := jsontext.Pointer("/" + fragment).LastToken()
		if def := l.findDefinition(name); def != nil {
			return def
		}
		// A schema that is reflected from Go structs contains only Go names.
		return collection.FindItem(l.defs, func(def *node) bool { return model.DeriveGoName(def.key) == name })
	}
	target := l.root
	for token := range jsontext.Pointer("/" + fragment).Tokens() {
		if index, err := strconv.Atoi(token); err == nil && target != nil && target.kind == '[' && uint(index) < uint(len(target.children)) {
			target = target.children[index]
		} else {
			target = target.peekMember(token)
		}
	}
	return target
}

// listSubschemas returns the schemas inside n that describe parts of its value.
func listSubschemas(n *node) []*node {
	subschemas := slices.Concat(n.peekMember("properties").getChildren(), listComposedSchemas(n))
	for _, key := range []string{"items", "additionalProperties"} {
		if child := n.peekMember(key); child != nil && child.kind != '[' {
			subschemas = append(subschemas, child)
		}
	}
	return subschemas
}

// listComposedSchemas returns the schemas inside n that describe the same value as n.
func listComposedSchemas(n *node) []*node {
	return slices.Concat(n.peekMember("allOf").getChildren(), n.peekMember("anyOf").getChildren(), n.peekMember("oneOf").getChildren())
}

// walkSchemas visits the definitions and their subschemas, until an error.
func (l *loader) walkSchemas(visit func(*node) error) error {
	var walkList func(schemas []*node) error
	walkList = func(schemas []*node) error {
		for _, n := range schemas {
			if l.skipped[n] {
				continue
			}
			if err := visit(n); err != nil {
				return err
			}
			if err := walkList(listSubschemas(n)); err != nil {
				return err
			}
		}
		return nil
	}
	return walkList(slices.Concat(l.defs, l.metaKeys))
}

func (l *loader) checkRefs() error {
	err := l.walkSchemas(func(n *node) error {
		ref := n.peekMember("$ref")
		if ref == nil {
			return nil
		}
		if target := l.resolveRef(ref); ref.text == "#" || target != nil && !l.isDefinition(target) {
			ref.key, n.byKey = innerRef, nil
			return nil
		}
		return l.checkRef(ref)
	})
	if err != nil {
		return err
	}
	expansionSizes := map[*node]int{}
	for _, def := range l.defs {
		if err := l.checkCycle(def, []*node{def}, expansionSizes); err != nil {
			return err
		}
	}
	return nil
}

func (l *loader) checkRef(ref *node) error {
	target := l.resolveRef(ref)
	switch {
	case target != nil && l.isDefinition(target):
		return nil
	case target != nil || !strings.HasPrefix(ref.getString(), "#/"):
		return ref.getPosition().Errorf(`$ref %q must name a definition of this file, as "#/$defs/Name" does`, ref.getString())
	}
	name := jsontext.Pointer(ref.getString()).LastToken()
	return ref.getPosition().Errorf("dangling $ref: %q does not exist%s", ref.getString(), l.buildMissingNameHint(name, ref))
}

// maxExpansion bounds how many schemas describe one value. References that double
// at each step would otherwise take exponential time.
const maxExpansion = 10_000

// checkCycle rejects a reference cycle that passes through no member or item.
// It records in expansionSizes how many schemas each node expands to.
func (l *loader) checkCycle(n *node, referencePath []*node, expansionSizes map[*node]int) error {
	if expansionSizes[n] > 0 {
		return nil
	}
	size := 1
	if ref := n.peekMember("$ref"); ref != nil && len(referencePath) <= maxExpansion {
		target := l.resolveRef(ref)
		if cycleStartIndex := slices.Index(referencePath, target); cycleStartIndex >= 0 {
			return ref.getPosition().Errorf("circular $ref: %s -> %s", strings.Join(listKeys(referencePath[cycleStartIndex:]), " -> "), target.key)
		}
		if err := l.checkCycle(target, append(referencePath, target), expansionSizes); err != nil {
			return err
		}
		size += expansionSizes[target]
	}
	for _, part := range listComposedSchemas(n) {
		if err := l.checkCycle(part, referencePath, expansionSizes); err != nil {
			return err
		}
		size += expansionSizes[part]
	}
	if expansionSizes[n] = size; size > maxExpansion {
		return n.getPosition().Errorf("its references and branches expand to more than the limit of %d schemas", maxExpansion)
	}
	return nil
}

// checkTypesAreFinite rejects a struct that contains itself through required members, and so has no finite value.
func (l *loader) checkTypesAreFinite() error {
	const visiting, finite = 1, 2
	state := map[*model.Type]int{}
	var visitType func(t *model.Type) error
	visitType = func(t *model.Type) error {
		state[t] = visiting
		for _, f := range t.Fields {
			member := f.Type.ResolveAliases()
			if !f.Required || f.Nullable || member.Kind != model.Struct || state[member] == finite {
				continue
			}
			if state[member] == visiting {
				return f.Pos.Errorf("circular $ref: the required member %s makes %s contain itself", f.ID, member.ID)
			}
			if err := visitType(member); err != nil {
				return err
			}
		}
		state[t] = finite
		return nil
	}
	for _, t := range l.protocol.Types {
		if err := visitType(t); err != nil {
			return err
		}
	}
	return nil
}
