package loader

import (
	"fmt"
	"slices"

	"github.com/acpgen/acpgen/model"
)

// AnchorEntry specifies how the entities of a store name a position in the timeline.
type AnchorEntry struct {
	Target   string `yaml:"target" jsonschema_description:"The x-state target that a rewind rule names."`
	Member   string `yaml:"member" jsonschema_description:"Its member that holds a union. Each tag is the x-state target of the entity that the variant names."`
	Position string `yaml:"position" jsonschema_description:"The enum member of each variant that selects a side of that entity."`
	Before   string `yaml:"before" jsonschema_description:"The position's value for the side before the entity."`
	After    string `yaml:"after" jsonschema_description:"The position's value for the side after the entity."`
}

// bindAnchor resolves the overlay's anchor for the store that a rewind rule names.
func (r *stateResolver) bindAnchor(store *model.StateStore) error {
	entryIndex := slices.IndexFunc(r.anchors, func(entry AnchorEntry) bool { return entry.Target == store.Target })
	if entryIndex < 0 || store.KeyType == nil {
		return fmt.Errorf("a rewind needs an id, and an overlay entry under anchors for the target %q", store.Target)
	}
	entry := r.anchors[entryIndex]
	anchor := &model.StateAnchor{Slot: store.FindSlot(entry.Member)}
	if anchor.Slot == nil {
		return fmt.Errorf("the target %q has no member %q", store.Target, entry.Member)
	}
	for _, v := range anchor.Slot.Type.Variants {
		if v.Selection == model.Unrecognized {
			continue
		}
		// Tags are in snake case and targets in camel case, so their Go names are compared.
		storeIndex := slices.IndexFunc(r.stores, func(s *model.StateStore) bool { return s.KeyType != nil && s.GoName == model.DeriveGoName(v.Label) })
		if storeIndex < 0 {
			return fmt.Errorf("the anchor %q names no x-state target that has ids", v.Label)
		}
		target, ok := matchAnchorTarget(entry, v, r.stores[storeIndex])
		if !ok {
			return fmt.Errorf("the anchor %q lacks an id or the member %q", v.Label, entry.Position)
		}
		anchor.Targets = append(anchor.Targets, target)
	}
	if anchor.Targets == nil {
		return fmt.Errorf("no variant of the member %q names an entity and a position", entry.Member)
	}
	store.Anchor = anchor
	return nil
}

func matchAnchorTarget(entry AnchorEntry, v *model.Variant, store *model.StateStore) (model.AnchorTarget, bool) {
	target := model.AnchorTarget{Variant: v, Store: store}
	for _, f := range v.Type.Fields {
		switch {
		case f.Patch || f.MayBeNil():
		case f.Name == entry.Position:
			target.Position, target.Before, target.After = f, f.Type.FindEnumValue(entry.Before), f.Type.FindEnumValue(entry.After)
		case model.IsSameType(f.Type, store.KeyType):
			target.ID = f
		}
	}
	return target, target.ID != nil && target.Before != nil && target.After != nil
}
