package sessions

import (
	"path/filepath"

	"github.com/acpgen/acpgen/generated/acpos"
)

// ErrOutsideWorkspace is wrapped by the error for a path that is in neither the
// working directory nor an additional directory.
var ErrOutsideWorkspace = acpos.ErrOutsideRoots

// ResolvePath returns the absolute path that the file methods of t use for path,
// which may be relative to the working directory and need not exist. It follows
// symbolic links, and fails with [ErrOutsideWorkspace] if they or path lead outside.
func (t *Turn) ResolvePath(path string) (string, error) {
	resolved, err := t.resolveWorkspacePath(path)
	return resolved.String(), err
}

func (t *Turn) resolveWorkspacePath(path string) (acpos.Path, error) {
	roots := []string{string(t.Setup.Cwd)}
	for _, directory := range t.Setup.AdditionalDirectories {
		roots = append(roots, string(directory))
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(roots[0], path)
	}
	return acpos.ResolvePath(roots, path)
}
