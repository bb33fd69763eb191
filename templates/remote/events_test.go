package remote

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func readEvents(r io.Reader, limit int) (lines []byte, err error) {
	for events := newEventReader(r, limit); err == nil; {
		lines, err = events.readEvent(lines)
	}
	return lines, err
}

func TestEventReaderParsesStream(t *testing.T) {
	longText := strings.Repeat("x", chunkSize-len("data: \r"))
	for _, c := range []struct {
		stream, expected string
		err              error
	}{
		{"\uFEFFdata: 1\n\n:\n\nid: 2\nevent: e\ndata:2\r\n\r\n", "1\n2\n", io.EOF},
		{"data: [1,\ndata: 2]\n\ndata:\n\n", "[1,  2]\n", io.EOF},
		{":" + longText + longText + "\ndata: " + longText + "\r\n\r\n", longText + "\n", io.EOF},
		{"data: 1\n\ndata: 2\n", "1\n", io.ErrUnexpectedEOF},
	} {
		if got, err := readEvents(strings.NewReader(c.stream), chunkSize); string(got) != c.expected || !errors.Is(err, c.err) {
			t.Errorf("%.60q: got %.60q, %v", c.stream, got, err)
		}
	}
}

func FuzzEvents(f *testing.F) {
	f.Add("data: {}\n\n: c\r\ndata: a\rb\ndata: c\n\n")
	f.Fuzz(func(t *testing.T, stream string) {
		const limit = 32
		lines, _ := readEvents(strings.NewReader(stream), limit)
		if bytewiseLines, _ := readEvents(iotest.OneByteReader(strings.NewReader(stream)), limit); !bytes.Equal(bytewiseLines, lines) {
			t.Errorf("%q depends on the reads: %q", lines, bytewiseLines)
		}
		for line := range bytes.Lines(lines) {
			if len(line) == 1 || len(line) > limit+1 || bytes.Contains(line, []byte("\r")) {
				t.Errorf("%q is not a line within the limit", line)
			}
		}
	})
}
