package main

import (
	"bytes"
	"os"
	"testing"

	"github.com/acpgen/acpgen/internal/testutil"
)

func TestExternalAPIIsCurrent(t *testing.T) {
	t.Chdir(testutil.Root)
	expected, err := extractExternalAPI()
	if err != nil {
		t.Fatal(err)
	}
	if actual, _ := os.ReadFile(externalAPIPath); !bytes.Equal(actual, expected) {
		t.Errorf("%s is stale; run go generate ./...", externalAPIPath)
	}
}
