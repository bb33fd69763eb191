package acpjson_test

import (
	"testing"

	"github.com/acpgen/acpgen/internal/testutil"
)

func TestMain(m *testing.M) {
	testutil.ExitIfOutputIsStale("acpjson", "acpcodec")
	m.Run()
}
