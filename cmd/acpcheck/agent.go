package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/conformance"
	"github.com/acpgen/acpgen/generated/remote"
	"github.com/acpgen/acpgen/internal/input"
)

const tokenVariable = "ACPCHECK_TOKEN"

func newAgentCommand() *cli.Command {
	const withConnect = "with --connect:"
	return &cli.Command{
		Name:      "agent",
		Usage:     "test an agent, in each version that it supports",
		UsageText: "acpcheck agent [flags] -- COMMAND [ARG...]\nacpcheck agent [flags] --connect URL",
		Flags: append([]cli.Flag{
			&cli.BoolFlag{Name: "no-prompts", Usage: "send no session/prompt, which can cost money", DisableDefaultText: true},
			&cli.BoolFlag{Name: "allow-state-changes", Usage: "also log in, log out, change providers and call unclassified methods", DisableDefaultText: true},
			&cli.StringFlag{Name: "permission-prompt", Usage: "the `TEXT` that makes the agent request permission to create acpcheck.txt"},
			&cli.StringSliceFlag{Name: "case", Usage: "run only the case `NAME`, or those below it, such as v1 or v2/turn"},
			&cli.DurationFlag{Name: "timeout", Usage: "wait `DURATION` for a response", Value: conformance.DefaultTimeout},
			&cli.DurationFlag{Name: "turn-timeout", Usage: "wait `DURATION` for the end of a turn", DefaultText: "4 times --timeout"},
			&cli.StringFlag{Name: "trace", Usage: "append the messages to `FILE`", TakesFile: true},
			&cli.BoolFlag{Name: "stderr", Usage: "show the agent's standard error", DisableDefaultText: true},
			&cli.StringFlag{Name: "connect", Usage: "test the agent at `URL` (ws, wss, http or https), in place of a command"},
			&cli.StringFlag{Category: withConnect, Name: "token-file", Usage: "read the bearer token from `FILE`", DefaultText: "$" + tokenVariable, TakesFile: true},
			&cli.StringFlag{Category: withConnect, Name: "cwd", Usage: "create sessions in `DIRECTORY`, on the agent's machine", DefaultText: "a local temporary directory"},
			&cli.BoolFlag{Category: withConnect, Name: "insecure-plain-text", Usage: "allow ws and http URLs of other machines", DisableDefaultText: true},
		}, listReportFlags()...),
		Action: checkAgent,
	}
}

func checkAgent(c *cli.Context) error {
	for _, name := range []string{"timeout", "turn-timeout"} {
		if c.IsSet(name) && c.Duration(name) <= 0 {
			return newUsageError("--%s must be positive, got %v", name, c.Duration(name))
		}
	}
	reporter, err := newReporter(c)
	if err != nil {
		return err
	}
	dial, err := newDialer(c)
	if err != nil {
		return err
	}
	stderr := c.App.ErrWriter
	opts := &conformance.AgentOptions{
		Timeout: c.Duration("timeout"), TurnTimeout: c.Duration("turn-timeout"),
		NoPrompts: c.Bool("no-prompts"), AllowStateChanges: c.Bool("allow-state-changes"), PermissionPrompt: c.String("permission-prompt"),
		Cases: c.StringSlice("case"), IsRemote: c.IsSet("connect"), WorkingDirectory: c.String("cwd"),
		OnPlan: func(caseCount, promptCount int) {
			if promptCount == 0 {
				fmt.Fprintf(stderr, "Cases to run: %d. Prompts to send: none.\n", caseCount)
			} else {
				fmt.Fprintf(stderr, "Cases to run: %d. Prompts to send: at most %d, or none with --no-prompts.\n", caseCount, promptCount)
			}
		},
	}
	const clearLine = "\r\x1b[K"
	if isTerminal(stderr) {
		opts.OnCase = func(name string, index, caseCount int) {
			fmt.Fprintf(stderr, "%s[%d/%d] %s", clearLine, index, caseCount, name)
		}
	}
	report, err := conformance.CheckAgent(c.Context, addTrace(dial, c.String("trace")), opts)
	if opts.OnCase != nil {
		fmt.Fprint(stderr, clearLine)
	}
	if err != nil {
		return err
	}
	return reporter.writeReport(report, c.App.Writer)
}

func isTerminal(w io.Writer) bool {
	file, isFile := w.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd()))
}

func addTrace(dial conformance.Dialer, path string) conformance.Dialer {
	return func(ctx context.Context) (acp.Transport, error) {
		transport, err := dial(ctx)
		if err == nil {
			transport, _, err = (&acp.Options{TraceFile: path}).Apply(transport)
		}
		return transport, err
	}
}

func newDialer(c *cli.Context) (conformance.Dialer, error) {
	// ConsumeToken also unsets tokenVariable, so the agent does not inherit it.
	token, err := input.ConsumeToken(tokenVariable, c.String("token-file"), c.IsSet("token-file"))
	switch {
	case err != nil:
		return nil, err
	case c.IsSet("connect") && c.NArg() > 0:
		return nil, newUsageError("expected either --connect or a command, got both")
	case c.IsSet("connect"):
		return newRemoteDialer(c, token)
	case c.NArg() == 0:
		return nil, newUsageError("expected the agent's command after --, or --connect")
	}
	for _, name := range []string{"token-file", "cwd", "insecure-plain-text"} {
		if c.IsSet(name) {
			return nil, newUsageError("--%s requires --connect", name)
		}
	}
	return func(context.Context) (acp.Transport, error) {
		command := exec.Command(c.Args().First(), c.Args().Tail()...)
		if c.Bool("stderr") {
			command.Stderr = c.App.ErrWriter
		}
		process, err := acp.Start(command)
		if err != nil {
			return nil, fmt.Errorf("start the agent: %w", err)
		}
		return process, nil
	}, nil
}

func newRemoteDialer(c *cli.Context, token string) (conformance.Dialer, error) {
	address, opts := c.String("connect"), &remote.DialOptions{Token: token, InsecureAllowPlainText: c.Bool("insecure-plain-text")}
	if _, err := opts.Check(address); errors.Is(err, remote.ErrPlainText) {
		return nil, fmt.Errorf("%w, or --insecure-plain-text", err)
	} else if err != nil {
		return nil, err
	}
	return func(ctx context.Context) (acp.Transport, error) {
		ctx, cancel := context.WithTimeout(ctx, c.Duration("timeout"))
		defer cancel()
		return remote.Dial(ctx, address, opts)
	}, nil
}
