package adapter_test

import (
	"context"
	"fmt"
	"log"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/acpv2/state"
	"github.com/acpgen/acpgen/generated/adapter"
	"github.com/acpgen/acpgen/generated/convert"
	"github.com/acpgen/acpgen/generated/sessions"
)

func requireValue[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

var info = acpv2.Implementation{Name: "greeter", Version: "1.0.0"}

func newV1Agent() acp.Agent {
	return &acpv1.Agent{
		SessionNew: func(context.Context, *acpv1.ClientConn, *acpv1.NewSessionRequest) (*acpv1.NewSessionResponse, error) {
			return &acpv1.NewSessionResponse{SessionID: "s"}, nil
		},
		SessionPrompt: func(ctx context.Context, client *acpv1.ClientConn, req *acpv1.PromptRequest) (*acpv1.PromptResponse, error) {
			err := client.SessionUpdate(ctx, &acpv1.SessionNotification{SessionID: req.SessionID, Update: acpv1.AgentText("Hello!")})
			return &acpv1.PromptResponse{StopReason: acpv1.StopReasonEndTurn}, err
		},
	}
}

func newV2Agent() acp.Agent {
	store := &sessions.Store{Turn: func(ctx context.Context, turn *sessions.Turn) error { return turn.Say(ctx, "Hello!") }}
	return store.Agent(info)
}

// promptWithV1Client returns the agent's reply to a prompt.
func promptWithV1Client(ctx context.Context, transport acp.Transport) (reply string) {
	client := &acpv1.Client{
		SessionUpdate: func(_ context.Context, _ *acpv1.AgentConn, notification *acpv1.SessionNotification) error {
			if chunk, ok := notification.Update.(*acpv1.SessionUpdateAgentMessageChunk); ok {
				reply += chunk.Content.(*acpv1.ContentBlockText).Text
			}
			return nil
		},
		SessionRequestPermission: func(context.Context, *acpv1.AgentConn, *acpv1.RequestPermissionRequest) (*acpv1.RequestPermissionResponse, error) {
			return acpv1.PermissionCancelled(), nil
		},
	}
	agent := requireValue(client.Connect(ctx, transport, nil))
	defer agent.Close()
	session := requireValue(agent.SessionNew(ctx, &acpv1.NewSessionRequest{Cwd: "/work"}))
	requireValue(agent.SessionPrompt(ctx, &acpv1.PromptRequest{SessionID: session.SessionID, Prompt: []acpv1.ContentBlock{acpv1.TextBlock("Hi!")}}))
	return reply
}

func promptWithV2Client(ctx context.Context, transport acp.Transport) string {
	turnCtx, endTurn := context.WithCancel(ctx)
	defer endTurn()
	client := &acpv2.Client{Info: info}
	var store state.Store
	client.SessionUpdate = func(_ context.Context, _ *acpv2.AgentConn, notification *acpv2.UpdateSessionNotification) error {
		if update, ok := notification.Update.(*acpv2.SessionUpdateStateUpdate); ok && update.State.WireTag() == "idle" {
			defer endTurn()
		}
		return store.ApplySessionUpdate(notification)
	}
	client.SessionRequestPermission = func(_ context.Context, _ *acpv2.AgentConn, req *acpv2.RequestPermissionRequest) (*acpv2.RequestPermissionResponse, error) {
		return acpv2.PermissionCancelled(), store.ApplySessionRequestPermission(req)
	}
	agent := requireValue(client.Connect(ctx, transport, nil))
	defer agent.Close()
	session := requireValue(agent.SessionNew(ctx, &acpv2.NewSessionRequest{Cwd: "/work"}))
	requireValue(agent.SessionPrompt(ctx, &acpv2.PromptRequest{SessionID: session.SessionID, Prompt: []acpv2.ContentBlock{acpv2.TextBlock("Hi!")}}))
	<-turnCtx.Done()
	return store.Session(session.SessionID).AgentMessages()[0].Text()
}

// startServer starts an agent that serves both versions.
func startServer(ctx context.Context, agent acp.Agent) acp.Transport {
	local, transport := acp.Pipe()
	go func() {
		err := adapter.Serve(ctx, transport, agent, nil)
		if err != nil {
			log.Print(err)
		}
	}()
	return local
}

func ExampleServe() {
	ctx := context.Background()
	fmt.Println(promptWithV1Client(ctx, startServer(ctx, newV2Agent())), promptWithV2Client(ctx, startServer(ctx, newV2Agent())))
	fmt.Println(promptWithV1Client(ctx, startServer(ctx, newV1Agent())), promptWithV2Client(ctx, startServer(ctx, newV1Agent())))
	// Output:
	// Hello! Hello!
	// Hello! Hello!
}

// newLauncher starts an agent that serves its own version only.
func newLauncher(agent acp.Agent) adapter.Launcher {
	return func(ctx context.Context) (acp.Transport, error) {
		local, remote := acp.Pipe()
		go func() { _ = agent.Serve(ctx, remote, nil) }()
		return local, nil
	}
}

func ExampleDial() {
	ctx := context.Background()
	for _, launch := range []adapter.Launcher{newLauncher(newV1Agent()), newLauncher(newV2Agent())} {
		transport := adapter.Dial(ctx, launch, &adapter.Options{
			OnLoss: func(loss adapter.Loss) { log.Println(loss.Code, loss.Element) },
		})
		fmt.Println(promptWithV2Client(ctx, transport), promptWithV1Client(ctx, adapter.Dial(ctx, launch, nil)))
	}
	// Output:
	// Hello! Hello!
	// Hello! Hello!
}

func ExampleSteps() {
	link := &acpv1.ContentBlockResourceLink{Name: "a", URI: "/src/a.go"}
	converter := convert.Converter{Steps: adapter.Steps()}
	block, ok := converter.ContentBlockToV2(link)
	fmt.Println(block.(*acpv2.ContentBlockResourceLink).URI, ok, converter.Losses)

	converter = convert.Converter{}
	_, ok = converter.ContentBlockToV2(link)
	fmt.Println(ok, converter.Err)
	// Output:
	// file:///src/a.go true []
	// false converting ResourceLink.uri needs Converter.Steps; set it to adapter.Steps()
}
