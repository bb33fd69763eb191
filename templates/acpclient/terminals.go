package acpclient

import (
	"cmp"
	"context"
	"crypto/rand"
	"maps"
	"math"
	"sync"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
)

// DefaultMaxOutputSize is the default of [TerminalHost.MaxOutputSize].
const DefaultMaxOutputSize = 1 << 20

// TerminalHost serves the terminal methods for a v1 agent. It runs any command, with the
// user's rights and environment; only the initial working directory is confined. Each
// command has a process group, or on Windows a job, which is terminated when the terminal
// is released, its session is closed, the connection ends or this process dies.
//
// One value can serve many connections, and must not be copied after use.
type TerminalHost struct {
	// Roots are the permitted working directories, with their subdirectories. The first is the
	// default. In [Options], the default is the session's working and additional
	// directories. With [TerminalHost.Register] there is none.
	Roots []string
	// MaxOutputSize limits the output that is retained for one terminal, in bytes. Older
	// output is dropped at a character boundary.
	MaxOutputSize int
	// OnUpdate receives each terminal's command, output and exit status as v2 updates.
	// Calls for different terminals can overlap. In [Options] it is optional, since a
	// [Session] delivers the same updates as its own.
	OnUpdate func(id acpv1.SessionID, update acpv2.SessionUpdate)

	mu        sync.Mutex
	terminals map[terminalKey]*terminal
}

type terminalKey struct {
	conn    *acp.Conn
	session acpv1.SessionID
	id      acpv1.TerminalID
}

// Register sets the terminal handlers of client, which advertises their capability.
// Call [TerminalHost.ReleaseSession] after closing a session.
func (h *TerminalHost) Register(client *acpv1.Client) { h.setHandlers(client, findPlainScope) }

// ReleaseSession terminates the commands of a session, and waits for them to exit.
func (h *TerminalHost) ReleaseSession(agent *acpv1.AgentConn, id acpv1.SessionID) {
	h.releaseMatching(func(key terminalKey) bool { return key.conn == agent.Conn && key.session == id })
}

func (h *TerminalHost) setHandlers(client *acpv1.Client, findScope scopeFinder) {
	client.TerminalCreate = func(_ context.Context, agent *acpv1.AgentConn, request *acpv1.CreateTerminalRequest) (*acpv1.CreateTerminalResponse, error) {
		scope, err := findScope(request.SessionID, h.Roots)
		if err != nil {
			return nil, err
		}
		key := terminalKey{agent.Conn, request.SessionID, acpv1.TerminalID(rand.Text())}
		if err := h.createTerminal(key, scope, request); err != nil {
			return nil, err
		}
		return &acpv1.CreateTerminalResponse{TerminalID: key.id}, nil
	}
	client.TerminalOutput = func(_ context.Context, agent *acpv1.AgentConn, request *acpv1.TerminalOutputRequest) (*acpv1.TerminalOutputResponse, error) {
		t, err := h.findTerminal(terminalKey{agent.Conn, request.SessionID, request.TerminalID})
		if err != nil {
			return nil, err
		}
		response := &acpv1.TerminalOutputResponse{ExitStatus: t.exitStatus.Load()}
		response.Output, response.Truncated = t.output.GetText(t.agentOutputLimit, response.ExitStatus != nil)
		return response, nil
	}
	client.TerminalWaitForExit = func(ctx context.Context, agent *acpv1.AgentConn, request *acpv1.WaitForTerminalExitRequest) (*acpv1.WaitForTerminalExitResponse, error) {
		t, err := h.findTerminal(terminalKey{agent.Conn, request.SessionID, request.TerminalID})
		if err != nil {
			return nil, err
		}
		select {
		case <-t.exited:
			status := t.exitStatus.Load()
			return &acpv1.WaitForTerminalExitResponse{ExitCode: status.ExitCode, Signal: status.Signal}, nil
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	client.TerminalKill = func(_ context.Context, agent *acpv1.AgentConn, request *acpv1.KillTerminalRequest) (*acpv1.KillTerminalResponse, error) {
		t, err := h.findTerminal(terminalKey{agent.Conn, request.SessionID, request.TerminalID})
		if err != nil {
			return nil, err
		}
		t.kill()
		<-t.exited
		return new(acpv1.KillTerminalResponse), nil
	}
	client.TerminalRelease = func(_ context.Context, agent *acpv1.AgentConn, request *acpv1.ReleaseTerminalRequest) (*acpv1.ReleaseTerminalResponse, error) {
		return new(acpv1.ReleaseTerminalResponse), h.releaseTerminal(terminalKey{agent.Conn, request.SessionID, request.TerminalID})
	}
}

func (h *TerminalHost) createTerminal(key terminalKey, scope hostScope, request *acpv1.CreateTerminalRequest) error {
	cmd, err := buildCommand(scope, request)
	if err != nil {
		return err
	}
	t := &terminal{host: h, key: key, session: scope.session, agentOutputLimit: math.MaxInt, exited: make(chan struct{})}
	t.output.Limit = cmp.Or(max(h.MaxOutputSize, 0), DefaultMaxOutputSize)
	if request.OutputByteLimit != nil {
		t.agentOutputLimit = int(min(*request.OutputByteLimit, math.MaxInt))
	}
	if err := t.startCommand(cmd, request); err != nil {
		return err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.terminals == nil {
		h.terminals = map[terminalKey]*terminal{}
	}
	h.terminals[key] = t
	// These callbacks also run for a session or a connection that ended while the command started.
	releaseOnEnd := func() { _ = h.releaseTerminal(key) }
	t.stopCallbacks = append(t.stopCallbacks, context.AfterFunc(key.conn.Context(), releaseOnEnd))
	if scope.session != nil {
		t.stopCallbacks = append(t.stopCallbacks, context.AfterFunc(scope.session.lifetime, releaseOnEnd))
	}
	return nil
}

func (h *TerminalHost) findTerminal(key terminalKey) (*terminal, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if t := h.terminals[key]; t != nil {
		return t, nil
	}
	return nil, acp.Errorf(acp.CodeResourceNotFound, "session %q has no terminal %q", key.session, key.id)
}

// releaseTerminal fails only for an unknown key. It removes the terminal after its exit,
// so that a concurrent release waits too.
func (h *TerminalHost) releaseTerminal(key terminalKey) error {
	t, err := h.findTerminal(key)
	if err != nil {
		return err
	}
	t.kill()
	<-t.exited
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.terminals, key)
	for _, stop := range t.stopCallbacks {
		stop()
	}
	return nil
}

func (h *TerminalHost) releaseMatching(matches func(terminalKey) bool) {
	h.mu.Lock()
	terminals := maps.Clone(h.terminals)
	h.mu.Unlock()
	var releaseGroup sync.WaitGroup
	for key := range terminals {
		if matches(key) {
			releaseGroup.Go(func() { _ = h.releaseTerminal(key) })
		}
	}
	releaseGroup.Wait()
}
