package main

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/adapter"
)

var forwardedSignals = []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT}

// serveStdio serves the client on the standard streams, and returns the agent's exit
// status.
func serveStdio(command []string, proxies chain, opts *adapter.Options) (int, error) {
	// Report a missing command now, instead of at initialize.
	if _, err := exec.LookPath(command[0]); err != nil {
		return 0, err
	}
	ctx, stop := context.WithCancelCause(context.Background())
	defer stop(nil)
	var agent atomic.Pointer[acp.Process]
	signals := make(chan os.Signal, len(forwardedSignals))
	signal.Notify(signals, forwardedSignals...)
	go forwardSignals(signals, &agent, stop)

	launchAgent := newLauncher(command)
	err := proxies.runBridge(ctx, acp.Stdio(), func(ctx context.Context) (acp.Transport, error) {
		transport, err := launchAgent(ctx)
		if process, ok := transport.(*acp.Process); ok {
			agent.Store(process)
		}
		return transport, err
	}, opts)

	if exitErr, ok := errors.AsType[*acp.ExitError](err); ok {
		return getExitStatus(exitErr.State), nil
	}
	if signalErr, ok := errors.AsType[signalError](err); ok {
		return getSignalStatus(signalErr.Signal), nil
	}
	if process := agent.Load(); err == nil && process != nil {
		// An agent that the bridge terminated after the client disconnected has not failed.
		return max(process.Wait().ExitCode(), 0), nil
	}
	return 0, err
}

func newLauncher(command []string) adapter.Launcher {
	return adapter.Command(command[0], command[1:]...)
}

type signalError struct{ os.Signal }

func (s signalError) Error() string { return "the bridge received the signal " + s.String() }

// forwardSignals forwards signals to the agent. Any signal except SIGINT also stops the
// bridge after signalTimeout, even if the agent ignores it.
func forwardSignals(signals <-chan os.Signal, agent *atomic.Pointer[acp.Process], stop context.CancelCauseFunc) {
	const signalTimeout = 2 * time.Second
	for receivedSignal := range signals {
		process := agent.Load()
		if process == nil || process.Signal(receivedSignal) != nil {
			stop(signalError{receivedSignal})
		} else if receivedSignal != os.Interrupt {
			time.AfterFunc(signalTimeout, func() { stop(signalError{receivedSignal}) })
		}
	}
}

// getExitStatus returns 128 plus the signal number for a process that a signal
// terminated, as shells do.
func getExitStatus(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return getSignalStatus(status.Signal())
	}
	return state.ExitCode()
}

func getSignalStatus(receivedSignal os.Signal) int {
	number, _ := receivedSignal.(syscall.Signal)
	return 128 + int(number)
}
