package realagent

import (
	"flag"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const (
	// installVariable names the directory in which interop/run installed package.json.
	installVariable = "INTEROP_AGENTS"
	// programsVariable is set only in the namespace. It names the output of build.
	programsVariable = "INTEROP_NAMESPACE_PROGRAMS"
)

// RunInNamespace runs test in a new network namespace that has only a loopback
// interface, with an empty environment. It executes the test binary again to do so, and
// must be the only statement of a top-level test.
//
// build runs first, outside the namespace, where the go command can download modules.
// It writes the programs that test needs to programDirectory.
//
// The test is skipped if the agents are not installed, unless INTEROP_REQUIRED is set.
// It fails if the namespace cannot be created.
func RunInNamespace(t *testing.T, build, test func(t *testing.T, programDirectory string)) {
	t.Helper()
	if programDirectory := os.Getenv(programsVariable); programDirectory != "" {
		requireNamespace(t)
		test(t, programDirectory)
		return
	}
	if os.Getenv(installVariable) == "" {
		if os.Getenv("INTEROP_REQUIRED") == "" {
			t.Skip("the real agents are not installed; use interop/run")
		}
		t.Fatalf("%s is not set; use interop/run", installVariable)
	}
	node, err := exec.LookPath("node")
	if err != nil {
		t.Fatal(err)
	}
	programDirectory := t.TempDir()
	build(t, programDirectory)

	pattern := "^" + t.Name() + "$"
	if _, subtests, ok := strings.Cut(flag.Lookup("test.run").Value.String(), "/"); ok {
		pattern += "/" + subtests
	}
	// The user namespace lets a user other than root create the network namespace. The user
	// id is preserved, since the agents derive the names of shared directories in /tmp from it.
	cmd := exec.CommandContext(t.Context(), "unshare", "--map-current-user", "--keep-caps", "--net",
		"sh", "-c", `ip link set lo up && exec setpriv --inh-caps=-all --ambient-caps=-all "$@"`,
		"sh", os.Args[0], "-test.v", "-test.run="+pattern, "-test.timeout="+flag.Lookup("test.timeout").Value.String())
	cmd.Env = []string{
		"PATH=" + filepath.Dir(node) + ":/usr/bin:/bin:/usr/sbin:/sbin",
		installVariable + "=" + os.Getenv(installVariable),
		programsVariable + "=" + programDirectory,
	}
	cmd.Stdout = t.Output()
	cmd.Stderr = cmd.Stdout
	if err := cmd.Run(); err != nil {
		t.Fatalf("run %s in a network namespace: %v", t.Name(), err)
	}
}

// requireNamespace fails the test unless [RunInNamespace] started this process and no
// non-loopback interface is up.
func requireNamespace(t *testing.T) {
	t.Helper()
	if os.Getenv(programsVariable) == "" {
		t.Fatal("a real agent runs only inside RunInNamespace")
	}
	interfaces, err := net.Interfaces()
	if err == nil {
		err = checkLoopbackOnly(interfaces)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// checkLoopbackOnly ignores interfaces that are down, since some kernels add a tunnel
// device to every namespace.
func checkLoopbackOnly(interfaces []net.Interface) error {
	for _, device := range interfaces {
		if device.Flags&net.FlagUp != 0 && device.Flags&net.FlagLoopback == 0 {
			return fmt.Errorf("network interface %s is up; a real agent runs only in a loopback-only namespace", device.Name)
		}
	}
	return nil
}
