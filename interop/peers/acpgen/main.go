// Acpgen runs the scenario on the generated bindings.
//
//	acpgen agent 1|2|0
//	acpgen client 1|2 AGENT [ARG...]
//	acpgen client 1|2 URL
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/remote"
	"github.com/acpgen/acpgen/interop/peers/scenario"
)

func main() {
	ctx, role, version := context.Background(), os.Args[1], os.Args[2]
	if role == "agent" {
		agents := map[string][]acp.Agent{"1": {newAgentV1()}, "2": {newAgentV2()}, "0": {newAgentV1(), newAgentV2()}}
		scenario.ExitOnError(acp.Serve(ctx, acp.Stdio(), nil, agents[version]...))
		return
	}
	runClient := map[string]func(context.Context, acp.Transport){"1": runClientV1, "2": runClientV2}[version]
	if strings.Contains(os.Args[3], "://") {
		runClient(ctx, scenario.Must(remote.Dial(ctx, os.Args[3], nil)))
		return
	}
	cmd := exec.Command(os.Args[3], os.Args[4:]...)
	cmd.Stderr = os.Stderr
	runClient(ctx, scenario.Must(acp.Start(cmd)))
}

func handleEcho[Peer any](_ context.Context, _ Peer, params *scenario.Echo) (*scenario.Echo, error) {
	return params, nil
}

func callAgentEcho(ctx context.Context, agent acp.Peer) {
	fmt.Println("echo", scenario.Must(acp.Call[scenario.Echo](ctx, agent, "_agent/echo", &scenario.Echo{Text: "pong"})).Text)
}

func callClientEcho(ctx context.Context, client acp.Peer) string {
	result, err := acp.Call[scenario.Echo](ctx, client, "_client/echo", &scenario.Echo{Text: "ping"})
	if errors.Is(err, acp.ErrMethodNotFound) {
		return "unsupported"
	}
	return scenario.Must(result, err).Text
}

// setFixedResult sets a handler whose result is always the same JSON.
func setFixedResult[Peer, Params, Result any](handler *func(context.Context, Peer, *Params) (*Result, error), result string) {
	*handler = func(context.Context, Peer, *Params) (*Result, error) {
		value := new(Result)
		return value, json.Unmarshal([]byte(result), value)
	}
}
