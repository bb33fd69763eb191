package acpclient

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpos"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/adapter"
)

const stderrTailSize = 4 << 10

// Start runs the agent's command as [acp.Start] does, and initializes it. ctx bounds
// only the initialization; [Client.Close] terminates the agent and its descendants.
//
// cmd is a template, and is not itself started. Set cmd.Stderr to see the agent's log.
// The error of a timeout or of an early exit has the last 4 KiB of it in any case.
func Start(ctx context.Context, cmd *exec.Cmd, opts *Options) (*Client, error) {
	c, err := newClient(opts)
	if err != nil {
		return nil, err
	}
	if cmd.Stdin != nil || cmd.Stdout != nil {
		return nil, errors.New("cmd.Stdin and cmd.Stdout carry the protocol, and must be nil")
	}
	c.command, c.stderr = copyCommand(context.Background(), cmd), &acpos.TailBuffer{Limit: stderrTailSize}
	launchAgent := func(context.Context) (acp.Transport, error) {
		agent := copyCommand(context.Background(), c.command)
		agent.SysProcAttr, agent.ExtraFiles = cmd.SysProcAttr, cmd.ExtraFiles
		if agent.Stderr = c.stderr; cmd.Stderr != nil {
			agent.Stderr = io.MultiWriter(c.stderr, cmd.Stderr)
		}
		process, err := acp.Start(agent)
		if err != nil {
			return nil, err
		}
		return process, nil
	}
	return c.initializeAgent(ctx, func(ctx context.Context) (acp.Transport, error) {
		if c.opts.AgentVersion == acpv2.Version {
			return launchAgent(ctx)
		}
		return adapter.Dial(ctx, launchAgent, c.makeAdapterOptions()), nil
	})
}

// copyCommand returns a command with the program, arguments, environment and directory
// of cmd.
func copyCommand(ctx context.Context, cmd *exec.Cmd) *exec.Cmd {
	copied := exec.CommandContext(ctx, cmd.Path)
	copied.Path, copied.Err, copied.Dir, copied.Env = cmd.Path, cmd.Err, cmd.Dir, slices.Clone(cmd.Env)
	if len(cmd.Args) > 0 {
		copied.Args = slices.Clone(cmd.Args)
	}
	return copied
}

func (c *Client) addStderr(err error) error {
	if c.stderr == nil {
		return err
	}
	text, _ := c.stderr.GetText(stderrTailSize, true)
	if text = strings.TrimSpace(text); text == "" {
		return err
	}
	return fmt.Errorf("%w; its stderr ends with %q", err, text)
}
