//go:build !windows

package acpclient

import "os/exec"

func newShellCommand(commandLine string) *exec.Cmd { return exec.Command("/bin/sh", "-c", commandLine) }
