package acp

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"sync"
	"time"

	"github.com/acpgen/acpgen/templates/acpcodec"
)

// Trace returns t with every message also written to w, as a line such as
//
//	{"time":"2026-12-01T09:30:00.123456Z","connection":"5f0c29d1e7b8a346","side":"client","direction":"in","message":{...}}
//
// The connection is a random id, which separates the connections that share a file.
// The side is the [Side] that recorded the line, and is absent until an initialize
// request identifies it. The direction is "in" or "out", relative to that side. A
// line that is not JSON is recorded as a string under "text".
//
// Credentials are replaced as by [RedactSecrets]. Prompts and file contents are not.
func Trace(t Transport, w io.Writer) Transport { return newTracer(t, w) }

// TraceWithSecrets is [Trace] without redaction.
func TraceWithSecrets(t Transport, w io.Writer) Transport {
	traced := newTracer(t, w)
	traced.keepSecrets = true
	return traced
}

// traceToFile is [Trace] to a file that only its owner can read. It appends to
// the file, and closes it with the transport.
func traceToFile(t Transport, opts *Options, side Side) (Transport, error) {
	const ownerOnly = 0o600
	file, err := os.OpenFile(opts.TraceFile, os.O_WRONLY|os.O_CREATE|os.O_APPEND, ownerOnly)
	if err != nil {
		return nil, fmt.Errorf("open the trace file: %w", err)
	}
	info, err := file.Stat()
	if err == nil && info.Mode().IsRegular() {
		err = os.Chmod(opts.TraceFile, ownerOnly)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("restrict the permissions of the trace file: %w", err), file.Close())
	}
	traced := newTracer(t, file)
	traced.side, traced.keepSecrets, traced.closeOutput = side, opts.TraceSecrets, sync.OnceValue(file.Close)
	return traced, nil
}

type tracer struct {
	TransportWrapper
	connectionID string
	keepSecrets  bool
	closeOutput  func() error // optional

	mu     sync.Mutex
	output io.Writer
	side   Side // empty until it is known
}

func newTracer(t Transport, output io.Writer) *tracer {
	return &tracer{TransportWrapper: TransportWrapper{t}, connectionID: fmt.Sprintf("%016x", rand.Uint64()), output: output}
}

const (
	directionIn  = "in"
	directionOut = "out"
)

func (t *tracer) Read() ([]byte, error) {
	message, err := t.Transport.Read()
	if err == nil {
		t.writeRecord(directionIn, message)
	}
	return message, err
}

func (t *tracer) Write(lines []byte) error {
	for line := range bytes.Lines(lines) {
		t.writeRecord(directionOut, bytes.TrimSpace(line))
	}
	return t.Transport.Write(lines)
}

func (t *tracer) Close() error {
	err := t.Transport.Close()
	if t.closeOutput != nil {
		return errors.Join(err, t.closeOutput())
	}
	return err
}

func (t *tracer) writeRecord(direction string, message []byte) {
	recorded, isJSON := redactLine(message)
	if t.keepSecrets {
		recorded = message
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.side == "" {
		t.side = inferSide(direction, message)
	}
	record := fmt.Appendf(nil, `{"time":%q,"connection":%q,`, time.Now().UTC().Format(time.RFC3339Nano), t.connectionID)
	if t.side != "" {
		record = fmt.Appendf(record, `"side":%q,`, t.side)
	}
	if record = fmt.Appendf(record, `"direction":%q,`, direction); isJSON {
		record = append(append(record, `"message":`...), recorded...)
		replaceLineBreaks(record)
	} else {
		record = acpcodec.AppendString(append(record, `"text":`...), string(recorded))
	}
	_, _ = t.output.Write(append(record, lineEnd...)) // a full disk must not end the connection
}

// inferSide returns the recording side if message is an initialize request, and
// otherwise the empty string.
func inferSide(direction string, message []byte) Side {
	m, _ := ParseMessage(message) // a malformed message has no method
	switch isProxy := m.Method == "proxy/"+methodInitialize; {
	case m.Method != methodInitialize && !isProxy:
		return ""
	case direction == directionOut:
		return SideClient
	case isProxy:
		return SideProxy
	}
	return SideAgent
}
