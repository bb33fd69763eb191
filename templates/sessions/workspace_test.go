package sessions

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/acpgen/acpgen/generated/acpv2"
)

// runInWorkspace runs test within a turn whose working directory is the empty
// directory root/work. It returns the turn's updates.
func runInWorkspace(t *testing.T, root string, test func(ctx context.Context, turn *Turn)) string {
	t.Helper()
	workspace := filepath.Join(root, "work")
	requireNoError(t, os.MkdirAll(workspace, 0o777))
	a, startedTurns := newTestAgent(), make(chan *Turn)
	a.Turn = func(ctx context.Context, turn *Turn) error {
		startedTurns <- turn
		return waitForClose(ctx, a.unblockTurn)
	}
	c := a.connectClient(t)
	c.createSession(workspace)
	_, err := c.sendPrompt("go", "")
	requireNoError(t, err)
	test(t.Context(), <-startedTurns)
	close(a.unblockTurn)
	<-c.idle
	return c.takeEvents()
}

func requireFileText(t *testing.T, path, expected string) {
	t.Helper()
	data, err := os.ReadFile(path)
	requireNoError(t, err)
	requireEqual(t, string(data), expected)
}

func TestLocalTextFilesRoundTripAndInvalidFilesAreRejected(t *testing.T) {
	root, additional := t.TempDir(), t.TempDir()
	runInWorkspace(t, root, func(ctx context.Context, turn *Turn) {
		turn.Setup.AdditionalDirectories = []acpv2.AbsolutePath{acpv2.AbsolutePath(additional)}
		for _, path := range []string{"new/dir/é 50%.txt", filepath.Join(additional, "a.txt")} {
			_, err := turn.ReadTextFile(ctx, path)
			requireErrorIs(t, err, fs.ErrNotExist)
			for _, expected := range []string{"\ufeffone\r\ntwo", "", "three\n"} {
				requireNoError(t, turn.WriteTextFile(ctx, path, expected))
				actual, err := turn.ReadTextFile(ctx, path)
				requireNoError(t, err)
				requireEqual(t, actual, expected)
			}
		}
		entries, _ := os.ReadDir(additional)
		requireEqual(t, len(entries), 1)

		binary := filepath.Join(root, "work", "binary")
		requireNoError(t, os.WriteFile(binary, []byte{0xff}, 0o666))
		_, err := turn.ReadTextFile(ctx, "binary")
		requireErrorContains(t, err, "not UTF-8")
		requireNoError(t, os.Truncate(binary, MaxTextFileSize+1))
		_, err = turn.ReadTextFile(ctx, "binary")
		requireErrorContains(t, err, "exceeds the limit")
		requireNoError(t, os.Chmod(binary, 0o444))
		requireErrorContains(t, turn.WriteTextFile(ctx, "binary", ""), "read-only")
		requireErrorContains(t, turn.WriteTextFile(ctx, "new", ""), "not a regular file")
	})
}
