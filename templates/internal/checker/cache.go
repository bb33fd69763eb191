package checker

import (
	"maps"
	"slices"
)

// generationSize is the number of most recently used entries that a [Cache] retains at least.
const generationSize = 5000

// Cache is a map of bounded size, which evicts entries that were not used recently.
// The zero value is empty.
type Cache[K comparable, V any] struct {
	current, previous map[K]V
	hasEvicted        bool
}

// Get returns the value of key, and marks it as used.
func (c *Cache[K, V]) Get(key K) (V, bool) {
	value, ok := c.current[key]
	if !ok {
		if value, ok = c.previous[key]; ok {
			c.Put(key, value)
		}
	}
	return value, ok
}

// Put sets the value of key.
func (c *Cache[K, V]) Put(key K, value V) {
	c.Delete(key)
	if c.current == nil || len(c.current) >= generationSize {
		c.hasEvicted = c.hasEvicted || len(c.previous) > 0
		c.current, c.previous = map[K]V{}, c.current
	}
	c.current[key] = value
}

// Delete removes key.
func (c *Cache[K, V]) Delete(key K) {
	delete(c.current, key)
	delete(c.previous, key)
}

// HasEvicted reports whether a key that is absent may once have been present.
func (c *Cache[K, V]) HasEvicted() bool { return c.hasEvicted }

// ListValues returns the values in no particular order.
func (c *Cache[K, V]) ListValues() []V {
	return slices.AppendSeq(slices.Collect(maps.Values(c.previous)), maps.Values(c.current))
}
