package acpclient_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/sessions"
	"github.com/acpgen/acpgen/templates/acpclient"
)

func requireValue[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// startGreeter starts an agent in this process, and returns the transport to it.
func startGreeter(ctx context.Context) acp.Transport {
	store := &sessions.Store{Turn: func(ctx context.Context, turn *sessions.Turn) error { return turn.Say(ctx, "Hi!") }}
	agentTransport, clientTransport := acp.Pipe()
	requireValue(store.Agent(acpv2.Implementation{Name: "greeter", Version: "1.0.0"}).Start(ctx, agentTransport, nil))
	return clientTransport
}

func Example() {
	ctx := context.Background()
	client := requireValue(acpclient.Connect(ctx, startGreeter(ctx), nil)) // or acpclient.Start, for a command
	defer client.Close()
	session := requireValue(client.NewSession(ctx, nil))
	turn := session.SendPrompt(ctx, acpv2.TextBlock("Hello!"))
	for text := range turn.StreamText() {
		fmt.Print(text)
	}
	fmt.Println("\nStop reason:", requireValue(turn.Wait()))
	// Output:
	// Hi!
	// Stop reason: end_turn
}

func ExampleClient_ResumeSession() {
	ctx := context.Background()
	client := requireValue(acpclient.Connect(ctx, startGreeter(ctx), nil))
	defer client.Close()
	requireValue(requireValue(client.NewSession(ctx, nil)).SendPrompt(ctx, acpv2.TextBlock("Hello!")).Wait())

	for info, err := range client.ListSessions(ctx, nil) {
		if err != nil {
			log.Panic(err)
		}
		session := requireValue(client.ResumeSession(ctx, &acpv2.ResumeSessionRequest{
			SessionID: info.SessionID, Cwd: info.Cwd, ReplayFrom: &acpv2.ReplayFromStart{},
		}))
		fmt.Println(session.GetState().UserMessages()[0].Text())
	}
	// Output: Hello!
}

func ExampleOptions() {
	opts := &acpclient.Options{
		Permissions: acpclient.Permissions{
			Allow: []acpv2.ToolKind{acpv2.ToolKindRead, acpv2.ToolKindSearch},
			Deny:  []acpv2.ToolKind{acpv2.ToolKindDelete},
			Ask: func(_ context.Context, request *acpclient.PermissionRequest) acpv2.PermissionOptionID {
				log.Printf("rejecting %s: %q", request.Kind, request.Params.Title)
				return request.FindOption(acpv2.PermissionOptionKindRejectOnce)
			},
		},
		ChooseAuthMethod: func(_ context.Context, methods []acpclient.AuthMethod) (acpv2.AuthMethodID, error) {
			return methods[0].ID, nil // an interactive client asks the user
		},
		RunTerminalLogin: func(_ context.Context, cmd *exec.Cmd) error {
			cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
			return cmd.Run()
		},
	}
	client := requireValue(acpclient.Start(context.Background(), exec.Command("my-agent"), opts))
	defer client.Close()
}

func ExampleFileHost_Register() {
	client := new(acpv1.Client)
	files := &acpclient.FileHost{Roots: []string{"/src/project"}, ReadOnly: true}
	terminals := &acpclient.TerminalHost{Roots: files.Roots}
	files.Register(client)
	terminals.Register(client)
	fmt.Println(client.FSReadTextFile != nil, client.FSWriteTextFile != nil, client.TerminalCreate != nil)
	// Output: true false true
}
