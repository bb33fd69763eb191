// Command acpbridge lets an ACP client of either version use an agent of either.
package main

import (
	"errors"
	"fmt"
	"log/slog"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/acpgen/acpgen/generated/adapter"
	"github.com/acpgen/acpgen/internal/input"
	"github.com/acpgen/acpgen/internal/version"
)

// failureStatus is the exit status for an error of the bridge, as opposed to the agent.
const failureStatus = 2

func main() { os.Exit(runApp(os.Args)) }

func runApp(args []string) (status int) {
	app := &cli.App{
		Name:      "acpbridge",
		Usage:     "connect an ACP client and an agent, of any protocol versions",
		UsageText: "acpbridge [flags] -- AGENT [ARG...]\nacpbridge [flags] --connect URL",
		Description: `Give this command to an editor in place of the agent's own. It forwards messages unchanged if
both use the same version. Otherwise it translates them and reports each loss on stderr.

Examples:
  acpbridge -- my-agent --acp
  acpbridge --agent-version 1 -- npx some-agent
  acpbridge --proxy my-policy -- my-agent
  acpbridge --listen 8080 --token-file token -- my-agent
  acpbridge --connect wss://agent.example.com/acp --token-file token

The exit status is the agent's, or 2 if the bridge fails.`,
		Version:                   version.GetRelease(),
		HideHelpCommand:           true,
		DisableSliceFlagSeparator: true, // a command may contain commas
		Flags: append([]cli.Flag{
			&cli.IntFlag{Name: "agent-version", Usage: "the agent uses version `N`, which skips detection and a restart", DefaultText: "detect"},
			&cli.StringFlag{Name: "trace", Usage: "record the client's messages in `FILE`", TakesFile: true},
			&cli.BoolFlag{Name: "trace-secrets", Usage: "do not redact credentials in the trace", DisableDefaultText: true},
			&cli.BoolFlag{Name: "quiet", Usage: "do not report losses", DisableDefaultText: true},
		}, buildRemoteFlags()...),
		OnUsageError:   func(_ *cli.Context, err error, _ bool) error { return newUsageError(err.Error()) },
		ExitErrHandler: func(*cli.Context, error) {}, // runApp returns the status
		Action: func(c *cli.Context) (err error) {
			status, err = runAction(c)
			return err
		},
	}
	if err := app.Run(args); err != nil {
		fmt.Fprintln(os.Stderr, "acpbridge:", err)
		return failureStatus
	}
	return status
}

func newUsageError(message string) error { return errors.New(message + "; see 'acpbridge --help'") }

func runAction(c *cli.Context) (int, error) {
	if err := checkMode(c); err != nil {
		return 0, err
	}
	token, err := input.ConsumeToken(tokenVariable, c.String("token-file"), c.IsSet("token-file"))
	if err != nil {
		return 0, err
	}
	proxies, err := parseChain(c.StringSlice("proxy"))
	if err != nil {
		return 0, err
	}
	opts, err := buildOptions(c)
	if err != nil {
		return 0, err
	}
	switch {
	case c.IsSet("listen"):
		return 0, serveListen(c, token, proxies, opts)
	case c.IsSet("connect"):
		return 0, serveConnect(c, token, proxies, opts)
	case isLogin():
		return runLogin(c.Args().Slice())
	}
	return serveStdio(c.Args().Slice(), proxies, opts)
}

func buildOptions(c *cli.Context) (*adapter.Options, error) {
	opts := &adapter.Options{AgentVersion: c.Int("agent-version"), LoginEnv: map[string]string{loginMarker: "1"}}
	if c.IsSet("agent-version") && opts.AgentVersion != 1 && opts.AgentVersion != 2 {
		return nil, newUsageError("--agent-version must be 1 or 2")
	}
	opts.TraceFile, opts.TraceSecrets = c.String("trace"), c.Bool("trace-secrets")
	opts.Logger = slog.New(slog.NewTextHandler(os.Stderr, nil)).With("program", "acpbridge")
	if c.Bool("quiet") {
		opts.OnLoss = func(adapter.Loss) {}
	}
	return opts, nil
}
