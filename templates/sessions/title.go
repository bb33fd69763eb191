package sessions

import (
	"context"
	"strings"
	"unicode"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv2"
)

const maxTitleLength = 256 // in code points

func applyTitleUpdate(info Info, update acpv2.SessionUpdate) Info {
	if update, ok := update.(*acpv2.SessionUpdateSessionInfoUpdate); ok && !update.Title.IsZero() {
		info.Title = update.Title.ToPointer()
	}
	return info
}

// normalizeTitle returns title as one line of at most maxTitleLength code points.
func normalizeTitle(title string) string {
	var normalized []rune
	for word := range strings.FieldsFuncSeq(title, func(c rune) bool { return unicode.IsSpace(c) || unicode.IsControl(c) }) {
		if normalized = append(append(normalized, []rune(word)...), ' '); len(normalized) > maxTitleLength {
			break
		}
	}
	return strings.TrimSpace(string(normalized[:min(len(normalized), maxTitleLength)]))
}

// SetTitle sets the title that session/list reports, as one line of at most 256
// characters. It does nothing if title is blank or the client has set a title.
func (s *Session) SetTitle(ctx context.Context, title string) error {
	title = normalizeTitle(title)
	update := &acpv2.SessionUpdateSessionInfoUpdate{Title: acpjson.Set(title)}
	encoded, err := s.encodeSendableUpdate(update)
	if err != nil || title == "" {
		return err
	}
	return s.enqueueAndSendUpdates(ctx, func() error {
		if s.hasClientTitle {
			return nil
		}
		return s.enqueueUpdateLocked(update, encoded)
	})
}

func (s *Store) setClientTitle(ctx context.Context, peer *acpv2.ClientConn, req *acpv2.SetSessionTitleRequest) (*acpv2.SetSessionTitleResponse, error) {
	session, err := s.acquireSession(ctx, peer, req.SessionID)
	if err != nil {
		return nil, err
	}
	defer s.releaseSession(session)
	title := normalizeTitle(req.Title)
	if title == "" {
		return nil, acp.Errorf(acp.CodeInvalidParams, "the title is empty or only whitespace")
	}
	if !session.isLoaded() {
		if err := session.lifecycleLock.acquireLock(ctx); err != nil {
			return nil, err
		}
		defer session.lifecycleLock.releaseLock()
		if err := session.loadJournal(ctx); err != nil {
			return nil, err
		}
	}
	if err := session.storeClientTitle(title); err != nil {
		return nil, err
	}
	go session.flushQueue() // another connection may have the session, and may be slow
	return &acpv2.SetSessionTitleResponse{Title: title}, nil
}

func (s *Session) storeClientTitle(title string) error {
	encoded, err := encodeUpdate(&acpv2.SessionUpdateSessionInfoUpdate{Title: acpjson.Set(title)})
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	info, recordIndex := s.info, s.writer.recordCount
	info.Title = &title
	if err := s.storeRecordLocked(record{Update: encoded.json, IsFromClient: true}, info); err != nil {
		return err
	}
	s.hasClientTitle = true
	if s.attachment != nil || len(s.openRequests) > 0 {
		s.queue = append(s.queue, queuedUpdate{json: encoded.json, recordIndex: recordIndex})
	}
	return nil
}
