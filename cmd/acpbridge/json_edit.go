package main

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"maps"
	"strings"

	"github.com/acpgen/acpgen/generated/acpjson"
)

// jsonObject drops duplicate member names when it is encoded, so that a client cannot
// read a member that was not checked. For the same reason, names match in any case.
type jsonObject map[string]acpjson.Raw

var lenientJSON = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true), json.Deterministic(true))

// parseObject returns nil if value is not an object.
func parseObject(value acpjson.Raw) (members jsonObject) {
	_ = json.Unmarshal(value, &members, lenientJSON)
	return members
}

func encodeJSON[T jsonObject | []jsonObject](value T) acpjson.Raw {
	text, _ := json.Marshal(value, lenientJSON) // value was parsed with the same options
	return text
}

// editMember replaces the named member with the result of edit, or removes it if edit
// returns nil. If object has no such member, it is returned unchanged.
func editMember(object acpjson.Raw, name string, edit func(acpjson.Raw) acpjson.Raw) acpjson.Raw {
	members, isEdited := parseObject(object), false
	for key, value := range members {
		if strings.EqualFold(key, name) {
			members[key], isEdited = edit(value), true
		}
	}
	if !isEdited {
		return object
	}
	maps.DeleteFunc(members, func(_ string, value acpjson.Raw) bool { return value == nil })
	return encodeJSON(members)
}

// removeMembers removes the members at the given dot-separated paths.
func removeMembers(object acpjson.Raw, paths []string) acpjson.Raw {
	for _, path := range paths {
		name, rest, isNested := strings.Cut(path, ".")
		object = editMember(object, name, func(value acpjson.Raw) acpjson.Raw {
			if !isNested {
				return nil
			}
			return removeMembers(value, []string{rest})
		})
	}
	return object
}
