package acpmcp

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
	bindings "github.com/acpgen/acpgen/generated/acpv2"
)

// Provider is the client's side of MCP-over-ACP. Set [Provider.Handle] as the client's
// MCPMessage handler. The zero value is ready to use.
type Provider struct {
	mu             sync.Mutex
	offers         map[bindings.MCPServerACPID]*offer
	activeRequests map[activeKey]bool
}

type offer struct {
	server    *mcp.Server
	withdrawn context.Context
	withdraw  context.CancelFunc
}

type activeKey struct {
	agent   *bindings.AgentConn
	server  bindings.MCPServerACPID
	request bindings.MCPRequestID
}

// Offer returns the entry for the MCPServers of a session. Its id cannot be guessed,
// so only the agents that are given the entry can use the server.
func (p *Provider) Offer(name string, server *mcp.Server) *bindings.MCPServerACP {
	id, serverOffer := bindings.MCPServerACPID(rand.Text()), &offer{server: server}
	serverOffer.withdrawn, serverOffer.withdraw = context.WithCancel(context.Background())
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.offers == nil {
		p.offers, p.activeRequests = map[bindings.MCPServerACPID]*offer{}, map[activeKey]bool{}
	}
	p.offers[id] = serverOffer
	return &bindings.MCPServerACP{Name: name, ServerID: id}
}

// Withdraw cancels a server's requests, and rejects later ones.
func (p *Provider) Withdraw(id bindings.MCPServerACPID) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if serverOffer := p.offers[id]; serverOffer != nil {
		serverOffer.withdraw()
		delete(p.offers, id)
	}
}

type requestKey struct{}

// Request returns the ACP request that invoked a handler of an offered server, or nil.
// Its session and tool call ids are unverified, and must not be used for authorization.
func Request(ctx context.Context) *bindings.MessageMCPRequest {
	req, _ := ctx.Value(requestKey{}).(*bindings.MessageMCPRequest)
	return req
}

// Handle responds to mcp/message. Each request gets its own MCP session, because this
// revision of MCP is stateless.
func (p *Provider) Handle(ctx context.Context, agent *bindings.AgentConn, req *bindings.MessageMCPRequest) (*acpjson.Raw, error) {
	key := activeKey{agent, req.ServerID, req.RequestID}
	serverOffer, err := p.registerRequest(key)
	if err != nil {
		return nil, err
	}
	defer p.unregisterRequest(key)
	ctx, cancel := context.WithCancel(context.WithValue(ctx, requestKey{}, req))
	defer cancel()
	defer context.AfterFunc(serverOffer.withdrawn, cancel)()
	e := &exchange{inbox: newInbox(context.Background()), ctx: ctx, agent: agent, req: req, response: make(chan *jsonrpc.Response, 1)}
	response, err := e.serveRequest(serverOffer.server)
	if err != nil {
		return nil, err
	}
	outcome, err := acpjson.Marshal(convertResponse(response))
	return (*acpjson.Raw)(&outcome), err
}

func (p *Provider) registerRequest(key activeKey) (*offer, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.offers[key.server] == nil:
		return nil, acp.Errorf(acp.CodeResourceNotFound, "unknown MCP server id %.80q", key.server)
	case p.activeRequests[key]:
		return nil, acp.Errorf(acp.CodeInvalidParams, "the MCP request %.80q is still active", key.request)
	}
	p.activeRequests[key] = true
	return p.offers[key.server], nil
}

func (p *Provider) unregisterRequest(key activeKey) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.activeRequests, key)
}

// convertResponse wraps an MCP error in an ACP result, which keeps it distinct from an
// ACP error.
func convertResponse(response *jsonrpc.Response) bindings.MessageMCPResponse {
	if response.Error == nil {
		return &bindings.MessageMCPResponseResult{Result: acpjson.Raw(response.Result)}
	}
	failure := bindings.MCPError{Code: jsonrpc.CodeInternalError, Message: response.Error.Error()}
	if rpcErr, ok := errors.AsType[*jsonrpc.Error](response.Error); ok {
		failure.Code, failure.Data = int32(rpcErr.Code), acpjson.Raw(rpcErr.Data)
	}
	return &bindings.MessageMCPResponseError{Error: failure}
}

// exchange is the transport, and the connection, of one request.
type exchange struct {
	*inbox
	ctx      context.Context
	agent    *bindings.AgentConn
	req      *bindings.MessageMCPRequest
	response chan *jsonrpc.Response
}

func (e *exchange) serveRequest(server *mcp.Server) (*jsonrpc.Response, error) {
	if e.req.Method == "initialize" { // the SDK would accept initialize, but the session ends with this request
		return &jsonrpc.Response{Error: &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: "MCP-over-ACP needs MCP 2026-07-28, which has no initialize"}}, nil
	}
	params, err := encodeParams(e.req.Params)
	if err != nil {
		return nil, err
	}
	session, err := server.Connect(e.ctx, e, nil)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	id, _ := jsonrpc.MakeID(string(e.req.RequestID)) // every string is a valid id
	e.putMessage(&jsonrpc.Request{ID: id, Method: e.req.Method, Params: params})
	select {
	case response := <-e.response:
		return response, nil
	case <-e.lifetime.Done():
		return nil, errors.New("the MCP server ended without a response")
	case <-e.ctx.Done():
		params, _ := json.Marshal(cancellation{id.Raw()}) // a string id always encodes
		e.putMessage(&jsonrpc.Request{Method: methodCancelled, Params: params})
		e.endLifetime()
		return nil, acp.ErrRequestCancelled
	}
}

func (e *exchange) Connect(context.Context) (mcp.Connection, error) { return e, nil }

func (e *exchange) Write(_ context.Context, m jsonrpc.Message) error {
	switch m := m.(type) {
	case *jsonrpc.Response:
		e.response <- m
	case *jsonrpc.Request:
		if m.IsCall() {
			return fmt.Errorf("an MCP server cannot send the request %s over ACP", m.Method)
		}
		params, err := decodeParams(m.Params)
		if err != nil || e.ctx.Err() != nil {
			return err
		}
		return e.agent.MCPMessage(e.ctx, &bindings.MessageMCPNotification{ServerID: e.req.ServerID, RequestID: e.req.RequestID, Method: m.Method, Params: params})
	}
	return nil
}
