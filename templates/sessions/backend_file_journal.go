package sessions

import (
	"bytes"
	"encoding/json/v2"
	"errors"
	"io/fs"
	"os"
	"reflect"
	"sync/atomic"
	"time"

	"github.com/acpgen/acpgen/generated/acpjson"
)

const (
	// syncDelay bounds the data loss of a power failure. A write alone survives a crash of
	// the process, so no turn waits for the disk.
	syncDelay             = time.Second
	maxRetainedBufferSize = 256 << 10
)

// fileJournal is the locked file of a session.
type fileJournal struct {
	file *os.File
	path string
	info Info
	// size is the offset after the last complete line.
	size int64
	// hasPartialLine is true if the file may have bytes after size.
	hasPartialLine bool
	buffer         []byte

	needsSync atomic.Bool           // a background sync is scheduled
	syncErr   atomic.Pointer[error] // the error of a background sync, for the next Append or Close
}

// findLastLineEnd returns the offset after the last newline of file, and whether
// bytes follow it.
func findLastLineEnd(file *os.File) (offset int64, hasPartialLine bool, err error) {
	status, err := file.Stat()
	if err != nil {
		return 0, false, err
	}
	block := make([]byte, recordBufferSize)
	for end := status.Size(); end > 0 && offset == 0; end -= recordBufferSize {
		start := max(end-recordBufferSize, 0)
		if _, err := file.ReadAt(block[:end-start], start); err != nil {
			return 0, false, err
		}
		if index := bytes.LastIndexByte(block[:end-start], '\n'); index >= 0 {
			offset = start + int64(index) + 1
		}
	}
	return offset, offset < status.Size(), nil
}

func (j *fileJournal) Append(info Info, records [][]byte) error {
	if err := j.scheduleSync(); err != nil {
		return err
	}
	lines := j.buffer[:0]
	for _, record := range records {
		lines = appendRecordLine(lines, record)
	}
	if cap(lines) <= maxRetainedBufferSize {
		j.buffer = lines
	}
	return j.writeLines(lines, info)
}

// writeLines appends lines and stores info, or does neither.
func (j *fileJournal) writeLines(lines []byte, info Info) error {
	if err := j.truncatePartialLine(); err != nil {
		return err
	}
	_, err := j.file.WriteAt(lines, j.size)
	if err == nil && !info.UpdatedAt.Equal(j.info.UpdatedAt) {
		err = os.Chtimes(j.path, time.Time{}, info.UpdatedAt)
	}
	if j.info.UpdatedAt = info.UpdatedAt; err == nil && !reflect.DeepEqual(&j.info, &info) {
		err = writeInfoFile(getInfoPath(j.path), info)
	}
	if err != nil {
		j.hasPartialLine = true
		return errors.Join(err, j.truncatePartialLine())
	}
	j.size, j.info = j.size+int64(len(lines)), info
	return nil
}

func (j *fileJournal) truncatePartialLine() error {
	if !j.hasPartialLine {
		return nil
	}
	err := j.file.Truncate(j.size)
	j.hasPartialLine = err != nil
	return err
}

// writeInfoFile replaces the file atomically. The journal's lock excludes other
// writers, so the temporary file has a fixed name.
func writeInfoFile(path string, info Info) error {
	data, err := json.Marshal(info, jsonOptions)
	if err != nil {
		return err
	}
	temporaryPath := path + ".tmp"
	if err = os.WriteFile(temporaryPath, append(data, '\n'), privateFileMode); err == nil {
		err = os.Rename(temporaryPath, path)
	}
	if err != nil {
		_ = os.Remove(temporaryPath) // err is the cause to report
	}
	return err
}

// scheduleSync returns the error of the previous background sync.
func (j *fileJournal) scheduleSync() error {
	if !j.needsSync.Swap(true) {
		time.AfterFunc(syncDelay, func() {
			if err := j.syncFile(); err != nil {
				j.syncErr.Store(&err)
			}
		})
	}
	return acpjson.Deref(j.syncErr.Swap(nil))
}

func (j *fileJournal) syncFile() error {
	if !j.needsSync.Swap(false) {
		return nil
	}
	return j.file.Sync()
}

func (j *fileJournal) Delete() error {
	j.needsSync.Store(false)
	var errs []error
	for _, path := range []string{getInfoPath(j.path) + ".tmp", getInfoPath(j.path), j.path} {
		if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
			errs = append(errs, err)
		}
	}
	return errors.Join(append(errs, j.file.Close())...)
}

func (j *fileJournal) Close() error {
	return errors.Join(j.syncFile(), acpjson.Deref(j.syncErr.Swap(nil)), j.file.Close())
}
