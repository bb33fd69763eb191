package main

import (
	"context"
	"io"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"example.com/my-client/generated/acp"
	"example.com/my-client/generated/acpclient"
	"example.com/my-client/generated/acpconsole"
	"example.com/my-client/generated/acpjson"
	"example.com/my-client/generated/acptest"
	"example.com/my-client/generated/acpv2"
)

// scriptedAgent is a v2 agent with the session "s".
type scriptedAgent struct {
	*acptest.Peer
	interrupts chan os.Signal
}

// testRun holds the arguments and the results of one run of the client.
type testRun struct {
	flags      []string
	input      string
	faults     acptest.Faults
	isTerminal bool

	stdout, stderr strings.Builder
	exitStatus     int
	err            error
}

// executeScript runs the client against script, which starts after initialize. The test fails
// if the client violates the protocol.
func (r *testRun) executeScript(t *testing.T, script func(scriptedAgent)) *testRun {
	t.Helper()
	config, err := parseFlags(append(r.flags, "-agent-version=2", "agent"), io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	pair, interrupts := acptest.NewPair(t, acpv2.Protocol()), make(chan os.Signal, 1)
	acptest.Play(t, pair.Agent, func(p *acptest.Peer) {
		p.Expect(acpv2.MethodInitialize, nil).Reply(acpjson.Raw(`{"protocolVersion":2,"info":{"name":"script","version":"1"},` +
			`"capabilities":{"session":{"mcp":{"http":{}}}},"authMethods":[{"type":"agent","methodId":"key","name":"API key"}]}`))
		script(scriptedAgent{p, interrupts})
	})
	connect := func(ctx context.Context, opts *acpclient.Options) (*acpclient.Client, error) {
		return acpclient.Connect(ctx, acptest.Disturb(pair.Client, r.faults), opts)
	}
	screen := &acpconsole.Screen{Stdout: &r.stdout, Stderr: &r.stderr, GetWidth: func() int { return 80 }}
	if config.prompt != "" || config.isList {
		screen.Stdout = &r.stderr
		r.exitStatus, r.err = runHeadless(t.Context(), config, connect, &r.stdout, screen)
	} else {
		r.err = newChat(config, strings.NewReader(r.input), screen, r.isTerminal, interrupts).runUntilEOF(t.Context(), connect)
	}
	return r
}

// executeTurn is executeScript for a script that starts in the first turn.
func (r *testRun) executeTurn(t *testing.T, script func(scriptedAgent)) *testRun {
	t.Helper()
	return r.executeScript(t, func(a scriptedAgent) {
		a.Expect(acpv2.MethodSessionNew, nil).Reply(&acpv2.NewSessionResponse{SessionID: "s"})
		a.Expect(acpv2.MethodSessionPrompt, nil).Reply(&acpv2.PromptResponse{MessageID: "u"})
		a.sendUpdates(acpv2.UserText("u", "hi"), acpv2.Running())
		script(a)
	})
}

func (r *testRun) assertStdout(t *testing.T, expected string) {
	t.Helper()
	if r.stdout.String() != expected || r.err != nil {
		t.Errorf("error: %v\nstdout:\n%s\nexpected:\n%s", r.err, &r.stdout, expected)
	}
}

func (a scriptedAgent) sendUpdates(updates ...acpv2.SessionUpdate) {
	for _, update := range updates {
		a.Notify(acpv2.MethodSessionUpdate, &acpv2.UpdateSessionNotification{SessionID: "s", Update: update})
	}
}

func (a scriptedAgent) endTurn(reason acpv2.IdleStateUpdateStopReason) {
	a.sendUpdates(&acpv2.SessionUpdateStateUpdate{State: &acpv2.StateUpdateIdle{StopReason: reason}})
}

// requestPermission requests permission to run a command, and returns the selected option or "".
func (a scriptedAgent) requestPermission(text string) acpv2.PermissionOptionID {
	var response acpv2.RequestPermissionResponse
	a.Call(acpv2.MethodSessionRequestPermission, &acpv2.RequestPermissionRequest{
		SessionID: "s", Title: text, Subject: &acpv2.RequestPermissionSubjectCommand{Command: "make", Cwd: "/"},
		Options: []acpv2.PermissionOption{
			{OptionID: "yes", Name: text, Kind: acpv2.PermissionOptionKindAllowOnce},
			{OptionID: "no", Name: "No", Kind: acpv2.PermissionOptionKindRejectOnce},
		},
	}).Result(&response)
	if selected, ok := response.Outcome.(*acpv2.RequestPermissionOutcomeSelected); ok {
		return selected.OptionID
	}
	return ""
}

// makeUpdates returns a reply, a plan, an edit and a command that all contain text.
func makeUpdates(text string) []acpv2.SessionUpdate {
	return []acpv2.SessionUpdate{
		acpv2.AgentText("m", text),
		&acpv2.SessionUpdatePlanUpdate{Plan: &acpv2.PlanUpdateContentMarkdown{PlanID: "p", Content: text}},
		&acpv2.SessionUpdateToolCallUpdate{
			ToolCallID: "c", Title: acpjson.Set(text),
			Content: acpjson.Set([]acpv2.ToolCallContent{&acpv2.ToolCallContentDiff{
				Changes: []acpv2.DiffChange{{Operation: &acpv2.DiffChangeModify{Path: "/a"}}},
				Patch:   &acpv2.DiffPatch{Format: acpv2.DiffPatchFormatGitPatch, Text: "-old\n+" + text + "\n"},
			}}),
		},
		&acpv2.SessionUpdateToolCallUpdate{ToolCallID: "c", Status: acpjson.Set(acpv2.ToolCallStatusCompleted)},
		&acpv2.SessionUpdateTerminalUpdate{TerminalID: "t", Command: acpjson.Set(text)},
		&acpv2.SessionUpdateTerminalOutputChunk{TerminalID: "t", Data: "b2sK"},
	}
}

func TestOutputIsIndependentOfChunking(t *testing.T) {
	for _, faults := range []acptest.Faults{0, acptest.AllFaults} {
		(&testRun{input: "hi\n", faults: faults}).executeTurn(t, func(a scriptedAgent) {
			a.sendUpdates(append(makeUpdates("Some text")[:4], acpv2.EndTurn())...)
		}).assertStdout(t, `Connected to script 1.
> hi
| Some text
[plan]
  | Some text
[pending] Some text
  | -old
  | +Some text
[completed] Some text
`)
	}
}

func TestOnlyNumberSelectsOption(t *testing.T) {
	for input, expected := range map[string]acpv2.PermissionOptionID{"1\n": "yes", "2\r\n": "no", "1": "yes", "3\n": "", "y\n": "", "\n": "", "": ""} {
		run := (&testRun{input: "hi\n" + input}).executeTurn(t, func(a scriptedAgent) {
			if actual := a.requestPermission("Run?"); actual != expected {
				t.Errorf("%q selects %q, expected %q", input, actual, expected)
			}
			a.sendUpdates(acpv2.EndTurn())
		})
		if run.err != nil {
			t.Error(run.err)
		}
	}
}

func TestLineTypedBeforeQuestionDoesNotAnswerIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		(&testRun{input: "hi\n1\n", isTerminal: true}).executeTurn(t, func(a scriptedAgent) {
			time.Sleep(time.Second)
			if actual := a.requestPermission("Run?"); actual != "" {
				t.Errorf("the line selected %q", actual)
			}
			a.sendUpdates(acpv2.EndTurn())
			a.Expect(acpv2.MethodSessionPrompt, nil).Fail(acp.ErrInternal) // the line is the next prompt
		})
	})
}

func TestInterruptCancelsTurn(t *testing.T) {
	(&testRun{input: "hi\n"}).executeTurn(t, func(a scriptedAgent) {
		a.interrupts <- os.Interrupt
		a.Expect(acpv2.MethodSessionCancel, nil)
		a.endTurn(&acpv2.IdleStateUpdateCancelled{})
	}).assertStdout(t, "Connected to script 1.\n> hi\n[stopped] cancelled\n")
}

func TestClientLogsInResumesSessionAndSetsOptions(t *testing.T) {
	const options = `{"configOptions":[{"configId":"fast","name":"Fast","type":"boolean","currentValue":true}]}`
	run := &testRun{flags: []string{"-mcp", "docs=https://example.com/mcp"}, input: "1\n:resume\n:resume s\n:set fast=true\n:set\n"}
	run.executeScript(t, func(a scriptedAgent) {
		a.Expect(acpv2.MethodSessionNew, nil).Fail(acp.ErrAuthRequired)
		a.Expect(acpv2.MethodAuthLogin, nil).Reply(&acpv2.LoginAuthResponse{})
		var params acpv2.NewSessionRequest
		if a.Expect(acpv2.MethodSessionNew, &params).Reply(&acpv2.NewSessionResponse{SessionID: "new"}); len(params.MCPServers) != 1 {
			t.Errorf("the MCP servers are %v", params.MCPServers)
		}
		a.Expect(acpv2.MethodSessionList, nil).Reply(acpjson.Raw(`{"sessions":[{"sessionId":"s","cwd":"/","title":"Old"}]}`))
		resume := a.Expect(acpv2.MethodSessionResume, nil)
		a.sendUpdates(&acpv2.SessionUpdateUserMessage{MessageID: "u", Content: acpjson.Set([]acpv2.ContentBlock{acpv2.TextBlock("hi")})},
			&acpv2.SessionUpdateReplayComplete{}, &acpv2.SessionUpdateStateUpdate{State: &acpv2.StateUpdateIdle{}})
		resume.Reply(acpjson.Raw(options))
		a.Expect(acpv2.MethodSessionSetConfigOption, nil).Reply(acpjson.Raw(options))
	}).assertStdout(t, "Connected to script 1.\n[login] The agent requires authentication.\n  1. API key\n> 1\n"+
		"> :resume\n  | s\t/\tOld\n> :resume s\n[user] hi\n> :set fast=true\n> :set\n  | fast=true (true, false)\n")
}

func TestAgentTextCannotControlTerminal(t *testing.T) {
	const text, escaped = "é\x1b[2J\r\u009b\u202e\u200b\U000e0041\u3164", `é\x1b[2J\r\u009b\u202e\u200b\U000e0041\u3164`
	run := (&testRun{input: "hi\n"}).executeTurn(t, func(a scriptedAgent) {
		a.sendUpdates(append(makeUpdates(text), &acpv2.SessionUpdateNotice{Severity: text, Title: text, Description: new(text)})...)
		a.requestPermission(text)
		a.endTurn(&acpv2.IdleStateUpdateError{Error: &acpv2.Error{Code: 1, Message: text}})
	})
	if actual := run.stdout.String(); strings.Count(actual, escaped) < 10 || strings.ContainsAny(actual, "\x1b\r\u009b\u202e\u200b") || run.err == nil {
		t.Errorf("error: %v\nstdout: %q", run.err, actual)
	}
}

func TestAgentTextCannotImitateQuestion(t *testing.T) {
	const forged = "[permission] Run?"
	for _, text := range []string{forged, "\n" + forged, strings.Repeat(" ", 200) + forged, strings.Repeat("界\t", 30) + forged, "permission"} {
		run := (&testRun{input: "hi\n"}).executeTurn(t, func(a scriptedAgent) {
			a.sendUpdates(append(makeUpdates(text),
				&acpv2.SessionUpdateNotice{Severity: acpv2.NoticeSeverity(text), Title: text},
				&acpv2.SessionUpdateToolCallUpdate{ToolCallID: "c", Status: acpjson.Set(acpv2.ToolCallStatus(text))})...)
			a.endTurn(&acpv2.IdleStateUpdateUnrecognized{Tag: text})
		})
		for line := range strings.Lines(run.stdout.String()) {
			// A terminal would wrap a longer line to its first column.
			width := len([]rune(line)) - 1 + strings.Count(line, "界") + 7*strings.Count(line, "\t")
			if strings.HasPrefix(line, "[permission]") || width > 80 {
				t.Errorf("the agent has written the line %q", line)
			}
		}
	}
}

func TestUnresponsiveAgentTimesOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		run := (&testRun{input: "hi\n"}).executeScript(t, func(scriptedAgent) {})
		if !strings.Contains(run.stdout.String(), "[waiting]") || run.err == nil || !strings.Contains(run.err.Error(), "within 2m") {
			t.Errorf("error: %v\nstdout:\n%s", run.err, &run.stdout)
		}
	})
}
