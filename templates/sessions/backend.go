package sessions

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/acpgen/acpgen/generated/acpv2"
)

var (
	// ErrNotFound is wrapped by the error of a [Backend] for an unknown session id.
	ErrNotFound = errors.New("session not found")
	// ErrLocked is wrapped by the error of [Backend.Open] if the journal is still
	// open elsewhere when the context ends.
	ErrLocked = errors.New("session is open in another process")
)

// Backend stores the journals of sessions. Its methods must be safe for concurrent
// use. Package sessionstest checks an implementation against this contract.
type Backend interface {
	// Create stores a session with no records, and opens its journal. It fails if
	// info.ID exists.
	Create(ctx context.Context, info Info) (Journal, error)
	// Open opens a journal for writing. Only one [Journal] of a session is open at a
	// time, across processes: Open waits until the other is closed or ctx ends.
	Open(ctx context.Context, id acpv2.SessionID) (Journal, error)
	// ReadInfo returns the last stored [Info], without reading the records.
	ReadInfo(ctx context.Context, id acpv2.SessionID) (Info, error)
	// ReadRecords calls visit for each record in order, also while the journal is
	// open. A record has exactly the appended bytes, and is valid until visit
	// returns. An error of visit stops the iteration and is returned, wrapped or not.
	ReadRecords(ctx context.Context, id acpv2.SessionID, visit func(record []byte) error) error
	// List returns the sessions that match query, in the order of [Position.Compare].
	List(ctx context.Context, query Query) ([]Info, error)
}

// Journal is exclusive write access to one session. It is used by one goroutine at
// a time, and not after Delete or Close.
type Journal interface {
	// Append adds records, of which there may be none, and replaces the session's
	// info. Each record is a JSON object with no newline. Append may retain a record,
	// but not the records slice. On success the change survives a crash of the
	// process. On failure nothing is changed.
	Append(info Info, records [][]byte) error
	// Delete removes the session and closes the journal.
	Delete() error
	// Close releases the journal for the next [Backend.Open].
	Close() error
}

// Info is the summary of a session that session/list reports.
type Info struct {
	ID acpv2.SessionID `json:"id"`
	// Principal is the remote user that created the session, and empty for a local one.
	Principal             string               `json:"principal,omitzero"`
	Cwd                   acpv2.AbsolutePath   `json:"cwd"`
	AdditionalDirectories []acpv2.AbsolutePath `json:"additionalDirectories,omitempty"`
	Title                 *string              `json:"title,omitzero"`
	// UpdatedAt is the time of the last activity, with microsecond precision. If
	// [Journal.Append] repeats it, a backend may store the current time instead.
	UpdatedAt time.Time `json:"-"`
}

// Query selects one page of sessions.
type Query struct {
	// Principal must equal [Info.Principal], also if it is empty.
	Principal string
	// Cwd, unless it is empty, must equal [Info.Cwd].
	Cwd acpv2.AbsolutePath
	// After, unless it is nil, is the position of the last session of the previous page.
	After *Position
	// Limit is the maximum number of results. It is positive.
	Limit int
}

// Position is the sort key of a session in a list.
type Position struct {
	UpdatedAt time.Time
	ID        acpv2.SessionID
}

// Compare orders positions by descending UpdatedAt, then by ascending ID.
func (p Position) Compare(other Position) int {
	return cmp.Or(other.UpdatedAt.Compare(p.UpdatedAt), cmp.Compare(p.ID, other.ID))
}

// activityIndex caches the order of sessions from the first page of a list to the
// last, so that reading all pages takes linear time and skips no session.
type activityIndex struct {
	mu        sync.Mutex
	positions []Position
	expiry    time.Time
}

const activityIndexLifetime = time.Minute

// listPage implements [Backend.List]. readInfo returns false for a session to omit.
func (x *activityIndex) listPage(ctx context.Context, query Query,
	scanPositions func() ([]Position, error), readInfo func(acpv2.SessionID) (Info, bool),
) ([]Info, error) {
	positions, err := x.getPositions(query.After == nil, scanPositions)
	if err != nil {
		return nil, err
	}
	if query.After != nil {
		index, isPresent := slices.BinarySearchFunc(positions, *query.After, Position.Compare)
		if isPresent {
			index++
		}
		positions = positions[index:]
	}
	var page []Info
	for _, position := range positions {
		if len(page) == query.Limit || ctx.Err() != nil {
			break
		}
		if info, ok := readInfo(position.ID); ok && info.Principal == query.Principal && cmp.Or(query.Cwd, info.Cwd) == info.Cwd {
			info.UpdatedAt = position.UpdatedAt
			page = append(page, info)
		}
	}
	return page, ctx.Err()
}

func (x *activityIndex) getPositions(mustScan bool, scanPositions func() ([]Position, error)) ([]Position, error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if mustScan || time.Now().After(x.expiry) {
		positions, err := scanPositions()
		if err != nil {
			return nil, err
		}
		slices.SortFunc(positions, Position.Compare)
		x.positions, x.expiry = positions, time.Now().Add(activityIndexLifetime)
	}
	return x.positions, nil
}
