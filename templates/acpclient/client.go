package acpclient

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"sync"
	"time"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpos"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/adapter"
)

// closeCancelTimeout limits how long [Client.Close] waits for an agent that does not read.
const closeCancelTimeout = time.Second

// Client is a connection to one agent. Its methods are safe for concurrent use.
type Client struct {
	// Agent is the underlying connection. It has the agent's capabilities and the
	// methods that Client lacks.
	Agent *acpv2.AgentConn

	opts Options
	// command and stderr are nil unless [Start] started the agent.
	command *exec.Cmd
	stderr  *acpos.TailBuffer
	login   loginState

	// updateMu makes applying and delivering an update atomic.
	updateMu sync.Mutex
	mu       sync.Mutex
	sessions map[acpv2.SessionID]*Session
}

// Connect initializes the agent on transport, such as one from remote.Dial. ctx bounds
// only the initialization. The client owns transport from then on, even on failure.
//
// Unless [Options.AgentVersion] is 1, a v1 agent receives a second initialize.
func Connect(ctx context.Context, transport acp.Transport, opts *Options) (*Client, error) {
	c, err := newClient(opts)
	if err != nil {
		return nil, errors.Join(err, transport.Close())
	}
	return c.initializeAgent(ctx, func(ctx context.Context) (acp.Transport, error) {
		if c.opts.AgentVersion == acpv2.Version {
			return transport, nil
		}
		return adapter.Wrap(ctx, transport, c.makeAdapterOptions()), nil
	})
}

func newClient(opts *Options) (*Client, error) {
	c := &Client{opts: opts.applyDefaults(), sessions: map[acpv2.SessionID]*Session{}, login: loginState{lock: make(chan struct{}, 1)}}
	if version := c.opts.AgentVersion; version != 0 && version != acpv1.Version && version != acpv2.Version {
		return nil, fmt.Errorf("AgentVersion is %d, expected 0, %d or %d", version, acpv1.Version, acpv2.Version)
	}
	return c, nil
}

func (c *Client) makeAdapterOptions() *adapter.Options {
	opts := &adapter.Options{
		Options: c.opts.Connection, OnLoss: c.opts.OnLoss, AgentVersion: c.opts.AgentVersion,
		CancelWait: c.opts.CancelTimeout, HostedCapabilities: c.listHostedCapabilities(),
	}
	opts.TraceFile = "" // the client's own connection writes the trace
	return opts
}

// initializeAgent connects to the transport of dial. The context of dial ends only if the
// initialization is interrupted, so that the adapter does not wait for an unresponsive agent.
func (c *Client) initializeAgent(ctx context.Context, dial func(context.Context) (acp.Transport, error)) (*Client, error) {
	handlers := c.opts.Handlers
	handlers.Info, handlers.SessionUpdate, handlers.SessionRequestPermission = c.opts.Info, c.handleUpdate, c.handlePermissionRequest
	c.advertiseTerminalLogin(&handlers)
	c.addHostHandlers(&handlers)
	err := c.callWithStartTimeout(ctx, acpv2.MethodInitialize, func(ctx context.Context) error {
		dialCtx, abortDial := context.WithCancel(context.WithoutCancel(ctx))
		stopAbort := context.AfterFunc(ctx, abortDial)
		transport, err := dial(dialCtx)
		if err == nil {
			c.Agent, err = handlers.Connect(ctx, transport, &c.opts.Connection)
		}
		if stopAbort() {
			return err
		}
		if err == nil {
			_ = c.Agent.Close() // the interruption is the cause to report
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	return c, nil
}

// callWithStartTimeout applies [Options.StartTimeout] to call, and adds the agent's stderr
// to an error that lacks a cause.
func (c *Client) callWithStartTimeout(ctx context.Context, method string, call func(context.Context) error) error {
	callCtx, cancel := context.WithTimeout(ctx, c.opts.StartTimeout)
	defer cancel()
	err := call(callCtx)
	switch {
	case errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil:
		err = fmt.Errorf("the agent did not respond to %s within %v: %w", method, c.opts.StartTimeout, context.DeadlineExceeded)
	case errors.Is(err, context.DeadlineExceeded):
	case errors.Is(err, acp.ErrInternal): // the adapter also reports the agent's exit with this code
	default:
		return err
	}
	return c.addStderr(err)
}

// Close cancels all turns and ends the connection. It returns after the agent that
// [Start] started and all hosted terminals have exited.
func (c *Client) Close() error {
	c.cancelTurns()
	err := c.Agent.Close()
	c.releaseTerminals("")
	return err
}

// cancelTurns returns when session/cancel has been sent for each turn in progress. The
// end of its input alone lets an agent continue for its grace period.
func (c *Client) cancelTurns() {
	ctx, cancel := context.WithTimeout(context.Background(), closeCancelTimeout)
	defer cancel()
	c.mu.Lock()
	sessions := slices.Collect(maps.Values(c.sessions))
	c.mu.Unlock()
	for _, session := range sessions {
		turns := session.listTurns()
		for _, turn := range slices.Backward(turns) {
			turn.Cancel()
		}
		if len(turns) > 0 {
			select {
			case <-turns[0].cancelSent.Done():
			case <-turns[0].released:
			case <-ctx.Done():
			}
		}
	}
}

func (c *Client) handleUpdate(_ context.Context, _ *acpv2.AgentConn, note *acpv2.UpdateSessionNotification) error {
	session := c.getSession(note.SessionID)
	if subagent, ok := note.Update.(*acpv2.SessionUpdateSubagentUpdate); ok {
		c.getSession(subagent.SessionID).setParent(session)
	}
	return session.deliverUpdate(note.Update)
}

// getSession creates the session if it is unknown, since updates can precede the result
// that names it.
func (c *Client) getSession(id acpv2.SessionID) *Session {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.sessions[id] == nil {
		c.sessions[id] = newSession(c, id)
	}
	return c.sessions[id]
}

// newConnectionError returns acp.ErrClosed with the cause of the disconnection.
func (c *Client) newConnectionError() error {
	if cause := c.Agent.Wait(); cause != nil {
		return fmt.Errorf("%w: %w", acp.ErrClosed, cause)
	}
	return acp.ErrClosed
}
