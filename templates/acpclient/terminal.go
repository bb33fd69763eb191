package acpclient

import (
	"cmp"
	"context"
	"encoding/base64"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpos"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
)

// terminal is one command of a [TerminalHost].
type terminal struct {
	host             *TerminalHost
	key              terminalKey
	session          *Session // nil on a plain acpv1.Client
	output           acpos.TailBuffer
	agentOutputLimit int
	kill             context.CancelFunc
	stopCallbacks    []func() bool

	// publishMu orders output after the update that announces the terminal.
	publishMu sync.Mutex
	// exitStatus is set when all output has been read, before exited is closed.
	exitStatus atomic.Pointer[acpv1.TerminalExitStatus]
	exited     chan struct{}
}

// shellCharacters are those that have a meaning in a shell command line.
const shellCharacters = " \t\n|&;<>()$`\"'*?"

func buildCommand(scope hostScope, request *acpv1.CreateTerminalRequest) (*exec.Cmd, error) {
	directory, err := resolveWorkingDirectory(scope, acpjson.Deref(request.Cwd))
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(request.Command, request.Args...)
	// Many agents send a whole command line as the command.
	if len(request.Args) == 0 && strings.ContainsAny(request.Command, shellCharacters) {
		if _, err := exec.LookPath(request.Command); err != nil {
			cmd = newShellCommand(request.Command)
		}
	}
	cmd.Dir = directory
	cmd.Env = cmd.Environ()
	for _, variable := range request.Env {
		cmd.Env = append(cmd.Env, variable.Name+"="+variable.Value)
	}
	return cmd, nil
}

func resolveWorkingDirectory(scope hostScope, cwd string) (string, error) {
	directory, err := scope.resolvePath(cmp.Or(cwd, scope.roots[0]))
	if err != nil {
		return "", err
	}
	if info, err := os.Stat(directory.String()); err != nil {
		return "", convertFileError(directory.String(), err)
	} else if !info.IsDir() {
		return "", acp.Errorf(acp.CodeInvalidParams, "cwd %q is not a directory", directory)
	}
	return directory.String(), nil
}

func (t *terminal) startCommand(cmd *exec.Cmd, request *acpv1.CreateTerminalRequest) error {
	t.publishMu.Lock()
	defer t.publishMu.Unlock()
	ctx, kill := context.WithCancel(t.key.conn.Context())
	t.kill, cmd.Stdout, cmd.Stderr = kill, t, t
	waitForExit, err := acp.StartCommand(ctx, cmd)
	if err != nil {
		kill()
		return err
	}
	t.publishUpdate(&acpv2.SessionUpdateTerminalUpdate{
		TerminalID: acpv2.TerminalID(t.key.id), Command: acpjson.Set(formatCommandLine(request)), Cwd: acpjson.Set(acpv2.AbsolutePath(cmd.Dir)),
	})
	go func() {
		defer close(t.exited)
		_ = waitForExit() // cmd.ProcessState has the outcome
		status, v2Status := new(acpv1.TerminalExitStatus), acpv2.TerminalExitStatus{}
		if signal := acpos.GetSignalName(cmd.ProcessState); signal != "" {
			status.Signal, v2Status.Signal = &signal, &signal
		} else {
			code := uint32(cmd.ProcessState.ExitCode())
			status.ExitCode, v2Status.ExitCode = &code, new(int64(code))
		}
		t.publishUpdate(&acpv2.SessionUpdateTerminalUpdate{TerminalID: acpv2.TerminalID(t.key.id), ExitStatus: acpjson.Set(v2Status)})
		t.exitStatus.Store(status)
	}()
	return nil
}

// formatCommandLine quotes the arguments for display.
func formatCommandLine(request *acpv1.CreateTerminalRequest) string {
	arguments := []string{request.Command}
	for _, argument := range request.Args {
		if argument == "" || strings.ContainsAny(argument, shellCharacters+`\`) {
			argument = "'" + strings.ReplaceAll(argument, "'", `'\''`) + "'"
		}
		arguments = append(arguments, argument)
	}
	return strings.Join(arguments, " ")
}

// Write receives the command's stdout and stderr. When the buffer drops old output, a
// replacement drops it from the session's state too.
func (t *terminal) Write(data []byte) (int, error) {
	t.publishMu.Lock()
	defer t.publishMu.Unlock()
	id := acpv2.TerminalID(t.key.id)
	retained, hasDropped := t.output.AppendData(data)
	t.publishUpdate(&acpv2.SessionUpdateTerminalOutputChunk{TerminalID: id, Data: base64.StdEncoding.EncodeToString(data)})
	if hasDropped {
		t.discardQueuedOutput()
		t.publishUpdate(&acpv2.SessionUpdateTerminalUpdate{TerminalID: id, Output: acpjson.Set(acpv2.TerminalOutput{Data: base64.StdEncoding.EncodeToString(retained)})})
	}
	return len(data), nil
}

func (t *terminal) publishUpdate(update acpv2.SessionUpdate) {
	if t.host.OnUpdate != nil {
		t.host.OnUpdate(t.key.session, update)
	}
	if t.session != nil {
		_ = t.session.deliverUpdate(update) // the output is valid base64
	}
}

// discardQueuedOutput removes the output that a replacement supersedes from the queue of
// the current turn, which would otherwise grow without limit if the consumer is slow.
func (t *terminal) discardQueuedOutput() {
	if t.session == nil {
		return
	}
	turn := t.session.getCurrentTurn()
	if turn == nil {
		return
	}
	turn.mu.Lock()
	defer turn.mu.Unlock()
	turn.queue = slices.DeleteFunc(turn.queue, func(update acpv2.SessionUpdate) bool {
		switch update := update.(type) {
		case *acpv2.SessionUpdateTerminalOutputChunk:
			return update.TerminalID == acpv2.TerminalID(t.key.id)
		case *acpv2.SessionUpdateTerminalUpdate:
			return update.TerminalID == acpv2.TerminalID(t.key.id) && !update.Output.IsZero()
		default:
			return false
		}
	})
}
