// Package acpos has the file and process operations that the toolkits and the adapter
// share: paths that are confined to directories, atomic writes, the header of a patch, and
// access to a v1 client's files and terminals. It is for generated code only.
package acpos

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// ErrOutsideRoots is wrapped by the error for a path that none of the roots contains.
var ErrOutsideRoots = errors.New("outside the workspace")

// Path is a location within one root. Its methods use an [os.Root], which also confines
// a symbolic link that was created after the path was resolved.
type Path struct {
	// Root is the unmodified argument of ResolvePath, so that a peer recognizes it.
	Root string
	// Name is relative to Root, and has no symbolic links.
	Name string
}

// String returns the absolute path.
func (p Path) String() string { return filepath.Join(p.Root, p.Name) }

// ResolvePath finds the root that contains path, which need not exist. It follows symbolic
// links, so a link between locations within the roots resolves. All arguments are absolute.
func ResolvePath(roots []string, path string) (Path, error) {
	path = filepath.Clean(path)
	target, targetErr := resolveSymlinks(path)
	isLexicallyInside := false
	for _, root := range roots {
		_, isInside := getLocalName(root, path)
		isLexicallyInside = isLexicallyInside || isInside
		if resolved, err := resolveSymlinks(root); err == nil && targetErr == nil {
			if name, isInside := getLocalName(resolved, target); isInside {
				return Path{Root: root, Name: name}, nil
			}
		}
	}
	if targetErr != nil && isLexicallyInside { // otherwise targetErr would describe a file outside the roots
		return Path{}, fmt.Errorf("resolve %s: %w", path, targetErr)
	}
	return Path{}, fmt.Errorf("%s is %w", path, ErrOutsideRoots)
}

func getLocalName(directory, path string) (name string, isInside bool) {
	name, err := filepath.Rel(directory, path)
	return name, err == nil && filepath.IsAbs(directory) && filepath.IsLocal(name)
}

// resolveSymlinks is [filepath.EvalSymlinks] for an absolute path whose last elements,
// or the targets of whose links, need not exist.
func resolveSymlinks(path string) (string, error) {
	const maxDanglingLinkCount = 40
	var missingSuffix string
	for linkCount := 0; linkCount <= maxDanglingLinkCount; {
		resolved, err := filepath.EvalSymlinks(path)
		if !errors.Is(err, fs.ErrNotExist) {
			return filepath.Join(resolved, missingSuffix), err
		}
		parent := filepath.Dir(path)
		target, linkErr := os.Readlink(path)
		switch {
		case parent == path:
			return filepath.Join(path, missingSuffix), nil
		case linkErr != nil:
			path, missingSuffix = parent, filepath.Join(filepath.Base(path), missingSuffix)
		case filepath.IsAbs(target):
			path, linkCount = filepath.Clean(target), linkCount+1
		default:
			if parent, err = filepath.EvalSymlinks(parent); err != nil {
				return "", err
			}
			path, linkCount = filepath.Join(parent, target), linkCount+1
		}
	}
	return "", fmt.Errorf("%s has more than %d levels of symbolic links", path, maxDanglingLinkCount)
}
