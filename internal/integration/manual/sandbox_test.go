package manual

import (
	"bufio"
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/acpgen/acpgen/emit"
	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/internal/gomod"
	"github.com/acpgen/acpgen/internal/testutil"
)

// programDirectory contains acpgen, acpbridge, acpcheck and my-agent, outside the checkout.
var programDirectory string

func TestMain(m *testing.M) {
	var err error
	if programDirectory, err = os.MkdirTemp("", "manualtest"); err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(programDirectory)
	m.Run()
}

var buildPrograms = sync.OnceValues(func() ([]byte, error) {
	cmd := exec.Command("go", "build", "-C", testutil.Root, "-ldflags=-s", "-o", programDirectory, "./cmd/acpgen", "./cmd/acpbridge", "./cmd/acpcheck", "./examples/agent")
	if out, err := cmd.CombinedOutput(); err != nil {
		return out, err
	}
	return nil, os.Rename(filepath.Join(programDirectory, "agent"), filepath.Join(programDirectory, "my-agent"))
})

// sandbox simulates a reader's machine: a user module and a clone of acpgen.
type sandbox struct {
	t    *testing.T
	root string
	// dir is the working directory, which commands may change.
	dir string
	// address is the listen address of the last server.
	address  string
	isCloned bool
	// environment holds shell commands that precede each command.
	environment string
}

func newSandbox(t *testing.T) *sandbox {
	t.Helper()
	if _, err := exec.LookPath("bash"); err != nil || runtime.GOOS == "windows" {
		t.Skip("the manual's commands are for a Unix shell")
	}
	if out, err := buildPrograms(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	s := &sandbox{t: t, root: root, dir: filepath.Join(root, "project")}
	testutil.WriteFiles(t, s.dir, gomod.BuildStarterFiles("example.com/project"))
	testutil.WriteFiles(t, s.dir, buildCredentialFiles(t))
	// The second proxy of docs/proxies.md runs the first proxy.
	testutil.WriteFiles(t, root, emit.Files{"opt/audit tools/log": []byte("#!/bin/sh\nexec ./my-proxy\n")})
	if err := os.Chmod(filepath.Join(root, "opt/audit tools/log"), 0o755); err != nil {
		t.Fatal(err)
	}
	return s
}

// buildCredentialFiles returns the files that docs/remote.md requires from the reader.
func buildCredentialFiles(t *testing.T) emit.Files {
	t.Helper()
	key, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	privateKeyDER, _ := x509.MarshalPKCS8PrivateKey(key)
	certificate, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{}, &x509.Certificate{}, key.Public(), key)
	if err != nil {
		t.Fatal(err)
	}
	return emit.Files{
		"token":    []byte(rand.Text()),
		"cert.pem": pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}),
		"key.pem":  pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: privateKeyDER}),
	}
}

// cloneRepository returns a repository that holds the current files of the working tree.
func (s *sandbox) cloneRepository() string {
	s.t.Helper()
	dir := filepath.Join(s.root, "acpgen")
	if !s.isCloned {
		s.isCloned = true
		const script = `mkdir "$1" && git ls-files -z | tar -cf - --null -T - | tar -xf - -C "$1" && cd "$1" && git init -q &&
			git add -A && git -c user.name=test -c user.email=test@example.com -c commit.gpgSign=false commit -qm test`
		cmd := exec.Command("bash", "-o", "pipefail", "-c", script, "bash", dir)
		cmd.Dir = testutil.Root
		if out, err := cmd.CombinedOutput(); err != nil {
			s.t.Fatalf("clone: %v\n%s", err, out)
		}
	}
	return dir
}

var listenFlag = regexp.MustCompile(`--listen \S+`)

// buildShellCommand rewrites script to use the sandbox's paths, and free ports on loopback.
func (s *sandbox) buildShellCommand(script string) *exec.Cmd {
	script = listenFlag.ReplaceAllString(script, "--listen 127.0.0.1:0")
	script = strings.NewReplacer("localhost:8080", s.address, "/opt/", s.root+"/opt/").Replace(script)
	cmd, installDirectory := exec.Command("bash", "-c", s.environment+script), filepath.Join(s.root, "bin")
	cmd.Dir = s.dir
	cmd.Env = append(os.Environ(), "GOBIN="+installDirectory, "GOWORK=off", "XDG_STATE_HOME="+installDirectory, "PATH="+installDirectory+":"+programDirectory+":"+os.Getenv("PATH"))
	// Without -trimpath, the build cache misses in each new directory.
	cmd.Env = append(cmd.Env, "GOFLAGS=-trimpath "+os.Getenv("GOFLAGS"))
	return cmd
}

// runCommand returns the output of a command that must succeed.
func (s *sandbox) runCommand(command, input string) string {
	s.t.Helper()
	script, inClone := command, runsInClone(command)
	if strings.HasPrefix(command, "acpgen diff ") {
		script += " || [ $? = 1 ]" // exit status 1 reports findings
	}
	cwdFile := filepath.Join(s.root, "cwd")
	cmd := s.buildShellCommand("{ " + script + "; } && pwd -P >'" + cwdFile + "'")
	if inClone || strings.Contains(command, "../acpgen") {
		if clone := s.cloneRepository(); inClone {
			cmd.Dir = clone
		}
	}
	var stderr strings.Builder
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &stderr
	out, err := cmd.Output()
	if err != nil {
		s.t.Fatalf("%s: %v\n%s%s", command, err, out, &stderr)
	}
	if dir, _ := os.ReadFile(cwdFile); !inClone {
		s.dir = strings.TrimSpace(string(dir))
	}
	return string(out)
}

func (s *sandbox) startCommand(cmd *exec.Cmd) *acp.Process {
	s.t.Helper()
	process, err := acp.Start(cmd)
	if err != nil {
		s.t.Fatal(err)
	}
	return process
}

var loopbackAddress = regexp.MustCompile(`127\.0\.0\.1:[1-9]\d*`)

// startServer starts command in the background, and waits until it prints its address.
func (s *sandbox) startServer(command string) {
	s.t.Helper()
	reader, writer := io.Pipe()
	cmd := s.buildShellCommand("exec " + command + " >&2")
	cmd.Stderr = writer
	process := s.startCommand(cmd)
	go func() {
		process.Wait()
		_ = writer.Close()
	}()
	s.t.Cleanup(func() {
		_ = process.Signal(os.Interrupt)
		_ = process.Close()
	})
	firstLine, _ := bufio.NewReader(reader).ReadString('\n')
	go func() { _, _ = io.Copy(io.Discard, reader) }()
	if s.address = loopbackAddress.FindString(firstLine); s.address == "" {
		s.t.Fatalf("%s printed no loopback address: %s", command, firstLine)
	}
}

// promptAgent acts as an editor, and expects an update from the agent that command starts.
func (s *sandbox) promptAgent(command string) {
	s.t.Helper()
	hasUpdate := false
	client := &acpv1.Client{
		SessionUpdate: func(context.Context, *acpv1.AgentConn, *acpv1.SessionNotification) error {
			hasUpdate = true
			return nil
		},
		SessionRequestPermission: func(context.Context, *acpv1.AgentConn, *acpv1.RequestPermissionRequest) (*acpv1.RequestPermissionResponse, error) {
			return acpv1.PermissionCancelled(), nil
		},
	}
	ctx := s.t.Context()
	agent, err := client.Connect(ctx, s.startCommand(s.buildShellCommand("exec "+command)), nil)
	if err != nil {
		s.t.Fatalf("%s: %v", command, err)
	}
	defer agent.Close()
	session, err := agent.SessionNew(ctx, &acpv1.NewSessionRequest{Cwd: s.dir})
	if err == nil {
		_, err = agent.SessionPrompt(ctx, &acpv1.PromptRequest{SessionID: session.SessionID, Prompt: []acpv1.ContentBlock{acpv1.TextBlock("Hi!")}})
	}
	if err != nil || !hasUpdate {
		s.t.Fatalf("%s sent no update: %v", command, err)
	}
}
