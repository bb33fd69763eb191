package acpcodec

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"io"
	"sync"
)

// Reader decodes one JSON value in a single pass.
//
// Its methods return no errors. A value of the wrong type is skipped and the error is
// recorded; open objects and arrays then end early, until a lenient member calls
// [Reader.DiscardError] or the error reaches the caller.
type Reader struct {
	cursor
	top            *frame // the last of frames
	frames         []frame
	claims         []claim
	err            *Error
	hasSyntaxError bool // err cannot be discarded
	onDrop         func(*Error)

	// internedNames holds ids, enum values and map keys, which recur in many messages.
	internedNames  [256]string
	memberSpans    []memberSpan
	unescapeBuffer unescapeBuffer
}

// frame is an open object or array.
type frame struct {
	memberName      []byte  // nil outside a member
	unknownMembers  *Object // set by ShareObject
	itemCount       int     // including the current item
	outerClaimCount int     // the number of claims on enclosing objects
	firstNameIndex  int     // the token index of the first member name, once a union has looked ahead
	isClosed        bool
}

var readers = sync.Pool{New: func() any { return new(Reader) }}

// maxPooledSize prevents a pool from retaining a large message.
const maxPooledSize = 1 << 20

// Decode calls read with a Reader for data. onDrop, which may be nil, is called for
// each error that lenient decoding discards. The error is an [*Error].
func Decode(data []byte, onDrop func(*Error), read func(*Reader)) error {
	r := readers.Get().(*Reader)
	r.onDrop = onDrop
	r.resetInput(data)
	read(r)
	if r.end < len(data) && !r.hasSyntaxError && len(bytes.TrimLeft(data[r.end:], whitespace)) > 0 {
		r.reportSyntaxError(errors.New("unexpected text after the top-level value"))
	}
	return r.release()
}

// release returns r to the pool, and returns its error.
func (r *Reader) release() error {
	err := r.err
	r.onDrop, r.err, r.hasSyntaxError = nil, nil, false
	r.frames, r.claims = r.frames[:0], r.claims[:0]
	if len(r.data) <= maxPooledSize {
		readers.Put(r)
	}
	if err != nil {
		return err
	}
	return nil
}

// PeekKind returns the type of the next value, whose syntax is not yet checked.
func (r *Reader) PeekKind() Kind { return getKind(r.peekByte()) }

// ReadNull reads the next value if it is null, and reports whether it was.
func (r *Reader) ReadNull() bool {
	if r.peekByte() != 'n' {
		return false
	}
	r.readToken()
	return true
}

// ReadValue reads the next value. The result shares memory with the input, and is
// empty after a syntax error.
func (r *Reader) ReadValue() Raw {
	if r.replayIndex < len(r.tokenEnds) {
		return r.replayValue()
	}
	value, err := r.decoder.ReadValue()
	if err != nil {
		r.reportSyntaxError(err)
		return nil
	}
	r.end = int(r.decoder.InputOffset())
	r.start = r.end - len(value)
	return value
}

// replayValue reads a value whose first token a lookahead has buffered.
func (r *Reader) replayValue() Raw {
	endIndex := r.findValueEnd(r.replayIndex)
	if endIndex == noToken {
		r.replayIndex = len(r.tokenEnds)
		r.readToken() // reports the syntax error
		return nil
	}
	r.start, r.end, r.replayIndex = r.findTokenStart(r.end), r.tokenEnds[endIndex-1], endIndex
	return r.getToken()
}

// GetOffset returns the number of bytes read.
func (r *Reader) GetOffset() int { return r.end }

// ReportMismatch skips the next value, which does not have the expected type.
func (r *Reader) ReportMismatch(expected string) { r.skipMismatch(expected, r.readToken()) }

// skipMismatch is ReportMismatch for the value that the current token starts.
func (r *Reader) skipMismatch(expected string, firstByte byte) {
	kind := getKind(firstByte)
	r.ReportError("expected " + expected + ", got " + kind.String())
	if kind == KindObject || kind == KindArray {
		r.hasNextElement(new(frame))
	}
}

// ReportError records an error in the value that was read last.
func (r *Reader) ReportError(reason string) {
	if r.err == nil {
		r.err = &Error{Path: formatPath(r.frames), Reason: reason}
	}
}

// DiscardError reports whether the value that was read last has an error. If so, it
// passes the error to onDrop and clears it, so that decoding continues.
func (r *Reader) DiscardError() bool { return r.err != nil && r.dropValue() }

func (r *Reader) dropValue() bool {
	if r.hasSyntaxError {
		return false
	}
	if r.onDrop != nil {
		r.onDrop(r.err)
	}
	r.err = nil
	return true
}

// RecoverRawValue returns a copy of the value read since offset if it has an error,
// which it clears: the value belongs to a union that admits any value.
func (r *Reader) RecoverRawValue(offset int) Raw {
	if r.err == nil || r.hasSyntaxError {
		return nil
	}
	r.err = nil
	return bytes.Clone(r.data[r.findTokenStart(offset):r.end])
}

func (r *Reader) reportSyntaxError(err error) {
	if r.hasSyntaxError {
		return
	}
	// The prefix of a SyntacticError has a JSON pointer, which would repeat Error.Path.
	if syntactic, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		err = syntactic.Err
	}
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	r.err = &Error{Path: formatPath(r.frames), Reason: "invalid JSON: " + err.Error()}
	r.hasSyntaxError = true
}

// readToken moves to the next token. It returns its first byte, or 0 at a syntax error.
func (r *Reader) readToken() byte {
	var end int
	if uint(r.replayIndex) < uint(len(r.tokenEnds)) {
		end = r.tokenEnds[r.replayIndex]
		r.replayIndex++
	} else if _, err := r.decoder.ReadToken(); err == nil {
		end = int(r.decoder.InputOffset())
	} else {
		r.reportSyntaxError(err)
		return 0
	}
	data, start := r.data, r.end
	for isSeparator[data[start]] {
		start++
	}
	r.start, r.end = start, end
	return data[start]
}

// pushFrame enters the next value if it starts with the given bracket.
func (r *Reader) pushFrame(bracket byte) bool {
	if firstByte := r.readToken(); firstByte != bracket {
		r.skipMismatch(getKind(bracket).String(), firstByte)
		return false
	}
	r.frames = append(r.frames, frame{})
	r.top = &r.frames[len(r.frames)-1]
	r.top.outerClaimCount = len(r.claims)
	return true
}

// popFrame leaves an object or array that has been read to its end.
func (r *Reader) popFrame() {
	if r.frames = r.frames[:len(r.frames)-1]; len(r.frames) > 0 {
		r.top = &r.frames[len(r.frames)-1]
	}
}

// hasNextElement reports whether f has another token before its closing bracket, which
// it reads otherwise. After an error it skips to that bracket.
func (r *Reader) hasNextElement(f *frame) bool {
	for !f.isClosed && !r.hasSyntaxError {
		if firstByte := r.peekByte(); firstByte == '}' || firstByte == ']' {
			f.isClosed = true
			r.readToken()
			break
		}
		if r.err == nil {
			return true
		}
		r.ReadValue()
	}
	return false
}

func formatPath(frames []frame) string {
	var path []byte
	for _, f := range frames {
		switch {
		case f.isClosed:
		case f.itemCount > 0:
			path = appendItemPath(path, f.itemCount-1)
		case f.memberName != nil:
			path = appendMemberPath(path, string(f.memberName))
		}
	}
	return string(path)
}
