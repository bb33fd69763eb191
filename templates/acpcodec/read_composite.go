package acpcodec

import (
	"bytes"
	"slices"
)

// ReadObject reads an object with free-form members.
func ReadObject[M ~Object](v *M, r *Reader) { *v = r.readObject() }

// memberSpan locates the value of a member in the text of its object.
type memberSpan struct {
	name       string
	start, end int
}

// readObject allocates the map at its final size, and one buffer for all its values.
func (r *Reader) readObject() Object {
	if !r.BeginObject() {
		return nil
	}
	objectStart, spans := r.start, r.memberSpans[:0]
	for r.NextMember() {
		name := r.internName(r.GetMemberName())
		size := len(r.ReadValue())
		spans = append(spans, memberSpan{name, r.end - size - objectStart, r.end - objectStart})
	}
	r.EndObject()
	r.memberSpans = spans
	text := bytes.Clone(r.data[objectStart:r.end])
	members := make(Object, len(spans))
	for _, span := range spans {
		members[span.name] = text[span.start:span.end:span.end]
	}
	return members
}

// ReadPointer reads a newly allocated value.
func ReadPointer[T any](v **T, r *Reader, read func(*T, *Reader)) {
	*v = new(T)
	read(*v, r)
}

// ReadOrNil reads a slice, map or union, which becomes nil if the value is null or invalid.
func ReadOrNil[T any](v *T, r *Reader, read func(*T, *Reader)) {
	if !r.ReadNull() {
		if read(v, r); !r.DiscardError() {
			return
		}
	}
	var zero T
	*v = zero
}

// ReadPointerOrNil is [ReadPointer], but the pointer becomes nil if the value is null or
// invalid.
func ReadPointerOrNil[T any](v **T, r *Reader, read func(*T, *Reader)) {
	if !r.ReadNull() {
		*v = new(T)
		if read(*v, r); !r.DiscardError() {
			return
		}
	}
	*v = nil
}

// ReadList reads an array.
func ReadList[L ~[]T, T any](v *L, r *Reader, read func(*T, *Reader)) {
	*v = readItems(r, read, false)
}

// ReadValidItems reads an array and drops its invalid items.
func ReadValidItems[L ~[]T, T any](v *L, r *Reader, read func(*T, *Reader)) {
	*v = readItems(r, read, true)
}

func readItems[T any](r *Reader, read func(*T, *Reader), dropInvalid bool) []T {
	if !r.pushFrame('[') {
		return nil
	}
	// A long list is collected in blocks and copied once, so that it has no spare capacity.
	const blockSize = 256
	var blocks [][]T
	items := []T{}
	for r.hasNextElement(r.top) {
		r.top.itemCount++
		if len(items) == blockSize {
			blocks, items = append(blocks, items), make([]T, 0, blockSize)
		}
		var zero T
		items = append(items, zero)
		read(&items[len(items)-1], r)
		if dropInvalid && r.DiscardError() {
			items = items[:len(items)-1]
		}
	}
	r.popFrame()
	if blocks != nil {
		return slices.Concat(append(blocks, items)...)
	}
	return items
}

// ReadMap reads an object whose members all have one type.
func ReadMap[M ~map[string]T, T any](v *M, r *Reader, read func(*T, *Reader)) {
	if !r.BeginObject() {
		return
	}
	members := M{}
	var value, zero T
	for r.NextMember() {
		name := string(r.GetMemberName())
		value = zero
		read(&value, r)
		members[name] = value
	}
	r.EndObject()
	*v = members
}
