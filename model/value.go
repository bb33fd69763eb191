package model

import "encoding/json/jsontext"

// Value is a JSON value matched to a type: a default, or the body of a
// constructor.
type Value struct {
	// Type is never a Union or an Alias: for a union it is the variant's type.
	Type *Type
	// JSON is the value's compact text.
	JSON string
	// Param, if set, names the constructor parameter that supplies the value.
	// Type may then be any type.
	Param string
	// Text is the content of a string, or the tag of an Unrecognized variant.
	Text string
	// Members holds the members of a struct in the order of the text, then
	// its Union.
	Members []MemberValue
	Items   []*Value
	// Keys names each of the Items of a map.
	Keys []string
}

// MemberValue is one member of a struct value.
type MemberValue struct {
	Field *Field
	Value *Value
}

// Constructor is a function that builds a common value.
type Constructor struct {
	GoName string
	// Doc completes a sentence that begins with GoName.
	Doc    string
	Pos    Pos
	Type   *Type
	Params []*Value
	Value  *Value
	// ByValue is true if it returns a struct and not a pointer to one.
	ByValue bool
}

// QuoteJSONString returns text as a JSON string.
func QuoteJSONString(text string) string {
	quoted, _ := jsontext.AppendQuote(nil, text) // the loader admits only valid UTF-8
	return string(quoted)
}
