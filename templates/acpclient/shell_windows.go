package acpclient

import (
	"os/exec"
	"syscall"
)

// newShellCommand sets the raw command line, since cmd.exe does not follow the quoting
// rules that package exec applies.
func newShellCommand(commandLine string) *exec.Cmd {
	cmd := exec.Command("cmd.exe")
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /d /s /c "` + commandLine + `"`}
	return cmd
}
