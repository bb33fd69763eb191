package main

import (
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"sync"
	"time"
)

// getWorkspace returns a temporary directory for binaries and output.
var getWorkspace = sync.OnceValues(func() (string, error) { return os.MkdirTemp("", "acpgen-bench") })

func removeWorkspace() {
	if directory, err := getWorkspace(); err == nil {
		_ = os.RemoveAll(directory) // best effort, since it is temporary
	}
}

// createDirectory returns a new directory in the workspace.
func createDirectory() (string, error) {
	root, err := getWorkspace()
	if err != nil {
		return "", err
	}
	return os.MkdirTemp(root, "run")
}

// builder builds a program on its first call, and returns the path of the binary.
type builder func() (string, error)

var (
	buildGenerator = newBuilder("..", "./cmd/acpgen")
	buildBridge    = newBuilder("..", "./cmd/acpbridge")
	buildAgent     = newBuilder("..", "./examples/agent")
	buildV2Agent   = newBuilder("..", "./examples/agent-v2")
	buildChecker   = newBuilder("..", "./cmd/acpcheck")
	buildPeerAgent = newBuilder(".", "./peeragent")
)

func newBuilder(moduleDirectory, pkg string) builder {
	return sync.OnceValues(func() (string, error) {
		root, err := getWorkspace()
		if err != nil {
			return "", err
		}
		binary := filepath.Join(root, path.Base(pkg)+".exe")
		_, err = timeCommand(moduleDirectory, "go", "build", "-o", binary, pkg)
		return binary, err
	})
}

// timeCommand returns the nanoseconds that a command takes.
func timeCommand(directory, name string, args ...string) (float64, error) {
	cmd := exec.Command(name, args...)
	cmd.Dir = directory
	start := time.Now()
	if output, err := cmd.CombinedOutput(); err != nil {
		return 0, fmt.Errorf("%s: %w\n%s", cmd, err, output)
	}
	return float64(time.Since(start)), nil
}
