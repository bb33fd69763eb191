package main

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"

	"golang.org/x/term"
)

// loginMarker is the environment variable that is set when a client runs acpbridge for
// a terminal login.
const loginMarker = "ACPBRIDGE_LOGIN"

// isLogin also checks for a terminal, because a same-version relay does not add
// loginMarker to the agent's auth methods.
func isLogin() bool {
	return os.Getenv(loginMarker) != "" || term.IsTerminal(int(os.Stdin.Fd()))
}

// runLogin runs the agent on this process's terminal, with the arguments that the
// client appended.
func runLogin(command []string) (int, error) {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, loginMarker+"=") })
	signals := make(chan os.Signal, len(forwardedSignals))
	signal.Notify(signals, forwardedSignals...)
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	go func() {
		for receivedSignal := range signals {
			if receivedSignal != os.Interrupt { // the terminal sends SIGINT to the whole process group
				_ = cmd.Process.Signal(receivedSignal) // fails if the agent has just exited
			}
		}
	}()
	err := cmd.Wait()
	if _, isExitError := errors.AsType[*exec.ExitError](err); err != nil && !isExitError {
		return 0, err
	}
	return getExitStatus(cmd.ProcessState), nil
}
