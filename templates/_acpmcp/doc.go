// Package acpmcp transports MCP over an ACP connection, for the official MCP Go SDK.
// MCP-over-ACP is a draft, and needs MCP revision 2026-07-28.
//
// A client offers servers through a [Provider], and an agent reaches them through
// a [Caller]. In signatures, bindings is the parent package: acpv1 or acpv2.
package acpmcp
