package migration

import (
	"context"
	"fmt"
	"io"

	sdk "github.com/coder/acp-go-sdk"
)

type agent struct {
	sdk.Agent // the nine methods that it does not implement
	client    *sdk.AgentSideConnection
}

func (*agent) Initialize(context.Context, sdk.InitializeRequest) (sdk.InitializeResponse, error) {
	return sdk.InitializeResponse{ProtocolVersion: sdk.ProtocolVersionNumber}, nil
}

func (*agent) NewSession(context.Context, sdk.NewSessionRequest) (sdk.NewSessionResponse, error) {
	return sdk.NewSessionResponse{SessionId: "s"}, nil
}

func (a *agent) Prompt(ctx context.Context, req sdk.PromptRequest) (sdk.PromptResponse, error) {
	if req.Prompt[0].Text == nil {
		return sdk.PromptResponse{}, sdk.NewInvalidParams("expected text")
	}
	update := sdk.UpdateAgentMessageText("You said: " + req.Prompt[0].Text.Text)
	err := a.client.SessionUpdate(ctx, sdk.SessionNotification{SessionId: req.SessionId, Update: update})
	return sdk.PromptResponse{StopReason: sdk.StopReasonEndTurn}, err
}

func serveBefore(_ context.Context, stdin io.Reader, stdout io.Writer) error {
	a := new(agent)
	a.client = sdk.NewAgentSideConnection(a, stdout, stdin)
	<-a.client.Done()
	return nil
}

type client struct {
	sdk.Client // the methods that it does not implement
	output     io.Writer
}

func (c *client) SessionUpdate(_ context.Context, note sdk.SessionNotification) error {
	if chunk := note.Update.AgentMessageChunk; chunk != nil && chunk.Content.Text != nil {
		fmt.Fprint(c.output, chunk.Content.Text.Text)
	}
	return nil
}

func promptBefore(ctx context.Context, fromAgent io.Reader, toAgent, output io.Writer) error {
	agent := sdk.NewClientSideConnection(&client{output: output}, toAgent, fromAgent)
	if _, err := agent.Initialize(ctx, sdk.InitializeRequest{ProtocolVersion: sdk.ProtocolVersionNumber}); err != nil {
		return err
	}
	session, err := agent.NewSession(ctx, sdk.NewSessionRequest{Cwd: "/src", McpServers: []sdk.McpServer{}})
	if err != nil {
		return err
	}
	_, err = agent.Prompt(ctx, sdk.PromptRequest{SessionId: session.SessionId, Prompt: []sdk.ContentBlock{sdk.TextBlock("Hi!")}})
	return err
}
