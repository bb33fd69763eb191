package acp_test

import (
	"context"
	"encoding/json"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/internal/testutil"
)

// validParams has the required members of every v2 request that has requirements.
const validParams = `{"sessionId":"s","cwd":"/","prompt":[{"type":"text","text":"hi"}],"title":"t","configId":"c","type":"id","value":"v","methodId":"key"}`

// serveRequest returns the response of a v2 agent that handles every method, and
// whether the request passed the connection's checks.
func serveRequest(t *testing.T, method, params string, ignoredRequirements ...string) (response string, wasHandled bool) {
	t.Helper()
	agent := hooks{}.newAgentV2()
	agent.AuthMethods = []acpv2.AuthMethod{&acpv2.AuthMethodAgent{MethodID: "key"}, &acpv2.AuthMethodTerminal{MethodID: "tty"}}
	agent.AuthLogin = returnEmptyResult
	agent.SessionOptions = returnEmptyResult
	agent.SessionSetTitle = returnEmptyResult
	agent.SessionSetConfigOption = returnEmptyResult
	recordCall := func(ctx context.Context, inv *acp.Invocation, next acp.Invoker) (any, error) {
		wasHandled = inv.Method == method
		return next(ctx, inv)
	}
	w, _ := serveAgents(t, &acp.Options{
		IgnoreCapabilities: true, IgnoreRequirements: ignoredRequirements, Interceptors: []acp.Interceptor{recordCall},
	}, agent)
	w.sendLines(formatRequest(0, "initialize", version(2).getInitializePayload()), formatRequest(1, method, params))
	w.expectLine(`"id":0,"result"`)
	line, err := w.Read()
	testutil.RequireNoError(t, err)
	return string(line), wasHandled
}

// setMembers appends the members of an object to validParams. The last duplicate applies.
func setMembers(object string) string { return validParams[:len(validParams)-1] + "," + object[1:] }

func TestEveryRequirementIsEnforced(t *testing.T) {
	requirementCount := 0
	for _, m := range acpv2.Methods() {
		for _, requirement := range m.Requirements {
			requirementCount++
			t.Run(m.Name+"/"+requirement.ID, func(t *testing.T) {
				var members map[string]acpjson.Raw
				testutil.RequireNoError(t, json.Unmarshal([]byte(setMembers(requirement.Example)), &members))
				params, err := json.Marshal(members)
				testutil.RequireNoError(t, err)
				_, wasHandled := serveRequest(t, m.Name, validParams)
				assertEqual(t, wasHandled, true)
				response, wasHandled := serveRequest(t, m.Name, string(params))
				assertEqual(t, wasHandled, false)
				assertContains(t, response, `"code":-32602`)
				_, wasHandled = serveRequest(t, m.Name, string(params), requirement.ID)
				assertEqual(t, wasHandled, true)
			})
		}
	}
	if requirementCount < 20 {
		t.Errorf("found %d requirements, expected at least 20", requirementCount)
	}
}

func TestRequirementErrorsNameThePath(t *testing.T) {
	const server = `{"type":"http","name":"a","url":"http://localhost/"}`
	for _, c := range []struct{ method, members, expected string }{
		{"session/new", `{"cwd":""}`, "cwd: expected an absolute path"},
		{"session/new", `{"cwd":"~/src"}`, "cwd: expected an absolute path"},
		{"session/new", `{"mcpServers":[` + server + `,{"type":"stdio","name":"a","command":"/c"}]}`, `mcpServers[1].name: duplicate value \"a\"`},
		{"session/prompt", `{"prompt":[{"type":"_custom"}]}`, `prompt[0]: \"_custom\" is not supported`},
		{"session/prompt", `{"idempotencyKey":"` + strings.Repeat("é", 256) + `"}`, "idempotencyKey: length must be at most 255"},
		{"session/prompt", `{"idempotencyKey":"` + strings.Repeat("é", 255) + `"}`, `"result"`},
		{"auth/login", `{"methodId":"tty"}`, `methodId: \"tty\" was not offered`},
		{"session/list", `{"cwd":"C:\\src"}`, map[bool]string{true: `"result"`, false: "cwd: expected an absolute path"}[runtime.GOOS == "windows"]},
	} {
		response, _ := serveRequest(t, c.method, setMembers(c.members))
		assertContains(t, response, c.expected)
	}
}

func TestValidateReportsRequirements(t *testing.T) {
	err := (&acpv2.NewSessionRequest{Cwd: "src"}).Validate()
	assertEqual(t, *assertErrorAs[*acpjson.Error](t, err), acpjson.Error{Path: "cwd", Reason: "expected an absolute path", Requirement: "absolute-cwd"})
	// A sender knows neither the receiver's operating system nor its custom variants.
	for _, cwd := range []acpv2.AbsolutePath{"/src", `C:\src`, "c:/src", `\\server\share`} {
		testutil.RequireNoError(t, (&acpv2.NewSessionRequest{Cwd: cwd}).Validate())
	}
	for tag, isValid := range map[string]bool{"_custom": true, "video": false} {
		request := acpv2.PromptRequest{Prompt: []acpv2.ContentBlock{&acpv2.ContentBlockUnrecognized{Tag: tag}}}
		assertEqual(t, request.Validate() == nil, isValid)
	}
}

func TestV1AuthenticateNeedsOfferedMethod(t *testing.T) {
	agent := hooks{}.newAgentV1()
	agent.Authenticate = returnEmptyResult
	agent.Initialize = func(context.Context, *acpv1.ClientConn, *acpv1.InitializeRequest) (*acpv1.InitializeResponse, error) {
		return &acpv1.InitializeResponse{AuthMethods: []acpv1.AuthMethod{&acpv1.AuthMethodAgent{ID: "key"}}}, nil
	}
	for id, expected := range map[string]string{"key": `"result":{}`, "other": `"code":-32602`} {
		output := serveLines(t, []acp.Agent{agent}, formatRequest(0, "initialize", `{"protocolVersion":1}`), formatRequest(1, "authenticate", `{"methodId":"`+id+`"}`))
		assertContains(t, output[1], expected)
	}
}

func TestInconsistentAgentFailsAtConstruction(t *testing.T) {
	withoutLoginV1, withoutLoginV2, misspelled, terminalOnly := hooks{}.newAgentV1(), hooks{}.newAgentV2(), hooks{}.newAgentV2(), hooks{}.newAgentV2()
	withoutLoginV1.AuthMethods = []acpv1.AuthMethod{&acpv1.AuthMethodAgent{ID: "key"}}
	withoutLoginV2.AuthMethods = []acpv2.AuthMethod{&acpv2.AuthMethodAgent{MethodID: "key"}}
	misspelled.Capabilities = acpv2.NewAgentCapabilities("session.prompt.imgae")
	terminalOnly.AuthMethods = []acpv2.AuthMethod{&acpv2.AuthMethodTerminal{MethodID: "tty"}}
	for expected, agent := range map[string]acp.Agent{
		"the agent has no handler for authenticate, for which it offers key": withoutLoginV1,
		"the agent has no handler for auth/login, for which it offers key":   withoutLoginV2,
		`the agent advertises the unknown capability "session.prompt.imgae"`: misspelled,
		"<nil>": terminalOnly,
	} {
		assertEqual(t, fmt.Sprint(agent.Serve(t.Context(), acp.NewStream(strings.NewReader(""), new(eventLog)), nil)), expected)
	}
}

func TestInvalidResultBecomesInternalError(t *testing.T) {
	for _, result := range []*acpv1.PromptResponse{nil, {StopReason: "done"}} {
		synctest.Test(t, func(t *testing.T) {
			var log eventLog
			agent := hooks{}.newAgentV1()
			agent.SessionPrompt = func(context.Context, *acpv1.ClientConn, *acpv1.PromptRequest) (*acpv1.PromptResponse, error) {
				return result, nil
			}
			w, _ := serveAgents(t, log.newLoggerOptions(), agent)
			w.sendLines(formatRequest(0, "initialize", `{"protocolVersion":1}`), formatRequest(1, "session/prompt", formatPromptParams("s")))
			w.expectLine(`"id":0`)
			w.expectLine(`"code":-32603`, "stopReason: the schema does not allow")
			assertContains(t, log.String(), "method=session/prompt", "stopReason")
		})
	}
}
