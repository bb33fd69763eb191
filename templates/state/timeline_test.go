package state

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

func TestRemovalKeepsOrderAndLookup(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var entities timeline
	var expected []testMessage
	for range 2000 {
		message := testMessage{strconv.Itoa(random.IntN(20))}
		if random.IntN(2) == 0 {
			entities.removeEntity(message.getKey())
			expected = slices.DeleteFunc(expected, func(stored testMessage) bool { return stored == message })
		} else if stored := upsertEntity(&entities, message.getKey(), func() testMessage { return message }); stored != message {
			t.Fatalf("upsertEntity returned %v, expected %v", stored, message)
		} else if !slices.Contains(expected, message) {
			expected = append(expected, message)
		}
		if actual := listEntities[testMessage](&entities); !slices.Equal(actual, expected) || len(entities.entities) > 2*len(expected) {
			t.Fatalf("the timeline has %v in %d slots, expected %v", actual, len(entities.entities), expected)
		}
	}
}
