package sessions

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"encoding/hex"
	"encoding/json/v2"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/acpgen/acpgen/generated/acpv2"
)

const (
	journalFormat  = "acpgen-session"
	journalVersion = 1

	// A record's line is checksumPrefix, 8 hexadecimal digits, recordPrefix, the
	// record and a closing brace. The fixed layout avoids parsing the record twice.
	checksumPrefix = `{"crc32":"`
	recordPrefix   = `","record":`
	recordOffset   = len(checksumPrefix) + 2*crc32.Size + len(recordPrefix)

	headerBufferSize = 1 << 10
	recordBufferSize = 64 << 10
)

// journalHeader is the first line of a journal.
type journalHeader struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	Session Info   `json:"session"`
}

func encodeHeader(info Info) ([]byte, error) {
	line, err := json.Marshal(journalHeader{Format: journalFormat, Version: journalVersion, Session: info}, jsonOptions)
	return append(line, '\n'), err
}

func appendLinePrefix(line, record []byte) []byte {
	var checksum [crc32.Size]byte
	binary.BigEndian.PutUint32(checksum[:], crc32.ChecksumIEEE(record))
	return append(hex.AppendEncode(append(line, checksumPrefix...), checksum[:]), recordPrefix...)
}

func appendRecordLine(lines, record []byte) []byte {
	return append(append(appendLinePrefix(lines, record), record...), "}\n"...)
}

func parseRecordLine(line []byte) ([]byte, error) {
	if len(line) <= recordOffset || !bytes.HasPrefix(line, []byte(checksumPrefix)) || line[len(line)-1] != '}' {
		return nil, errors.New("the line is not a journal record")
	}
	record := line[recordOffset : len(line)-1]
	if !bytes.HasPrefix(line, appendLinePrefix(make([]byte, 0, recordOffset), record)) {
		return nil, errors.New("the record does not match its crc32")
	}
	return record, nil
}

// journalReader parses the lines of a journal.
type journalReader struct {
	input      *bufio.Reader
	path       string
	lineNumber int
}

func newJournalReader(input io.Reader, path string, bufferSize int) *journalReader {
	return &journalReader{input: bufio.NewReaderSize(input, bufferSize), path: path}
}

// readLine returns the next line without its line ending, valid until the next call.
// A last line with no newline is an interrupted write, and returns [io.EOF].
func (r *journalReader) readLine() ([]byte, error) {
	r.lineNumber++
	line, err := r.input.ReadSlice('\n')
	if errors.Is(err, bufio.ErrBufferFull) {
		line = bytes.Clone(line)
		var rest []byte
		rest, err = r.input.ReadBytes('\n')
		line = append(line, rest...)
	}
	return bytes.TrimRight(line, "\r\n"), err
}

func (r *journalReader) addLocation(err error) error {
	return fmt.Errorf("%s:%d: %w", r.path, r.lineNumber, err)
}

func (r *journalReader) readHeader(id acpv2.SessionID) (Info, error) {
	line, err := r.readLine()
	if errors.Is(err, io.EOF) && len(line) == 0 { // Create has not written the header yet
		return Info{}, ErrNotFound
	}
	var header journalHeader
	if err == nil {
		err = json.Unmarshal(line, &header, jsonOptions)
	}
	switch {
	case header.Format == journalFormat && header.Version > journalVersion:
		err = fmt.Errorf("the journal has version %d, and this program supports version %d", header.Version, journalVersion)
	case err != nil:
		err = fmt.Errorf("invalid journal header: %w", err)
	case header.Format != journalFormat || header.Version != journalVersion:
		err = fmt.Errorf("the header has format %.80q and version %d, expected %q and %d", header.Format, header.Version, journalFormat, journalVersion)
	case header.Session.ID != id:
		err = fmt.Errorf("the header has the session id %.80q, expected %q", header.Session.ID, id)
	default:
		return header.Session, nil
	}
	return Info{}, r.addLocation(err)
}

func (r *journalReader) readRecords(ctx context.Context, visit func(record []byte) error) error {
	for ctx.Err() == nil {
		line, err := r.readLine()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			line, err = parseRecordLine(line)
		}
		if err == nil {
			err = visit(line)
		}
		if err != nil {
			return r.addLocation(err)
		}
	}
	return ctx.Err()
}
