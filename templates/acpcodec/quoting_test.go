package acpcodec

import (
	"encoding/json/jsontext"
	"math/rand/v2"
	"strings"
	"testing"
)

// checkQuoting compares appendQuoted and ReadString with jsontext, for text as a Go
// string and as the content of a JSON string.
func checkQuoting(t *testing.T, text string) {
	t.Helper()
	expected, _ := jsontext.AppendQuote(nil, text)
	if actual := appendQuoted(nil, text, ','); string(actual) != string(expected)+"," {
		t.Fatalf("appendQuoted(%q) = %s, expected %s", text, actual, expected)
	}
	for _, token := range []Raw{expected, Raw(`"` + text + `"`)} {
		if !token.IsValid(lenientSyntax) {
			continue
		}
		expected, _ := jsontext.AppendUnquote(nil, token)
		if actual, err := UnmarshalWith(token, ReadString[string]); err != nil || actual != string(expected) {
			t.Fatalf("ReadString(%s) = %q, %v, expected %q", token, actual, err, expected)
		}
	}
}

func TestQuotingMatchesJSONText(t *testing.T) {
	commonFragments := []string{"a", "abcdefg", "]", "#", "é", "🙂", "\x7f", `\n`, `\\`, `\/`, `\"`, `\u003c`, `\u2028`, `\u0000`}
	rareFragments := []string{"\n", `"`, "\x00", "\x1f", "\xff", `\ud83d`, `\ud83d\ude00`}
	random := rand.New(rand.NewPCG(1, 2))
	for iteration := range 3000 {
		fragments, fragmentCount := commonFragments, random.IntN(12)
		if iteration%10 == 0 {
			fragmentCount = random.IntN(unescapeBlockSize)
		}
		if iteration%3 == 0 {
			fragments = append([]string{rareFragments[random.IntN(len(rareFragments))]}, commonFragments...)
		}
		var text strings.Builder
		for range fragmentCount {
			text.WriteString(fragments[random.IntN(len(fragments))])
		}
		checkQuoting(t, text.String())
	}
}

func FuzzQuoting(f *testing.F) {
	f.Add(`line\n\u00e9\ud83d\ude00 "é"`)
	f.Fuzz(checkQuoting)
}

func TestLargeEscapedTextGetsExactBuffer(t *testing.T) {
	text := strings.Repeat("\treturn \"x\"\n", 400_000)
	checkQuoting(t, text)
	const maxSpareBytes = 16 << 10 // a second reallocation would exceed this limit
	if quoted := AppendString(nil, text); cap(quoted)-len(quoted) > maxSpareBytes {
		t.Errorf("the buffer has length %d and capacity %d, expected at most %d spare bytes", len(quoted), cap(quoted), maxSpareBytes)
	}
}
