// Client-v2 is the smallest v2 client: it greets the agent that its arguments name.
package main

import (
	"context"
	"encoding/json"
	"log"
	"os"
	"os/exec"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpv2"
)

func main() {
	ctx, client := context.Background(), &acpv2.Client{Info: acpv2.Implementation{Name: "greeter", Version: "1.0.0"}}
	turn, endTurn := context.WithCancel(ctx)
	client.SessionUpdate = func(_ context.Context, _ *acpv2.AgentConn, note *acpv2.UpdateSessionNotification) error {
		if update, ok := note.Update.(*acpv2.SessionUpdateStateUpdate); ok && update.State.WireTag() == "idle" {
			defer endTurn()
		}
		return json.NewEncoder(os.Stdout).Encode(note.Update)
	}
	client.SessionRequestPermission = func(context.Context, *acpv2.AgentConn, *acpv2.RequestPermissionRequest) (*acpv2.RequestPermissionResponse, error) {
		return acpv2.PermissionCancelled(), nil
	}
	agent := requireValue(client.Connect(ctx, requireValue(acp.Start(exec.Command(os.Args[1], os.Args[2:]...))), nil))
	defer agent.Close()
	context.AfterFunc(agent.Context(), endTurn)
	session := requireValue(agent.SessionNew(ctx, &acpv2.NewSessionRequest{Cwd: acpv2.AbsolutePath(requireValue(os.Getwd()))}))
	requireValue(agent.SessionPrompt(ctx, &acpv2.PromptRequest{SessionID: session.SessionID, Prompt: []acpv2.ContentBlock{acpv2.TextBlock("Hi!")}}))
	<-turn.Done()
}

func requireValue[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
