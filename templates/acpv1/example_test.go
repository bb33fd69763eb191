package acpv1_test

import (
	"context"
	"fmt"
	"log"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv1"
)

func requireValue[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// A v1 turn ends with the response to session/prompt.
func Example() {
	agent := &acpv1.Agent{
		SessionNew: func(context.Context, *acpv1.ClientConn, *acpv1.NewSessionRequest) (*acpv1.NewSessionResponse, error) {
			return &acpv1.NewSessionResponse{SessionID: "s"}, nil
		},
		SessionPrompt: func(ctx context.Context, client *acpv1.ClientConn, req *acpv1.PromptRequest) (*acpv1.PromptResponse, error) {
			err := client.SessionUpdate(ctx, &acpv1.SessionNotification{SessionID: req.SessionID, Update: acpv1.AgentText("Hello!")})
			return &acpv1.PromptResponse{StopReason: acpv1.StopReasonEndTurn}, err
		},
	}
	client := &acpv1.Client{
		SessionUpdate: func(_ context.Context, _ *acpv1.AgentConn, note *acpv1.SessionNotification) error {
			fmt.Println(note.Update.WireTag())
			return nil
		},
		SessionRequestPermission: func(context.Context, *acpv1.AgentConn, *acpv1.RequestPermissionRequest) (*acpv1.RequestPermissionResponse, error) {
			return acpv1.PermissionCancelled(), nil
		},
	}

	ctx := context.Background()
	agentTransport, clientTransport := acp.Pipe() // two processes use acp.Stdio and acp.Start
	requireValue(agent.Start(ctx, agentTransport, nil))
	conn := requireValue(client.Connect(ctx, clientTransport, nil))
	defer conn.Close()
	session := requireValue(conn.SessionNew(ctx, &acpv1.NewSessionRequest{Cwd: "/src"}))
	request := &acpv1.PromptRequest{SessionID: session.SessionID, Prompt: []acpv1.ContentBlock{acpv1.TextBlock("Hi!")}}
	fmt.Println(requireValue(conn.SessionPrompt(ctx, request)).StopReason)
	// Output:
	// agent_message_chunk
	// end_turn
}

// A union is an interface. A variant that the schema does not list is preserved.
func Example_union() {
	data := []byte(`{"sessionId":"s","prompt":[{"type":"text","text":"Hi!"},{"type":"video","seconds":3}]}`)
	var request acpv1.PromptRequest
	if err := acpjson.Unmarshal(data, &request, nil); err != nil {
		log.Fatal(err)
	}
	for _, block := range request.Prompt {
		switch block := block.(type) {
		case *acpv1.ContentBlockText:
			fmt.Println("text:", block.Text)
		default:
			fmt.Println("unsupported:", block.WireTag())
		}
	}
	fmt.Printf("%s\n", requireValue(acpjson.Marshal(&request)))
	// Output:
	// text: Hi!
	// unsupported: video
	// {"sessionId":"s","prompt":[{"type":"text","text":"Hi!"},{"type":"video","seconds":3}]}
}
