package sessions

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpos"
	"github.com/acpgen/acpgen/generated/acpv2"
)

type createTerminalParams struct {
	SessionID       acpv2.SessionID       `json:"sessionId"`
	Command         string                `json:"command"`
	Args            []string              `json:"args,omitempty"`
	Env             []environmentVariable `json:"env,omitempty"`
	Cwd             string                `json:"cwd"`
	OutputByteLimit int                   `json:"outputByteLimit"`
	// DisplayedID is [acpos.DisplayedTerminalMember]. The history has the output under
	// this id, for later clients.
	DisplayedID acpv2.TerminalID `json:"displayedId"`
}

type environmentVariable struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

type terminalParams struct {
	SessionID   acpv2.SessionID  `json:"sessionId"`
	TerminalID  string           `json:"terminalId"`
	DisplayedID acpv2.TerminalID `json:"displayedId"`
}

type terminalExitResult struct {
	ExitCode *int   `json:"exitCode"`
	Signal   string `json:"signal"`
}

type terminalOutputResult struct {
	Output      string              `json:"output"`
	IsTruncated bool                `json:"truncated"`
	ExitStatus  *terminalExitResult `json:"exitStatus"`
}

// v1Terminal is a terminal that a v1 client runs.
type v1Terminal struct {
	turn   *Turn
	target *attachment
	params terminalParams
}

// callDuringCleanup sends a request that must follow a cancellation too. It waits for
// the client for its Grace at most.
func (v *v1Terminal) callDuringCleanup[Result any](method string) (*Result, error) {
	ctx, cancel := context.WithTimeout(v.target.ctx, v.target.peer.Options().Grace)
	defer cancel()
	return acp.Call[Result](ctx, v.target.peer, acpos.V1MethodPrefix+method, &v.params)
}

func (v *v1Terminal) releaseTerminal() {
	if _, err := v.callDuringCleanup[emptyResult]("terminal/release"); err != nil && !v.target.isDisconnected(err) {
		v.turn.getLogger().Warn("sessions: releasing the client's terminal failed", "session", v.turn.ID, "error", err)
	}
}

func (t *Turn) createV1Terminal(ctx context.Context, target *attachment, command *Command, displayedID acpv2.TerminalID) (*v1Terminal, error) {
	params := &createTerminalParams{
		SessionID: t.ID, Command: command.Name, Args: command.Args, Cwd: command.Directory,
		OutputByteLimit: command.MaxOutputSize, DisplayedID: displayedID,
	}
	for _, entry := range command.Env {
		name, value, _ := strings.Cut(entry, "=")
		params.Env = append(params.Env, environmentVariable{Name: name, Value: value})
	}
	// Only the response identifies the process, so a cancellation waits for it, up to Grace.
	createCtx, cancel := context.WithCancel(target.ctx)
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(target.peer.Options().Grace, cancel) })()
	created, err := acp.Call[terminalParams](createCtx, target.peer, acpos.V1MethodPrefix+"terminal/create", params)
	if err != nil {
		return nil, fmt.Errorf("start %s in the editor: %w", command.Name, err)
	}
	return &v1Terminal{turn: t, target: target, params: terminalParams{SessionID: t.ID, TerminalID: created.TerminalID, DisplayedID: displayedID}}, nil
}

func (t *Turn) runInV1Terminal(ctx context.Context, target *attachment, command *Command, terminal *Terminal, result *CommandResult) error {
	process, err := t.createV1Terminal(ctx, target, command, terminal.ID)
	if err != nil {
		return err
	}
	// Releasing invalidates the id, which the client needs until the call's last update.
	command.ToolCall.releaseAfterFinish(process.releaseTerminal)
	var exit *terminalExitResult
	if err = command.ToolCall.addTerminal(ctx, terminal, command.formatCommandLine(), command.Directory); err == nil {
		exit, err = callV1Method[terminalExitResult](ctx, t, target, "terminal/wait_for_exit", &process.params)
	}
	if err != nil {
		_, _ = process.callDuringCleanup[emptyResult]("terminal/kill") // terminal/release also kills the process
	}
	output, outputErr := process.callDuringCleanup[terminalOutputResult]("terminal/output")
	if outputErr == nil {
		result.Output, result.IsTruncated, exit = output.Output, output.IsTruncated, cmp.Or(exit, output.ExitStatus)
		displayed := result.Output
		if result.IsTruncated {
			displayed = truncationMarker + displayed
		}
		outputErr = terminal.replaceOutput(displayed)
	}
	if exit != nil {
		result.Exit = ExitStatus{Code: *cmp.Or(exit.ExitCode, new(-1)), Signal: exit.Signal}
	}
	return cmp.Or(err, outputErr, terminal.ReportExit(result.Exit))
}

func (c *ToolCall) releaseAfterFinish(release func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.isFinished {
		release()
		return
	}
	c.releases = append(c.releases, release)
}
