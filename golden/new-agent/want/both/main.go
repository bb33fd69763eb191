// Command my-agent is a coding agent that implements the Agent Client Protocol on its
// standard input and output.
package main

//go:generate acpgen generate

import (
	"context"
	"flag"
	"log"
	"os"
	"path/filepath"
	"runtime"

	"example.com/my-agent/generated/acp"
	"example.com/my-agent/generated/acpv2"
	"example.com/my-agent/generated/adapter"
	"example.com/my-agent/generated/sessions"
)

var info = acpv2.Implementation{Name: "my-agent", Version: "0.1.0"}

var (
	stateDirectory = flag.String("state-dir", getDefaultStateDirectory(), "store sessions in `DIRECTORY`")
	traceFile      = flag.String("trace", "", "append every protocol message to `FILE`")
)

func main() {
	if flag.Parse(); *stateDirectory == "" {
		log.Fatal("the home directory is unknown; pass -state-dir")
	}
	backend, err := sessions.NewFileBackend(filepath.Join(*stateDirectory, "sessions"))
	if err != nil {
		log.Fatal(err)
	}
	store := newStore(offlineModel{}, backend) // pass your own Model here
	if err := serveClient(context.Background(), acp.Stdio(), store); err != nil {
		log.Fatal(err)
	}
}

// getDefaultStateDirectory returns "" if the home directory is unknown.
func getDefaultStateDirectory() string {
	base, err := os.Getenv("XDG_STATE_HOME"), error(nil)
	switch {
	case filepath.IsAbs(base):
	case runtime.GOOS == "darwin" || runtime.GOOS == "windows":
		base, err = os.UserConfigDir()
	default:
		base, err = os.UserHomeDir()
		base = filepath.Join(base, ".local", "state")
	}
	if err != nil {
		return ""
	}
	return filepath.Join(base, info.Name)
}

// serveClient serves one client. The agent is written for v2, and the adapter
// translates for a v1 client.
func serveClient(ctx context.Context, transport acp.Transport, store *sessions.Store) error {
	options := acp.Options{TraceFile: *traceFile}
	return adapter.Serve(ctx, transport, newAgent(store), &adapter.Options{Options: options})
}
