package loader

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/acpgen/acpgen/model"
)

// schemaPath is the ID and Go name that a type gets if it needs a name.
type schemaPath struct{ id, goName string }

func (p schemaPath) joinMember(name string) schemaPath {
	return schemaPath{p.id + "." + name, p.goName + model.DeriveGoSuffix(name)}
}

func getSchemaPath(t *model.Type) schemaPath { return schemaPath{t.ID, t.GoName} }

func (l *loader) buildTypes() error {
	for _, def := range l.defs {
		t := &model.Type{ID: def.key, GoName: l.resolveGoName(def.key, model.DeriveGoName(def.key)), Definition: true, Doc: readDoc(def), Pos: def.getPosition()}
		t.Hidden = def.useMember("x-docs-ignore").isTrue()
		t.State = l.readStateRules(def)
		t.Nullable = l.isNullable(def)
		l.types[def] = t
		l.protocol.AddType(t)
	}
	for _, def := range l.defs {
		l.fillType(l.types[def], def, getSchemaPath(l.types[def]))
	}
	if err := l.buildMetaKeys(); err != nil {
		return err
	}
	for _, runStep := range slices.Concat(l.linkSteps, l.detailSteps) {
		runStep()
	}
	slices.SortStableFunc(l.protocol.Types, func(a, b *model.Type) int { return cmp.Compare(a.ID, b.ID) })
	return nil
}

// resolveType returns the type of a member or item.
func (l *loader) resolveType(n *node, typePath schemaPath) *model.Type {
	n = l.unwrapSchema(n)
	if t, ok := l.types[n]; ok {
		return t
	}
	t := &model.Type{Pos: n.getPosition()}
	l.types[n] = t
	l.fillType(t, n, typePath)
	return t
}

// unwrapSchema follows references and nullable wrappers to the schema that declares a type.
func (l *loader) unwrapSchema(n *node) *node {
	for {
		inner := l.getWrappedSchema(n)
		if inner == nil {
			return n
		}
		if n = inner; l.isDefinition(n) {
			return n
		}
	}
}

// resolveDeclaration is unwrapSchema that also follows definitions that are aliases.
func (l *loader) resolveDeclaration(n *node) *node {
	for inner := l.getWrappedSchema(n); inner != nil; inner = l.getWrappedSchema(n) {
		n = inner
	}
	return n
}

// getWrappedSchema returns the only schema that n wraps, or nil if n adds constraints.
func (l *loader) getWrappedSchema(n *node) *node {
	branches := listBranches(n)
	var inner *node
	switch {
	case hasAnyKeyword(n, "$ref") && hasOnlyStructuralKeywords(n, "$ref", "type"):
		inner = l.resolveRef(n.useMember("$ref"))
	case len(n.peekMember("allOf").getChildren()) == 1 && hasOnlyStructuralKeywords(n, "allOf", "type"):
		inner = n.useMember("allOf").children[0]
	case len(branches) == 2 && hasOnlyStructuralKeywords(n, "anyOf", "oneOf") && isNull(branches[0]) != isNull(branches[1]):
		inner = branches[1-slices.IndexFunc(branches, isNull)]
	}
	if inner != nil {
		n.useMember("type")
	}
	return inner
}

func listBranches(n *node) []*node {
	return cmp.Or(n.useMember("anyOf"), n.useMember("oneOf")).getChildren()
}

func isNull(n *node) bool { return slices.Equal(n.useMember("type").getStrings(), []string{"null"}) }

func (l *loader) isNullable(n *node) bool {
	if types := n.useMember("type").getStrings(); types != nil {
		return slices.Contains(types, "null")
	}
	if ref := n.peekMember("$ref"); ref != nil {
		return l.isNullable(l.resolveRef(ref))
	}
	if parts := n.peekMember("allOf").getChildren(); len(parts) == 1 {
		return l.isNullable(parts[0])
	}
	isNullValue := func(value *node) bool { return value.kind == 'n' }
	return slices.ContainsFunc(listBranches(n), l.isNullable) || slices.ContainsFunc(n.peekMember("enum").getChildren(), isNullValue)
}

// assignName assigns an inline type its ID and Go name, if it has none yet.
func (l *loader) assignName(t *model.Type, n *node, typePath schemaPath) {
	if t.ID == "" {
		t.ID, t.GoName, t.Doc = typePath.id, l.resolveGoName(typePath.id+"#type", typePath.goName), readDoc(n)
		l.protocol.AddType(t)
	}
}

// fillType fills t from n, or makes it raw JSON with a warning.
func (l *loader) fillType(t *model.Type, n *node, typePath schemaPath) {
	if err := l.classifySchema(t, n, typePath); err != nil {
		l.addElementWarning("raw-json", typePath.id, n.getPosition(), "%s becomes raw JSON: %v", typePath.id, err)
		l.skipped[n], l.rawReasons[n] = true, err
		t.Kind, t.Format, t.Values, t.Limits = model.Raw, "", nil, model.Limits{}
	}
}

// classifySchema must fail before it builds any type inside t.
func (l *loader) classifySchema(t *model.Type, n *node, typePath schemaPath) error {
	if i := slices.IndexFunc(unsupportedKeywords, func(key string) bool { return hasAnyKeyword(n, key) }); i >= 0 {
		return fmt.Errorf("%q has no Go form", unsupportedKeywords[i])
	}
	types := slices.DeleteFunc(n.useMember("type").getStrings(), func(name string) bool { return name == "null" })
	switch {
	case n.kind == 'f':
		return errors.New("no value satisfies false")
	case isUnconstrained(n) || isNull(n):
		t.Kind = model.Raw
	case l.isPayload(n):
		t.Kind = model.Raw
		l.skipped[n] = true
	case l.getWrappedSchema(n) != nil:
		return l.fillAlias(t, n, typePath)
	case isEnum(n):
		return l.fillEnum(t, n, typePath)
	case isUnion(n):
		return l.fillUnion(t, n, typePath)
	case len(types) > 1:
		return errors.New("it has several types; write them as anyOf")
	case isMap(n):
		t.Kind, t.Elem = model.Map, l.resolveItemType(n.useMember("additionalProperties"), schemaPath{typePath.id + "{}", typePath.goName + "Value"})
	case l.isObject(n):
		return l.fillStruct(t, n, typePath)
	case !hasOnlyStructuralKeywords(n, "type", "items") || len(types) == 0:
		return errors.New("its keywords describe no single type")
	case types[0] == "array":
		return l.fillList(t, n, typePath)
	default:
		return l.fillScalar(t, n, types[0])
	}
	return nil
}

func (l *loader) fillAlias(t *model.Type, n *node, typePath schemaPath) error {
	inner := l.unwrapSchema(n)
	if !l.isDefinition(inner) {
		return l.classifySchema(t, inner, typePath)
	}
	t.Kind, t.Elem = model.Alias, l.types[inner]
	return nil
}

func (l *loader) fillList(t *model.Type, n *node, typePath schemaPath) error {
	items := n.useMember("items")
	if items != nil && items.kind == '[' {
		return errors.New("a tuple has no Go form")
	}
	t.Kind, t.Elem = model.List, l.resolveItemType(items, schemaPath{typePath.id + "[]", typePath.goName + "Item"})
	t.Limits = model.Limits{Min: n.useMember("minItems").getNumber(), Max: n.useMember("maxItems").getNumber()}
	return nil
}

func (l *loader) resolveItemType(n *node, typePath schemaPath) *model.Type {
	if n == nil {
		return &model.Type{Kind: model.Raw}
	}
	t := l.resolveType(n, typePath)
	if l.isNullable(n) {
		return &model.Type{Kind: model.OrNull, Elem: t}
	}
	return t
}

// isMap reports whether n is an object that names no member but allows any.
func isMap(n *node) bool {
	additionalSchema := n.peekMember("additionalProperties")
	return additionalSchema != nil && additionalSchema.kind != 'f' && hasOnlyStructuralKeywords(n, "type", "additionalProperties")
}

// isPayload recognizes the params or result of a JSON-RPC envelope: a union of
// whole messages, which the method name selects.
func (l *loader) isPayload(n *node) bool {
	def := n
	for def != nil && !l.isDefinition(def) {
		def = def.parent
	}
	messageCount := 0
	var hasOnlyMessages func(n *node) bool
	hasOnlyMessages = func(n *node) bool {
		if hasAnyKeyword(n, "x-method") {
			messageCount++
			return true
		}
		if inner := l.getWrappedSchema(n); inner != nil {
			return hasOnlyMessages(inner)
		}
		if isUnion(n) {
			return !slices.ContainsFunc(listBranches(n), func(b *node) bool { return !hasOnlyMessages(b) })
		}
		return isUnconstrained(n) || isNull(n)
	}
	return isUnion(n) && !hasAnyKeyword(n, "x-method") && hasOnlyMessages(n) && (messageCount > 1 || hasAnyKeyword(def, "x-docs-ignore"))
}
