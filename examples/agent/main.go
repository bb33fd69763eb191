// Agent is the smallest v1 agent: it streams a greeting for every prompt.
package main

import (
	"context"
	"crypto/rand"
	"log"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpv1"
)

func main() {
	agent := &acpv1.Agent{
		SessionNew: func(context.Context, *acpv1.ClientConn, *acpv1.NewSessionRequest) (*acpv1.NewSessionResponse, error) {
			return &acpv1.NewSessionResponse{SessionID: acpv1.SessionID(rand.Text())}, nil
		},
		SessionPrompt: func(ctx context.Context, client *acpv1.ClientConn, req *acpv1.PromptRequest) (*acpv1.PromptResponse, error) {
			err := client.SessionUpdate(ctx, &acpv1.SessionNotification{SessionID: req.SessionID, Update: acpv1.AgentText("Hello!")})
			return &acpv1.PromptResponse{StopReason: acpv1.StopReasonEndTurn}, err
		},
	}
	if err := agent.Serve(context.Background(), acp.Stdio(), nil); err != nil {
		log.Fatal(err)
	}
}
