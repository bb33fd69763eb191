package state

import "fmt"

// anchoredEntity is an entity that identifies a position adjacent to another entity.
type anchoredEntity interface {
	// getAnchor returns false for isBefore and isAfter for an unknown type or position.
	getAnchor() (target key, isBefore, isAfter bool)
}

// rewindToMarker removes the entities after the position that the entity markerKey identifies,
// that entity itself, and those anchored to a removed entity. The lock must be held.
func (t *timeline) rewindToMarker(markerKey key) error {
	markerIndex, ok := t.indexByKey[markerKey]
	if !ok {
		return fmt.Errorf("cannot rewind to the unknown %s %q", markerKey.kind, markerKey.id)
	}
	target, isBefore, isAfter := t.entities[markerIndex].(anchoredEntity).getAnchor()
	index, ok := t.indexByKey[target]
	if !ok || !isBefore && !isAfter {
		return fmt.Errorf("cannot rewind to %s %q: its anchor is not in the timeline", markerKey.kind, markerKey.id)
	}
	if isAfter {
		index++
	}
	isRemoved := map[key]bool{markerKey: true}
	for _, e := range t.entities[index:] {
		// An anchored entity is positioned at its anchor, regardless of its creation order.
		if _, isAnchored := e.(anchoredEntity); e != nil && !isAnchored {
			isRemoved[e.getKey()] = true
		}
	}
	for entityKey, index := range t.indexByKey {
		if e, isAnchored := t.entities[index].(anchoredEntity); isAnchored {
			target, _, _ := e.getAnchor()
			isRemoved[entityKey] = isRemoved[entityKey] || isRemoved[target]
		}
		if isRemoved[entityKey] {
			t.removeEntity(entityKey)
		}
	}
	return nil
}
