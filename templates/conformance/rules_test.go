package conformance_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/acpgen/acpgen/generated/acprules"
	"github.com/acpgen/acpgen/internal/testutil"
)

// The parts of scripts, in the format of testutil.ParseScript.
const (
	initializeV1 = `> 0 initialize {"protocolVersion":1,"clientCapabilities":{"terminal":true,"fs":{"readTextFile":true}}}
		< 0 = {"protocolVersion":1,"agentCapabilities":{"loadSession":true,"sessionCapabilities":{"close":{}}}}
		`
	initializeV2 = `> 0 initialize {"protocolVersion":2,"info":{"name":"c","version":"1"}}
		< 0 = {"protocolVersion":2,"info":{"name":"a","version":"1"},"capabilities":{"session":{},"auth":{"status":{}}}}
		`
	newSession = `> 1 session/new {"cwd":"/w","mcpServers":[]}
		< 1 = {"sessionId":"s"}
		`
	openV1, openV2 = initializeV1 + newSession, initializeV2 + newSession

	prompt       = `> 2 session/prompt {"sessionId":"s","prompt":[{"type":"text","text":"hi"}]}` + "\n"
	accepted     = `< 2 = {"messageId":"u"}` + "\n"
	echo         = `< update {"sessionUpdate":"user_message","messageId":"u","content":[{"type":"text","text":"hi"}]}` + "\n"
	running      = `< update {"sessionUpdate":"state_update","state":"running"}` + "\n"
	idle         = `< update {"sessionUpdate":"state_update","state":"idle","stopReason":"end_turn"}` + "\n"
	cancel       = `> - session/cancel {"sessionId":"s"}` + "\n"
	options      = `"options":[{"optionId":"y","name":"Yes","kind":"allow_once"}]}` + "\n"
	permissionV1 = `< 7 session/request_permission {"sessionId":"s","toolCall":{"toolCallId":"c"},` + options
	permissionV2 = `< 7 session/request_permission {"sessionId":"s","title":"Go?",` + options
	withdrawal   = `< - $/cancel_request {"requestId":7}` + "\n"
	closeSession = "> 4 session/close {\"sessionId\":\"s\"}\n< 4 = {}\n"
	resume       = `> 3 session/resume {"sessionId":"s","cwd":"/w","replayFrom":{"type":"start"}}` + "\n"
	marker       = `< update {"sessionUpdate":"replay_complete"}` + "\n"
	toolCall     = `< update {"sessionUpdate":"tool_call","toolCallId":"c","title":"t",`
	toolUpdate   = `< update {"sessionUpdate":"tool_call_update","toolCallId":"c",`
	terminal     = "< 8 terminal/create {\"sessionId\":\"s\",\"command\":\"ls\"}\n> 8 = {\"terminalId\":\"t\"}\n"
	selectOption = `< update {"sessionUpdate":"config_option_update","configOptions":[{"configId":"m","name":"M","type":"select",`
	commands     = `< update {"sessionUpdate":"available_commands_update","availableCommands":[{"type":"command","name":"a","description":"d"},`
)

// traceCases holds scripts in which «a¦b» is a for a correct peer, and b for a faulty one.
var traceCases = []struct {
	rule   *acprules.Rule
	side   string
	script string
}{
	{acprules.Framing, "agent", "«¦< raw Listening on stdio\n»" + openV1},
	{acprules.Framing, "agent", openV1 + toolCall + "\"name\":\"«é¦\xff»\"}"},
	{acprules.Envelope, "agent", openV1 + prompt + `< raw {«"jsonrpc":"2.0",¦»"id":2,"result":{"stopReason":"end_turn"}}`},
	{acprules.Envelope, "agent", openV1 + prompt + `< raw {"jsonrpc":"2.0","id":2,"result":{"stopReason":"end_turn"}«¦,"error":null»}`},
	{acprules.Envelope, "agent", openV1 + prompt + `< raw {"jsonrpc":"2.0","id":2,"error":{"code":1«,"message":"m"¦»}}`},
	{acprules.Envelope, "client", openV2 + `> «5¦null» _ping {}`},
	{acprules.MethodDefined, "agent", openV1 + `< - «_¦»vendor/note {}`},
	{acprules.MethodDefined, "agent", openV2 + `< - quota/«status_update¦other» {}`},
	{acprules.PayloadValid, "agent", openV1 + prompt + `< 2 = {"stopReason":"«end_turn¦done»"}`},
	{acprules.PayloadValid, "agent", openV1 + `< update {"sessionUpdate":"«token_usage¦other»"}`},
	{acprules.PathAbsolute, "agent", openV1 + toolCall + `"rawInput":{"path":"a"},"content":[{"type":"diff","path":"«/¦»a","newText":""}]}`},
	{acprules.PathAbsolute, "agent", openV2 + toolUpdate + `"locations":[{"path":"«C:\\a¦file:///a»"}]}`},
	{acprules.PathAbsolute, "agent", openV2 + `< update {"sessionUpdate":"terminal_update","terminalId":"t","command":"ls","cwd":"«/¦»w"}`},
	{acprules.PathAbsolute, "agent", openV1 + `< 8 fs/read_text_file {"sessionId":"s","path":"«/¦~/»a"}`},
	{acprules.PathAbsolute, "client", initializeV1 + `> 1 session/new {"cwd":"/w","mcpServers":[{"name":"n","command":"«/bin/¦»npx","args":[],"env":[]}]}`},
	{acprules.LineOneBased, "agent", openV1 + toolCall + `"locations":[{"path":"/a","line":«1¦0»}]}`},
	{acprules.LineOneBased, "agent", openV2 + toolUpdate + `"locations":[{"path":"/a","line":«1¦0»}]}`},
	{acprules.Base64Valid, "agent", openV1 + `< update {"sessionUpdate":"agent_message_chunk","content":{"type":"resource","resource":{"uri":"file:///a","blob":"«AA==¦A»"}}}`},
	{acprules.Base64Valid, "agent", openV2 + `< update {"sessionUpdate":"terminal_output_chunk","terminalId":"t","data":"«AA==¦ok!»"}`},
	{acprules.ItemIDUnique, "agent", openV1 + strings.Replace(permissionV1, "[", `[{"optionId":"«n¦y»","name":"No","kind":"reject_once"},`, 1)},
	{acprules.ItemIDUnique, "agent", openV2 + selectOption + `"currentValue":"a","options":[{"value":"a","name":"A"},{"value":"«b¦a»","name":"B"}]}]}`},
	{acprules.ItemIDUnique, "agent", openV2 + commands + `{"type":"command","name":"«b¦a»","description":"d"}]}`},
	{acprules.ConfigValueListed, "agent", openV2 + selectOption + `"currentValue":"«a¦b»","options":[{"groupId":"g","name":"G","options":[{"value":"a","name":"A"}]}]}]}`},
	{acprules.CommandName, "agent", openV2 + commands + `{"type":"command","name":"b«¦ »c","description":"d"}]}`},
	{acprules.PatchPaths, "agent", openV2 + toolUpdate + `"content":[{"type":"diff","changes":[{"operation":"modify","path":"/a"}],"patch":{"format":"git_patch","text":"--- «¦a»/a\n+++ /a\n@@ -1 +0,0 @@\n--- removed\n"}}]}`},
	{acprules.CapabilityAdvertised, "agent", openV1 + `< 8 fs/«read¦write»_text_file {"sessionId":"s","path":"/a","content":""}`},
	{acprules.CapabilityAdvertised, "agent", `«` + openV2 + `¦` + openV1 + `»< - auth/status_update {"state":"authenticated"}`},
	{acprules.StopReasonPresent, "agent", openV2 + running + `< update {"sessionUpdate":"state_update","state":"idle"«,"stopReason":"end_turn"¦»}`},
	{acprules.StopReasonPresent, "agent", openV2 + strings.Replace(running, "running", "«unknown¦running»", 1) + `< update {"sessionUpdate":"state_update","state":"idle"}`},

	{acprules.RequestIDUnique, "agent", openV1 + "< 7 _a {}\n< «8¦7» _b {}\n> 7 = {}\n> «8¦7» = {}"},
	{acprules.ResponseMatchesRequest, "agent", openV2 + prompt + `< «2¦"2"» = {"messageId":"u"}`},
	{acprules.ResponseMatchesRequest, "agent", openV2 + "> - _note {}\n«¦< null ! -32601»"},
	{acprules.InitializeFirst, "agent", `> 0 initialize {"protocolVersion":1}` + "\n«< 0 = {\"protocolVersion\":1}\n¦»< - _ready {}"},
	{acprules.InitializeFirst, "client", openV2 + `«¦> 2 initialize {"protocolVersion":2,"info":{"name":"c","version":"1"}}` + "\n< 2 ! -32600»"},
	{acprules.VersionNegotiation, "agent", `> 0 initialize {"protocolVersion":1}` + "\n" + `< 0 = {"protocolVersion":«1¦2»,"info":{"name":"a","version":"1"}}`},
	{acprules.SessionIDUnique, "agent", openV1 + closeSession + strings.Replace(newSession, `"s"`, `"«k¦s»"`, 1)},
	{acprules.SessionKnown, "agent", initializeV2 + "«" + newSession + "¦»" + running},
	{acprules.SessionClosed, "agent", openV2 + "«¦" + closeSession + "»" + echo},
	{acprules.CloseEndsWork, "agent", openV2 + running + "«" + idle + "¦»" + closeSession},
	{acprules.ToolCallKnown, "agent", openV1 + "«" + toolCall + "\"kind\":\"read\"}\n¦»" + toolUpdate + `"status":"completed"}`},
	{acprules.ToolCallKnown, "agent", openV2 + "«" + toolUpdate + "\"kind\":\"read\"}\n¦»" + `< update {"sessionUpdate":"state_update","state":"idle","background":[{"type":"tool_call","toolCallId":"c"}]}`},
	{acprules.ToolCallIDUnique, "agent", openV1 + toolCall + "\"kind\":\"read\"}\n«> 3 session/load {\"sessionId\":\"s\",\"cwd\":\"/w\",\"mcpServers\":[]}\n¦»" + toolCall + `"kind":"read"}`},
	{acprules.ToolCallIDUnique, "agent", openV2 + running + toolUpdate + "\"status\":\"completed\"}\n" + idle + running + toolUpdate + `"status":"«completed¦in_progress»"}`},
	{acprules.ToolCallStatus, "agent", openV2 + toolUpdate + "\"status\":\"in_progress\"}\n" + toolUpdate + `"status":"«failed¦pending»"}`},
	{acprules.TerminalKnown, "agent", openV1 + terminal + toolCall + `"content":[{"type":"terminal","terminalId":"«t¦x»"}]}`},
	{acprules.TerminalKnown, "agent", openV1 + terminal + "< 9 terminal/«kill¦release» {\"sessionId\":\"s\",\"terminalId\":\"t\"}\n" + `< 10 terminal/output {"sessionId":"s","terminalId":"t"}`},
	{acprules.TerminalKnown, "agent", strings.Replace(openV1, `"terminal":true`, `"_meta":{"terminal_output":«true¦false»}`, 1) + toolCall + `"_meta":{"terminal_info":{"terminal_id":"t"}},"content":[{"type":"terminal","terminalId":"t"}]}`},
	{acprules.TerminalKnown, "agent", openV2 + running + toolUpdate + `"content":[{"type":"terminal","terminalId":"t"}]}` + "\n" + `< update {"sessionUpdate":"terminal_update","terminalId":"«t¦x»"}` + "\n" + idle},
	{acprules.PermissionOptionOffered, "client", openV1 + permissionV1 + `> 7 = {"outcome":{"outcome":"selected","optionId":"«y¦z»"}}`},
	{acprules.PermissionCancelled, "client", openV1 + prompt + permissionV1 + cancel + `> 7 = {"outcome":{"outcome":«"cancelled"¦"selected","optionId":"y"»}}`},
	{acprules.PermissionWithdrawn, "agent", openV2 + running + permissionV2 + cancel + "«" + withdrawal + "¦»" + strings.Replace(idle, "end_turn", "cancelled", 1)},
	{acprules.CancelStopReason, "agent", openV1 + prompt + cancel + `< 2 «= {"stopReason":"end_turn"}¦! -32603»`},
	{acprules.CancelStopReason, "agent", openV2 + running + permissionV2 + cancel + withdrawal + strings.Replace(idle, "end_turn", "«cancelled¦end_turn»", 1)},
	{acprules.PromptEchoed, "agent", openV2 + prompt + accepted + running + "«" + echo + "¦»" + idle},
	{acprules.MessageIDUnique, "agent", openV2 + prompt + accepted + echo + prompt + `< 2 = {"messageId":"«v¦u»"}`},
	{acprules.WorkStateReported, "agent", openV2 + prompt + accepted + echo + "«" + running + "¦»" + idle},
	{acprules.ReplayComplete, "agent", initializeV2 + resume + "«" + marker + "¦»" + running + "< 3 = {}"},
	{acprules.ResumeState, "agent", initializeV2 + resume + marker + "«" + running + "¦»< 3 = {}"},

	{acprules.AuthStatusAvailable, "agent", initializeV2 + "> 1 auth/status {}\n" + `< 1 «= {"state":"unauthenticated"}¦! -32000»`},
	{acprules.RequestAccepted, "client", openV1 + `< 8 fs/read_text_file {"sessionId":"s","path":"/a"}` + "\n> 8 ! «-32002¦-32601»"},
	{acprules.RejectUnknownSession, "agent", initializeV2 + prompt + `< raw {"jsonrpc":"2.0","id":2,"error":{"code":-32002,"message":"m"«,"data":{"sessionId":"s"}¦»}}`},
}

var alternatives = regexp.MustCompile(`(?s)«(.*?)¦(.*?)»`)

func TestTraceRulesReportOnlyFaultyPeers(t *testing.T) {
	for _, c := range traceCases {
		t.Run(c.rule.ID, func(t *testing.T) {
			if report := checkTrace(t, testutil.BuildTrace(alternatives.ReplaceAllString(c.script, "$1"))); listFindings(report) != nil {
				t.Errorf("the correct peer has findings:\n%s", formatReport(report))
			}
			report := checkTrace(t, testutil.BuildTrace(alternatives.ReplaceAllString(c.script, "$2")))
			if findings := listFindings(report); len(findings) != 1 || !strings.HasPrefix(findings[0], c.side+" "+c.rule.ID+" ") {
				t.Errorf("expected one finding against the %s, got:\n%s", c.side, formatReport(report))
			}
		})
	}
}

func TestEveryRuleHasAFaultyPeer(t *testing.T) {
	var testedRules []*acprules.Rule
	for _, c := range traceCases {
		testedRules = append(testedRules, c.rule)
	}
	for _, c := range agentCases {
		testedRules = append(testedRules, c.rule)
	}
	for _, rule := range acprules.List() {
		// TestRejectionCasesReportAcceptedRequests covers the rules that start with "reject-".
		if !slices.Contains(testedRules, rule) && !strings.HasPrefix(rule.ID, "reject-") {
			t.Errorf("no test violates %s", rule.ID)
		}
	}
}
