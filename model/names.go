package model

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

var initialisms = map[string]string{"ids": "IDs", "uris": "URIs", "urls": "URLs"}

func init() {
	for word := range strings.FieldsSeq("ACP API ASCII CPU CSS DNS EOF FS HTML HTTP HTTPS ID IP JSON LLM LSP MCP OK RPC SQL SSE SSH TCP TLS TTL UI URI URL UTF8 UTF16 UTF32 UUID XML") {
		initialisms[strings.ToLower(word)] = word
	}
}

// DeriveGoName returns the exported identifier for a schema name: "sessionId" becomes
// SessionID, and "fs/read_text_file" FSReadTextFile.
func DeriveGoName(name string) string {
	id := DeriveGoSuffix(name)
	if first, _ := utf8.DecodeRuneInString(id); !unicode.IsUpper(first) {
		return "X" + id
	}
	return id
}

// DeriveGoSuffix is like [DeriveGoName] for the end of an identifier, which may start with
// a digit.
func DeriveGoSuffix(name string) string {
	var id strings.Builder
	for _, word := range SplitWords(name) {
		if initialism, ok := initialisms[strings.ToLower(word)]; ok {
			id.WriteString(initialism)
			continue
		}
		first, size := utf8.DecodeRuneInString(word)
		id.WriteRune(unicode.ToUpper(first))
		id.WriteString(word[size:])
	}
	if id.Len() == 0 {
		return "Empty"
	}
	return id.String()
}

// SplitWords splits a name at punctuation and where an uppercase letter follows a lowercase one
// or a digit.
func SplitWords(name string) []string {
	var words []string
	isBreak := func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) }
	for part := range strings.FieldsFuncSeq(name, isBreak) {
		start, afterUpper := 0, true
		for i, c := range part {
			if unicode.IsUpper(c) && !afterUpper {
				words = append(words, part[start:i])
				start = i
			}
			afterUpper = unicode.IsUpper(c)
		}
		words = append(words, part[start:])
	}
	return words
}
