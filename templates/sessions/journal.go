package sessions

import (
	"errors"
	"fmt"
	"time"
)

// ErrSessionClosed is the error of a change to a session that was deleted, or that
// was closed and unloaded to its [Store.Backend].
var ErrSessionClosed = errors.New("session is closed")

const (
	// flushInterval is the longest time for which a chunk is buffered. Chunks that
	// are further apart are written before they are sent.
	flushInterval   = 10 * time.Millisecond
	maxBufferedSize = 64 << 10
)

// journalWriter batches a burst of chunks into few calls of [Journal.Append]. It is
// guarded by [Session.mu].
type journalWriter struct {
	journal Journal // nil unless the session is loaded
	// recordCount includes the buffered records.
	recordCount  int
	buffered     [][]byte
	bufferedSize int
	lastFlush    time.Time
	flushTimer   *time.Timer // nil unless a flush is scheduled
}

// appendRecordLocked adds data to the journal and replaces s.info, or does neither.
// Unless canBuffer is true, the journal has every record when it returns nil.
func (s *Session) appendRecordLocked(data []byte, info Info, canBuffer bool) error {
	w := &s.writer
	if w.journal == nil {
		return ErrSessionClosed
	}
	w.buffered = append(w.buffered, data)
	if canBuffer && w.bufferedSize+len(data) < maxBufferedSize && time.Since(w.lastFlush) < flushInterval {
		w.bufferedSize += len(data)
		if w.flushTimer == nil {
			w.flushTimer = time.AfterFunc(flushInterval, s.flushInBackground)
		}
	} else if err := s.flushJournalLocked(info); err != nil {
		last := len(w.buffered) - 1
		w.buffered[last], w.buffered = nil, w.buffered[:last]
		return err
	}
	w.recordCount++
	s.info = info
	return nil
}

// storeRecordLocked writes r without buffering, and replaces s.info.
func (s *Session) storeRecordLocked(r record, info Info) error {
	data, err := encodeRecord(r)
	if err != nil {
		return err
	}
	return s.appendRecordLocked(data, info, false)
}

// flushJournalLocked writes the buffered records. On failure they stay buffered, and
// the next append writes immediately, so that it reports the error.
func (s *Session) flushJournalLocked(info Info) error {
	w := &s.writer
	if w.journal == nil {
		return ErrSessionClosed
	}
	if w.flushTimer != nil {
		w.flushTimer.Stop()
		w.flushTimer = nil
	}
	if err := w.journal.Append(info, w.buffered); err != nil {
		w.lastFlush = time.Time{}
		return fmt.Errorf("store session %s: %w", s.ID, err)
	}
	clear(w.buffered)
	w.buffered, w.bufferedSize, w.lastFlush = w.buffered[:0], 0, time.Now()
	return nil
}

func (s *Session) flushBufferedLocked() error {
	if len(s.writer.buffered) == 0 {
		return nil
	}
	return s.flushJournalLocked(s.info)
}

func (s *Session) flushInBackground() {
	s.mu.Lock()
	defer s.mu.Unlock()
	_ = s.flushBufferedLocked() // the next append returns the error
}

// closeJournal releases the journal, or deletes it if shouldDelete is true.
func (s *Session) closeJournal(shouldDelete bool) (err error) {
	s.mu.Lock()
	journal := s.writer.journal
	if !shouldDelete {
		err = s.flushBufferedLocked()
	}
	s.writer = journalWriter{}
	s.mu.Unlock()
	switch {
	case journal == nil:
		return nil
	case shouldDelete:
		return journal.Delete()
	}
	return errors.Join(err, journal.Close())
}
