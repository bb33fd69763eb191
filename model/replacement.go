package model

// Replacement describes what a protocol has instead of a method or type that only
// another protocol version has.
type Replacement struct {
	// Methods and Types are the nearest equivalents in this protocol.
	Methods []*Method
	Types   []*Type
	// Note is Markdown.
	Note string
}
