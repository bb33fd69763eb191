//go:build (!unix && !windows) || aix || solaris

package sessions

import (
	"errors"
	"io/fs"
	"os"
)

func openLockedFile(path string, _ int) (*os.File, error) {
	return nil, &fs.PathError{Op: "lock", Path: path, Err: errors.ErrUnsupported}
}
