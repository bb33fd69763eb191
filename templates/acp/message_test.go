package acp

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
	"testing"

	"github.com/acpgen/acpgen/internal/testutil"
	"github.com/acpgen/acpgen/templates/acpcodec"
	"github.com/acpgen/acpgen/templates/acpjson"
)

var sampleLines = []string{
	`{"jsonrpc":"2.0","id":1,"method":"a","params":{"x":` + "\n" + `[1]}}`,
	`{"method":"a\u0062","jsonrpc":"2.0"}`,
	`{"jsonrpc":"2.0","id":"x","result":null}`,
	`{"jsonrpc":"2.0","id":null,"error":{"code":-1,"message":"m","data":[]}}`,
	`{"jsonrpc":"2.0","id":1e2,"error":null}`,
	"{\"jsonrpc\":\"2.0\",\"method\":\"\xfe\"}",
	`[{}]`, `{"id":`, ``,
}

func FuzzParseMessage(f *testing.F) {
	for _, line := range sampleLines {
		f.Add([]byte(line))
	}
	f.Fuzz(checkParsing)
}

func TestMutatedLinesParseConsistently(t *testing.T) {
	for _, line := range sampleLines {
		for mutatedLine := range testutil.MutateJSON(line) {
			checkParsing(t, mutatedLine)
		}
	}
}

// checkParsing checks that an accepted message is unchanged by a round trip, and that only
// invalid JSON gets a parse error, with and without typed decoding of the payload.
func checkParsing(t *testing.T, line []byte) {
	t.Helper()
	m, err := ParseMessage(line)
	malformed, isMalformed := errors.AsType[*MalformedError](err)
	if isParseError := isMalformed && malformed.Reply != nil && malformed.Reply.Error.Is(ErrParse); isParseError == json.Valid(line) {
		t.Fatalf("%q: the error %v is inconsistent with json.Valid", line, err)
	}
	e := envelope{getPayloadTarget: func(bool) acpjson.Decoder { return new(anyObject) }}
	if typedErr := e.parseLine(line); !reflect.DeepEqual(typedErr, malformed) {
		t.Fatalf("%q: got %v, but %v with a typed payload", line, malformed, typedErr)
	}
	if isMalformed {
		return
	}
	encoded := m.Append(nil)
	reparsed, err := ParseMessage(encoded)
	if err != nil || !bytes.Equal(reparsed.Append(nil), encoded) || reparsed.Method != m.Method || bytes.IndexAny(encoded, "\r\n") != len(encoded)-1 {
		t.Fatalf("Append returned %q, which parses as %+v, %v", encoded, reparsed, err)
	}
}

func TestIDKeyMatchesOnlyEquivalentIDs(t *testing.T) {
	for _, c := range []struct {
		firstID, secondID string
		isSameKey         bool
	}{
		{`1`, `"1"`, false},
		{`null`, `"null"`, false},
		{`9007199254740992`, `9007199254740993`, false},
		{`"a"`, `"\u0061"`, true},
		{`10`, `1.0e1`, true},
	} {
		if isSameKey := IDKey(acpjson.Raw(c.firstID)) == IDKey(acpjson.Raw(c.secondID)); isSameKey != c.isSameKey {
			t.Errorf("%s and %s: same key is %t", c.firstID, c.secondID, isSameKey)
		}
	}
}

func TestInvalidErrorDataIsOmitted(t *testing.T) {
	actual := (&Message{ID: acpjson.Raw("1"), Error: &Error{Code: 7, Message: "m", Data: acpjson.Raw("{")}}).Append(nil)
	if expected := `{"jsonrpc":"2.0","id":1,"error":{"code":7,"message":"m"}}` + "\n"; string(actual) != expected {
		t.Errorf("Append returned %s, expected %s", actual, expected)
	}
}

// FuzzBurst compares Burst.Decode with ParseMessage.
func FuzzBurst(f *testing.F) {
	const prefix = `{"jsonrpc":"2.0","method":"m","params":`
	f.Add(prefix+`{"a":1}}`, prefix+`{"b":[2]}}`)
	f.Add(prefix+`{"a":1}}`, prefix+`{"b":2},"id":1,"x":{}}`)
	f.Add(prefix+`{},"x":{}}`, prefix+`{},"x":{"a":1}}`)
	f.Add(`{"id":1,`+prefix[1:]+`{}}`, `{"id":1,`+prefix[1:]+`{}}`)
	f.Add(prefix+`{}}`, prefix+`}`)
	f.Fuzz(func(t *testing.T, firstLine, secondLine string) {
		var burst Burst
		line := []byte(firstLine)
		cachedMessage, err := ParseMessage(line)
		if err != nil || !burst.Note(line, &cachedMessage) {
			return
		}
		rawParams, params := burst.Decode([]byte(secondLine), acpcodec.NewPayload[anyObject])
		if params == nil {
			return
		}
		m, err := ParseMessage([]byte(secondLine))
		if err != nil || !m.IsNotification() || m.Method != cachedMessage.Method || !bytes.Equal(m.Params, bytes.TrimSpace(rawParams)) {
			t.Errorf("Burst.Decode accepted %s with params %s; ParseMessage returns %+v, %v", secondLine, rawParams, m, err)
		}
	})
}

type anyObject acpjson.Object

func (o *anyObject) DecodeJSON(r *acpcodec.Reader) { acpcodec.ReadObject((*acpjson.Object)(o), r) }

func FuzzTrimEscapeSequences(f *testing.F) {
	f.Add([]byte("\x1b]0;t\x07\x1b[0m{}"))
	f.Add([]byte("\x1bP\x1b\\\x1b("))
	f.Fuzz(func(t *testing.T, line []byte) {
		if rest := trimEscapeSequences(line); len(rest) > 0 && rest[0] != '{' && !bytes.Equal(rest, line) {
			t.Errorf("trimEscapeSequences(%q) returned %q, expected a message or the unchanged line", line, rest)
		}
	})
}
