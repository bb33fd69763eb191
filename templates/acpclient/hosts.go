package acpclient

import (
	"context"
	"slices"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
)

// hostScope is the session in which a host serves a request.
type hostScope struct {
	roots []string
	// session is nil on a plain acpv1.Client.
	session *Session
}

// scopeFinder returns the scope of a session, given the host's own Roots.
type scopeFinder func(id acpv1.SessionID, hostRoots []string) (hostScope, error)

func findPlainScope(_ acpv1.SessionID, hostRoots []string) (hostScope, error) {
	return newHostScope(hostRoots, nil)
}

func (c *Client) findSessionScope(id acpv1.SessionID, hostRoots []string) (hostScope, error) {
	c.mu.Lock()
	session := c.sessions[acpv2.SessionID(id)]
	c.mu.Unlock()
	var roots []string
	if session != nil {
		roots = session.getRootSession().getRoots()
	}
	if roots == nil {
		return hostScope{}, acp.SessionNotFound(id)
	}
	if len(hostRoots) > 0 {
		roots = hostRoots
	}
	return newHostScope(roots, session)
}

func (c *Client) listHostedCapabilities() (capabilities []acpv1.ClientCapability) {
	if c.opts.Files != nil {
		capabilities = append(capabilities, acpv1.ClientCapFSReadTextFile)
	}
	if c.opts.Files != nil && !c.opts.Files.ReadOnly {
		capabilities = append(capabilities, acpv1.ClientCapFSWriteTextFile)
	}
	if c.opts.Terminals != nil {
		capabilities = append(capabilities, acpv1.ClientCapTerminal)
	}
	return capabilities
}

// addHostHandlers serves the hosts' v1 methods as extensions of the v2 connection, to
// which the adapter forwards them.
func (c *Client) addHostHandlers(handlers *acpv2.Client) {
	var hostHandlers acpv1.Client
	if c.opts.Files != nil {
		c.opts.Files.setHandlers(&hostHandlers, c.findSessionScope)
	}
	if c.opts.Terminals != nil {
		c.opts.Terminals.setHandlers(&hostHandlers, c.findSessionScope)
	}
	handlers.Extensions = slices.Clone(handlers.Extensions)
	addExtension(handlers, acpv1.MethodFSReadTextFile, hostHandlers.FSReadTextFile)
	addExtension(handlers, acpv1.MethodFSWriteTextFile, hostHandlers.FSWriteTextFile)
	addExtension(handlers, acpv1.MethodTerminalCreate, hostHandlers.TerminalCreate)
	addExtension(handlers, acpv1.MethodTerminalOutput, hostHandlers.TerminalOutput)
	addExtension(handlers, acpv1.MethodTerminalWaitForExit, hostHandlers.TerminalWaitForExit)
	addExtension(handlers, acpv1.MethodTerminalKill, hostHandlers.TerminalKill)
	addExtension(handlers, acpv1.MethodTerminalRelease, hostHandlers.TerminalRelease)
}

func addExtension[Params, Result any](handlers *acpv2.Client, method string, handle func(context.Context, *acpv1.AgentConn, *Params) (*Result, error)) {
	if handle == nil {
		return
	}
	handlers.Extensions = append(handlers.Extensions, acp.HandleRequest(method, func(ctx context.Context, agent *acpv2.AgentConn, params *Params) (*Result, error) {
		return handle(ctx, &acpv1.AgentConn{Conn: agent.Conn}, params)
	}))
}

// releaseTerminals releases the terminals of a session, or all if id is empty.
func (c *Client) releaseTerminals(id acpv2.SessionID) {
	if c.opts.Terminals != nil {
		c.opts.Terminals.releaseMatching(func(key terminalKey) bool {
			return key.conn == c.Agent.Conn && (id == "" || key.session == acpv1.SessionID(id))
		})
	}
}
