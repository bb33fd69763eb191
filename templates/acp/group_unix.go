//go:build unix

package acp

import (
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"sync/atomic"
	"syscall"
	"time"
)

var terminateSignal os.Signal = syscall.SIGTERM

// processGroup is the process group that a child leads.
type processGroup struct {
	id           int
	released     atomic.Bool // the system may have reused id
	stopWatchdog func()
}

func startProcessGroup(cmd *exec.Cmd) (*processGroup, error) {
	var attr syscall.SysProcAttr
	if cmd.SysProcAttr != nil {
		attr = *cmd.SysProcAttr
	}
	attr.Setpgid, attr.Pgid = !attr.Setsid, 0 // a new session is a new group
	cmd.SysProcAttr = &attr
	watchdogInput, stopWatchdog := startWatchdog()
	if err := cmd.Start(); err != nil {
		stopWatchdog()
		return nil, err
	}
	_, _ = fmt.Fprintln(watchdogInput, cmd.Process.Pid) // fails only if the watchdog was killed
	return &processGroup{id: cmd.Process.Pid, stopWatchdog: stopWatchdog}, nil
}

// watchdogScript reads a process group id and waits for EOF, which means that this
// process has died. The first delay lets the child exit on its own EOF.
const watchdogScript = `read -r group || exit
read -r _
for signal in TERM KILL; do
	command -p sleep 1
	kill -s "$signal" -- "-$group" || exit
done`

// startWatchdog starts the shell that terminates a process group if this process
// dies without cleanup, as on SIGKILL. Pdeathsig would reach only the direct child,
// and only on Linux.
func startWatchdog() (input io.Writer, stop func()) {
	cmd := exec.Command("/bin/sh", "-c", watchdogScript)
	cmd.Dir = "/"
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // excludes it from signals to our group
	input, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		slog.Warn("acp: the watchdog did not start, so a child process can outlive this process", "error", err)
		return io.Discard, func() {}
	}
	return input, func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait() // reports the kill
	}
}

func (g *processGroup) sendSignal(signal os.Signal) error {
	number, ok := signal.(syscall.Signal)
	switch {
	case !ok:
		return fmt.Errorf("unsupported signal %v", signal)
	case g.released.Load():
		return os.ErrProcessDone
	}
	return syscall.Kill(-g.id, number)
}

// terminateMembers terminates the processes that remain after the leader has exited.
// It polls: wait accepts only children, and pidfd and kqueue watch no process group.
func (g *processGroup) terminateMembers() {
	defer g.stopWatchdog()
	defer g.released.Store(true)
	deadline := time.Now().Add(exitTimeout / 2)
	for err := g.sendSignal(terminateSignal); err == nil; err = g.sendSignal(syscall.Signal(0)) {
		if time.Now().After(deadline) {
			_ = g.sendSignal(os.Kill) // fails if the members have already exited
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
}
