package interop

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/acpgen/acpgen/interop/harness"
)

var releases = flag.String("releases", "2.9.1,2.13.2", "the npm releases for TestAgentOnOtherReleases, separated by commas")

// TestAgentOnOtherReleases updates the scaffolded agent to another release of the schemas,
// and runs a turn with that release's own client in both versions.
func TestAgentOnOtherReleases(t *testing.T) {
	harness.GetNodeCommand(t, "") // skips the builds too
	acpgen := harness.BuildProgram(t, "../cmd/acpgen")
	for release := range strings.SplitSeq(*releases, ",") {
		t.Run(release, func(t *testing.T) {
			directory := t.TempDir()
			project, agent := filepath.Join(directory, "my-agent"), filepath.Join(directory, "agent.exe")
			runWithInput(t, directory, "", acpgen.WithArgs("new", "agent", "my-agent"))
			runWithInput(t, project, "", acpgen.WithArgs("update", "--fix", "npm:"+release))
			runWithInput(t, project, "", harness.Command{"go", "build", "-trimpath", "-o", agent})

			for _, name := range []string{"peers/ts/sdk.js", "peers/ts/turn.js"} {
				source, err := os.ReadFile(name)
				if err == nil {
					err = os.WriteFile(filepath.Join(directory, filepath.Base(name)), source, 0o666)
				}
				if err != nil {
					t.Fatal(err)
				}
			}
			runWithInput(t, directory, "", harness.Command{"npm", "install", "--prefix", ".", "--ignore-scripts", "--loglevel=error", "@agentclientprotocol/sdk@" + release})
			for _, version := range []string{"1", "2"} {
				actual, _ := harness.RunCommand(t, harness.Command{"node", filepath.Join(directory, "turn.js"), version, agent, "héllo"})
				assertContainsInOrder(t, actual, "version "+version, "héllo", "stop end_turn")
			}
		})
	}
}
