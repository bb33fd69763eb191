package sessions

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv2"
)

const listPageSize = 100

func (s *Store) listSessions(ctx context.Context, peer *acpv2.ClientConn, req *acpv2.ListSessionsRequest) (*acpv2.ListSessionsResponse, error) {
	if err := s.checkLogin(ctx, peer); err != nil {
		return nil, err
	}
	// A limit of listPageSize + 1 detects whether another page follows.
	query := Query{Principal: getPrincipal(ctx), Cwd: acpjson.Deref(req.Cwd), Limit: listPageSize + 1}
	if req.Cursor != nil {
		if query.After = parseCursor(*req.Cursor); query.After == nil {
			return nil, acp.Errorf(acp.CodeInvalidParams, "invalid cursor %.80q", *req.Cursor)
		}
	}
	page, err := s.getBackend().List(ctx, query)
	if err != nil {
		return nil, err
	}
	var response acpv2.ListSessionsResponse
	if len(page) > listPageSize {
		page = page[:listPageSize]
		response.NextCursor = new(formatCursor(page[listPageSize-1]))
	}
	for _, info := range page {
		response.Sessions = append(response.Sessions, acpv2.SessionInfo{
			SessionID: info.ID, Cwd: info.Cwd, AdditionalDirectories: info.AdditionalDirectories,
			Title: info.Title, UpdatedAt: new(info.UpdatedAt.UTC().Format(time.RFC3339)),
		})
	}
	return &response, nil
}

func formatCursor(last Info) acpv2.SessionListCursor {
	return acpv2.SessionListCursor(fmt.Sprintf("%d:%s", last.UpdatedAt.UnixMicro(), last.ID))
}

// parseCursor returns nil for a cursor that formatCursor cannot have returned.
func parseCursor(cursor acpv2.SessionListCursor) *Position {
	timestamp, id, _ := strings.Cut(string(cursor), ":")
	microseconds, err := strconv.ParseInt(timestamp, 10, 64)
	if err != nil || id == "" {
		return nil
	}
	return &Position{UpdatedAt: time.UnixMicro(microseconds), ID: acpv2.SessionID(id)}
}
