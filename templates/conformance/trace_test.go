package conformance_test

import (
	"bytes"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/acpgen/acpgen/generated/conformance"
	"github.com/acpgen/acpgen/internal/testutil"
)

var (
	turnV1 = testutil.BuildTrace(openV1 + prompt + `< 2 = {"stopReason":"end_turn"}`)
	turnV2 = testutil.BuildTrace(openV2 + prompt + accepted + echo + running + idle)

	swapDirections = strings.NewReplacer(`"direction":"in"`, `"direction":"out"`, `"direction":"out"`, `"direction":"in"`).Replace
)

func labelTrace(trace, connection, side string) string {
	return strings.ReplaceAll(trace, `"direction"`, fmt.Sprintf(`"connection":%q,"side":%q,"direction"`, connection, side))
}

// interleaveTraces alternates the lines of two traces, after the first skipCount of first.
func interleaveTraces(first, second string, skipCount int) string {
	firstLines, secondLines := slices.Collect(strings.Lines(first)), slices.Collect(strings.Lines(second))
	merged, firstLines := strings.Join(firstLines[:skipCount], ""), firstLines[skipCount:]
	for index := range max(len(firstLines), len(secondLines)) {
		for _, lines := range [][]string{secondLines, firstLines} {
			if index < len(lines) {
				merged += lines[index]
			}
		}
	}
	return merged
}

func TestSidesAndConnectionsAreInferred(t *testing.T) {
	for name, trace := range map[string]string{
		"sequential":             turnV1 + turnV2,
		"the same session twice": turnV2 + testutil.BuildTrace(initializeV2+`> 1 session/new {"cwd":"/w"}`+"\n"+running+`< 1 = {"sessionId":"s"}`),
		"an agent's trace":       swapDirections(turnV1 + turnV2),
		"a client and an agent":  turnV1 + swapDirections(turnV2),
		"both ends":              interleaveTraces(swapDirections(turnV2), turnV2, 0),
		"overlapping":            interleaveTraces(turnV2, strings.ReplaceAll(turnV1, `"s"`, `"k"`), 4),
		"labelled":               interleaveTraces(labelTrace(turnV1, "a", "client"), labelTrace(swapDirections(turnV2), "b", "agent"), 0),
		"CRLF and BOM":           "\uFEFF" + strings.ReplaceAll(turnV1+turnV2, "\n", "\r\n\r\n"),
	} {
		if report := checkTrace(t, trace); listFindings(report) != nil || !strings.HasSuffix(report.Subject, "in 2 connections") {
			t.Errorf("%s:\n%s", name, formatReport(report))
		}
	}
}

func TestFindingHasLineAndNoCredentials(t *testing.T) {
	trace := turnV1 + testutil.BuildTrace(initializeV1+`> 1 session/new {"cwd":"w","mcpServers":[{"name":"n","command":"/c","args":[],"env":[{"name":"KEY","value":"secret"}]}]}`)
	finding := checkTrace(t, swapDirections(trace)).Results[0].Findings[0]
	if finding.Line != 9 || finding.Side != "client" || !strings.Contains(finding.Message, `"cwd":"w"`) || strings.Contains(finding.Message, "secret") {
		t.Errorf("%+v", finding)
	}
}

func TestUncheckedConnectionsAreNoted(t *testing.T) {
	for expected, trace := range map[string]string{
		"v7 has no bindings": testutil.BuildTrace(`> 0 initialize {"protocolVersion":7}` + "\n" + `< 0 = {"protocolVersion":7}` + "\n> 1 session/begin {}"),
		"proxies":            swapDirections(testutil.BuildTrace(`> 0 proxy/initialize {"protocolVersion":1}` + "\n< 0 proxy/successor {}")),
	} {
		if report := checkTrace(t, trace); listFindings(report) != nil || len(report.Notes) != 1 || !strings.Contains(report.Notes[0], expected) {
			t.Errorf("expected a note with %q, got:\n%s", expected, formatReport(report))
		}
	}
}

func TestTruncatedLastLineIsNoted(t *testing.T) {
	trace := testutil.BuildTrace(openV1 + `< update {"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"é\u00e9🙂"},"_meta":{"a":[true,null,-1.5e3]}}`)
	for length := strings.LastIndex(trace, `{"time"`) + 1; length < len(trace)-1; length++ {
		if report := checkTrace(t, trace[:length]); report.Subject != "4 messages in 1 connection" || !slices.Equal(report.Notes, []string{"line 5 is truncated, and was not read"}) {
			t.Fatalf("after %q:\n%s", trace[length-20:length], formatReport(report))
		}
	}
}

func TestInvalidTracesAreRejected(t *testing.T) {
	for trace, expected := range map[string]string{
		"":                                      "not a trace: the file has no complete record",
		"# Notes\n":                             "not a trace: line 1: expected a JSON object in UTF-8",
		"{\n  \"name\": 1\n}\n":                 "not a trace: line 1: invalid JSON at byte 2: unexpected EOF",
		"\xFF\xFE{\x00":                         "not a trace: line 1: expected a JSON object in UTF-8",
		`{"jsonrpc":"2.0","method":"a"}`:        `not a trace: line 1: expected the member "direction" to be "in" or "out"`,
		turnV1 + `{"direction":"in"}`:           `line 7: expected the member "message" or "text"`,
		turnV1 + `{"side":5}`:                   `line 7: the member "side" has an invalid value`,
		`{"time":"2026-12-01 09:30:00Z"}`:       `not a trace: line 1: expected the member "time" to be an RFC 3339 time, such as "2026-12-01T09:30:00Z"`,
		turnV1 + `{"direction":"in"` + "\n":     "line 7: invalid JSON at byte 18: unexpected EOF",
		turnV1 + `{"direction":"in","side":""}`: `line 7: expected the member "message" or "text"`,
	} {
		if _, err := conformance.CheckTrace(strings.NewReader(trace), nil); err == nil || err.Error() != expected {
			t.Errorf("got %v, expected %s", err, expected)
		}
	}
}

// generatedTrace is a trace of any length, in which each step adds a connection, a session,
// a tool call, an unanswered request and a finding.
type generatedTrace struct {
	bytes.Buffer
	step, stepCount int
}

func (g *generatedTrace) Read(data []byte) (int, error) {
	if g.Len() == 0 && g.step < g.stepCount {
		g.step++
		g.WriteString(labelTrace(testutil.BuildTrace(`> 0 initialize {"protocolVersion":1}`), fmt.Sprint(g.step), "client"))
		g.WriteString(labelTrace(testutil.BuildTrace(fmt.Sprintf(`> "%d" session/prompt {"sessionId":"%[1]d","prompt":[]}
			< update {"sessionUpdate":"tool_call","toolCallId":"%[1]d","title":"t","locations":[{"path":"%[1]d"}]}`, g.step)), "main", "client"))
	}
	return g.Buffer.Read(data)
}

func TestMemoryDoesNotGrowWithTheTrace(t *testing.T) {
	// The first sample is taken once the caches are full, and both at the same phase of eviction.
	const firstStep, lastStep = 10_100, 20_100
	heapSizes := map[int]uint64{}
	trace := &generatedTrace{stepCount: lastStep}
	trace.WriteString(labelTrace(testutil.BuildTrace(openV1), "main", "client"))
	_, err := conformance.CheckTrace(trace, &conformance.TraceOptions{OnMessage: func(conformance.TraceMessage) error {
		if trace.step == firstStep || trace.step == lastStep {
			var stats runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&stats)
			heapSizes[trace.step] = stats.HeapAlloc
		}
		return nil
	}})
	const toleratedGrowth = 200 << 10 // 20 bytes for each step
	if err != nil || heapSizes[lastStep] > heapSizes[firstStep]+toleratedGrowth {
		t.Errorf("the heap sizes by step are %v, with the error %v", heapSizes, err)
	}
}

func FuzzCheckTrace(f *testing.F) {
	f.Add(turnV1 + swapDirections(turnV2))
	f.Add(labelTrace(turnV2, "a", "agent"))
	for _, c := range traceCases {
		f.Add(testutil.BuildTrace(alternatives.ReplaceAllString(c.script, "$2")))
	}
	f.Fuzz(func(t *testing.T, trace string) {
		report, err := conformance.CheckTrace(strings.NewReader(trace), nil)
		if err != nil {
			return
		}
		testutil.RequireNoError(t, report.WriteJSON(io.Discard))
		testutil.RequireNoError(t, report.WriteJUnit(io.Discard))
		if text := formatReport(report); strings.ContainsAny(text, "\x1b\r\x00") {
			t.Errorf("the report has a control character: %q", text)
		}
	})
}

func BenchmarkCheckTrace(b *testing.B) {
	trace := testutil.BuildLongTrace(100_000)
	b.SetBytes(int64(len(trace)))
	for b.Loop() {
		if report, err := conformance.CheckTrace(strings.NewReader(trace), nil); err != nil || report.HasFailures() {
			b.Fatal(report, err)
		}
	}
}
