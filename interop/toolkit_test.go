package interop

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpclient"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/interop/harness"
	"github.com/acpgen/acpgen/interop/peers/scenario"
)

func TestHostsServeOtherAgents(t *testing.T) {
	for _, name := range []string{"ts", "coder"} {
		t.Run(name, func(t *testing.T) {
			command, directory := harness.GetPeerCommand(t, name, "agent", 1), t.TempDir()
			client, err := acpclient.Start(t.Context(), exec.Command(command[0], command[1:]...), &acpclient.Options{
				Files: new(acpclient.FileHost), Terminals: new(acpclient.TerminalHost), Handlers: newEchoHandlers(),
				Permissions: acpclient.Permissions{Allow: []acpv2.ToolKind{acpv2.ToolKindOther}},
			})
			if err != nil {
				t.Fatal(err)
			}
			defer client.Close()
			session, err := client.NewSession(t.Context(), &acpv2.NewSessionRequest{Cwd: acpv2.AbsolutePath(directory)})
			if err != nil {
				t.Fatal(err)
			}
			turn := session.SendPrompt(t.Context(), acpv2.TextBlock("work"))
			assertContainsInOrder(t, strings.Join(slices.Collect(turn.StreamText()), ""), "permission=allow;", "file=héllo;", "terminal=ran;", "echo=ping;")
			if reason, err := turn.Wait(); reason != acpclient.StopReasonEndTurn {
				t.Errorf("the stop reason is %q (error: %v)", reason, err)
			}
			if content, err := os.ReadFile(filepath.Join(directory, "note.txt")); string(content) != "héllo" {
				t.Errorf("note.txt contains %q (error: %v)", content, err)
			}
			if terminals := session.GetState().Terminals(); len(terminals) != 1 || string(terminals[0].OutputData) != "ran\n" {
				t.Errorf("the terminals are %+v", terminals)
			}
		})
	}
}

func newEchoHandlers() acpv2.Client {
	handleEcho := func(_ context.Context, _ *acpv2.AgentConn, params *scenario.Echo) (*scenario.Echo, error) {
		return params, nil
	}
	return acpv2.Client{Extensions: []acp.Handler[*acpv2.AgentConn]{acp.HandleRequest("_client/echo", handleEcho)}}
}

func TestReadmeClientPrintsReply(t *testing.T) {
	for _, version := range []int{1, 2} {
		stdout, _ := harness.RunCommand(t, harness.BuildProgram(t, "../examples/client-toolkit").WithArgs(harness.GetPeerCommand(t, "ts", "agent", version)...))
		assertContainsInOrder(t, stdout, "one;two 🙂;", "\nStop reason: end_turn\n")
	}
}
