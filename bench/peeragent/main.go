// Peeragent is examples/agent written with the peer, for size and start-up time.
package main

import (
	"context"
	"crypto/rand"
	"os"
	"sync/atomic"

	acp "github.com/coder/acp-go-sdk"
)

type agent struct {
	acp.Agent // embedded so that unused methods need no stubs
	client    atomic.Pointer[acp.AgentSideConnection]
}

func (*agent) Initialize(context.Context, acp.InitializeRequest) (acp.InitializeResponse, error) {
	return acp.InitializeResponse{ProtocolVersion: 1}, nil
}

func (*agent) NewSession(context.Context, acp.NewSessionRequest) (acp.NewSessionResponse, error) {
	return acp.NewSessionResponse{SessionId: acp.SessionId(rand.Text())}, nil
}

func (a *agent) Prompt(ctx context.Context, req acp.PromptRequest) (acp.PromptResponse, error) {
	err := a.client.Load().SessionUpdate(ctx, acp.SessionNotification{SessionId: req.SessionId, Update: acp.UpdateAgentMessageText("Hello!")})
	return acp.PromptResponse{StopReason: acp.StopReasonEndTurn}, err
}

func main() {
	a := new(agent)
	conn := acp.NewAgentSideConnection(a, os.Stdout, os.Stdin)
	a.client.Store(conn)
	<-conn.Done()
}
