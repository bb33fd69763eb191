package acpos

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// OpenFile opens a regular file for reading.
func (p Path) OpenFile() (*os.File, error) {
	root, err := os.OpenRoot(p.Root)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	if _, err := statRegularFile(root, p.Name); err != nil {
		return nil, err
	}
	return root.Open(p.Name)
}

// statRegularFile rejects a device or a pipe, whose opening could block.
func statRegularFile(root *os.Root, name string) (fs.FileInfo, error) {
	info, err := root.Stat(name)
	if err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", name)
	}
	return info, err
}

// WriteFile creates or replaces the file. It creates missing directories and rejects a
// read-only file. It renames a temporary file with the same mode and owner, so a crash
// leaves the old or the new text. It writes in place only if the file has other hard
// links, or its owner cannot be kept.
func (p Path) WriteFile(text string) error {
	root, err := os.OpenRoot(p.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	var original *os.File
	mode := fs.FileMode(0o666)
	info, err := statRegularFile(root, p.Name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = root.MkdirAll(filepath.Dir(p.Name), 0o777)
	case err != nil:
	case info.Mode()&0o200 == 0:
		err = fmt.Errorf("%s is read-only", p.Name)
	default:
		mode = 0o600 // until the temporary file has the original's owner
		original, err = root.OpenFile(p.Name, os.O_RDWR, 0)
	}
	if err != nil {
		return err
	}
	if original != nil {
		defer original.Close()
	}

	temporaryName := filepath.Join(filepath.Dir(p.Name), ".edit-"+rand.Text()+".tmp")
	temporary, err := root.OpenFile(temporaryName, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	defer func() { _, _ = temporary.Close(), root.Remove(temporaryName) }() // Close and Remove fail after a rename
	if original != nil {
		canRename, err := prepareReplacement(temporary, original)
		if err != nil {
			return err
		}
		if !canRename {
			return overwriteFile(original, info.Size(), text)
		}
		if err := errors.Join(temporary.Chmod(info.Mode()), original.Close()); err != nil {
			return err
		}
	}
	_, err = temporary.WriteString(text)
	if err := errors.Join(err, temporary.Sync(), temporary.Close()); err != nil {
		return fmt.Errorf("write %s: %w", p.Name, err)
	}
	return root.Rename(temporaryName, p.Name)
}

// overwriteFile grows the file before it changes a byte of the old text, so a full
// disk leaves that text intact.
func overwriteFile(file *os.File, oldSize int64, text string) error {
	commonSize := min(oldSize, int64(len(text)))
	if _, err := file.WriteAt([]byte(text[commonSize:]), commonSize); err != nil {
		return errors.Join(err, file.Truncate(oldSize))
	}
	if _, err := file.WriteAt([]byte(text[:commonSize]), 0); err != nil {
		return err
	}
	return file.Truncate(int64(len(text)))
}
