package acp

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func readAllLines(t Transport) (lines []string, err error) {
	for {
		line, err := t.Read()
		if err != nil {
			return lines, err
		}
		lines = append(lines, string(line))
	}
}

// FuzzStream compares the stream reader with strings.Lines.
func FuzzStream(f *testing.F) {
	f.Add("{}\n", uint16(1), uint32(2))
	f.Add("\uFEFF{}\r\n\n \t\n[1]", uint16(3), uint32(100))
	f.Add("\x1b[0m{}\n\a\n", uint16(2), uint32(100))
	f.Add("abc\n", uint16(1), uint32(2))
	f.Add("xxxx", uint16(streamBufferSize/4), uint32(streamBufferSize))
	f.Add("xxxx", uint16(50_000), uint32(199_999))
	f.Fuzz(func(t *testing.T, text string, repeatCount uint16, limit uint32) {
		if len(text)*int(repeatCount) > 1<<20 {
			t.Skip()
		}
		text, limit = strings.Repeat(text, int(repeatCount)), limit%(1<<20)
		s := newStream(iotest.HalfReader(strings.NewReader(text)), io.Discard)
		s.SetReadLimit(int(limit))
		actual, err := readAllLines(s)
		_, isLimitError := errors.AsType[*LimitError](err)
		if !isLimitError && !errors.Is(err, io.EOF) {
			t.Fatal(err)
		}
		for line := range strings.Lines(text) {
			expected := string(trimEscapeSequences([]byte(strings.TrimSpace(strings.TrimPrefix(line, "\uFEFF")))))
			// Padding may count towards the limit, but a line ending may not.
			if isLimitError && len(actual) == 0 && len(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")) > int(limit) {
				return
			}
			if expected == "" {
				continue
			}
			if len(actual) == 0 || actual[0] != expected || len(expected) > int(limit) {
				t.Fatalf("expected the line %.80q, got %.80q and %v", expected, actual, err)
			}
			actual = actual[1:]
		}
		if len(actual) > 0 || isLimitError {
			t.Fatalf("got %.80q and %v after the last line", actual, err)
		}
	})
}

type endlessReader struct{ byteCount int }

func (e *endlessReader) Read(data []byte) (int, error) {
	e.byteCount += len(data)
	return copy(data, bytes.Repeat([]byte("x"), len(data))), nil
}

func TestUnterminatedLineFailsAtLimit(t *testing.T) {
	const limit = 1 << 20
	source := new(endlessReader)
	transport := Trace(Unread(NewStream(source, io.Discard), []byte("first")), io.Discard)
	SetReadLimit(transport, limit)
	lines, err := readAllLines(transport)
	if _, isLimitError := errors.AsType[*LimitError](err); !isLimitError || !slices.Equal(lines, []string{"first"}) || source.byteCount > limit+streamBufferSize {
		t.Errorf("got %q and %v after reading %d bytes", lines, err, source.byteCount)
	}
}

func TestCloseWriteLeavesReadSideOpen(t *testing.T) {
	local, remote := Pipe()
	defer local.Close()
	if err := CloseWrite(Unread(local)); err != nil {
		t.Fatal(err)
	}
	if _, err := remote.Read(); !errors.Is(err, io.EOF) {
		t.Errorf("Read of the remote end returned %v, expected io.EOF", err)
	}
	go func() { _ = remote.Write([]byte("still open\n")) }()
	if line, err := local.Read(); string(line) != "still open" {
		t.Errorf("Read after CloseWrite returned %q and %v, expected the written line", line, err)
	}
	if err := CloseWrite(failedTransport{}); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("CloseWrite returned %v, expected errors.ErrUnsupported", err)
	}
}
