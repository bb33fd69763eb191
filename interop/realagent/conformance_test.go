package realagent

import (
	"encoding/json/v2"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/acpgen/acpgen/interop/harness"
	"github.com/acpgen/acpgen/interop/modelserver"
)

var shouldRunConformance = flag.Bool("conformance", false, "run acpcheck against each real agent, which takes many minutes")

// TestConformance produces the results in docs/real-agents.md. Through the bridge, an agent may
// violate only the rules that it violates directly.
func TestConformance(t *testing.T) {
	if !*shouldRunConformance && os.Getenv(programsVariable) == "" {
		t.Skip("use -conformance")
	}
	RunInNamespace(t, func(t *testing.T, programDirectory string) {
		t.Helper()
		harness.RunGoCommand(t, "../..", "build", "-o", programDirectory, "./cmd/acpcheck", "./cmd/acpbridge")
	}, func(t *testing.T, programDirectory string) {
		t.Helper()
		for _, agent := range Agents {
			for _, version := range agent.Versions {
				t.Run(fmt.Sprint(agent.Name, "-v", version), func(t *testing.T) {
					var directViolations []string
					t.Run("direct", func(t *testing.T) { directViolations = runAcpcheck(t, programDirectory, agent, version, version) })
					t.Run("bridged", func(t *testing.T) {
						clientVersion := 3 - version
						for _, rule := range runAcpcheck(t, programDirectory, agent, version, clientVersion) {
							if !slices.Contains(directViolations, rule) {
								t.Errorf("the bridge adds a violation of %s", rule)
							}
						}
					})
				})
			}
		}
	})
}

// selectSuiteReply returns the model's reply to the conformance suite's prompt in request.
func selectSuiteReply(agent *Agent, request modelserver.Request) modelserver.Reply {
	const command = "touch acpcheck.txt"
	switch {
	case strings.Contains(request.Body, "Count from 1 to 300") && !strings.Contains(request.Body, "Reply with the word OK"):
		return modelserver.Reply{Text: "one two three", BlockUntilCancelled: true}
	case strings.Contains(request.Body, "Create the file acpcheck.txt") && !strings.Contains(request.Body, command):
		return modelserver.Reply{ToolCalls: []modelserver.ToolCall{agent.MakeShellCall(command)}}
	}
	return modelserver.Reply{Text: "OK"}
}

// runAcpcheck logs the report, and returns the IDs of the violated rules. It inserts the
// bridge if agentVersion and clientVersion differ.
func runAcpcheck(t *testing.T, programDirectory string, agent *Agent, agentVersion, clientVersion int) []string {
	t.Helper()
	installation, reportPath := agent.CreateInstallation(t, agentVersion), filepath.Join(t.TempDir(), "report.json")
	installation.Model.SetFallback(func(request modelserver.Request) modelserver.Reply { return selectSuiteReply(agent, request) })
	args := []string{"agent", "--case", fmt.Sprint("v", clientVersion), "--timeout", "90s", "--turn-timeout", "90s", "--format", "json", "--report", reportPath, "--"}
	if clientVersion != agentVersion {
		args = append(args, filepath.Join(programDirectory, "acpbridge"), "--agent-version", fmt.Sprint(agentVersion), "--")
	}
	command := exec.CommandContext(t.Context(), filepath.Join(programDirectory, "acpcheck"), append(args, installation.Command...)...)
	command.Dir, command.Stdout, command.Stderr = installation.WorkingDirectory, t.Output(), t.Output()
	if err := command.Run(); err != nil && command.ProcessState.ExitCode() != 1 {
		t.Fatal(err)
	}
	var report struct {
		Results []struct {
			Findings []struct {
				Rule string `json:"rule"`
			} `json:"findings"`
		} `json:"results"`
	}
	data, err := os.ReadFile(reportPath)
	if err == nil {
		err = json.Unmarshal(data, &report)
	}
	if err != nil {
		t.Fatal(err)
	}
	rules := map[string]bool{}
	for _, result := range report.Results {
		for _, finding := range result.Findings {
			rules[finding.Rule] = true
		}
	}
	return slices.Sorted(maps.Keys(rules))
}
