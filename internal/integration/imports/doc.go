// Package imports tests that imports are unidirectional, as docs/architecture.md specifies.
package imports
