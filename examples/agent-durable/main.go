// Agent-durable runs each prompt as a shell command, with permission. Its sessions
// survive a restart, and it serves clients of both versions.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/adapter"
	"github.com/acpgen/acpgen/generated/sessions"
)

func runTurn(ctx context.Context, turn *sessions.Turn) error {
	line := turn.Text()
	call, err := turn.StartToolCall(ctx, sessions.ToolCallInfo{Title: line, Kind: acpv2.ToolKindExecute})
	if err != nil {
		return err
	}
	if err = call.RequestPermission(ctx, sessions.Permission{Key: "shell:" + line}); err == nil {
		command := sessions.NewShellCommand(line)
		command.ToolCall = call
		_, err = turn.RunCommand(ctx, command)
	}
	if err := call.Finish(err); err != nil {
		return turn.Say(ctx, "That failed: "+err.Error())
	}
	if err := turn.AppendState("commands", line); err != nil {
		return err
	}
	commands, err := turn.LoadState[string]("commands")
	if err != nil {
		return err
	}
	return turn.Say(ctx, fmt.Sprintf("Successful commands in this session: %d.", len(commands)))
}

func main() {
	home, err := os.UserHomeDir()
	if err != nil {
		log.Fatal(err)
	}
	backend, err := sessions.NewFileBackend(filepath.Join(home, ".local", "state", "agent-durable"))
	if err != nil {
		log.Fatal(err)
	}
	store := &sessions.Store{Turn: runTurn, Backend: backend}
	agent := store.Agent(acpv2.Implementation{Name: "agent-durable", Version: "1.0.0"})
	if err := adapter.Serve(context.Background(), acp.Stdio(), agent, nil); err != nil {
		log.Fatal(err)
	}
}
