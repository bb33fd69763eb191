package sessionstest_test

import (
	"testing"

	"github.com/acpgen/acpgen/generated/sessions"
	"github.com/acpgen/acpgen/internal/testutil"
	"github.com/acpgen/acpgen/templates/sessionstest"
)

func TestMain(m *testing.M) {
	testutil.ExitIfOutputIsStale("sessions")
	m.Run()
}

func TestMemoryBackendSatisfiesContract(t *testing.T) {
	sessionstest.TestBackend(t, func(*testing.T) func() sessions.Backend {
		backend := new(sessions.MemoryBackend)
		return func() sessions.Backend { return backend }
	})
}

func TestFileBackendSatisfiesContract(t *testing.T) { sessionstest.TestBackend(t, createFileStorage) }

func createFileStorage(t *testing.T) func() sessions.Backend {
	t.Helper()
	directory := t.TempDir()
	return func() sessions.Backend {
		backend, err := sessions.NewFileBackend(directory)
		if err != nil {
			t.Fatal(err)
		}
		return backend
	}
}
