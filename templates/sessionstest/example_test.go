package sessionstest_test

import (
	"testing"

	"github.com/acpgen/acpgen/generated/sessions"
	"github.com/acpgen/acpgen/templates/sessionstest"
)

func ExampleTestBackend() {
	var t *testing.T // the parameter of the test function
	sessionstest.TestBackend(t, func(*testing.T) func() sessions.Backend {
		backend := new(sessions.MemoryBackend)
		return func() sessions.Backend { return backend }
	})
}
