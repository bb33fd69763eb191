package loader

import (
	"fmt"
	"slices"

	"github.com/acpgen/acpgen/model"
)

func (m *mapper) pairRoots(v1, v2 *model.Type) {
	if !m.pairTypes(v1, v2, 1) || !m.pairTypes(v2, v1, 2) {
		m.addBlocker(v2.Pos, "%s of v1 and %s of v2 have different shapes", v1.ID, v2.ID)
	}
}

// pairTypes reports whether the type from, of version, is convertible to the type to. It adds
// the required conversions.
func (m *mapper) pairTypes(from, to *model.Type, version int) bool {
	from, to = from.ResolveAliases(), to.ResolveAliases()
	kinds := [2]model.Kind{from.Kind, to.Kind}
	switch kinds {
	case [2]model.Kind{model.List, model.List}, [2]model.Kind{model.Map, model.Map}:
		if m.paired[[2]*model.Type{from, to}] {
			return false // the converter of a recursive list would not terminate
		}
		m.paired[[2]*model.Type{from, to}] = true
		defer delete(m.paired, [2]*model.Type{from, to})
		return m.pairTypes(from.Elem, to.Elem, version)
	case [2]model.Kind{model.Raw, model.Union}, [2]model.Kind{model.Union, model.Raw}, [2]model.Kind{model.Integer, model.Number}:
		return true
	case [2]model.Kind{model.Struct, model.Struct}:
		m.addConversion(from, to, version, m.pairMembers)
	case [2]model.Kind{model.Union, model.Union}:
		m.addConversion(from, to, version, m.pairVariants)
	case [2]model.Kind{model.Union, model.Struct}:
		if m.findWrappingVariant(to, from, getOtherVersion(version)) == nil {
			return false
		}
		m.addConversion(from, to, version, m.pairVariants)
	case [2]model.Kind{model.Struct, model.Union}:
		wrappingVariant := m.findWrappingVariant(from, to, version)
		if wrappingVariant == nil || !m.pairTypes(from, wrappingVariant.Type, version) {
			return false
		}
		m.addConversion(from, to, version, func(c *model.Conversion) { c.Wrap = wrappingVariant })
	default:
		if from.Kind != to.Kind || from.Kind == model.OrNull {
			return false
		}
		if to.Values != nil && from.GoName != "" {
			m.addConversion(from, to, version, m.pairValues)
		}
	}
	return true
}

// findWrappingVariant returns the variant of union that a struct of version is renamed to.
func (m *mapper) findWrappingVariant(t, union *model.Type, version int) *model.Variant {
	for _, v := range union.Variants {
		if m.matchRename(version, t.ID, v.GetID()) {
			return v
		}
	}
	return nil
}

func (m *mapper) matchRename(version int, id, otherID string) bool {
	if !m.renames[[2]element{{version, id}, {getOtherVersion(version), otherID}}] {
		return false
	}
	m.used[element{version, id}], m.used[element{getOtherVersion(version), otherID}] = true, true
	return true
}

func (m *mapper) addConversion(from, to *model.Type, version int, populateConversion func(*model.Conversion)) {
	if key := [2]*model.Type{from, to}; !m.paired[key] {
		m.paired[key] = true
		c := &model.Conversion{From: from, To: to, ToVersion: getOtherVersion(version)}
		m.mapping.Conversions = append(m.mapping.Conversions, c)
		populateConversion(c)
	}
}

func (m *mapper) isManual(version int, id string) bool {
	rule := m.findRule(version, id, false)
	return rule != nil && rule.Action == model.Manual
}

func (m *mapper) pairMembers(c *model.Conversion) {
	version := getOtherVersion(c.ToVersion)
	targets := slices.DeleteFunc(slices.Clone(c.To.ListAllFields()), func(f *model.Field) bool { return m.isManual(c.ToVersion, f.ID) })
	for _, from := range c.From.ListAllFields() {
		i := slices.IndexFunc(targets, func(f *model.Field) bool { return m.matchRename(version, from.ID, f.ID) })
		if i < 0 {
			i = slices.IndexFunc(targets, func(f *model.Field) bool { return f.Name == from.Name })
		}
		member := model.MemberMap{From: from, Rule: m.findRule(version, from.ID, false)}
		switch {
		case m.isManual(version, from.ID):
			continue
		case member.Rule != nil && member.Rule.Action != model.Delegate:
		case i >= 0 && (member.Rule != nil || m.pairField(from, targets[i], version)):
			member.To, member.Fill = targets[i], m.getFillValue(targets[i], c.ToVersion)
			targets = slices.Delete(targets, i, i+1)
		case i >= 0 && (from.Required || targets[i].Required):
			m.addBlocker(targets[i].Pos, "the required member %s has different shapes in v1 and v2", from.ID)
			if targets[i].Required {
				c.Members = append(c.Members, model.MemberMap{To: targets[i]})
			}
			targets = slices.Delete(targets, i, i+1)
		case needsValue(from) && !c.From.IsUnrecognized():
			m.addBlocker(from.Pos, "the required member %s has no counterpart in v%d", from.ID, c.ToVersion)
		case i >= 0:
			m.warnDroppedElement(from.Pos, from.ID, from.ID, fmt.Sprintf("has another shape in v%d", c.ToVersion))
		default:
			member = m.dropMember(from, version)
		}
		c.Members = append(c.Members, member)
	}
	for _, to := range targets {
		if fill := m.getFillValue(to, c.ToVersion); fill != nil || needsValue(to) {
			c.Members = append(c.Members, model.MemberMap{To: to, Fill: fill})
			if fill == nil && !c.To.IsUnrecognized() {
				m.addBlocker(to.Pos, "the required member %s has no counterpart in v%d", to.ID, version)
			}
		}
	}
}

// needsValue reports whether f is required, and is not a list that can be empty.
func needsValue(f *model.Field) bool {
	t := f.Type.ResolveAliases()
	return f.Required && (t.Kind != model.List || t.Limits.Min != nil && *t.Limits.Min > 0)
}

// dropMember drops an optional member that has no counterpart. If rules name its nested
// members, each nested member is reported separately.
func (m *mapper) dropMember(f *model.Field, version int) model.MemberMap {
	member := model.MemberMap{From: f}
	nestedFields := f.Type.ResolveAliases().Fields
	hasRule := func(f *model.Field) bool { return m.findRule(version, f.ID, false) != nil }
	switch {
	case f.IsMeta():
	case f.Patch || !slices.ContainsFunc(nestedFields, hasRule):
		m.warnNoCounterpart(f.Pos, version, f.ID)
	default:
		member.Parts = []model.MemberMap{}
		for _, part := range nestedFields {
			rule := m.findRule(version, part.ID, false)
			if rule == nil && !part.IsMeta() {
				m.warnNoCounterpart(part.Pos, version, part.ID)
			}
			if !m.isManual(version, part.ID) {
				member.Parts = append(member.Parts, model.MemberMap{From: part, Rule: rule})
			}
		}
	}
	return member
}

// pairField also pairs a boolean with the presence of an object.
func (m *mapper) pairField(from, to *model.Field, version int) bool {
	return model.IsFlagAndMarker(from, to) || model.IsFlagAndMarker(to, from) || m.pairTypes(from.Type, to.Type, version)
}

func (m *mapper) getFillValue(f *model.Field, version int) *model.Value {
	rule := m.findRule(version, f.ID, true)
	if rule == nil {
		return nil
	}
	value, err := new(valueMatcher).matchText("target", rule.Target, f.Type)
	if err != nil {
		m.addBlocker(m.rulePos[rule], "this rule cannot fill %s: %v", f.ID, err)
	}
	return value
}

func (m *mapper) pairVariants(c *model.Conversion) {
	version := getOtherVersion(c.ToVersion)
	for _, from := range c.From.Variants {
		variant := model.VariantMap{From: from, Rule: m.findRule(version, from.GetID(), false)}
		if variant.Rule == nil || variant.Rule.Action == model.Become {
			variant.To = m.findVariantTarget(c, from, variant.Rule)
		}
		switch {
		case variant.To == nil:
		case from.Selection == model.Unrecognized && !from.Type.IsPart():
			// The adapter forwards the variant as raw JSON.
		case from.Type.Base != nil && variant.To.Base != nil:
			m.pairTypes(from.Type.Base, variant.To.Base, version)
		case !m.pairTypes(from.Type, variant.To, version):
			variant.To = nil
		}
		isOpenEnded := from.Selection == model.Unrecognized || from.Selection == model.Anything
		if variant.To == nil && variant.Rule == nil && !isOpenEnded && !c.ForwardsRawJSON(from) {
			m.warnNoCounterpart(from.Type.Pos, version, from.GetID())
		}
		c.Variants = append(c.Variants, variant)
	}
}

func (m *mapper) findVariantTarget(c *model.Conversion, from *model.Variant, becomeRule *model.Rule) *model.Type {
	version := getOtherVersion(c.ToVersion)
	if c.To.Kind == model.Struct {
		if m.matchRename(version, from.GetID(), c.To.ID) {
			return c.To
		}
		return nil
	}
	to := c.To.FindVariant(from.Label)
	if i := slices.IndexFunc(c.To.Variants, func(v *model.Variant) bool { return m.matchRename(version, from.GetID(), v.GetID()) }); i >= 0 {
		to = c.To.Variants[i]
	}
	if becomeRule != nil {
		if to = c.To.FindVariant(becomeRule.Target); to == nil {
			m.addBlocker(m.rulePos[becomeRule], "%s cannot become %q, which v%d lacks", from.GetID(), becomeRule.Target, c.ToVersion)
		}
	}
	if to == nil || to.Selection == model.Unrecognized && (!c.To.Open || from.Selection != model.Unrecognized) {
		return nil
	}
	return to.Type
}

func (m *mapper) pairValues(c *model.Conversion) {
	version := getOtherVersion(c.ToVersion)
	for _, from := range append(slices.Clip(c.From.Values), nil) {
		id := c.From.ID + "/*"
		if from != nil {
			id = c.From.ID + "/" + from.Text
		}
		value := model.ValueMap{From: from, Rule: m.findRule(version, id, false)}
		if value.Rule == nil {
			if from != nil && c.To.FindEnumValue(from.Text) == nil && !c.To.Open {
				m.warnNoCounterpart(from.Pos, version, id)
			}
			continue
		}
		if value.Rule.Action == model.Become {
			if value.To = c.To.FindEnumValue(value.Rule.Target); value.To == nil {
				m.addBlocker(m.rulePos[value.Rule], "%s cannot become %q, which v%d lacks", id, value.Rule.Target, c.ToVersion)
			}
		}
		c.Values = append(c.Values, value)
	}
}
