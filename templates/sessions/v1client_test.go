package sessions

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acptest"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/adapter"
)

// v1Editor is a scripted v1 client. The test fails if the agent violates the protocol.
type v1Editor struct {
	*acptest.Peer
	cwd       string
	sessionID acpv1.SessionID
}

func connectV1Editor(t *testing.T, a *testAgent, capabilities ...acpv1.ClientCapability) *v1Editor {
	t.Helper()
	pair := acptest.NewPair(t, acpv1.Protocol())
	pair.Serve(func(ctx context.Context, transport acp.Transport) error {
		return adapter.Serve(ctx, transport, a.Agent(acpv2.Implementation{Name: "test", Version: "1"}), &adapter.Options{Options: a.options})
	})
	editor := &v1Editor{Peer: acptest.NewPeer(t, pair.Client), cwd: t.TempDir()}
	editor.Call(acpv1.MethodInitialize, &acpv1.InitializeRequest{ProtocolVersion: acpv1.Version, ClientCapabilities: acpv1.NewClientCapabilities(capabilities...)}).Result(nil)
	var created acpv1.NewSessionResponse
	editor.Call(acpv1.MethodSessionNew, &acpv1.NewSessionRequest{Cwd: editor.cwd}).Result(&created)
	editor.sessionID = created.SessionID
	return editor
}

func (e *v1Editor) sendPrompt() *acptest.Call {
	return e.Call(acpv1.MethodSessionPrompt, &acpv1.PromptRequest{SessionID: e.sessionID, Prompt: []acpv1.ContentBlock{acpv1.TextBlock("go")}})
}

// waitForToolContent returns the first item of the next content that contains text.
func (e *v1Editor) waitForToolContent(text string) acpv1.ToolCallContent {
	for {
		var note acpv1.SessionNotification
		e.Expect(acpv1.MethodSessionUpdate, &note)
		var content []acpv1.ToolCallContent
		switch update := note.Update.(type) {
		case *acpv1.SessionUpdateToolCall:
			content = update.Content
		case *acpv1.SessionUpdateToolCallUpdate:
			content = update.Content
		default:
		}
		if data, _ := note.MarshalJSON(); len(content) > 0 && strings.Contains(string(data), text) {
			return content[0]
		}
	}
}

func requireStopReason(t *testing.T, prompt *acptest.Call, expected acpv1.StopReason) {
	t.Helper()
	var response acpv1.PromptResponse
	prompt.Result(&response)
	requireEqual(t, response.StopReason, expected)
}

func TestV1EditorServesFiles(t *testing.T) {
	a := newTestAgent()
	a.Turn = func(ctx context.Context, turn *Turn) error {
		_, outsideErr := turn.ReadTextFile(ctx, "../outside.txt")
		_, missingErr := turn.ReadTextFile(ctx, "missing.txt")
		if !errors.Is(outsideErr, ErrOutsideWorkspace) || !errors.Is(missingErr, fs.ErrNotExist) {
			return fmt.Errorf("unexpected errors: %w, %w", outsideErr, missingErr)
		}
		text, err := turn.ReadTextFile(ctx, "a.txt")
		return errors.Join(err, turn.WriteTextFile(ctx, "a.txt", strings.ToUpper(text)))
	}
	for _, canWrite := range []bool{true, false} {
		capabilities := []acpv1.ClientCapability{acpv1.ClientCapFSReadTextFile}
		if canWrite {
			capabilities = append(capabilities, acpv1.ClientCapFSWriteTextFile)
		}
		editor := connectV1Editor(t, a, capabilities...)
		path := filepath.Join(editor.cwd, "a.txt")
		requireNoError(t, os.WriteFile(path, []byte("saved"), 0o666))
		prompt := editor.sendPrompt()
		editor.Expect(acpv1.MethodFSReadTextFile, nil).Fail(acp.ErrResourceNotFound)
		var readRequest acpv1.ReadTextFileRequest
		editor.Expect(acpv1.MethodFSReadTextFile, &readRequest).Reply(&acpv1.ReadTextFileResponse{Content: "unsaved"})
		requireEqual(t, []any{readRequest.SessionID, readRequest.Path}, []any{editor.sessionID, path})
		expectedOnDisk := "UNSAVED"
		if canWrite {
			var writeRequest acpv1.WriteTextFileRequest
			editor.Expect(acpv1.MethodFSWriteTextFile, &writeRequest).Reply(&acpv1.WriteTextFileResponse{})
			requireEqual(t, writeRequest.Content, "UNSAVED")
			expectedOnDisk = "saved"
		}
		requireStopReason(t, prompt, acpv1.StopReasonEndTurn)
		requireFileText(t, path, expectedOnDisk)
	}
}

func TestV1EditorRunsCommand(t *testing.T) {
	for _, isCancelled := range []bool{false, true} {
		a, results := newTestAgent(), make(chan string, 1)
		a.Turn = func(ctx context.Context, turn *Turn) error {
			result, err := turn.RunCommand(ctx, Command{Name: "make", Args: []string{"all"}, Env: []string{"A=b=c"}})
			results <- fmt.Sprint(result.Output, ": ", err)
			return nil
		}
		editor := connectV1Editor(t, a, acpv1.ClientCapTerminal)
		prompt := editor.sendPrompt()
		var createRequest acpv1.CreateTerminalRequest
		editor.Expect(acpv1.MethodTerminalCreate, &createRequest).Reply(&acpv1.CreateTerminalResponse{TerminalID: "editor-1"})
		requireEqual(t, []any{createRequest.Command, createRequest.Args, createRequest.Env[0].Value, *createRequest.Cwd, len(createRequest.UnknownMembers)}, []any{"make", "[all]", "b=c", editor.cwd, 0})
		requireEqual(t, editor.waitForToolContent("").(*acpv1.ToolCallContentTerminal).TerminalID, "editor-1")

		waitRequest := editor.Expect(acpv1.MethodTerminalWaitForExit, nil)
		expectedReason, expectedResult := acpv1.StopReasonEndTurn, "built: the command exited with code 2"
		if isCancelled {
			expectedReason, expectedResult = acpv1.StopReasonCancelled, "built: context canceled"
			editor.Notify(acpv1.MethodSessionCancel, &acpv1.CancelNotification{SessionID: editor.sessionID})
			editor.Expect(acpv1.MethodTerminalKill, nil).Reply(&acpv1.KillTerminalResponse{})
		}
		waitRequest.Reply(&acpv1.WaitForTerminalExitResponse{ExitCode: new(uint32(2))})
		editor.Expect(acpv1.MethodTerminalOutput, nil).Reply(&acpv1.TerminalOutputResponse{Output: "built"})
		editor.Expect(acpv1.MethodTerminalRelease, nil).Reply(&acpv1.ReleaseTerminalResponse{})
		requireStopReason(t, prompt, expectedReason)
		requireEqual(t, <-results, expectedResult)

		// The released terminal is replayed as text.
		editor.Call(acpv1.MethodSessionLoad, &acpv1.LoadSessionRequest{SessionID: editor.sessionID, Cwd: editor.cwd}).Result(nil)
		editor.waitForToolContent(`$ make all\nbuilt`)
	}
}

func TestV1EditorWithoutTerminalsGetsLiveOutput(t *testing.T) {
	a := newTestAgent()
	a.Turn = func(ctx context.Context, turn *Turn) error {
		call, err := turn.StartToolCall(ctx, ToolCallInfo{Title: "build"})
		if err != nil {
			return err
		}
		terminal, err := call.StartTerminal(ctx, "make", "")
		if err == nil {
			_, err = fmt.Fprint(terminal, "compiling")
		}
		return call.Finish(errors.Join(err, waitForClose(ctx, a.unblockTurn)))
	}
	editor := connectV1Editor(t, a)
	prompt := editor.sendPrompt()
	editor.waitForToolContent("compiling")
	close(a.unblockTurn)
	requireStopReason(t, prompt, acpv1.StopReasonEndTurn)
}

func TestPermissionRequestOutlivesRemoteV1Connection(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := newTestAgent()
		a.Turn = func(ctx context.Context, turn *Turn) error {
			call, err := turn.StartToolCall(ctx, ToolCallInfo{Title: "deploy"})
			if err != nil {
				return err
			}
			return call.Finish(call.RequestPermission(ctx, Permission{}))
		}
		agentEnd, clientEnd := acp.Pipe()
		go func() {
			_ = adapter.Serve(acp.WithPrincipal(t.Context(), "alice"), agentEnd, a.Agent(acpv2.Implementation{}), &adapter.Options{Options: a.options})
		}()
		editor := &v1Editor{Peer: acptest.NewPeer(t, clientEnd)}
		editor.Call(acpv1.MethodInitialize, &acpv1.InitializeRequest{ProtocolVersion: acpv1.Version}).Result(nil)
		var created acpv1.NewSessionResponse
		editor.Call(acpv1.MethodSessionNew, &acpv1.NewSessionRequest{Cwd: "/a"}).Result(&created)
		editor.sessionID = created.SessionID
		editor.sendPrompt()
		editor.Expect(acpv1.MethodSessionRequestPermission, nil)
		requireNoError(t, clientEnd.Close())
		time.Sleep(time.Minute)

		c := a.connectRemoteClient(t, "alice")
		requireEqual(t, c.replaySession(acpv2.SessionID(created.SessionID)), "user:go call:deploy replay_complete requires_action")
		c.answers <- OptionAllow
		c.requireEvents("running call:in_progress call:completed idle:end_turn")
	})
}
