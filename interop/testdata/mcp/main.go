// Mcp is the Go equivalent of peers/ts/mcp.js. It builds in a module of unstable bindings.
//
//	mcp agent
//	mcp client AGENT [ARG...]
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/acpgen/acpgen/generated/acp"
	bindings "github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/acpv2/acpmcp"
)

func main() {
	run := runClient
	if os.Args[1] == "agent" {
		run = serveAgent
	}
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

type input struct {
	Text string `json:"text"`
}

func handleEcho(ctx context.Context, call *mcp.CallToolRequest, in input) (*mcp.CallToolResult, any, error) {
	err := call.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: "p", Progress: 1, Message: "half"})
	req := acpmcp.Request(ctx)
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: fmt.Sprintf("%s %s %s", in.Text, *req.SessionID, *req.ToolCallID)}}}, nil, err
}

func runClient(ctx context.Context) error {
	server := mcp.NewServer(&mcp.Implementation{Name: "tools"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "echo"}, handleEcho)

	var provider acpmcp.Provider
	client := &bindings.Client{MCPMessage: provider.Handle}
	servers := []bindings.MCPServer{provider.Offer("tools", server)}

	setEmptyHandler(&client.SessionUpdate)
	setRejectingHandler(&client.SessionRequestPermission)
	cmd := exec.Command(os.Args[2], os.Args[3:]...)
	cmd.Stderr = os.Stderr
	process, err := acp.Start(cmd)
	if err != nil {
		return err
	}
	agent, err := client.Connect(ctx, process, nil)
	if err != nil {
		return err
	}
	defer agent.Close()
	session, err := agent.SessionNew(ctx, &bindings.NewSessionRequest{Cwd: "/", MCPServers: servers})
	if err == nil {
		fmt.Println(session.SessionID)
	}
	return err
}

// capabilities is JSON, so that this file compiles for both versions.
var capabilities = map[int]string{1: `{"mcpCapabilities":{"acp":true}}`, 2: `{"session":{"mcp":{"acp":{}}}}`}

func serveAgent(ctx context.Context) error {
	var caller acpmcp.Caller
	agent := &bindings.Agent{MCPMessage: caller.Handle}
	agent.SessionNew = func(ctx context.Context, client *bindings.ClientConn, req *bindings.NewSessionRequest) (*bindings.NewSessionResponse, error) {
		progress := make(chan string, 1)
		mcpClient := mcp.NewClient(&mcp.Implementation{Name: "agent"}, &mcp.ClientOptions{
			ProgressNotificationHandler: func(_ context.Context, note *mcp.ProgressNotificationClientRequest) { progress <- note.Params.Message },
		})
		server, sessionID := req.MCPServers[0].(*bindings.MCPServerACP), bindings.SessionID("s1")
		tools, err := mcpClient.Connect(ctx, caller.Transport(client, server, sessionID), nil)
		if err != nil {
			return nil, err
		}
		defer tools.Close()
		call := &mcp.CallToolParams{Name: "echo", Arguments: input{"hi"}, Meta: mcp.Meta{"progressToken": "p"}}
		result, err := tools.CallTool(acpmcp.WithToolCall(ctx, "t1"), call)
		if err != nil {
			return nil, err
		}
		return &bindings.NewSessionResponse{SessionID: bindings.SessionID(<-progress + " " + result.Content[0].(*mcp.TextContent).Text)}, nil
	}
	if err := json.Unmarshal([]byte(capabilities[bindings.Version]), &agent.Capabilities); err != nil {
		return err
	}
	setRejectingHandler(&agent.SessionPrompt)
	setRejectingHandler(&agent.SessionList)
	setRejectingHandler(&agent.SessionResume)
	setRejectingHandler(&agent.SessionClose)
	setEmptyHandler(&agent.SessionCancel)
	return agent.Serve(ctx, acp.Stdio(), nil)
}

func setRejectingHandler[Peer, Params, Result any](handler *func(context.Context, Peer, *Params) (*Result, error)) {
	*handler = func(context.Context, Peer, *Params) (*Result, error) { return nil, acp.ErrMethodNotFound }
}

func setEmptyHandler[Peer, Params any](handler *func(context.Context, Peer, *Params) error) {
	*handler = func(context.Context, Peer, *Params) error { return nil }
}
