package acpcodec

import (
	"encoding/json"
	"math"
	"strings"
	"testing"
)

func TestAppendWritesCompactJSONOrFails(t *testing.T) {
	for expected, v := range map[string]note{
		`>{"text":"a\n` + "\ufffd" + `"}`:               {Text: "a\n\xff"},
		`>{"text":"","replies":[]}`:                     {Replies: []note{}},
		`>{"text":"typed","a":[1.0,"\ud83d"],"b":null}`: {Text: "typed", Unknown: Object{"text": Raw(`1`), "b": nil, "a": Raw("[ 1.0,\n\"\\ud83d\"]")}},
		`>{"text":"\"b\":","b":"x y"}`:                  {Text: `"b":`, Unknown: Object{"b": Raw(`"x y" `)}},
		`> b: raw value is not valid JSON`:              {Unknown: Object{"b": Raw(`"x","text":"y"`)}},
		`> c: raw value is not valid JSON`:              {Unknown: Object{"c": Raw("\"x\ny\"")}},
		`> replies[1].weight: number is not finite`:     {Replies: []note{{}, {Weight: new(math.NaN())}}},
		`> a: raw value is not valid JSON`:              {Unknown: Object{"a": Raw(`1,"text":2`)}},
	} {
		actual, err := Append([]byte(">"), &v)
		if err != nil {
			actual = append(actual, " "+err.Error()...)
		}
		if string(actual) != expected {
			t.Errorf("actual   %s\nexpected %s", actual, expected)
		}
	}
}

func TestEveryByteIsEscapedAtEveryIndex(t *testing.T) {
	for byteValue := range 256 {
		for _, position := range [][2]int{{1, 0}, {7, 6}, {8, 0}, {8, 7}, {9, 8}, {259, 0}, {259, 7}, {259, 100}, {259, 258}} {
			size, index := position[0], position[1]
			text := []byte(strings.Repeat("a", size))
			text[index] = byte(byteValue)
			data, err := Append(nil, &note{Text: string(text)})
			var actual struct{ Text string }
			if err == nil {
				err = json.Unmarshal(data, &actual)
			}
			if expected := strings.ToValidUTF8(string(text), "\ufffd"); err != nil || actual.Text != expected || string(data) != strings.ToValidUTF8(string(data), "") {
				t.Fatalf("byte %#x at %d: actual %q, %v", byteValue, index, data, err)
			}
		}
	}
}
