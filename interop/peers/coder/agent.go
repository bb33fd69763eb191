// Coder runs the scenario, in v1, on github.com/coder/acp-go-sdk.
//
//	coder agent 1
//	coder client 1 AGENT [ARG...]
package main

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/acpgen/acpgen/interop/peers/scenario"
)

func main() {
	if os.Args[1] == "client" {
		runClient(context.Background(), os.Args[3:])
		return
	}
	a := &agent{ready: make(chan struct{})}
	a.client = sdk.NewAgentSideConnection(a, os.Stdout, os.Stdin)
	close(a.ready)
	<-a.client.Done()
}

const session = "session"

// echoHandler handles the scenario's extension method.
type echoHandler struct{}

func (echoHandler) HandleExtensionMethod(_ context.Context, _ string, params json.RawMessage) (any, error) {
	return params, nil
}

type agent struct {
	sdk.Agent // the methods that the scenario does not use
	echoHandler
	client       *sdk.AgentSideConnection
	ready        chan struct{}
	capabilities sdk.ClientCapabilities
	cwd          string
	history      []string
}

func (a *agent) Initialize(_ context.Context, req sdk.InitializeRequest) (sdk.InitializeResponse, error) {
	<-a.ready
	a.capabilities = req.ClientCapabilities
	return *scenario.ParseJSON[sdk.InitializeResponse](`{"protocolVersion":1,"agentCapabilities":{"loadSession":true,"sessionCapabilities":{"resume":{}}}}`), nil
}

func (a *agent) NewSession(_ context.Context, req sdk.NewSessionRequest) (sdk.NewSessionResponse, error) {
	a.cwd = req.Cwd
	return sdk.NewSessionResponse{SessionId: session}, nil
}

// The SDK detects this interface with a type assertion.
var _ sdk.AgentLoader = (*agent)(nil)

func (a *agent) LoadSession(ctx context.Context, _ sdk.LoadSessionRequest) (sdk.LoadSessionResponse, error) {
	for _, text := range a.history {
		a.sendUpdate(ctx, sdk.UpdateAgentMessageText(text))
	}
	return *scenario.ParseJSON[sdk.LoadSessionResponse]("{}"), nil
}

func (*agent) ResumeSession(context.Context, sdk.ResumeSessionRequest) (sdk.ResumeSessionResponse, error) {
	return sdk.ResumeSessionResponse{}, nil
}

func (*agent) Cancel(context.Context, sdk.CancelNotification) error { return nil }

func (a *agent) sendUpdate(ctx context.Context, update sdk.SessionUpdate) {
	scenario.ExitOnError(a.client.SessionUpdate(ctx, sdk.SessionNotification{SessionId: session, Update: update}))
}

func (a *agent) requestPermission(ctx context.Context, id string) sdk.RequestPermissionOutcome {
	req := scenario.ParseJSON[sdk.RequestPermissionRequest](`{"sessionId":%q,"toolCall":{"toolCallId":%q},"options":%s}`, session, id, scenario.Options)
	return scenario.Must(a.client.RequestPermission(context.WithoutCancel(ctx), *req)).Outcome
}

func (a *agent) Prompt(ctx context.Context, req sdk.PromptRequest) (sdk.PromptResponse, error) {
	if req.Prompt[0].Text.Text != "hang" {
		a.runWorkTurn(ctx)
	} else if a.requestPermission(ctx, "hang").Cancelled != nil {
		return sdk.PromptResponse{StopReason: sdk.StopReasonCancelled}, nil
	}
	return sdk.PromptResponse{StopReason: sdk.StopReasonEndTurn}, nil
}

func (a *agent) runWorkTurn(ctx context.Context) {
	sendText := func(text string) {
		a.history = append(a.history, text+";")
		a.sendUpdate(ctx, sdk.UpdateAgentMessageText(text+";"))
	}
	sendText("one")
	sendText("two 🙂")
	a.sendUpdate(ctx, sdk.StartToolCall("edit", "Edit", sdk.WithStartStatus(sdk.ToolCallStatusPending)))
	sendText("permission=" + string(a.requestPermission(ctx, "edit").Selected.OptionId))
	if a.capabilities.Elicitation != nil {
		form := scenario.Must(a.client.CreateElicitation(ctx, *scenario.ParseJSON[sdk.CreateElicitationRequest](scenario.Elicitation, session)))
		sendText("name=" + scenario.ParseJSON[struct{ Content struct{ Name string } }]("%s", scenario.Must(json.Marshal(form))).Content.Name)
	}
	if a.capabilities.Terminal {
		path := filepath.Join(a.cwd, "note.txt")
		scenario.Must(a.client.WriteTextFile(ctx, sdk.WriteTextFileRequest{SessionId: session, Path: path, Content: "héllo"}))
		sendText("file=" + scenario.Must(a.client.ReadTextFile(ctx, sdk.ReadTextFileRequest{SessionId: session, Path: path})).Content)
		id := scenario.Must(a.client.CreateTerminal(ctx, sdk.CreateTerminalRequest{SessionId: session, Command: "echo", Args: []string{"ran"}})).TerminalId
		scenario.Must(a.client.WaitForTerminalExit(ctx, sdk.WaitForTerminalExitRequest{SessionId: session, TerminalId: id}))
		sendText("terminal=" + strings.TrimSpace(scenario.Must(a.client.TerminalOutput(ctx, sdk.TerminalOutputRequest{SessionId: session, TerminalId: id})).Output))
		scenario.Must(a.client.KillTerminal(ctx, sdk.KillTerminalRequest{SessionId: session, TerminalId: id}))
		scenario.Must(a.client.ReleaseTerminal(ctx, sdk.ReleaseTerminalRequest{SessionId: session, TerminalId: id}))
	}
	sendText("echo=" + scenario.ParseJSON[scenario.Echo]("%s", scenario.Must(a.client.CallExtension(ctx, "_client/echo", scenario.Echo{Text: "ping"}))).Text)
	a.sendUpdate(ctx, sdk.UpdateToolCall("edit", sdk.WithUpdateStatus(sdk.ToolCallStatusCompleted)))
}
