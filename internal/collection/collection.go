// Package collection has the operations on slices that package slices lacks.
package collection

import "slices"

// FindItem returns the first item that matches, or the zero value.
func FindItem[T any](items []T, matches func(T) bool) (item T) {
	if i := slices.IndexFunc(items, matches); i >= 0 {
		return items[i]
	}
	return item
}

// FilterItems returns a new slice with the items that match, or nil if no item matches.
func FilterItems[T any](items []T, matches func(T) bool) (matched []T) {
	for _, item := range items {
		if matches(item) {
			matched = append(matched, item)
		}
	}
	return matched
}

// MapItems returns the result of convert for each item, or nil if there are no items.
func MapItems[T, R any](items []T, convert func(T) R) (results []R) {
	for _, item := range items {
		results = append(results, convert(item))
	}
	return results
}

// AppendDistinct appends item unless items contains it.
func AppendDistinct[T comparable](items []T, item T) []T {
	if slices.Contains(items, item) {
		return items
	}
	return append(items, item)
}
