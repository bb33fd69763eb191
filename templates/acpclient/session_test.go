package acpclient_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/templates/acpclient"
)

func formatOptions(model string) string {
	return `"configOptions":[{"configId":"llm","name":"Model","category":"model","type":"select","currentValue":"` + model + `",` +
		`"options":[{"groupId":"g","name":"G","options":[{"value":"a","name":"Small"},{"value":"b","name":"Large"}]}]},` +
		`{"configId":"fast","name":"Fast","type":"boolean","currentValue":false}]`
}

func getModel(session *acpclient.Session) string {
	currentValue, _ := acpclient.DescribeOption(session.GetState().ConfigOptions()[0])
	return currentValue
}

func TestUpdatesAroundNewSessionResultAreApplied(t *testing.T) {
	var tags []string
	onUpdate := func(_ *acpclient.Session, update acpv2.SessionUpdate) { tags = append(tags, update.WireTag()) }
	runScripted(t, acpclient.Options{OnUpdate: onUpdate}, func(t *testing.T, a *scriptedAgent) {
		var session *acpclient.Session
		waitForCall := startCall(func() (err error) {
			session, err = a.client.NewSession(t.Context(), nil)
			return err
		})
		request := a.Expect(acpv2.MethodSessionNew, nil)
		a.Notify(acpv2.MethodSessionUpdate, &acpv2.UpdateSessionNotification{SessionID: "new", Update: acpv2.AgentText("m", "early")})
		request.Reply(acpjson.Raw(`{"sessionId":"new",` + formatOptions("a") + `}`))
		a.Notify(acpv2.MethodSessionUpdate, acpjson.Raw(`{"sessionId":"new","update":{"sessionUpdate":"config_option_update",`+formatOptions("b")+`}}`))
		requireNoError(t, waitForCall())
		synctest.Wait()
		assertEqual(t, "the message", session.GetState().AgentMessage("m").Text(), "early")
		assertEqual(t, "the model", getModel(session), "b")
		assertEqual(t, "the updates", fmt.Sprint(tags), "[agent_message_chunk config_option_update]")
	})
}

func TestReplayReplacesStateUnlessItFails(t *testing.T) {
	runScripted(t, acpclient.Options{}, func(t *testing.T, a *scriptedAgent) {
		a.sendUpdates(acpv2.AgentText("m", "live"))
		resumeSession := func() error {
			_, err := a.client.ResumeSession(t.Context(), &acpv2.ResumeSessionRequest{SessionID: "s", ReplayFrom: &acpv2.ReplayFromStart{}})
			return err
		}
		synctest.Wait()
		waitForCall := startCall(resumeSession)
		a.Expect(acpv2.MethodSessionResume, nil).Fail(errors.New("disk error"))
		assertErrorContains(t, waitForCall(), "disk error")
		assertEqual(t, "the text after a failure", a.session.GetState().AgentMessage("m").Text(), "live")

		waitForCall = startCall(resumeSession)
		request := a.Expect(acpv2.MethodSessionResume, nil)
		a.sendUpdates(acpv2.AgentText("m", "replayed"), &acpv2.SessionUpdateReplayComplete{}, acpv2.EndTurn())
		request.Reply(&acpv2.ResumeSessionResponse{})
		requireNoError(t, waitForCall())
		assertEqual(t, "the text", a.session.GetState().AgentMessage("m").Text(), "replayed")
	})
}

func TestListSessionsFollowsCursors(t *testing.T) {
	for lastCursor, expected := range map[string]string{"null": "a b ", `"next"`: `a b session/list: the agent repeated the cursor "next"`} {
		runScripted(t, acpclient.Options{}, func(t *testing.T, a *scriptedAgent) {
			var actual strings.Builder
			waitForCall := startCall(func() error {
				for info, err := range a.client.ListSessions(t.Context(), nil) {
					if err != nil {
						actual.WriteString(err.Error())
					} else {
						actual.WriteString(string(info.SessionID) + " ")
					}
				}
				return nil
			})
			a.Expect(acpv2.MethodSessionList, nil).Reply(acpjson.Raw(`{"sessions":[{"sessionId":"a","cwd":"/"}],"nextCursor":"next"}`))
			var params acpv2.ListSessionsRequest
			a.Expect(acpv2.MethodSessionList, &params).Reply(acpjson.Raw(`{"sessions":[{"sessionId":"b","cwd":"/"}],"nextCursor":` + lastCursor + `}`))
			requireNoError(t, waitForCall())
			assertEqual(t, "the cursor", *params.Cursor, "next")
			assertEqual(t, "the list", actual.String(), expected)
		})
	}
}

func TestOptionsCanBeSetInsideLoop(t *testing.T) {
	runScripted(t, acpclient.Options{}, func(t *testing.T, a *scriptedAgent) {
		assertErrorContains(t, a.session.SetModel(t.Context(), "b"), `no option of the category "model"`)
		turn := a.startTurn(t.Context())
		a.sendUpdates(parseUpdate(t, `{"sessionUpdate":"config_option_update",`+formatOptions("a")+`}`), acpv2.AgentText("m", "1"), acpv2.ThoughtText("m", "2"))
		waitForCall := startCall(func() (err error) {
			for range turn.StreamText() {
				err = errors.Join(a.session.SetModel(t.Context(), "large"), a.session.SetOption(t.Context(), "fast", "true"))
			}
			return err
		})
		for _, expected := range []string{`"type":"id","value":"b"`, `"type":"boolean","value":true`} {
			var params acpjson.Raw
			a.Expect(acpv2.MethodSessionSetConfigOption, &params).Reply(acpjson.Raw(`{` + formatOptions("b") + `}`))
			if !strings.Contains(string(params), expected) {
				t.Errorf("the params %s lack %s", params, expected)
			}
		}
		a.sendUpdates(acpv2.EndTurn())
		requireNoError(t, waitForCall())
		assertEqual(t, "the model", getModel(a.session), "b")
		assertErrorContains(t, a.session.SetOption(t.Context(), "speed", "1"), `its options are ["llm" "fast"]`)
		assertErrorContains(t, a.session.SetOption(t.Context(), "fast", "maybe"), "expected true or false")
	})
}

func TestLoginRetriesRequestOnce(t *testing.T) {
	var offeredMethods string
	chooseAuthMethod := func(_ context.Context, methods []acpclient.AuthMethod) (acpv2.AuthMethodID, error) {
		offeredMethods += fmt.Sprint(len(methods), methods[0].ID, ";")
		return methods[0].ID, nil
	}
	runScripted(t, acpclient.Options{ChooseAuthMethod: chooseAuthMethod, RunTerminalLogin: failTerminalLogin(t)}, func(t *testing.T, a *scriptedAgent) {
		turn := a.session.SendPrompt(t.Context(), acpv2.TextBlock("hi"))
		a.Expect(acpv2.MethodSessionPrompt, nil).Fail(acp.ErrAuthRequired)
		a.Expect(acpv2.MethodAuthLogin, nil).Reply(&acpv2.LoginAuthResponse{})
		a.acceptPrompt()
		a.sendUpdates(acpv2.EndTurn())
		assertTurn(t, turn, "", acpclient.StopReasonEndTurn)

		waitForCall := startCall(func() error {
			_, err := a.client.NewSession(t.Context(), nil)
			return err
		})
		a.Expect(acpv2.MethodSessionNew, nil).Fail(acp.ErrAuthRequired)
		a.Expect(acpv2.MethodAuthLogin, nil).Reply(&acpv2.LoginAuthResponse{})
		a.Expect(acpv2.MethodSessionNew, nil).Fail(acp.ErrAuthRequired)
		assertEqual(t, "the match with ErrAuthRequired", errors.Is(waitForCall(), acp.ErrAuthRequired), true)
		// A transport has no command to rerun, so its terminal method is never offered.
		assertEqual(t, "the offered methods", offeredMethods, "1key;1key;")
		assertErrorContains(t, a.client.Login(t.Context(), "tui"), `"tui" is not one of ["key"]`)
	})
}

func TestAuthErrorNamesMethodsWithoutCallback(t *testing.T) {
	runScripted(t, acpclient.Options{}, func(t *testing.T, a *scriptedAgent) {
		turn := a.session.SendPrompt(t.Context(), acpv2.TextBlock("hi"))
		a.Expect(acpv2.MethodSessionPrompt, nil).Fail(acp.ErrAuthRequired)
		_, err := turn.Wait()
		assertErrorContains(t, err, `auth methods are ["key"]`)
	})
}

func TestUnresponsiveAgentTimesOut(t *testing.T) {
	runScripted(t, acpclient.Options{}, func(t *testing.T, a *scriptedAgent) {
		_, err := a.client.NewSession(t.Context(), nil)
		assertErrorContains(t, err, "did not respond to session/new within 2m0s")
	})
}
