package acpclient

import (
	"context"
	"fmt"
	"iter"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/acpv2/state"
)

// NewSession creates a session. request may be nil. Directories may be relative to the
// current directory, which is also the default of Cwd.
func (c *Client) NewSession(ctx context.Context, request *acpv2.NewSessionRequest) (*Session, error) {
	params := new(acpjson.Deref(request))
	roots, err := resolveDirectories(&params.Cwd, &params.AdditionalDirectories)
	if err != nil {
		return nil, err
	}
	var session *Session
	applyResult := func(result *acpv2.NewSessionResponse) {
		session = c.getSession(result.SessionID)
		session.setRoots(roots)
		_ = session.store.Load().ApplySessionNew(params, result) // only terminal output can be invalid
	}
	err = c.callWithLogin(ctx, func() error {
		return c.callWithStartTimeout(ctx, acpv2.MethodSessionNew, func(ctx context.Context) error {
			_, err := c.Agent.SessionNew(acp.WithResultHook(ctx, applyResult), params)
			return err
		})
	})
	if err != nil {
		return nil, err
	}
	return session, nil
}

// ResumeSession continues a stored session. Directories are resolved as by
// [Client.NewSession]. With ReplayFrom, the history is in the session's state when it
// returns. For a session that is open it returns the same handle.
func (c *Client) ResumeSession(ctx context.Context, request *acpv2.ResumeSessionRequest) (*Session, error) {
	params := new(acpjson.Deref(request))
	roots, err := resolveDirectories(&params.Cwd, &params.AdditionalDirectories)
	if err != nil {
		return nil, err
	}
	session := c.getSession(params.SessionID)
	previousStore := session.store.Load()
	previousRoots := session.setRoots(roots)
	applyResult := func(result *acpv2.ResumeSessionResponse) {
		_ = session.store.Load().ApplySessionResume(params, result) // only terminal output can be invalid
	}
	err = c.callWithLogin(ctx, func() error {
		if params.ReplayFrom != nil {
			session.store.Store(new(state.Store)) // a replay must not merge with earlier state
		}
		_, err := c.Agent.SessionResume(acp.WithResultHook(ctx, applyResult), params)
		return err
	})
	if err != nil {
		session.store.Store(previousStore)
		if session.setRoots(previousRoots); previousRoots == nil {
			session.releaseResources()
		}
		return nil, err
	}
	return session, nil
}

// ListSessions iterates over the agent's stored sessions, and requests each page when
// it is needed. request may be nil. An error is the last element.
func (c *Client) ListSessions(ctx context.Context, request *acpv2.ListSessionsRequest) iter.Seq2[acpv2.SessionInfo, error] {
	return func(yield func(acpv2.SessionInfo, error) bool) {
		params, usedCursors := new(acpjson.Deref(request)), map[acpv2.SessionListCursor]bool{}
		for {
			var page *acpv2.ListSessionsResponse
			err := c.callWithLogin(ctx, func() (err error) {
				page, err = c.Agent.SessionList(ctx, params)
				return err
			})
			if err != nil {
				yield(acpv2.SessionInfo{}, err)
				return
			}
			for _, info := range page.Sessions {
				if !yield(info, nil) {
					return
				}
			}
			if page.NextCursor == nil || *page.NextCursor == "" {
				return
			}
			if usedCursors[*page.NextCursor] {
				yield(acpv2.SessionInfo{}, fmt.Errorf("%s: the agent repeated the cursor %q", acpv2.MethodSessionList, *page.NextCursor))
				return
			}
			params.Cursor, usedCursors[*page.NextCursor] = page.NextCursor, true
		}
	}
}

// absolutePathPattern matches an absolute path of any operating system, since a remote
// agent can run on another one.
var absolutePathPattern = regexp.MustCompile(`^([A-Za-z]:)?[/\\]`)

// resolveDirectories makes the directories absolute, and returns all of them as roots.
func resolveDirectories(cwd *acpv2.AbsolutePath, additional *[]acpv2.AbsolutePath) (roots []string, err error) {
	directories := slices.Concat([]acpv2.AbsolutePath{*cwd}, *additional)
	for i, directory := range directories {
		root := string(directory)
		if !absolutePathPattern.MatchString(root) {
			if root, err = filepath.Abs(root); err != nil {
				return nil, err
			}
		}
		directories[i], roots = acpv2.AbsolutePath(root), append(roots, root)
	}
	if *cwd = directories[0]; len(*additional) > 0 {
		*additional = directories[1:]
	}
	return roots, nil
}
