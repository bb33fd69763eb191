package conformance_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"
	"testing"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/conformance"
	"github.com/acpgen/acpgen/generated/sessions"
)

func TestGreeterConforms(t *testing.T) {
	store := &sessions.Store{Turn: func(ctx context.Context, turn *sessions.Turn) error { return turn.Say(ctx, "Hello!") }}
	agent := store.Agent(acpv2.Implementation{Name: "greeter", Version: "1.0.0"})

	dial := conformance.NewPipeDialer(func(ctx context.Context, t acp.Transport) error { return agent.Serve(ctx, t, nil) })
	conformance.TestAgent(t, dial, nil, "")
}

func ExampleCheckAgent() {
	dial := conformance.NewPipeDialer(func(ctx context.Context, t acp.Transport) error {
		_, err := conformance.ServeMockAgent(ctx, t, nil)
		return err
	})
	report, err := conformance.CheckAgent(context.Background(), dial, &conformance.AgentOptions{Cases: []string{"v2/turn/text"}})
	if err != nil {
		log.Fatal(err)
	}
	for _, result := range report.Results {
		fmt.Println(result.Name, result.Status)
	}
	// Output:
	// v1/initialize passed
	// v2/initialize passed
	// v2/turn/text passed
}

func ExampleCheckTrace() {
	const trace = `{"direction":"out","message":{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":1}}}
{"direction":"in","text":"Starting..."}
`
	report, err := conformance.CheckTrace(strings.NewReader(trace), nil)
	if err != nil {
		log.Fatal(err)
	}
	if err := report.WriteText(os.Stdout); err != nil {
		log.Fatal(err)
	}
	// Output:
	// 2 messages in 1 connection
	// FAIL v1/framing
	//   failure of framing by the agent: the line is not JSON
	//     line 2: Starting...
	//     source: https://agentclientprotocol.com/protocol/v1/transports#stdio
	// 1 failed
}
