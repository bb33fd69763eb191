package sessions_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/templates/sessions"
)

// runPrompt connects a client that prints the reply and the status of tool calls. It
// resumes the session id, or creates one if id is empty, and runs one turn.
func runPrompt(store *sessions.Store, id acpv2.SessionID, text string) acpv2.SessionID {
	ctx, idle := context.Background(), make(chan struct{}, 1)
	client := &acpv2.Client{
		SessionUpdate: func(_ context.Context, _ *acpv2.AgentConn, note *acpv2.UpdateSessionNotification) error {
			switch update := note.Update.(type) {
			case *acpv2.SessionUpdateAgentMessageChunk:
				fmt.Println(update.Content.(*acpv2.ContentBlockText).Text)
			case *acpv2.SessionUpdateToolCallUpdate:
				fmt.Println("tool call:", update.Status.Or(acpv2.ToolCallStatusPending))
			case *acpv2.SessionUpdateStateUpdate:
				if _, isIdle := update.State.(*acpv2.StateUpdateIdle); isIdle {
					idle <- struct{}{}
				}
			default:
			}
			return nil
		},
		SessionRequestPermission: func(_ context.Context, _ *acpv2.AgentConn, req *acpv2.RequestPermissionRequest) (*acpv2.RequestPermissionResponse, error) {
			fmt.Println("permission:", req.Title)
			return acpv2.PermissionSelected(sessions.OptionAllowAlways), nil
		},
	}
	agentEnd, clientEnd := acp.Pipe()
	served := requireValue(store.Agent(acpv2.Implementation{Name: "example"}).Start(ctx, agentEnd, nil))
	agent := requireValue(client.Connect(ctx, clientEnd, nil))
	if id == "" {
		id = requireValue(agent.SessionNew(ctx, &acpv2.NewSessionRequest{Cwd: "/project"})).SessionID
	} else {
		requireValue(agent.SessionResume(ctx, &acpv2.ResumeSessionRequest{SessionID: id, Cwd: "/project"}))
		<-idle
	}
	requireValue(agent.SessionPrompt(ctx, &acpv2.PromptRequest{SessionID: id, Prompt: []acpv2.ContentBlock{acpv2.TextBlock(text)}}))
	<-idle
	_, _ = agent.Close(), served.Wait()
	return id
}

func requireValue[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func ExampleStore() {
	store := &sessions.Store{Turn: func(ctx context.Context, turn *sessions.Turn) error {
		return turn.Say(ctx, "You said: "+turn.Text())
	}}
	runPrompt(store, "", "hello")
	// Output: You said: hello
}

func ExampleFileBackend() {
	directory := requireValue(os.MkdirTemp("", "sessions"))
	defer os.RemoveAll(directory)
	runTurn := func(ctx context.Context, turn *sessions.Turn) error {
		if err := turn.AppendState("prompts", turn.Text()); err != nil {
			return err
		}
		prompts, err := turn.LoadState[string]("prompts")
		if err != nil {
			return err
		}
		return turn.Say(ctx, fmt.Sprint("So far: ", prompts))
	}
	var id acpv2.SessionID
	for _, text := range []string{"one", "two"} { // each store stands for a process
		id = runPrompt(&sessions.Store{Turn: runTurn, Backend: requireValue(sessions.NewFileBackend(directory))}, id, text)
	}
	// Output:
	// So far: [one]
	// So far: [one two]
}

func ExampleTurn_StartToolCall() {
	store := &sessions.Store{Turn: func(ctx context.Context, turn *sessions.Turn) error {
		call, err := turn.StartToolCall(ctx, sessions.ToolCallInfo{Title: "Deploy to " + turn.Text()})
		if err != nil {
			return err
		}
		return call.Finish(call.RequestPermission(ctx, sessions.Permission{Key: "deploy:" + turn.Text()}))
	}}
	id := runPrompt(store, "", "staging")
	runPrompt(store, id, "staging")
	// Output:
	// tool call: pending
	// permission: Deploy to staging
	// tool call: in_progress
	// tool call: completed
	// tool call: pending
	// tool call: in_progress
	// tool call: completed
}
