package harness

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/acpgen/acpgen/generated/acp"
)

// StartServer starts a server that stops when the test ends. The first line of its stderr must
// end in "url=http" and an address, which StartServer returns.
func StartServer(t *testing.T, command Command) (address string) {
	t.Helper()
	cmd := exec.Command(command[0], command[1:]...)
	reader, writer := io.Pipe()
	cmd.Stderr = io.MultiWriter(t.Output(), writer)
	process, err := acp.Start(cmd)
	if err != nil {
		t.Fatal(err)
	}
	go func() {
		process.Wait()
		_ = writer.Close()
	}()
	t.Cleanup(func() {
		_ = process.Signal(os.Interrupt)
		process.Wait()
	})
	firstLine, _ := bufio.NewReader(reader).ReadString('\n')
	_ = reader.Close() // later output is only logged
	_, address, ok := strings.Cut(strings.TrimSpace(firstLine), "url=http")
	if !ok {
		t.Fatal("the first line of the server's stderr has no URL")
	}
	return address
}

// RunGoCommand runs a subcommand of go in a temporary module.
func RunGoCommand(t *testing.T, directory, subcommand string, args ...string) {
	t.Helper()
	// Without -trimpath, the build cache misses in each new directory.
	cmd := exec.Command("go", append([]string{subcommand, "-trimpath"}, args...)...)
	cmd.Dir, cmd.Env = directory, append(os.Environ(), "GOWORK=off")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %v\n%s", cmd, err, out)
	}
}
