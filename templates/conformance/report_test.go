package conformance_test

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/acpgen/acpgen/generated/conformance"
	"github.com/acpgen/acpgen/internal/testutil"
)

// buildMixedReport returns a report with a warning in v1, a failure in v2, and skipped prompts.
func buildMixedReport(t *testing.T) *conformance.Report {
	t.Helper()
	cases := []string{"v1/jsonrpc/unknown-method", "v2/jsonrpc/unknown-method", "v2/turn/cancel"}
	return checkAgent(t, fault{output: replacePattern(`-32601,"message":"`, "-32603,\"message\":\"<&\u009b\u202e")}, conformance.AgentOptions{NoPrompts: true, Cases: cases})
}

func TestReportIsWrittenAsTextJSONAndJUnit(t *testing.T) {
	report := buildMixedReport(t)
	text := formatReport(report)
	for _, expected := range []string{
		"SKIP v2/turn/cancel: prompts are disabled\n",
		"FAIL v2/jsonrpc/unknown-method\n  failure of reject-unknown-method by the agent: expected error -32601, got error -32603\n    request: {",
		`<&\u009b\u202e`, "2 passed, 1 warned, 1 failed, 1 skipped\n",
	} {
		if !strings.Contains(text, expected) {
			t.Errorf("%q is missing in:\n%s", expected, text)
		}
	}

	var output bytes.Buffer
	var decoded conformance.Report
	testutil.RequireNoError(t, report.WriteJSON(&output))
	if testutil.RequireNoError(t, json.Unmarshal(output.Bytes(), &decoded)); !reflect.DeepEqual(decoded.Results, report.Results) {
		t.Errorf("the JSON loses data:\n%s", &output)
	}

	output.Reset()
	var junit struct {
		Failures []string   `xml:"testsuite>testcase>failure"`
		Skipped  []struct{} `xml:"testsuite>testcase>skipped"`
		Warnings []string   `xml:"testsuite>testcase>system-out"`
	}
	testutil.RequireNoError(t, report.WriteJUnit(&output))
	if testutil.RequireNoError(t, xml.Unmarshal(output.Bytes(), &junit)); len(junit.Failures) != 1 || len(junit.Skipped) != 1 || len(junit.Warnings) != 1 {
		t.Errorf("unexpected JUnit:\n%s", &output)
	}
}

func TestTextShowsARecurringFindingOnce(t *testing.T) {
	report := checkAgent(t, fault{output: replacePattern(`"name":"review"`, `"name":"re view"`)}, conformance.AgentOptions{Cases: []string{"v2/turn/text", "v2/turn/resource-link"}})
	if text := formatReport(report); strings.Count(text, "contains white space") != 1 || !strings.Contains(text, "failure of command-name, as in v2/turn/text") {
		t.Error(text)
	}
}

func TestBaselineMarksExpectedFindings(t *testing.T) {
	for text, expected := range map[string]struct {
		failedCount int
		stale       []string
	}{
		buildMixedReport(t).FormatBaseline():             {0, nil},
		"# known\r\nreject-unknown-method  # all\r\n":    {0, nil},
		"# known\rreject-unknown-method\r":               {0, nil},
		"reject-unknown-method v1":                       {1, nil},
		"reject-unknown-method v2/jsonrpc/unknown":       {1, []string{"reject-unknown-method v2/jsonrpc/unknown"}},
		"reject-unknown-method v2\nline-one-based":       {0, []string{"line-one-based"}},
		"cancel-stop-reason v2\nreject-relative-path v2": {1, nil}, // skipped, and not selected
	} {
		baseline, err := conformance.ParseBaseline(text)
		testutil.RequireNoError(t, err)
		report := buildMixedReport(t)
		report.ApplyBaseline(baseline)
		if report.CountResults(conformance.Failed) != expected.failedCount || !slices.Equal(report.StaleBaseline, expected.stale) ||
			report.HasFailures() != (expected.failedCount > 0 || expected.stale != nil) {
			t.Errorf("with %q:\n%s", text, formatReport(report))
		}
	}
	for text, expected := range map[string]string{"\nframeing": `line 2: no rule has the ID "frameing"`, "framing v1 v2": "line 1: expected a rule ID"} {
		if _, err := conformance.ParseBaseline(text); err == nil || !strings.HasPrefix(err.Error(), expected) {
			t.Errorf("got %v, expected %s", err, expected)
		}
	}
}
