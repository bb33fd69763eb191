package acpclient_test

import (
	"context"
	"os/exec"
	"testing"
	"testing/synctest"

	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acptest"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/templates/acpclient"
)

const (
	allOptions     = `{"optionId":"always","name":"","kind":"allow_always"},{"optionId":"once","name":"","kind":"allow_once"},{"optionId":"no","name":"","kind":"reject_once"}`
	onlyAlways     = `{"optionId":"always","name":"","kind":"allow_always"},{"optionId":"future","name":"","kind":"_allow"}`
	editSubject    = `{"type":"tool_call","toolCall":{"toolCallId":"edit"}}`
	commandSubject = `{"type":"command","command":"ls","cwd":"/"}`
)

func failTerminalLogin(t *testing.T) func(context.Context, *exec.Cmd) error {
	t.Helper()
	return func(_ context.Context, cmd *exec.Cmd) error {
		t.Errorf("unexpected terminal login: %v", cmd)
		return nil
	}
}

func (a *scriptedAgent) requestPermission(sessionID, subject, options string) *acptest.Call {
	return a.Call(acpv2.MethodSessionRequestPermission, acpjson.Raw(`{"sessionId":"`+sessionID+`","title":"?","subject":`+subject+`,"options":[`+options+`]}`))
}

// waitForOutcome returns the selected option, or the tag of another outcome.
func waitForOutcome(call *acptest.Call) string {
	var response acpv2.RequestPermissionResponse
	call.Result(&response)
	if selected, ok := response.Outcome.(*acpv2.RequestPermissionOutcomeSelected); ok {
		return string(selected.OptionID)
	}
	return response.Outcome.WireTag()
}

func TestPermissionPolicySelectsOption(t *testing.T) {
	edit, execute := []acpv2.ToolKind{acpv2.ToolKindEdit}, []acpv2.ToolKind{acpv2.ToolKindExecute}
	makePermissionCallback := func(id acpv2.PermissionOptionID) func(context.Context, *acpclient.PermissionRequest) acpv2.PermissionOptionID {
		return func(context.Context, *acpclient.PermissionRequest) acpv2.PermissionOptionID { return id }
	}
	for name, testCase := range map[string]struct {
		policy                     acpclient.Permissions
		subject, options, expected string
	}{
		"default":                     {acpclient.Permissions{}, editSubject, allOptions, "no"},
		"default without a rejection": {acpclient.Permissions{}, editSubject, onlyAlways, "cancelled"},
		"kind of an earlier update":   {acpclient.Permissions{Allow: edit}, editSubject, allOptions, "once"},
		"other kind":                  {acpclient.Permissions{Allow: edit}, commandSubject, allOptions, "no"},
		"changed kind":                {acpclient.Permissions{Allow: edit}, `{"type":"tool_call","toolCall":{"toolCallId":"edit","kind":"delete"}}`, allOptions, "no"},
		"command":                     {acpclient.Permissions{Allow: execute}, commandSubject, allOptions, "once"},
		"no subject":                  {acpclient.Permissions{Allow: edit}, "null", allOptions, "no"},
		"no option to allow once":     {acpclient.Permissions{Allow: edit}, editSubject, onlyAlways, "cancelled"},
		"deny has priority":           {acpclient.Permissions{Allow: edit, Deny: edit, Ask: makePermissionCallback("once")}, editSubject, allOptions, "no"},
		"callback":                    {acpclient.Permissions{Allow: execute, Ask: makePermissionCallback("always")}, editSubject, allOptions, "always"},
		"option that is not offered":  {acpclient.Permissions{Ask: makePermissionCallback("yes")}, editSubject, allOptions, "cancelled"},
	} {
		t.Run(name, func(t *testing.T) {
			runScripted(t, acpclient.Options{Permissions: testCase.policy}, func(t *testing.T, a *scriptedAgent) {
				a.sendUpdates(&acpv2.SessionUpdateToolCallUpdate{ToolCallID: "edit", Kind: acpjson.Set(acpv2.ToolKindEdit)})
				assertEqual(t, "the outcome", waitForOutcome(a.requestPermission("s", testCase.subject, testCase.options)), testCase.expected)
			})
		})
	}
}

func TestCancelDismissesPermissionRequests(t *testing.T) {
	policy := acpclient.Permissions{
		Allow: []acpv2.ToolKind{acpv2.ToolKindExecute},
		Ask: func(ctx context.Context, _ *acpclient.PermissionRequest) acpv2.PermissionOptionID {
			<-ctx.Done()
			return "once"
		},
	}
	runScripted(t, acpclient.Options{Permissions: policy}, func(t *testing.T, a *scriptedAgent) {
		turn := a.startTurn(t.Context())
		a.sendUpdates(&acpv2.SessionUpdateSubagentUpdate{SessionID: "child"})
		pendingRequest := a.requestPermission("child", editSubject, allOptions)
		synctest.Wait()
		turn.Cancel()
		assertEqual(t, "the pending request's outcome", waitForOutcome(pendingRequest), "cancelled")
		assertEqual(t, "a later request's outcome", waitForOutcome(a.requestPermission("s", commandSubject, allOptions)), "cancelled")
	})
}
