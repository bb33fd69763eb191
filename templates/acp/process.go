package acp

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// exitTimeout is the time that a process has to exit after EOF and after each
	// signal.
	exitTimeout = 2 * time.Second
	// pipeReadTimeout limits a read from the pipe of a process that has exited. A
	// descendant that left the group can hold the pipe open indefinitely.
	pipeReadTimeout = 500 * time.Millisecond
	stderrTailSize  = 4 << 10
)

// Process is a transport to a child process, over its standard input and output.
// The child and its descendants are one group, which ends with the child.
type Process struct {
	cmd    *exec.Cmd
	group  *processGroup
	stream *stream
	stdout *outputPipe
	done   chan struct{}
	exit   *ExitError // set before done is closed
}

// ExitError is the error of reading from or writing to a [Process] that has
// exited. It matches [io.EOF] if the exit status is 0.
type ExitError struct {
	State  *os.ProcessState
	Stderr []byte // the last 4 KiB
}

func (e *ExitError) Error() string {
	text := "the process ended with " + e.State.String()
	if stderr := bytes.TrimSpace(e.Stderr); len(stderr) > 0 {
		text += fmt.Sprintf("; its stderr ends with %q", stderr)
	}
	return text
}

// Is reports whether target is [io.EOF] and the process succeeded.
func (e *ExitError) Is(target error) bool { return target == io.EOF && e.State.Success() }

// Start starts cmd, whose Stdin and Stdout must be unset. Its standard error goes
// to cmd.Stderr, if that is set, and the tail of it into an [ExitError].
//
// Once Start has returned, the child and its descendants are terminated if this process
// dies, even by SIGKILL.
func Start(cmd *exec.Cmd) (*Process, error) {
	if cmd.Stdin != nil || cmd.Stdout != nil {
		return nil, errors.New("start " + cmd.Path + ": Stdin and Stdout are reserved for the protocol and must be unset")
	}
	var parentEnds, childEnds [3]*os.File
	defer closeFiles(childEnds[:])
	for i := range parentEnds {
		r, w, err := os.Pipe()
		if err != nil {
			closeFiles(parentEnds[:])
			return nil, err
		}
		if parentEnds[i], childEnds[i] = r, w; i == 0 {
			parentEnds[i], childEnds[i] = w, r
		}
	}
	stderr := &tailBuffer{mirror: cmd.Stderr}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = childEnds[0], childEnds[1], childEnds[2]
	group, err := startProcessGroup(cmd)
	if err != nil {
		closeFiles(parentEnds[:])
		return nil, err
	}
	p := &Process{cmd: cmd, group: group, stdout: newOutputPipe(parentEnds[1]), done: make(chan struct{})}
	p.stdout.reader.tryRead = newNonblockingRead(parentEnds[1])
	p.stream = newStream(p.stdout, parentEnds[0])
	p.stream.nonblockingWrite = newNonblockingWrite(parentEnds[0])
	go p.waitForExit(newOutputPipe(parentEnds[2]), stderr)
	return p, nil
}

func closeFiles(files []*os.File) {
	for _, file := range files {
		_ = file.Close() // returns an error for a nil file
	}
}

func (p *Process) waitForExit(stderr *outputPipe, stderrTail *tailBuffer) {
	var copyGroup sync.WaitGroup
	copyGroup.Go(func() { _, _ = io.Copy(stderrTail, stderr) }) // returns at EOF
	_ = p.cmd.Wait()                                            // ProcessState has the outcome
	p.group.terminateMembers()
	p.stdout.markWriterExited()
	stderr.markWriterExited()
	closeTimer := time.AfterFunc(exitTimeout, func() { _ = stderr.Close() })
	copyGroup.Wait()
	closeTimer.Stop()
	_ = stderr.Close()
	p.exit = &ExitError{State: p.cmd.ProcessState, Stderr: stderrTail.data}
	close(p.done)
}

// Read implements [Transport]. After the last message of a process that has
// exited, the error is an [*ExitError].
func (p *Process) Read() ([]byte, error) {
	line, err := p.stream.Read()
	if errors.Is(err, io.EOF) {
		return nil, p.replaceWithExitError(err)
	}
	return line, err
}

// Write implements [Transport].
func (p *Process) Write(lines []byte) error {
	err := p.stream.Write(lines)
	if err != nil && !errors.Is(err, os.ErrClosed) {
		return p.replaceWithExitError(err)
	}
	return err
}

// replaceWithExitError returns the exit error instead of err, if the process exits.
func (p *Process) replaceWithExitError(err error) error {
	if p.waitForExitWithin(exitTimeout) {
		return p.exit
	}
	return err
}

func (p *Process) waitForExitWithin(timeout time.Duration) bool {
	select {
	case <-p.done:
		return true
	case <-time.After(timeout):
		return false
	}
}

func (p *Process) tryWrite(lines []byte) int { return p.stream.tryWrite(lines) }

// SetReadLimit implements the function [SetReadLimit].
func (p *Process) SetReadLimit(size int) { p.stream.SetReadLimit(size) }

// CloseWrite closes the standard input of the process, so that it exits on EOF.
func (p *Process) CloseWrite() error { return p.stream.CloseWrite() }

// Close ends the process and its descendants, and waits for that. It closes
// standard input, sends SIGTERM two seconds later, and kills after two more.
func (p *Process) Close() error {
	err := p.CloseWrite()
	for _, signal := range []os.Signal{terminateSignal, os.Kill} {
		if !p.waitForExitWithin(exitTimeout) {
			_ = p.Signal(signal) // fails if the process has already exited
		}
	}
	<-p.done
	return errors.Join(err, p.stream.closeReader())
}

// Signal sends a signal to the process and its descendants. On Windows every
// signal kills them.
func (p *Process) Signal(signal os.Signal) error { return p.group.sendSignal(signal) }

// Pid returns the id of the process.
func (p *Process) Pid() int { return p.cmd.Process.Pid }

// Done is closed when the process and its descendants have exited.
func (p *Process) Done() <-chan struct{} { return p.done }

// Wait waits for [Process.Done] and returns how the process ended.
func (p *Process) Wait() *os.ProcessState {
	<-p.done
	return p.exit.State
}

// outputPipe is a pipe from a child. It reaches EOF once the child has exited and its
// output has been read, even if another process holds the write end.
type outputPipe struct {
	file           *os.File
	reader         pollingReader // reads file
	exited         atomic.Bool
	bytesAfterExit int
}

func newOutputPipe(file *os.File) *outputPipe {
	return &outputPipe{file: file, reader: pollingReader{ReadCloser: file}}
}

func (o *outputPipe) markWriterExited() {
	o.exited.Store(true)
	// Windows has no deadlines, and no descendant outlives the job there.
	_ = o.file.SetReadDeadline(time.Now().Add(pipeReadTimeout))
}

func (o *outputPipe) Read(data []byte) (int, error) {
	// No pipe buffers more than maxPipeCapacity bytes, so further output comes from a descendant.
	const maxPipeCapacity = 1 << 20
	if o.bytesAfterExit > maxPipeCapacity {
		return 0, io.EOF
	}
	exited := o.exited.Load()
	if exited {
		o.markWriterExited()
	}
	n, err := o.reader.Read(data)
	if exited {
		o.bytesAfterExit += n
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		err = io.EOF
	}
	return n, err
}

func (o *outputPipe) Close() error { return o.file.Close() }

// tailBuffer keeps the last stderrTailSize bytes written to it.
type tailBuffer struct {
	data   []byte
	mirror io.Writer // optional
}

func (t *tailBuffer) Write(data []byte) (int, error) {
	t.data = append(t.data, data...)
	t.data = t.data[max(0, len(t.data)-stderrTailSize):]
	if t.mirror != nil {
		_, _ = t.mirror.Write(data) // a failing writer must not block the child
	}
	return len(data), nil
}
