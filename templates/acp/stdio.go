package acp

import (
	"fmt"
	"sync"
)

// Stdio returns the transport of an agent that its client started: the standard
// input and output of this process.
//
// Until it is closed, all other standard output of this process and its children is
// redirected to standard error, and their standard input is empty. Call it once, before
// anything prints.
func Stdio() Transport {
	s, restore, err := redirectStdio()
	if err != nil {
		return failedTransport{fmt.Errorf("redirect stdio: %w", err)}
	}
	return &stdio{stream: s, restore: sync.OnceValue(restore)}
}

// stdio does not support CloseWrite, because Close restores standard output.
type stdio struct {
	stream  *stream
	restore func() error
}

func (s *stdio) Read() ([]byte, error)     { return s.stream.Read() }
func (s *stdio) Write(lines []byte) error  { return s.stream.Write(lines) }
func (s *stdio) Close() error              { return s.restore() }
func (s *stdio) SetReadLimit(size int)     { s.stream.SetReadLimit(size) }
func (s *stdio) tryWrite(lines []byte) int { return s.stream.tryWrite(lines) }

// failedTransport is a transport that could not be opened.
type failedTransport struct{ err error }

func (f failedTransport) Read() ([]byte, error) { return nil, f.err }
func (f failedTransport) Write([]byte) error    { return f.err }
func (f failedTransport) Close() error          { return nil }
