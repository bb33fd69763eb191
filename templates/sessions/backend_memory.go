package sessions

import (
	"context"
	"fmt"
	"sync"

	"github.com/acpgen/acpgen/generated/acpv2"
)

// MemoryBackend is a [Backend] whose sessions last until they are deleted or the
// process exits. The zero value is ready to use.
type MemoryBackend struct {
	index activityIndex

	mu       sync.Mutex
	journals map[acpv2.SessionID]*memoryJournal
}

type memoryJournal struct {
	backend   *MemoryBackend
	writeLock contextMutex
	// info and records are guarded by backend.mu.
	info    Info
	records [][]byte
}

// Create implements [Backend].
func (b *MemoryBackend) Create(ctx context.Context, info Info) (Journal, error) {
	journal := &memoryJournal{backend: b, writeLock: newContextMutex(), info: info}
	if err := journal.writeLock.acquireLock(ctx); err != nil {
		return nil, err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.journals[info.ID] != nil {
		return nil, fmt.Errorf("session %q already exists", info.ID)
	}
	setEntry(&b.journals, info.ID, journal)
	return journal, nil
}

// getJournal returns a journal with a snapshot of its contents.
func (b *MemoryBackend) getJournal(id acpv2.SessionID) (*memoryJournal, Info, [][]byte, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	journal := b.journals[id]
	if journal == nil {
		return nil, Info{}, nil, ErrNotFound
	}
	return journal, journal.info, journal.records, nil
}

// Open implements [Backend].
func (b *MemoryBackend) Open(ctx context.Context, id acpv2.SessionID) (Journal, error) {
	journal, _, _, err := b.getJournal(id)
	if err != nil {
		return nil, err
	}
	if err := journal.writeLock.acquireLock(ctx); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrLocked, err)
	}
	if currentJournal, _, _, _ := b.getJournal(id); currentJournal != journal { // deleted during the wait
		journal.writeLock.releaseLock()
		return nil, ErrNotFound
	}
	return journal, nil
}

// ReadInfo implements [Backend].
func (b *MemoryBackend) ReadInfo(_ context.Context, id acpv2.SessionID) (Info, error) {
	_, info, _, err := b.getJournal(id)
	return info, err
}

// ReadRecords implements [Backend].
func (b *MemoryBackend) ReadRecords(_ context.Context, id acpv2.SessionID, visit func(record []byte) error) error {
	_, _, records, err := b.getJournal(id)
	for _, record := range records {
		if err := visit(record); err != nil {
			return err
		}
	}
	return err
}

// List implements [Backend].
func (b *MemoryBackend) List(ctx context.Context, query Query) ([]Info, error) {
	return b.index.listPage(ctx, query, b.scanPositions, func(id acpv2.SessionID) (Info, bool) {
		info, err := b.ReadInfo(ctx, id)
		return info, err == nil
	})
}

func (b *MemoryBackend) scanPositions() ([]Position, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	positions := make([]Position, 0, len(b.journals))
	for id, journal := range b.journals {
		positions = append(positions, Position{UpdatedAt: journal.info.UpdatedAt, ID: id})
	}
	return positions, nil
}

func (j *memoryJournal) Append(info Info, records [][]byte) error {
	j.backend.mu.Lock()
	defer j.backend.mu.Unlock()
	j.info, j.records = info, append(j.records, records...)
	return nil
}

func (j *memoryJournal) Delete() error {
	j.backend.mu.Lock()
	defer j.backend.mu.Unlock()
	delete(j.backend.journals, j.info.ID)
	return j.Close()
}

func (j *memoryJournal) Close() error {
	j.writeLock.releaseLock()
	return nil
}
