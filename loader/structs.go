package loader

import (
	"cmp"
	"maps"
	"slices"

	"github.com/acpgen/acpgen/model"
)

func (l *loader) fillStruct(t *model.Type, n *node, typePath schemaPath) error {
	s, err := l.buildShape(n)
	if err != nil {
		return err
	}
	plan, err := l.planInlineUnion(s)
	if err != nil {
		return err
	}
	l.assignName(t, n, typePath)
	l.buildStruct(t, s, plan, nil)
	return nil
}

// buildStruct fills t from its shape, without the members that an enclosing
// union or struct has reserved.
func (l *loader) buildStruct(t *model.Type, s *shape, plan *unionPlan, reservedNames []string) {
	t.Kind = model.Struct
	if plan != nil && plan.tag != "" {
		reservedNames = append(slices.Clip(reservedNames), plan.tag)
	}
	undeclaredNames := maps.Clone(s.required)
	for _, m := range s.members {
		delete(undeclaredNames, m.key)
		if slices.Contains(reservedNames, m.key) {
			continue
		}
		owner := t
		if m.owner != nil {
			owner = l.types[m.owner]
		}
		t.Fields = append(t.Fields, l.buildField(m.node, getSchemaPath(owner), s.required[m.key]))
	}
	for _, name := range slices.Sorted(maps.Keys(undeclaredNames)) {
		if id := t.ID + "." + name; !slices.Contains(reservedNames, name) {
			raw := &model.Type{Kind: model.Raw}
			t.Fields = append(t.Fields, &model.Field{ID: id, Name: name, GoName: l.resolveGoName(id, model.DeriveGoName(name)), Pos: t.Pos, Type: raw, Required: true})
		}
	}
	if plan != nil {
		t.Union = l.buildInlineUnionField(t, s, plan)
	}
	for _, part := range s.parts {
		l.readObjectRules(t, part)
	}
}

func (l *loader) buildField(n *node, owner schemaPath, required bool) *model.Field {
	typePath := owner.joinMember(n.key)
	f := &model.Field{
		ID:               typePath.id,
		Name:             n.key,
		GoName:           l.resolveGoName(typePath.id, model.DeriveGoName(n.key)),
		Doc:              readDoc(n),
		Pos:              n.getPosition(),
		Type:             l.resolveType(n, typePath),
		Required:         required,
		Nullable:         l.isNullable(n),
		DropInvalid:      n.useMember(dropInvalid).isTrue(),
		NullIsEmpty:      n.useMember(nullIsEmpty).isTrue(),
		SkipInvalidItems: n.useMember(skipInvalidItems).isTrue(),
	}
	value := n.useMember("default")
	l.detailSteps = append(l.detailSteps, func() {
		l.checkLeniency(f)
		if value == nil || value.kind == 'n' {
			return
		}
		var err error
		if f.Default, err = new(valueMatcher).matchValue(value, f.Type); err != nil {
			f.Default = nil
			l.addWarning(value.getPosition(), "the default of %s is not used: %v", f.ID, err)
		}
	})
	return f
}

func (l *loader) checkLeniency(f *model.Field) {
	kind := f.Type.ResolveAliases().Kind
	if f.SkipInvalidItems && kind != model.List {
		f.SkipInvalidItems = false
		l.addWarning(f.Pos, "%q has no effect on %s, which is not an array", skipInvalidItems, f.ID)
	}
	if f.NullIsEmpty && kind != model.List && kind != model.Map {
		f.NullIsEmpty = false
		l.addWarning(f.Pos, "%q has no effect on %s, which is not an array or a map", nullIsEmpty, f.ID)
	}
}

// buildInlineUnionField returns the field for the union that shares t's object.
func (l *loader) buildInlineUnionField(t *model.Type, s *shape, plan *unionPlan) *model.Field {
	if f, ok := l.unions[s.union]; ok {
		return f
	}
	owner := t
	if l.isDefinition(s.union) {
		owner = l.types[s.union]
	}
	id := owner.ID + "/*"
	f := &model.Field{ID: id, Pos: s.union.getPosition(), Type: owner, Required: !plan.optional}
	f.GoName = l.resolveGoName(id, model.DeriveGoName(cmp.Or(plan.tag, "variant")))
	l.unions[s.union] = f
	if tagMember := s.findMember(plan.tag); tagMember != nil {
		tagMember.useMember("type")
		f.Doc, f.DropInvalid = readDoc(tagMember), tagMember.useMember(dropInvalid).isTrue() && plan.optional
	}
	if l.isDefinition(s.union) && isUnion(s.union) {
		return f
	}
	f.Type = &model.Type{ID: id, GoName: l.resolveGoName(id+"#type", owner.GoName+f.GoName), Doc: f.Doc, Pos: f.Pos, Owner: owner}
	l.protocol.AddType(f.Type)
	l.buildUnion(f.Type, plan, getSchemaPath(owner))
	return f
}
