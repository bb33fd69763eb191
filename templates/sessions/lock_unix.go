//go:build unix && !aix && !solaris

package sessions

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// openLockedFile opens path for reading and writing, with an exclusive lock that
// ends with the file or the process. It returns [ErrLocked] if the lock is held.
func openLockedFile(path string, createFlags int) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDWR|createFlags, privateFileMode)
	if err != nil {
		return nil, err
	}
	if err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err == nil {
		return file, nil
	}
	_ = file.Close() // err is the cause to report
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, ErrLocked
	}
	return nil, &fs.PathError{Op: "flock", Path: path, Err: err}
}
