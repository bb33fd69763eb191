package sessions

import (
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/acpgen/acpgen/generated/acpv2"
)

const (
	journalExtension = ".jsonl"
	infoExtension    = ".info"
	privateFileMode  = 0o600
	// lockRetryInterval is the polling interval for the lock of a journal. A blocking
	// flock cannot be cancelled, so each timeout would leak a thread.
	lockRetryInterval = 20 * time.Millisecond
)

// validSessionID prevents a client-supplied id from naming a file outside the directory.
var validSessionID = regexp.MustCompile(`^[A-Za-z0-9_-]{1,128}$`)

// FileBackend is a [Backend] that stores each session as an append-only JSON Lines
// file, ID.jsonl, which only its owner can read. Several processes can share the
// directory.
//
// The file's modification time is [Info.UpdatedAt]. If the rest of the [Info] has
// changed since the header was written, the file ID.info has the current one.
type FileBackend struct {
	directory string
	index     activityIndex
}

// NewFileBackend returns a backend for directory. If that does not exist, it is
// created with access for its owner only.
func NewFileBackend(directory string) (*FileBackend, error) {
	if directory == "" {
		return nil, errors.New("the session directory is an empty string")
	}
	absolute, err := filepath.Abs(directory)
	if err == nil {
		err = os.MkdirAll(absolute, 0o700)
	}
	if err != nil {
		return nil, fmt.Errorf("create the session directory: %w", err)
	}
	return &FileBackend{directory: absolute}, nil
}

func (b *FileBackend) getJournalPath(id acpv2.SessionID) (string, error) {
	if !validSessionID.MatchString(string(id)) {
		return "", fmt.Errorf("%w: the id %.80q does not match %s", ErrNotFound, id, validSessionID)
	}
	return filepath.Join(b.directory, string(id)+journalExtension), nil
}

func getInfoPath(journalPath string) string {
	return strings.TrimSuffix(journalPath, journalExtension) + infoExtension
}

func convertNotExist(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return ErrNotFound
	}
	return err
}

// Create implements [Backend].
func (b *FileBackend) Create(_ context.Context, info Info) (Journal, error) {
	path, err := b.getJournalPath(info.ID)
	if err != nil {
		return nil, err
	}
	header, err := encodeHeader(info)
	if err != nil {
		return nil, err
	}
	file, err := openLockedFile(path, os.O_CREATE|os.O_EXCL)
	if err != nil {
		return nil, err
	}
	journal := &fileJournal{file: file, path: path, info: info}
	journal.info.UpdatedAt = time.Time{} // not stored yet
	if err := journal.writeLines(header, info); err != nil {
		return nil, errors.Join(err, journal.Delete())
	}
	return journal, nil
}

// Open implements [Backend].
func (b *FileBackend) Open(ctx context.Context, id acpv2.SessionID) (Journal, error) {
	path, err := b.getJournalPath(id)
	if err != nil {
		return nil, err
	}
	file, err := openLockedFile(path, 0)
	for ; errors.Is(err, ErrLocked); file, err = openLockedFile(path, 0) {
		select {
		case <-time.After(lockRetryInterval):
		case <-ctx.Done():
			return nil, fmt.Errorf("%w: %w", ErrLocked, ctx.Err())
		}
	}
	if err != nil {
		return nil, convertNotExist(err)
	}
	journal := &fileJournal{file: file, path: path}
	// The previous holder of the lock may have deleted the file after it was opened.
	if _, err = os.Stat(path); err == nil {
		journal.size, journal.hasPartialLine, err = findLastLineEnd(file)
	}
	if err != nil {
		return nil, errors.Join(convertNotExist(err), file.Close())
	}
	journal.info, _ = readStoredInfo(path, id) // a corrupt journal must open, to be deleted
	return journal, nil
}

// ReadInfo implements [Backend].
func (b *FileBackend) ReadInfo(_ context.Context, id acpv2.SessionID) (Info, error) {
	path, err := b.getJournalPath(id)
	if err != nil {
		return Info{}, err
	}
	status, err := os.Stat(path)
	if err != nil {
		return Info{}, convertNotExist(err)
	}
	info, err := readStoredInfo(path, id)
	info.UpdatedAt = status.ModTime().Truncate(time.Microsecond)
	return info, err
}

// readStoredInfo reads the info file, or the header if that file is missing or invalid.
func readStoredInfo(journalPath string, id acpv2.SessionID) (Info, error) {
	var info Info
	if data, err := os.ReadFile(getInfoPath(journalPath)); err == nil && json.Unmarshal(data, &info) == nil && info.ID == id {
		return info, nil
	}
	file, err := os.Open(journalPath)
	if err != nil {
		return Info{}, convertNotExist(err)
	}
	defer file.Close()
	return newJournalReader(file, journalPath, headerBufferSize).readHeader(id)
}

// ReadRecords implements [Backend]. It ignores a last line that has no newline. The
// error for any other corruption names the file and the line.
func (b *FileBackend) ReadRecords(ctx context.Context, id acpv2.SessionID, visit func(record []byte) error) error {
	path, err := b.getJournalPath(id)
	if err != nil {
		return err
	}
	file, err := os.Open(path)
	if err != nil {
		return convertNotExist(err)
	}
	defer file.Close()
	reader := newJournalReader(file, path, recordBufferSize)
	if _, err := reader.readHeader(id); err != nil {
		// The info file is written after the header, so its presence shows a truncation.
		if _, infoErr := os.Stat(getInfoPath(path)); infoErr == nil && errors.Is(err, ErrNotFound) {
			return fmt.Errorf("%s:1: the journal has no header", path)
		}
		return err
	}
	return reader.readRecords(ctx, visit)
}

// List implements [Backend]. It logs and omits a session whose info is unreadable.
func (b *FileBackend) List(ctx context.Context, query Query) ([]Info, error) {
	return b.index.listPage(ctx, query, b.scanPositions, func(id acpv2.SessionID) (Info, bool) {
		info, err := readStoredInfo(filepath.Join(b.directory, string(id)+journalExtension), id)
		if err != nil && !errors.Is(err, ErrNotFound) {
			slog.WarnContext(ctx, "sessions: an unreadable session is omitted from the list", "error", err)
		}
		return info, err == nil
	})
}

func (b *FileBackend) scanPositions() ([]Position, error) {
	directory, err := os.Open(b.directory)
	if err != nil {
		return nil, err
	}
	defer directory.Close()
	files, err := directory.Readdir(-1)
	positions := make([]Position, 0, len(files))
	for _, file := range files {
		if id, ok := strings.CutSuffix(file.Name(), journalExtension); ok && file.Mode().IsRegular() && validSessionID.MatchString(id) {
			positions = append(positions, Position{UpdatedAt: file.ModTime().Truncate(time.Microsecond), ID: acpv2.SessionID(id)})
		}
	}
	return positions, err
}
