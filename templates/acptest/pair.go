// Package acptest tests ACP agents and clients of any version, in memory.
//
// [NewPair] connects the two, and fails the test if either violates the protocol.
// [Peer] runs one of them from a script. [Disturb] duplicates, reorders and splits
// an agent's updates.
//
//	pair := acptest.NewPair(t, acpv2.Protocol())
//	pair.Serve(func(ctx context.Context, t acp.Transport) error { return agent.Serve(ctx, t, nil) })
//	conn, err := client.Connect(t.Context(), pair.Client, nil)
//
// Import it only from tests. It is then not linked into your programs.
package acptest

import (
	"context"
	"errors"
	"io"
	"testing"

	"github.com/acpgen/acpgen/templates/acp"
)

// Pair is a connection in memory.
type Pair struct {
	// Client and Agent are the transports for those two sides.
	Client, Agent acp.Transport
	// Recorder receives every message of both sides.
	Recorder *Recorder

	tb testing.TB
}

// NewPair returns a connection that supports the given versions, such as
// acpv2.Protocol(). When the test ends it is closed, and each [Violation] is an error.
func NewPair(tb testing.TB, protocols ...*acp.Protocol) *Pair {
	tb.Helper()
	client, agent := acp.Pipe()
	r := NewRecorder(protocols...)
	p := &Pair{Client: r.Sender(acp.SideClient, client), Agent: r.Sender(acp.SideAgent, agent), Recorder: r, tb: tb}
	tb.Cleanup(func() {
		_, _ = p.Client.Close(), p.Agent.Close()
		for _, violation := range r.Violations() {
			tb.Error(violation)
		}
	})
	return p
}

// Serve runs an agent on the pair. When the test ends, the client transport is closed
// and the agent's context is cancelled. Any other error of serve fails the test.
func (p *Pair) Serve(serve func(ctx context.Context, t acp.Transport) error) {
	p.tb.Helper()
	result := make(chan error, 1)
	ctx, cancel := context.WithCancel(context.WithoutCancel(p.tb.Context()))
	go func() { result <- serve(ctx, p.Agent) }()
	p.tb.Cleanup(func() {
		_ = p.Client.Close()
		cancel()
		if err := <-result; err != nil && !errors.Is(err, context.Canceled) && !errors.Is(err, acp.ErrClosed) && !errors.Is(err, io.ErrClosedPipe) {
			p.tb.Errorf("the agent failed: %v", err)
		}
	})
}
