package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http/httptest"
	"os"
	"os/exec"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/proxy"
	"github.com/acpgen/acpgen/generated/remote"
)

// roleVariable makes this program a child process of a benchmark. Each agent streams
// updatesPerTurn chunks for a prompt.
const roleVariable = "ACPGEN_BENCH_ROLE"

const (
	roleV1Agent   = "v1-agent"
	roleV2Agent   = "v2-agent"
	rolePeerAgent = "peer-agent"
	roleServer    = "server"
	roleProxy     = "proxy"
)

const (
	// The peer's client disconnects when 1,024 updates are queued.
	updatesPerTurn = 1000
	bearerToken    = "bench"
)

var implementation = acpv2.Implementation{Name: "bench", Version: "1"}

func newRoleCommand(role string) *exec.Cmd {
	cmd := exec.Command(os.Args[0])
	cmd.Env, cmd.Stderr = append(os.Environ(), roleVariable+"="+role), os.Stderr
	return cmd
}

func runRole(role string) error {
	ctx := context.Background()
	switch role {
	case roleV1Agent:
		return serveV1Agent(ctx, acp.Stdio())
	case roleV2Agent:
		return newV2Agent().Serve(ctx, acp.Stdio(), nil)
	case rolePeerAgent:
		servePeerAgent()
		return nil
	case roleServer:
		return serveRemoteAgent()
	case roleProxy:
		agent, err := acp.Start(newRoleCommand(roleV1Agent))
		if err != nil {
			return err
		}
		return new(proxy.Proxy).Wrap(ctx, acp.Stdio(), agent, nil)
	}
	return fmt.Errorf("%s has the unknown value %q", roleVariable, role)
}

func serveV1Agent(ctx context.Context, t acp.Transport) error {
	agent := newV1Agent(updatesPerTurn)
	return agent.Serve(ctx, t, nil)
}

// newV1Agent returns an agent whose session ids are the last element of their cwd.
func newV1Agent(chunkCount int) *acpv1.Agent {
	return &acpv1.Agent{
		SessionNew: func(_ context.Context, _ *acpv1.ClientConn, req *acpv1.NewSessionRequest) (*acpv1.NewSessionResponse, error) {
			return &acpv1.NewSessionResponse{SessionID: acpv1.SessionID(req.Cwd[len("/"):])}, nil
		},
		SessionPrompt: func(ctx context.Context, client *acpv1.ClientConn, req *acpv1.PromptRequest) (*acpv1.PromptResponse, error) {
			for i := range chunkCount {
				if err := client.SessionUpdate(ctx, &acpv1.SessionNotification{SessionID: req.SessionID, Update: acpv1.AgentText(getStreamedText(i))}); err != nil {
					return nil, err
				}
			}
			return &acpv1.PromptResponse{StopReason: acpv1.StopReasonEndTurn}, nil
		},
	}
}

func newV2Agent() *acpv2.Agent {
	turnCount := 0
	return &acpv2.Agent{
		Info: implementation,
		SessionNew: func(context.Context, *acpv2.ClientConn, *acpv2.NewSessionRequest) (*acpv2.NewSessionResponse, error) {
			return &acpv2.NewSessionResponse{SessionID: sessionID}, nil
		},
		SessionPrompt: func(ctx context.Context, client *acpv2.ClientConn, req *acpv2.PromptRequest) (*acpv2.PromptResponse, error) {
			var err error
			sendUpdate := func(update acpv2.SessionUpdate) {
				err = errors.Join(err, client.SessionUpdate(ctx, &acpv2.UpdateSessionNotification{SessionID: req.SessionID, Update: update}))
			}
			turnCount++
			promptID := acpv2.MessageID(fmt.Sprint("message", turnCount))
			replyID := promptID + "-reply"
			sendUpdate(&acpv2.SessionUpdateUserMessage{MessageID: promptID})
			sendUpdate(acpv2.Running())
			for i := range updatesPerTurn {
				sendUpdate(acpv2.AgentText(replyID, getStreamedText(i)))
			}
			sendUpdate(&acpv2.SessionUpdateStateUpdate{State: &acpv2.StateUpdateIdle{StopReason: new(acpv2.IdleStateUpdateEndTurn)}})
			return &acpv2.PromptResponse{MessageID: promptID}, err
		},
		SessionCancel: func(context.Context, *acpv2.ClientConn, *acpv2.CancelSessionNotification) error { return nil },
		SessionList:   rejectRequest[acpv2.ListSessionsRequest, acpv2.ListSessionsResponse],
		SessionResume: rejectRequest[acpv2.ResumeSessionRequest, acpv2.ResumeSessionResponse],
		SessionClose:  rejectRequest[acpv2.CloseSessionRequest, acpv2.CloseSessionResponse],
	}
}

func rejectRequest[Params, Result any](context.Context, *acpv2.ClientConn, *Params) (*Result, error) {
	return nil, errors.ErrUnsupported
}

// serveRemoteAgent prints its loopback URL, and returns when stdin is closed.
func serveRemoteAgent() error {
	handler, err := remote.NewServer(serveV1Agent, remote.ServerOptions{Authenticate: remote.BearerToken(bearerToken)})
	if err != nil {
		return err
	}
	if _, err := os.Stdout.WriteString(httptest.NewServer(handler).URL + "\n"); err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, os.Stdin)
	return err
}
