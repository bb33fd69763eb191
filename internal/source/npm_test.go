package source

import (
	"os"
	"os/exec"
	"testing"

	"github.com/acpgen/acpgen/emit"
	"github.com/acpgen/acpgen/internal/testutil"
)

func TestNPMIgnoresDevEnginesOfTheWorkingDirectory(t *testing.T) {
	if _, err := exec.LookPath("npm"); err != nil {
		t.Skip("npm is not installed")
	}
	t.Chdir(t.TempDir())
	testutil.WriteFiles(t, ".", emit.Files{
		"package.json":       []byte(`{"devEngines": {"packageManager": {"name": "pnpm", "onFail": "error"}}}`),
		"local/package.json": []byte(`{"name": "local", "version": "1.0.0"}`),
	})
	_, err := RunNPM(t.Context(), "pack", "./local", "--offline", "--no-update-notifier")
	testutil.RequireNoError(t, err)
	if _, err := os.Stat("local-1.0.0.tgz"); err != nil {
		t.Error(err)
	}
}
