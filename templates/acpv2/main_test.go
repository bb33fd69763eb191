package acpv2_test

import (
	"testing"

	"github.com/acpgen/acpgen/internal/testutil"
)

func TestMain(m *testing.M) {
	testutil.ExitIfOutputIsStale("acp", "acpjson", "acpcodec")
	m.Run()
}
