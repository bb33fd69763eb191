// Agent-v2 is the smallest v2 agent: it streams a greeting for every prompt.
package main

import (
	"context"
	"log"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/sessions"
)

func main() {
	store := &sessions.Store{Turn: func(ctx context.Context, turn *sessions.Turn) error {
		return turn.Say(ctx, "Hello!")
	}}
	agent := store.Agent(acpv2.Implementation{Name: "greeter", Version: "1.0.0"})
	if err := agent.Serve(context.Background(), acp.Stdio(), nil); err != nil {
		log.Fatal(err)
	}
}
