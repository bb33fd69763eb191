package acpcodec

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"sync"
)

// UnmarshalJSON implements [json.Unmarshaler] for v. By the convention of encoding/json,
// null is a no-op.
//
//go:noinline
func UnmarshalJSON(data []byte, v Decoder) error {
	if Raw(data).Kind() == 'n' && string(bytes.Trim(data, whitespace)) == "null" {
		return nil
	}
	return Decode(data, nil, v.DecodeJSON)
}

// UnmarshalJSONFrom implements [json.UnmarshalerFrom] for v, as [UnmarshalJSON] does.
//
//go:noinline
func UnmarshalJSONFrom(decoder *jsontext.Decoder, v Decoder) error {
	return decodeFrom(decoder, v.DecodeJSON)
}

// decodeFrom calls read with a Reader for the next value of decoder, unless that is null.
func decodeFrom(decoder *jsontext.Decoder, read func(*Reader)) error {
	r := readers.Get().(*Reader)
	if err := r.bufferValue(decoder); err != nil {
		return err
	}
	if !r.ReadNull() {
		read(r)
	}
	return r.release()
}

// outputBuffers serves MarshalJSONTo, since the AvailableBuffer of a pooled encoder is
// allocated anew for each call of json.Marshal.
var outputBuffers = sync.Pool{New: func() any { return new([]byte) }}

// MarshalJSONTo implements [json.MarshalerTo] for v.
func MarshalJSONTo(encoder *jsontext.Encoder, v Encoder) (err error) {
	buffer := outputBuffers.Get().(*[]byte)
	if *buffer, err = Append((*buffer)[:0], v); err == nil {
		err = encoder.WriteValue(*buffer)
	}
	if cap(*buffer) <= maxPooledSize {
		outputBuffers.Put(buffer)
	}
	return err
}

// FormatValue implements [fmt.Stringer] for v. It returns compact JSON, in which a value
// that cannot be encoded is null.
//
//go:noinline
func FormatValue(v Encoder) string {
	data, _ := appendLossy(nil, v)
	return string(data)
}

// UnmarshalWith returns the value that read decodes from data.
func UnmarshalWith[T any](data []byte, read func(*T, *Reader)) (T, error) {
	var v, zero T
	if err := Decode(data, nil, func(r *Reader) { read(&v, r) }); err != nil {
		return zero, err
	}
	return v, nil
}

// NewUnmarshaler returns the unmarshaler of the union T. As for any interface type, null
// sets it to nil.
func NewUnmarshaler[T any](read func(*T, *Reader)) *json.Unmarshalers {
	return json.UnmarshalFromFunc(func(decoder *jsontext.Decoder, v *T) error {
		var zero T
		*v = zero
		return decodeFrom(decoder, func(r *Reader) { read(v, r) })
	})
}
