package main

import (
	"context"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/my-agent/generated/acpv2"
)

// The test binary also runs as a stdio server.
func TestMain(m *testing.M) {
	if os.Getenv("RUN_AS_MCP_SERVER") == "" {
		os.Exit(m.Run())
	}
	if err := newGreeter().Run(context.Background(), &mcp.StdioTransport{}); err != nil {
		log.Fatal(err)
	}
}

func newGreeter() *mcp.Server {
	type input struct {
		Name string `json:"name"`
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "greeter"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "greet"}, func(_ context.Context, _ *mcp.CallToolRequest, in input) (*mcp.CallToolResult, any, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "Hello, " + in.Name}}}, nil, nil
	})
	return server
}

func TestMCPToolsRunOverStdioAndHTTP(t *testing.T) {
	log.SetOutput(t.Output())
	t.Cleanup(func() { log.SetOutput(os.Stderr) })
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return newGreeter() }, nil)
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer test" {
			http.Error(w, "invalid token", http.StatusForbidden)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(web.Close)
	self, err := os.Executable()
	requireNoError(t, err)
	e := newEditor(t, newStore(offlineModel{}, nil), acpv2.NewSessionRequest{MCPServers: []acpv2.MCPServer{
		&acpv2.MCPServerStdio{Name: "missing", Command: acpv2.AbsolutePath(filepath.Join(t.TempDir(), "missing"))},
		&acpv2.MCPServerStdio{Name: "local", Command: acpv2.AbsolutePath(self), Env: []acpv2.EnvVariable{{Name: "RUN_AS_MCP_SERVER", Value: "1"}}},
		&acpv2.MCPServerHTTP{Name: "web", URL: web.URL, Headers: []acpv2.HTTPHeader{{Name: "Authorization", Value: "Bearer test"}}},
	}})

	e.sendPrompt("hello")
	e.expectReply(`The MCP server "missing" is unavailable`)
	for _, name := range []string{"local", "web"} {
		for option, expected := range map[acpv2.PermissionOptionID]string{"allow": "Hello, Go", "reject": "did not allow"} {
			e.sendPrompt("/call " + name + `__greet {"name": "Go"}`)
			e.expectPermissionRequest().Reply(acpv2.PermissionSelected(option))
			e.expectReply(expected)
		}
	}
}
