package docs

import (
	"cmp"
	"strings"

	"github.com/acpgen/acpgen/internal/collection"
	"github.com/acpgen/acpgen/model"
)

// references holds the reverse indexes of the model.
type references struct {
	groupMethods   map[*model.Group][]*model.Method
	constructors   map[*model.Type][]*model.Constructor
	metaKeysByType map[*model.Type][]*model.MetaKey
	referrers      map[*model.Type][]referrer
	// messagesByType holds the messages whose payload can contain a type.
	messagesByType map[*model.Type][]model.Use
	// includingTypes holds the structs that have a definition's members among their own.
	includingTypes map[*model.Type][]*model.Type
	// payloads holds the message whose params or result a type is.
	payloads map[*model.Type]model.Use

	// gates is keyed by the ID of the gated member, variant or value.
	gates       map[string][]gate
	methodGates map[*model.Method][]gate
	// capabilityByField is keyed by the ID of the member that advertises the capability.
	capabilityByField map[string]*model.Capability
}

// referrer is a member, variant, type or metadata key that refers to a type.
type referrer struct {
	id       string
	location pageLocation
	// owner is the type that contains the element, or nil for a metadata key.
	owner *model.Type
}

func (r referrer) newLink() span { return newLink(r.location, newCode(r.id)) }

// gate is an element of a message and the capability that it requires.
type gate struct {
	capability *model.Capability
	use        model.Use
}

// listCapabilities returns the distinct capabilities of gates.
func listCapabilities(gates []gate) (capabilities []*model.Capability) {
	for _, g := range gates {
		capabilities = collection.AppendDistinct(capabilities, g.capability)
	}
	return capabilities
}

func (v *version) indexReferences() {
	v.references = references{
		groupMethods: map[*model.Group][]*model.Method{}, constructors: map[*model.Type][]*model.Constructor{},
		metaKeysByType: map[*model.Type][]*model.MetaKey{},
		referrers:      map[*model.Type][]referrer{}, messagesByType: map[*model.Type][]model.Use{},
		includingTypes: map[*model.Type][]*model.Type{}, payloads: map[*model.Type]model.Use{},
		gates: map[string][]gate{}, methodGates: map[*model.Method][]gate{},
		capabilityByField: map[string]*model.Capability{},
	}
	for _, t := range v.Types {
		if v.typeLocations[t].page != "" {
			v.indexType(t)
		}
	}
	for _, m := range v.Methods {
		v.indexMethod(m)
	}
	for _, c := range v.Capabilities {
		v.indexCapability(c)
	}
	for _, c := range v.Constructors {
		v.constructors[c.Type] = append(v.constructors[c.Type], c)
	}
	for _, key := range v.MetaKeys {
		v.addReference(key.Type, referrer{key.GetID(), v.locateMetaKey(key), nil})
		for _, t := range key.On {
			v.metaKeysByType[t] = append(v.metaKeysByType[t], key)
		}
	}
}

func (v *version) addReference(target *model.Type, source referrer) {
	for target.ID == "" && target.Elem != nil {
		target = target.Elem
	}
	if target.ID != "" {
		v.referrers[target] = append(v.referrers[target], source)
	}
}

func (v *version) newTypeReferrer(t *model.Type) referrer {
	r := referrer{t.ID, v.typeLocations[t], t}
	if t.Variant != nil && isInline(t) {
		r.owner = cmp.Or(t.Variant.Union.Owner, t.Variant.Union)
	}
	return r
}

func (v *version) indexType(t *model.Type) {
	typeReferrer := v.newTypeReferrer(t)
	if t.Base != nil {
		v.addReference(t.Base, typeReferrer)
		return
	}
	if t.Elem != nil {
		v.addReference(t.Elem, typeReferrer)
	}
	if t.Union != nil && t.Union.Type.Owner == nil {
		v.addReference(t.Union.Type, typeReferrer)
	}
	for _, f := range t.Fields {
		v.addReference(f.Type, referrer{t.ID + "." + f.Name, v.locateField(t, f), t})
		declarer := v.FindType(strings.TrimSuffix(f.ID, "."+f.Name))
		if declarer != nil && declarer != t {
			v.includingTypes[declarer] = collection.AppendDistinct(v.includingTypes[declarer], t)
		}
	}
	for _, variant := range t.Variants {
		v.addReference(variant.Type, referrer{variant.GetID(), v.locateVariant(variant), cmp.Or(t.Owner, t)})
	}
}

func (v *version) indexMethod(m *model.Method) {
	v.groupMethods[m.Group] = append(v.groupMethods[m.Group], m)
	for _, message := range m.ListMessages() {
		v.payloads[message.GetPayloadType()] = message
		message.GetPayloadType().WalkTypes(func(t *model.Type) bool {
			if t.ID != "" {
				v.messagesByType[t] = append(v.messagesByType[t], message)
			}
			return true
		})
	}
}

func (v *version) indexCapability(c *model.Capability) {
	v.capabilityByField[c.Path[len(c.Path)-1].ID] = c
	for _, use := range c.Uses {
		id := use.GetElementID()
		v.gates[id] = append(v.gates[id], gate{c, use})
		v.methodGates[use.Method] = append(v.methodGates[use.Method], gate{c, use})
	}
}
