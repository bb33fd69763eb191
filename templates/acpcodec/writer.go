package acpcodec

import (
	"bytes"
	"encoding/json/jsontext"
	"maps"
	"slices"
	"sync"
)

// Writer appends compact JSON, which never contains a line break, to a buffer.
//
// Every value is followed by a comma, which the closing bracket overwrites, so that
// generated code need not know which optional member comes first.
type Writer struct {
	buffer         []byte
	valueStart     int      // the offset of the top-level value in buffer
	unknownMembers []Object // of the open objects
	err            *Error

	rawInput   bytes.Buffer
	rawDecoder jsontext.Decoder // checks the syntax of raw values
}

// Mark is the start of an open object.
type Mark struct{ offset, outerUnknownCount int }

var writers = sync.Pool{New: func() any { return new(Writer) }}

// Append appends the JSON of v to dst. On failure it returns dst and an [*Error].
func Append(dst []byte, v Encoder) ([]byte, error) {
	extended, err := appendLossy(dst, v)
	if err != nil {
		return dst, err
	}
	return extended, nil
}

// appendLossy is Append with null in place of each value that cannot be encoded.
func appendLossy(dst []byte, v Encoder) ([]byte, *Error) {
	w := writers.Get().(*Writer)
	w.buffer, w.valueStart = dst, len(dst)
	v.EncodeJSON(w)
	buffer, err := w.buffer, w.err
	w.buffer, w.err = nil, nil
	writers.Put(w)
	return buffer[:len(buffer)-len(",")], err
}

// WriteLiteral appends JSON text: a name with its colon, or a member with its comma.
//
//go:noinline
func (w *Writer) WriteLiteral(text string) { w.buffer = append(w.buffer, text...) }

// WriteNull writes null.
func (w *Writer) WriteNull() { w.WriteLiteral("null,") }

// BeginObject opens an object.
//
//go:noinline
func (w *Writer) BeginObject() Mark {
	w.buffer = append(w.buffer, '{')
	return Mark{offset: len(w.buffer) - 1, outerUnknownCount: len(w.unknownMembers)}
}

// AddUnknownMembers adds members to the open object, except those whose names the
// object also has as typed members.
func (w *Writer) AddUnknownMembers(members Object) {
	if len(members) > 0 {
		w.pushUnknownMembers(members)
	}
}

//go:noinline
func (w *Writer) pushUnknownMembers(members Object) {
	w.unknownMembers = append(w.unknownMembers, members)
}

// EndObject closes the object that started at m.
func (w *Writer) EndObject(m Mark) {
	if len(w.unknownMembers) > m.outerUnknownCount {
		w.writeUnknownMembers(m)
	}
	w.writeClosingBracket('}')
}

func (w *Writer) writeUnknownMembers(m Mark) {
	addedObjects, objectText := w.unknownMembers[m.outerUnknownCount:], w.buffer[m.offset:]
	members := addedObjects[0]
	if len(addedObjects) > 1 || mayContainName(objectText, members) {
		members = Object{}
		for _, object := range addedObjects {
			maps.Copy(members, object)
		}
		// The object is still open, so Decode ends with a syntax error.
		_ = Decode(objectText, nil, func(r *Reader) {
			for isOpen := r.BeginObject(); isOpen && r.NextMember(); r.ReadValue() {
				delete(members, string(r.GetMemberName()))
			}
		})
	}
	w.unknownMembers = slices.Delete(w.unknownMembers, m.outerUnknownCount, len(w.unknownMembers))
	w.writeRawMembers(members)
}

// mayContainName returns false only if no name of members is a member name in text. It
// searches once for each name, so it returns true for a large map.
func mayContainName(text []byte, members Object) bool {
	if len(members) > smallObjectSize {
		return true
	}
	var buffer [64]byte
	for name := range members {
		if bytes.Contains(text, appendQuoted(buffer[:0], name, ':')[1:]) { // a quote is a slow first byte to search for
			return true
		}
	}
	return false
}

func (w *Writer) writeClosingBracket(bracket byte) {
	if last := len(w.buffer) - 1; w.buffer[last] == ',' {
		w.buffer[last] = bracket
		w.buffer = append(w.buffer, ',')
		return
	}
	w.buffer = append(w.buffer, bracket, ',')
}

// ReportError records that the next value cannot be written.
func (w *Writer) ReportError(reason string) {
	w.WriteNull()
	w.recordError(reason)
}

// ReportNilUnion records that the required union of the open object is nil.
//
//go:noinline
func (w *Writer) ReportNilUnion(unionName string) { w.recordError(describeNilUnion(unionName)) }

// recordError derives the path from the output, so that successful encoding need not
// track it.
func (w *Writer) recordError(reason string) {
	if w.err != nil {
		return
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(w.buffer[w.valueStart:]), lenientSyntax)
	for {
		if _, err := decoder.ReadToken(); err != nil {
			break
		}
	}
	var path []byte
	depth := 0
	for name := range decoder.StackPointer().Tokens() {
		depth++
		if kind, length := decoder.StackIndex(depth); kind == '[' {
			path = appendItemPath(path, int(length)-1)
		} else {
			path = appendMemberPath(path, name)
		}
	}
	w.err = &Error{Path: string(path), Reason: reason}
}
