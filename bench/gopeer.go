package main

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"sync/atomic"

	peer "github.com/coder/acp-go-sdk"
)

type peerAgent struct {
	peer.Agent
	client atomic.Pointer[peer.AgentSideConnection]
}

func (*peerAgent) Initialize(context.Context, peer.InitializeRequest) (peer.InitializeResponse, error) {
	return peer.InitializeResponse{ProtocolVersion: 1}, nil
}

func (*peerAgent) NewSession(context.Context, peer.NewSessionRequest) (peer.NewSessionResponse, error) {
	return peer.NewSessionResponse{SessionId: sessionID}, nil
}

func (a *peerAgent) Prompt(ctx context.Context, req peer.PromptRequest) (peer.PromptResponse, error) {
	for i := range updatesPerTurn {
		if err := a.client.Load().SessionUpdate(ctx, peer.SessionNotification{SessionId: req.SessionId, Update: peer.UpdateAgentMessageText(getStreamedText(i))}); err != nil {
			return peer.PromptResponse{}, err
		}
	}
	return peer.PromptResponse{StopReason: peer.StopReasonEndTurn}, nil
}

func servePeerAgent() {
	agent := new(peerAgent)
	conn := peer.NewAgentSideConnection(agent, os.Stdout, os.Stdin)
	conn.SetLogger(slog.New(slog.DiscardHandler))
	agent.client.Store(conn)
	<-conn.Done()
}

type peerClient struct {
	peer.Client
	*client
}

func (c peerClient) SessionUpdate(context.Context, peer.SessionNotification) error {
	c.chunkCount.Add(1)
	return nil
}

func connectPeerClient() (*client, error) {
	ctx, c, cmd := context.Background(), new(client), newRoleCommand(rolePeerAgent)
	stdin, stdinErr := cmd.StdinPipe()
	stdout, stdoutErr := cmd.StdoutPipe()
	if err := errors.Join(stdinErr, stdoutErr, cmd.Start()); err != nil {
		return nil, err
	}
	agent := peer.NewClientSideConnection(peerClient{client: c}, stdin, stdout)
	agent.SetLogger(slog.New(slog.DiscardHandler))
	c.close = func() error { return errors.Join(stdin.Close(), cmd.Wait()) }
	c.runTurn = func() error {
		_, err := agent.Prompt(ctx, peer.PromptRequest{SessionId: sessionID, Prompt: []peer.ContentBlock{peer.TextBlock("go")}})
		return err
	}
	c.createSession = func() error {
		_, err := agent.NewSession(ctx, peer.NewSessionRequest{Cwd: workingDirectory, McpServers: []peer.McpServer{}})
		return err
	}
	_, err := agent.Initialize(ctx, peer.InitializeRequest{ProtocolVersion: 1})
	return c, err
}
