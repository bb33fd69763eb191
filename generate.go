// Package acpgen holds the directive that makes go generate ./... rewrite every
// derived file. The command is in cmd/acpgen.
package acpgen

//go:generate go run ./internal/cmd/regenerate
