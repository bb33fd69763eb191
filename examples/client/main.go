// Client is the smallest v1 client: it greets the agent that its arguments name.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpv1"
)

func main() {
	client := &acpv1.Client{
		SessionUpdate: func(_ context.Context, _ *acpv1.AgentConn, note *acpv1.SessionNotification) error {
			_, err := fmt.Println(note.Update.WireTag())
			return err
		},
		SessionRequestPermission: func(context.Context, *acpv1.AgentConn, *acpv1.RequestPermissionRequest) (*acpv1.RequestPermissionResponse, error) {
			return acpv1.PermissionCancelled(), nil
		},
	}
	ctx := context.Background()
	agent := requireValue(client.Connect(ctx, requireValue(acp.Start(exec.Command(os.Args[1], os.Args[2:]...))), nil))
	defer agent.Close()
	session := requireValue(agent.SessionNew(ctx, &acpv1.NewSessionRequest{Cwd: requireValue(os.Getwd())}))
	prompt := &acpv1.PromptRequest{SessionID: session.SessionID, Prompt: []acpv1.ContentBlock{acpv1.TextBlock("Hi!")}}
	fmt.Println(requireValue(agent.SessionPrompt(ctx, prompt)).StopReason)
}

func requireValue[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
