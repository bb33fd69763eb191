// Package acpv2 has only the examples of the generated package acpv2, which is emitted
// from the model and so has no template.
package acpv2
