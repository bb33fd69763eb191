package sessions

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"slices"
	"sync"

	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv2"
)

const maxTerminalChunkSize = 256 << 10

var errTerminalExited = errors.New("the terminal has exited")

// Terminal displays the output of a process in a tool call. It is an
// [io.WriteCloser], and is safe for concurrent use.
type Terminal struct {
	ID acpv2.TerminalID

	turn *Turn
	// mu is held while sending, so that no output follows the exit status.
	mu        sync.Mutex
	hasExited bool
}

// ExitStatus is how a process ended.
type ExitStatus struct {
	// Code is -1 if the process was killed by a signal, or the code is unknown.
	Code int
	// Signal is a name such as "SIGTERM", or empty.
	Signal string
}

// StartTerminal adds a terminal to the call, and reports the call as in progress.
// It runs nothing: command and the absolute path cwd are only displayed, and either
// may be empty. [Turn.RunCommand] runs a command in a terminal.
func (c *ToolCall) StartTerminal(ctx context.Context, command, cwd string) (*Terminal, error) {
	terminal := c.newTerminal()
	if err := c.addTerminal(ctx, terminal, command, cwd); err != nil {
		return nil, err
	}
	return terminal, nil
}

func (c *ToolCall) newTerminal() *Terminal {
	return &Terminal{ID: acpv2.TerminalID(rand.Text()), turn: c.turn}
}

func (c *ToolCall) addTerminal(ctx context.Context, terminal *Terminal, command, cwd string) error {
	update := &acpv2.SessionUpdateTerminalUpdate{TerminalID: terminal.ID, Command: setUnlessZero(command), Cwd: setUnlessZero(acpv2.AbsolutePath(cwd))}
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.sendUpdateLocked(ctx, update); err != nil {
		return err
	}
	c.terminals = append(c.terminals, terminal)
	if err := c.addContentLocked(ctx, &acpv2.ToolCallContentTerminal{TerminalID: terminal.ID}); err != nil {
		return err
	}
	return c.markRunningLocked(ctx)
}

// Write appends output, which may split a character or an escape sequence. It also
// works after the turn was cancelled, until the terminal has exited.
func (t *Terminal) Write(output []byte) (writtenCount int, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for chunk := range slices.Chunk(output, maxTerminalChunkSize) {
		err := t.sendUpdateLocked(&acpv2.SessionUpdateTerminalOutputChunk{TerminalID: t.ID, Data: base64.StdEncoding.EncodeToString(chunk)})
		if err != nil {
			return writtenCount, err
		}
		writtenCount += len(chunk)
	}
	return writtenCount, nil
}

func (t *Terminal) sendUpdateLocked(update acpv2.SessionUpdate) error {
	if t.hasExited {
		return errTerminalExited
	}
	return t.turn.Update(context.WithoutCancel(t.turn.ctx), update)
}

func (t *Terminal) replaceOutput(output string) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	snapshot := acpv2.TerminalOutput{Data: base64.StdEncoding.EncodeToString([]byte(output))}
	return t.sendUpdateLocked(&acpv2.SessionUpdateTerminalUpdate{TerminalID: t.ID, Output: acpjson.Set(snapshot)})
}

// ReportExit reports that the process has ended. Later calls do nothing.
func (t *Terminal) ReportExit(status ExitStatus) error {
	var converted acpv2.TerminalExitStatus
	if status.Code != -1 {
		converted.ExitCode = new(int64(status.Code))
	}
	if status.Signal != "" {
		converted.Signal = new(status.Signal)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.hasExited {
		return nil
	}
	defer func() { t.hasExited = true }()
	return t.sendUpdateLocked(&acpv2.SessionUpdateTerminalUpdate{TerminalID: t.ID, ExitStatus: acpjson.Set(converted)})
}

// Close is [Terminal.ReportExit] with an unknown status. [ToolCall.Finish] calls it.
func (t *Terminal) Close() error { return t.ReportExit(ExitStatus{Code: -1}) }
