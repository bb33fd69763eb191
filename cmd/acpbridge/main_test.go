package main_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/proxy"
	"github.com/acpgen/acpgen/internal/testutil"
)

const token = "s3cret-token"

var bridgeBinary string

// TestMain also runs the test binary as an agent or a proxy.
func TestMain(m *testing.M) {
	roles := map[string]func() error{"agent": runAgent, "proxy": runProxy, "wrapper": runWrapper}
	if len(os.Args) > 1 && roles[os.Args[1]] != nil {
		if err := roles[os.Args[1]](); err != nil {
			log.Fatal(err)
		}
		return
	}
	testutil.ExitIfOutputIsStale("acp", "adapter", "proxy", "remote")
	dir, err := os.MkdirTemp("", "acpbridge")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	bridgeBinary = filepath.Join(dir, "acpbridge.exe")
	if out, err := exec.Command("go", "build", "-o", bridgeBinary, ".").CombinedOutput(); err != nil {
		log.Panicf("%v\n%s", err, out)
	}
	m.Run()
}

// runAgent is a v1 agent that echoes a prompt's text and any inherited token. It blocks
// on the prompt "hang ADDRESS", and stays connected to ADDRESS until it exits.
func runAgent() error {
	var monitorConn net.Conn
	defer runtime.KeepAlive(&monitorConn)
	agent := &acpv1.Agent{
		SessionNew: func(context.Context, *acpv1.ClientConn, *acpv1.NewSessionRequest) (*acpv1.NewSessionResponse, error) {
			return &acpv1.NewSessionResponse{SessionID: "s"}, nil
		},
		SessionPrompt: func(ctx context.Context, client *acpv1.ClientConn, req *acpv1.PromptRequest) (*acpv1.PromptResponse, error) {
			text := req.Prompt[0].(*acpv1.ContentBlockText).Text
			address, shouldBlock := strings.CutPrefix(text, "hang ")
			if shouldBlock {
				var err error
				if monitorConn, err = net.Dial("tcp", address); err != nil {
					return nil, err
				}
			}
			err := client.SessionUpdate(ctx, &acpv1.SessionNotification{SessionID: req.SessionID, Update: acpv1.AgentText(text + os.Getenv("ACPBRIDGE_TOKEN"))})
			if shouldBlock {
				<-ctx.Done()
			}
			return &acpv1.PromptResponse{StopReason: acpv1.StopReasonEndTurn}, err
		},
	}
	return agent.Serve(context.Background(), acp.Stdio(), &acp.Options{Grace: 100 * time.Millisecond})
}

// runProxy appends its arguments and any inherited token to each prompt.
func runProxy() error {
	p := &proxy.Proxy{Hooks: []proxy.Hook{
		proxy.Intercept(1, acpv1.MethodSessionPrompt, func(_ context.Context, call *proxy.Call, req *acpv1.PromptRequest) error {
			req.Prompt[0].(*acpv1.ContentBlockText).Text += fmt.Sprintf("%q", os.Args[2:]) + os.Getenv("ACPBRIDGE_TOKEN")
			return call.Replace(req)
		}),
	}}
	return p.Serve(context.Background(), acp.Stdio(), nil)
}

// runWrapper wraps the command in its arguments, as the proxy scaffold does.
func runWrapper() error {
	agent, err := acp.Start(exec.Command(os.Args[2], os.Args[3:]...))
	if err != nil {
		return err
	}
	return new(proxy.Proxy).Wrap(context.Background(), acp.Stdio(), agent, nil)
}

func newBridgeCommand(args ...string) *exec.Cmd {
	cmd := exec.Command(bridgeBinary, args...)
	cmd.Env = append(os.Environ(), "ACPBRIDGE_TOKEN="+token)
	return cmd
}

func startProcess(t *testing.T, cmd *exec.Cmd) *acp.Process {
	t.Helper()
	process, err := acp.Start(cmd)
	testutil.RequireNoError(t, err)
	t.Cleanup(func() { _ = process.Close() })
	return process
}

// startListener starts acpbridge --listen, and returns its URL without the "http"
// prefix.
func startListener(t *testing.T, flags ...string) (string, *acp.Process) {
	t.Helper()
	cmd := newBridgeCommand(append(flags, "--listen", "0", "--", os.Args[0], "agent")...)
	reader, writer := io.Pipe()
	cmd.Stderr = writer
	process := startProcess(t, cmd)
	go func() {
		process.Wait()
		_ = writer.Close()
	}()
	stderr := bufio.NewReader(reader)
	firstLine, _ := stderr.ReadString('\n')
	remainingOutput := make(chan []byte)
	go func() {
		data, _ := io.ReadAll(stderr)
		remainingOutput <- data
	}()
	t.Cleanup(func() {
		_ = process.Signal(os.Interrupt)
		if text := firstLine + string(<-remainingOutput); strings.Contains(text, token) {
			t.Errorf("the log contains the token:\n%s", text)
		}
	})
	_, address, _ := strings.Cut(strings.TrimSpace(firstLine), "url=http")
	if !strings.Contains(address, "://127.0.0.1:") {
		t.Fatalf("the bridge does not listen on loopback: %s", firstLine)
	}
	return address, process
}

// editor is a v1 client with one session.
type editor struct {
	*acpv1.AgentConn
	session  acpv1.SessionID
	messages chan string
}

func newEditor(t *testing.T, transport acp.Transport) *editor {
	t.Helper()
	e := &editor{messages: make(chan string, 1)}
	client := &acpv1.Client{
		SessionUpdate: func(_ context.Context, _ *acpv1.AgentConn, note *acpv1.SessionNotification) error {
			e.messages <- note.Update.(*acpv1.SessionUpdateAgentMessageChunk).Content.(*acpv1.ContentBlockText).Text
			return nil
		},
		SessionRequestPermission: func(context.Context, *acpv1.AgentConn, *acpv1.RequestPermissionRequest) (*acpv1.RequestPermissionResponse, error) {
			return acpv1.PermissionCancelled(), nil
		},
	}
	var err error
	e.AgentConn, err = client.Connect(t.Context(), transport, nil)
	testutil.RequireNoError(t, err)
	t.Cleanup(func() { _ = e.Close() })
	session, err := e.SessionNew(t.Context(), &acpv1.NewSessionRequest{Cwd: "/"})
	testutil.RequireNoError(t, err)
	e.session = session.SessionID
	return e
}

func (e *editor) sendPrompt(ctx context.Context, text string) error {
	_, err := e.SessionPrompt(ctx, &acpv1.PromptRequest{SessionID: e.session, Prompt: []acpv1.ContentBlock{acpv1.TextBlock(text)}})
	return err
}

func (e *editor) expectEcho(t *testing.T, expected string) {
	t.Helper()
	testutil.RequireNoError(t, e.sendPrompt(t.Context(), "hi"))
	if actual := <-e.messages; actual != expected {
		t.Errorf("the agent sent %q, expected %q", actual, expected)
	}
}
