// Package output compares files in memory with a directory, and updates the
// directory.
package output

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/acpgen/acpgen/emit"
)

// Tree is the expected content of a directory.
type Tree struct {
	Dir   string
	Files emit.Files
	// Starter files are written where they are missing, and are never
	// overwritten.
	Starter emit.Files
	// Directories are searched for leftovers, besides those of Files. Their
	// subdirectories are not, since one may hold another project's output.
	Directories []string
}

// Status is how a file on disk differs from the tree.
type Status string

// The statuses.
const (
	Missing  Status = "missing"
	Stale    Status = "stale"
	Leftover Status = "leftover"
	// Foreign is a file at an output path that acpgen did not write.
	Foreign Status = "foreign"
)

// Change is one file that differs.
type Change struct {
	// Path includes the tree's directory.
	Path   string
	Status Status
	// Data is the new content, unless the file is a leftover.
	Data []byte
}

// ListChanges lists the changes that would make the directory match t, sorted by path.
func (t *Tree) ListChanges() ([]Change, error) {
	var changes []Change
	directories := map[string]bool{".": false} // false: only a killed run's files are leftovers
	for _, directory := range t.Directories {
		directories[directory] = true
	}
	for _, name := range slices.Sorted(maps.Keys(t.Files)) { // for a deterministic error
		expected := t.Files[name]
		directories[path.Dir(name)] = true
		actual, err := os.ReadFile(t.getPath(name))
		status := Stale
		switch {
		case errors.Is(err, fs.ErrNotExist):
			status = Missing
		case err != nil:
			return nil, err
		case bytes.Equal(actual, expected) || bytes.Equal(normalizeLineEndings(actual), expected):
			continue
		case !isGenerated(actual):
			status = Foreign
		}
		changes = append(changes, Change{t.getPath(name), status, expected})
	}
	for name, data := range t.Starter {
		if _, err := os.Lstat(t.getPath(name)); errors.Is(err, fs.ErrNotExist) {
			changes = append(changes, Change{t.getPath(name), Missing, data})
		}
	}
	for directory, isOwned := range directories {
		leftovers, err := t.findLeftovers(directory, isOwned)
		if err != nil {
			return nil, err
		}
		changes = append(changes, leftovers...)
	}
	slices.SortFunc(changes, func(a, b Change) int { return cmp.Compare(a.Path, b.Path) })
	return changes, nil
}

func (t *Tree) getPath(name string) string { return filepath.Join(t.Dir, filepath.FromSlash(name)) }

// extensions are those of the files that acpgen writes. A copy such as x.go.bak
// belongs to the user, although it contains the marker.
var extensions = []string{".go", ".md", ".html", ".css", ".js", ".svg", ".txt"}

func (t *Tree) findLeftovers(directory string, isOwned bool) ([]Change, error) {
	if info, err := os.Stat(t.getPath(directory)); err != nil || !info.IsDir() {
		return nil, nil
	}
	entries, err := os.ReadDir(t.getPath(directory))
	if err != nil {
		return nil, err
	}
	var changes []Change
	for _, entry := range entries {
		name := path.Join(directory, entry.Name())
		if name == lockFileName || strings.HasSuffix(name, stagedSuffix) {
			changes = append(changes, Change{Path: t.getPath(name), Status: Leftover})
		}
		if _, isExpected := t.Files[name]; isExpected || !entry.Type().IsRegular() || !slices.Contains(extensions, path.Ext(name)) || !isOwned {
			continue
		}
		data, err := os.ReadFile(t.getPath(name))
		if err != nil && !errors.Is(err, fs.ErrNotExist) { // a concurrent run may have removed it
			return nil, err
		}
		if isGenerated(data) {
			changes = append(changes, Change{Path: t.getPath(name), Status: Leftover})
		}
	}
	return changes, nil
}

// normalizeLineEndings reverts Git's line ending conversion in a checkout on Windows.
func normalizeLineEndings(data []byte) []byte {
	return bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
}

func isGenerated(data []byte) bool {
	data = bytes.TrimSpace(data)
	lines := bytes.SplitN(data, []byte("\n"), 3)
	lastLine := data[bytes.LastIndexByte(data, '\n')+1:]
	return slices.ContainsFunc(append(lines[:min(len(lines), 2)], lastLine), func(line []byte) bool {
		return strings.Trim(string(line), "\ufeff/*<!-> \r") == emit.Marker
	})
}
