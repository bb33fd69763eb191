package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/acpgen/acpgen/emit"
	"github.com/acpgen/acpgen/internal/testutil"
)

func TestHelpHasExamples(t *testing.T) {
	for _, command := range newApp(io.Discard, io.Discard).Commands {
		if _, help, _ := runAcpgen(t, command.Name, "--help"); !strings.Contains(help, "Example") {
			t.Errorf("%s has no example:\n%s", command.Name, help)
		}
	}
}

func TestHelpFlagWorksAfterArguments(t *testing.T) {
	for _, args := range [][]string{{"new", "agent", "--help"}, {"new", "agent", "dir", "-h"}, {"diff", "--help", "builtin"}} {
		if status, help, _ := runAcpgen(t, args...); status != 0 || !strings.Contains(help, "acpgen "+args[0]+" - ") {
			t.Errorf("%q exits with status %d and prints %q, expected the command's help", args, status, help)
		}
	}
}

func TestInstalledCommandRuns(t *testing.T) {
	binDirectory := t.TempDir()
	t.Setenv("GOBIN", binDirectory)
	t.Setenv("PATH", binDirectory+string(os.PathListSeparator)+os.Getenv("PATH"))
	testutil.RunGo(t, testutil.Root, "install", "./cmd/acpgen")
	schemaPath := filepath.Join(testutil.Root, "golden", "go-object", "schema.json")

	t.Run("outside a module", func(t *testing.T) {
		t.Chdir(t.TempDir())
		for _, args := range [][]string{{"--version"}, {"generate", "--v1", schemaPath}, {"check", "--v1", schemaPath}} {
			if out, err := exec.CommandContext(t.Context(), "acpgen", args...).CombinedOutput(); err != nil {
				t.Fatalf("%q: %v\n%s", args, err, out)
			}
		}
		testutil.RunGo(t, "generated", "vet", "./...")
	})

	t.Run("at the root of a workspace", func(t *testing.T) {
		t.Chdir(t.TempDir())
		t.Setenv("GOWORK", "")
		testutil.RequireNoError(t, os.WriteFile("go.work", []byte("go 1.27\n"), 0o600))
		if _, out, _ := runAcpgen(t, "generate", "--v1", schemaPath); !strings.Contains(out, "Next: go work use generated") {
			t.Errorf("the output does not suggest go work use: %s", out)
		}
	})

	t.Run("go generate and go tool", func(t *testing.T) {
		dir, files := t.TempDir(), testutil.ReadFiles(t, filepath.Dir(schemaPath))
		for _, name := range []string{"go.mod", "go.sum"} {
			files[name], _ = os.ReadFile(filepath.Join(testutil.Root, name))
		}
		const module = "github.com/acpgen/acpgen"
		_, requirements, _ := strings.Cut(string(files["go.mod"]), "\n")
		testutil.WriteFiles(t, dir, emit.Files{
			"go.mod":      fmt.Appendf(nil, "module example.com/m\n%s\nrequire %s v0.0.0\nreplace %[2]s => %q\ntool %[2]s/cmd/acpgen\n", requirements, module, testutil.Root),
			"go.sum":      files["go.sum"],
			"schema.json": files["schema.json"],
			"acpgen.yaml": []byte("v1: schema.json\nout: internal/acp\n"),
			"sub/use.go":  []byte("package sub\n\n//go:generate acpgen generate\n\nimport _ \"example.com/m/internal/acp/acpv1\"\n"),
		})
		testutil.RunGo(t, filepath.Join(dir, "sub"), "generate", "use.go")
		testutil.RunGo(t, dir, "build", "./sub")
		// Untrimmed paths share the build cache with the install above.
		if out := testutil.RunGo(t, testutil.Root, "-C", dir, "tool", "acpgen", "check"); !strings.Contains(out, "up to date") {
			t.Error(out)
		}
	})

	t.Run("bash completion", func(t *testing.T) {
		if _, err := exec.LookPath("bash"); err != nil {
			t.Skip(err)
		}
		for line, expected := range map[string][]string{"gen": {"generate"}, "check --uns": {"--unstable"}, "completion z": {"zsh"}, "check --v1 x": nil} {
			script := `eval "$(acpgen completion bash)"; COMP_WORDS=(acpgen $1); COMP_CWORD=$((${#COMP_WORDS[@]}-1)); _acpgen; echo "${COMPREPLY[@]}"`
			out, err := exec.CommandContext(t.Context(), "bash", "-c", script, "bash", line).Output()
			if actual := strings.Fields(string(out)); err != nil || !slices.Equal(actual, expected) {
				t.Errorf("%s: got %q, %v; expected %q", line, actual, err, expected)
			}
		}
	})
}
