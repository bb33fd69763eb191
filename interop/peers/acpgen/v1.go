package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/interop/peers/scenario"
)

const sessionV1 = "session"

type stateV1 struct {
	cwd     string
	history []string
}

func newAgentV1() *acpv1.Agent {
	var state stateV1
	agent := &acpv1.Agent{
		SessionNew: func(_ context.Context, _ *acpv1.ClientConn, req *acpv1.NewSessionRequest) (*acpv1.NewSessionResponse, error) {
			state.cwd = req.Cwd
			return &acpv1.NewSessionResponse{SessionID: sessionV1}, nil
		},
		SessionPrompt: func(ctx context.Context, client *acpv1.ClientConn, req *acpv1.PromptRequest) (*acpv1.PromptResponse, error) {
			if req.Prompt[0].(*acpv1.ContentBlockText).Text == "hang" {
				_, _ = requestPermissionV1(ctx, client, "hang")
				<-ctx.Done()
				return nil, ctx.Err()
			}
			state.runWorkTurn(ctx, client)
			return &acpv1.PromptResponse{StopReason: acpv1.StopReasonEndTurn}, nil
		},
		SessionLoad: func(ctx context.Context, client *acpv1.ClientConn, _ *acpv1.LoadSessionRequest) (*acpv1.LoadSessionResponse, error) {
			for _, text := range state.history {
				sendUpdateV1(ctx, client, acpv1.AgentText(text))
			}
			return nil, nil
		},
		Extensions: []acp.Handler[*acpv1.ClientConn]{acp.HandleRequest("_agent/echo", handleEcho[*acpv1.ClientConn])},
	}
	setFixedResult(&agent.SessionResume, "{}")
	return agent
}

func sendUpdateV1(ctx context.Context, client *acpv1.ClientConn, update acpv1.SessionUpdate) {
	scenario.ExitOnError(client.SessionUpdate(ctx, &acpv1.SessionNotification{SessionID: sessionV1, Update: update}))
}

func requestPermissionV1(ctx context.Context, client *acpv1.ClientConn, id acpv1.ToolCallID) (*acpv1.RequestPermissionResponse, error) {
	return client.SessionRequestPermission(ctx, &acpv1.RequestPermissionRequest{
		SessionID: sessionV1, ToolCall: acpv1.ToolCallUpdate{ToolCallID: id}, Options: *scenario.ParseJSON[[]acpv1.PermissionOption](scenario.Options),
	})
}

func (s *stateV1) runWorkTurn(ctx context.Context, client *acpv1.ClientConn) {
	sendText := func(parts ...any) {
		s.history = append(s.history, fmt.Sprint(parts...)+";")
		sendUpdateV1(ctx, client, acpv1.AgentText(s.history[len(s.history)-1]))
	}
	path := filepath.Join(s.cwd, "note.txt")
	sendText("one")
	sendText("two 🙂")
	sendUpdateV1(ctx, client, &acpv1.SessionUpdateToolCall{
		ToolCallID: "edit", Title: "Edit", Status: new(acpv1.ToolCallStatusPending),
		Content: []acpv1.ToolCallContent{&acpv1.ToolCallContentDiff{Path: path, OldText: new("a\n"), NewText: "b\n"}},
	})
	sendText("permission=", scenario.Must(requestPermissionV1(ctx, client, "edit")).Outcome.(*acpv1.RequestPermissionOutcomeSelected).OptionID)
	if client.Capabilities().Has(acpv1.ClientCapElicitationForm) {
		form := scenario.Must(client.ElicitationCreate(ctx, scenario.ParseJSON[acpv1.CreateElicitationRequest](scenario.Elicitation, sessionV1)))
		if accepted, ok := form.Action.(*acpv1.CreateElicitationResponseAccept); ok {
			sendText("name=", accepted.Content["name"])
		}
	}
	if client.Capabilities().Has(acpv1.ClientCapTerminal) {
		scenario.Must(client.FSWriteTextFile(ctx, &acpv1.WriteTextFileRequest{SessionID: sessionV1, Path: path, Content: "héllo"}))
		sendText("file=", scenario.Must(client.FSReadTextFile(ctx, &acpv1.ReadTextFileRequest{SessionID: sessionV1, Path: path})).Content)
		id := scenario.Must(client.TerminalCreate(ctx, &acpv1.CreateTerminalRequest{SessionID: sessionV1, Command: "echo", Args: []string{"ran"}})).TerminalID
		scenario.Must(client.TerminalWaitForExit(ctx, &acpv1.WaitForTerminalExitRequest{SessionID: sessionV1, TerminalID: id}))
		sendText("terminal=", strings.TrimSpace(scenario.Must(client.TerminalOutput(ctx, &acpv1.TerminalOutputRequest{SessionID: sessionV1, TerminalID: id})).Output))
		scenario.Must(client.TerminalKill(ctx, &acpv1.KillTerminalRequest{SessionID: sessionV1, TerminalID: id}))
		scenario.Must(client.TerminalRelease(ctx, &acpv1.ReleaseTerminalRequest{SessionID: sessionV1, TerminalID: id}))
	}
	sendText("echo=", callClientEcho(ctx, client))
	sendUpdateV1(ctx, client, &acpv1.SessionUpdateToolCallUpdate{ToolCallID: "edit", Status: new(acpv1.ToolCallStatusCompleted)})
}

func newClientV1(transcript *scenario.Transcript) *acpv1.Client {
	files, output := map[string]string{}, ""
	client := &acpv1.Client{
		Capabilities: acpv1.NewClientCapabilities(acpv1.ClientCapElicitationForm),
		SessionUpdate: func(_ context.Context, _ *acpv1.AgentConn, note *acpv1.SessionNotification) error {
			switch update := note.Update.(type) {
			case *acpv1.SessionUpdateAgentMessageChunk:
				transcript.PrintText(update.Content.(*acpv1.ContentBlockText).Text)
			case *acpv1.SessionUpdateToolCall:
				transcript.PrintToolStatus(string(*update.Status))
			case *acpv1.SessionUpdateToolCallUpdate:
				if update.Status != nil {
					transcript.PrintToolStatus(string(*update.Status))
				}
			default:
			}
			return nil
		},
		SessionRequestPermission: func(ctx context.Context, agent *acpv1.AgentConn, req *acpv1.RequestPermissionRequest) (*acpv1.RequestPermissionResponse, error) {
			if req.ToolCall.ToolCallID == "hang" {
				// SessionCancel responds with "cancelled", so the result below is discarded.
				scenario.ExitOnError(agent.SessionCancel(ctx, &acpv1.CancelNotification{SessionID: req.SessionID}))
			}
			return acpv1.PermissionSelected(req.Options[0].OptionID), nil
		},
		FSWriteTextFile: func(_ context.Context, _ *acpv1.AgentConn, req *acpv1.WriteTextFileRequest) (*acpv1.WriteTextFileResponse, error) {
			files[req.Path] = req.Content
			return nil, nil
		},
		FSReadTextFile: func(_ context.Context, _ *acpv1.AgentConn, req *acpv1.ReadTextFileRequest) (*acpv1.ReadTextFileResponse, error) {
			return &acpv1.ReadTextFileResponse{Content: files[req.Path]}, nil
		},
		TerminalCreate: func(_ context.Context, _ *acpv1.AgentConn, req *acpv1.CreateTerminalRequest) (*acpv1.CreateTerminalResponse, error) {
			output = strings.Join(req.Args, " ")
			return &acpv1.CreateTerminalResponse{TerminalID: "terminal"}, nil
		},
		TerminalOutput: func(context.Context, *acpv1.AgentConn, *acpv1.TerminalOutputRequest) (*acpv1.TerminalOutputResponse, error) {
			return &acpv1.TerminalOutputResponse{Output: output}, nil
		},
		Extensions: []acp.Handler[*acpv1.AgentConn]{acp.HandleRequest("_client/echo", handleEcho[*acpv1.AgentConn])},
	}
	setFixedResult(&client.ElicitationCreate, scenario.Accept)
	setFixedResult(&client.TerminalWaitForExit, `{"exitCode":0}`)
	setFixedResult(&client.TerminalKill, "{}")
	setFixedResult(&client.TerminalRelease, "{}")
	return client
}

func runClientV1(ctx context.Context, transport acp.Transport) {
	var transcript scenario.Transcript
	agent := scenario.Must(newClientV1(&transcript).Connect(ctx, transport, nil))
	callAgentEcho(ctx, agent)
	cwd := scenario.Must(os.Getwd())
	id := scenario.Must(agent.SessionNew(ctx, &acpv1.NewSessionRequest{Cwd: cwd})).SessionID
	for _, text := range []string{"work", "hang"} {
		prompt := &acpv1.PromptRequest{SessionID: id, Prompt: []acpv1.ContentBlock{acpv1.TextBlock(text)}}
		fmt.Println("stop", scenario.Must(agent.SessionPrompt(ctx, prompt)).StopReason)
	}
	transcript.PrintReplay("replayed ", func() { scenario.Must(agent.SessionLoad(ctx, &acpv1.LoadSessionRequest{SessionID: id, Cwd: cwd})) })
	transcript.PrintReplay("resumed", func() { scenario.Must(agent.SessionResume(ctx, &acpv1.ResumeSessionRequest{SessionID: id, Cwd: cwd})) })
	scenario.ExitOnError(agent.Close())
}
