package adapter

import (
	"bytes"
	"encoding/json/jsontext"
	"fmt"
	"strings"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpcodec"
	"github.com/acpgen/acpgen/generated/acpjson"
)

type objectEncoder acpjson.Object

func (m objectEncoder) EncodeJSON(w *acpcodec.Writer) { acpcodec.WriteObject((*acpjson.Object)(&m), w) }

// hasUnpairedSurrogate detects a string that a JavaScript peer has split inside a
// surrogate pair. Decoding replaces the surrogate with U+FFFD.
func hasUnpairedSurrogate(data acpjson.Raw) bool {
	hasSurrogateEscape := bytes.Contains(data, []byte(`\u`)) && (bytes.Contains(data, []byte(`\ud`)) || bytes.Contains(data, []byte(`\uD`)))
	return hasSurrogateEscape && !data.IsValid(jsontext.AllowDuplicateNames(true))
}

// decodeObject returns the members of an object, which may be absent.
func decodeObject(data acpjson.Raw) (acpjson.Object, error) {
	if acp.IsAbsent(data) {
		return acpjson.Object{}, nil
	}
	return acpcodec.UnmarshalWith(data, acpcodec.ReadObject[acpjson.Object])
}

// encodeMembers returns the members of a decoded struct, whose encoding cannot fail.
func encodeMembers(v acpjson.Encoder) acpjson.Object {
	object, _ := decodeObject(encodeJSON(v))
	return object
}

func encodeJSON(v acpjson.Encoder) acpjson.Raw {
	data, _ := acpjson.Marshal(v)
	return data
}

func encodeObject(object acpjson.Object) acpjson.Raw { return encodeJSON(objectEncoder(object)) }

func encodeString(text string) acpjson.Raw { return acpcodec.AppendString(nil, text) }

// truncateName limits the length of a peer's name for a log record.
func truncateName(name string) string { return fmt.Sprintf("%.100s", name) }

// getPath returns the value at a dotted path in nested objects, or nil.
func getPath(value acpjson.Raw, path string) acpjson.Raw {
	for name := range strings.SplitSeq(path, ".") {
		value = acp.GetMember(value, name)
	}
	return value
}

// setPath returns a copy of object with value at a dotted path. A nil value deletes
// the member, and its parent if that becomes empty.
func setPath(object acpjson.Raw, path string, value acpjson.Raw) acpjson.Raw {
	members, err := decodeObject(object)
	if err != nil {
		return object
	}
	name, rest, isNested := strings.Cut(path, ".")
	if isNested {
		isParentOfDeleted := value == nil && !strings.Contains(rest, ".")
		if value = setPath(members[name], rest, value); isParentOfDeleted && string(value) == emptyObject {
			value = nil
		}
	}
	if members[name] = value; value == nil {
		delete(members, name)
	}
	return encodeObject(members)
}

const emptyObject = "{}"
