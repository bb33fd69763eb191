package sessions

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpv2"
)

// benchClient receives a value on idle at the end of each turn.
type benchClient struct {
	*acpv2.AgentConn
	idle chan struct{}
}

func benchmarkEachBackend(b *testing.B, turn func(context.Context, *Turn) error, run func(*testing.B, *Store, benchClient)) {
	b.Helper()
	for _, name := range []string{"memory", "file"} {
		b.Run(name, func(b *testing.B) {
			store := &Store{Turn: turn}
			if name == "file" {
				store.Backend = newFileAgent(b, b.TempDir()).Backend
			}
			c := benchClient{idle: make(chan struct{}, 1)}
			client := &acpv2.Client{SessionUpdate: func(_ context.Context, _ *acpv2.AgentConn, note *acpv2.UpdateSessionNotification) error {
				if update, ok := note.Update.(*acpv2.SessionUpdateStateUpdate); ok {
					if _, isIdle := update.State.(*acpv2.StateUpdateIdle); isIdle {
						c.idle <- struct{}{}
					}
				}
				return nil
			}}
			client.SessionRequestPermission = new(testClient).answerPermission
			agentEnd, clientEnd := acp.Pipe()
			serverConn, err := store.Agent(acpv2.Implementation{}).Start(b.Context(), agentEnd, nil)
			requireNoError(b, err)
			c.AgentConn, err = client.Connect(b.Context(), clientEnd, nil)
			requireNoError(b, err)
			b.ReportAllocs()
			run(b, store, c)
			requireNoError(b, errors.Join(c.Close(), serverConn.Wait()))
		})
	}
}

func (c benchClient) createSession(b *testing.B) acpv2.SessionID {
	b.Helper()
	created, err := c.SessionNew(b.Context(), &acpv2.NewSessionRequest{Cwd: "/project"})
	requireNoError(b, err)
	return created.SessionID
}

func (c benchClient) runTurn(b *testing.B, id acpv2.SessionID) {
	b.Helper()
	_, err := c.SessionPrompt(b.Context(), &acpv2.PromptRequest{SessionID: id, Prompt: []acpv2.ContentBlock{acpv2.TextBlock("go")}})
	requireNoError(b, err)
	<-c.idle
}

func newBenchTurn(chunkCount, toolCallCount int) func(context.Context, *Turn) error {
	return func(ctx context.Context, turn *Turn) error {
		for range chunkCount {
			if err := turn.Say(ctx, "a few tokens of text "); err != nil {
				return err
			}
		}
		for range toolCallCount {
			call, err := turn.StartToolCall(ctx, ToolCallInfo{Name: "read", Paths: []string{"/project/main.go"}})
			if err == nil {
				err = call.Finish(call.ReportProgress(ctx, "package main"))
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
}

func BenchmarkTurn(b *testing.B) {
	for _, counts := range [][2]int{{1, 0}, {1000, 0}, {100, 10}, {0, 100}} {
		b.Run(fmt.Sprintf("chunks=%d,calls=%d", counts[0], counts[1]), func(b *testing.B) {
			benchmarkEachBackend(b, newBenchTurn(counts[0], counts[1]), func(b *testing.B, _ *Store, c benchClient) {
				b.Helper()
				for id := c.createSession(b); b.Loop(); {
					c.runTurn(b, id)
				}
			})
		})
	}
}

func BenchmarkResume100000Updates(b *testing.B) {
	benchmarkEachBackend(b, newBenchTurn(100_000, 0), func(b *testing.B, _ *Store, c benchClient) {
		b.Helper()
		id := c.createSession(b)
		c.runTurn(b, id)
		for b.Loop() {
			_, closeErr := c.SessionClose(b.Context(), &acpv2.CloseSessionRequest{SessionID: id})
			_, err := c.SessionResume(b.Context(), &acpv2.ResumeSessionRequest{SessionID: id, Cwd: "/project", ReplayFrom: &acpv2.ReplayFromStart{}})
			requireNoError(b, errors.Join(closeErr, err))
			<-c.idle
		}
	})
}

func BenchmarkList10000Sessions(b *testing.B) {
	benchmarkEachBackend(b, newBenchTurn(0, 0), func(b *testing.B, store *Store, c benchClient) {
		b.Helper()
		for index := range 10_000 {
			journal, err := store.getBackend().Create(b.Context(), Info{ID: acpv2.SessionID(fmt.Sprint(index)), Cwd: "/project", UpdatedAt: store.createTimestamp()})
			requireNoError(b, err)
			requireNoError(b, journal.Close())
		}
		for _, name := range []string{"first page", "all pages"} {
			b.Run(name, func(b *testing.B) {
				for b.Loop() {
					for request, hasNext := new(acpv2.ListSessionsRequest), true; hasNext; hasNext = request.Cursor != nil && name == "all pages" {
						page, err := c.SessionList(b.Context(), request)
						requireNoError(b, err)
						request.Cursor = page.NextCursor
					}
				}
			})
		}
	})
}
