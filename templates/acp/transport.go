package acp

import (
	"bytes"
	"errors"
)

// Transport carries messages to and from one peer. One goroutine reads and one
// writes at a time; any may close.
//
// A transport may also implement the methods that [CloseWrite] and [SetReadLimit] call.
type Transport interface {
	// Read returns the next message, without its newline. The bytes are valid
	// until the next Read. When the peer has finished, the error matches
	// [io.EOF].
	Read() ([]byte, error)
	// Write sends one or more messages, each ended by a newline. It does not
	// retain lines.
	Write(lines []byte) error
	// Close releases the transport, and ends a blocked Read or Write.
	Close() error
}

// CloseWrite signals EOF to the peer, while reading continues. It returns
// [errors.ErrUnsupported] if t has no such method.
func CloseWrite(t Transport) error {
	if halfCloser, ok := t.(interface{ CloseWrite() error }); ok {
		return halfCloser.CloseWrite()
	}
	return errors.ErrUnsupported
}

// SetReadLimit makes t fail with a [*LimitError] on a message of more than size
// bytes, if t has such a method. Call it before the first Read.
func SetReadLimit(t Transport, size int) {
	if limiter, ok := t.(interface{ SetReadLimit(size int) }); ok {
		limiter.SetReadLimit(size)
	}
}

// nonblockingWriter is a byte stream that can write without blocking. The bytes that it
// does not write are passed to Write, which also reports any error.
type nonblockingWriter interface {
	tryWrite(lines []byte) (writtenCount int)
}

func tryWrite(t Transport, lines []byte) int {
	if nonblockingWrite, ok := t.(nonblockingWriter); ok {
		return nonblockingWrite.tryWrite(lines)
	}
	return 0
}

// TransportWrapper forwards all methods of a transport, the optional ones included.
// A transport that decorates another embeds it.
type TransportWrapper struct{ Transport }

// CloseWrite calls [CloseWrite] on the wrapped transport.
func (w TransportWrapper) CloseWrite() error { return CloseWrite(w.Transport) }

// SetReadLimit calls [SetReadLimit] on the wrapped transport.
func (w TransportWrapper) SetReadLimit(size int) { SetReadLimit(w.Transport, size) }

// Unread returns a transport that reads messages first, and then reads from t.
func Unread(t Transport, messages ...[]byte) Transport {
	r := &unreadTransport{TransportWrapper: TransportWrapper{t}}
	for _, message := range messages {
		r.messages = append(r.messages, bytes.Clone(message))
	}
	return r
}

type unreadTransport struct {
	TransportWrapper
	messages [][]byte
}

func (r *unreadTransport) Read() ([]byte, error) {
	if len(r.messages) == 0 {
		return r.Transport.Read()
	}
	message := r.messages[0]
	r.messages[0], r.messages = nil, r.messages[1:]
	return message, nil
}

func (r *unreadTransport) tryWrite(lines []byte) int { return tryWrite(r.Transport, lines) }
