package sessions

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpv2"
)

func TestTurnOutcomeDeterminesStopReason(t *testing.T) {
	runWithEachBackend(t, func(t *testing.T, _ *testAgent, c *testClient) {
		for text, expected := range map[string]string{
			"hello":  "say:done idle:end_turn",
			"fail":   "idle:error-32002",
			"panic":  "idle:error-32603",
			"refuse": "notice session_info_update idle:refusal",
		} {
			id := c.startPrompt(text, "")()
			c.requireEvents("user:" + text + " running " + expected)
			requireEqual(t, id, c.echoIDs[len(c.echoIDs)-1])
		}
	})
}

func TestPromptsAreQueuedAndDeduplicatedByIdempotencyKey(t *testing.T) {
	runWithEachBackend(t, func(t *testing.T, a *testAgent, c *testClient) {
		first, second, third := c.startPrompt("wait", "k1"), c.startPrompt("2", "k2"), c.startPrompt("3", "")
		repeatOfQueued := c.startPrompt("other", "k2")
		requireEqual(t, c.startPrompt("other", "k1")(), first())
		c.requireEvents("user:wait running")
		a.unblockTurn <- struct{}{}
		c.requireEvents("say:done idle:end_turn user:2 running say:done idle:end_turn user:3 running say:done idle:end_turn")
		requireEqual(t, []string{first(), second(), third()}, c.echoIDs)
		requireEqual(t, repeatOfQueued(), second())
	})
}

func TestCancelEndsTurnAndQueuedPrompts(t *testing.T) {
	runWithEachBackend(t, func(t *testing.T, _ *testAgent, c *testClient) {
		c.cancelTurn()
		c.startPrompt("ask", "")
		queued := c.startPrompt("queued", "key")
		c.requireEvents("user:ask running requires_action")
		c.cancelTurn()
		requireEqual(t, queued(), acp.CodeRequestCancelled)
		c.requireEvents("idle:cancelled")

		c.startPrompt("ask", "key")
		c.answers <- "allow"
		c.requireEvents("user:ask running requires_action running say:allow idle:end_turn")
	})
}

func TestCloseCancelsTurnAndResumeReplaysHistory(t *testing.T) {
	runWithEachBackend(t, func(t *testing.T, a *testAgent, c *testClient) {
		c.startPrompt("hello", "")
		c.startPrompt("refuse", "")
		id := c.startPrompt("wait", "key")()
		queued := c.startPrompt("queued", "")
		c.takeEvents()
		c.closeSession()
		requireEqual(t, c.takeEvents(), "idle:cancelled")
		requireEqual(t, queued(), acp.CodeRequestCancelled)
		requireEqual(t, c.startPrompt("late", "")(), acp.CodeResourceNotFound)

		other := a.connectClient(t)
		requireErrorIs(t, other.resumeSession(c.sessionID, &acpv2.ReplayFromUnrecognized{Tag: "_x"}), acp.ErrInvalidParams)
		requireEqual(t, other.replaySession(c.sessionID), "user:hello agent_message say:done user:refuse session_info_update user:wait replay_complete idle:cancelled")
		requireEqual(t, other.echoIDs, c.echoIDs)
		requireEqual(t, other.startPrompt("again", "key")(), id)

		other.startPrompt("wait", "")
		requireNoError(t, c.resumeSession(c.sessionID, nil))
		requireEqual(t, c.takeEvents(), "running")
		a.unblockTurn <- struct{}{}
		c.requireEvents("say:done idle:end_turn")
		other.requireEvents("user:wait running")
	})
}

func TestClosedSessionStaysInMemoryOnlyWithoutBackend(t *testing.T) {
	runWithEachBackend(t, func(t *testing.T, a *testAgent, c *testClient) {
		session := a.Session(c.sessionID)
		c.closeSession()
		err := session.Update(t.Context(), acpv2.AgentText("m", "late"))
		if a.Backend != nil {
			requireErrorIs(t, err, ErrSessionClosed)
			requireEqual(t, len(a.sessions), 0)
			return
		}
		requireNoError(t, err)
		history, err := a.Session(c.sessionID).History()
		requireNoError(t, err)
		requireEqual(t, len(history), 2)
		requireEqual(t, c.replaySession(c.sessionID), "agent_message say:late replay_complete idle")
	})
}

func TestListFiltersByCwdAndOmitsDeletedSessions(t *testing.T) {
	runWithEachBackend(t, func(t *testing.T, a *testAgent, c *testClient) {
		c.startPrompt("refuse", "")
		id := c.sessionID
		c.createSession("/b")
		requireEqual(t, len(c.listSessions(acpv2.ListSessionsRequest{}).Sessions), 2)
		filtered := c.listSessions(acpv2.ListSessionsRequest{Cwd: new(acpv2.AbsolutePath("/a"))}).Sessions
		requireEqual(t, len(filtered), 1)
		requireEqual(t, *filtered[0].Title, "Refused")
		c.deleteSession(id)
		c.deleteSession(id)
		requireEqual(t, len(c.listSessions(acpv2.ListSessionsRequest{}).Sessions), 1)
		requireErrorIs(t, c.resumeSession(id, nil), acp.ErrResourceNotFound)
		requireEqual(t, len(a.sessions), 1)
	})
}

func TestListIsPagedByRecentActivity(t *testing.T) {
	runWithEachBackend(t, func(t *testing.T, _ *testAgent, c *testClient) {
		oldest := c.sessionID
		var expected []acpv2.SessionID
		for range 2*listPageSize + 9 {
			expected = append(expected, c.createSession("/a").SessionID)
			c.closeSession()
		}
		c.sessionID = oldest
		c.runPrompt("hello")
		expected = append(expected, oldest)
		slices.Reverse(expected)

		var actual []acpv2.SessionID
		var pageSizes []int
		for request, hasNext := (acpv2.ListSessionsRequest{}), true; hasNext; hasNext = request.Cursor != nil {
			page := c.listSessions(request)
			for _, info := range page.Sessions {
				actual = append(actual, info.SessionID)
			}
			request.Cursor, pageSizes = page.NextCursor, append(pageSizes, len(page.Sessions))
		}
		requireEqual(t, actual, expected)
		requireEqual(t, pageSizes, []int{listPageSize, listPageSize, 10})
		for _, cursor := range []acpv2.SessionListCursor{"", "12", "x:y"} {
			_, err := c.SessionList(t.Context(), &acpv2.ListSessionsRequest{Cursor: &cursor})
			requireErrorIs(t, err, acp.ErrInvalidParams)
		}
	})
}

func TestCancelledDeleteStillRunsClosed(t *testing.T) {
	runWithEachBackend(t, func(t *testing.T, a *testAgent, c *testClient) {
		wasDeleted := make(chan bool, 1)
		a.Turn = func(context.Context, *Turn) error { return waitForClose(t.Context(), a.unblockTurn) }
		a.Closed = func(_ acpv2.SessionID, isDeleted bool) { wasDeleted <- isDeleted }
		c.startPrompt("ignore cancellation", "")
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := c.SessionDelete(ctx, &acpv2.DeleteSessionRequest{SessionID: c.sessionID})
		requireErrorIs(t, err, context.DeadlineExceeded)
		close(a.unblockTurn)
		requireEqual(t, <-wasDeleted, true)
	})
}

func TestClosedRunsOnlyForTheAttachedClient(t *testing.T) {
	runWithEachBackend(t, func(t *testing.T, a *testAgent, c *testClient) {
		var calls []bool
		a.Closed = func(_ acpv2.SessionID, isDeleted bool) { calls = append(calls, isDeleted) }
		other := a.connectClient(t)
		other.sessionID = c.sessionID
		other.closeSession()
		requireEqual(t, len(calls), 0)
		c.closeSession()
		c.closeSession()
		c.deleteSession(c.sessionID)
		requireEqual(t, calls, []bool{false, true})
	})
}

func TestFailedOpenLeavesNoSession(t *testing.T) {
	runWithEachBackend(t, func(t *testing.T, a *testAgent, c *testClient) {
		a.Open = func(context.Context, *acpv2.ClientConn, acpv2.SessionID, Setup) error { return acp.ErrAuthRequired }
		a.Closed = func(id acpv2.SessionID, _ bool) { requireEqual(t, id, c.sessionID) }
		_, err := c.SessionNew(t.Context(), &acpv2.NewSessionRequest{Cwd: "/a"})
		requireErrorIs(t, err, acp.ErrAuthRequired)
		requireEqual(t, len(c.listSessions(acpv2.ListSessionsRequest{}).Sessions), 1)
		requireEqual(t, len(a.sessions), 1)
	})
}

func TestOversizedUpdateFailsOnlyThatCall(t *testing.T) {
	for _, limit := range []int{acp.DefaultMaxMessageSize, 4096} {
		synctest.Test(t, func(t *testing.T) {
			a := newTestAgent()
			a.options.MaxMessageSize = limit
			a.Turn = func(ctx context.Context, turn *Turn) error {
				if _, ok := errors.AsType[*acp.LimitError](turn.Say(ctx, strings.Repeat("x", limit+limit/64))); !ok {
					t.Error("an oversized Say returned no LimitError")
				}
				return turn.Say(ctx, "small")
			}
			c := a.connectClient(t)
			c.createSession("/a")
			requireEqual(t, c.runPrompt("go"), "user:go running say:small idle:end_turn")
			requireEqual(t, c.replaySession(c.sessionID), "user:go agent_message say:small replay_complete idle:end_turn")
		})
	}
}

func TestUpdateIsStoredExactlyIfItCanBeSent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := newTestAgent()
		a.options.MaxMessageSize = 2000
		c := a.connectClient(t)
		session := a.Session(c.createSession("/a").SessionID)
		sentCount := 0
		for size := 1700; size < 2000; size++ {
			if session.Update(t.Context(), acpv2.AgentText("m", strings.Repeat("x", size))) == nil {
				sentCount++
			}
		}
		history, err := session.History()
		requireNoError(t, err)
		requireEqual(t, len(history), sentCount+1)
		synctest.Wait()
		requireEqual(t, strings.Count(c.takeEvents(), "say:"), sentCount)

		a.options.MaxMessageSize = 1500
		requireEqual(t, a.connectClient(t).replaySession(session.ID), "agent_message replay_complete idle")
	})
}

func TestSessionBelongsToItsPrincipal(t *testing.T) {
	runWithEachBackend(t, func(t *testing.T, a *testAgent, local *testClient) {
		alice := a.connectRemoteClient(t, "alice")
		id := alice.createSession("/a").SessionID
		alice.startPrompt("wait", "")
		for _, other := range []*testClient{a.connectRemoteClient(t, "bob"), local} {
			listed := other.listSessions(acpv2.ListSessionsRequest{}).Sessions
			requireEqual(t, slices.ContainsFunc(listed, func(info acpv2.SessionInfo) bool { return info.SessionID == id }), false)
			requireErrorIs(t, other.resumeSession(id, nil), acp.ErrResourceNotFound)
			_, promptErr := other.sendPrompt("hello", "")
			_, titleErr := other.SessionSetTitle(t.Context(), &acpv2.SetSessionTitleRequest{SessionID: id, Title: "x"})
			_, optionsErr := other.SessionOptions(t.Context(), &acpv2.SessionOptionsRequest{SessionID: &id, Cwd: "/a"})
			for _, err := range []error{promptErr, titleErr, optionsErr} {
				requireErrorIs(t, err, acp.ErrResourceNotFound)
			}
			other.cancelTurn()
			other.closeSession()
			other.deleteSession(id)
		}
		alice.requireEvents("user:wait running")
		second := a.connectRemoteClient(t, "alice")
		requireEqual(t, len(second.listSessions(acpv2.ListSessionsRequest{}).Sessions), 1)
		requireEqual(t, second.replaySession(id), "user:wait replay_complete running")
	})
}

func TestSessionRequestsRequireLogin(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, hasCredentials := newTestAgent(), false
		a.Login = &Login{
			Methods: []acpv2.AuthMethod{&acpv2.AuthMethodAgent{MethodID: "valid"}, &acpv2.AuthMethodAgent{MethodID: "expired"}},
			Authenticate: func(_ context.Context, _ *acpv2.ClientConn, method acpv2.AuthMethodID) error {
				if method == "expired" {
					return errors.New("the token has expired")
				}
				return nil
			},
			HasCredentials: func(context.Context) bool { return hasCredentials },
		}
		c, other := a.connectClient(t), a.connectClient(t)
		requireLoggedOut := func(c *testClient) {
			t.Helper()
			_, err := c.SessionNew(t.Context(), &acpv2.NewSessionRequest{Cwd: "/a"})
			requireErrorIs(t, err, acp.ErrAuthRequired)
			status, err := c.AuthStatus(t.Context(), &acpv2.AuthStatusRequest{})
			requireNoError(t, err)
			requireEqual(t, status.State, acpv2.AuthStateUnauthenticated)
		}
		_, err := c.AuthLogin(t.Context(), &acpv2.LoginAuthRequest{MethodID: "expired"})
		requireErrorIs(t, err, acp.ErrAuthRequired)
		requireErrorContains(t, err, "the token has expired")
		requireLoggedOut(c)

		_, err = c.AuthLogin(t.Context(), &acpv2.LoginAuthRequest{MethodID: "valid"})
		requireNoError(t, err)
		c.createSession("/a")
		requireLoggedOut(other)

		_, err = c.AuthLogout(t.Context(), &acpv2.LogoutAuthRequest{})
		requireNoError(t, err)
		requireLoggedOut(c)
		_, err = c.sendPrompt("hello", "")
		requireErrorIs(t, err, acp.ErrAuthRequired)

		hasCredentials = true
		other.createSession("/a")
	})
}
