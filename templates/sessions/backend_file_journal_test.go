package sessions

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/acpgen/acpgen/internal/testutil"
)

func TestCloseReturnsBackgroundSyncError(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "journal"))
	testutil.RequireNoError(t, err)
	journal, syncErr := &fileJournal{file: file}, errors.New("input/output error")
	journal.syncErr.Store(&syncErr)
	if err := journal.Close(); !errors.Is(err, syncErr) {
		t.Errorf("Close returned %v, expected %v", err, syncErr)
	}
}
