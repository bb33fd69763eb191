// Package acpjson encodes and decodes the types of the generated ACP bindings.
//
// [Marshal], [Append] and [Unmarshal] are faster than encoding/json, and can
// report what lenient decoding dropped:
//
//	var req acpv2.PromptRequest
//	err := acpjson.Unmarshal(data, &req, nil)
//
// The bindings use [Patch] for a member in which null clears a value, [Object] for
// _meta, [Key] for a typed key of _meta, and [Raw] for any JSON value. Errors have
// the type [*Error].
package acpjson
