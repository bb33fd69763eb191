package output

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/acpgen/acpgen/emit"
	"github.com/acpgen/acpgen/internal/testutil"
)

// buildTree returns a tree in dir whose files each contain runIndex.
func buildTree(dir string, runIndex int) *Tree {
	files := emit.Files{}
	for i := range 20 + runIndex {
		files[fmt.Sprintf("p/%d.go", i)] = fmt.Appendf(nil, "// %s\n// run %d\n", emit.Marker, runIndex)
	}
	return &Tree{Dir: dir, Files: files}
}

func TestConcurrentWritesProduceOneCompleteTree(t *testing.T) {
	runIndexes := []int{0, 1, 2, 3, 4, 5}
	dir := filepath.Join(t.TempDir(), "out")
	_, err := emit.RunParallel(runIndexes, func(i int) ([]Change, error) { return buildTree(dir, i).WriteChanges() })
	testutil.RequireNoError(t, err)
	actual := testutil.ReadFiles(t, dir)
	for i := range runIndexes {
		if maps.EqualFunc(actual, buildTree(dir, i).Files, slices.Equal) {
			return
		}
	}
	t.Errorf("the directory matches no run: %q", actual)
}

func TestWriteRemovesTheFilesOfAKilledRun(t *testing.T) {
	dir := t.TempDir()
	tree := buildTree(dir, 0)
	testutil.WriteFiles(t, dir, tree.Files)
	testutil.WriteFiles(t, dir, emit.Files{lockFileName: nil, "p/1.go" + stagedSuffix: []byte("// Co"), "p/99.go" + stagedSuffix: nil})
	if changes, err := tree.ListChanges(); err != nil || len(changes) != 3 {
		t.Errorf("ListChanges returned %v, %v; expected 3 leftovers", changes, err)
	}
	testutil.RequireNoError(t, os.Remove(filepath.Join(dir, "p", "1.go")))
	if _, err := tree.WriteChanges(); err != nil {
		t.Fatal(err)
	}
	if actual := testutil.ReadFiles(t, dir); !maps.EqualFunc(actual, tree.Files, slices.Equal) {
		t.Errorf("the directory contains %v", slices.Sorted(maps.Keys(actual)))
	}
}
