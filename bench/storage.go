package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"time"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/sessions"
)

// backendOpener returns the backend for one measurement.
type backendOpener func() (sessions.Backend, error)

func openMemoryBackend() (sessions.Backend, error) { return new(sessions.MemoryBackend), nil }

func openFileBackend() (sessions.Backend, error) {
	directory, err := createDirectory()
	if err != nil {
		return nil, err
	}
	return sessions.NewFileBackend(directory)
}

var openLargeFileBackend = sync.OnceValues(addSessions(openFileBackend, 10_000))

func buildStorageTable() table {
	t := table{title: "Sessions on disk", baselineTitle: "In memory"}
	for _, turn := range []struct {
		name                      string
		chunkCount, toolCallCount int
	}{{"A turn of 1,000 chunks", 1000, 0}, {"A turn of 100 chunks and 10 tool calls", 100, 10}, {"A turn of one chunk", 1, 0}} {
		t.rows = append(t.rows, row{
			name: turn.name, target: 2, roundCount: 5,
			subject: sampleTurn(openFileBackend, turn.chunkCount, turn.toolCallCount), baseline: sampleTurn(openMemoryBackend, turn.chunkCount, turn.toolCallCount),
		})
	}
	t.rows = append(t.rows,
		row{name: "Resuming 100,000 updates", subject: sampleResume(openFileBackend, 100_000), baseline: sampleResume(openMemoryBackend, 100_000), roundCount: 3},
		row{name: "First page of 10,000 sessions", subject: sampleList(openLargeFileBackend), baseline: sampleList(addSessions(openMemoryBackend, 10_000)), roundCount: 3},
	)
	return t
}

// sampleStore measures with a client of a new store, whose turns have the given size.
func sampleStore(openBackend backendOpener, chunkCount, toolCallCount int, measureCost func(*v2Client) (float64, error)) sampler {
	runTurn := func(ctx context.Context, turn *sessions.Turn) (err error) {
		for i := 0; i < chunkCount && err == nil; i++ {
			err = turn.Say(ctx, chunkText)
		}
		for i := 0; i < toolCallCount && err == nil; i++ {
			var call *sessions.ToolCall
			if call, err = turn.StartToolCall(ctx, sessions.ToolCallInfo{Title: "Read a file"}); err == nil {
				err = call.Finish(call.ReportProgress(ctx, "package main"))
			}
		}
		return err
	}
	return func() (float64, error) {
		backend, err := openBackend()
		if err != nil {
			return 0, err
		}
		store := &sessions.Store{Turn: runTurn, Backend: backend}
		clientEnd, agentEnd := acp.Pipe()
		if _, err := store.Agent(implementation).Start(context.Background(), agentEnd, nil); err != nil {
			return 0, err
		}
		c, err := newV2Client(clientEnd, 1)
		if err != nil {
			return 0, err
		}
		cost, err := measureCost(c)
		return cost, errors.Join(err, c.Close(), store.Close())
	}
}

func sampleTurn(openBackend backendOpener, chunkCount, toolCallCount int) sampler {
	return sampleStore(openBackend, chunkCount, toolCallCount, func(c *v2Client) (float64, error) {
		if err := c.createSession(); err != nil {
			return 0, err
		}
		return sampleTime(c.runTurn)()
	})
}

// sampleResume replays a session in which 7 of 10 updates are chunks, and the others
// belong to tool calls.
func sampleResume(openBackend backendOpener, updateCount int) sampler {
	const turnCount, updatesPerToolCall = 100, 3
	turnSize := updateCount / turnCount
	return sampleStore(openBackend, turnSize*7/10, turnSize*3/10/updatesPerToolCall, func(c *v2Client) (float64, error) {
		ctx, err := context.Background(), c.createSession()
		for i := 0; i < turnCount && err == nil; i++ {
			err = c.runTurn()
		}
		_, closeErr := c.SessionClose(ctx, &acpv2.CloseSessionRequest{SessionID: c.sessionID})
		c.isReplaying.Store(true)
		c.chunkCount.Store(0)
		start := time.Now()
		_, resumeErr := c.SessionResume(ctx, &acpv2.ResumeSessionRequest{SessionID: c.sessionID, Cwd: workingDirectory, ReplayFrom: &acpv2.ReplayFromStart{}})
		elapsed := time.Since(start)
		if err = cmp.Or(err, closeErr, resumeErr); err == nil && c.chunkCount.Load() == 0 {
			err = errors.New("session/resume replayed no chunk")
		}
		return float64(elapsed), err
	})
}

func addSessions(openBackend backendOpener, sessionCount int) backendOpener {
	return func() (sessions.Backend, error) {
		backend, err := openBackend()
		for i := 0; i < sessionCount && err == nil; i++ {
			var journal sessions.Journal
			info := sessions.Info{ID: acpv2.SessionID(strconv.Itoa(i)), Cwd: workingDirectory, UpdatedAt: time.Unix(int64(i), 0)}
			if journal, err = backend.Create(context.Background(), info); err == nil {
				err = journal.Close()
			}
		}
		return backend, err
	}
}

// sampleList measures the first page of session/list.
func sampleList(openBackend backendOpener) sampler {
	return sampleStore(openBackend, 0, 0, func(c *v2Client) (float64, error) {
		return sampleTime(func() error {
			page, err := c.SessionList(context.Background(), nil)
			if err == nil && page.NextCursor == nil {
				return fmt.Errorf("session/list returned %d sessions and no cursor", len(page.Sessions))
			}
			return err
		})()
	})
}
