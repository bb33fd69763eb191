package acp

import (
	"bytes"
	"encoding/json/jsontext"
	"iter"
	"sync"

	"github.com/acpgen/acpgen/templates/acpcodec"
	"github.com/acpgen/acpgen/templates/acpjson"
)

// GetMember returns the value of the named member of a JSON object, which shares
// memory with object. It returns nil if there is no such member or object is not an
// object. If the name is duplicated, the last member applies, as in decoding.
func GetMember(object acpjson.Raw, name string) (value acpjson.Raw) {
	for start, end := range findMembers(object, name) {
		value = object[start:end]
	}
	return value
}

// ReplaceMember returns a copy of a JSON object in which every member with the given
// name has the given value. All other bytes are unchanged, and no member is added.
func ReplaceMember(object acpjson.Raw, name string, value acpjson.Raw) (replaced acpjson.Raw) {
	copiedEnd := 0
	for start, end := range findMembers(object, name) {
		replaced, copiedEnd = append(append(replaced, object[copiedEnd:start]...), value...), end
	}
	return append(replaced, object[copiedEnd:]...)
}

// IsAbsent reports whether a member's value is empty or null.
func IsAbsent(value acpjson.Raw) bool { return len(value) == 0 || value.Kind() == 'n' }

// SessionIDOf returns the sessionId member of params or a result, if it has one.
func SessionIDOf(payload acpjson.Raw) string {
	return string(acpcodec.Unquote(GetMember(payload, "sessionId")))
}

// lenientSyntax accepts the same JSON as the generated decoders.
var lenientSyntax = []jsontext.Options{jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)}

// memberScanner is a reusable decoder that reads its input in place.
type memberScanner struct {
	input   bytes.Buffer
	decoder jsontext.Decoder
}

var memberScanners = sync.Pool{New: func() any { return new(memberScanner) }}

// findMembers yields the start and end offsets of the value of each member with the
// given name. It stops at a syntax error.
func findMembers(object acpjson.Raw, name string) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		scanner := memberScanners.Get().(*memberScanner)
		decoder := &scanner.decoder
		defer func() {
			scanner.input = bytes.Buffer{}
			decoder.Reset(&scanner.input) // releases object
			memberScanners.Put(scanner)
		}()
		scanner.input = *bytes.NewBuffer(object)
		decoder.Reset(&scanner.input, lenientSyntax...)
		if token, err := decoder.ReadToken(); err != nil || token.Kind() != '{' {
			return
		}
		for decoder.PeekKind() == '"' {
			quotedName, err := decoder.ReadValue()
			if err != nil {
				return
			}
			isMatch := string(acpcodec.Unquote(quotedName)) == name
			value, err := decoder.ReadValue()
			end := int(decoder.InputOffset())
			if err != nil || isMatch && !yield(end-len(value), end) {
				return
			}
		}
	}
}
