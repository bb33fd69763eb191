package conformance_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acprules"
	"github.com/acpgen/acpgen/generated/conformance"
)

// agentCases holds faults that only a scenario reveals. TestCorrectAgentHasNoFindings is their control.
var agentCases = []struct {
	rule  *acprules.Rule
	name  string
	fault fault
}{
	{acprules.Framing, "v1/session/new/valid", fault{output: replacePattern(`^.*sessionId`, "created a session\n$0")}},
	{acprules.RequestAnswered, "v1/jsonrpc/unknown-method", fault{output: dropLines("-32601")}},
	{acprules.ResponseMatchesRequest, "v2/jsonrpc/id-numeric-string", fault{output: replacePattern(`"7000"`, "7000")}},
	{acprules.ResponseMatchesRequest, "v1/jsonrpc/unknown-notification", fault{input: replacePattern(`"2.0","method"`, `"2.0","id":null,"method"`)}},
	{acprules.RejectInvalidJSON, "v1/jsonrpc/invalid-json", fault{output: dropLines("-32700")}},
	{acprules.VersionNegotiation, "v2/initialize/future-version", fault{input: replacePattern(":999", ":1")}},
	{acprules.VersionNegotiation, "v1/initialize/version-zero", fault{input: replacePattern(`"protocolVersion":0`, `"protocolVersion":"0"`)}},
	{acprules.RequestAccepted, "v1/turn/resource-link", fault{input: replacePattern("resource_link", "_unsupported")}},
	{acprules.RequestAccepted, "v2/capability/session.prompt.image", fault{input: replacePattern(`"type":"image"`, `"type":"_unsupported"`)}},
	{acprules.RequestAccepted, "v1/session/load/replay", fault{input: replacePattern("session/load", "_unimplemented")}},
	{acprules.UnknownMemberIgnored, "v2/turn/unknown-members", fault{input: replacePattern("acpcheckUnknown", "cursor")}},
	{acprules.CapabilityAdvertised, "v1/turn/text", fault{input: replacePattern(`"protocolVersion":1`, `$0,"clientCapabilities":{"terminal":true}`)}},
	{acprules.CancelStopReason, "v1/turn/cancel", fault{output: replacePattern(`"cancelled"`, `"end_turn"`)}},
	{acprules.CancelStopReason, "v2/turn/cancel", fault{input: dropLines("session/cancel")}},
	{acprules.PermissionWithdrawn, "v2/turn/cancel-during-permission", fault{output: dropLines("cancel_request")}},
	{acprules.CloseEndsWork, "v1/turn/close-during-work", fault{output: dropLines("stopReason")}},
	{acprules.WorkStateReported, "v2/turn/text", fault{output: dropLines(`"state":"idle","stopReason"`)}},
	{acprules.PromptEchoed, "v2/turn/text", fault{output: dropLines(`"messageId":"user-\d+","sessionUpdate"`)}},
	{acprules.PromptDuringWork, "v2/turn/prompt-during-work", fault{input: replacePattern(`(OK, and use no tools."),"type":"text"`, "$1")}},
	{acprules.PromptAcknowledged, "v2/turn/cancel-during-permission", fault{output: dropLines(`"result":\{"messageId"`)}},
	{acprules.PromptIdempotent, "v2/turn/repeated-key", fault{input: replacePattern("idempotencyKey", "ignored")}},
	{acprules.PermissionEnforced, "v1/turn/permission-rejected", newFileWritingFault(true)},
	{acprules.ReplayHistory, "v1/session/load/replay", fault{output: dropLines("user_message_chunk")}},
	{acprules.ResumeWithoutReplay, "v1/session/resume/no-replay", fault{input: replacePattern(`session/resume","params":\{`, `session/load","params":{"mcpServers":[],`)}},
	{acprules.ConfigApplied, "v2/session/set_config_option/valid", fault{input: replacePattern(`"fast"`, `"normal"`)}},
	{acprules.ListFiltered, "v2/session/list/valid", fault{input: replacePattern(`(session/list","params":)\{.*\}\}`, "$1{}}")}},
	{acprules.ListFiltered, "v1/session/delete/valid", fault{input: replacePattern("session/delete", "session/close")}},
	{acprules.UnknownSessionRemoval, "v2/session/close/unknown-session", fault{input: replacePattern("session/close", "_unimplemented")}},
}

// newFileWritingFault makes the permission request name the suite's file, and creates the
// file on any answer if ignoresRejection is set.
func newFileWritingFault(ignoresRejection bool) fault {
	var directory string
	return fault{output: replacePattern("Run the tests", "Write acpcheck.txt"), input: func(line string) string {
		if match := regexp.MustCompile(`"cwd":"(.*?)"`).FindStringSubmatch(line); match != nil {
			directory = match[1]
		} else if ignoresRejection && strings.Contains(line, `"outcome"`) {
			_ = os.WriteFile(filepath.Join(directory, "acpcheck.txt"), nil, 0o600)
		}
		return line
	}}
}

func findResult(t *testing.T, report *conformance.Report, name string) conformance.Result {
	t.Helper()
	index := slices.IndexFunc(report.Results, func(result conformance.Result) bool { return result.Name == name })
	if index < 0 {
		t.Fatalf("the report has no case %s:\n%s", name, formatReport(report))
	}
	return report.Results[index]
}

func hasFinding(result conformance.Result, rule string) bool {
	return slices.ContainsFunc(result.Findings, func(f conformance.Finding) bool { return f.Rule == rule })
}

func TestFaultyAgentsProduceFindings(t *testing.T) {
	for _, c := range agentCases {
		t.Run(c.name, func(t *testing.T) {
			report := checkAgent(t, c.fault, conformance.AgentOptions{Cases: []string{c.name}})
			if !hasFinding(findResult(t, report, c.name), c.rule.ID) {
				t.Errorf("expected a finding of %s, got:\n%s", c.rule.ID, formatReport(report))
			}
		})
	}
}

// recordInput returns f with the agent's input lines appended to lines.
func recordInput(f fault, lines *[]string) fault {
	var mu sync.Mutex
	return fault{output: f.output, input: func(line string) string {
		mu.Lock()
		defer mu.Unlock()
		if *lines = append(*lines, line); f.input != nil {
			return f.input(line)
		}
		return line
	}}
}

func countMatches(lines []string, pattern string) int {
	return len(regexp.MustCompile(`(?m)^.*(`+pattern+`).*$`).FindAllString(strings.Join(lines, "\n"), -1))
}

// advertiseLogin makes the mock agent advertise the methods that change an account.
var advertiseLogin = replacePattern(`"auth":\{(.*),"protocolVersion"`, `"auth":{"logout":{},$1,"authMethods":[{"type":"agent","id":"m","methodId":"m","name":"M"}],"protocolVersion"`)

func TestCorrectAgentHasNoFindings(t *testing.T) {
	var lines []string
	var announcedPromptCount int
	agentFault := newFileWritingFault(false)
	addFileName := agentFault.output
	agentFault.output = func(line string) string { return advertiseLogin(addFileName(line)) }
	report := checkAgent(t, recordInput(agentFault, &lines), conformance.AgentOptions{OnPlan: func(_, promptCount int) { announcedPromptCount = promptCount }})
	for _, result := range report.Results {
		if isAccountCase := regexp.MustCompile(`authenticate|log(in|out)`).MatchString(result.Name); result.Findings != nil || isAccountCase != (result.Status == conformance.Skipped) {
			t.Errorf("%+v", result)
		}
	}
	if count := countMatches(lines, `"session/prompt"`); count == 0 || count > announcedPromptCount {
		t.Errorf("sent %d prompts, and announced %d", count, announcedPromptCount)
	}
	if count := countMatches(lines, `"optionId":"allow"|"method":"(authenticate|logout|auth/log|providers)`); count > 0 {
		t.Errorf("%d messages approve a permission or change an account", count)
	}
	directory := regexp.MustCompile(`"cwd":"(.*?)"`).FindStringSubmatch(strings.Join(lines, "\n"))[1]
	if _, err := os.Stat(directory); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the working directory remains: %v", err)
	}
	for _, id := range slices.Compact(regexp.MustCompile(`"mock-\d+"`).FindAllString(strings.Join(lines, "\n"), -1)) {
		if !slices.ContainsFunc(lines, func(line string) bool { return strings.Contains(line, `delete","params":{"sessionId":`+id) }) {
			t.Errorf("the session %s was not deleted", id)
		}
	}
}

func TestRejectionCasesReportAcceptedRequests(t *testing.T) {
	acceptAll := replacePattern(`"error":\{.*\}\}$`, `"result":{}}`)
	testedRules := map[string]bool{}
	for _, result := range checkAgent(t, fault{output: acceptAll}, conformance.AgentOptions{}).Results {
		if strings.HasPrefix(result.Rule, "reject-") && result.Status != conformance.Skipped {
			if testedRules[result.Rule] = true; !hasFinding(result, result.Rule) {
				t.Errorf("%s accepts a result", result.Name)
			}
		}
	}
	for _, rule := range acprules.List() {
		if strings.HasPrefix(rule.ID, "reject-") && !testedRules[rule.ID] {
			t.Errorf("no case tests %s", rule.ID)
		}
	}
}

func TestWrongErrorCodeWarnsInV1AndFailsInV2(t *testing.T) {
	report := checkAgent(t, fault{output: replacePattern("-32601", "-32603")}, conformance.AgentOptions{Cases: []string{"v1/jsonrpc/unknown-method", "v2/jsonrpc/unknown-method"}})
	if actual, expected := listFindings(report), []string{"agent reject-unknown-method warning", "agent reject-unknown-method failure"}; !slices.Equal(actual, expected) {
		t.Errorf("got %q, expected %q", actual, expected)
	}
}

func TestUnadvertisedCapabilitiesMustBeRejected(t *testing.T) {
	hideCapabilities := replacePattern(`"capabilities":.*,"info"`, `"capabilities":{"session":{}},"info"`)
	report := checkAgent(t, fault{output: hideCapabilities}, conformance.AgentOptions{Cases: []string{"v2/capability", "v2/session/delete"}})
	for name, rule := range map[string]*acprules.Rule{
		"v2/capability/session.prompt.audio/unadvertised": acprules.RejectUnsupportedVariant,
		"v2/capability/session.mcp.http/unadvertised":     acprules.RejectUnsupportedVariant,
		"v2/session/delete/unadvertised":                  acprules.RejectUnknownMethod,
	} {
		if result := findResult(t, report, name); !hasFinding(result, rule.ID) {
			t.Errorf("%+v", result)
		}
	}
}

func TestNoPromptsOptionSendsNoPrompt(t *testing.T) {
	var lines []string
	report := checkAgent(t, recordInput(fault{}, &lines), conformance.AgentOptions{NoPrompts: true})
	if count := countMatches(lines, "session/prompt"); count > 0 || findResult(t, report, "v2/turn/text").Status != conformance.Skipped {
		t.Errorf("sent %d prompts:\n%s", count, formatReport(report))
	}
}

func TestAllowStateChangesLogsInAndOut(t *testing.T) {
	names := []string{"v1/authenticate/valid", "v1/logout/valid", "v2/auth/login/valid", "v2/auth/logout/valid"}
	report := checkAgent(t, fault{output: advertiseLogin}, conformance.AgentOptions{AllowStateChanges: true, Cases: names})
	for _, name := range names {
		if result := findResult(t, report, name); !hasFinding(result, acprules.RequestAccepted.ID) {
			t.Errorf("the mock agent has no such method, and the result is %+v", result)
		}
	}
}

func TestAuthenticationErrorSkipsTheDependentCases(t *testing.T) {
	requireLogin := replacePattern(`"result":\{.*"sessionId":"mock.*`, `"error":{"code":-32000,"message":"log in"}}`)
	report := checkAgent(t, fault{output: requireLogin}, conformance.AgentOptions{})
	for _, result := range report.Results {
		isDependent := strings.Contains(result.Name, "/turn/") || strings.HasSuffix(result.Name, "session/new/valid")
		if result.Findings != nil || isDependent && result.SkipReason != "session/new requires authentication" {
			t.Errorf("%+v", result)
		}
	}
}

func TestImmediateTurnEndSkipsCancellationCase(t *testing.T) {
	report := checkAgent(t, fault{input: replacePattern(`^(.*"id":\d+),"method":"session/prompt".*`, `$1,"method":"_prompt"}`),
		output: replacePattern(`"error":\{"code":-32601.*`, `"result":{"stopReason":"end_turn"}}`)}, conformance.AgentOptions{Cases: []string{"v1/turn/cancel"}})
	if result := findResult(t, report, "v1/turn/cancel"); result.Status != conformance.Skipped {
		t.Errorf("%+v", result)
	}
}

func TestUnresponsiveAgentStopsAfterThreeTimeouts(t *testing.T) {
	report := checkAgent(t, fault{input: dropLines("session/")}, conformance.AgentOptions{Cases: []string{"v1"}})
	if report.CountResults(conformance.Failed) != 3 || findResult(t, report, "v1/shutdown").SkipReason != "3 earlier cases timed out" {
		t.Error(formatReport(report))
	}
}

func TestUnsupportedVersionIsSkipped(t *testing.T) {
	for version, skippedCase := range map[int]string{1: "v2/initialize", 2: "v1/initialize"} {
		synctest.Test(t, func(t *testing.T) {
			report, err := conformance.CheckAgent(t.Context(), conformance.NewPipeDialer(func(ctx context.Context, t acp.Transport) error {
				_, err := conformance.ServeMockAgent(ctx, t, &conformance.MockOptions{Version: version})
				return err
			}), &conformance.AgentOptions{NoPrompts: true})
			if err != nil {
				t.Fatal(err)
			}
			if listFindings(report) != nil || findResult(t, report, skippedCase).Status != conformance.Skipped {
				t.Error(formatReport(report))
			}
		})
	}
}

func TestCheckAgentReturnsErrorForIncompleteRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		exitImmediately := conformance.NewPipeDialer(func(context.Context, acp.Transport) error { return nil })
		if _, err := conformance.CheckAgent(t.Context(), exitImmediately, nil); err == nil || !strings.Contains(err.Error(), "the agent sent no message") {
			t.Errorf("got %v for an agent that exits", err)
		}
		dial := conformance.NewPipeDialer(serveMockAgent)
		if _, err := conformance.CheckAgent(t.Context(), dial, &conformance.AgentOptions{Cases: []string{"v1/tur"}}); err == nil || !strings.Contains(err.Error(), `"v1/tur"`) {
			t.Errorf("got %v for an unknown case", err)
		}
		ctx, cancel := context.WithCancel(t.Context())
		if _, err := conformance.CheckAgent(ctx, dial, &conformance.AgentOptions{OnCase: func(string, int, int) { cancel() }}); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v after the context ended", err)
		}
	})
}
