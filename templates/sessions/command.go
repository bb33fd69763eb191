package sessions

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"strings"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpos"
	"github.com/acpgen/acpgen/generated/acpv2"
)

// DefaultMaxOutputSize is the default of [Command.MaxOutputSize].
const DefaultMaxOutputSize = 1 << 20

const truncationMarker = "[earlier output omitted]\n"

// Command is a program for [Turn.RunCommand].
type Command struct {
	// Name is the program, which is looked up in PATH. No shell interprets it or Args.
	Name string
	Args []string
	// Env has further environment variables, each as NAME=value.
	Env []string
	// Directory is the working directory, which must be in the workspace. It defaults
	// to that of the session.
	Directory string
	// ToolCall displays the command's terminal. If it is nil, RunCommand starts and
	// finishes a call of its own.
	ToolCall *ToolCall
	// MaxOutputSize limits the bytes of output that are kept. Zero means the default.
	MaxOutputSize int

	shellLine string
}

// NewShellCommand returns a command that runs line with sh, or with cmd on Windows.
func NewShellCommand(line string) Command {
	if runtime.GOOS == "windows" {
		return Command{Name: "cmd", Args: []string{"/c", line}, shellLine: line}
	}
	return Command{Name: "sh", Args: []string{"-c", line}, shellLine: line}
}

func (c *Command) formatCommandLine() string {
	return cmp.Or(c.shellLine, strings.Join(append([]string{c.Name}, c.Args...), " "))
}

// CommandResult is the outcome of a command.
type CommandResult struct {
	// Output is standard output and standard error, interleaved.
	Output string
	// IsTruncated is true if Output is only the end, because of MaxOutputSize.
	IsTruncated bool
	Exit        ExitStatus
}

// ExitError is the error of a command that did not exit with code 0.
type ExitError struct{ ExitStatus }

func (e *ExitError) Error() string {
	if e.Signal != "" {
		return "the command was killed by " + e.Signal
	}
	return fmt.Sprintf("the command exited with code %d", e.Code)
}

// RunCommand runs a command, with no input, and streams its output. It uses
// a terminal of a v1 client that offers one, and otherwise a local process. When ctx
// or the turn ends, the command is killed. The result is valid even with an error,
// such as an [*ExitError].
//
// RunCommand requests no permission, and the command is not sandboxed: only its working
// directory is confined to the workspace.
func (t *Turn) RunCommand(ctx context.Context, command Command) (result CommandResult, err error) {
	result.Exit.Code = -1
	if command.Directory, err = t.ResolvePath(command.Directory); err != nil {
		return result, err
	}
	command.MaxOutputSize = cmp.Or(max(command.MaxOutputSize, 0), DefaultMaxOutputSize)
	ctx, cancel := mergeCancellation(ctx, t.ctx)
	defer cancel()
	target, err := t.findV1Attachment(ctx, func(client *acpos.V1Client) bool { return client.HasTerminal })
	if err != nil {
		return result, err
	}
	if command.ToolCall == nil {
		command.ToolCall, err = t.StartToolCall(ctx, ToolCallInfo{Title: command.formatCommandLine(), Kind: acpv2.ToolKindExecute})
		if err != nil {
			return result, err
		}
		defer func() { err = command.ToolCall.Finish(err) }()
	}
	terminal := command.ToolCall.newTerminal()
	if target != nil {
		err = t.runInV1Terminal(ctx, target, &command, terminal, &result)
	} else {
		err = runLocalCommand(ctx, &command, terminal, &result)
	}
	if err == nil && result.Exit.Code != 0 {
		err = &ExitError{result.Exit}
	}
	return result, err
}

func runLocalCommand(ctx context.Context, command *Command, terminal *Terminal, result *CommandResult) error {
	if err := command.ToolCall.addTerminal(ctx, terminal, command.formatCommandLine(), command.Directory); err != nil {
		return err
	}
	output := &outputCollector{terminal: terminal, tail: acpos.TailBuffer{Limit: command.MaxOutputSize}}
	cmd := exec.Command(command.Name, command.Args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = command.Directory, output, output
	cmd.Env = append(cmd.Environ(), command.Env...)
	err := acp.Run(ctx, cmd)
	if _, hasExited := errors.AsType[*exec.ExitError](err); hasExited {
		err = nil
	}
	if state := cmd.ProcessState; state != nil {
		result.Exit = ExitStatus{Code: state.ExitCode(), Signal: acpos.GetSignalName(state)}
	}
	if result.Exit.Code != 0 {
		err = cmp.Or(ctx.Err(), err)
	}
	var replaceErr error
	if result.Output, result.IsTruncated = output.tail.GetTail(); result.IsTruncated {
		replaceErr = terminal.replaceOutput(truncationMarker + result.Output)
	}
	return cmp.Or(err, output.err, replaceErr, terminal.ReportExit(result.Exit))
}

// outputCollector streams the first tail.Limit bytes to a terminal, and keeps the last
// tail.Limit bytes. That bounds the memory and the journal for unbounded output.
type outputCollector struct {
	terminal     *Terminal
	tail         acpos.TailBuffer
	streamedSize int
	// err is the first failure to stream. It does not interrupt the process.
	err error
}

func (c *outputCollector) Write(output []byte) (int, error) {
	if streamed := output[:min(len(output), c.tail.Limit-c.streamedSize)]; c.err == nil {
		c.streamedSize += len(streamed)
		_, c.err = c.terminal.Write(streamed)
	}
	return c.tail.Write(output)
}
