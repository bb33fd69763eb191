package sessions

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpv2"
)

func TestUpdateDuringOpenFollowsReplayComplete(t *testing.T) {
	runWithEachBackend(t, func(t *testing.T, a *testAgent, c *testClient) {
		c.runPrompt("hello")
		var openErr error
		a.Open = func(ctx context.Context, _ *acpv2.ClientConn, id acpv2.SessionID, _ Setup) error {
			update := &acpv2.SessionUpdateAgentMessageChunk{MessageID: "m", Content: acpv2.TextBlock("held")}
			err := a.Session(id).Update(ctx, update)
			update.Content = acpv2.TextBlock("modified after Update")
			return errors.Join(err, openErr)
		}
		requireEqual(t, c.replaySession(c.sessionID), "user:hello agent_message say:done replay_complete say:held idle:end_turn")

		openErr = errors.New("refused")
		other := a.connectClient(t)
		requireErrorContains(t, other.resumeSession(c.sessionID, nil), "refused")
		c.requireEvents("say:held")
		other.requireEvents("")
	})
}

func TestDisconnectRunsClosedAfterTheTurn(t *testing.T) {
	runWithEachBackend(t, func(t *testing.T, a *testAgent, c *testClient) {
		events := make(chan string, 2)
		a.Turn = func(ctx context.Context, _ *Turn) error {
			<-ctx.Done()
			time.Sleep(time.Second)
			events <- "turn ended"
			return nil
		}
		a.Closed = func(_ acpv2.SessionID, isDeleted bool) { events <- fmt.Sprint("closed ", isDeleted) }
		c.startPrompt("go", "")
		requireNoError(t, c.Close())
		requireEqual(t, []string{<-events, <-events}, []string{"turn ended", "closed false"})
		requireEqual(t, a.connectClient(t).replaySession(c.sessionID), "user:go replay_complete idle:cancelled")
	})
}

func TestServeReturnsAfterClosed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, closedCount := newFileAgent(t, t.TempDir()), 0
		a.Closed = func(acpv2.SessionID, bool) {
			time.Sleep(time.Second)
			closedCount++
		}
		agentEnd, clientEnd := acp.Pipe()
		go func() {
			c := newTestClient(t, clientEnd, nil)
			c.createSession("/a")
			_ = c.Close()
		}()
		requireNoError(t, a.Agent(acpv2.Implementation{}).Serve(t.Context(), agentEnd, nil))
		requireEqual(t, closedCount, 1)
		requireEqual(t, len(a.sessions), 0)
	})
}

// largeReplyChunkCount chunks fill every buffer between the agent and a client.
const largeReplyChunkCount = 200

func sendLargeReply(ctx context.Context, turn *Turn) error {
	for index := range largeReplyChunkCount {
		if err := turn.Say(ctx, fmt.Sprintf("%-40d", index)+strings.Repeat("x", 8<<10)); err != nil {
			return err
		}
	}
	return nil
}

// connectStalledClient returns a client that handles no update.
func connectStalledClient(t *testing.T, a *testAgent) *testClient {
	t.Helper()
	a.options.QueueSize = 1 << 10
	c := a.connectRemoteClient(t, "")
	requireNoError(t, c.readGate.acquireLock(t.Context()))
	return c
}

func TestResumeTakesOverFromHalfOpenConnections(t *testing.T) {
	runWithEachBackend(t, func(t *testing.T, a *testAgent, c *testClient) {
		a.Turn = func(ctx context.Context, turn *Turn) error { // the turn ends only after the resume
			return errors.Join(sendLargeReply(ctx, turn), waitForClose(ctx, a.unblockTurn), turn.Say(ctx, fmt.Sprint(largeReplyChunkCount)))
		}
		stalled, stalledInReplay := connectStalledClient(t, a), connectStalledClient(t, a)
		id := stalled.createSession("/a").SessionID
		stalled.startPrompt("go", "")
		go func() { _ = stalledInReplay.resumeSession(id, &acpv2.ReplayFromStart{}) }()
		synctest.Wait()

		start := time.Now()
		requireNoError(t, c.resumeSession(id, &acpv2.ReplayFromStart{}))
		close(a.unblockTurn)
		<-c.idle
		requireEqual(t, time.Since(start), time.Duration(0))
		var actual, expected []string
		for index := range largeReplyChunkCount + 1 {
			expected = append(expected, fmt.Sprint("say:", index))
		}
		events := c.takeEvents()
		for event := range strings.FieldsSeq(events) {
			if strings.HasPrefix(event, "say:") {
				actual = append(actual, event)
			}
		}
		requireEqual(t, actual, expected)
		if !strings.Contains(events, "running say:") || !strings.HasSuffix(events, "idle:end_turn") {
			t.Errorf("the turn did not continue on the new connection: %s", strings.Join(strings.Fields(events), " "))
		}
	})
}

func TestTurnThatEndsDuringResumeReportsIdleOnce(t *testing.T) {
	runWithEachBackend(t, func(t *testing.T, a *testAgent, c *testClient) {
		id := c.createSession("/a").SessionID
		c.startPrompt("wait", "")
		synctest.Wait()
		a.Open = func(context.Context, *acpv2.ClientConn, acpv2.SessionID, Setup) error {
			close(a.unblockTurn)
			synctest.Wait()
			return nil
		}
		second := a.connectClient(t)
		requireNoError(t, second.resumeSession(id, nil))
		requireEqual(t, second.takeEvents(), "say:done idle:end_turn")
	})
}

func TestDeleteDoesNotWaitForHalfOpenConnection(t *testing.T) {
	runWithEachBackend(t, func(t *testing.T, a *testAgent, c *testClient) {
		a.Turn = sendLargeReply
		stalled := connectStalledClient(t, a)
		id := stalled.createSession("/a").SessionID
		stalled.startPrompt("go", "")
		c.deleteSession(id)
		requireErrorIs(t, c.resumeSession(id, nil), acp.ErrResourceNotFound)
	})
}

func TestTurnOutlivesRemoteConnection(t *testing.T) {
	runWithEachBackend(t, func(t *testing.T, a *testAgent, _ *testClient) {
		a.Turn = func(ctx context.Context, turn *Turn) error {
			err := turn.Say(ctx, "before")
			time.Sleep(time.Minute)
			return errors.Join(err, turn.Say(ctx, "disconnected"), a.runTurn(ctx, turn))
		}
		first := a.connectRemoteClient(t, "alice")
		id := first.createSession("/a").SessionID
		first.startPrompt("ask", "")
		requireNoError(t, first.Close())
		time.Sleep(DefaultDisconnectTimeout - time.Minute)

		const history = "user:ask agent_message say:before say:disconnected replay_complete requires_action"
		second := a.connectRemoteClient(t, "alice")
		requireEqual(t, second.replaySession(id), history)
		time.Sleep(2 * DefaultDisconnectTimeout)
		requireNoError(t, second.Close()) // with the permission request pending
		time.Sleep(time.Minute)

		third := a.connectRemoteClient(t, "alice")
		requireEqual(t, third.replaySession(id), history)
		third.answers <- "allow"
		third.requireEvents("running say:allow idle:end_turn")
	})
}

func TestDisconnectTimeoutCancelsTheTurn(t *testing.T) {
	runWithEachBackend(t, func(t *testing.T, a *testAgent, _ *testClient) {
		closedAt := make(chan time.Time, 3)
		a.DisconnectTimeout = time.Minute
		a.Closed = func(acpv2.SessionID, bool) { closedAt <- time.Now() }
		c := a.connectRemoteClient(t, "alice")
		c.createSession("/a")
		c.startPrompt("wait", "")
		start := time.Now()
		requireNoError(t, c.Close())
		requireEqual(t, (<-closedAt).Sub(start), time.Minute)
		requireEqual(t, a.connectRemoteClient(t, "alice").replaySession(c.sessionID), "user:wait replay_complete idle:cancelled")
	})
}
