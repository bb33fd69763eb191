package output

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"
)

// stagedSuffix marks the new content of a file until it is renamed.
const stagedSuffix = ".acpgen-staged.new"

// ApplyChanges applies all changes or none. It intercepts the signals that would terminate the
// process, and rolls back if one arrives before the first rename. After
// SIGKILL, each file has its old or its new content.
func ApplyChanges(changes []Change) error {
	ctx, stopSignals := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stopSignals()
	for _, change := range changes {
		if change.Status == Foreign {
			return fmt.Errorf("%s: acpgen did not write this file and will not overwrite it; move it, or choose another output directory", change.Path)
		}
	}
	var tx transaction
	if err := tx.applyChanges(ctx, changes); err != nil {
		tx.revertChanges()
		return err
	}
	for _, change := range changes {
		if change.Status == Leftover {
			_ = os.Remove(filepath.Dir(change.Path)) // succeeds only if the directory is empty
		}
	}
	return nil
}

// transaction stages every file before it replaces any.
type transaction struct{ undoSteps []func() error }

func (tx *transaction) revertChanges() {
	for _, undoStep := range slices.Backward(tx.undoSteps) {
		_ = undoStep() // the caller reports the first error
	}
}

func (tx *transaction) applyChanges(ctx context.Context, changes []Change) error {
	stagedPaths := map[string]bool{}
	for _, change := range changes {
		if ctx.Err() != nil {
			return fmt.Errorf("%w; no file was changed", context.Cause(ctx))
		}
		if change.Status != Leftover {
			stagedPaths[change.Path+stagedSuffix] = true
			if err := tx.stageFile(change); err != nil {
				return err
			}
		}
	}
	for _, change := range changes {
		// stageFile has overwritten any staged file of a killed process.
		if !stagedPaths[change.Path] {
			if err := tx.commitFile(change); err != nil {
				return err
			}
		}
	}
	return nil
}

func (tx *transaction) stageFile(change Change) error {
	if err := tx.createDirectory(filepath.Dir(change.Path)); err != nil {
		return err
	}
	tx.undoSteps = append(tx.undoSteps, func() error { return os.Remove(change.Path + stagedSuffix) })
	if err := os.WriteFile(change.Path+stagedSuffix, change.Data, 0o666); err != nil {
		return fmt.Errorf("%s: %w", change.Path, errors.Unwrap(err))
	}
	if info, err := os.Stat(change.Path); err == nil {
		return os.Chmod(change.Path+stagedSuffix, info.Mode().Perm())
	}
	return nil
}

func (tx *transaction) commitFile(change Change) error {
	undoStep := func() error { return os.Remove(change.Path) }
	if change.Status != Missing {
		previousData, err := os.ReadFile(change.Path)
		if err != nil {
			return err
		}
		undoStep = func() error { return os.WriteFile(change.Path, previousData, 0o666) }
	}
	var err error
	if change.Status == Leftover {
		err = os.Remove(change.Path)
	} else {
		err = os.Rename(change.Path+stagedSuffix, change.Path)
	}
	if err == nil {
		tx.undoSteps = append(tx.undoSteps, undoStep)
	}
	return err
}

func (tx *transaction) createDirectory(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) || dir == filepath.Dir(dir) {
		return err
	}
	if target, err := os.Readlink(dir); err == nil {
		return fmt.Errorf("%s is a symbolic link to %s, which does not exist; create that directory, or name another", dir, target)
	}
	if err := tx.createDirectory(filepath.Dir(dir)); err != nil {
		return err
	}
	tx.undoSteps = append(tx.undoSteps, func() error { return os.Remove(dir) })
	return os.MkdirAll(dir, 0o777) // a concurrent run may have created it
}
