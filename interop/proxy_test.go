package interop

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/acpgen/acpgen/interop/harness"
)

func TestScaffoldedProxiesForwardMessages(t *testing.T) {
	directory := filepath.Join(t.TempDir(), "my proxy")
	harness.RunCommand(t, harness.BuildProgram(t, "../cmd/acpgen").WithArgs("new", "proxy", directory))
	binary := filepath.Join(directory, "proxy.exe")
	harness.RunGoCommand(t, directory, "test", ".")
	harness.RunGoCommand(t, directory, "build", "-o", binary)
	proxyCommands := map[string]harness.Command{
		"wrappers": {binary, "--", binary, "--"},
		"chain":    harness.BuildProgram(t, "../cmd/acpbridge").WithArgs("--proxy", `"`+binary+`"`, "--proxy", `"`+binary+`"`, "--"),
	}
	for name, proxyCommand := range proxyCommands {
		for _, version := range []int{1, 2} {
			for _, peer := range []string{"acpgen", "ts"} {
				t.Run(fmt.Sprintf("%s v%d %s", name, version, peer), func(t *testing.T) {
					actual, stderr := harness.RunCommand(t, harness.GetPeerCommand(t, peer, "client", version).WithArgs(proxyCommand...).WithArgs(harness.GetPeerCommand(t, peer, "agent", version)...))
					if actual != getExpectedTranscript(version) || strings.Count(stderr, "status=completed") < 2 {
						t.Errorf("actual:\n%s\nexpected, with both proxies' logs:\n%s\nstderr:\n%s", actual, getExpectedTranscript(version), stderr)
					}
				})
			}
		}
		t.Run(name+" unknown data", func(t *testing.T) { runUnknownDataTurn(t, proxyCommand) })
	}
}

// unknownDataTurn contains members and variants that no schema has. The client sends
// the lines that start with ">".
var unknownDataTurn = []string{
	`> "id":0,"method":"initialize","params":{"protocolVersion":1,"future":1.0}`,
	`< "id":0,"result":{"protocolVersion":1,"future":[]}`,
	`> "id":1,"method":"session/prompt","params":{"sessionId":"s","prompt":[{"type":"hologram","n":12345678901234567890}]}`,
	`< "method":"session/update","params":{"update":{"x":"\ud83d","sessionUpdate":"_mood"},"sessionId":"s"}`,
	`< "id":1,"method":"session/request_permission","params":{"future":{},"sessionId":"s","toolCall":{"toolCallId":"t","content":[{"type":"_map","z":1e2}]},"options":[{"optionId":"o","name":"","kind":"_later"}]}`,
	`> "method":"session/cancel","params":{"sessionId":"s","why":null}`,
	`> "id":1,"result":{"outcome":{"outcome":"_deferred","until":0.10}}`,
	`< "id":1,"result":{"stopReason":"cancelled","future":true}`,
}

// runUnknownDataTurn runs a scripted client and agent through proxyCommand.
func runUnknownDataTurn(t *testing.T, proxyCommand harness.Command) {
	t.Helper()
	script := harness.BuildProgram(t, "peers/script")
	harness.RunCommand(t, script.WithArgs("client", strings.Join(unknownDataTurn, "\n")).WithArgs(proxyCommand...).WithArgs(script.WithArgs("agent", strings.Join(unknownDataTurn, "\n"))...))
}
