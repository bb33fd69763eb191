package model

import (
	"cmp"
	"slices"

	"github.com/acpgen/acpgen/internal/collection"
)

// FeatureIndex assigns each element of a protocol to a feature: the nearest optional
// part of a message that contains it. Elements are identified as in [Correspondence.IDs].
type FeatureIndex struct {
	elements map[string]*featureElement
}

type featureElement struct {
	id     string
	parent *featureElement
	// feature is empty for the core.
	feature string
}

// NewFeatureIndex returns the index for p. Its core is the listed methods, members and
// variants, with the elements that they require.
func NewFeatureIndex(p *Protocol, core []string) *FeatureIndex {
	b := &featureBuilder{FeatureIndex: FeatureIndex{map[string]*featureElement{}}, features: map[string]string{}}
	for _, capability := range p.Capabilities {
		b.addCapability(capability, core)
	}
	for _, id := range core {
		b.features[id] = ""
	}
	for _, m := range p.Methods {
		b.addOptionalElement(m.Name, nil, func(element *featureElement) {
			b.addType(m.Params, element)
			b.addType(m.Result, element)
		})
	}
	b.drainQueue()
	for _, t := range p.Types {
		b.addOptionalElement(t.ID, nil, func(element *featureElement) { b.addContent(t, element) })
	}
	b.drainQueue()
	return &b.FeatureIndex
}

// featureBuilder searches breadth first, so that a shared type belongs to the feature
// whose path has the fewest optional elements.
type featureBuilder struct {
	FeatureIndex
	// features holds the optional elements that are not a feature of their own.
	features map[string]string
	queue    []func()
}

// addCapability assigns c, and the elements that it gates, to one feature.
func (b *featureBuilder) addCapability(c *Capability, core []string) {
	ids := c.ListGatedIDs()
	if len(ids) == 0 || slices.ContainsFunc(ids, func(id string) bool { return slices.Contains(core, id) }) {
		return
	}
	for _, id := range append(ids, c.Path[len(c.Path)-1].ID) {
		b.features[id] = cmp.Or(b.features[id], ids[0])
	}
}

// ListGatedIDs returns the names of the methods that c gates, and then the IDs of the
// members, variants and values.
func (c *Capability) ListGatedIDs() []string {
	ids := collection.MapItems(c.Methods, func(m *Method) string { return m.Name })
	for _, use := range c.Uses {
		stepIDs := use.ListStepIDs()
		ids = append(ids, stepIDs[len(stepIDs)-1])
	}
	return ids
}

// ListStepIDs returns the ID of the element that each step selects.
func (u Use) ListStepIDs() []string {
	var ids []string
	t := u.GetPayloadType()
	for _, step := range u.Steps {
		switch {
		case step.Field != nil:
			ids, t = append(ids, step.Field.ID), step.Field.Type
		case step.Variant != nil:
			ids, t = append(ids, step.Variant.GetID()), step.Variant.Type
		default:
			ids = append(ids, t.GetItemType().ID+"/"+step.Value.Text)
		}
	}
	return ids
}

func (b *featureBuilder) drainQueue() {
	for ; len(b.queue) > 0; b.queue = b.queue[1:] {
		b.queue[0]()
	}
}

func (b *featureBuilder) addElement(id, feature string, parent *featureElement, addChildren func(*featureElement)) {
	if b.elements[id] == nil {
		b.elements[id] = &featureElement{id, parent, feature}
		addChildren(b.elements[id])
	}
}

// addOptionalElement adds an element of the core immediately, and queues any other element.
func (b *featureBuilder) addOptionalElement(id string, parent *featureElement, addChildren func(*featureElement)) {
	feature, isAssigned := b.features[id]
	if !isAssigned {
		feature = id
	}
	if feature == "" {
		b.addElement(id, feature, parent, addChildren)
		return
	}
	b.queue = append(b.queue, func() { b.addElement(id, feature, parent, addChildren) })
}

func (b *featureBuilder) addType(t *Type, parent *featureElement) {
	switch {
	case t == nil:
	case t.ID == "" || t.ID == parent.id: // an inline type has the ID of its member or variant
		b.addContent(t, parent)
	default:
		b.addElement(t.ID, parent.feature, parent, func(element *featureElement) { b.addContent(t, element) })
	}
}

func (b *featureBuilder) addContent(t *Type, element *featureElement) {
	b.addType(t.Elem, element)
	b.addType(t.Base, element)
	for _, f := range t.ListAllFields() {
		if addChildren := func(field *featureElement) { b.addType(f.Type, field) }; f.Required {
			b.addElement(f.ID, element.feature, element, addChildren)
		} else {
			b.addOptionalElement(f.ID, element, addChildren)
		}
	}
	for _, v := range t.Variants {
		b.addOptionalElement(v.GetID(), element, func(variant *featureElement) { b.addType(v.Type, variant) })
	}
	for _, v := range t.Values {
		b.addOptionalElement(t.ID+"/"+v.Text, element, func(*featureElement) {})
	}
}

// GetFeature returns the ID that names the feature of an element. It returns "" for
// the core and for an unknown ID.
func (index *FeatureIndex) GetFeature(id string) string {
	if element := index.elements[id]; element != nil {
		return element.feature
	}
	return ""
}

// GetParent returns the ID of the element that contains the element id, or "".
func (index *FeatureIndex) GetParent(id string) string {
	if element := index.elements[id]; element != nil && element.parent != nil {
		return element.parent.id
	}
	return ""
}
