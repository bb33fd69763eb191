package sessions

import (
	"context"
	"errors"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpv2"
)

func (s *Store) deleteSession(ctx context.Context, peer *acpv2.ClientConn, req *acpv2.DeleteSessionRequest) (*acpv2.DeleteSessionResponse, error) {
	if err := s.checkLogin(ctx, peer); err != nil {
		return nil, err
	}
	principal, isRemote := acp.PrincipalFromContext(ctx)
	// A corrupt session has no known owner, so only a local client may delete it.
	switch info, err := s.getBackend().ReadInfo(ctx, req.SessionID); {
	case errors.Is(err, ErrNotFound), err == nil && info.Principal != principal:
		return &acpv2.DeleteSessionResponse{}, nil
	case err != nil && isRemote:
		return nil, err
	}
	session, err := s.addReference(req.SessionID)
	if err != nil {
		return nil, err
	}
	defer s.releaseSession(session)
	// The turn is cancelled first, so the deletion completes even if the request is cancelled.
	err = session.evictClient(func() error { return session.deleteJournal(context.WithoutCancel(ctx)) })
	if err != nil && !errors.Is(err, acp.ErrResourceNotFound) {
		return nil, err
	}
	return &acpv2.DeleteSessionResponse{}, nil
}

// deleteJournal reads no record, so that a corrupt session can be deleted.
func (s *Session) deleteJournal(ctx context.Context) (err error) {
	if s.isLoaded() {
		err = s.closeJournal(true)
	} else {
		var journal Journal
		if journal, err = s.openJournal(ctx); err == nil {
			err = journal.Delete()
		}
	}
	s.markClosed(err == nil)
	return err
}
