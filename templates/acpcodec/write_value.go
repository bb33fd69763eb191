package acpcodec

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"math"
	"reflect"
	"slices"
	"strconv"
)

// WriteString writes a string. Invalid UTF-8 becomes U+FFFD.
func WriteString[T ~string](v *T, w *Writer) { w.writeQuoted(string(*v), ',') }

//go:noinline
func (w *Writer) writeQuoted(text string, delimiter byte) {
	w.buffer = appendQuoted(w.buffer, text, delimiter)
}

// WriteBool writes a boolean.
func WriteBool[T ~bool](v *T, w *Writer) {
	literal := "false,"
	if *v {
		literal = "true,"
	}
	w.WriteLiteral(literal)
}

// WriteInt writes an integer.
func WriteInt[T Integer](v *T, w *Writer) {
	if *v < 0 {
		w.buffer = append(strconv.AppendInt(w.buffer, int64(*v), 10), ',')
	} else {
		w.buffer = append(strconv.AppendUint(w.buffer, uint64(*v), 10), ',')
	}
}

// WriteFloat writes a finite number.
func WriteFloat[T ~float64](v *T, w *Writer) {
	number := float64(*v)
	if math.IsNaN(number) || math.IsInf(number, 0) {
		w.ReportError("number is not finite")
		return
	}
	w.buffer = append(jsontext.AppendFloat(w.buffer, number, 64), ',')
}

// WriteRaw writes JSON text without its white space, or null if it is empty.
func WriteRaw[T ~[]byte](v *T, w *Writer) { w.writeRaw(Raw(*v)) }

var compactFormat = json.JoinOptions(lenientSyntax, jsontext.PreserveRawStrings(true))

func (w *Writer) writeRaw(value Raw) {
	if len(value) == 0 {
		w.WriteNull()
		return
	}
	if (value[0] == '"' || !containsWhitespace(value)) && w.isSingleValue(value) {
		w.buffer = append(append(w.buffer, value...), ',')
		return
	}
	buffer, err := jsontext.AppendFormat(w.buffer, value, compactFormat)
	if err != nil {
		w.ReportError("raw value is not valid JSON")
		return
	}
	w.buffer = buffer
	w.WriteLiteral(",")
}

// isSingleValue reports whether text is one valid JSON value, without surrounding white
// space. It is about twice as fast as reformatting.
func (w *Writer) isSingleValue(text Raw) bool {
	w.rawInput = *bytes.NewBuffer(text)
	w.rawDecoder.Reset(&w.rawInput, lenientSyntax)
	value, _ := w.rawDecoder.ReadValue() // nil on an error
	return len(value) == len(text)
}

// WriteObject writes an object with free-form members.
func WriteObject[M ~Object](v *M, w *Writer) { w.writeObject(*v) }

func (w *Writer) writeObject(members Object) {
	w.buffer = append(w.buffer, '{')
	w.writeRawMembers(members)
	w.writeClosingBracket('}')
}

// smallObjectSize is a number of members that most free-form objects do not exceed.
const smallObjectSize = 8

func (w *Writer) writeRawMembers(members Object) {
	for _, name := range appendSortedNames(make([]string, 0, smallObjectSize), members) {
		w.writeQuoted(name, ':')
		w.writeRaw(members[name])
	}
}

// WriteUnion writes the variant that a union holds.
func WriteUnion[T Encoder](v *T, w *Writer) {
	if any(*v) == nil {
		w.ReportError(describeNilUnion(reflect.TypeFor[T]().Name()))
		return
	}
	(*v).EncodeJSON(w)
}

// WriteList writes an array, which is empty for a nil slice.
func WriteList[L ~[]T, T any](v *L, w *Writer, write func(*T, *Writer)) {
	w.WriteLiteral("[")
	for i := range *v {
		write(&(*v)[i], w)
	}
	w.writeClosingBracket(']')
}

// WriteMap writes an object, sorted by name, which is empty for a nil map.
func WriteMap[M ~map[string]T, T any](v *M, w *Writer, write func(*T, *Writer)) {
	w.WriteLiteral("{")
	var value T
	for _, name := range appendSortedNames(nil, *v) {
		w.writeQuoted(name, ':')
		value = (*v)[name]
		write(&value, w)
	}
	w.writeClosingBracket('}')
}

func appendSortedNames[T any](names []string, members map[string]T) []string {
	names = slices.Grow(names, len(members))
	for name := range members {
		names = append(names, name)
	}
	slices.Sort(names)
	return names
}
