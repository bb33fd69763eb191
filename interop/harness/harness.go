// Package harness builds and runs the programs of the interop tests.
package harness

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// Command is a program and its arguments.
type Command []string

// WithArgs returns c with further arguments.
func (c Command) WithArgs(args ...string) Command { return slices.Concat(c, args) }

// getModuleDirectory returns the directory of this module.
var getModuleDirectory = sync.OnceValue(func() string {
	modFile, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		panic(err)
	}
	return filepath.Dir(strings.TrimSpace(string(modFile)))
})

var (
	binaryDirectory string
	builds          sync.Map // package path to func() ([]byte, error)
)

// RunTests runs the tests of a package that uses [BuildProgram]. Call it from TestMain.
func RunTests(m *testing.M) {
	var err error
	if binaryDirectory, err = os.MkdirTemp("", "interop"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(binaryDirectory)
	m.Run()
}

// BuildProgram builds a main package once. path is relative to this module,
// and may name a package of the main module.
func BuildProgram(t *testing.T, path string) Command {
	t.Helper()
	binary := filepath.Join(binaryDirectory, strings.NewReplacer("/", "-", ".", "").Replace(path)+".exe")
	buildOnce, _ := builds.LoadOrStore(path, sync.OnceValues(func() ([]byte, error) {
		return exec.Command("go", "build", "-C", filepath.Join(getModuleDirectory(), path), "-o", binary, ".").CombinedOutput()
	}))
	if out, err := buildOnce.(func() ([]byte, error))(); err != nil {
		t.Fatalf("build %s: %v\n%s", path, err, out)
	}
	return Command{binary}
}

// GetNodeCommand returns the command for a script, whose path is relative to this
// module. Without the npm packages it skips the test, unless INTEROP_REQUIRED is set.
func GetNodeCommand(t *testing.T, script string) Command {
	t.Helper()
	if _, err := os.Stat(filepath.Join(getModuleDirectory(), "node_modules")); err != nil && os.Getenv("INTEROP_REQUIRED") == "" {
		t.Skip("the npm packages are not installed; use interop/run")
	}
	return Command{"node", filepath.Join(getModuleDirectory(), script)}
}

// GetAcpxCommand returns the acpx command.
func GetAcpxCommand(t *testing.T) Command {
	t.Helper()
	return GetNodeCommand(t, "node_modules/acpx/dist/cli.js")
}

// GetPeerCommand returns the command of a scenario peer. name is "acpgen", "ts" or
// "coder", and role is "agent" or "client". A client takes the agent's command as
// further arguments. The acpgen agent serves both versions if version is 0.
func GetPeerCommand(t *testing.T, name, role string, version int) Command {
	t.Helper()
	if name == "ts" {
		return GetNodeCommand(t, "peers/ts/"+role+".js").WithArgs(strconv.Itoa(version))
	}
	return BuildProgram(t, "peers/"+name).WithArgs(role, strconv.Itoa(version))
}

// RunInDirectory runs command in directory, which is also its HOME.
func RunInDirectory(t *testing.T, directory string, command Command) (stdout, stderr string, err error) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	var stdoutBuffer, stderrBuffer strings.Builder
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Dir, cmd.Env = directory, append(os.Environ(), "HOME="+directory, "USERPROFILE="+directory)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &stdoutBuffer, &stderrBuffer, 10*time.Second
	err = cmd.Run()
	return stdoutBuffer.String(), stderrBuffer.String(), err
}

// RunCommand is [RunInDirectory] in a new directory, for a command that must succeed.
func RunCommand(t *testing.T, command Command) (stdout, stderr string) {
	t.Helper()
	stdout, stderr, err := RunInDirectory(t, t.TempDir(), command)
	if err != nil {
		t.Fatalf("%v: %v\nstdout:\n%s\nstderr:\n%s", command, err, stdout, stderr)
	}
	return stdout, stderr
}
