package sessions

import (
	"bytes"
	"context"
	"errors"

	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv2"
)

// History returns a copy of the updates that a replay would send.
func (s *Session) History() ([]acpv2.SessionUpdate, error) {
	s.mu.Lock()
	recordCount, err := s.writer.recordCount, s.flushBufferedLocked()
	if s.writer.journal == nil {
		err = ErrSessionClosed
	}
	s.mu.Unlock()
	if err != nil {
		return nil, err
	}
	var updates []acpv2.SessionUpdate
	err = s.readHistory(context.Background(), recordCount, func(update acpv2.SessionUpdate) error {
		updates = append(updates, update)
		return nil
	})
	return updates, err
}

// errStopReading ends [Backend.ReadRecords] before the last record.
var errStopReading = errors.New("stop reading records")

// readHistory calls visit for each update in the first recordCount records.
func (s *Session) readHistory(ctx context.Context, recordCount int, visit func(acpv2.SessionUpdate) error) error {
	startedMessages := map[messageKey]bool{}
	var visitErr error
	err := s.store.getBackend().ReadRecords(ctx, s.ID, func(data []byte) error {
		if recordCount--; recordCount < 0 {
			return errStopReading
		}
		decoded, err := decodeRecord(data)
		update := s.decodeStoredUpdate(decoded.getHistoryUpdate())
		if update == nil {
			return err
		}
		// A replayed message starts by clearing the client's existing content for its id.
		if key, upsert := getMessageUpsert(update); upsert != nil && !startedMessages[key] {
			if startedMessages[key] = true; upsert != update {
				visitErr = visit(upsert)
			}
		}
		if visitErr == nil {
			visitErr = visit(update)
		}
		if visitErr != nil {
			return errStopReading
		}
		return nil
	})
	if errors.Is(err, errStopReading) {
		return visitErr
	}
	return err
}

// decodeStoredUpdate returns nil if data is nil or does not decode. An intact record
// can fail to decode after a schema change, which must not make the session unreadable.
func (s *Session) decodeStoredUpdate(data acpjson.Raw) acpv2.SessionUpdate {
	if data == nil {
		return nil
	}
	update, err := acpv2.UnmarshalSessionUpdate(bytes.Clone(data))
	if err != nil {
		s.getLogger().Warn("sessions: a stored update does not match the schema and is skipped", "session", s.ID, "error", err)
		return nil
	}
	return update
}

type messageKey struct {
	kind string
	id   acpv2.MessageID
}

// getMessageUpsert returns the message that update belongs to, and the upsert that
// starts it, which is update itself unless that is a chunk.
func getMessageUpsert(update acpv2.SessionUpdate) (key messageKey, upsert acpv2.SessionUpdate) {
	empty := acpjson.Set([]acpv2.ContentBlock{})
	switch u := update.(type) {
	case *acpv2.SessionUpdateUserMessage:
		key.id, upsert = u.MessageID, u
	case *acpv2.SessionUpdateAgentMessage:
		key.id, upsert = u.MessageID, u
	case *acpv2.SessionUpdateAgentThought:
		key.id, upsert = u.MessageID, u
	case *acpv2.SessionUpdateUserMessageChunk:
		key.id, upsert = u.MessageID, &acpv2.SessionUpdateUserMessage{MessageID: u.MessageID, Content: empty}
	case *acpv2.SessionUpdateAgentMessageChunk:
		key.id, upsert = u.MessageID, &acpv2.SessionUpdateAgentMessage{MessageID: u.MessageID, Content: empty}
	case *acpv2.SessionUpdateAgentThoughtChunk:
		key.id, upsert = u.MessageID, &acpv2.SessionUpdateAgentThought{MessageID: u.MessageID, Content: empty}
	default:
		return key, nil
	}
	key.kind = upsert.WireTag()
	return key, upsert
}
