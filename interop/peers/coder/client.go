package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/acpgen/acpgen/interop/peers/scenario"
)

type client struct {
	sdk.Client // the methods that the scenario does not use
	echoHandler
	agent        *sdk.ClientSideConnection
	transcript   scenario.Transcript
	file, output string
}

func runClient(ctx context.Context, command []string) {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stderr = os.Stderr
	agentStdin, agentStdout := scenario.Must(cmd.StdinPipe()), scenario.Must(cmd.StdoutPipe())
	scenario.ExitOnError(cmd.Start())
	c := new(client)
	c.agent = sdk.NewClientSideConnection(c, agentStdin, agentStdout)
	scenario.Must(c.agent.Initialize(ctx, *scenario.ParseJSON[sdk.InitializeRequest](
		`{"protocolVersion":1,"clientCapabilities":{"elicitation":{"form":{}},"terminal":true,"fs":{"readTextFile":true,"writeTextFile":true}}}`)))
	fmt.Println("echo", scenario.ParseJSON[scenario.Echo]("%s", scenario.Must(c.agent.CallExtension(ctx, "_agent/echo", scenario.Echo{Text: "pong"}))).Text)
	cwd, servers := scenario.Must(os.Getwd()), []sdk.McpServer{}
	id := scenario.Must(c.agent.NewSession(ctx, sdk.NewSessionRequest{Cwd: cwd, McpServers: servers})).SessionId
	for _, text := range []string{"work", "hang"} {
		fmt.Println("stop", scenario.Must(c.agent.Prompt(ctx, sdk.PromptRequest{SessionId: id, Prompt: []sdk.ContentBlock{sdk.TextBlock(text)}})).StopReason)
	}
	c.transcript.PrintReplay("replayed ", func() {
		scenario.Must(c.agent.LoadSession(ctx, sdk.LoadSessionRequest{SessionId: id, Cwd: cwd, McpServers: servers}))
	})
	c.transcript.PrintReplay("resumed", func() { scenario.Must(c.agent.ResumeSession(ctx, sdk.ResumeSessionRequest{SessionId: id, Cwd: cwd})) })
	scenario.ExitOnError(agentStdin.Close())
	scenario.ExitOnError(cmd.Wait())
}

func (c *client) SessionUpdate(_ context.Context, note sdk.SessionNotification) error {
	switch update := note.Update; {
	case update.AgentMessageChunk != nil:
		c.transcript.PrintText(update.AgentMessageChunk.Content.Text.Text)
	case update.ToolCall != nil:
		c.transcript.PrintToolStatus(string(update.ToolCall.Status))
	case update.ToolCallUpdate != nil:
		if status, ok := update.ToolCallUpdate.Status.Value(); ok {
			c.transcript.PrintToolStatus(string(status))
		}
	}
	return nil
}

func (c *client) RequestPermission(ctx context.Context, req sdk.RequestPermissionRequest) (sdk.RequestPermissionResponse, error) {
	if req.ToolCall.ToolCallId == "hang" {
		err := c.agent.Cancel(ctx, sdk.CancelNotification{SessionId: req.SessionId})
		return sdk.RequestPermissionResponse{Outcome: sdk.NewRequestPermissionOutcomeCancelled()}, err
	}
	return sdk.RequestPermissionResponse{Outcome: sdk.NewRequestPermissionOutcomeSelected(req.Options[0].OptionId)}, nil
}

func (*client) CreateElicitation(context.Context, sdk.CreateElicitationRequest) (sdk.CreateElicitationResponse, error) {
	return *scenario.ParseJSON[sdk.CreateElicitationResponse](scenario.Accept), nil
}

func (c *client) WriteTextFile(_ context.Context, req sdk.WriteTextFileRequest) (sdk.WriteTextFileResponse, error) {
	c.file = req.Content
	return sdk.WriteTextFileResponse{}, nil
}

func (c *client) ReadTextFile(context.Context, sdk.ReadTextFileRequest) (sdk.ReadTextFileResponse, error) {
	return sdk.ReadTextFileResponse{Content: c.file}, nil
}

func (c *client) CreateTerminal(_ context.Context, req sdk.CreateTerminalRequest) (sdk.CreateTerminalResponse, error) {
	c.output = strings.Join(req.Args, " ")
	return sdk.CreateTerminalResponse{TerminalId: "terminal"}, nil
}

func (c *client) TerminalOutput(context.Context, sdk.TerminalOutputRequest) (sdk.TerminalOutputResponse, error) {
	return sdk.TerminalOutputResponse{Output: c.output}, nil
}

func (*client) WaitForTerminalExit(context.Context, sdk.WaitForTerminalExitRequest) (sdk.WaitForTerminalExitResponse, error) {
	return sdk.WaitForTerminalExitResponse{ExitCode: new(int64(0))}, nil
}

func (*client) KillTerminal(context.Context, sdk.KillTerminalRequest) (sdk.KillTerminalResponse, error) {
	return sdk.KillTerminalResponse{}, nil
}

func (*client) ReleaseTerminal(context.Context, sdk.ReleaseTerminalRequest) (sdk.ReleaseTerminalResponse, error) {
	return sdk.ReleaseTerminalResponse{}, nil
}
