//go:build unix

package acpclient_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/templates/acpclient"
)

// hostFixture is a v1 agent's connection to a client with hosts. root is the only root,
// and outside is a sibling directory. Each has a file named "file".
type hostFixture struct {
	t             *testing.T
	peer          *acpv1.ClientConn
	root, outside string
	client        *acpclient.Client
	session       *acpclient.Session
	agent         *acpv1.Agent
}

func newHostFixture(t *testing.T) *hostFixture {
	t.Helper()
	base := t.TempDir()
	f := &hostFixture{t: t, root: base + "/root", outside: base + "/root-outside"}
	requireNoError(t, os.Mkdir(f.root, 0o777), os.Mkdir(f.outside, 0o777),
		os.WriteFile(f.root+"/file", []byte("1\n2\r\n3"), 0o666), os.WriteFile(f.outside+"/file", []byte("secret"), 0o666))
	f.agent = newStreamingAgent(1, 0).(*acpv1.Agent)
	f.agent.SessionNew = func(_ context.Context, peer *acpv1.ClientConn, _ *acpv1.NewSessionRequest) (*acpv1.NewSessionResponse, error) {
		f.peer = peer
		return &acpv1.NewSessionResponse{SessionID: "s"}, nil
	}
	return f
}

func (f *hostFixture) connectToolkit(opts acpclient.Options) *hostFixture {
	var err error
	f.client = connectAgent(f.t, f.agent, &opts)
	f.session, err = f.client.NewSession(f.t.Context(), &acpv2.NewSessionRequest{Cwd: acpv2.AbsolutePath(f.root)})
	requireNoError(f.t, err)
	return f
}

func (f *hostFixture) connectPlainClient(registrations ...func(*acpv1.Client)) *acpv1.AgentConn {
	client := &acpv1.Client{
		SessionUpdate: func(context.Context, *acpv1.AgentConn, *acpv1.SessionNotification) error { return nil },
		SessionRequestPermission: func(context.Context, *acpv1.AgentConn, *acpv1.RequestPermissionRequest) (*acpv1.RequestPermissionResponse, error) {
			return acpv1.PermissionCancelled(), nil
		},
	}
	for _, register := range registrations {
		register(client)
	}
	clientEnd, agentEnd := acp.Pipe()
	go func() { _ = f.agent.Serve(f.t.Context(), agentEnd, nil) }()
	agent, err := client.Connect(f.t.Context(), clientEnd, nil)
	requireNoError(f.t, err)
	f.t.Cleanup(func() { _ = agent.Close() })
	_, err = agent.SessionNew(f.t.Context(), &acpv1.NewSessionRequest{Cwd: f.root})
	requireNoError(f.t, err)
	return agent
}

// readFile returns the content, or the text of the error.
func (f *hostFixture) readFile(path string, line, limit *uint32) string {
	response, err := f.peer.FSReadTextFile(f.t.Context(), &acpv1.ReadTextFileRequest{SessionID: "s", Path: path, Line: line, Limit: limit})
	if err != nil {
		return "error: " + err.Error()
	}
	return response.Content
}

func (f *hostFixture) writeFile(path, content string) error {
	_, err := f.peer.FSWriteTextFile(f.t.Context(), &acpv1.WriteTextFileRequest{SessionID: "s", Path: path, Content: content})
	return err
}

func (f *hostFixture) createTerminal(request acpv1.CreateTerminalRequest) (acpv1.TerminalID, error) {
	request.SessionID = "s"
	response, err := f.peer.TerminalCreate(f.t.Context(), &request)
	if err != nil {
		return "", err
	}
	return response.TerminalID, nil
}

func (f *hostFixture) waitForOutput(id acpv1.TerminalID) *acpv1.TerminalOutputResponse {
	_, waitErr := f.peer.TerminalWaitForExit(f.t.Context(), &acpv1.WaitForTerminalExitRequest{SessionID: "s", TerminalID: id})
	response, err := f.peer.TerminalOutput(f.t.Context(), &acpv1.TerminalOutputRequest{SessionID: "s", TerminalID: id})
	requireNoError(f.t, waitErr, err)
	return response
}

func (f *hostFixture) runCommand(request acpv1.CreateTerminalRequest) *acpv1.TerminalOutputResponse {
	id, err := f.createTerminal(request)
	requireNoError(f.t, err)
	return f.waitForOutput(id)
}

// makeLivenessPipe creates the named pipe "alive" in directory. waitForWriter returns
// once a process has opened it, and waitForExit once all processes that inherited it have exited.
func makeLivenessPipe(t *testing.T, directory string) (waitForWriter func() (waitForExit func())) {
	t.Helper()
	requireNoError(t, syscall.Mkfifo(directory+"/alive", 0o600))
	return func() func() {
		pipe, err := os.Open(directory + "/alive")
		requireNoError(t, err)
		return func() {
			_, err := io.ReadAll(pipe)
			requireNoError(t, err, pipe.Close())
		}
	}
}

const commandWithDescendant = "exec 3>alive; sleep 3600 & wait"

func TestHostsAreDisabledByDefault(t *testing.T) {
	f := newHostFixture(t)
	clientEnd, agentEnd := acp.Pipe()
	go func() { _ = f.agent.Serve(t.Context(), agentEnd, &acp.Options{IgnoreCapabilities: true}) }()
	client, err := acpclient.Connect(t.Context(), clientEnd, nil)
	requireNoError(t, err)
	defer client.Close()
	_, err = client.NewSession(t.Context(), &acpv2.NewSessionRequest{Cwd: acpv2.AbsolutePath(f.root)})
	requireNoError(t, err)
	for _, capability := range []acpv1.ClientCapability{acpv1.ClientCapFSReadTextFile, acpv1.ClientCapFSWriteTextFile, acpv1.ClientCapTerminal, acpv1.ClientCapAuthTerminal} {
		assertEqual(t, string(capability), f.peer.Capabilities().Has(capability), false)
	}
	_, terminalErr := f.createTerminal(acpv1.CreateTerminalRequest{Command: "touch ran"})
	_, readErr := f.peer.FSReadTextFile(t.Context(), &acpv1.ReadTextFileRequest{SessionID: "s", Path: f.root + "/file"})
	for _, err := range []error{terminalErr, readErr, f.writeFile(f.root+"/new", "")} {
		assertEqual(t, fmt.Sprintf("the match of %v with ErrMethodNotFound", err), errors.Is(err, acp.ErrMethodNotFound), true)
	}
}

func TestPathsAreConfinedToRoots(t *testing.T) {
	for _, isPlainClient := range []bool{false, true} {
		f := newHostFixture(t)
		files := &acpclient.FileHost{ReadBuffer: func(string) (string, bool) { return "unsaved secret", true }}
		terminals := new(acpclient.TerminalHost)
		if isPlainClient {
			files.Roots, terminals.Roots = []string{f.root}, []string{f.root}
			f.connectPlainClient(files.Register, terminals.Register)
		} else {
			f.connectToolkit(acpclient.Options{Files: files, Terminals: terminals})
		}
		requireNoError(t, os.Symlink(f.outside, f.root+"/absolute"), os.Symlink("../root-outside", f.root+"/relative"),
			os.Symlink(f.outside+"/file", f.root+"/link"), os.Symlink(f.outside+"/new", f.root+"/dangling"))
		paths := []string{f.root + "/link", f.root + "/dangling"}
		for _, directory := range []string{f.outside, f.root + "/../root-outside", f.root + "/absolute", f.root + "/relative", f.root + "/..", "..", "."} {
			paths = append(paths, directory+"/file", directory+"/new/file")
			_, err := f.createTerminal(acpv1.CreateTerminalRequest{Command: "touch ran", Cwd: &directory})
			assertEqual(t, "the rejection of cwd "+directory, errors.Is(err, acp.ErrInvalidParams), true)
		}
		for _, path := range paths {
			assertEqual(t, "the rejection of reading "+path, strings.HasPrefix(f.readFile(path, nil, nil), "error: "), true)
			assertEqual(t, "the rejection of writing "+path, errors.Is(f.writeFile(path, "x"), acp.ErrInvalidParams), true)
		}
		entries, _ := os.ReadDir(f.outside)
		content, _ := os.ReadFile(f.outside + "/file")
		assertEqual(t, "the outside directory", fmt.Sprint(len(entries), string(content)), "1secret")
	}
}

func TestPlainHostsWithoutRootsRejectRequests(t *testing.T) {
	f := newHostFixture(t)
	t.Chdir(f.root)
	f.connectPlainClient(new(acpclient.FileHost).Register, new(acpclient.TerminalHost).Register)
	_, err := f.createTerminal(acpv1.CreateTerminalRequest{Command: "true"})
	assertErrorContains(t, err, "Roots is empty")
	assertErrorContains(t, f.writeFile(f.root+"/file", ""), "Roots is empty")
}

func TestFileHostReadsLineRangesAndBuffers(t *testing.T) {
	var writtenName string
	f := newHostFixture(t).connectToolkit(acpclient.Options{Files: &acpclient.FileHost{
		MaxReadSize: 10000,
		ReadBuffer:  func(path string) (string, bool) { return "a\nb\n", filepath.Base(path) == "unsaved" },
		OnWrite:     func(path, _ string) { writtenName = filepath.Base(path) },
	}})
	one, two, maxUint32 := new(uint32(1)), new(uint32(2)), new(uint32(1<<32-1))
	longLine := strings.Repeat("é", 4000) + "\n"
	requireNoError(t, f.writeFile(f.root+"/new/long", longLine+longLine+"end"), os.WriteFile(f.root+"/binary", []byte{0xff}, 0o666))
	for _, testCase := range []struct {
		name        string
		line, limit *uint32
		expected    string
	}{
		{"file", nil, nil, "1\n2\r\n3"}, {"file", two, one, "2\r\n"}, {"file", two, maxUint32, "2\r\n3"}, {"file", maxUint32, maxUint32, ""},
		{"file", new(uint32(0)), one, "1\n"}, {"file", nil, new(uint32(0)), ""}, {"unsaved", two, nil, "b\n"}, {"new/long", two, nil, longLine + "end"},
	} {
		assertEqual(t, "the content of "+testCase.name, f.readFile(f.root+"/"+testCase.name, testCase.line, testCase.limit), testCase.expected)
	}
	for name, expected := range map[string]string{"new/long": "limit of 10000 bytes", "binary": "not UTF-8", "missing": "does not exist", "new": "not a regular file"} {
		assertErrorContains(t, errors.New(f.readFile(f.root+"/"+name, nil, nil)), expected)
	}
	for _, utf16Text := range []string{"\xff\xfea\x00\n\x00b\x00\n\x00", "\xfe\xff\x00a\x00\n\x00b\x00\n"} {
		requireNoError(t, os.WriteFile(f.root+"/utf16", []byte(utf16Text), 0o666))
		assertErrorContains(t, errors.New(f.readFile(f.root+"/utf16", two, one)), "not UTF-8")
	}
	assertEqual(t, "the path of OnWrite", writtenName, "long")
	requireNoError(t, f.session.Close(t.Context()))
	assertEqual(t, "the rejection after Close", errors.Is(f.writeFile(f.root+"/file", ""), acp.ErrResourceNotFound), true)
}

func TestReadOnlyFileHostOmitsWriteCapability(t *testing.T) {
	f := newHostFixture(t).connectToolkit(acpclient.Options{Files: &acpclient.FileHost{ReadOnly: true}})
	assertEqual(t, "the read capability", f.peer.Capabilities().Has(acpv1.ClientCapFSReadTextFile), true)
	assertEqual(t, "the write capability", f.peer.Capabilities().Has(acpv1.ClientCapFSWriteTextFile), false)
}

func TestTerminalAppearsAsV2Updates(t *testing.T) {
	f := newHostFixture(t)
	f.agent.SessionPrompt = func(ctx context.Context, peer *acpv1.ClientConn, _ *acpv1.PromptRequest) (*acpv1.PromptResponse, error) {
		id, err := f.createTerminal(acpv1.CreateTerminalRequest{
			Command: "sh", Args: []string{"-c", `cat file; echo " $NAME" >&2; exit 3`}, Env: []acpv1.EnvVariable{{Name: "NAME", Value: "Zoë"}},
		})
		if err == nil {
			err = peer.SessionUpdate(ctx, &acpv1.SessionNotification{SessionID: "s", Update: &acpv1.SessionUpdateToolCall{
				ToolCallID: "c", Title: "Run", Content: []acpv1.ToolCallContent{&acpv1.ToolCallContentTerminal{TerminalID: id}},
			}})
			assertEqual(t, "the agent's exit code", *f.waitForOutput(id).ExitStatus.ExitCode, 3)
		}
		return &acpv1.PromptResponse{StopReason: acpv1.StopReasonEndTurn}, err
	}
	f.connectToolkit(acpclient.Options{Terminals: new(acpclient.TerminalHost)})
	var tags string
	for update := range f.session.SendPrompt(t.Context(), acpv2.TextBlock("hi")).StreamUpdates() {
		tags += update.WireTag() + " "
	}
	if strings.Count(tags, "terminal_update") != 2 || !strings.Contains(tags, "terminal_output_chunk") {
		t.Errorf("the updates are %s", tags)
	}
	terminal := f.session.GetState().Terminals()[0]
	assertEqual(t, "the terminal", fmt.Sprintf("%s|%s|%d", terminal.Command, terminal.OutputData, *terminal.ExitStatus.ExitCode),
		`sh -c 'cat file; echo " $NAME" >&2; exit 3'|`+"1\n2\r\n3 Zoë\n|3")
	content := f.session.GetState().ToolCall("c").Content
	if len(content) != 1 || content[0].(*acpv2.ToolCallContentTerminal).TerminalID != terminal.TerminalID {
		t.Errorf("the tool call's content is %v, expected the terminal", content)
	}
}

func TestTerminalOutputIsTruncatedAtCharacterBoundary(t *testing.T) {
	f := newHostFixture(t).connectToolkit(acpclient.Options{Terminals: &acpclient.TerminalHost{MaxOutputSize: 100}})
	for limit, expected := range map[uint64]string{0: "", 3: "", 4: "🙂", 6: "🙂", 7: "界🙂", 8: "a界🙂", 1 << 63: "a界🙂"} {
		response := f.runCommand(acpv1.CreateTerminalRequest{Command: "printf", Args: []string{"a界🙂"}, OutputByteLimit: &limit})
		assertEqual(t, "the output", fmt.Sprint(response.Output, response.Truncated), fmt.Sprint(expected, limit < 8))
	}
	response := f.runCommand(acpv1.CreateTerminalRequest{Command: "yes é | head -n 100000"})
	assertEqual(t, "the long output", response.Output, "\n"+strings.Repeat("é\n", 33))
	terminals := f.session.GetState().Terminals()
	if size := len(terminals[len(terminals)-1].OutputData); size > 201 || !response.Truncated {
		t.Errorf("the state has %d bytes of output, and truncated is %v", size, response.Truncated)
	}
}

func TestTerminalReportsKillAndStartFailure(t *testing.T) {
	f := newHostFixture(t).connectToolkit(acpclient.Options{Terminals: new(acpclient.TerminalHost)})
	_, err := f.createTerminal(acpv1.CreateTerminalRequest{Command: "./missing"})
	assertErrorContains(t, err, "missing")
	id, err := f.createTerminal(acpv1.CreateTerminalRequest{Command: "sleep", Args: []string{"3600"}})
	_, killErr := f.peer.TerminalKill(t.Context(), &acpv1.KillTerminalRequest{SessionID: "s", TerminalID: id})
	requireNoError(t, err, killErr)
	assertEqual(t, "the signal", *f.waitForOutput(id).ExitStatus.Signal, "SIGTERM")
	for _, isReleased := range []bool{false, true} {
		_, err = f.peer.TerminalRelease(t.Context(), &acpv1.ReleaseTerminalRequest{SessionID: "s", TerminalID: id})
		assertEqual(t, "the match with ErrResourceNotFound", errors.Is(err, acp.ErrResourceNotFound), isReleased)
	}
}

func TestTerminalDescendantsAreTerminated(t *testing.T) {
	for _, event := range []string{"session close", "client close", "agent exit", "plain release", "plain close"} {
		t.Run(event, func(t *testing.T) {
			t.Parallel()
			f := newHostFixture(t)
			host := &acpclient.TerminalHost{Roots: []string{f.root}}
			var plainConn *acpv1.AgentConn
			if strings.HasPrefix(event, "plain") {
				plainConn = f.connectPlainClient(host.Register)
			} else {
				f.connectToolkit(acpclient.Options{Terminals: host})
			}
			waitForWriter := makeLivenessPipe(t, f.root)
			_, err := f.createTerminal(acpv1.CreateTerminalRequest{Command: commandWithDescendant})
			requireNoError(t, err)
			defer waitForWriter()()
			switch event {
			case "session close":
				err = f.session.Close(t.Context())
			case "client close":
				err = f.client.Close()
			case "agent exit":
				err = f.peer.Close()
			case "plain release":
				host.ReleaseSession(plainConn, "s")
			default:
				err = plainConn.Close()
			}
			requireNoError(t, err)
		})
	}
}
