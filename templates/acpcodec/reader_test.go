package acpcodec

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
)

// note is written as the generator would write it: a tag, a strict list of
// notes, and a lenient list of numbers.
type note struct {
	Text    string
	Replies []note
	Scores  []int8
	Weight  *float64
	Unknown Object
}

func (v *note) DecodeJSON(r *Reader) {
	*v = note{}
	if !r.BeginObject() {
		return
	}
	r.ReadTag("type")
	for r.NextMember() {
		switch string(r.GetMemberName()) {
		case "text":
			ReadString(&v.Text, r)
		case "replies":
			ReadList(&v.Replies, r, (*note).DecodeJSON)
		case "scores":
			if ReadValidItems(&v.Scores, r, ReadInt); r.DiscardError() {
				v.Scores = nil
			}
		default:
			v.Unknown = r.ReadUnknownMember(v.Unknown)
		}
	}
	r.EndObject()
}

func (v *note) EncodeJSON(w *Writer) {
	start := w.BeginObject()
	w.WriteLiteral(`"text":`)
	WriteString(&v.Text, w)
	if v.Replies != nil {
		w.WriteLiteral(`"replies":`)
		WriteList(&v.Replies, w, (*note).EncodeJSON)
	}
	if v.Weight != nil {
		w.WriteLiteral(`"weight":`)
		WriteFloat(v.Weight, w)
	}
	w.AddUnknownMembers(v.Unknown)
	w.EndObject(start)
}

func unmarshalNote(data []byte, v *note, onDrop func(*Error)) error {
	return Decode(data, onDrop, v.DecodeJSON)
}

func TestDecodeErrorsNamePathAndReason(t *testing.T) {
	for input, expected := range map[string]string{
		`[]`:                                  "expected object, got array",
		`{"replies":[{},{"text":{"a":[1]}}]}`: "replies[1].text: expected string, got object",
		`{"replies":[{"replies":null}]}`:      "replies[0].replies: expected array, got null",
		`{"text":1,"replies":2}`:              "text: expected string, got number",
		`{"type":"a","type":"b"}`:             `type: expected "a"`,
		`{"text":"","type":"a","type":"b"}`:   `type: expected "a"`,
		`{"type":null,"type":"b"}`:            "type: the tag is duplicated with different values",
		`{"text":"","type":7}`:                "type: expected string, got number",
		`{"a.b":tru}`:                         `["a.b"]: invalid JSON: invalid character '}' in literal true (expecting 'e')`,
		`{"scores":[1,`:                       "scores[1]: invalid JSON: unexpected EOF",
		`{} {}`:                               "invalid JSON: unexpected text after the top-level value",
		``:                                    "invalid JSON: unexpected EOF",
	} {
		err := unmarshalNote([]byte(input), new(note), nil)
		if decodeErr, ok := errors.AsType[*Error](err); !ok || decodeErr.Error() != expected {
			t.Errorf("%s:\nactual   %v\nexpected %s", input, err, expected)
		}
	}
}

func TestDropsAreReported(t *testing.T) {
	var v note
	var drops []string
	input := `{"type":"a","type":"a","scores":[1,[2],128,4],"replies":[{"scores":{"x":[]},"text":"kept"}]}`
	if err := unmarshalNote([]byte(input), &v, func(e *Error) { drops = append(drops, e.Error()) }); err != nil {
		t.Fatal(err)
	}
	expected := []string{"scores[1]: expected integer, got array", "scores[2]: integer is out of range", "replies[0].scores: expected array, got object"}
	if !slices.Equal(drops, expected) || !slices.Equal(v.Scores, []int8{1, 4}) || v.Replies[0].Text != "kept" {
		t.Errorf("actual %+v, with drops %q", v, drops)
	}
}

func TestStringsAreUnescapedToValidUTF8(t *testing.T) {
	for input, expected := range map[string]string{
		`{"text":"a\ud83d"}`:                  "a\ufffd",
		`{"text":"\ude00b"}`:                  "\ufffdb",
		`{"text":"\ud83d\n"}`:                 "\ufffd\n",
		`{"text":"\ud83d\ude00"}`:             "😀",
		"{\"text\":\"a\xe2\"}":                "a\ufffd",
		"{\"x\":\"\\n\",\"text\":\"\xff\"}":   "\ufffd",
		`{ "t\u0065xt" : "é" }`:               "é",
		`{"x":1,"t\u0079pe":"a","text":"\\"}`: `\`,
	} {
		var v note
		if err := unmarshalNote([]byte(input), &v, nil); err != nil || v.Text != expected || v.Unknown["type"] != nil {
			t.Errorf("%s: actual %+v, %v; expected %q", input, v, err, expected)
		}
	}
}

func checkNumber[T comparable](t *testing.T, read func(*T, *Reader), input string, expected T, reason string) {
	t.Helper()
	actual, err := UnmarshalWith([]byte(input), read)
	if actual != expected || (err == nil) != (reason == "") || err != nil && !strings.Contains(err.Error(), reason) {
		t.Errorf("%s as %T: actual %v, %v; expected %v, %q", input, expected, actual, err, expected, reason)
	}
}

func TestNumbersAreRangeChecked(t *testing.T) {
	checkNumber(t, ReadInt[int64], "-9223372036854775808", math.MinInt64, "")
	checkNumber(t, ReadInt[int64], "9223372036854775808", 0, "out of range")
	checkNumber(t, ReadInt[uint64], "18446744073709551615", math.MaxUint64, "")
	checkNumber(t, ReadInt[uint64], "-1", 0, "out of range")
	checkNumber(t, ReadInt[int64], "-9223372036854775809", 0, "out of range")
	checkNumber(t, ReadInt[int64], "-18446744073709551615", 0, "out of range")
	checkNumber(t, ReadInt[uint64], "-18446744073709551615", 0, "out of range")
	checkNumber(t, ReadInt[uint64], "18446744073709551616", 0, "out of range")
	checkNumber(t, ReadInt[int8], "-128", -128, "")
	checkNumber(t, ReadInt[int8], "-129", 0, "out of range")
	checkNumber(t, ReadInt[int8], "-1.28e2", -128, "")
	checkNumber(t, ReadInt[uint16], "-0", 0, "")
	checkNumber(t, ReadInt[uint16], "65536", 0, "out of range")
	checkNumber(t, ReadInt[int32], "3.0e2", 300, "")
	checkNumber(t, ReadInt[int32], "3.5", 0, "fraction")
	checkNumber(t, ReadInt[int64], "9007199254740993.0", 0, "out of range")
	checkNumber(t, ReadInt[int32], `"3"`, 0, "got string")
	checkNumber(t, ReadFloat[float64], "1e999", 0, "out of range")
	checkNumber(t, ReadFloat[float64], "-2.5e-1", -0.25, "")
}

func TestValueKeepsNoReferenceToInput(t *testing.T) {
	input := []byte(`{"text":"a","big":12345678901234567890.10}`)
	var v note
	err := unmarshalNote(input, &v, nil)
	clear(input)
	if err != nil || v.Text != "a" || string(v.Unknown["big"]) != "12345678901234567890.10" {
		t.Errorf("actual %+v, %v", v, err)
	}
}

func TestTagIsFoundAfterOtherMembers(t *testing.T) {
	input := `{ "x" : [ {"type":"inner"}, "]" ], "replies":[{"text":"}","y":{"z":null},"type":"b"}], "scores":[1,{},2], "type" : "a", "text":"end"}`
	var v note
	if err := unmarshalNote([]byte(input), &v, nil); err != nil {
		t.Fatal(err)
	}
	actual, _ := Append(nil, &v)
	expected := `{"text":"end","replies":[{"text":"}","y":{"z":null}}],"x":[{"type":"inner"},"]"]}`
	if string(actual) != expected || !slices.Equal(v.Scores, []int8{1, 2}) {
		t.Errorf("actual %s and %v, expected %s", actual, v.Scores, expected)
	}
}

func TestLongListKeepsValidItems(t *testing.T) {
	for _, length := range []int{255, 256, 257, 512, 1000} {
		expected := make([]int8, length)
		input := `{"scores":[null`
		for i := range expected {
			expected[i] = int8(i)
			input += fmt.Sprintf(",%d,null", expected[i])
		}
		var v note
		if err := unmarshalNote([]byte(input+"]}"), &v, nil); err != nil || !slices.Equal(v.Scores, expected) {
			t.Errorf("%d items: actual %v, %v", length, v.Scores, err)
		}
	}
}

// Lookahead and skipping must reject exactly the input that jsontext rejects.
func FuzzSyntax(f *testing.F) {
	for _, seed := range []string{
		`{"x":[1,{"a":"}"}],"replies":[{"text":"a","type":"b"}],"type":"a"}`,
		`{"x":[1,{"a":]}],"type":"a"}`, `{"scores":[1,],"type":"a"}`, `{"x":1,"type":{"a":1`, `{"type":nul}`, `{"type"}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		decodeErr, _ := errors.AsType[*Error](unmarshalNote(data, new(note), nil))
		isRejected := decodeErr != nil && strings.HasPrefix(decodeErr.Reason, "invalid JSON")
		if isRejected == Raw(data).IsValid(lenientSyntax) {
			t.Errorf("%q: the error %v is inconsistent with jsontext", data, decodeErr)
		}
	})
}
