//go:build unix

package output_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/acpgen/acpgen/internal/output"
	"github.com/acpgen/acpgen/internal/testutil"
)

func TestInterruptAppliesAllChangesOrNone(t *testing.T) {
	const fileCount, childVariable = 3000, "OUTPUT_TEST_CHILD"
	if os.Getenv(childVariable) != "" {
		var changes []output.Change
		for i := range fileCount {
			changes = append(changes, output.Change{Path: fmt.Sprintf("%d.go", i), Status: output.Missing})
		}
		t.Log(output.ApplyChanges(changes))
		return
	}
	executable, _ := os.Executable()
	child := exec.Command(executable, "-test.run=^"+t.Name()+"$")
	child.Dir, child.Env = t.TempDir(), append(os.Environ(), childVariable+"=1")
	// Opening the named pipe blocks until the child stages its second file.
	pipePath := filepath.Join(child.Dir, "1.go.acpgen-staged.new")
	testutil.RequireNoError(t, syscall.Mkfifo(pipePath, 0o600))
	testutil.RequireNoError(t, child.Start())
	readResult := make(chan error, 1)
	go func() {
		_, err := os.ReadFile(pipePath)
		readResult <- err
	}()
	select {
	case err := <-readResult:
		testutil.RequireNoError(t, err)
	case <-time.After(time.Minute):
		t.Fatalf("the child did not open %s", pipePath)
	}
	_ = child.Process.Signal(os.Interrupt) // the child may have exited
	_ = child.Wait()

	entries, err := os.ReadDir(child.Dir)
	testutil.RequireNoError(t, err)
	committedPaths, _ := filepath.Glob(filepath.Join(child.Dir, "*.go"))
	if len(entries) != 0 && (len(entries) != fileCount || len(committedPaths) != fileCount) {
		t.Errorf("the directory has %d entries and %d committed files, expected 0 or %d", len(entries), len(committedPaths), fileCount)
	}
}
