package acpjson

import (
	"encoding/json"
	"encoding/json/jsontext"
	jsonv2 "encoding/json/v2"
	"fmt"
)

// Patch is a member of an update that has three states: absent keeps the stored
// value, null clears it, and a value replaces it. The zero Patch is absent.
type Patch[T any] struct {
	value T
	state patchState
}

type patchState uint8

const (
	patchAbsent patchState = iota
	patchNull
	patchSet
)

// Set returns a patch that replaces the stored value.
func Set[T any](value T) Patch[T] { return Patch[T]{value: value, state: patchSet} }

// Null returns a patch that clears the stored value.
func Null[T any]() Patch[T] { return Patch[T]{state: patchNull} }

// Get returns the value and whether there is one.
func (p Patch[T]) Get() (T, bool) { return p.value, p.state == patchSet }

// Or returns the value, or fallback if p is absent or null.
func (p Patch[T]) Or(fallback T) T {
	if p.state == patchSet {
		return p.value
	}
	return fallback
}

// IsNull reports whether p clears the stored value.
func (p Patch[T]) IsNull() bool { return p.state == patchNull }

// IsZero reports whether p is absent.
func (p Patch[T]) IsZero() bool { return p.state == patchAbsent }

// String returns "<absent>", "null", or the value as %v formats it.
func (p Patch[T]) String() string {
	switch p.state {
	case patchAbsent:
		return "<absent>"
	case patchNull:
		return "null"
	}
	return fmt.Sprint(p.value)
}

// MarshalJSON lets a Patch be a field of your own struct. Tag that field
// omitzero, or an absent patch is written as null.
func (p Patch[T]) MarshalJSON() ([]byte, error) { return json.Marshal(&p) }

// MarshalJSONTo implements [jsonv2.MarshalerTo], so that options apply to the value.
func (p Patch[T]) MarshalJSONTo(encoder *jsontext.Encoder) error {
	if p.state != patchSet {
		return encoder.WriteToken(jsontext.Null)
	}
	return jsonv2.MarshalEncode(encoder, &p.value)
}

// UnmarshalJSON implements [json.Unmarshaler].
func (p *Patch[T]) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, p) }

// UnmarshalJSONFrom implements [jsonv2.UnmarshalerFrom], so that options, such as the
// bindings' Unmarshalers, apply to the value.
func (p *Patch[T]) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if decoder.PeekKind() == 'n' {
		*p = Null[T]()
		return decoder.SkipValue()
	}
	*p = Patch[T]{state: patchSet}
	return jsonv2.UnmarshalDecode(decoder, &p.value)
}
