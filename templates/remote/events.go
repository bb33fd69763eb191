package remote

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net/http"
	"slices"
	"time"

	"github.com/acpgen/acpgen/generated/acp"
)

const (
	dataField    = "data:"
	eventComment = ":\n\n"
)

func appendEvent(dst, line []byte) []byte {
	return append(append(append(dst, dataField+" "...), line...), "\n\n"...)
}

// eventWriter writes an event stream to an HTTP response. Its deadlines have no effect
// if a middleware's ResponseWriter does not support them.
type eventWriter struct {
	w       http.ResponseWriter
	control *http.ResponseController
}

func (e *eventWriter) writeHeaders() {
	e.w.Header().Set("Content-Type", eventsType)
	e.w.Header().Set("Cache-Control", "no-cache, no-transform")
	e.w.Header().Set("X-Accel-Buffering", "no") // disables nginx's buffering
	_ = e.control.SetWriteDeadline(time.Time{})
}

func (e *eventWriter) writeEvents(state *connState, events []byte, stallTimeout time.Duration) error {
	defer e.control.SetWriteDeadline(time.Time{}) //nolint:errcheck // see eventWriter
	for chunk := range slices.Chunk(events, chunkSize) {
		_ = e.control.SetWriteDeadline(time.Now().Add(stallTimeout))
		if err := state.getError(); err != nil { // checked second: the new deadline can overwrite that of interruptWrite
			return err
		}
		if _, err := e.w.Write(chunk); err != nil {
			return err
		}
	}
	return e.control.Flush()
}

// interruptWrite makes a blocked write fail within one second.
func (e *eventWriter) interruptWrite() { _ = e.control.SetWriteDeadline(time.Now().Add(time.Second)) }

// eventReader reads server-sent events whose lines end in LF or CRLF.
type eventReader struct {
	in    *bufio.Reader
	limit int
}

func newEventReader(r io.Reader, limit int) *eventReader {
	return &eventReader{bufio.NewReaderSize(r, chunkSize), limit}
}

// readEvent appends the data of the next event to dst, as a line. It returns [io.EOF]
// only between events.
func (r *eventReader) readEvent(dst []byte) ([]byte, error) {
	for start := len(dst); ; {
		part, err := r.in.ReadSlice('\n')
		if err == nil && len(bytes.TrimRight(part, "\r\n")) == 0 {
			if data := joinLines(dst[start:]); len(data) > 0 {
				return append(append(dst[:start], data...), '\n'), nil
			}
			dst = dst[:start]
			continue
		}
		part, isData := bytes.CutPrefix(bytes.TrimPrefix(part, []byte("\uFEFF")), []byte(dataField))
		if len(dst) == start {
			part = bytes.TrimPrefix(part, []byte(" "))
		} else if isData {
			dst = append(dst, ' ')
		}
		for ; ; part, err = r.in.ReadSlice('\n') {
			if isData {
				dst = append(dst, bytes.TrimRight(part, "\r\n")...)
			}
			if len(dst)-start > r.limit {
				return dst[:start], acp.NewMessageSizeError(r.limit)
			}
			if !errors.Is(err, bufio.ErrBufferFull) {
				break
			}
		}
		if errors.Is(err, io.EOF) && len(dst) > start {
			err = io.ErrUnexpectedEOF
		}
		if err != nil {
			return dst[:start], err
		}
	}
}

// hasBufferedEvent reports whether readEvent can return without blocking.
func (r *eventReader) hasBufferedEvent() bool {
	buffered, _ := r.in.Peek(r.in.Buffered())
	line, rest, _ := bytes.Cut(buffered, []byte("\n"))
	return bytes.HasPrefix(line, []byte(dataField+" {")) && bytes.HasPrefix(rest, []byte("\n"))
}
