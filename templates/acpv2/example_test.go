package acpv2_test

import (
	"context"
	"encoding/json/v2"
	"fmt"
	"log"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/sessions"
)

func requireValue[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// A v2 turn ends with the state idle, and not with the response to session/prompt.
func Example() {
	store := &sessions.Store{Turn: func(ctx context.Context, turn *sessions.Turn) error { return turn.Say(ctx, "Hello!") }}
	agent := store.Agent(acpv2.Implementation{Name: "greeter", Version: "1.0.0"})
	idle := make(chan struct{}, 1)
	client := &acpv2.Client{
		Info: acpv2.Implementation{Name: "editor", Version: "1.0.0"},
		SessionUpdate: func(_ context.Context, _ *acpv2.AgentConn, note *acpv2.UpdateSessionNotification) error {
			switch update := note.Update.(type) {
			case *acpv2.SessionUpdateAgentMessageChunk:
				fmt.Println(update.Content)
			case *acpv2.SessionUpdateStateUpdate:
				fmt.Println(update.State.WireTag())
				if _, isIdle := update.State.(*acpv2.StateUpdateIdle); isIdle {
					idle <- struct{}{}
				}
			default:
			}
			return nil
		},
		SessionRequestPermission: func(context.Context, *acpv2.AgentConn, *acpv2.RequestPermissionRequest) (*acpv2.RequestPermissionResponse, error) {
			return acpv2.PermissionCancelled(), nil
		},
	}

	ctx := context.Background()
	agentTransport, clientTransport := acp.Pipe() // two processes use acp.Stdio and acp.Start
	requireValue(agent.Start(ctx, agentTransport, nil))
	conn := requireValue(client.Connect(ctx, clientTransport, nil))
	defer conn.Close()
	session := requireValue(conn.SessionNew(ctx, &acpv2.NewSessionRequest{Cwd: "/src"}))
	requireValue(conn.SessionPrompt(ctx, &acpv2.PromptRequest{SessionID: session.SessionID, Prompt: []acpv2.ContentBlock{acpv2.TextBlock("Hi!")}}))
	<-idle
	// Output:
	// running
	// {"type":"text","text":"Hello!"}
	// idle
}

func Example_lenient() {
	data := []byte(`{"sessionId":"s","update":{"sessionUpdate":"tool_call_update","toolCallId":"t","title":7,"kind":null}}`)
	var n acpv2.UpdateSessionNotification
	err := acpjson.Unmarshal(data, &n, func(drop *acpjson.Error) { fmt.Println("dropped", drop) })
	if call, ok := n.Update.(*acpv2.SessionUpdateToolCallUpdate); ok && err == nil {
		fmt.Println(call.Title.IsZero(), call.Kind.IsNull())
	}
	// Output:
	// dropped update.title: expected string, got number
	// true true
}

func Example_unmarshalers() {
	var transcript struct{ Updates []acpv2.SessionUpdate }
	data := []byte(`{"Updates":[{"sessionUpdate":"state_update","state":"idle"}]}`)
	err := json.Unmarshal(data, &transcript, json.WithUnmarshalers(acpv2.Unmarshalers()))
	fmt.Printf("%T %v\n", transcript.Updates[0], err)
	// Output: *acpv2.SessionUpdateStateUpdate <nil>
}

func Example_validate() {
	request := acpv2.PromptRequest{SessionID: "s", Prompt: []acpv2.ContentBlock{acpv2.LinkBlock("notes", "notes.md"), nil}}
	fmt.Println(request.Validate())
	// Output:
	// prompt[0].uri: expected an absolute URI
	// prompt[1]: expected a variant of ContentBlock, got nil
}
