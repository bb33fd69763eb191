// Package interop tests acpgen's output against real peers. See README.md.
package interop
