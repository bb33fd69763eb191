package migration

import (
	"context"
	"fmt"
	"io"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpclient"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
)

func serveAfter(ctx context.Context, stdin io.Reader, stdout io.Writer) error {
	agent := &acpv1.Agent{
		SessionNew: func(context.Context, *acpv1.ClientConn, *acpv1.NewSessionRequest) (*acpv1.NewSessionResponse, error) {
			return &acpv1.NewSessionResponse{SessionID: "s"}, nil
		},
		SessionPrompt: func(ctx context.Context, client *acpv1.ClientConn, req *acpv1.PromptRequest) (*acpv1.PromptResponse, error) {
			block, ok := req.Prompt[0].(*acpv1.ContentBlockText)
			if !ok {
				return nil, acp.Errorf(acp.CodeInvalidParams, "expected text")
			}
			update := acpv1.AgentText("You said: " + block.Text)
			err := client.SessionUpdate(ctx, &acpv1.SessionNotification{SessionID: req.SessionID, Update: update})
			return &acpv1.PromptResponse{StopReason: acpv1.StopReasonEndTurn}, err
		},
	}
	return agent.Serve(ctx, acp.NewStream(stdin, stdout), nil)
}

func promptAfter(ctx context.Context, fromAgent io.Reader, toAgent, output io.Writer) error {
	client, err := acpclient.Connect(ctx, acp.NewStream(fromAgent, toAgent), nil)
	if err != nil {
		return err
	}
	defer client.Close()
	session, err := client.NewSession(ctx, &acpv2.NewSessionRequest{Cwd: "/src"})
	if err != nil {
		return err
	}
	turn := session.SendPrompt(ctx, acpv2.TextBlock("Hi!"))
	for text := range turn.StreamText() {
		fmt.Fprint(output, text)
	}
	_, err = turn.Wait()
	return err
}
