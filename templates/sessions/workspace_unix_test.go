//go:build unix

package sessions

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/acpgen/acpgen/generated/acpv2"
)

func TestPathsAreConfinedToTheWorkspace(t *testing.T) {
	root := t.TempDir()
	runInWorkspace(t, root, func(ctx context.Context, turn *Turn) {
		t.Chdir(filepath.Join(root, "work"))
		requireNoError(t, errors.Join(
			os.WriteFile("../outside.txt", []byte("outside"), 0o666), os.Symlink("../outside.txt", "link"),
			os.Symlink("../new.txt", "dangling"), os.Symlink(root, "parent"), os.Symlink("loop", "loop"),
			os.Symlink(filepath.Join(root, "work", "target.txt"), "inside")))
		for _, path := range []string{
			"../outside.txt", "sub/../../outside.txt", "../new.txt", filepath.Join(root, "outside.txt"), filepath.Join(root, "work-other", "new.txt"),
			"link", "dangling", "dangling/new.txt", "parent", "parent/outside.txt", "parent/new.txt",
		} {
			_, readErr := turn.ReadTextFile(ctx, path)
			_, runErr := turn.RunCommand(ctx, Command{Name: "true", Directory: path})
			for _, err := range []error{readErr, runErr, turn.WriteTextFile(ctx, path, "changed")} {
				requireErrorIs(t, err, ErrOutsideWorkspace)
			}
		}
		requireFileText(t, "../outside.txt", "outside")
		entries, _ := os.ReadDir(root)
		requireEqual(t, len(entries), 2)
		requireErrorContains(t, turn.WriteTextFile(ctx, "loop", ""), "links")

		for _, text := range []string{"created", "replaced"} {
			requireNoError(t, turn.WriteTextFile(ctx, "inside", text))
			requireFileText(t, "target.txt", text)
		}
	})
}

func TestWriteKeepsModeOwnerAndHardLinks(t *testing.T) {
	root := t.TempDir()
	runInWorkspace(t, root, func(ctx context.Context, turn *Turn) {
		t.Chdir(filepath.Join(root, "work"))
		requireNoError(t, errors.Join(os.WriteFile("a", []byte("old"), 0o666), os.Chmod("a", 0o751)))
		_ = os.Chown("a", 1234, 5678) // Chown fails unless the user is root
		var before, after syscall.Stat_t
		requireNoError(t, errors.Join(syscall.Stat("a", &before), turn.WriteTextFile(ctx, "a", "new"), syscall.Stat("a", &after)))
		requireEqual(t, []any{after.Mode, after.Uid, after.Gid, after.Ino == before.Ino}, []any{before.Mode, before.Uid, before.Gid, false})

		requireNoError(t, os.Link("a", "b"))
		for _, text := range []string{"a longer text", "short"} {
			requireNoError(t, turn.WriteTextFile(ctx, "a", text))
			requireFileText(t, "b", text)
		}
	})
}

// The limit on a file's size simulates a full disk.
func init() {
	subprocessCommands["limit"] = func(_ context.Context, _ *Turn, size string) error {
		var limit syscall.Rlimit
		err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit)
		_, scanErr := fmt.Sscan(size, &limit.Cur)
		return errors.Join(err, scanErr, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))
	}
	subprocessCommands["say"] = func(ctx context.Context, turn *Turn, size string) error {
		count, err := strconv.Atoi(size)
		return errors.Join(err, turn.Say(ctx, strings.Repeat("x", count)))
	}
	subprocessCommands["write"] = func(ctx context.Context, turn *Turn, path string) error {
		return turn.WriteTextFile(ctx, path, strings.Repeat("x", editedFileSize))
	}
}

func TestFullDiskFailsCallAndPreservesData(t *testing.T) {
	directory, workspace := t.TempDir(), t.TempDir()
	t.Chdir(workspace)
	requireNoError(t, errors.Join(os.WriteFile("old", []byte("old"), 0o666), os.WriteFile("linked", []byte("old"), 0o666), os.Link("linked", "link")))
	c, killAgent := startSubprocessAgent(t, directory)
	id := c.createSession(workspace).SessionID
	c.runPrompt("limit 10000")
	_, err := c.sendPrompt("stream "+strings.Repeat("x", 20000), "key")
	requireErrorContains(t, err, syscall.EFBIG.Error())
	requireEqual(t, c.runPrompt("say 100000"), "user:say 100000 running idle:error-32603")
	for _, name := range []string{"old", "linked", "new"} {
		requireEqual(t, c.runPrompt("write "+name), "user:write "+name+" running idle:error-32603")
	}
	requireFileText(t, "old", "old")
	requireFileText(t, "linked", "old")
	entries, _ := os.ReadDir(workspace)
	requireEqual(t, len(entries), 3)

	_, err = c.sendPrompt("say 1", "key") // the failed prompt left its key unused
	requireNoError(t, err)
	<-c.idle
	killAgent()
	requireEqual(t, newFileAgent(t, directory).connectClient(t).replaySession(id),
		"user:limit 10000 user:say 100000 user:write old user:write linked user:write new user:say 1 agent_message say:x replay_complete idle:end_turn")
}

func TestLocalCommandReportsOutputAndExitCode(t *testing.T) {
	events := runInWorkspace(t, t.TempDir(), func(ctx context.Context, turn *Turn) {
		command := NewShellCommand(`printf "${PWD##*/} $NAME"; exit 3`)
		command.Env = []string{"NAME=value"}
		result, err := turn.RunCommand(ctx, command)
		requireEqual(t, result, CommandResult{Output: "work value", Exit: ExitStatus{Code: 3}})
		requireErrorContains(t, err, "exited with code 3")
	})
	requireEqual(t, events, `user:go running call:printf "${PWD##*/} $NAME"; exit 3 terminal_update content:terminal call:in_progress `+
		"terminal_output_chunk terminal_update content:the command exited with code 3 call:failed idle:end_turn")
}

func TestLocalCommandReportsFailuresAndTruncatesOutput(t *testing.T) {
	runInWorkspace(t, t.TempDir(), func(ctx context.Context, turn *Turn) {
		_, err := turn.RunCommand(ctx, Command{Name: "no-such-program"})
		requireErrorContains(t, err, "no-such-program")
		_, err = turn.RunCommand(ctx, NewShellCommand("kill -KILL $$"))
		requireErrorContains(t, err, "killed by SIGKILL")

		command := NewShellCommand("yes é | head -n 100000; echo end >&2")
		command.MaxOutputSize = 9
		result, err := turn.RunCommand(ctx, command)
		requireNoError(t, err)
		requireEqual(t, result, CommandResult{Output: "\né\nend\n", IsTruncated: true})
		history, err := turn.History()
		requireNoError(t, err)
		if size := len(fmt.Sprint(history)); size > 10000 {
			t.Errorf("the history has %d bytes", size)
		}
	})
}

func TestCancellationKillsLocalCommand(t *testing.T) {
	root := t.TempDir()
	events := runInWorkspace(t, root, func(ctx context.Context, turn *Turn) {
		pipePath := filepath.Join(root, "work", "pipe")
		requireNoError(t, syscall.Mkfifo(pipePath, 0o600))
		ctx, cancel := context.WithTimeout(ctx, time.Minute)
		childExited := make(chan struct{})
		go func() {
			defer close(childExited)
			pipe, _ := os.Open(pipePath) // returns once the grandchild has the other end
			defer pipe.Close()
			cancel()
			_, _ = pipe.Read(make([]byte, 1))
		}()
		call, err := turn.StartToolCall(ctx, ToolCallInfo{Title: "sleep", Kind: acpv2.ToolKindExecute})
		requireNoError(t, err)
		command := NewShellCommand("sleep 600 >pipe & wait")
		command.ToolCall = call
		_, err = turn.RunCommand(ctx, command)
		requireErrorIs(t, call.Finish(err), context.Canceled)
		<-childExited
	})
	requireEqual(t, events, "user:go running call:sleep terminal_update content:terminal call:in_progress terminal_update call:cancelled idle:end_turn")
}
