package acpjson

import "github.com/acpgen/acpgen/templates/acpcodec"

// Encoder is a value that can encode itself. Every generated struct is one.
type Encoder interface {
	EncodeJSON(w *acpcodec.Writer)
}

// Decoder is a value that can decode itself. Every generated struct is one.
type Decoder interface {
	DecodeJSON(r *acpcodec.Reader)
}

// Error is the error type of decoding, encoding and validation. It has these fields:
//
//	Path        string // as in "update.content[2].text"; empty for the top-level value
//	Reason      string // as in "expected string, got number"
//	Requirement string // the ID of the violated acp.Requirement, if any
//
// It quotes tags and member names but no other part of the value, which may hold
// credentials.
type Error = acpcodec.Error

// Unmarshal decodes data into v, which keeps no reference to data. onDrop, which
// may be nil, is called for each invalid member or item that the schema marks as
// droppable. The error is an [*Error].
func Unmarshal(data []byte, v Decoder, onDrop func(*Error)) error {
	return acpcodec.Decode(data, onDrop, v.DecodeJSON)
}

// Append appends the JSON of v to dst. It fails only on values that JSON cannot
// represent: a nil required union, a number that is not finite, or an invalid
// [Raw]. It then returns dst unchanged and an [*Error].
func Append(dst []byte, v Encoder) ([]byte, error) { return acpcodec.Append(dst, v) }

// Marshal returns the JSON of v. See [Append].
//
//go:noinline
func Marshal(v Encoder) ([]byte, error) {
	const typicalSize = 256
	data, err := Append(make([]byte, 0, typicalSize), v)
	if err != nil {
		return nil, err
	}
	return data, nil
}
