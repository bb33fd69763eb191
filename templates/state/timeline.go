// Package state stores an ACP client's view of its agent and sessions.
//
// Pass each message to the matching Apply method of a [Store], or just the updates
// to [Session.Apply]. The rules come from the schema: the first update or chunk
// that names an entity creates it and fixes its position in the timeline; an absent
// member keeps its value, null clears it, and anything else replaces it. Unknown
// updates change nothing.
//
// Reads are safe during updates, and return snapshots that later updates do not
// modify. Snapshots and applied messages share memory with the store: change
// neither.
package state

import (
	"encoding/base64"
	"fmt"
	"slices"
	"sync"

	"github.com/acpgen/acpgen/templates/acpjson"
)

// key identifies an entity: a message and a thought may share an id.
type key struct{ kind, id string }

type entity interface {
	getKey() key
	// createSnapshot copies the entity. Its slices have no spare capacity, so that the
	// store and the reader can both append.
	createSnapshot() entity
}

// timeline holds entities in the order of their creation.
type timeline struct {
	mu         sync.RWMutex
	entities   []entity // nil for a removed entity
	indexByKey map[key]int
}

// upsertEntity returns the stored entity, creating it if it is absent. As for removeEntity,
// the lock must be held.
func upsertEntity[E entity](t *timeline, entityKey key, create func() E) E {
	index, ok := t.indexByKey[entityKey]
	if !ok {
		if t.indexByKey == nil {
			t.indexByKey = map[key]int{}
		}
		index = len(t.entities)
		t.entities, t.indexByKey[entityKey] = append(t.entities, create()), index
	}
	return t.entities[index].(E)
}

// removeEntity compacts the slice when most of it is nil, which keeps its cost amortized
// constant.
func (t *timeline) removeEntity(entityKey key) {
	if index, ok := t.indexByKey[entityKey]; ok {
		t.entities[index] = nil
		delete(t.indexByKey, entityKey)
	}
	if len(t.entities) > 2*len(t.indexByKey) {
		t.entities = slices.DeleteFunc(t.entities, func(e entity) bool { return e == nil })
		for index, e := range t.entities {
			t.indexByKey[e.getKey()] = index
		}
	}
}

func findEntity[E entity](t *timeline, entityKey key) (snapshot E) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	if index, ok := t.indexByKey[entityKey]; ok {
		snapshot = t.entities[index].createSnapshot().(E)
	}
	return snapshot
}

func listEntities[E entity](t *timeline) []E {
	t.mu.RLock()
	defer t.mu.RUnlock()
	var snapshots []E
	for _, stored := range t.entities {
		if e, ok := stored.(E); ok {
			snapshots = append(snapshots, e.createSnapshot().(E))
		}
	}
	return snapshots
}

// patchValue applies a patch member. A null resets stored to defaultValue.
func patchValue[T any](stored *T, patch acpjson.Patch[T], defaultValue T) {
	if !patch.IsZero() {
		*stored = patch.Or(defaultValue)
	}
}

func patchPointer[T any](stored **T, patch acpjson.Patch[T]) {
	if value, ok := patch.Get(); ok {
		*stored = &value
	} else if patch.IsNull() {
		*stored = nil
	}
}

// patchList clips the slice, so that a chunk is never appended into the update's memory.
func patchList[L ~[]T, T any](stored *L, patch acpjson.Patch[L]) {
	if !patch.IsZero() {
		*stored = slices.Clip(patch.Or(nil))
	}
}

func patchMeta(stored *acpjson.Object, patch acpjson.Patch[acpjson.Object]) {
	if members, ok := patch.Get(); ok {
		*stored = patchMembers(*stored, members)
	} else if patch.IsNull() {
		*stored = nil
	}
}

// patchMembers merges one level deep, where null deletes. It modifies stored, which
// snapshots copy.
func patchMembers(stored, patch acpjson.Object) acpjson.Object {
	if stored == nil && len(patch) > 0 {
		stored = make(acpjson.Object, len(patch))
	}
	for name, value := range patch {
		if stored[name] = value; value.Kind() == 'n' {
			delete(stored, name)
		}
	}
	return stored
}

// appendBase64 returns data unchanged if text is not base64.
func appendBase64(data []byte, member, text string) ([]byte, error) {
	extendedData, err := base64.StdEncoding.AppendDecode(data, []byte(text))
	if err != nil {
		return data, fmt.Errorf("%s: %w", member, err)
	}
	return extendedData, nil
}

// replaceBase64 returns data unchanged if text is not base64.
func replaceBase64(data []byte, member, text string) ([]byte, error) {
	decodedData, err := appendBase64([]byte{}, member, text)
	if err != nil {
		return data, err
	}
	return slices.Clip(decodedData), nil
}
