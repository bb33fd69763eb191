package acp

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"sync"
)

// NewStream returns a transport that reads lines from r and writes them to w.
// Closing it closes r and w, if they implement [io.Closer].
func NewStream(r io.Reader, w io.Writer) Transport { return newStream(r, w) }

// Pipe returns the two ends of a connection in memory.
func Pipe() (Transport, Transport) {
	r1, w1 := io.Pipe()
	r2, w2 := io.Pipe()
	return NewStream(r1, w2), NewStream(r2, w1)
}

// streamBufferSize is the capacity of a pipe on most systems.
const streamBufferSize = 64 << 10

type stream struct {
	in       *bufio.Reader
	longLine []byte // a reusable buffer for lines that exceed the buffer of in
	limit    int
	err      error // the error that ended reading

	out              io.Writer
	nonblockingWrite func([]byte) int // nil unless out is non-blocking
	closeReader      func() error
	closeWriter      func() error
}

func newStream(r io.Reader, w io.Writer) *stream {
	return &stream{
		in: bufio.NewReaderSize(r, streamBufferSize), limit: DefaultMaxMessageSize,
		out: w, closeReader: newCloseFunc(r), closeWriter: newCloseFunc(w),
	}
}

func newCloseFunc(endpoint any) func() error {
	if closer, ok := endpoint.(io.Closer); ok {
		return sync.OnceValue(closer.Close)
	}
	return func() error { return nil }
}

var byteOrderMark = []byte("\uFEFF")

// Read skips blank lines, and accepts CRLF, a byte order mark, terminal escape
// sequences before a message, and a last line with no newline.
func (s *stream) Read() ([]byte, error) {
	for s.err == nil {
		var line []byte
		line, s.err = s.readLine()
		if s.err != nil && !errors.Is(s.err, io.EOF) {
			break
		}
		line = trimEscapeSequences(bytes.TrimSpace(bytes.TrimPrefix(line, byteOrderMark)))
		if len(line) > s.limit {
			s.err = NewMessageSizeError(s.limit)
		} else if len(line) > 0 {
			return line, nil
		}
	}
	return nil, s.err
}

func (s *stream) readLine() ([]byte, error) {
	line := s.longLine[:0]
	for len(bytes.TrimSuffix(line, []byte("\r"))) <= s.limit {
		part, err := s.in.ReadSlice('\n')
		isComplete := !errors.Is(err, bufio.ErrBufferFull)
		if isComplete && len(line) == 0 {
			return part, err
		}
		if size := len(line) + len(part); size > cap(line) {
			// The factor bounds the discarded buffers to a third of the last one, whose
			// unused pages the system does not commit.
			const growthFactor, maxReusedSize = 4, 1 << 20
			if line = append(make([]byte, 0, max(size, growthFactor*cap(line))), line...); cap(line) <= maxReusedSize {
				s.longLine = line
			}
		}
		if line = append(line, part...); isComplete {
			return line, err
		}
	}
	return nil, NewMessageSizeError(s.limit)
}

func (s *stream) SetReadLimit(size int) { s.limit = size }

func (s *stream) Write(lines []byte) error {
	_, err := s.out.Write(lines)
	return err
}

func (s *stream) tryWrite(lines []byte) int {
	if s.nonblockingWrite == nil {
		return 0
	}
	return s.nonblockingWrite(lines)
}

// CloseWrite shuts down only the write side of a socket, which is also the reader.
func (s *stream) CloseWrite() error {
	if socket, ok := s.out.(interface{ CloseWrite() error }); ok {
		return socket.CloseWrite()
	}
	return s.closeWriter()
}

// Close returns only the writer's error, which can mean lost messages.
func (s *stream) Close() error {
	err := s.closeWriter()
	_ = s.closeReader()
	return err
}
