package conformance_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acptest"
	"github.com/acpgen/acpgen/generated/conformance"
	"github.com/acpgen/acpgen/internal/config"
	"github.com/acpgen/acpgen/internal/pipeline"
	"github.com/acpgen/acpgen/internal/testutil"
	"github.com/acpgen/acpgen/model"
)

const allCapabilities = `"capabilities":{"elicitation":{"form":{},"url":{}}},"clientCapabilities":{"terminal":true,
	"fs":{"readTextFile":true,"writeTextFile":true},"elicitation":{"form":{},"url":{}},"plan":{},"subagents":{},
	"session":{"notices":{},"compaction":{},"configOptions":{"boolean":{}}}},`

// clientResponses holds a correct client's response to each request. The default is an empty result.
var clientResponses = map[string]string{
	"session/request_permission": `"result":{"outcome":{"outcome":"selected","optionId":"allow"}}`,
	"elicitation/create":         `"result":{"action":"cancel"}`,
	"fs/read_text_file":          `"result":{"content":""}`,
	"terminal/create":            `"result":{"terminalId":"t"}`,
	"terminal/output":            `"result":{"output":"","truncated":false}`,
	"_acpcheck/unknown":          `"error":{"code":-32601,"message":"no"}`,
}

const noResponse = "none"

// runMockTurn runs one turn as a client with some responses replaced, and returns the mock
// agent's report and the trace.
func runMockTurn(t *testing.T, opts conformance.MockOptions, capabilities string, overrides map[string]string) (report *conformance.Report, trace string) {
	t.Helper()
	directory, _ := json.Marshal(t.TempDir())
	var traceBuffer bytes.Buffer
	synctest.Test(t, func(t *testing.T) {
		client, agent := acp.Pipe()
		client = acp.Trace(client, &traceBuffer)
		sendLine := func(format string, args ...any) {
			testutil.RequireNoError(t, client.Write([]byte(strings.ReplaceAll(fmt.Sprintf(`{"jsonrpc":"2.0",`+format+"}", args...), "\n", "")+"\n")))
		}
		done := make(chan error)
		go func() {
			var err error
			report, err = conformance.ServeMockAgent(t.Context(), agent, &opts)
			done <- err
		}()
		time.AfterFunc(time.Minute, func() { _ = client.Close() })
		sendLine(`"id":"init","method":"initialize","params":{%s"protocolVersion":%d,"info":{"name":"c","version":"1"}}`, capabilities, opts.Version)
		for line, err := client.Read(); err == nil; line, err = client.Read() {
			switch message, _ := acp.ParseMessage(line); {
			case string(message.ID) == `"init"`:
				sendLine(`"id":"new","method":"session/new","params":{"cwd":%s,"mcpServers":[]}`, directory)
			case string(message.ID) == `"new"`:
				sendLine(`"id":"turn","method":"session/prompt","params":{"sessionId":%q,"prompt":[{"type":"text","text":"hi"}]}`, acp.SessionIDOf(message.Result))
			case message.IsRequest() && overrides[message.Method] != noResponse:
				sendLine(`"id":%s,%s`, message.ID, cmp.Or(overrides[message.Method], clientResponses[message.Method], `"result":{}`))
			}
		}
		testutil.RequireNoError(t, <-done)
	})
	return report, traceBuffer.String()
}

func TestMockAgentSendsEveryUpdateAndRequest(t *testing.T) {
	project, err := pipeline.LoadProject(&config.Config{Adapter: new(false)})
	testutil.RequireNoError(t, err)
	for _, protocol := range project.Protocols {
		report, trace := runMockTurn(t, conformance.MockOptions{Version: protocol.Version}, allCapabilities, nil)
		if listFindings(report) != nil || listFindings(checkTrace(t, trace)) != nil {
			t.Errorf("%s%s", formatReport(report), formatReport(checkTrace(t, trace)))
		}
		var expected []string
		for _, method := range protocol.Methods {
			if method.Side == model.Client {
				expected = append(expected, `"method":"`+method.Name+`"`)
			}
		}
		for _, variant := range protocol.FindType("SessionUpdate").Variants {
			if variant.Selection == model.ByTag && variant.Label != "replay_complete" {
				expected = append(expected, `"sessionUpdate":"`+variant.Label+`"`)
			}
		}
		if missing := slices.DeleteFunc(expected, func(text string) bool { return strings.Contains(trace, text) }); len(missing) > 0 {
			t.Errorf("v%d lacks %v", protocol.Version, missing)
		}
	}
}

func TestMockAgentInjectsFaults(t *testing.T) {
	_, originalTrace := runMockTurn(t, conformance.MockOptions{Version: 2}, "", nil)
	report, faultyTrace := runMockTurn(t, conformance.MockOptions{Version: 2, Faults: acptest.AllFaults}, "", nil)
	if listFindings(report) != nil || len(faultyTrace) < 2*len(originalTrace) || !strings.Contains(faultyTrace, "_acptest/unknown") || !strings.Contains(faultyTrace, "end_turn") {
		t.Errorf("the trace has %d bytes, and %d without faults:\n%s", len(faultyTrace), len(originalTrace), formatReport(report))
	}
}

func TestMockAgentReportsViolationsOfTheClient(t *testing.T) {
	for expected, overrides := range map[string]map[string]string{
		"client permission-option-offered failure": {"session/request_permission": `"result":{"outcome":{"outcome":"selected","optionId":"other"}}`},
		"client payload-valid failure":             {"fs/read_text_file": `"result":{}`},
		"client request-accepted failure":          {"terminal/kill": `"error":{"code":-32601,"message":"no"}`},
		"client request-answered failure":          {"fs/write_text_file": noResponse},
		"client reject-unknown-method warning":     {"_acpcheck/unknown": `"result":{}`},
	} {
		if report, _ := runMockTurn(t, conformance.MockOptions{Version: 1}, allCapabilities, overrides); !slices.Equal(listFindings(report), []string{expected}) {
			t.Errorf("expected %s, got:\n%s", expected, formatReport(report))
		}
	}
}
