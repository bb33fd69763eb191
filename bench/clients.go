package main

import (
	"context"
	"errors"
	"os/exec"
	"strings"
	"sync/atomic"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpclient"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/remote"
)

// workingDirectory makes a v1 agent return sessionID.
const workingDirectory = "/" + sessionID

// client is an initialized connection to an agent.
type client struct {
	runTurn, createSession, close func() error
	chunkCount                    atomic.Int64
}

// connector starts an agent and connects to it.
type connector func() (*client, error)

// connectOverStdio returns a connector for the process that newCommand describes.
func connectOverStdio(connect func(acp.Transport) (*client, error), newCommand func() (*exec.Cmd, error)) connector {
	return func() (*client, error) {
		cmd, err := newCommand()
		if err != nil {
			return nil, err
		}
		process, err := acp.Start(cmd)
		if err != nil {
			return nil, err
		}
		return connect(process)
	}
}

func connectToRole(connect func(acp.Transport) (*client, error), role string) connector {
	return connectOverStdio(connect, func() (*exec.Cmd, error) { return newRoleCommand(role), nil })
}

func connectThroughBridge(connect func(acp.Transport) (*client, error), role string) connector {
	return connectOverStdio(connect, func() (*exec.Cmd, error) {
		bridge, err := buildBridge()
		agent := newRoleCommand(role)
		cmd := exec.Command(bridge, "--quiet", "--", agent.Path)
		cmd.Env, cmd.Stderr = agent.Env, agent.Stderr
		return cmd, err
	})
}

func connectToServer(scheme string) connector {
	return func() (*client, error) {
		server, err := acp.Start(newRoleCommand(roleServer))
		if err != nil {
			return nil, err
		}
		url, err := server.Read()
		if err != nil {
			return nil, errors.Join(err, server.Close())
		}
		transport, err := remote.Dial(context.Background(), scheme+strings.TrimPrefix(string(url), "http"), &remote.DialOptions{Token: bearerToken})
		if err != nil {
			return nil, errors.Join(err, server.Close())
		}
		c, err := connectV1Client(transport)
		if err != nil {
			return nil, errors.Join(err, server.Close())
		}
		closeConnection := c.close
		c.close = func() error { return errors.Join(closeConnection(), server.Close()) }
		return c, nil
	}
}

func connectV1Client(t acp.Transport) (*client, error) {
	ctx, c := context.Background(), new(client)
	handlers := &acpv1.Client{
		SessionUpdate: func(context.Context, *acpv1.AgentConn, *acpv1.SessionNotification) error {
			c.chunkCount.Add(1)
			return nil
		},
		SessionRequestPermission: func(context.Context, *acpv1.AgentConn, *acpv1.RequestPermissionRequest) (*acpv1.RequestPermissionResponse, error) {
			return acpv1.PermissionCancelled(), nil
		},
	}
	agent, err := handlers.Connect(ctx, t, nil)
	if err != nil {
		return nil, err
	}
	c.close = agent.Close
	c.runTurn = func() error {
		_, err := agent.SessionPrompt(ctx, &acpv1.PromptRequest{SessionID: sessionID, Prompt: []acpv1.ContentBlock{acpv1.TextBlock("go")}})
		return err
	}
	c.createSession = func() error {
		_, err := agent.SessionNew(ctx, &acpv1.NewSessionRequest{Cwd: workingDirectory})
		return err
	}
	return c, nil
}

// v2Client counts chunks, and the changes of its sessions to the idle state.
type v2Client struct {
	*acpv2.AgentConn
	client
	idle        chan struct{}
	sessionID   acpv2.SessionID // of the last createSession
	isReplaying atomic.Bool
}

// newV2Client connects over t. At most sessionCount turns may run at a time.
func newV2Client(t acp.Transport, sessionCount int) (c *v2Client, err error) {
	c = &v2Client{idle: make(chan struct{}, sessionCount)}
	handlers := &acpv2.Client{
		Info: implementation,
		SessionUpdate: func(_ context.Context, _ *acpv2.AgentConn, notification *acpv2.UpdateSessionNotification) error {
			if _, isChunk := notification.Update.(*acpv2.SessionUpdateAgentMessageChunk); isChunk {
				c.chunkCount.Add(1)
			} else if update, ok := notification.Update.(*acpv2.SessionUpdateStateUpdate); ok {
				if state, isIdle := update.State.(*acpv2.StateUpdateIdle); isIdle && state.StopReason != nil && !c.isReplaying.Load() {
					c.idle <- struct{}{}
				}
			}
			return nil
		},
		SessionRequestPermission: func(context.Context, *acpv2.AgentConn, *acpv2.RequestPermissionRequest) (*acpv2.RequestPermissionResponse, error) {
			return acpv2.PermissionCancelled(), nil
		},
	}
	c.close = func() error { return c.Close() }
	c.createSession = func() error {
		session, err := c.SessionNew(context.Background(), &acpv2.NewSessionRequest{Cwd: workingDirectory})
		if err == nil {
			c.sessionID = session.SessionID
		}
		return err
	}
	c.runTurn = func() error {
		if err := c.sendPrompt(c.sessionID); err != nil {
			return err
		}
		return c.waitForTurnEnd()
	}
	c.AgentConn, err = handlers.Connect(context.Background(), t, nil)
	return c, err
}

func (c *v2Client) sendPrompt(id acpv2.SessionID) error {
	_, err := c.SessionPrompt(context.Background(), &acpv2.PromptRequest{SessionID: id, Prompt: []acpv2.ContentBlock{acpv2.TextBlock("go")}})
	return err
}

func (c *v2Client) waitForTurnEnd() error {
	select {
	case <-c.idle:
		return nil
	case <-c.Done():
		return errors.Join(acp.ErrClosed, c.Wait())
	}
}

func connectV2Client(t acp.Transport) (*client, error) {
	c, err := newV2Client(t, 1)
	return &c.client, err
}

func connectToolkitClient(t acp.Transport) (*client, error) {
	ctx, c := context.Background(), new(client)
	toolkit, err := acpclient.Connect(ctx, t, &acpclient.Options{OnUpdate: func(_ *acpclient.Session, update acpv2.SessionUpdate) {
		if _, isChunk := update.(*acpv2.SessionUpdateAgentMessageChunk); isChunk {
			c.chunkCount.Add(1)
		}
	}})
	if err != nil {
		return nil, err
	}
	var session *acpclient.Session
	c.close = toolkit.Close
	c.createSession = func() (err error) {
		session, err = toolkit.NewSession(ctx, nil)
		return err
	}
	c.runTurn = func() error {
		_, err := session.SendPrompt(ctx, acpv2.TextBlock("go")).Wait()
		return err
	}
	return c, nil
}
