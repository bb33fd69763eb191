package loader

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/acpgen/acpgen/internal/input"
	"github.com/acpgen/acpgen/model"
)

// valueMatcher matches a JSON value to a type.
type valueMatcher struct {
	// template makes strings such as "$text" parameters, which params collects.
	template bool
	params   []*model.Value
}

var parameterPattern = regexp.MustCompile(`^\$[a-z][A-Za-z0-9]*$`)

// matchText matches the JSON under a key of an overlay or a rule.
func (m *valueMatcher) matchText(key, text string, t *model.Type) (*model.Value, error) {
	n, err := parseDocument(input.File{Name: key, Data: []byte(text)})
	if err != nil {
		return nil, err
	}
	return m.matchValue(n, t)
}

func (m *valueMatcher) matchValue(n *node, t *model.Type) (*model.Value, error) {
	v := &model.Value{Type: t.ResolveAliases(), JSON: n.formatCompact(), Text: n.getString()}
	if m.template && parameterPattern.MatchString(v.Text) {
		v.Param = v.Text[1:]
		m.params = append(m.params, v)
		return v, nil
	}
	isValid := false
	switch t = v.Type; t.Kind {
	case model.String:
		isValid = n.kind == '"'
	case model.Integer:
		if isValid = n.kind == '0' && model.FitsInteger(n.text, t.Format); !isValid {
			return nil, fmt.Errorf("%s is not a valid %s", v.JSON, t.Format)
		}
	case model.Number:
		isValid = n.getNumber() != nil
	case model.Boolean:
		isValid = n.kind == 't' || n.kind == 'f'
	case model.Raw:
		isValid = true
	case model.Map:
		isValid = v.JSON == "{}"
	case model.List:
		return v, m.matchItems(v, n)
	case model.Struct, model.Union:
		if n.kind == '{' {
			return m.matchObject(n, t, slices.Clone(n.children))
		}
	}
	if !isValid {
		return nil, fmt.Errorf("%s is not a valid %s", v.JSON, t.Kind)
	}
	return v, nil
}

func (m *valueMatcher) matchItems(list *model.Value, n *node) error {
	if n.kind != '[' {
		return fmt.Errorf("%s is not an array", list.JSON)
	}
	for _, child := range n.children {
		item, err := m.matchValue(child, list.Type.Elem)
		if err != nil {
			return err
		}
		list.Items = append(list.Items, item)
	}
	return nil
}

// matchObject matches the members in unmatched against t and the unions in it.
func (m *valueMatcher) matchObject(n *node, t *model.Type, unmatched []*node) (*model.Value, error) {
	if t.Kind == model.Union {
		variant := t.FindVariant(n.peekMember(t.Tag).getString())
		if !hasAnyKeyword(n, t.Tag) {
			variant = t.FindVariantBySelection(model.ByNoTag)
		}
		if variant == nil || variant.Selection == model.Unrecognized {
			return nil, fmt.Errorf("%s has no variant for %s", t.ID, n.formatCompact())
		}
		unmatched = slices.DeleteFunc(unmatched, func(child *node) bool { return child.key == t.Tag })
		t = variant.Type
	}
	v := &model.Value{Type: t, JSON: n.formatCompact()}
	var remainingMembers []*node
	for _, child := range unmatched {
		f := t.FindField(child.key)
		if f == nil {
			remainingMembers = append(remainingMembers, child)
		} else if child.kind != 'n' {
			value, err := m.matchValue(child, f.Type)
			if err != nil {
				return nil, err
			}
			v.Members = append(v.Members, model.MemberValue{Field: f, Value: value})
		}
	}
	for _, f := range t.Fields {
		if f.Required && !hasAnyKeyword(n, f.Name) {
			return nil, errors.New("it lacks the required member " + f.ID)
		}
	}
	if t.Union != nil && (t.Union.Required || len(remainingMembers) > 0) {
		value, err := m.matchObject(n, t.Union.Type, remainingMembers)
		v.Members = append(v.Members, model.MemberValue{Field: t.Union, Value: value})
		return v, err
	}
	if len(remainingMembers) > 0 {
		return nil, fmt.Errorf("%s has no member %q", t.ID, remainingMembers[0].key)
	}
	return v, nil
}
