package docs

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/acpgen/acpgen/internal/collection"
	"github.com/acpgen/acpgen/internal/text"
	"github.com/acpgen/acpgen/model"
)

func (v *version) linkMethod(m *model.Method) span {
	return newLink(v.methodLocations[m], newCode(m.Name))
}
func (v *version) linkType(t *model.Type) span { return newLink(v.typeLocations[t], newCode(t.ID)) }

// getKindName returns the JSON kind of t, such as "string enum".
func getKindName(t *model.Type) string {
	switch t = t.ResolveAliases(); {
	case len(t.Values) > 0:
		return string(t.Kind) + " enum"
	case t.Kind == model.Raw:
		return "any JSON"
	case t.Kind == model.Map:
		return "object"
	}
	return string(t.Kind)
}

// getTypeName returns the name of t as plain text.
func getTypeName(t *model.Type) string {
	switch {
	case t.ID != "":
		return t.ID
	case t.Elem != nil && !t.IsFreeForm():
		return string(t.Kind) + " of " + getTypeName(t.Elem)
	}
	return getKindName(t)
}

// formatType links to a named type, or formats the structure of an anonymous one.
func (v *version) formatType(t *model.Type) richText {
	if t.ID == "" {
		return v.formatTypeStructure(t)
	}
	if kind := t.ResolveAliases().Kind; kind == model.Struct || kind == model.Union {
		return richText{v.linkType(t)}
	}
	return richText{v.linkType(t), newPlain(" "), newMuted("(" + getKindName(t) + ")")}
}

// formatTypeStructure formats the structure of t, ignoring its name.
func (v *version) formatTypeStructure(t *model.Type) richText {
	switch {
	case t.Kind == model.List:
		return joinText(" ", richText{newMuted("array of")}, v.formatType(t.Elem))
	case t.Kind == model.Map && !t.IsFreeForm():
		return joinText(" ", richText{newMuted("map of")}, v.formatType(t.Elem))
	case t.Kind == model.OrNull:
		return joinText(" ", v.formatType(t.Elem), richText{newMuted("or null")})
	case t.Kind == model.Alias:
		return v.formatType(t.Elem)
	}
	return richText{newMuted(getKindName(t))}
}

var limitUnits = map[model.Kind]string{model.String: "character", model.List: "item", model.Map: "member"}

// formatConstraints lists the format, limits and pattern of t.
func formatConstraints(t *model.Type) richText {
	t = t.ResolveAliases()
	var parts []richText
	if t.Format != "" {
		parts = append(parts, richText{newPlain("format "), newCode(t.Format)})
	}
	if t.Limits.Base64 {
		parts = append(parts, newText("base64"))
	}
	formatNumber := func(n *float64) string { return strconv.FormatFloat(*n, 'f', -1, 64) }
	formatQuantity := func(n *float64) string {
		if unit := limitUnits[t.Kind]; unit != "" {
			return text.FormatCount(int(*n), unit)
		}
		return formatNumber(n)
	}
	switch minimum, maximum := t.Limits.Min, t.Limits.Max; {
	case minimum != nil && maximum != nil:
		parts = append(parts, newText(formatNumber(minimum)+" to "+formatQuantity(maximum)))
	case minimum != nil:
		parts = append(parts, newText("at least "+formatQuantity(minimum)))
	case maximum != nil:
		parts = append(parts, newText("at most "+formatQuantity(maximum)))
	}
	if t.Limits.Pattern != "" {
		parts = append(parts, richText{newPlain("matches "), newCode(t.Limits.Pattern)})
	}
	return joinText(", ", parts...)
}

// describeLeniency describes how a decoder handles an invalid value of f.
func describeLeniency(f *model.Field) []richText {
	var notes []richText
	if f.NullIsEmpty {
		notes = append(notes, newText("null reads as empty"))
	}
	if f.SkipInvalidItems {
		notes = append(notes, newText("invalid items are skipped"))
	}
	if f.DropInvalid {
		notes = append(notes, newText("ignored if invalid"))
	}
	return notes
}

func formatStability(doc model.Doc) richText {
	var badges []span
	if doc.Unstable {
		badges = append(badges, newBadge("warn", "unstable"))
	}
	if doc.Deprecated {
		badges = append(badges, newBadge("warn", "deprecated"))
	}
	return joinSpans(" ", badges)
}

// newDirectionBadge returns the badge for messages that are sent to receiver.
func newDirectionBadge(receiver model.Side) span {
	switch receiver {
	case model.Agent:
		return newBadge("agent", "client → agent")
	case model.Client:
		return newBadge("client", "agent → client")
	case model.Proxy:
		return newBadge("either", "conductor ↔ proxy")
	}
	return newBadge("either", "client ↔ agent")
}

// formatGate links to the capability that every call of m requires: the gate
// of m, the gate of a required member, or any gate of a fully gated union.
func (v *version) formatGate(m *model.Method) richText {
	if m.Gate != nil {
		return richText{v.linkCapability(m.Gate)}
	}
	var alternatives []richText
	for _, g := range v.methodGates[m] {
		switch steps := g.use.Steps; {
		case g.use.InResult || g.capability.Side != m.Side || steps[0].Field == nil || !steps[0].Field.Required:
		case len(steps) == 1:
			return richText{v.linkCapability(g.capability)}
		case len(steps) == 2 && steps[0].Field == m.Params.ResolveAliases().Union:
			alternatives = append(alternatives, richText{v.linkCapability(g.capability)})
		}
	}
	isUngated := func(variant *model.Variant) bool {
		return variant.Selection != model.Unrecognized && v.gates[variant.GetID()] == nil
	}
	if slices.ContainsFunc(listVariants(m.Params.ResolveAliases()), isUngated) {
		return nil
	}
	return joinText(" or ", alternatives...)
}

// describeAvailability describes the precondition for calling m.
func (v *version) describeAvailability(m *model.Method) richText {
	var parts []richText
	if gate := v.formatGate(m); gate != nil {
		parts = append(parts, slices.Concat(newText("If the "+string(m.Side)+" advertises "), gate, newText(".")))
	}
	parts = append(parts, v.getFirstParagraph(m.Condition))
	if description := joinText(" ", parts...); len(description) > 0 {
		return description
	}
	if v.getSupportLevel(m) == requiredSupport {
		return newText("Always. Every " + string(m.Side) + " handles it.")
	}
	return newText("No capability gates it, and the receiver need not handle it.")
}

// describeSelection describes how a decoder selects variant.
func describeSelection(variant *model.Variant) richText {
	tag := variant.Union.Tag
	switch variant.Selection {
	case model.ByTag:
		return richText{newCode(strconv.Quote(tag) + ": " + strconv.Quote(variant.Label))}
	case model.ByNoTag:
		return richText{newMuted("no"), newPlain(" "), newCode(tag)}
	case model.Unrecognized:
		return richText{newMuted("any other"), newPlain(" "), newCode(tag)}
	case model.Anything:
		return richText{newMuted("any other value")}
	}
	if len(variant.Members) == 0 {
		return richText{newMuted(getKindName(variant.Type))}
	}
	names := collection.MapItems(variant.Members, func(f *model.Field) span { return newCode(f.Name) })
	separator := " and "
	if variant.AnyMember {
		separator = " or "
	}
	return joinText(" ", richText{newMuted(getKindName(variant.Type) + " with")}, joinSpans(separator, names))
}

// getVariantDoc returns the variant's own description, or else its type's.
func getVariantDoc(variant *model.Variant) model.Doc {
	doc := variant.Doc
	doc.Text = cmp.Or(doc.Text, variant.Type.Doc.Text)
	if doc.Text == "" && variant.Selection == model.Unrecognized {
		doc.Text = "Not in the schema. The Go decoders keep a value with any other tag, and write it back unchanged."
	}
	return doc
}

// describeStateRules describes the effect of rules on the receiver's state.
func describeStateRules(rules []model.StateRule) richText {
	var sentences []richText
	for _, rule := range rules {
		store := richText{newPlain("the " + rule.Scope + "'s "), newCode(rule.Target)}
		if rule.Field != "" {
			store = slices.Concat(richText{newCode(rule.Field), newPlain(" of ")}, store)
		}
		if rule.ID != "" {
			store = append(store, newPlain(" (by "), newCode(rule.ID), newPlain(")"))
		}
		source, origin := newText("the message"), richText(nil)
		if rule.Value != "" {
			source, origin = richText{newCode(rule.Value)}, richText{newPlain("from "), newCode(rule.Value)}
		}
		parts := map[model.StateAction][]richText{
			model.Upsert:  {newText("Creates or patches"), store, origin},
			model.Append:  {newText("Appends"), source, newText("to"), store},
			model.Replace: {newText("Replaces"), store, newText("with"), source},
			model.Remove:  {newText("Removes"), store},
			model.Rewind:  {newText("Removes everything after"), store},
		}[rule.Action]
		sentences = append(sentences, append(joinText(" ", parts...), newPlain(".")))
	}
	return joinText(" ", sentences...)
}

// describeConditions lists the constraints of t that involve several members.
func describeConditions(t *model.Type) richText {
	var sentences []richText
	for _, c := range t.Conditions {
		antecedent := richText{newPlain("If "), newCode(c.If.Name), newPlain(" is present")}
		if c.Equals != nil {
			antecedent = richText{newPlain("If "), newCode(c.If.Name), newPlain(" is "), newCode(c.Equals.JSON)}
		}
		requiredMembers := formatList(c.Then, func(requiredMember model.RequiredMember) span {
			if requiredMember.Variant != nil {
				return newCode(requiredMember.Field.Name + "/" + requiredMember.Variant.Label)
			}
			return newCode(requiredMember.Field.Name)
		})
		sentences = append(sentences, slices.Concat(antecedent, newText(", it needs "), requiredMembers, newText(".")))
	}
	if len(t.Forbidden) > 0 {
		sentences = append(sentences, slices.Concat(newText("It must not have "), formatList(t.Forbidden, newCode), newText(".")))
	}
	if t.Closed {
		sentences = append(sentences, newText("It admits no other members."))
	}
	return joinText(" ", sentences...)
}

// formatSelector returns the display form of use.Selector.
func formatSelector(use model.Use) string {
	if use.InResult {
		return "result." + use.Selector
	}
	return strings.TrimPrefix(use.Selector, "/")
}
