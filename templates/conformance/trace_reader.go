package conformance

import (
	"bufio"
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/acpgen/acpgen/templates/acp"
)

// MaxTraceLineSize is the limit on one line of a trace, in bytes.
const MaxTraceLineSize = 2 * acp.DefaultMaxMessageSize

// traceRecord is one line of a trace.
type traceRecord struct {
	Time       time.Time      `json:"time"`
	Connection string         `json:"connection"`
	Side       acp.Side       `json:"side"`
	Direction  string         `json:"direction"`
	Message    jsontext.Value `json:"message"`
	Text       *string        `json:"text"`

	lineNumber int
	// envelope is the parsed Message, and isMessage is true if it is valid JSON-RPC.
	envelope  acp.Message
	isMessage bool
}

func (r *traceRecord) isOutgoing() bool { return r.Direction == "out" }

// traceReader parses the lines of a trace, and can look ahead by a bounded amount.
type traceReader struct {
	scanner                 *bufio.Scanner
	lineNumber, recordCount int
	// isUnterminated is true if the latest line has no newline.
	isUnterminated bool
	// truncatedLine is the number of a last line that ends inside its JSON, or 0.
	truncatedLine int
	queue         []*traceRecord
	queuedBytes   int
	err           error // io.EOF after the last line
}

func newTraceReader(r io.Reader) *traceReader {
	reader := &traceReader{scanner: bufio.NewScanner(r)}
	reader.scanner.Buffer(nil, MaxTraceLineSize)
	reader.scanner.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		advance, line, err := bufio.ScanLines(data, atEOF)
		reader.isUnterminated = advance > 0 && data[advance-1] != '\n'
		return advance, line, err
	})
	return reader
}

// readRecord returns the next record, or nil if r.err has ended the trace.
func (r *traceReader) readRecord() *traceRecord {
	record := r.peekRecord(0)
	if record != nil {
		r.queue[0], r.queue, r.queuedBytes = nil, r.queue[1:], r.queuedBytes-len(record.Message)
	}
	return record
}

// peekRecord returns an unread record, or nil past the end or the limit of the lookahead.
func (r *traceReader) peekRecord(index int) *traceRecord {
	const maxQueueLength, maxQueuedBytes = 1000, 16 << 20
	for index >= len(r.queue) {
		if r.err != nil || len(r.queue) >= maxQueueLength || r.queuedBytes >= maxQueuedBytes {
			return nil
		}
		r.err = r.scanLine()
	}
	return r.queue[index]
}

func (r *traceReader) scanLine() error {
	if !r.scanner.Scan() {
		switch err := r.scanner.Err(); {
		case errors.Is(err, bufio.ErrTooLong):
			return fmt.Errorf("line %d: the line exceeds the limit of %d MiB", r.lineNumber+1, MaxTraceLineSize>>20)
		case err != nil:
			return err
		case r.recordCount == 0:
			return errors.New("not a trace: the file has no complete record")
		}
		return io.EOF
	}
	r.lineNumber++
	line := bytes.TrimSpace(bytes.TrimPrefix(r.scanner.Bytes(), []byte("\uFEFF")))
	if len(line) == 0 {
		return nil
	}
	record, err := parseTraceRecord(line)
	switch {
	case err == nil:
		record.lineNumber = r.lineNumber
		r.recordCount++
		r.queue, r.queuedBytes = append(r.queue, record), r.queuedBytes+len(record.Message)
	case r.isUnterminated && r.recordCount > 0 && errors.Is(err, io.ErrUnexpectedEOF):
		r.truncatedLine = r.lineNumber
	case r.recordCount == 0:
		return fmt.Errorf("not a trace: line %d: %w", r.lineNumber, err)
	default:
		return fmt.Errorf("line %d: %w", r.lineNumber, err)
	}
	return nil
}

func parseTraceRecord(line []byte) (*traceRecord, error) {
	record := &traceRecord{}
	err := json.Unmarshal(line, record, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	syntaxErr, isSyntaxErr := errors.AsType[*jsontext.SyntacticError](err)
	typeErr, isTypeErr := errors.AsType[*json.SemanticError](err)
	switch {
	case line[0] != '{':
		return nil, errors.New("expected a JSON object in UTF-8")
	case isSyntaxErr:
		return nil, fmt.Errorf("invalid JSON at byte %d: %w", syntaxErr.ByteOffset+1, syntaxErr.Err)
	case isTypeErr && typeErr.JSONPointer == "/time":
		return nil, errors.New(`expected the member "time" to be an RFC 3339 time, such as "2026-12-01T09:30:00Z"`)
	case isTypeErr:
		return nil, fmt.Errorf("the member %q has an invalid value", typeErr.JSONPointer.LastToken())
	case err != nil:
		return nil, err
	case record.Direction != "in" && record.Direction != "out":
		return nil, errors.New(`expected the member "direction" to be "in" or "out"`)
	case record.Side != "" && record.Side != acp.SideAgent && record.Side != acp.SideClient && record.Side != acp.SideProxy:
		return nil, errors.New(`expected the member "side" to be "agent", "client" or "proxy"`)
	case record.Message == nil && record.Text == nil:
		return nil, errors.New(`expected the member "message" or "text"`)
	case record.Message == nil:
		record.Message = jsontext.Value(*record.Text)
	}
	record.envelope, err = acp.ParseMessage(record.Message)
	record.isMessage = err == nil
	return record, nil
}
