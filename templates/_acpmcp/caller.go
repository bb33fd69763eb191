package acpmcp

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	bindings "github.com/acpgen/acpgen/generated/acpv2"
)

// Caller is the agent's side of MCP-over-ACP. Set [Caller.Handle] as the agent's
// MCPMessage handler, and advertise the capability for MCP servers of type acp. The
// zero value is ready to use.
type Caller struct {
	mu             sync.Mutex
	activeRequests map[bindings.MCPRequestID]*connection
}

// Transport returns the [mcp.Transport] for a server that the client listed in a
// session's MCPServers. Its requests carry the session id, unless that is empty.
func (c *Caller) Transport(client *bindings.ClientConn, server *bindings.MCPServerACP, session bindings.SessionID) mcp.Transport {
	return &transport{c, client, server.ServerID, session}
}

type toolCallKey struct{}

// WithToolCall returns a context whose MCP requests carry the tool call id, so that the
// client can group them.
func WithToolCall(ctx context.Context, id bindings.ToolCallID) context.Context {
	return context.WithValue(ctx, toolCallKey{}, id)
}

// Handle forwards an mcp/message notification, such as progress, to the MCP session of
// its request. It drops a notification whose request is not active.
func (c *Caller) Handle(_ context.Context, client *bindings.ClientConn, note *bindings.MessageMCPNotification) error {
	c.mu.Lock()
	conn := c.activeRequests[note.RequestID]
	c.mu.Unlock()
	if conn == nil || conn.client != client || conn.server != note.ServerID {
		return nil
	}
	params, err := encodeParams(note.Params)
	if err == nil {
		conn.putMessage(&jsonrpc.Request{Method: note.Method, Params: params})
	}
	return err
}

type transport struct {
	caller  *Caller
	client  *bindings.ClientConn
	server  bindings.MCPServerACPID
	session bindings.SessionID
}

func (t *transport) Connect(context.Context) (mcp.Connection, error) {
	return &connection{t, newInbox(t.client.Context()), map[jsonrpc.ID]context.CancelFunc{}}, nil
}

type connection struct {
	*transport
	*inbox
	cancelFuncs map[jsonrpc.ID]context.CancelFunc // guarded by caller.mu
}

// Write forwards requests and cancellations, and drops other messages, which ACP does
// not carry in this direction.
func (c *connection) Write(ctx context.Context, m jsonrpc.Message) error {
	request, ok := m.(*jsonrpc.Request)
	switch {
	case ok && request.IsCall():
		return c.startRequest(ctx, request)
	case ok && request.Method == methodCancelled:
		return c.cancelRequest(request.Params)
	}
	return nil
}

func (c *connection) startRequest(ctx context.Context, request *jsonrpc.Request) error {
	params, err := decodeParams(request.Params)
	if err != nil {
		return err
	}
	req := &bindings.MessageMCPRequest{ServerID: c.server, RequestID: bindings.MCPRequestID(rand.Text()), Method: request.Method, Params: params}
	if c.session != "" {
		req.SessionID = &c.session
		if id, ok := ctx.Value(toolCallKey{}).(bindings.ToolCallID); ok {
			req.ToolCallID = &id
		}
	}
	ctx, cancel := context.WithCancel(c.lifetime)
	c.caller.mu.Lock()
	defer c.caller.mu.Unlock()
	if c.caller.activeRequests == nil {
		c.caller.activeRequests = map[bindings.MCPRequestID]*connection{}
	}
	c.caller.activeRequests[req.RequestID], c.cancelFuncs[request.ID] = c, cancel
	go func() {
		defer cancel()
		response := &jsonrpc.Response{ID: request.ID}
		response.Result, response.Error = c.sendRequest(ctx, req)
		c.caller.mu.Lock()
		delete(c.caller.activeRequests, req.RequestID)
		delete(c.cancelFuncs, request.ID)
		c.caller.mu.Unlock()
		c.putMessage(response)
	}()
	return nil
}

// sendRequest returns a [*jsonrpc.Error] for an MCP error. Any other error is from ACP.
func (c *connection) sendRequest(ctx context.Context, req *bindings.MessageMCPRequest) (json.RawMessage, error) {
	raw, err := c.client.MCPMessage(ctx, req)
	if err != nil {
		return nil, err
	}
	outcome, err := bindings.UnmarshalMessageMCPResponse(*raw)
	switch outcome := outcome.(type) {
	case *bindings.MessageMCPResponseResult:
		return json.RawMessage(outcome.Result), err
	case *bindings.MessageMCPResponseError:
		return nil, &jsonrpc.Error{Code: int64(outcome.Error.Code), Message: outcome.Error.Message, Data: json.RawMessage(outcome.Error.Data)}
	default:
		return nil, errors.Join(errors.New("the mcp/message response has neither result nor error"), err)
	}
}

func (c *connection) cancelRequest(params json.RawMessage) error {
	var cancelled cancellation
	if err := json.Unmarshal(params, &cancelled); err != nil {
		return err
	}
	id, err := jsonrpc.MakeID(cancelled.RequestID)
	c.caller.mu.Lock()
	defer c.caller.mu.Unlock()
	if cancel := c.cancelFuncs[id]; cancel != nil {
		cancel()
	}
	return err
}
