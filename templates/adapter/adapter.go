// Package adapter connects an ACP client and an agent that use different
// versions of the protocol.
//
// An agent serves clients of both versions with [Serve]. A client connects to agents
// of both through [Dial]. [Bridge] joins any two transports.
//
//	err := adapter.Serve(ctx, acp.Stdio(), agent, nil)
//	conn, err := client.Connect(ctx, adapter.Dial(ctx, adapter.Command("my-agent"), nil), nil)
//
// The adapter never fabricates approval, success or file contents, and never reads a file or
// runs a command for a peer. It reports to [Options.OnLoss] what the other version cannot
// express.
package adapter

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/acpgen/acpgen/generated/acp"
)

// Launcher starts an agent. It is called again to restart the agent: a v1 agent that
// received a v2 initialize has not read the client's capabilities.
type Launcher func(ctx context.Context) (acp.Transport, error)

// Command returns a launcher for a program, which inherits standard error.
func Command(name string, args ...string) Launcher {
	return func(context.Context) (acp.Transport, error) {
		cmd := exec.Command(name, args...)
		cmd.Stderr = os.Stderr
		process, err := acp.Start(cmd)
		if err != nil {
			return nil, err
		}
		return process, nil
	}
}

// Serve serves one connection with an agent of either version, to a client of either. A
// client of the agent's version is connected without translation.
func Serve(ctx context.Context, t acp.Transport, agent acp.Agent, opts *Options) error {
	resolvedOptions := opts.resolveDefaults()
	return acp.Serve(ctx, t, &resolvedOptions.Options, agent, Translate(agent, &resolvedOptions))
}

// Translate returns agent as an agent of the other version.
func Translate(agent acp.Agent, opts *Options) acp.Agent {
	return translatedAgent{agent, opts.resolveDefaults()}
}

type translatedAgent struct {
	agent acp.Agent
	opts  Options
}

func (a translatedAgent) ProtocolVersion() int { return getOtherVersion(a.agent.ProtocolVersion()) }

func (a translatedAgent) Serve(ctx context.Context, t acp.Transport, connectionOptions *acp.Options) error {
	opts := a.opts
	opts.AgentVersion, opts.isV1Only = a.agent.ProtocolVersion(), a.ProtocolVersion() == 1
	opts.isAgentInProcess = true
	if connectionOptions != nil {
		opts.Options = *connectionOptions
	}
	agentOptions := opts.Options
	agentOptions.TraceFile = ""
	return Bridge(ctx, t, func(context.Context) (acp.Transport, error) {
		return startInProcessServer(ctx, opts.Options.WithDefaults().Grace, func(ctx context.Context, t acp.Transport) error {
			return a.agent.Serve(ctx, t, &agentOptions)
		}), nil
	}, &opts)
}

// Dial returns a transport to an agent for a client of either version. The agent starts
// when the client initializes, and ends when the transport is closed or ctx ends.
func Dial(ctx context.Context, launch Launcher, opts *Options) acp.Transport {
	resolvedOptions := opts.resolveDefaults()
	return startInProcessServer(ctx, resolvedOptions.Grace, func(ctx context.Context, t acp.Transport) error { return Bridge(ctx, t, launch, &resolvedOptions) })
}

// startInProcessServer runs serve in a goroutine. Read returns its error at the end of input,
// and Close waits for it to return.
func startInProcessServer(ctx context.Context, grace time.Duration, serve func(context.Context, acp.Transport) error) acp.Transport {
	local, remote := acp.Pipe()
	ctx, cancel := context.WithCancel(ctx)
	s := &inProcessTransport{Transport: local, grace: grace, cancel: cancel}
	s.goroutines.Go(func() {
		defer cancel()
		s.err = serve(ctx, remote)
	})
	return s
}

type inProcessTransport struct {
	acp.Transport
	grace      time.Duration
	cancel     context.CancelFunc
	goroutines sync.WaitGroup
	err        error
}

func (s *inProcessTransport) Read() ([]byte, error) {
	line, err := s.Transport.Read()
	if errors.Is(err, io.EOF) {
		if s.goroutines.Wait(); s.err != nil {
			err = s.err
		}
	}
	return line, err
}

func (s *inProcessTransport) CloseWrite() error { return acp.CloseWrite(s.Transport) }

func (s *inProcessTransport) SetReadLimit(size int) { acp.SetReadLimit(s.Transport, size) }

func (s *inProcessTransport) Close() error {
	err := s.Transport.Close()
	defer time.AfterFunc(s.grace, s.cancel).Stop()
	s.goroutines.Wait()
	return err
}

func getOtherVersion(version int) int { return 3 - version }
