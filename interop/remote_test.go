package interop

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/acpgen/acpgen/interop/harness"
)

const token = "interop-token"

func TestRemoteTransportsRunScenario(t *testing.T) {
	t.Setenv("ACPBRIDGE_TOKEN", token)
	bridge := harness.BuildProgram(t, "../cmd/acpbridge")
	for _, version := range []int{1, 2} {
		for _, scheme := range []string{"ws", "http"} {
			runScenario := func(t *testing.T, client string, agent ...string) {
				t.Helper()
				if actual, stderr := harness.RunCommand(t, harness.GetPeerCommand(t, client, "client", version).WithArgs(agent...)); actual != getExpectedTranscript(version) {
					t.Errorf("actual:\n%s\nexpected:\n%s\nstderr:\n%s", actual, getExpectedTranscript(version), stderr)
				}
			}
			t.Run(fmt.Sprintf("v%d %s ts server", version, scheme), func(t *testing.T) {
				server := harness.GetNodeCommand(t, "peers/ts/server.js").WithArgs(strconv.Itoa(version))
				url := scheme + harness.StartServer(t, server.WithArgs(harness.GetPeerCommand(t, "ts", "agent", version)...))
				runScenario(t, "acpgen", url)
				runScenario(t, "ts", bridge.WithArgs("--allow-fs", "--allow-terminal", "--connect", url)...)
			})
			t.Run(fmt.Sprintf("v%d %s ts client", version, scheme), func(t *testing.T) {
				connect := harness.GetNodeCommand(t, "peers/ts/connect.js").WithArgs(strconv.Itoa(version))
				url := scheme + harness.StartServer(t, bridge.WithArgs("--listen", "0", "--").WithArgs(harness.GetPeerCommand(t, "acpgen", "agent", 0)...))
				runScenario(t, "ts", connect.WithArgs(url, token)...)
			})
		}
	}
}
