package output

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"
)

// lockFileName exists in an output directory while a process writes it, or after that process was killed.
const lockFileName = ".acpgen.lock"

// WriteChanges updates the directory and applies otherChanges, all or nothing, and returns the
// directory's changes. It waits for any other process that is writing the directory.
func (t *Tree) WriteChanges(otherChanges ...Change) (changes []Change, err error) {
	// An up-to-date directory may be read-only.
	if changes, err = t.ListChanges(); err != nil || len(changes)+len(otherChanges) == 0 {
		return nil, err
	}
	var directoryTransaction transaction
	defer func() {
		if err != nil {
			directoryTransaction.revertChanges()
		}
	}()
	if err := directoryTransaction.createDirectory(t.Dir); err != nil {
		return nil, err
	}
	lockPath := filepath.Join(t.Dir, lockFileName)
	unlock, err := acquireLock(lockPath)
	if err != nil {
		return nil, fmt.Errorf("%s: cannot lock the output directory: %w", t.Dir, err)
	}
	defer unlock()
	if changes, err = t.ListChanges(); err != nil {
		return nil, err
	}
	changes = slices.DeleteFunc(changes, func(c Change) bool { return c.Path == lockPath })
	return changes, ApplyChanges(slices.Concat(otherChanges, changes))
}

func acquireLock(path string) (unlock func(), err error) {
	for {
		lock := flock.New(path, flock.SetPermissions(0o666))
		if err := lock.Lock(); err != nil {
			return nil, err
		}
		// The previous holder removes the file, and a lock on a removed file provides no mutual exclusion.
		lockedInfo, lockedErr := lock.Stat()
		currentInfo, err := os.Stat(path)
		if lockedErr == nil && err == nil && os.SameFile(lockedInfo, currentInfo) {
			return func() {
				removeErr := os.Remove(path)
				if _ = lock.Unlock(); removeErr != nil {
					_ = os.Remove(path) // Windows removes only a closed file
				}
			}, nil
		}
		if _ = lock.Unlock(); lockedErr != nil || err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, errors.Join(lockedErr, err)
		}
	}
}
