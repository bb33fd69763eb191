package main

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"example.com/my-agent/generated/acptest"
	"example.com/my-agent/generated/acpv2"
)

func TestEditShowsDiffAndWritesAfterPermission(t *testing.T) {
	e := newOfflineEditor(t)
	e.writeFile("my notes.txt", "one\ntwo\n")
	e.sendPrompt(`/edit "my notes.txt" two => three`)
	request := e.expectPermissionRequest()
	e.expectFile("my notes.txt", "one\ntwo\n")
	request.Reply(acpv2.PermissionSelected("allow"))
	e.expectReply("Wrote")
	e.expectFile("my notes.txt", "one\nthree\n")
	if patch := e.session.ToolCalls()[0].Content[0].(*acpv2.ToolCallContentDiff).Patch.Text; !strings.HasSuffix(patch, " one\n-two\n+three\n") {
		t.Errorf("the diff is %q", patch)
	}
	e.sendPrompt(`/read "my notes.txt"`)
	e.expectReply("one\nthree\n")
}

func TestEditKeepsHardLinks(t *testing.T) {
	e := newOfflineEditor(t)
	e.writeFile("a.txt", "a longer text")
	requireNoError(t, os.Link(filepath.Join(e.directory, "a.txt"), filepath.Join(e.directory, "b.txt")))
	e.sendPrompt("/write a.txt short")
	e.expectPermissionRequest().Reply(acpv2.PermissionSelected("allow"))
	e.expectReply("Wrote")
	e.expectFile("b.txt", "short\n")
}

func TestLinkedFileIsRead(t *testing.T) {
	e := newOfflineEditor(t)
	e.writeFile("my notes.txt", "mentioned")
	uri := url.URL{Scheme: "file", Path: path.Join("/", filepath.ToSlash(e.directory), "my notes.txt")}
	e.Call(acpv2.MethodSessionPrompt, &acpv2.PromptRequest{
		SessionID: e.sessionID, Prompt: []acpv2.ContentBlock{acpv2.TextBlock("/read "), acpv2.LinkBlock("notes", uri.String())},
	})
	e.expectReply("mentioned")
}

func TestFileChangesOnlyAfterApproval(t *testing.T) {
	for name, answer := range map[string]func(*editor, *acptest.Request){
		"refused":   func(_ *editor, request *acptest.Request) { request.Reply(acpv2.PermissionSelected("reject")) },
		"dismissed": func(_ *editor, request *acptest.Request) { request.Reply(acpv2.PermissionCancelled()) },
		"failed":    func(_ *editor, request *acptest.Request) { request.Fail(errors.New("no dialog")) },
		"allowed after a change to read-only": func(e *editor, request *acptest.Request) {
			e.setMode("read-only")
			request.Reply(acpv2.PermissionSelected("allow"))
		},
		"unknown": func(_ *editor, request *acptest.Request) {
			request.Reply(&acpv2.RequestPermissionResponse{Outcome: &acpv2.RequestPermissionOutcomeUnrecognized{Tag: "_later"}})
		},
		"allowed after a cancel": func(e *editor, request *acptest.Request) {
			e.Notify(acpv2.MethodSessionCancel, &acpv2.CancelSessionNotification{SessionID: e.sessionID})
			e.Expect(acpv2.MethodCancelRequest, nil)
			request.Reply(acpv2.PermissionSelected("allow"))
		},
	} {
		t.Run(name, func(t *testing.T) {
			e := newOfflineEditor(t)
			e.writeFile("a.txt", "old")
			for _, prompt := range []string{"/edit a.txt old => new", "/write sub/b.txt new"} {
				e.setMode("ask")
				e.sendPrompt(prompt)
				answer(e, e.expectPermissionRequest())
				e.waitForIdle()
			}
			e.expectFile("a.txt", "old")
			e.expectFile("sub", noFile)
		})
	}
}

func TestConcurrentFileChangeAbortsEdit(t *testing.T) {
	e := newOfflineEditor(t)
	e.writeFile("a.txt", "old")
	for _, name := range []string{"a.txt", "new.txt"} {
		e.sendPrompt("/write " + name + " the agent's")
		request := e.expectPermissionRequest()
		e.writeFile(name, "the user's")
		request.Reply(acpv2.PermissionSelected("allow"))
		e.expectReply("has changed")
		e.expectFile(name, "the user's")
	}
}

func TestToolsAreConfinedToWorkspace(t *testing.T) {
	e := newOfflineEditor(t)
	outside := filepath.Dir(e.directory)
	e.writeFile("../secret.txt", "outside")
	paths := []string{"../secret.txt", "sub/../../secret.txt", "../new.txt", filepath.Join(outside, "secret.txt"), e.directory + "-sibling/new.txt"}
	err := errors.Join(
		os.Symlink("../secret.txt", filepath.Join(e.directory, "link")),
		os.Symlink("../new.txt", filepath.Join(e.directory, "dangling")),
		os.Symlink(outside, filepath.Join(e.directory, "up")))
	if err == nil {
		paths = append(paths, "link", "dangling", "up/secret.txt", "up/new.txt")
	} else {
		t.Log("skipping symbolic links:", err)
	}
	for _, path := range paths {
		for _, format := range []string{"/read %q", "/write %q changed"} {
			e.sendPrompt(fmt.Sprintf(format, path))
			if reply, _ := e.waitForIdle(); !strings.Contains(reply, "outside the workspace") {
				t.Errorf("to "+format+" the agent replied %q", path, reply)
			}
		}
	}
	e.expectFile("../secret.txt", "outside")
	e.expectFile("../new.txt", noFile)
}

func TestFileInAdditionalDirectoryIsRead(t *testing.T) {
	extra := t.TempDir()
	requireNoError(t, os.WriteFile(filepath.Join(extra, "a.txt"), []byte("shared"), 0o666))
	e := newEditor(t, newStore(offlineModel{}, nil), acpv2.NewSessionRequest{AdditionalDirectories: []acpv2.AbsolutePath{acpv2.AbsolutePath(extra)}})
	e.sendPrompt(fmt.Sprintf("/read %q", filepath.Join(extra, "a.txt")))
	e.expectReply("shared")
}
