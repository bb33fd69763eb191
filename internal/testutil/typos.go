package testutil

import "iter"

// MutateJSON yields JSON text with each byte deleted, and with each kind of token
// inserted at each offset.
func MutateJSON(text string) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for i := range len(text) + 1 {
			if i < len(text) && !yield([]byte(text[:i]+text[i+1:])) {
				return
			}
			for _, inserted := range `,:{}[]"\n0` {
				if !yield([]byte(text[:i] + string(inserted) + text[i:])) {
					return
				}
			}
		}
	}
}
