package loader

import (
	"cmp"
	"strings"

	"github.com/acpgen/acpgen/internal/collection"
	"github.com/acpgen/acpgen/internal/input"
	"github.com/acpgen/acpgen/model"
)

// LoadProtocol builds the model. A warning names an element that the model omits or holds
// only as raw JSON. The error is a [*model.Diagnostic] wherever it has a position.
func LoadProtocol(in Input) (*model.Protocol, []*model.Diagnostic, error) {
	protocol, warnings, err := loadWithoutRenames(in)
	if err != nil || in.Baseline == nil {
		return protocol, warnings, err
	}
	// Renames are detected on the model, so a second pass applies them to the overlays.
	correspondence := model.MatchRevisions(in.Baseline, protocol)
	if !correspondence.IsCloseRevision() || !correspondence.HasRenames() {
		return protocol, warnings, nil
	}
	in.Overlays = collection.MapItems(in.Overlays, func(overlay *Overlay) *Overlay { return referenceTranslator{correspondence}.translateOverlay(*overlay) })
	return loadWithoutRenames(in)
}

// referenceTranslator translates references to the elements of one revision into references
// to their successors. A reference without a successor is unchanged.
type referenceTranslator struct{ *model.Correspondence }

func (f referenceTranslator) translateOverlay(overlay Overlay) *Overlay {
	roles, initial, names := overlay.Roles, overlay.Initial, overlay.Names
	overlay.Roles, overlay.Initial, overlay.Names = map[string]input.YAMLString{}, map[string]input.YAMLString{}, map[string]input.YAMLString{}
	for role, method := range roles {
		method.Value = f.translateID(method.Value)
		overlay.Roles[role] = method
	}
	for id, value := range initial {
		value.Value = f.translateJSON(value.Value, f.findValueType(id))
		overlay.Initial[f.translateID(id)] = value
	}
	for id, name := range names {
		overlay.Names[f.translateID(id)] = name
	}
	overlay.Methods = collection.MapItems(overlay.Methods, func(entry MethodEntry) MethodEntry {
		for _, m := range f.Before.FindMethods(entry.Name) {
			entry.Cancelled = f.translateJSON(entry.Cancelled, m.Result)
		}
		entry.Name = f.translateID(entry.Name)
		return entry
	})
	overlay.Groups = collection.MapItems(overlay.Groups, func(entry GroupEntry) GroupEntry {
		entry.Methods, entry.Types = collection.MapItems(entry.Methods, f.translateID), collection.MapItems(entry.Types, f.translateID)
		return entry
	})
	overlay.Patches = collection.MapItems(overlay.Patches, func(entry PatchEntry) PatchEntry {
		entry.Except = collection.MapItems(entry.Except, func(name string) string { return f.translateSelector(f.Before.FindType(entry.Type), name) })
		entry.Type = f.translateID(entry.Type)
		return entry
	})
	overlay.Capabilities = collection.MapItems(overlay.Capabilities, f.translateCapability)
	overlay.Constructors = collection.MapItems(overlay.Constructors, func(entry ConstructorEntry) ConstructorEntry {
		entry.Value, entry.Type = f.translateJSON(entry.Value, f.Before.FindType(entry.Type)), f.translateID(entry.Type)
		return entry
	})
	overlay.Turn = collection.MapItems(overlay.Turn, func(entry TurnEntry) TurnEntry {
		entry.Params, entry.Result = f.translateUse(entry.Params, false), f.translateUse(entry.Result, true)
		return entry
	})
	overlay.Replacements = collection.MapItems(overlay.Replacements, func(entry ReplacementEntry) ReplacementEntry {
		entry.By = collection.MapItems(entry.By, f.translateID)
		return entry
	})
	// The methods of one entry have different params, so each can have its own renames.
	requirements := overlay.Requirements
	overlay.Requirements = nil
	for _, entry := range requirements {
		for _, name := range entry.Methods {
			overlay.Requirements = append(overlay.Requirements, f.translateRequirement(entry, name))
		}
	}
	return &overlay
}

func (f referenceTranslator) translateCapability(entry CapabilityEntry) CapabilityEntry {
	entry.Path = f.translateSelector(f.Before.FindInitializePayload(entry.Side), entry.Path)
	entry.Methods = collection.MapItems(entry.Methods, f.translateID)
	entry.Params = collection.MapItems(entry.Params, func(use string) string { return f.translateUse(use, false) })
	entry.Results = collection.MapItems(entry.Results, func(use string) string { return f.translateUse(use, true) })
	return entry
}

func (f referenceTranslator) translateRequirement(entry RequirementEntry, methodName string) RequirementEntry {
	entry.Methods = []string{f.translateID(methodName)}
	for _, m := range f.Before.FindMethods(methodName) {
		entry.Select, entry.Example = f.translateSelector(m.Params, entry.Select), f.translateJSON(entry.Example, m.Params)
		for _, requirement := range m.Requirements {
			if requirement.ID != entry.ID || requirement.Keys == nil {
				continue
			}
			key := requirement.Keys[0]
			if entry.Key == key.Field.Name {
				entry.Key = cmp.Or(f.Fields[key.Field], key.Field).Name
			}
			if offers := f.Fields[requirement.Offers]; offers != nil && entry.Offers == requirement.Offers.Name {
				entry.Offers = offers.Name
			}
			if key.Item.Variant != nil {
				entry.Except = collection.MapItems(entry.Except, func(label string) string {
					return strings.TrimPrefix(f.translateSelector(key.Item.Variant.Union, "/"+label), "/")
				})
			}
		}
	}
	return entry
}

// translateID translates a method name, or the ID of a type, member, variant or value.
func (f referenceTranslator) translateID(id string) string { return cmp.Or(f.IDs[id], id) }

// findValueType returns the type that a type ID or member ID has in the old revision, or nil.
func (f referenceTranslator) findValueType(id string) *model.Type {
	ownerID, name, isMember := strings.Cut(id, ".")
	t := f.Before.FindType(ownerID)
	if t == nil || !isMember {
		return t
	}
	if field := t.FindField(name); field != nil {
		return field.Type
	}
	return nil
}

// translateUse translates use, which is "METHOD" or "METHOD SELECTOR".
func (f referenceTranslator) translateUse(use string, inResult bool) string {
	name, selector, _ := strings.Cut(use, " ")
	for _, m := range f.Before.FindMethods(name) {
		selector = f.translateSelector(model.Use{Method: m, InResult: inResult}.GetPayloadType(), selector)
	}
	return strings.TrimSpace(f.translateID(name) + " " + selector)
}

func (f referenceTranslator) translateSelector(root *model.Type, selector string) string {
	if root == nil {
		return selector
	}
	steps, err := selectSteps(root, selector)
	if err != nil {
		return selector
	}
	var text strings.Builder
	for _, step := range steps {
		switch {
		case step.Variant != nil:
			text.WriteString("/" + cmp.Or(f.Variants[step.Variant], step.Variant).Label)
		case step.Value != nil:
			text.WriteString("/" + cmp.Or(f.Values[step.Value], step.Value).Text)
		case step.Field.Name != "":
			text.WriteString("." + cmp.Or(f.Fields[step.Field], step.Field).Name)
		}
	}
	return strings.TrimPrefix(text.String(), ".")
}

// translateJSON translates the member names, tags and enum values in a JSON value of type
// t. The value need not be valid for t.
func (f referenceTranslator) translateJSON(text string, t *model.Type) string {
	value, err := parseDocument(input.File{Data: []byte(text)})
	if t == nil || err != nil {
		return text
	}
	return f.formatValue(value, t)
}

func (f referenceTranslator) formatValue(value *node, t *model.Type) string {
	var parts []string
	switch t = t.ResolveAliases(); {
	case value.kind == '"' && f.Values[t.FindEnumValue(value.getString())] != nil:
		return model.QuoteJSONString(f.Values[t.FindEnumValue(value.getString())].Text)
	case value.kind == '[' && t.Elem != nil:
		for _, item := range value.children {
			parts = append(parts, f.formatValue(item, t.Elem))
		}
		return "[" + strings.Join(parts, ",") + "]"
	case value.kind == '{':
		for _, member := range value.children {
			name, text := f.formatMember(value, member, t)
			parts = append(parts, model.QuoteJSONString(name)+":"+text)
		}
		return "{" + strings.Join(parts, ",") + "}"
	}
	return value.formatCompact()
}

// formatMember finds member in t, or in the variants that object selects.
func (f referenceTranslator) formatMember(object, member *node, t *model.Type) (name, text string) {
	variant := cmp.Or(t.FindVariant(object.peekMember(t.Tag).getString()), t.FindVariantBySelection(model.ByNoTag))
	switch field := t.FindField(member.key); {
	case field != nil:
		return cmp.Or(f.Fields[field], field).Name, f.formatValue(member, field.Type)
	case t.Union != nil:
		return f.formatMember(object, member, t.Union.Type.ResolveAliases())
	case t.Tag == member.key && f.Types[t] != nil:
		if successor := f.Variants[t.FindVariant(member.getString())]; successor != nil {
			return f.Types[t].Tag, model.QuoteJSONString(successor.Label)
		}
		return f.Types[t].Tag, member.formatCompact()
	case variant != nil:
		return f.formatMember(object, member, variant.Type.ResolveAliases())
	}
	return member.key, member.formatCompact()
}
