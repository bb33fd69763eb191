//go:build unix

package acpos

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func requireNoError(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func TestResolvePathConfinesPathsToRoots(t *testing.T) {
	base := t.TempDir()
	root, otherRoot := filepath.Join(base, "root"), filepath.Join(base, "other")
	requireNoError(t, os.Mkdir(root, 0o777), os.Mkdir(otherRoot, 0o777), os.Symlink(root, base+"/alias"), os.Symlink(otherRoot, root+"/second"),
		os.Symlink(base, root+"/up"), os.Symlink("../missing", root+"/dangling"), os.Symlink("new", root+"/pending"))
	for path, expected := range map[string]Path{
		"root": {root, "."}, "root/a/../b/c": {root, "b/c"}, "alias/a": {root, "a"}, "root/second/a": {otherRoot, "a"}, "root/pending": {root, "new"},
		"": {}, "root/../a": {}, "root2": {}, "root/up/a": {}, "root/dangling": {}, "root/dangling/a": {},
	} {
		actual, err := ResolvePath([]string{root, otherRoot}, base+"/"+path)
		if actual != expected || errors.Is(err, ErrOutsideRoots) != (expected == Path{}) {
			t.Errorf("%q resolves to %+v (error: %v), expected %+v", path, actual, err, expected)
		}
	}
}

func TestResolvePathErrorNamesPath(t *testing.T) {
	root := t.TempDir()
	requireNoError(t, os.Symlink("loop", root+"/loop"), os.WriteFile(root+"/file", nil, 0o666))
	for _, path := range []string{root + "/loop", root + "/file/child"} {
		if _, err := ResolvePath([]string{root}, path); err == nil || !strings.Contains(err.Error(), path) {
			t.Errorf("the error for %s is %v", path, err)
		}
	}
}

func TestWriteFileReplacesAtomicallyAndKeepsMode(t *testing.T) {
	path := Path{t.TempDir(), "new/script"}
	requireNoError(t, path.WriteFile("old"), os.Chmod(path.String(), 0o750))
	reader, err := path.OpenFile()
	requireNoError(t, err, path.WriteFile("longer"))
	defer reader.Close()
	oldInfo, _ := reader.Stat()
	newInfo, _ := os.Stat(path.String())
	entries, _ := os.ReadDir(filepath.Dir(path.String()))
	if oldInfo.Size() != 3 || newInfo.Size() != 6 || newInfo.Mode() != 0o750 || len(entries) != 1 {
		t.Errorf("sizes are %d and %d, the mode is %v, and the directory has %v", oldInfo.Size(), newInfo.Size(), newInfo.Mode(), entries)
	}
}

func TestWriteFileKeepsHardLinks(t *testing.T) {
	path := Path{t.TempDir(), "file"}
	requireNoError(t, path.WriteFile("old text"), os.Link(path.String(), path.Root+"/link"), path.WriteFile("new"))
	if content, err := os.ReadFile(path.Root + "/link"); string(content) != "new" {
		t.Errorf("the link contains %q (error: %v)", content, err)
	}
}

func TestSpecialAndReadOnlyFilesAreRejected(t *testing.T) {
	root := t.TempDir()
	requireNoError(t, syscall.Mkfifo(root+"/pipe", 0o600), os.WriteFile(root+"/locked", nil, 0o444), os.Symlink(t.TempDir(), root+"/late"))
	for _, name := range []string{"pipe", "locked", ".", "late/file"} {
		if (Path{root, name}).WriteFile("text") == nil {
			t.Errorf("%s was written", name)
		}
	}
	if _, err := (Path{root, "pipe"}).OpenFile(); err == nil {
		t.Error("the pipe was opened")
	}
}
