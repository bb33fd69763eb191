// Package acpv1 has only the examples of the generated package acpv1, which is emitted
// from the model and so has no template.
package acpv1
