// Command acpcheck tests ACP agents and clients for conformance, and reads traces.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/urfave/cli/v2"

	"github.com/acpgen/acpgen/internal/version"
)

// The exit statuses besides 0.
const (
	statusFindings = 1
	statusFailure  = 2
)

// errFindings is returned by a command whose report has failures.
var errFindings = errors.New("the report has failures")

func main() {
	// SIGPIPE would otherwise terminate the process before it has stopped the agent.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	status := runCommand(ctx, os.Args, os.Stdout, os.Stderr)
	stop()
	os.Exit(status)
}

func runCommand(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	app := &cli.App{
		Name:  "acpcheck",
		Usage: "test ACP agents and clients for conformance, and read traces",
		Description: `Examples:
  acpcheck agent -- my-agent --acp
  acpcheck agent --no-prompts --format junit --connect wss://agent.example.com/acp
  acpcheck trace trace.jsonl --html trace.html

The exit status is 0 without failures, 1 with failures, and 2 if the check could not run.`,
		Version:         version.GetRelease(),
		HideHelpCommand: true,
		Writer:          stdout,
		ErrWriter:       stderr,
		Commands:        []*cli.Command{newAgentCommand(), newTraceCommand(), newReplayCommand(), newMockAgentCommand(), newRulesCommand()},
		OnUsageError:    wrapUsageError,
		ExitErrHandler:  func(*cli.Context, error) {}, // runCommand selects the status
		Action: func(c *cli.Context) error {
			if c.NArg() == 0 {
				return newUsageError("expected a command: agent, trace, replay, mock-agent or rules")
			}
			return newUsageError("unknown command %q", c.Args().First())
		},
	}
	for _, command := range app.Commands {
		command.OnUsageError, command.HideHelpCommand = wrapUsageError, true
	}
	switch err := app.RunContext(ctx, args); {
	case err == nil:
		return 0
	case errors.Is(err, errFindings):
		return statusFindings
	case ctx.Err() != nil:
		fmt.Fprintln(stderr, "acpcheck: interrupted")
	default:
		fmt.Fprintln(stderr, "acpcheck:", err)
	}
	return statusFailure
}

func newUsageError(format string, args ...any) error {
	return fmt.Errorf(format+"; see 'acpcheck --help'", args...)
}

func wrapUsageError(_ *cli.Context, err error, _ bool) error { return newUsageError("%v", err) }
