package testutil

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/acpgen/acpgen/emit"
	"github.com/acpgen/acpgen/internal/gomod"
)

// Root is the directory of the repository, resolved before any test changes the working directory.
var Root, _ = gomod.FindRoot(".")

// RequireNoError fails the test if err is not nil.
func RequireNoError(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// RunGo runs the go command in dir and returns its standard output.
func RunGo(tb testing.TB, dir string, args ...string) string {
	tb.Helper()
	out, err := runGoCommand(dir, args...)
	RequireNoError(tb, err)
	return out
}

func runGoCommand(dir string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	cmd.Env = append(cmd.Environ(), "GOWORK=off")
	if dir != Root {
		// Without -trimpath, the build cache misses in each new temporary directory.
		cmd.Env = append(cmd.Env, "GOFLAGS=-trimpath "+os.Getenv("GOFLAGS"))
	}
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s%s", strings.Join(args, " "), err, out, &stderr)
	}
	return string(out), nil
}

// WriteFiles writes files under dir.
func WriteFiles(tb testing.TB, dir string, files emit.Files) {
	tb.Helper()
	for name, data := range files {
		name = filepath.Join(dir, filepath.FromSlash(name))
		RequireNoError(tb, os.MkdirAll(filepath.Dir(name), 0o777))
		RequireNoError(tb, os.WriteFile(name, data, 0o666))
	}
}

// ReadFiles returns the files under dir, which need not exist.
func ReadFiles(tb testing.TB, dir string) emit.Files {
	tb.Helper()
	files, tree := emit.Files{}, os.DirFS(dir)
	err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			files[name], err = fs.ReadFile(tree, name)
		}
		return err
	})
	if err != nil && !os.IsNotExist(err) {
		tb.Fatal(err)
	}
	return files
}
