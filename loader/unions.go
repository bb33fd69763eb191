package loader

import (
	"slices"
	"strings"

	"github.com/acpgen/acpgen/model"
)

func (l *loader) fillUnion(t *model.Type, n *node, typePath schemaPath) error {
	plan, err := l.planUnion(n, nil)
	if err != nil {
		return err
	}
	l.assignName(t, n, typePath)
	l.buildUnion(t, plan, getSchemaPath(t))
	return nil
}

// buildUnion fills t with variants, which are named after prefix.
func (l *loader) buildUnion(t *model.Type, plan *unionPlan, prefix schemaPath) {
	t.Kind, t.Tag = model.Union, plan.tag
	for _, b := range plan.branches {
		v := &model.Variant{Label: trimUnionPrefix(prefix.id, b), Doc: readDoc(b.node), Selection: b.selection, AnyMember: b.anyMember, State: l.readStateRules(b.node)}
		excludesKnown := b.selection != model.ByTag && excludesTags(b.node, plan.tag)
		v.TakesUnknownTags = b.selection == model.ByNoTag && excludesKnown
		t.Open = t.Open || b.selection == model.Unrecognized
		l.addVariant(t, v, b.getPosition(), prefix)
		l.fillVariant(v, b, plan, prefix)
		l.detailSteps = append(l.detailSteps, func() {
			for _, name := range b.members {
				if f := v.Type.GetItemType().FindField(name); f != nil {
					v.Members = append(v.Members, f)
				}
			}
		})
	}
	if t.Tag != "" && !t.Open {
		v := &model.Variant{Label: model.UnrecognizedLabel, Selection: model.Unrecognized}
		l.addVariant(t, v, t.Pos, prefix)
		v.Type.Kind = model.Struct
		l.protocol.AddType(v.Type)
	}
}

// trimUnionPrefix drops the union's name from a label that is only a definition's name:
// the untitled McpServerStdio of McpServer is "stdio", the label that it has with a title.
func trimUnionPrefix(unionID string, b *branch) string {
	suffix, ok := strings.CutPrefix(b.label, unionID)
	if !ok || b.selection == model.ByTag || hasAnyKeyword(b.node, "title") || suffix == "" || suffix[0] < 'A' || suffix[0] > 'Z' {
		return b.label
	}
	return strings.ToLower(suffix[:1]) + suffix[1:]
}

func (l *loader) addVariant(union *model.Type, v *model.Variant, pos model.Pos, prefix schemaPath) {
	v.Union = union
	v.Type = &model.Type{ID: v.GetID(), GoName: l.resolveGoName(v.GetID(), prefix.goName+model.DeriveGoSuffix(v.Label)), Doc: v.Doc, Pos: pos, Variant: v}
	union.Variants = append(union.Variants, v)
}

// excludesTags recognizes the clause that excludes known tags from a fallback.
func excludesTags(n *node, tag string) bool {
	not := n.peekMember("not")
	if not == nil {
		return false
	}
	excludedSchemas := listComposedSchemas(not)
	if len(excludedSchemas) == 0 {
		excludedSchemas = []*node{not}
	}
	for _, excludedSchema := range excludedSchemas {
		if properties := excludedSchema.peekMember("properties"); len(properties.getChildren()) != 1 || !hasAnyKeyword(properties.peekMember(tag), "const", "enum") {
			return false
		}
	}
	return n.useMember("not") != nil
}

func (l *loader) fillVariant(v *model.Variant, b *branch, plan *unionPlan, prefix schemaPath) {
	t := v.Type
	l.avoidOwnRefName(t, b)
	if b.jsonType != "object" {
		l.protocol.AddType(t)
		l.fillType(t, l.resolveDeclaration(b.node), getSchemaPath(t))
		return
	}
	reservedNames := slices.Clip(plan.shared)
	if plan.tag != "" {
		reservedNames = append(reservedNames, plan.tag)
	}
	def, declaresTag := l.findSoleDefinition(b, plan)
	if def != nil && def.Variant == nil && model.DeriveGoName(def.ID) == model.DeriveGoName(prefix.id)+model.DeriveGoSuffix(v.Label) {
		v.Type, def.Variant = def, v
		l.linkSteps = append(l.linkSteps, func() {
			def.Fields = slices.DeleteFunc(def.Fields, func(f *model.Field) bool { return f.Name == plan.tag })
		})
		return
	}
	l.protocol.AddType(t)
	if def == nil || declaresTag || t.IsPart() {
		l.buildStruct(t, b.shape, b.inner, reservedNames)
		return
	}
	t.Kind, t.Base = model.Struct, def
	l.readObjectRules(new(model.Type), b.node) // the base's rules apply; findSoleDefinition found no others
	l.linkSteps = append(l.linkSteps, func() {
		t.Fields, t.Union, t.Forbidden, t.Closed = def.Fields, def.Union, def.Forbidden, def.Closed
		if def.Variant != nil {
			t.Base = nil // def encodes the tag of another union
		}
	})
}

// avoidOwnRefName renames a variant whose $ref target has the same Go name but
// cannot be the variant itself. The collision is within the branch, so the name depends
// on no other element.
func (l *loader) avoidOwnRefName(t *model.Type, b *branch) {
	refs := []*node{l.unwrapSchema(b.node)}
	if b.jsonType == "object" {
		refs = append(refs, b.shape.refs...)
	}
	if slices.ContainsFunc(refs, func(n *node) bool { return l.isDefinition(n) && l.types[n].GoName == t.GoName }) {
		t.GoName = l.resolveGoName(t.ID, t.GoName+"Variant")
	}
}

// findSoleDefinition returns the struct that a branch consists of, apart from its
// tag, and whether that struct declares the tag itself.
func (l *loader) findSoleDefinition(b *branch, plan *unionPlan) (*model.Type, bool) {
	s := b.shape
	if len(s.refs) != 1 || len(plan.shared) > 0 || b.selection == model.Unrecognized || s.union == b.node ||
		hasAnyKeyword(b.node, "propertyNames", "if") || b.peekMember("additionalProperties") != nil && !b.peekMember("additionalProperties").isTrue() {
		return nil, false
	}
	def := s.refs[0]
	if !l.isDefinition(def) || isUnion(def) || isMap(def) || isUnconstrained(def) {
		return nil, false
	}
	definitionShape, _ := l.buildShape(def) // buildShape already merged def into s without an error
	for _, m := range s.members {
		if m.owner == nil && m.key != plan.tag {
			return nil, false
		}
	}
	for name := range s.required {
		if name != plan.tag && !definitionShape.required[name] {
			return nil, false
		}
	}
	return l.types[def], definitionShape.findMember(plan.tag) != nil
}
