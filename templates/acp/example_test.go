package acp_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/sessions"
)

func exitOnError(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func newAgent() *acpv1.Agent {
	return &acpv1.Agent{
		SessionNew: func(context.Context, *acpv1.ClientConn, *acpv1.NewSessionRequest) (*acpv1.NewSessionResponse, error) {
			return &acpv1.NewSessionResponse{SessionID: "s"}, nil
		},
		SessionPrompt: func(_ context.Context, _ *acpv1.ClientConn, req *acpv1.PromptRequest) (*acpv1.PromptResponse, error) {
			return nil, acp.SessionNotFound(req.SessionID)
		},
	}
}

func newClient(updates chan<- string) *acpv1.Client {
	return &acpv1.Client{
		SessionUpdate: func(_ context.Context, _ *acpv1.AgentConn, note *acpv1.SessionNotification) error {
			updates <- note.Update.WireTag()
			return nil
		},
		SessionRequestPermission: func(context.Context, *acpv1.AgentConn, *acpv1.RequestPermissionRequest) (*acpv1.RequestPermissionResponse, error) {
			return acpv1.PermissionCancelled(), nil
		},
	}
}

// connectInMemory connects a client to an agent in memory.
func connectInMemory(ctx context.Context, client *acpv1.Client, agent *acpv1.Agent, opts *acp.Options) *acpv1.AgentConn {
	agentEnd, clientEnd := acp.Pipe()
	_, err := agent.Start(ctx, agentEnd, nil)
	exitOnError(err)
	conn, err := client.Connect(ctx, clientEnd, opts)
	exitOnError(err)
	return conn
}

func ExampleCapabilityError() {
	ctx, agent := context.Background(), newAgent()
	agent.Capabilities = acpv1.NewAgentCapabilities(acpv1.AgentCapPromptImage)
	conn := connectInMemory(ctx, newClient(nil), agent, nil)
	defer conn.Close()

	fmt.Println(conn.Capabilities().Has(acpv1.AgentCapPromptImage))
	fmt.Println(conn.Capabilities().Handles(acpv1.MethodSessionLoad))

	_, err := conn.SessionLoad(ctx, &acpv1.LoadSessionRequest{SessionID: "old", Cwd: "/src"})
	if missing, ok := errors.AsType[*acp.CapabilityError](err); ok {
		fmt.Println("the agent lacks", missing.Capability)
	}
	// Output:
	// true
	// false
	// the agent lacks loadSession
}

func ExampleAfterReply() {
	ctx, agent, updates := context.Background(), newAgent(), make(chan string)
	agent.SessionNew = func(ctx context.Context, client *acpv1.ClientConn, _ *acpv1.NewSessionRequest) (*acpv1.NewSessionResponse, error) {
		const id = "s"
		acp.AfterReply(ctx, func(ctx context.Context) {
			commands := &acpv1.SessionUpdateAvailableCommandsUpdate{
				AvailableCommands: []acpv1.AvailableCommand{{Name: "test", Description: "Run the tests"}},
			}
			if err := client.SessionUpdate(ctx, &acpv1.SessionNotification{SessionID: id, Update: commands}); err != nil {
				log.Print(err)
			}
		})
		return &acpv1.NewSessionResponse{SessionID: id}, nil
	}
	conn := connectInMemory(ctx, newClient(updates), agent, nil)
	defer conn.Close()

	session, err := conn.SessionNew(ctx, &acpv1.NewSessionRequest{Cwd: "/src"})
	exitOnError(err)
	fmt.Println(session.SessionID, <-updates)
	// Output: s available_commands_update
}

func ExampleHandleRequest() {
	ctx, agent := context.Background(), newAgent()
	type Query struct{ Text string }
	type Count struct{ Bytes int }

	agent.Extensions = append(agent.Extensions,
		acp.HandleRequest("_example.com/count", func(_ context.Context, _ *acpv1.ClientConn, query *Query) (*Count, error) {
			return &Count{Bytes: len(query.Text)}, nil
		}))
	conn := connectInMemory(ctx, newClient(nil), agent, nil)
	defer conn.Close()

	count, err := acp.Call[Count](ctx, conn, "_example.com/count", &Query{Text: "four"})
	exitOnError(err)
	fmt.Println(count.Bytes)
	// Output: 4
}

func ExampleInterceptor() {
	ctx := context.Background()
	opts := &acp.Options{Interceptors: []acp.Interceptor{
		func(ctx context.Context, inv *acp.Invocation, next acp.Invoker) (any, error) {
			result, err := next(ctx, inv)
			fmt.Println(inv.Method, "failed:", err != nil)
			return result, err
		},
	}}
	conn := connectInMemory(ctx, newClient(nil), newAgent(), opts)
	defer conn.Close()

	_, err := conn.SessionPrompt(ctx, &acpv1.PromptRequest{SessionID: "unknown"})
	fmt.Println(errors.Is(err, acp.ErrResourceNotFound))
	// Output:
	// initialize failed: false
	// session/prompt failed: true
	// true
}

func ExampleServe() {
	ctx, v1Agent := context.Background(), newAgent()
	store := &sessions.Store{Turn: func(ctx context.Context, turn *sessions.Turn) error { return turn.Say(ctx, turn.Text()) }}
	v2Agent := store.Agent(acpv2.Implementation{Name: "echo", Version: "1.0.0"})
	transport, clientEnd := acp.Pipe()
	go func() {
		err := acp.Serve(ctx, transport, nil, v1Agent, v2Agent)
		exitOnError(err)
	}()

	conn, err := newClient(nil).Connect(ctx, clientEnd, nil)
	exitOnError(err)
	defer conn.Close()
	fmt.Println(conn.Introduction().ProtocolVersion)
	// Output: 1
}

func Example() {
	ctx := context.Background()
	agentEnd, clientEnd := acp.Pipe() // two processes use acp.Stdio and acp.Start
	_, err := newAgent().Start(ctx, agentEnd, nil)
	exitOnError(err)
	conn, err := newClient(nil).Connect(ctx, clientEnd, nil)
	exitOnError(err)
	defer conn.Close()

	session, err := conn.SessionNew(ctx, &acpv1.NewSessionRequest{Cwd: "/src"})
	exitOnError(err)
	fmt.Println(session.SessionID)
	// Output: s
}

func ExampleAsError() {
	ctx, relay := context.Background(), newAgent()
	backend := connectInMemory(ctx, newClient(nil), newAgent(), nil)
	defer backend.Close()
	relay.SessionPrompt = func(ctx context.Context, _ *acpv1.ClientConn, req *acpv1.PromptRequest) (*acpv1.PromptResponse, error) {
		response, err := backend.SessionPrompt(ctx, req)
		if err != nil {
			return nil, acp.AsError(err) // err itself would be sent as an internal error
		}
		return response, nil
	}
	conn := connectInMemory(ctx, newClient(nil), relay, nil)
	defer conn.Close()

	_, err := conn.SessionPrompt(ctx, &acpv1.PromptRequest{SessionID: "unknown"})
	fmt.Println(errors.Is(err, acp.ErrResourceNotFound))
	// Output: true
}

func ExampleRequirement() {
	err := (&acpv2.NewSessionRequest{Cwd: "src"}).Validate()
	if violation, ok := errors.AsType[*acpjson.Error](err); ok {
		fmt.Printf("%s: %v\n", violation.Requirement, violation)
	}
	// Output: absolute-cwd: cwd: expected an absolute path
}

func ExampleRedactSecrets() {
	fmt.Printf("%s\n", acp.RedactSecrets([]byte(`{"env":[{"name":"API_KEY","value":"1234"}]}`)))
	// Output: {"env":[{"name":"API_KEY","value":"[redacted]"}]}
}

// A relay reads messages from one transport and writes them to another.
func ExampleOutbox() {
	ctx := context.Background()
	input := acp.NewStream(strings.NewReader(`{"jsonrpc":"2.0","method":"session/cancel","params":{"sessionId":"a"}}`), io.Discard)
	output := acp.NewOutbox(acp.NewStream(nil, os.Stdout), 0)
	for line, err := input.Read(); err == nil; line, err = input.Read() {
		message, err := acp.ParseMessage(line)
		exitOnError(err)
		message.Params = acp.ReplaceMember(message.Params, "sessionId", acpjson.Raw(`"b"`))
		exitOnError(output.Put(&message))
		exitOnError(output.Wait(ctx))
	}
	exitOnError(output.Drain(ctx, acp.DefaultGrace))
	// Output: {"jsonrpc":"2.0","method":"session/cancel","params":{"sessionId":"b"}}
}
