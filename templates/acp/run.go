package acp

import (
	"context"
	"io"
	"os"
	"os/exec"
	"reflect"
	"sync"
	"time"
)

// Run is [exec.Cmd.Run] for a command whose descendants must not outlive it, such as
// a tool call. As with [Start], the descendants are terminated when the command exits
// or this process dies. When ctx ends, the group receives SIGTERM, and SIGKILL two seconds later.
//
// All output is written to cmd.Stdout and cmd.Stderr before Run returns.
func Run(ctx context.Context, cmd *exec.Cmd) error {
	wait, err := StartCommand(ctx, cmd)
	if err != nil {
		return err
	}
	return wait()
}

// StartCommand starts cmd as [Run] does, for a caller that reports a failure to start
// separately. Unless it fails, call wait once; it returns the same error as Run.
func StartCommand(ctx context.Context, cmd *exec.Cmd) (wait func() error, err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	var output outputCopier
	stdout, stderr := cmd.Stdout, cmd.Stderr
	finishOutput := func() {
		output.waitForEOF()
		cmd.Stdout, cmd.Stderr = stdout, stderr
	}
	cmd.Stdout, err = output.addPipe(stdout)
	if cmd.Stderr = cmd.Stdout; err == nil && !isSameWriter(stdout, stderr) {
		cmd.Stderr, err = output.addPipe(stderr)
	}
	var group *processGroup
	if err == nil {
		group, err = startProcessGroup(cmd)
	}
	if err != nil {
		finishOutput()
		return nil, err
	}
	stopSignals := context.AfterFunc(ctx, func() {
		// Both signals fail if the group has exited.
		_ = group.sendSignal(terminateSignal)
		time.AfterFunc(exitTimeout, func() { _ = group.sendSignal(os.Kill) })
	})
	return func() error {
		defer finishOutput()
		defer group.terminateMembers()
		defer stopSignals()
		return cmd.Wait()
	}, nil
}

func isSameWriter(a, b io.Writer) bool {
	return a != nil && reflect.ValueOf(a).Comparable() && a == b
}

// outputCopier copies the output of a child process to writers. The copying of
// [exec.Cmd] would block Wait for as long as a descendant holds a pipe open.
type outputCopier struct {
	pipes     []*outputPipe
	childEnds []*os.File
	copyGroup sync.WaitGroup
}

// addPipe returns the file to which the child writes the output for destination. If
// destination is nil, so is the result.
func (c *outputCopier) addPipe(destination io.Writer) (io.Writer, error) {
	if _, isFile := destination.(*os.File); isFile || destination == nil {
		return destination, nil
	}
	readEnd, writeEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	pipe := newOutputPipe(readEnd)
	c.pipes, c.childEnds = append(c.pipes, pipe), append(c.childEnds, writeEnd)
	c.copyGroup.Go(func() {
		_, _ = io.Copy(destination, pipe) // after a failed write, the child gets SIGPIPE
		_ = pipe.Close()
	})
	return writeEnd, nil
}

// waitForEOF waits until the output of a child that has exited is copied.
func (c *outputCopier) waitForEOF() {
	closeFiles(c.childEnds)
	for _, pipe := range c.pipes {
		pipe.markWriterExited()
	}
	c.copyGroup.Wait()
}
