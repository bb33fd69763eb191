//go:build !unix && !windows

package acp

import (
	"os"
	"os/exec"
)

var terminateSignal = os.Interrupt

// processGroup is the child alone, on systems that cannot group processes.
type processGroup struct{ process *os.Process }

func startProcessGroup(cmd *exec.Cmd) (*processGroup, error) {
	err := cmd.Start()
	return &processGroup{cmd.Process}, err
}

func (g *processGroup) sendSignal(signal os.Signal) error { return g.process.Signal(signal) }

func (g *processGroup) terminateMembers() {}
