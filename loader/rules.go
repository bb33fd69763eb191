package loader

import (
	"slices"

	"github.com/acpgen/acpgen/model"
)

// readObjectRules reads the keywords that only Validate enforces. A keyword with an
// unsupported form is not marked as used, and so is reported.
func (l *loader) readObjectRules(t *model.Type, n *node) {
	for _, key := range []string{"additionalProperties", "unevaluatedProperties"} {
		if additionalSchema := n.peekMember(key); additionalSchema != nil && (additionalSchema.kind == 'f' || isUnconstrained(additionalSchema)) {
			t.Closed = t.Closed || n.useMember(key).kind == 'f'
		}
	}
	names := n.peekMember("propertyNames")
	if not := names.peekMember("not"); len(names.getChildren()) == 1 && len(not.getChildren()) == 1 && hasAnyKeyword(not, "const", "enum") {
		n.useMember("propertyNames")
		for _, name := range listConstants(not) {
			t.Forbidden = append(t.Forbidden, name.getString())
		}
	}
	if hasAnyKeyword(n, "if") && hasAnyKeyword(n, "then") && !hasAnyKeyword(n, "else") {
		l.detailSteps = append(l.detailSteps, func() {
			if condition, ok := l.readCondition(t, n.peekMember("if"), n.peekMember("then")); ok {
				t.Conditions = append(t.Conditions, condition)
				n.useMember("if")
				n.useMember("then")
			}
		})
	}
}

// readCondition recognizes "if this member is present, or has this value, then
// the listed members are required".
func (l *loader) readCondition(t *model.Type, ifSchema, thenSchema *node) (model.Condition, bool) {
	var c model.Condition
	testedProperties := ifSchema.peekMember("properties").getChildren()
	if len(testedProperties) != 1 || len(testedProperties[0].children) != 1 || !hasOnlyKeys(ifSchema, "properties", "required") || !hasOnlyKeys(thenSchema, "properties", "required") {
		return c, false
	}
	testedProperty, required := testedProperties[0], ifSchema.peekMember("required").getStrings()
	if c.If = t.FindField(testedProperty.key); c.If == nil || !slices.Equal(required, []string{testedProperty.key}) && (required != nil || !c.If.Required) {
		return c, false
	}
	if value := testedProperty.peekMember("const"); value != nil {
		var err error
		if c.Equals, err = new(valueMatcher).matchValue(value, c.If.Type); err != nil || c.Equals.Type.Kind == model.Raw || value.kind != '"' && value.kind != '0' {
			return c, false
		}
	} else if !restatesType(testedProperty, c.If) {
		return c, false
	}
	requiredNames := thenSchema.peekMember("required").getStrings()
	for _, name := range requiredNames {
		requiredMember, ok := l.readRequiredMember(t.FindField(name), thenSchema.peekMember("properties").peekMember(name))
		if !ok {
			return c, false
		}
		c.Then = append(c.Then, requiredMember)
	}
	isOptional := func(n *node) bool { return !slices.Contains(requiredNames, n.key) }
	return c, len(requiredNames) > 0 && !slices.ContainsFunc(thenSchema.peekMember("properties").getChildren(), isOptional)
}

func (l *loader) readRequiredMember(f *model.Field, schema *node) (model.RequiredMember, bool) {
	if f == nil {
		return model.RequiredMember{}, false
	}
	if schema == nil || restatesType(schema, f) {
		return model.RequiredMember{Field: f}, true
	}
	if def := l.types[l.resolveRef(schema.peekMember("$ref"))]; def != nil && len(schema.children) == 1 {
		for _, v := range f.Type.ResolveAliases().Variants {
			if v.Type == def || v.Type.Base == def {
				return model.RequiredMember{Field: f, Variant: v}, true
			}
		}
	}
	return model.RequiredMember{}, false
}

// restatesType recognizes the idiom for "is not null".
func restatesType(n *node, f *model.Field) bool {
	return len(n.children) == 1 && n.peekMember("type").getString() == string(f.Type.ResolveAliases().Kind)
}

func hasOnlyKeys(n *node, keys ...string) bool {
	return !slices.ContainsFunc(n.getChildren(), func(child *node) bool { return !slices.Contains(keys, child.key) })
}
