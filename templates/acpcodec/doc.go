// Package acpcodec holds the [Reader], [Writer] and [Checker] that the generated ACP
// bindings and their runtime use to decode, encode and validate JSON, and the
// [ProtocolHooks] through which the runtime calls the bindings.
//
// The whole package is for generated code only, and may change in any release.
// Programs call package acpjson instead. Only the fields and method of [Error], which
// acpjson exports, are stable.
package acpcodec

// Functions that generated code calls in hundreds of declarations are marked go:noinline,
// which reduces its compile time and binary size.
