package main

import (
	"context"

	"example.com/my-agent/generated/acpv2"
	"example.com/my-agent/generated/sessions"
)

// maxShellResultSize limits the output that the model receives.
const maxShellResultSize = 32 << 10

type shellInput struct {
	Command string `json:"command"`
}

var shellTool = newTool("shell", acpv2.ToolKindExecute, "Run a shell command in the working directory, with no input.",
	`{"type": "object", "required": ["command"], "properties": {"command": {"type": "string"}}}`, runShell)

// runShell is not sandboxed, so "always allow" covers only the exact command.
func runShell(ctx context.Context, turn *sessions.Turn, call *sessions.ToolCall, input shellInput) (string, error) {
	if err := call.SetInfo(ctx, sessions.ToolCallInfo{Title: input.Command}); err != nil {
		return "", err
	}
	if err := requestPermission(ctx, turn, call, "Run "+input.Command, "shell:"+input.Command); err != nil {
		return "", err
	}
	command := sessions.NewShellCommand(input.Command)
	command.ToolCall = call
	result, err := turn.RunCommand(ctx, command)
	if excess := len(result.Output) - maxShellResultSize; excess > 0 {
		result.Output = "[earlier output omitted]\n" + result.Output[excess:]
	}
	return result.Output, err
}
