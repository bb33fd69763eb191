// Package acpv1 is mine.
package acpv1
