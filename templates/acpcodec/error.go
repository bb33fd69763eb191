package acpcodec

import (
	"strconv"
	"strings"
	"unicode"
)

// Error is the type that package acpjson exports and documents as its Error.
type Error struct {
	// Path locates the invalid value, as in "update.content[2].text". It is empty
	// for the value as a whole.
	Path string
	// Reason describes the error, as in "expected string, got number".
	Reason string
	// Requirement is the ID of the violated [acp.Requirement]. It is empty for a
	// violation of the schema's keywords.
	Requirement string
}

func (e *Error) Error() string {
	if e.Path == "" {
		return e.Reason
	}
	return e.Path + ": " + e.Reason
}

// maxQuotedLength prevents a peer from filling logs through error messages.
const maxQuotedLength = 64

func quoteTruncated(text string) string {
	if len(text) > maxQuotedLength {
		return strconv.Quote(text[:maxQuotedLength]) + "..."
	}
	return strconv.Quote(text)
}

func describeNilUnion(unionName string) string {
	return "expected a variant of " + unionName + ", got nil"
}

func appendMemberPath(path []byte, name string) []byte {
	needsQuotes := func(c rune) bool { return c != '_' && !unicode.IsLetter(c) && !unicode.IsDigit(c) }
	if name == "" || len(name) > maxQuotedLength || strings.ContainsFunc(name, needsQuotes) {
		return append(path, "["+quoteTruncated(name)+"]"...)
	}
	if len(path) > 0 {
		path = append(path, '.')
	}
	return append(path, name...)
}

func appendItemPath(path []byte, index int) []byte {
	return append(strconv.AppendInt(append(path, '['), int64(index), 10), ']')
}
