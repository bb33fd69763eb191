package acpcodec

import (
	"bytes"
	"math"
	"strconv"
)

// Integer is any Go type that a JSON Schema integer maps to.
type Integer interface {
	~int8 | ~int16 | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

// ReadString reads a string. Invalid UTF-8 and unpaired surrogates become U+FFFD.
func ReadString[T ~string](v *T, r *Reader) { *v = T(r.readString()) }

func (r *Reader) readString() string {
	if firstByte := r.readToken(); firstByte != '"' {
		r.skipMismatch("string", firstByte)
		return ""
	}
	if r.end <= r.plainEnd || r.scanPlain() {
		return string(r.data[r.start+1 : r.end-1])
	}
	return unquoteString(r.getToken(), &r.unescapeBuffer)
}

// ReadName is [ReadString] for an id or an enum value. A recurring one is not allocated.
func ReadName[T ~string](v *T, r *Reader) { *v = T(r.readName()) }

func (r *Reader) readName() string {
	if firstByte := r.readToken(); firstByte != '"' {
		r.skipMismatch("string", firstByte)
		return ""
	}
	return r.internName(r.unquoteToken())
}

func (r *Reader) internName(name []byte) string {
	const maxLength = 64
	if len(name) == 0 || len(name) > maxLength {
		return string(name)
	}
	hash := uint8(len(name)) + 3*name[0] + 7*name[len(name)/2] + 29*name[len(name)-1]
	slot := &r.internedNames[hash]
	if *slot != string(name) {
		*slot = string(name)
	}
	return *slot
}

// ReadBool reads a boolean.
func ReadBool[T ~bool](v *T, r *Reader) {
	firstByte := r.readToken()
	if *v = firstByte == 't'; firstByte != 't' && firstByte != 'f' {
		r.skipMismatch("boolean", firstByte)
	}
}

// ReadFloat reads a number.
func ReadFloat[T ~float64](v *T, r *Reader) {
	if firstByte := r.readToken(); getKind(firstByte) != KindNumber {
		r.skipMismatch("number", firstByte)
		return
	}
	number, err := strconv.ParseFloat(string(r.getToken()), 64)
	if err != nil {
		r.ReportError("number is out of range")
	}
	*v = T(number)
}

const integerRangeReason = "integer is out of range"

// ReadInt reads an integer, which may be written as 3.0 or 3e2.
func ReadInt[T Integer](v *T, r *Reader) {
	magnitude, isNegative := r.readInteger()
	expected := magnitude
	if isNegative {
		expected = -magnitude
	}
	if *v = T(expected); uint64(*v) != expected || magnitude != 0 && (*v < 0) != isNegative {
		r.ReportError(integerRangeReason)
	}
}

func (r *Reader) readInteger() (magnitude uint64, isNegative bool) {
	firstByte := r.readToken()
	if getKind(firstByte) != KindNumber {
		r.skipMismatch("integer", firstByte)
		return 0, false
	}
	digits := r.getToken()
	if isNegative = firstByte == '-'; isNegative {
		digits = digits[1:]
	}
	if magnitude, err := strconv.ParseUint(string(digits), 10, 64); err == nil {
		return magnitude, isNegative
	}
	// A float64 is exact below 2^53.
	number, err := strconv.ParseFloat(string(digits), 64)
	if err != nil || number >= 1<<53 {
		r.ReportError(integerRangeReason)
		return 0, false
	}
	if number != math.Trunc(number) {
		r.ReportError("expected integer, got a fraction")
	}
	return uint64(number), isNegative
}

// ReadRaw reads a copy of the text of any value.
func ReadRaw[T ~[]byte](v *T, r *Reader) { *v = T(bytes.Clone(r.ReadValue())) }
