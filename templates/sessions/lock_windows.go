package sessions

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

const errorSharingViolation syscall.Errno = 32

// openLockedFile opens path for reading and writing, with a share mode that excludes
// other writers. It returns [ErrLocked] if another writer has the file open.
func openLockedFile(path string, createFlags int) (*os.File, error) {
	name, err := syscall.UTF16PtrFromString(path)
	if err != nil {
		return nil, err
	}
	disposition := uint32(syscall.OPEN_EXISTING)
	if createFlags&os.O_CREATE != 0 {
		disposition = syscall.CREATE_NEW
	}
	handle, err := syscall.CreateFile(name, syscall.GENERIC_READ|syscall.GENERIC_WRITE,
		syscall.FILE_SHARE_READ|syscall.FILE_SHARE_DELETE, nil, disposition, syscall.FILE_ATTRIBUTE_NORMAL, 0)
	switch {
	case errors.Is(err, errorSharingViolation):
		return nil, ErrLocked
	case err != nil:
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return os.NewFile(uintptr(handle), path), nil
}
