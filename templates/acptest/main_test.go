package acptest_test

import (
	"testing"

	"github.com/acpgen/acpgen/internal/testutil"
)

func TestMain(m *testing.M) {
	testutil.ExitIfOutputIsStale("acp", "acprules", "internal/checker", "acptest")
	m.Run()
}
