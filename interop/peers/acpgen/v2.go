package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/sessions"
	"github.com/acpgen/acpgen/interop/peers/scenario"
)

var info = acpv2.Implementation{Name: "acpgen", Version: "0"}

func newAgentV2() *acpv2.Agent {
	agent := (&sessions.Store{Turn: runTurnV2}).Agent(info)
	agent.Extensions = append(agent.Extensions, acp.HandleRequest("_agent/echo", handleEcho[*acpv2.ClientConn]))
	return agent
}

func runTurnV2(ctx context.Context, turn *sessions.Turn) error {
	requestPermission := func(id string) (acpv2.PermissionOptionID, error) {
		return turn.RequestPermission(ctx, scenario.ParseJSON[acpv2.RequestPermissionRequest](
			`{"sessionId":"","title":%q,"subject":{"type":"tool_call","toolCall":{"toolCallId":%[1]q}},"options":%s}`, id, scenario.Options))
	}
	if turn.Text() == "hang" {
		_, _ = requestPermission("hang")
		<-ctx.Done()
		return ctx.Err()
	}
	sendText := func(parts ...any) { scenario.ExitOnError(turn.Say(ctx, fmt.Sprint(parts...)+";")) }
	sendText("one")
	sendText("two 🙂")
	scenario.ExitOnError(turn.Update(ctx, scenario.ParseJSON[acpv2.SessionUpdateToolCallUpdate](
		`{"toolCallId":"edit","title":"Edit","status":"pending","content":[{"type":"diff","changes":[{"operation":"modify","path":%q}]}]}`,
		filepath.Join(string(turn.Setup.Cwd), "note.txt"))))
	sendText("permission=", scenario.Must(requestPermission("edit")))
	if turn.Peer.Capabilities().Has(acpv2.ClientCapElicitationForm) {
		form := scenario.Must(turn.Peer.ElicitationCreate(ctx, scenario.ParseJSON[acpv2.CreateElicitationRequest](scenario.Elicitation, turn.ID)))
		if accepted, ok := form.Action.(*acpv2.CreateElicitationResponseAccept); ok {
			sendText("name=", accepted.Content["name"])
		}
	}
	sendText("echo=", callClientEcho(ctx, turn.Peer))
	return turn.Update(ctx, scenario.ParseJSON[acpv2.SessionUpdateToolCallUpdate](`{"toolCallId":"edit","status":"completed"}`))
}

func newClientV2(transcript *scenario.Transcript, stopReasons chan<- string) *acpv2.Client {
	client := &acpv2.Client{
		Info:         info,
		Capabilities: acpv2.NewClientCapabilities(acpv2.ClientCapElicitationForm),
		SessionUpdate: func(_ context.Context, _ *acpv2.AgentConn, note *acpv2.UpdateSessionNotification) error {
			switch update := note.Update.(type) {
			case *acpv2.SessionUpdateAgentMessageChunk:
				transcript.PrintText(update.Content.(*acpv2.ContentBlockText).Text)
			case *acpv2.SessionUpdateToolCallUpdate:
				if status, ok := update.Status.Get(); ok {
					transcript.PrintToolStatus(string(status))
				}
			case *acpv2.SessionUpdateStateUpdate:
				if idle, ok := update.State.(*acpv2.StateUpdateIdle); ok && idle.StopReason != nil {
					stopReasons <- idle.StopReason.WireTag()
				}
			default:
			}
			return nil
		},
		SessionRequestPermission: func(ctx context.Context, agent *acpv2.AgentConn, req *acpv2.RequestPermissionRequest) (*acpv2.RequestPermissionResponse, error) {
			if req.Subject.(*acpv2.RequestPermissionSubjectToolCall).ToolCall.ToolCallID != "hang" {
				return acpv2.PermissionSelected(req.Options[0].OptionID), nil
			}
			scenario.ExitOnError(agent.SessionCancel(ctx, &acpv2.CancelSessionNotification{SessionID: req.SessionID}))
			<-ctx.Done() // blocks until the agent cancels the request
			return nil, ctx.Err()
		},
		Extensions: []acp.Handler[*acpv2.AgentConn]{acp.HandleRequest("_client/echo", handleEcho[*acpv2.AgentConn])},
	}
	setFixedResult(&client.ElicitationCreate, scenario.Accept)
	return client
}

func runClientV2(ctx context.Context, transport acp.Transport) {
	var transcript scenario.Transcript
	stopReasons := make(chan string, 2) // session/resume may repeat the last idle state update
	agent := scenario.Must(newClientV2(&transcript, stopReasons).Connect(ctx, transport, nil))
	callAgentEcho(ctx, agent)
	cwd := acpv2.AbsolutePath(scenario.Must(os.Getwd()))
	id := scenario.Must(agent.SessionNew(ctx, &acpv2.NewSessionRequest{Cwd: cwd})).SessionID
	for _, text := range []string{"work", "hang"} {
		scenario.Must(agent.SessionPrompt(ctx, &acpv2.PromptRequest{SessionID: id, Prompt: []acpv2.ContentBlock{acpv2.TextBlock(text)}}))
		fmt.Println("stop", <-stopReasons)
	}
	makeResumeCall := func(replayFrom acpv2.ReplayFrom) func() {
		return func() {
			scenario.Must(agent.SessionResume(ctx, &acpv2.ResumeSessionRequest{SessionID: id, Cwd: cwd, ReplayFrom: replayFrom}))
		}
	}
	transcript.PrintReplay("replayed ", makeResumeCall(&acpv2.ReplayFromStart{}))
	transcript.PrintReplay("resumed", makeResumeCall(nil))
	scenario.ExitOnError(agent.Close())
}
