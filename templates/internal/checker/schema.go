package checker

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/acpgen/acpgen/templates/acpjson"
	"github.com/acpgen/acpgen/templates/acprules"
)

// generatedPayload is the params or result type of a method.
type generatedPayload interface {
	acpjson.Decoder
	acpjson.Encoder
	Validate() error
}

// checkPayload decodes data into target, and checks it against the schema and the
// value rules. It reports whether a lenient receiver can decode data.
func (c *Checker) checkPayload(data acpjson.Raw, target any, payload *Payload) (isDecoded bool) {
	value, ok := target.(generatedPayload)
	if !ok {
		return true // raw JSON, which has no constraints
	}
	var schemaErrors []error
	if err := acpjson.Unmarshal(data, value, func(dropErr *acpjson.Error) { schemaErrors = append(schemaErrors, dropErr) }); err != nil {
		c.reportViolation(acprules.PayloadValid, "%v", err)
		return false
	}
	if err := value.Validate(); err != nil {
		if joinedErr, ok := err.(interface{ Unwrap() []error }); ok {
			schemaErrors = append(schemaErrors, joinedErr.Unwrap()...)
		} else {
			schemaErrors = append(schemaErrors, err)
		}
	}
	walker := valueWalker{checker: c}
	walker.walkValue(reflect.ValueOf(target), "")
	c.checkLists(payload)
	for _, err := range schemaErrors {
		// A value rule is more specific than the schema. A requirement applies to the receiver, and
		// a sender may use a custom or draft variant.
		pathErr, ok := errors.AsType[*acpjson.Error](err)
		if !ok || pathErr.Requirement == "" && !slices.Contains(walker.reportedPaths, pathErr.Path) && !isDraftTagError(pathErr) {
			c.reportViolation(acprules.PayloadValid, "%v", err)
		}
	}
	if schemaErrors == nil && bytes.Contains(data, []byte("null")) {
		// Receivers decode some nulls as empty without an error, but no sender may write them.
		var sent, decoded any
		encoded, _ := acpjson.Marshal(value)
		_, _ = json.Unmarshal(data, &sent), json.Unmarshal(encoded, &decoded)
		c.checkNullCollections("", sent, decoded)
	}
	return true
}

// isDraftTagError reports whether err rejects a tag that an unstable schema defines.
func isDraftTagError(err *acpjson.Error) bool {
	_, quoted, _ := strings.Cut(err.Reason, `"`)
	tag, _, _ := strings.Cut(quoted, `"`)
	isTagMember := strings.HasSuffix(err.Path, ".sessionUpdate") || strings.HasPrefix(err.Path, "mcpServers[")
	return isTagMember && acprules.IsDraftTag(tag)
}

func (c *Checker) checkNullCollections(path string, sent, decoded any) {
	decodedObject, isObject := decoded.(map[string]any)
	decodedList, isList := decoded.([]any)
	switch sent := sent.(type) {
	case nil:
		if isObject || isList {
			c.reportViolation(acprules.PayloadValid, "%s is null, and must be empty instead", path)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(sent)) {
			c.checkNullCollections(path+"/"+key, sent[key], decodedObject[key])
		}
	case []any:
		if len(sent) == len(decodedList) {
			for index := range sent {
				c.checkNullCollections(fmt.Sprint(path, "/", index), sent[index], decodedList[index])
			}
		}
	}
}
