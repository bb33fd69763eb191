package output_test

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/acpgen/acpgen/emit"
	"github.com/acpgen/acpgen/internal/output"
	"github.com/acpgen/acpgen/internal/testutil"
)

func buildGeneratedFile(text string) []byte { return []byte("// " + emit.Marker + "\n" + text + "\n") }

// prepareChanges returns the files on disk, and the changes that a newer tree requires.
func prepareChanges(t *testing.T) (emit.Files, []output.Change) {
	t.Helper()
	t.Chdir(t.TempDir())
	initialFiles := emit.Files{
		"a/same.go": buildGeneratedFile("same"), "a/crlf.go": bytes.ReplaceAll(buildGeneratedFile("crlf"), []byte("\n"), []byte("\r\n")), "a/stale.go": buildGeneratedFile("old"),
		"a/user.go": []byte("package a\n"), "a/stale.go.bak": buildGeneratedFile("old"), "a/sub/other.go": buildGeneratedFile("other"),
		"removed/old.go": buildGeneratedFile("old"), "go.mod": []byte("edited"),
	}
	testutil.WriteFiles(t, ".", initialFiles)
	tree := output.Tree{
		Dir: ".", Directories: []string{"removed"}, Starter: emit.Files{"go.mod": []byte("new"), "go.sum": []byte("new")},
		Files: emit.Files{"a/same.go": buildGeneratedFile("same"), "a/crlf.go": buildGeneratedFile("crlf"), "a/stale.go": buildGeneratedFile("new"), "b/c/new.go": buildGeneratedFile("new")},
	}
	changes, err := tree.ListChanges()
	if err != nil {
		t.Fatal(err)
	}
	return initialFiles, changes
}

func requireFiles(t *testing.T, expected emit.Files) {
	t.Helper()
	if actual := testutil.ReadFiles(t, "."); !maps.EqualFunc(actual, expected, bytes.Equal) {
		t.Errorf("actual   %q\nexpected %q", actual, expected)
	}
}

func TestApplyChangesWritesOnlyDifferences(t *testing.T) {
	files, changes := prepareChanges(t)
	var actual []string
	for _, c := range changes {
		actual = append(actual, fmt.Sprint(c.Status, " ", filepath.ToSlash(c.Path)))
	}
	if expected := []string{"stale a/stale.go", "missing b/c/new.go", "missing go.sum", "leftover removed/old.go"}; !slices.Equal(actual, expected) {
		t.Errorf("got %q, expected %q", actual, expected)
	}
	oldTime := time.Unix(1e9, 0)
	if err := os.Chtimes("a/same.go", oldTime, oldTime); err != nil {
		t.Fatal(err)
	}
	if err := output.ApplyChanges(changes); err != nil {
		t.Fatal(err)
	}
	maps.Copy(files, emit.Files{"a/stale.go": buildGeneratedFile("new"), "b/c/new.go": buildGeneratedFile("new"), "go.sum": []byte("new")})
	delete(files, "removed/old.go")
	requireFiles(t, files)
	if info, _ := os.Stat("a/same.go"); !info.ModTime().Equal(oldTime) {
		t.Error("an unchanged file was written")
	}
	if _, err := os.Stat("removed"); err == nil {
		t.Error("the empty directory was not removed")
	}
}

func TestFailedApplyRollsBack(t *testing.T) {
	for name, failingChange := range map[string]output.Change{
		"while staging":  {Path: "a/user.go/x.go", Status: output.Missing},
		"while renaming": {Path: "a/deleted.go", Status: output.Stale},
	} {
		t.Run(name, func(t *testing.T) {
			initialFiles, changes := prepareChanges(t)
			if err := output.ApplyChanges(append(changes, failingChange)); err == nil {
				t.Error("ApplyChanges succeeded")
			}
			requireFiles(t, initialFiles)
			if _, err := os.Stat("b"); err == nil {
				t.Error("the created directory was not removed")
			}
		})
	}
}

func TestForeignFileIsKept(t *testing.T) {
	initialFiles, _ := prepareChanges(t)
	tree := output.Tree{Dir: ".", Files: emit.Files{"a/user.go": buildGeneratedFile("new"), "a/stale.go": buildGeneratedFile("new")}}
	changes, err := tree.ListChanges()
	if err == nil {
		err = output.ApplyChanges(changes)
	}
	if err == nil || !strings.Contains(err.Error(), "user.go: acpgen did not write") {
		t.Errorf("unexpected error value: %v", err)
	}
	requireFiles(t, initialFiles)
}

func TestErrorNamesDanglingSymlink(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.Symlink("missing", "link"); err != nil {
		t.Skip("symbolic links are not supported:", err)
	}
	err := output.ApplyChanges([]output.Change{{Path: filepath.Join("link", "a", "x.go"), Status: output.Missing}})
	if err == nil || !strings.Contains(err.Error(), "link is a symbolic link to missing, which does not exist") {
		t.Errorf("unexpected error value: %v", err)
	}
}
