package adapter

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/convert"
)

// convertMCPServers records in converter.Err a server that the agent cannot accept.
func (t *v1AgentTranslator) convertMCPServers(servers []acpv2.MCPServer) []acpv1.MCPServer {
	if servers == nil {
		return nil
	}
	converted := []acpv1.MCPServer{}
	for _, server := range servers {
		if unknownServer, ok := server.(*acpv2.MCPServerUnrecognized); ok && t.acceptsDraftTransport(unknownServer.Tag) {
			converted = append(converted, &acpv1.MCPServerUnrecognized{Tag: unknownServer.Tag, UnknownMembers: unknownServer.UnknownMembers})
		} else if out, ok := t.converter.MCPServerToV1(server); ok {
			converted = append(converted, out)
		}
	}
	return converted
}

// convertMCPServers records in converter.Err a server that the agent cannot accept. It
// omits the servers whose command it cannot resolve, and lists them in setup.
func (t *v2AgentTranslator) convertMCPServers(servers []acpv1.MCPServer, setup *sessionSetup) []acpv2.MCPServer {
	if servers == nil {
		return nil
	}
	converted := []acpv2.MCPServer{}
	for _, server := range servers {
		if stdio, ok := server.(*acpv1.MCPServerStdio); ok {
			command, err := t.resolveCommand(stdio, setup.cwd)
			if err != nil {
				t.converter.Lose(convert.LossMCPServerDropped, truncateName(stdio.Name))
				setup.warnings = append(setup.warnings, fmt.Sprintf("MCP server %q was not started: %v", stdio.Name, err))
				continue
			}
			stdio.Command = command
		}
		if unknownServer, ok := server.(*acpv1.MCPServerUnrecognized); ok && t.acceptsDraftTransport(unknownServer.Tag) {
			converted = append(converted, &acpv2.MCPServerUnrecognized{Tag: unknownServer.Tag, UnknownMembers: unknownServer.UnknownMembers})
		} else if out, ok := t.converter.MCPServerToV2(server); ok {
			converted = append(converted, out)
		}
	}
	return converted
}

func (b *bridge) acceptsDraftTransport(tag string) bool {
	draft := findItem(convert.Drafts, func(draft convert.Draft) bool { return draft.Transport == tag && tag != "" })
	return draft != nil && b.agent.acceptsDraft(draft)
}

// resolveCommand returns the absolute path that v2 requires. As when a process is
// started, a command with a separator is relative to cwd, and a PATH in the server's
// own environment takes precedence.
func (t *v2AgentTranslator) resolveCommand(server *acpv1.MCPServerStdio, cwd string) (string, error) {
	if strings.ContainsAny(server.Command, `/\`) {
		return resolvePath(cwd, server.Command), nil
	}
	for _, variable := range server.Env {
		if variable.Name != "PATH" {
			continue
		}
		for _, directory := range filepath.SplitList(variable.Value) {
			if command, err := t.opts.LookPath(filepath.Join(directory, server.Command)); err == nil && isAbsolutePath(command) {
				return command, nil
			}
		}
	}
	return t.opts.LookPath(server.Command)
}
