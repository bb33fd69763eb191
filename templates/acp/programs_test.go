package acp_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/acpgen/acpgen/internal/testutil"
)

func readProjectFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(testutil.Root, path))
	testutil.RequireNoError(t, err)
	return string(data)
}

var maxExampleLines = map[string]int{"agent": 30, "agent-v2": 30, "client": 40, "client-v2": 40}

func TestExampleProgramsCompleteTurn(t *testing.T) {
	dir, packages := t.TempDir(), []string{}
	for name, maxLineCount := range maxExampleLines {
		if lineCount := strings.Count(readProjectFile(t, "examples/"+name+"/main.go"), "\n"); lineCount > maxLineCount {
			t.Errorf("%s has %d lines, expected at most %d", name, lineCount, maxLineCount)
		}
		packages = append(packages, "./examples/"+name)
	}
	testutil.RunGo(t, testutil.Root, append([]string{"build", "-o", dir}, packages...)...)
	for suffix, expected := range map[string][]string{"": {"agent_message_chunk\nend_turn\n"}, "-v2": {`"Hi!"`, `"Hello!"`, `"end_turn"`}} {
		out, err := exec.Command(filepath.Join(dir, "client"+suffix), filepath.Join(dir, "agent"+suffix)).CombinedOutput()
		assertContains(t, string(out), expected...)
		testutil.RequireNoError(t, err)
	}
}
