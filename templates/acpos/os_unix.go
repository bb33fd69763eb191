//go:build unix

package acpos

import (
	"cmp"
	"os"
	"syscall"
)

// prepareReplacement gives replacement the owner of the original file. It returns
// false if a rename would change the owner or detach the original's hard links.
func prepareReplacement(replacement, original *os.File) (bool, error) {
	info, err := original.Stat()
	if err != nil {
		return false, err
	}
	status := info.Sys().(*syscall.Stat_t)
	return status.Nlink == 1 && replacement.Chown(int(status.Uid), int(status.Gid)) == nil, nil
}

// signalNames has the signals that usually terminate a command. The standard library
// has only their descriptions.
var signalNames = map[syscall.Signal]string{
	syscall.SIGABRT: "SIGABRT", syscall.SIGALRM: "SIGALRM", syscall.SIGBUS: "SIGBUS", syscall.SIGFPE: "SIGFPE",
	syscall.SIGHUP: "SIGHUP", syscall.SIGILL: "SIGILL", syscall.SIGINT: "SIGINT", syscall.SIGKILL: "SIGKILL",
	syscall.SIGPIPE: "SIGPIPE", syscall.SIGQUIT: "SIGQUIT", syscall.SIGSEGV: "SIGSEGV", syscall.SIGTERM: "SIGTERM",
	syscall.SIGTRAP: "SIGTRAP", syscall.SIGUSR1: "SIGUSR1", syscall.SIGUSR2: "SIGUSR2",
}

// GetSignalName returns the name of the signal that terminated a process, or "".
func GetSignalName(state *os.ProcessState) string {
	status := state.Sys().(syscall.WaitStatus)
	if !status.Signaled() {
		return ""
	}
	return cmp.Or(signalNames[status.Signal()], status.Signal().String())
}
