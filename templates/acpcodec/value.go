package acpcodec

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
)

// Raw is a JSON value that is kept as text.
type Raw = jsontext.Value

// Object is the underlying type of acpjson.Object.
type Object = map[string]Raw

// Encoder has the method set of acpjson.Encoder.
type Encoder interface {
	EncodeJSON(w *Writer)
}

// Decoder has the method set of acpjson.Decoder.
type Decoder interface {
	DecodeJSON(r *Reader)
}

// PutMember sets members[name] and returns members, which it allocates if nil.
func PutMember(members Object, name string, value Raw) Object {
	if members == nil {
		members = Object{}
	}
	members[name] = value
	return members
}

const whitespace = " \t\r\n"

// lenientSyntax admits invalid UTF-8, since JavaScript peers split strings inside
// surrogate pairs and one such chunk must not invalidate a whole message. Of duplicate
// member names, the last applies.
var lenientSyntax = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
