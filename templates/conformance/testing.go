package conformance

import (
	"context"
	"testing"
	"time"

	"github.com/acpgen/acpgen/templates/acp"
)

// NewPipeDialer returns a dialer that runs serve in a goroutine for each connection.
func NewPipeDialer(serve func(ctx context.Context, t acp.Transport) error) Dialer {
	return func(ctx context.Context) (acp.Transport, error) {
		client, agent := acp.Pipe()
		ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
		done := make(chan struct{})
		go func() {
			defer close(done)
			_ = serve(ctx, agent) // a case reports the end of the connection
			_ = agent.Close()
		}()
		return &pipeTransport{acp.TransportWrapper{Transport: client}, cancel, done}, nil
	}
}

// pipeTransport stops its agent when it is closed.
type pipeTransport struct {
	acp.TransportWrapper
	cancel context.CancelFunc
	done   <-chan struct{}
}

func (t *pipeTransport) Close() error {
	err := t.Transport.Close()
	t.cancel()
	select {
	case <-t.done:
	case <-time.After(cleanupTimeout):
	}
	return err
}

// TestAgent runs [CheckAgent], and reports each case as a subtest of t. Unlike the
// command, it also fails a case for a warning. baseline lists the expected findings, in
// the format of [ParseBaseline], and may be empty.
func TestAgent(t *testing.T, dial Dialer, opts *AgentOptions, baseline string) {
	t.Helper()
	expected, err := ParseBaseline(baseline)
	if err != nil {
		t.Fatal("baseline: ", err)
	}
	report, err := CheckAgent(t.Context(), dial, opts)
	if err != nil {
		t.Fatal(err)
	}
	report.ApplyBaseline(expected)
	for _, result := range report.Results {
		t.Run(result.Name, func(t *testing.T) {
			switch result.Status {
			case Failed, Warned:
				t.Error(result.formatFindings(map[ruleKey]string{}))
			case Skipped:
				t.Skip(result.SkipReason)
			}
		})
	}
	for _, entry := range report.StaleBaseline {
		t.Errorf("the baseline entry %q matches no finding", entry)
	}
}
