package acpclient

import (
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpos"
)

// resolvePath confines a path of the agent to the roots of the scope.
func (s hostScope) resolvePath(path string) (acpos.Path, error) {
	if !filepath.IsAbs(path) {
		return acpos.Path{}, acp.Errorf(acp.CodeInvalidParams, "path %q is not absolute", path)
	}
	resolved, err := acpos.ResolvePath(s.roots, path)
	if errors.Is(err, acpos.ErrOutsideRoots) {
		err = acp.Errorf(acp.CodeInvalidParams, "path %q is outside the permitted directories %q", path, s.roots)
	}
	return resolved, err
}

// newHostScope makes roots absolute.
func newHostScope(roots []string, session *Session) (hostScope, error) {
	scope := hostScope{session: session}
	if len(roots) == 0 {
		return scope, acp.Errorf(acp.CodeInvalidParams, "the client permits no directory: the host's Roots is empty")
	}
	for _, root := range roots {
		absolute, err := filepath.Abs(root)
		if err != nil {
			return scope, err
		}
		scope.roots = append(scope.roots, absolute)
	}
	return scope, nil
}

// convertFileError gives a missing file the error code that ACP defines for it.
func convertFileError(path string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return acp.Errorf(acp.CodeResourceNotFound, "%q does not exist", path)
	}
	return err
}
