// Package sample builds values that are valid for a schema, for the reference's examples and
// for the messages of package conformance.
package sample

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/acpgen/acpgen/internal/collection"
	"github.com/acpgen/acpgen/model"
)

const (
	// A type that needs more values or levels than these limits, such as a recursive type, has no sample.
	maxExampleValues = 300
	maxExampleDepth  = 12
	// customTag is the tag in the sample of an Unrecognized variant.
	customTag = "_example.com/custom"
)

// Builder builds the samples of one protocol. Each method returns nil if it finds no
// valid value. It is safe for concurrent use.
type Builder struct {
	version int
	// gatedElements holds the IDs of the elements that need a capability, and
	// capabilityMembers those of the members that are or contain one.
	gatedElements, capabilityMembers map[string]bool
}

// NewBuilder returns the builder for p.
func NewBuilder(p *model.Protocol) *Builder {
	b := &Builder{version: p.Version, gatedElements: map[string]bool{}, capabilityMembers: map[string]bool{}}
	for _, capability := range p.Capabilities {
		for _, field := range capability.Path {
			b.capabilityMembers[field.ID] = true
		}
		for _, use := range capability.Uses {
			b.gatedElements[use.GetElementID()] = true
		}
	}
	return b
}

// valueBuilder holds the state of building one sample.
type valueBuilder struct {
	*Builder
	remainingValues int
	// omitsGated omits the members that need a capability, and omitsOptional all optional ones.
	omitsGated, omitsOptional bool
}

func (b *Builder) newValueBuilder() *valueBuilder {
	return &valueBuilder{Builder: b, remainingValues: maxExampleValues}
}

// BuildType returns a value of type t.
func (b *Builder) BuildType(t *model.Type) *model.Value {
	var loc location
	if words := model.SplitWords(t.ID); len(words) > 0 && t.Variant == nil {
		loc.member = strings.ToLower(words[0]) + strings.Join(words[1:], "")
	}
	return b.newValueBuilder().buildValue(t, loc)
}

// BuildVariant returns a value of a union, or of the enclosing struct, that holds the variant.
func (b *Builder) BuildVariant(owner *model.Type, variant *model.Variant) *model.Value {
	loc := location{targetSteps: []model.Step{{Variant: variant}}}
	if owner.Union != nil {
		loc.targetSteps = slices.Insert(loc.targetSteps, 0, model.Step{Field: owner.Union})
	}
	return b.newValueBuilder().buildValue(owner, loc)
}

// BuildMessage returns the params or result of a message, with the element that use selects.
func (b *Builder) BuildMessage(use model.Use) *model.Value {
	builder := b.newValueBuilder()
	builder.omitsGated = true
	return builder.buildValue(use.GetPayloadType(), location{targetSteps: use.Steps})
}

// BuildMinimalMessage is [Builder.BuildMessage] without the other optional members.
func (b *Builder) BuildMinimalMessage(use model.Use) *model.Value {
	builder := b.newValueBuilder()
	builder.omitsOptional = true
	return builder.buildValue(use.GetPayloadType(), location{targetSteps: use.Steps})
}

func (b *valueBuilder) buildValue(t *model.Type, loc location) *model.Value {
	if b.remainingValues--; b.remainingValues < 0 || loc.depth > maxExampleDepth {
		return nil
	}
	switch t = t.ResolveAliases(); t.Kind {
	case model.OrNull:
		return b.buildValue(t.Elem, loc)
	case model.List, model.Map:
		return b.buildCollection(t, loc)
	case model.Union:
		return b.buildVariant(t, loc)
	case model.Struct:
		return b.buildObject(t, loc.enterType(t))
	}
	return b.buildScalar(t, loc)
}

func (b *valueBuilder) buildCollection(t *model.Type, loc location) *model.Value {
	v := &model.Value{Type: t}
	itemCount := 1.0
	if t.IsFreeForm() || t.Limits.Max != nil && *t.Limits.Max < 1 {
		itemCount = 0
	}
	if t.Limits.Min != nil {
		itemCount = max(itemCount, *t.Limits.Min)
	}
	loc.depth++
	var parts []string
	for i := 0; float64(i) < itemCount; i++ {
		item := b.buildValue(t.Elem, loc)
		if item == nil {
			break
		}
		part := item.JSON
		if t.Kind == model.Map {
			key := cmp.Or(loadSamples().Keys[loc.member], "key") + strings.TrimPrefix(strconv.Itoa(i), "0")
			v.Keys, part = append(v.Keys, key), model.QuoteJSONString(key)+":"+part
		}
		v.Items, parts = append(v.Items, item), append(parts, part)
	}
	if !isWithinLimits(t.Limits, float64(len(parts))) {
		return nil
	}
	if v.JSON = "[" + strings.Join(parts, ",") + "]"; t.Kind == model.Map {
		v.JSON = "{" + strings.Join(parts, ",") + "}"
	}
	return v
}

// buildVariant prefers a variant that needs no capability.
func (b *valueBuilder) buildVariant(union *model.Type, loc location) *model.Value {
	if len(loc.targetSteps) > 0 && loc.targetSteps[0].Variant != nil {
		targetVariant := loc.targetSteps[0].Variant
		loc.targetSteps = loc.targetSteps[1:]
		return b.buildValue(targetVariant.Type, loc)
	}
	for _, isGated := range []bool{false, true} {
		for _, variant := range union.Variants {
			if variant.Selection == model.Unrecognized || isGated != b.gatedElements[variant.GetID()] {
				continue
			}
			if v := b.buildValue(variant.Type, loc); v != nil {
				return v
			}
		}
	}
	return nil
}

func (b *valueBuilder) buildObject(t *model.Type, loc location) *model.Value {
	v := &model.Value{Type: t}
	var members []string
	switch variant := t.Variant; {
	case variant == nil:
	case variant.Selection == model.ByTag:
		members = append(members, model.QuoteJSONString(variant.Union.Tag)+":"+model.QuoteJSONString(variant.Label))
	case variant.Selection == model.Unrecognized && !variant.Union.Open:
		return nil
	case variant.Selection == model.Unrecognized:
		v.Text = customTag
		members = append(members, model.QuoteJSONString(variant.Union.Tag)+":"+model.QuoteJSONString(customTag))
	}
	for _, f := range t.ListAllFields() {
		memberLocation := location{member: f.Name, words: loc.words, depth: loc.depth + 1}
		if f == t.Union {
			memberLocation.depth = loc.depth
		}
		isRequired := f.Required || t.Variant != nil && slices.Contains(t.Variant.Members, f)
		if len(loc.targetSteps) > 0 && loc.targetSteps[0].Field == f {
			isRequired, memberLocation.targetSteps = true, loc.targetSteps[1:]
		}
		if !isRequired && !b.includesMember(t, f, memberLocation) {
			continue
		}
		value := b.buildValue(f.Type, memberLocation)
		switch {
		case value == nil && isRequired:
			return nil
		case value == nil:
			continue
		case f != t.Union:
			members = append(members, model.QuoteJSONString(f.Name)+":"+value.JSON)
		case value.JSON != "{}":
			members = append(members, value.JSON[1:len(value.JSON)-1])
		}
		v.Members = append(v.Members, model.MemberValue{Field: f, Value: value})
	}
	v.JSON = "{" + strings.Join(members, ",") + "}"
	if !satisfiesConditions(v) {
		return nil
	}
	return v
}

// includesMember reports whether an example has an optional member.
func (b *valueBuilder) includesMember(t *model.Type, f *model.Field, loc location) bool {
	switch {
	case b.omitsOptional, strings.HasPrefix(f.Name, "_"), loc.isListedIn(loadSamples().Omitted), b.omitsGated && b.gatedElements[f.ID],
		slices.ContainsFunc(t.Conditions, func(c model.Condition) bool { return c.If == f }):
		return false
	case f.Type.ResolveAliases().Kind == model.Raw:
		return loc.depth <= 1 && strings.HasPrefix(loadSamples().Values[f.Name], "{")
	}
	return loc.depth <= 1 || loc.isListedIn(loadSamples().Nested) || b.capabilityMembers[f.ID]
}

func satisfiesConditions(v *model.Value) bool {
	findMember := func(f *model.Field) *model.Value {
		return collection.FindItem(v.Members, func(m model.MemberValue) bool { return m.Field == f }).Value
	}
	for _, c := range v.Type.Conditions {
		if conditionValue := findMember(c.If); conditionValue == nil || c.Equals != nil && c.Equals.JSON != conditionValue.JSON {
			continue
		}
		for _, requiredMember := range c.Then {
			if actual := findMember(requiredMember.Field); actual == nil || requiredMember.Variant != nil && actual.Type != requiredMember.Variant.Type {
				return false
			}
		}
	}
	return true
}
