package state

import (
	"strings"
	"testing"
)

type testMessage struct{ id string }

func (m testMessage) getKey() key            { return key{"message", m.id} }
func (m testMessage) createSnapshot() entity { return m }

type testCursor struct{ id, position, messageID string }

func (c testCursor) getKey() key            { return key{"cursor", c.id} }
func (c testCursor) createSnapshot() entity { return c }

func (c testCursor) getAnchor() (target key, isBefore, isAfter bool) {
	return key{"message", c.messageID}, c.position == "before", c.position == "after"
}

func TestRewindRemovesEntitiesAfterTheAnchor(t *testing.T) {
	const allIDs = "a b c beforeB afterB afterA afterC unknownSide dangling"
	for cursorID, expected := range map[string]string{
		"beforeB":     "a afterA dangling",
		"afterB":      "a b beforeB afterA unknownSide dangling",
		"afterC":      "a b c beforeB afterB afterA unknownSide dangling",
		"unknownSide": allIDs,
		"dangling":    allIDs,
		"absent":      allIDs,
	} {
		var entities timeline
		for _, e := range []entity{
			testMessage{"a"}, testMessage{"b"}, testMessage{"c"},
			testCursor{"beforeB", "before", "b"}, testCursor{"afterB", "after", "b"}, testCursor{"afterA", "after", "a"},
			testCursor{"afterC", "after", "c"}, testCursor{"unknownSide", "_inside", "b"}, testCursor{"dangling", "after", "z"},
		} {
			upsertEntity(&entities, e.getKey(), func() entity { return e })
		}
		err := entities.rewindToMarker(key{"cursor", cursorID})
		var remainingIDs []string
		for _, e := range listEntities[entity](&entities) {
			remainingIDs = append(remainingIDs, e.getKey().id)
		}
		if actual := strings.Join(remainingIDs, " "); actual != expected || (err != nil) != (expected == allIDs) {
			t.Errorf("rewind to %s left %q with error %v, expected %q", cursorID, actual, err, expected)
		}
	}
}
