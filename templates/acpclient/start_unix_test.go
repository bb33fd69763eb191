//go:build unix

package acpclient_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/templates/acpclient"
)

func init() {
	testPrograms["agent"], testPrograms["client"] = runAgentProgram, runClientProgram
}

func newProgramCommand(name, directory string) *exec.Cmd {
	executable, _ := os.Executable()
	cmd := exec.Command(executable)
	cmd.Dir, cmd.Env = directory, append(os.Environ(), programVariable+"="+name, "GORACE=atexit_sleep_ms=0")
	return cmd
}

// runAgentProgram is a v1 agent that requires the file "token", which its terminal login
// writes. Its turn starts a terminal, and never ends.
func runAgentProgram() {
	if len(os.Args) > 1 {
		_ = os.WriteFile("token", []byte(os.Args[1]+" "+os.Getenv("LOGIN")), 0o600)
		return
	}
	fmt.Fprintln(os.Stderr, "started")
	agent := &acpv1.Agent{
		AuthMethods: []acpv1.AuthMethod{
			&acpv1.AuthMethodTerminal{
				ID: "tui", Name: "TUI", Args: []string{"--login"}, Env: map[string]string{"LOGIN": "yes"},
				Meta: acpjson.Object{"terminal-auth": acpjson.Raw(`{"command":"false"}`)},
			},
			&acpv1.AuthMethodTerminal{ID: "path", Name: "Path", Env: map[string]string{"PATH": "."}},
		},
		SessionNew: func(context.Context, *acpv1.ClientConn, *acpv1.NewSessionRequest) (*acpv1.NewSessionResponse, error) {
			token, err := os.ReadFile("token")
			if err != nil {
				return nil, acp.ErrAuthRequired
			}
			return &acpv1.NewSessionResponse{SessionID: acpv1.SessionID(token)}, nil
		},
		SessionPrompt: func(ctx context.Context, client *acpv1.ClientConn, request *acpv1.PromptRequest) (*acpv1.PromptResponse, error) {
			_, err := client.TerminalCreate(ctx, &acpv1.CreateTerminalRequest{SessionID: request.SessionID, Command: commandWithDescendant})
			<-ctx.Done()
			return nil, err
		},
	}
	_ = agent.Serve(context.Background(), acp.Stdio(), &acp.Options{OnDrop: func(acp.Drop) {}})
}

// runClientProgram hosts a terminal for the agent, which runs in a shell that
// outlives the agent's input.
func runClientProgram() {
	ctx, agent := context.Background(), newProgramCommand("agent", "")
	cmd := exec.Command("sh", "-c", `exec 3>agent/alive; "$0"; sleep 3600`, agent.Path)
	cmd.Env = agent.Env
	terminals := &acpclient.TerminalHost{OnUpdate: func(acpv1.SessionID, acpv2.SessionUpdate) { fmt.Println("started") }}
	client, err := acpclient.Start(ctx, cmd, &acpclient.Options{AgentVersion: 1, Terminals: terminals})
	if err != nil {
		log.Fatal(err)
	}
	session, err := client.NewSession(ctx, nil)
	if err != nil {
		log.Fatal(err)
	}
	log.Fatal(session.SendPrompt(ctx, acpv2.TextBlock("hi")).Wait())
}

func TestNoProcessOutlivesKilledClient(t *testing.T) {
	t.Parallel()
	directory := t.TempDir()
	requireNoError(t, os.WriteFile(directory+"/token", []byte("s"), 0o600), os.Mkdir(directory+"/agent", 0o777))
	waitForAgent, waitForTerminal := makeLivenessPipe(t, directory+"/agent"), makeLivenessPipe(t, directory)
	client := newProgramCommand("client", directory)
	client.Stderr = os.Stderr
	stdout, err := client.StdoutPipe()
	requireNoError(t, err, client.Start())
	defer waitForAgent()()
	defer waitForTerminal()()
	_, err = stdout.Read(make([]byte, 1)) // the terminal is announced once its watchdog runs
	requireNoError(t, err, client.Process.Kill())
	assertErrorContains(t, client.Wait(), "killed")
}

func TestAgentVersionAvoidsSecondStart(t *testing.T) {
	t.Parallel()
	for version, expected := range map[int]string{0: "started\nstarted\n", 1: "started\n"} {
		cmd, stderr := newProgramCommand("agent", t.TempDir()), new(strings.Builder)
		cmd.Stderr = stderr
		client, err := acpclient.Start(t.Context(), cmd, &acpclient.Options{AgentVersion: version})
		requireNoError(t, err)
		assertEqual(t, "the count of auth methods without RunTerminalLogin", len(client.ListAuthMethods()), 0)
		requireNoError(t, client.Close())
		assertEqual(t, "stderr", stderr.String(), expected)
	}
	_, err := acpclient.Start(t.Context(), newProgramCommand("agent", t.TempDir()), &acpclient.Options{AgentVersion: 2})
	assertEqual(t, "the match with ErrUnsupportedVersion", errors.Is(err, acp.ErrUnsupportedVersion), true)
	_, err = acpclient.Start(t.Context(), exec.Command("true"), &acpclient.Options{AgentVersion: 3})
	assertErrorContains(t, err, "AgentVersion is 3")
}

func TestStartErrorsIncludeStderr(t *testing.T) {
	t.Parallel()
	for _, version := range []int{0, 2} {
		_, err := acpclient.Start(t.Context(), exec.Command("sh", "-c", "echo no key >&2; exit 3"), &acpclient.Options{AgentVersion: version})
		assertErrorContains(t, err, "no key")
		_, err = acpclient.Start(t.Context(), exec.Command("acpclient-missing"), &acpclient.Options{AgentVersion: version})
		assertErrorContains(t, err, "executable file not found")

		// The agent reads its input, so it has written its log when it exits after the timeout.
		cmd := exec.Command("sh", "-c", "trap '' TERM; echo downloading >&2; exec cat >/dev/null")
		_, err = acpclient.Start(t.Context(), cmd, &acpclient.Options{AgentVersion: version, StartTimeout: time.Second})
		assertErrorContains(t, err, `did not respond to initialize within 1s: context deadline exceeded; its stderr ends with "downloading"`)
	}
}

func TestTerminalLoginRerunsOwnCommand(t *testing.T) {
	t.Parallel()
	var choice acpv2.AuthMethodID
	cmd, runCount := newProgramCommand("agent", t.TempDir()), 0
	client, err := acpclient.Start(t.Context(), cmd, &acpclient.Options{
		AgentVersion: 1,
		ChooseAuthMethod: func(context.Context, []acpclient.AuthMethod) (acpv2.AuthMethodID, error) {
			return choice, nil
		},
		RunTerminalLogin: func(_ context.Context, login *exec.Cmd) error {
			runCount++
			assertEqual(t, "the program", login.Path, cmd.Path)
			return login.Run()
		},
	})
	requireNoError(t, err)
	defer client.Close()
	_, err = client.NewSession(t.Context(), nil)
	assertErrorContains(t, err, `auth method "" is not one of`)
	choice = "path"
	_, err = client.NewSession(t.Context(), nil)
	assertErrorContains(t, err, `sets the environment variable "PATH"`)
	choice = "tui"
	session, err := client.NewSession(t.Context(), nil)
	requireNoError(t, err)
	assertEqual(t, "the token", session.ID, "--login yes")
	assertEqual(t, "the count of logins", runCount, 1)
}
