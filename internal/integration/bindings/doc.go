// Package bindings holds only tests. They pass schemas through the loader and
// the Go emitter to running code, and check it against an independent validator.
package bindings
