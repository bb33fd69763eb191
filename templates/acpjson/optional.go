package acpjson

import "reflect"

// Deref returns the value that pointer points to, or the zero value if it is nil.
func Deref[T any](pointer *T) T {
	if pointer == nil {
		var zero T
		return zero
	}
	return *pointer
}

// FromPointer returns a patch that sets the value that pointer points to. It is
// absent if pointer is nil.
func FromPointer[T any](pointer *T) Patch[T] {
	if pointer == nil {
		return Patch[T]{}
	}
	return Set(*pointer)
}

// FromNillable returns a patch that sets a list, map or union. It is absent if
// value is nil.
func FromNillable[T any](value T) Patch[T] {
	if reflect.ValueOf(&value).Elem().IsZero() {
		return Patch[T]{}
	}
	return Set(value)
}

// ToPointer returns a pointer to a copy of the value, or nil if p is absent or null.
func (p Patch[T]) ToPointer() *T {
	if value, ok := p.Get(); ok {
		return &value
	}
	return nil
}
