package main

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"strings"
	"testing"

	"example.com/my-agent/generated/acp"
	"example.com/my-agent/generated/acptest"
	"example.com/my-agent/generated/acpv1"
	"example.com/my-agent/generated/acpv2"
	"example.com/my-agent/generated/acpv2/state"
	"example.com/my-agent/generated/sessions"
)

func serveOffline(ctx context.Context, t acp.Transport) error {
	return serveClient(ctx, t, newStore(offlineModel{}, nil))
}

func TestAgentServesV1Client(t *testing.T) {
	pair := acptest.NewPair(t, acpv1.Protocol())
	pair.Serve(serveOffline)
	client := acptest.NewPeer(t, pair.Client)
	client.Call(acpv1.MethodInitialize, &acpv1.InitializeRequest{ProtocolVersion: acpv1.Version}).Result(nil)
	var session acpv1.NewSessionResponse
	client.Call(acpv1.MethodSessionNew, &acpv1.NewSessionRequest{Cwd: t.TempDir()}).Result(&session)

	turn := client.Call(acpv1.MethodSessionPrompt, &acpv1.PromptRequest{
		SessionID: session.SessionID, Prompt: []acpv1.ContentBlock{acpv1.TextBlock("/write a.txt hello")},
	})
	var request acpv1.RequestPermissionRequest
	client.Expect(acpv1.MethodSessionRequestPermission, &request).Reply(acpv1.PermissionSelected("allow"))
	if diff, ok := request.ToolCall.Content[0].(*acpv1.ToolCallContentDiff); !ok || diff.NewText != "hello\n" {
		t.Errorf("the request shows %+v", request.ToolCall.Content[0])
	}
	var result acpv1.PromptResponse
	if turn.Result(&result); result.StopReason != acpv1.StopReasonEndTurn {
		t.Errorf("the turn stopped with %s", result.StopReason)
	}
}

func TestAgentServesV2Client(t *testing.T) {
	pair := acptest.NewPair(t, acpv2.Protocol())
	pair.Serve(serveOffline)
	var agent acpv2.InitializeResponse
	acptest.NewPeer(t, pair.Client).Call(acpv2.MethodInitialize, &acpv2.InitializeRequest{ProtocolVersion: acpv2.Version}).Result(&agent)
	if agent.Info.Name != info.Name || !agent.Capabilities.Has(acpv2.AgentCapMCPHTTP) {
		t.Errorf("the agent responded with %+v", agent)
	}
}

func TestPlanIsShown(t *testing.T) {
	e := newOfflineEditor(t)
	e.sendPrompt("/plan read; edit")
	e.expectReply("plan is set")
	if entries := e.session.Plan("main").Plan.(*acpv2.PlanUpdateContentItems).Entries; len(entries) != 2 || entries[1].Content != "edit" {
		t.Errorf("the plan is %+v", entries)
	}
}

func TestPromptDuringTurnIsQueued(t *testing.T) {
	e := newOfflineEditor(t)
	e.sendPrompt("/write a.txt one")
	request := e.expectPermissionRequest()
	e.sendPrompt("hello")
	request.Reply(acpv2.PermissionSelected("allow"))
	e.expectReply("Wrote a.txt")
	e.expectReply("You said: hello")
}

func TestSessionsRunConcurrently(t *testing.T) {
	e := newOfflineEditor(t)
	e.sendPrompt("/write a.txt one")
	e.expectPermissionRequest() // the request gets no response

	var second acpv2.NewSessionResponse
	e.Call(acpv2.MethodSessionNew, &acpv2.NewSessionRequest{Cwd: acpv2.AbsolutePath(e.directory)}).Result(&second)
	e.sessionID = second.SessionID
	e.sendPrompt("hello")
	e.expectReply("You said: hello")
}

func TestClosedSessionIsListedAndResumed(t *testing.T) {
	e := newOfflineEditor(t)
	e.sendPrompt("hello")
	e.expectReply("You said: hello")
	e.Call(acpv2.MethodSessionClose, &acpv2.CloseSessionRequest{SessionID: e.sessionID}).Result(nil)
	if err := e.sendPrompt("late").Failure(); !errors.Is(err, acp.ErrResourceNotFound) {
		t.Errorf("a prompt to a closed session fails with %v", err)
	}

	var list acpv2.ListSessionsResponse
	e.Call(acpv2.MethodSessionList, nil).Result(&list)
	if len(list.Sessions) != 1 || *list.Sessions[0].Title != "hello" {
		t.Errorf("the list is %+v", list.Sessions)
	}

	e.session = new(state.Session)
	e.Call(acpv2.MethodSessionResume, &acpv2.ResumeSessionRequest{
		SessionID: e.sessionID, Cwd: acpv2.AbsolutePath(e.directory), ReplayFrom: &acpv2.ReplayFromStart{},
	}).Result(nil)
	e.expectReply("You said: hello")
	e.sendPrompt("again")
	e.expectReply("You said: again")
}

func TestReadOnlyModeDisablesTools(t *testing.T) {
	e := newOfflineEditor(t)
	e.setMode("read-only")
	for _, prompt := range []string{"/write a.txt one", "/shell echo one > a.txt"} {
		e.sendPrompt(prompt)
		e.expectReply("read-only mode")
	}
	e.expectFile("a.txt", noFile)
}

func TestAlwaysAllowCoversTheExactCommand(t *testing.T) {
	e := newOfflineEditor(t)
	e.sendPrompt("/shell echo one")
	e.expectPermissionRequest().Reply(acpv2.PermissionSelected(sessions.OptionAllowAlways))
	e.expectReply("one")
	e.sendPrompt("/shell echo one")
	e.expectReply("one")
	e.sendPrompt("/shell echo one two")
	e.expectPermissionRequest().Reply(acpv2.PermissionSelected(sessions.OptionReject))
	e.expectReply("did not allow")
}

func TestToolErrorStartsOnNewLine(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the command requires sh")
	}
	e := newOfflineEditor(t)
	e.sendPrompt("/shell printf partial; exit 3")
	e.expectPermissionRequest().Reply(acpv2.PermissionSelected(sessions.OptionAllow))
	e.expectReply("partial\nthe command exited with code 3")
}

// scriptedModel generates responses with a function.
type scriptedModel struct {
	offlineModel
	generate func(Request) (Response, error)
}

func (m scriptedModel) GenerateResponse(_ context.Context, request Request) (Response, error) {
	return m.generate(request)
}

func newScriptedStore(generate func(Request) (Response, error)) *sessions.Store {
	return newStore(scriptedModel{generate: generate}, nil)
}

func TestModelDeterminesStopReason(t *testing.T) {
	invalidCalls := []Call{{ID: "1", Tool: "read", Input: "{"}}
	for expected, generate := range map[string]func(Request) (Response, error){
		"error":             func(Request) (Response, error) { return Response{}, errors.New("no credit") },
		"max_turn_requests": func(Request) (Response, error) { return Response{Calls: invalidCalls}, nil },
		"max_tokens": func(Request) (Response, error) {
			return Response{Calls: invalidCalls, StopReason: &acpv2.IdleStateUpdateMaxTokens{}}, nil
		},
	} {
		e := newEditor(t, newScriptedStore(generate), acpv2.NewSessionRequest{})
		e.sendPrompt("hello")
		if _, reason := e.waitForIdle(); reason != expected {
			t.Errorf("the turn stopped with %s, expected %s", reason, expected)
		}
	}
}

func TestLaterTurnsSucceedAfterFailedInput(t *testing.T) {
	for _, test := range []struct{ prompt, stopReason, expectedConversation string }{
		{"invalid", "error", "first|ok|last"},
		{"refused", "refusal", "first|ok|last"},
		{"unauthorized", "error", "first|ok|last"},
		{"overloaded", "error", "first|ok|overloaded|last"},
		{"read", "error", "first|ok|read||" + rejectedResultText + "|last"},
	} {
		e := newEditor(t, newScriptedStore(func(request Request) (Response, error) {
			var texts []string
			for _, message := range request.Messages {
				texts = append(texts, message.Text)
			}
			switch texts[len(texts)-1] {
			case "first":
				return Response{}, request.StreamText("ok")
			case "invalid":
				return Response{}, ErrRequestRejected
			case "refused":
				return Response{StopReason: &acpv2.IdleStateUpdateRefusal{}}, request.StreamText("no")
			case "unauthorized":
				return Response{}, acp.ErrAuthRequired
			case "overloaded":
				return Response{}, errors.New("temporary failure")
			case "read":
				return Response{Calls: []Call{{ID: "a", Tool: "read", Input: `{"path": "a.txt"}`}}}, nil
			}
			return Response{}, request.StreamText(strings.Join(texts, "|"))
		}), acpv2.NewSessionRequest{})
		e.writeFile("a.txt", "invalid")
		e.sendPrompt("first")
		e.expectReply("ok")
		e.sendPrompt(test.prompt)
		if _, reason := e.waitForIdle(); reason != test.stopReason {
			t.Errorf("the prompt %q stopped with %s, expected %s", test.prompt, reason, test.stopReason)
		}
		e.sendPrompt("last")
		e.expectReply(test.expectedConversation)
	}
}

func TestCallsRunInParallel(t *testing.T) {
	e := newEditor(t, newScriptedStore(func(request Request) (Response, error) {
		if len(request.Messages) > 1 {
			return Response{}, request.StreamText(request.Messages[2].CallID + request.Messages[3].CallID)
		}
		return Response{Calls: []Call{
			{ID: "a", Tool: "shell", Input: `{"command": "echo a"}`}, {ID: "b", Tool: "shell", Input: `{"command": "echo b"}`},
		}}, nil
	}), acpv2.NewSessionRequest{})
	e.sendPrompt("go")
	for _, request := range []*acptest.Request{e.expectPermissionRequest(), e.expectPermissionRequest()} {
		request.Reply(acpv2.PermissionSelected(sessions.OptionAllow))
	}
	if answeredIDs, _ := e.waitForIdle(); answeredIDs != "ab" && answeredIDs != "ba" {
		t.Errorf("the model received results for %q", answeredIDs)
	}
}

func TestInterruptedCallGetsUnknownResult(t *testing.T) {
	store := newScriptedStore(func(request Request) (Response, error) {
		var texts []string
		for _, message := range slices.Backward(request.Messages[1:]) {
			texts = append(texts, message.CallID+"="+message.Text)
		}
		return Response{}, request.StreamText(strings.Join(texts, ","))
	})
	e := newEditor(t, store, acpv2.NewSessionRequest{})
	requireNoError(t, store.Session(e.sessionID).AppendState(messagesKey, // the state after a crash
		Message{Role: RoleAssistant, Calls: []Call{{ID: "a", Tool: "shell"}, {ID: "b", Tool: "shell"}}},
		Message{Role: RoleTool, CallID: "b", Text: "done"}))
	e.sendPrompt("continue")
	e.expectReply("=continue,a=" + sessions.UnknownOutcomeText + ",b=done")
}
