// Command my-client is a terminal client for any agent of the Agent Client Protocol.
package main

//go:generate acpgen generate

import (
	"context"
	"errors"
	"flag"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"golang.org/x/term"

	"example.com/my-client/generated/acpclient"
	"example.com/my-client/generated/acpconsole"
)

var errInterrupted = errors.New("interrupted")

// connectFunc starts the agent. Tests replace it with an in-memory agent.
type connectFunc func(context.Context, *acpclient.Options) (*acpclient.Client, error)

func main() {
	config, err := parseFlags(os.Args[1:], os.Stderr)
	if errors.Is(err, flag.ErrHelp) {
		return
	} else if err != nil {
		os.Exit(2)
	}
	output := &acpconsole.Screen{Stdout: os.Stdout, Stderr: os.Stderr, GetWidth: getTerminalWidth}
	log.SetFlags(0)
	log.SetOutput(output) // a log record can contain text from the agent
	status, err := runClient(config, output)
	if output.Flush(); err != nil {
		output.PrintError(os.Stderr, "my-client:", err)
		status = max(status, 1)
	}
	os.Exit(status)
}

func getTerminalWidth() int {
	width, _, _ := term.GetSize(int(os.Stdout.Fd())) // 0 for a file or a pipe
	return width
}

func runClient(config *config, output *acpconsole.Screen) (exitStatus int, err error) {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	connect := func(ctx context.Context, opts *acpclient.Options) (*acpclient.Client, error) {
		cmd := exec.Command(config.command[0], config.command[1:]...)
		cmd.Stderr = output
		return acpclient.Start(ctx, cmd, opts)
	}
	if config.prompt != "" || config.isList {
		ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
		defer stop()
		context.AfterFunc(ctx, stop) // a second Ctrl-C kills the process
		output.Stdout = os.Stderr
		return runHeadless(ctx, config, connect, os.Stdout, output)
	}
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	return 0, newChat(config, os.Stdin, output, term.IsTerminal(int(os.Stdin.Fd())), interrupts).runUntilEOF(ctx, connect)
}
