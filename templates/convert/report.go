// Package convert converts values of ACP v1 to their counterparts in v2, and back.
//
// A conversion keeps no state, so connecting two peers requires package adapter. Each
// conversion drops the smallest possible part: an optional member or a list item that the
// other version cannot express. It returns false only if the whole value is lost. Results
// share memory with their inputs.
//
// Diffs, terminals and file URIs need the adapter's steps:
//
//	converter := convert.Converter{Steps: adapter.Steps()}
package convert

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/acpgen/acpgen/templates/acpcodec"
	"github.com/acpgen/acpgen/templates/acpjson"
)

// Code identifies a kind of loss. Codes are stable.
type Code string

// Loss is an element that could not be converted.
type Loss struct {
	Code Code
	// Element is its schema element or its path in the message.
	Element string
}

// Report collects the losses of conversions.
type Report struct {
	Losses []Loss
	// Err describes the first value that the other version cannot express, excluding values
	// that a rule drops. A request must then fail; the rest of a result or notification can
	// still be delivered.
	Err error
}

// Lose records a loss.
func (r *Report) Lose(code Code, element string) {
	r.Losses = append(r.Losses, Loss{code, element})
}

// Refuse records a loss that also fails a request.
func (r *Report) Refuse(code Code, element string) {
	r.Lose(code, element)
	r.recordFailure(element)
}

// Dropped is a hook for [acpjson.Unmarshal] that records the invalid values it skips.
func (r *Report) Dropped(err *acpjson.Error) { r.Lose("invalid-message", err.Path) }

// recordFailure returns false, for a value whose loss has been recorded.
func (r *Report) recordFailure(element string) bool {
	if r.Err == nil {
		r.Err = fmt.Errorf("the peer's protocol version cannot express %s", element)
	}
	return false
}

func (r *Report) reportMissingSteps(element string) {
	r.Lose("unsupported", element)
	if r.Err == nil {
		r.Err = fmt.Errorf("converting %s needs Converter.Steps; set it to adapter.Steps()", element)
	}
}

func (r *Report) checkCondition(element string, condition bool) bool {
	if !condition {
		r.Lose("invalid-value", element)
	}
	return condition
}

func (r *Report) validateValue(element string, check func(*acpcodec.Checker)) bool {
	return r.checkCondition(element, acpcodec.Validate(check) == nil)
}

// filterUnknownMembers returns members without those that the target type defines.
func (r *Report) filterUnknownMembers(element string, members acpjson.Object, definedNames ...string) acpjson.Object {
	for _, name := range definedNames {
		if _, ok := members[name]; ok {
			members = maps.Clone(members)
			delete(members, name)
			r.Lose("unsupported", element+"."+name)
		}
	}
	return members
}

func convertInteger[To, From acpcodec.Integer](r *Report, element string, in From) (To, bool) {
	out := To(in)
	return out, r.checkCondition(element, From(out) == in && out < 0 == (in < 0))
}

func convertItems[From, To any](in []From, convert func(From) (To, bool)) []To {
	out := make([]To, 0, len(in))
	for _, item := range in {
		if converted, ok := convert(item); ok {
			out = append(out, converted)
		}
	}
	return out
}

func convertMapValues[From, To any](in map[string]From, convert func(From) (To, bool)) map[string]To {
	out := make(map[string]To, len(in))
	for _, name := range slices.Sorted(maps.Keys(in)) { // for a deterministic order of losses
		if converted, ok := convert(in[name]); ok {
			out[name] = converted
		}
	}
	return out
}

type marshaler interface{ MarshalJSON() ([]byte, error) }

func encodeRaw(r *Report, element string, in marshaler) (acpjson.Raw, bool) {
	data, err := in.MarshalJSON()
	return data, r.checkCondition(element, err == nil)
}

func decodeRaw[To any](r *Report, element string, in []byte, unmarshal func([]byte) (To, error)) (To, bool) {
	out, err := unmarshal(in)
	return out, r.checkCondition(element, err == nil)
}

type variant interface {
	marshaler
	WireTag() string
	Validate() error
}

// convertUnknownVariant converts an unknown variant to an open union. It rejects a tag
// that the target defines, which can have another meaning, unless the tag starts with "_".
func convertUnknownVariant[Unrecognized, To variant](in variant, unmarshal func([]byte) (To, error)) (out To, ok bool) {
	data, err := in.MarshalJSON()
	if err == nil {
		out, err = unmarshal(data)
	}
	_, isUnrecognized := variant(out).(Unrecognized)
	return out, err == nil && (isUnrecognized || strings.HasPrefix(in.WireTag(), "_")) && out.Validate() == nil
}

// Decode decodes a struct, and records in r the invalid values that it skips.
// It is for generated code only.
func Decode[T any, P interface {
	*T
	acpjson.Decoder
}](r *Report, data []byte) (T, error) {
	var v T
	if len(data) == 0 || acpjson.Raw(data).Kind() == 'n' {
		data = []byte("{}")
	}
	err := acpjson.Unmarshal(data, P(&v), r.Dropped)
	return v, err
}

func convertAndEncodeValue[From any, To marshaler](r *Report, in From, err error, convert func(From) (To, bool)) (acpjson.Raw, error) {
	if err != nil {
		return nil, err
	}
	out, ok := convert(in)
	if !ok {
		return nil, errors.Join(errors.New("the peer's protocol version cannot express the message"), r.Err)
	}
	return out.MarshalJSON()
}
