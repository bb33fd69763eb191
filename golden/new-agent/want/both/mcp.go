package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/my-agent/generated/acpv2"
	"example.com/my-agent/generated/sessions"
)

const connectTimeout = 30 * time.Second

// mcpRegistry maps the id of each open session to its []*mcpServer.
type mcpRegistry struct{ servers sync.Map }

type mcpServer struct {
	name    string
	session *mcp.ClientSession
	tools   []tool
	// failure is a connection error that the next turn must report.
	failure error
}

func (r *mcpRegistry) getServers(id acpv2.SessionID) []*mcpServer {
	value, _ := r.servers.Load(id)
	servers, _ := value.([]*mcpServer)
	return servers
}

// replaceServers closes the session's previous servers.
func (r *mcpRegistry) replaceServers(id acpv2.SessionID, servers []*mcpServer) {
	var closing sync.WaitGroup
	defer closing.Wait()
	for _, server := range r.getServers(id) {
		if server.session != nil {
			closing.Go(func() { _ = server.session.Close() })
		}
	}
	if r.servers.Store(id, servers); servers == nil {
		r.servers.Delete(id)
	}
}

func (r *mcpRegistry) listTools(id acpv2.SessionID) (tools []tool) {
	for _, server := range r.getServers(id) {
		for _, t := range server.tools {
			for slices.ContainsFunc(tools, func(other tool) bool { return other.Name == t.Name }) {
				t.Name += "_"
			}
			tools = append(tools, t)
		}
	}
	return tools
}

// reportFailures uses a message, since not every client shows notices.
func (r *mcpRegistry) reportFailures(ctx context.Context, turn *sessions.Turn) (err error) {
	for _, server := range r.getServers(turn.ID) {
		if server.failure != nil && err == nil {
			err, server.failure = turn.Say(ctx, fmt.Sprintf("The MCP server %q is unavailable: %v\n\n", server.name, server.failure)), nil
		}
	}
	return err
}

// connectServers does not fail: the session works without an unavailable server.
func connectServers(ctx context.Context, setup sessions.Setup) (servers []*mcpServer) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	var connecting sync.WaitGroup
	defer connecting.Wait()
	for _, config := range setup.MCPServers {
		server := new(mcpServer)
		servers = append(servers, server)
		connecting.Go(func() {
			if server.failure = server.connectAndListTools(ctx, config, string(setup.Cwd)); server.failure != nil {
				log.Printf("The MCP server %q is unavailable: %v", server.name, server.failure)
			}
		})
	}
	return servers
}

// invalidNameCharacter matches a character that model APIs reject in a tool's name.
var invalidNameCharacter = regexp.MustCompile(`[^A-Za-z0-9_-]`)

func (s *mcpServer) connectAndListTools(ctx context.Context, config acpv2.MCPServer, cwd string) (err error) {
	var transport mcp.Transport
	switch config := config.(type) {
	case *acpv2.MCPServerStdio:
		cmd := exec.Command(string(config.Command), config.Args...)
		cmd.Dir, cmd.Stderr = cwd, os.Stderr
		cmd.Env = cmd.Environ()
		for _, variable := range config.Env {
			cmd.Env = append(cmd.Env, variable.Name+"="+variable.Value)
		}
		s.name, transport = config.Name, &mcp.CommandTransport{Command: cmd, TerminateDuration: time.Second}
	case *acpv2.MCPServerHTTP:
		client := &http.Client{Transport: headerTransport{config}}
		s.name, transport = config.Name, &mcp.StreamableClientTransport{Endpoint: config.URL, HTTPClient: client, DisableStandaloneSSE: true}
	default:
		return fmt.Errorf("unsupported transport %q", config.WireTag())
	}
	client := mcp.NewClient(&mcp.Implementation{Name: info.Name, Version: info.Version}, nil)
	if s.session, err = client.Connect(ctx, transport, nil); err != nil || s.session.InitializeResult().Capabilities.Tools == nil {
		return err
	}
	for remote, err := range s.session.Tools(ctx, nil) {
		if err != nil {
			return err
		}
		schema, _ := json.Marshal(remote.InputSchema) // InputSchema was decoded from JSON
		name := invalidNameCharacter.ReplaceAllString(s.name+"__"+remote.Name, "_")
		s.tools = append(s.tools, newTool(name, acpv2.ToolKindOther, remote.Description, string(schema),
			func(ctx context.Context, turn *sessions.Turn, call *sessions.ToolCall, input json.RawMessage) (string, error) {
				// A server's read-only annotation cannot be verified, so every tool requires permission.
				title := fmt.Sprintf("Call %s on the MCP server %s?", remote.Name, s.name)
				if err := requestPermission(ctx, turn, call, title, fmt.Sprintf("mcp:%q%q", s.name, remote.Name)); err != nil {
					return "", err
				}
				return s.callTool(ctx, remote.Name, input)
			}))
	}
	return nil
}

func (s *mcpServer) callTool(ctx context.Context, name string, input json.RawMessage) (string, error) {
	result, err := s.session.CallTool(ctx, &mcp.CallToolParams{Name: name, Arguments: input})
	if err != nil {
		return "", fmt.Errorf("the MCP server %q failed: %w", s.name, err)
	}
	var parts []string
	for _, content := range result.Content {
		if text, ok := content.(*mcp.TextContent); ok {
			parts = append(parts, text.Text)
		} else {
			parts = append(parts, "[content that is not text]")
		}
	}
	if structured, err := json.Marshal(result.StructuredContent); parts == nil && result.StructuredContent != nil && err == nil {
		parts = append(parts, string(structured))
	}
	if result.IsError {
		return "", errors.New(strings.Join(parts, "\n"))
	}
	return strings.Join(parts, "\n"), nil
}

// headerTransport adds a server's headers, which may be secret, to requests for that
// server, and not to a redirect to another origin.
type headerTransport struct{ server *acpv2.MCPServerHTTP }

func (t headerTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	if own, err := url.Parse(t.server.URL); err == nil && own.Scheme == req.URL.Scheme && own.Host == req.URL.Host {
		req = req.Clone(req.Context())
		for _, header := range t.server.Headers {
			req.Header.Add(header.Name, header.Value)
		}
	}
	return http.DefaultTransport.RoundTrip(req)
}
