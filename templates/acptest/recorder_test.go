package acptest_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acptest"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/internal/testutil"
)

// The parts of scripts, in the format of testutil.ParseScript.
const (
	initializeV1 = `> 0 initialize {"protocolVersion":1}
		< 0 = {"protocolVersion":1,"agentCapabilities":{"loadSession":true,"sessionCapabilities":{"close":{}}}}
		`
	initializeV2 = `> 0 initialize {"protocolVersion":2,"info":{"name":"c","version":"1"}}
		< 0 = {"protocolVersion":2,"info":{"name":"a","version":"1"},"capabilities":{"session":{}}}
		`
	newSession = `> 1 session/new {"cwd":"/w","mcpServers":[]}
		< 1 = {"sessionId":"s"}
		`
	prompt = `> 2 session/prompt {"sessionId":"s","prompt":[{"type":"text","text":"hi"}]}
		`
	openV1, openV2 = initializeV1 + newSession, initializeV2 + newSession

	options        = `"options":[{"optionId":"y","name":"Yes","kind":"allow_once"}]}` + "\n"
	permissionV1   = `< 7 session/request_permission {"sessionId":"s","toolCall":{"toolCallId":"c"},` + options
	permissionV2   = `< 7 session/request_permission {"sessionId":"s","title":"Go?",` + options
	cancel         = `> - session/cancel {"sessionId":"s"}` + "\n"
	running        = `< update {"sessionUpdate":"state_update","state":"running"}` + "\n"
	idle           = `< update {"sessionUpdate":"state_update","state":"idle","stopReason":"end_turn"}` + "\n"
	idleCancelled  = `< update {"sessionUpdate":"state_update","state":"idle","stopReason":"cancelled"}` + "\n"
	echo           = `< update {"sessionUpdate":"user_message","messageId":"u","content":[{"type":"text","text":"hi"}]}` + "\n"
	promptResponse = `< 2 = {"messageId":"u"}` + "\n"
	replay         = `> 3 session/resume {"sessionId":"s","cwd":"/w","replayFrom":{"type":"start"}}` + "\n"
	replayComplete = `< update {"sessionUpdate":"replay_complete"}` + "\n"
	closeSession   = `> 4 session/close {"sessionId":"s"}
		< 4 = {}
		`
)

func recordScript(script string) *acptest.Recorder {
	r := acptest.NewRecorder(acpv1.Protocol(), acpv2.Protocol())
	for side, line := range testutil.ParseScript(script) {
		r.Observe(acp.Side(side), []byte(line))
	}
	return r
}

func TestRecorderAcceptsValidTraffic(t *testing.T) {
	for name, script := range map[string]string{
		"v1 turn":                       openV1 + prompt + permissionV1 + `< update {"sessionUpdate":"tool_call_update","toolCallId":"c"}` + "\n" + `> 7 = {"outcome":{"outcome":"selected","optionId":"y"}}` + "\n" + `< 2 = {"stopReason":"end_turn"}`,
		"v1 concurrent cancel":          openV1 + prompt + cancel + `< 2 = {"stopReason":"end_turn"}`,
		"v1 load":                       initializeV1 + `> 3 session/load {"sessionId":"s","cwd":"/w","mcpServers":[]}` + "\n" + `< update {"sessionUpdate":"tool_call_update","toolCallId":"c"}` + "\n< 3 = {}",
		"v2 response first":             openV2 + prompt + promptResponse + echo + running + idle + closeSession,
		"v2 response last":              openV2 + prompt + running + echo + idle + idle + promptResponse,
		"v2 echo pending":               openV2 + running + idle + prompt + promptResponse,
		"v2 replay":                     openV2 + closeSession + replay + echo + replayComplete + `< update {"sessionUpdate":"state_update","state":"idle"}` + "\n< 3 = {}",
		"v2 cancel":                     openV2 + running + permissionV2 + cancel + `< - $/cancel_request {"requestId":7}` + "\n" + idleCancelled + "> 7 ! -32800",
		"early update":                  initializeV2 + `> 1 session/new {"cwd":"/w"}` + "\n" + running + `< 1 = {"sessionId":"s"}`,
		"subagent":                      openV2 + `< update {"sessionUpdate":"subagent_update","sessionId":"k"}` + "\n" + `< - session/update {"sessionId":"k","update":{"sessionUpdate":"replay_complete"}}`,
		"extensions":                    initializeV2 + "> 1 _x [1]\n< 1 _y {}\n< 1 = 5\n> 1 ! 1",
		"repeated initialize":           initializeV1 + initializeV2 + newSession + running,
		"drafts":                        openV1 + `< - quota/status_update {}` + "\n" + `> 5 session/fork {"sessionId":"s","cwd":"/w"}` + "\n" + `< 5 = {"sessionId":"k"}` + "\n" + `< - session/update {"sessionId":"k","update":{"sessionUpdate":"token_usage"}}`,
		"downgrade with terminal login": `> 0 initialize {"protocolVersion":2,"info":{"name":"c","version":"1"},"capabilities":{"auth":{"terminal":{}}}}` + "\n" + `< 0 = {"protocolVersion":1,"authMethods":[{"type":"terminal","id":"m","name":"n"}]}`,
		"Windows path":                  initializeV2 + `> 1 session/new {"cwd":"C:\\w"}`,
		"custom block":                  openV2 + `> 2 session/prompt {"sessionId":"s","prompt":[{"type":"_custom"}]}`,
		"newer client":                  strings.Replace(initializeV2, "2", "9", 1) + newSession,
		"v2 client, v1 agent":           `> 0 initialize {"protocolVersion":2,"info":{"name":"c","version":"1"}}` + "\n" + `< 0 = {"protocolVersion":1}` + "\n" + newSession,
	} {
		if actual := recordScript(script).Violations(); len(actual) > 0 {
			t.Errorf("%s: %v", name, actual)
		}
	}
}

func TestRecorderReportsViolations(t *testing.T) {
	formatToolCall := func(kind, status string) string {
		return `< update {"sessionUpdate":"` + kind + `","toolCallId":"c","status":"` + status + `"}` + "\n"
	}
	for _, c := range []struct{ script, expected string }{
		{initializeV2 + "< raw hello", "agent violated a schema rule"},
		{initializeV2 + "> raw []", "client violated a schema rule"},
		{`> 0 initialize {}`, "schema rule: .*protocolVersion"},
		{initializeV2 + "> 1 session/load {}", "no such request or notification as session/load"},
		{initializeV2 + `> - session/list {}`, "no such request or notification"},
		{initializeV2 + `< 1 session/list {}`, "the client has no such request"},
		{initializeV2 + `> 1 session/new {}`, "schema rule: .*cwd"},
		{openV2 + `< update {"sessionUpdate":"tool_call_update","toolCallId":"c","title":5}`, "schema rule: .*title"},
		{openV2 + `> 2 session/prompt {"sessionId":"s","prompt":[]}`, "schema rule: .*prompt"},
		{openV1 + prompt + "< 2 = {}", "agent violated a schema rule: .*stopReason"},

		{openV2 + `> 2 session/delete {"sessionId":"s"}`, "capability rule: the agent did not advertise session.delete"},
		{openV2 + `> 2 session/prompt {"sessionId":"s","prompt":[{"type":"image","data":"","mimeType":"image/png"}]}`, "advertise session.prompt.image"},
		{openV1 + `< 1 fs/read_text_file {"sessionId":"s","path":"/a"}`, "the client did not advertise fs.readTextFile"},
		{openV1 + `< update {"sessionUpdate":"notice","severity":"info","title":"t"}`, "advertise session.notices"},
		{strings.Replace(initializeV2, `"capabilities"`, `"authMethods":[{"type":"terminal","methodId":"m","name":"n"}],"capabilities"`, 1), "advertise auth.terminal"},

		{initializeV2 + `> 1 session/new {"cwd":"w"}`, `value rule: cwd: "w" is not an absolute path`},
		{openV1 + `< update {"sessionUpdate":"tool_call","toolCallId":"c","title":"t","locations":[{"path":"/a","line":0}]}`, `value rule: update.locations.0..line`},
		{openV1 + `< update {"sessionUpdate":"agent_message_chunk","content":{"type":"image","data":"%","mimeType":"image/png"}}`, "value rule: .*base64"},
		{openV1 + strings.Repeat(`< update {"sessionUpdate":"tool_call","toolCallId":"c","title":"t"}`+"\n", 2), "an earlier tool_call"},
		{openV1 + `< update {"sessionUpdate":"tool_call","toolCallId":"c","title":"t","content":[{"type":"terminal","terminalId":"x"}]}`, "no terminal/create"},

		{"> 1 session/list {}", "before initialize"},
		{`> 0 initialize {"protocolVersion":1}` + "\n" + running, "before initialize"},
		{`> 0 initialize {"protocolVersion":1}` + "\n" + `< 0 = {"protocolVersion":7}`, "selected v7"},
		{`> 0 initialize {"protocolVersion":9}` + "\n" + `< 0 = {"protocolVersion":7}` + "\n> 1 session/list {}", "does not support"},
		{`> 0 initialize {"protocolVersion":1}` + "\n" + `< 0 = {"protocolVersion":2,"info":{"name":"a","version":"1"}}`, "selected v2 for a client that requested v1"},
		{openV2 + initializeV2, "initialize comes after"},
		{openV2 + prompt + prompt, "still pending"},
		{openV2 + `< 1 = {"sessionId":"s"}`, "no request with the id 1"},
		{openV2 + prompt + `< "2" = {"messageId":"u"}`, `no request with the id "2"`},
		{openV2 + newSession, "in use"},
		{initializeV2 + running, "not open"},
		{openV2 + closeSession + running, "not open"},
		{openV1 + closeSession + permissionV1, "not open"},
		{openV1 + permissionV1 + `> 7 = {"outcome":{"outcome":"selected","optionId":"z"}}`, "not offered"},
		{openV1 + formatToolCall("tool_call_update", "completed"), "no tool_call has created"},
		{openV1 + prompt + permissionV1 + cancel + `> 7 = {"outcome":{"outcome":"cancelled"}}` + "\n< 2 ! -32603", "must end with the stop reason cancelled"},
		{openV2 + formatToolCall("tool_call_update", "in_progress") + formatToolCall("tool_call_update", "pending"), "reverts from in_progress"},
		{openV2 + prompt + promptResponse + echo + idle, "never reported as running"},
		{openV2 + prompt + promptResponse + running + idle, "no user message echoes"},
		{openV2 + running + permissionV2 + cancel + idleCancelled, "before its permission request is withdrawn"},
		{openV2 + running + closeSession, "closes before"},
		{openV2 + replayComplete, "ends no replay"},
		{initializeV2 + replay + replayComplete + replayComplete, "ends no replay"},
		{initializeV2 + replay + running + "< 3 = {}", "no replay_complete"},
		{initializeV2 + replay + running + replayComplete + "< 3 = {}", "no state_update"},
	} {
		if actual := recordScript(c.script).Violations(); len(actual) != 1 || !regexp.MustCompile(c.expected).MatchString(actual[0].String()) {
			t.Errorf("got %v\nexpected one that matches %q", actual, c.expected)
		}
	}
}
