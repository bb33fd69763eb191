package acp_test

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/internal/testutil"
)

var redactionCases = map[string]string{
	`{"mcpServers":[{"env":[{"name":"K","value":"s3"}]}]}`:      `{"mcpServers":[{"env":[{"name":"K","value":"[redacted]"}]}]}`,
	`{"params":{"headers": {"X-Key" : "s3", "n": ["s3"]}}}`:     `{"params":{"headers": {"X-Key" : "[redacted]", "n": ["[redacted]"]}}}`,
	`{"\u0065nv":["K=s3"],"value":"kept"}`:                      `{"\u0065nv":["[redacted]"],"value":"kept"}`,
	`{"_meta":{"api-key":{"apiKey":"s3"},"OPENAI_API_KEY":""}}`: `{"_meta":{"api-key":{"apiKey":"[redacted]"},"OPENAI_API_KEY":"[redacted]"}}`,
	`{"properties":{"headers":{"type":"string"}}}`:              `{"properties":{"headers":{"type":"string"}}}`,
	`{"idempotencyKey":"k","progressToken":"p","text":"env"}`:   `{"idempotencyKey":"k","progressToken":"p","text":"env"}`,
	`sent {"id":1,"env":[{"name":"K","value":"s3"}]}`:           `sent {"id":1,"env":"[redacted]"`,
	`{"headers":{"a":"s3`:                                       `{"headers":"[redacted]"`,
	`starting the agent`:                                        `starting the agent`,
}

func TestRedactSecretsReplacesCredentials(t *testing.T) {
	for input, expected := range redactionCases {
		assertEqual(t, string(acp.RedactSecrets([]byte(input))), expected)
	}
}

func FuzzRedactSecrets(f *testing.F) {
	for input := range redactionCases {
		f.Add([]byte(input))
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		redacted := acp.RedactSecrets(input)
		if json.Valid(input) && (!json.Valid(redacted) || !bytes.Equal(acp.RedactSecrets(redacted), redacted)) {
			t.Errorf("RedactSecrets(%q) returned %q, which is invalid or not a fixed point", input, redacted)
		}
	})
}

type traceRecord struct{ Connection, Side, Direction string }

func parseTrace(t *testing.T, trace string) (records []traceRecord) {
	t.Helper()
	for line := range strings.Lines(trace) {
		var record traceRecord
		testutil.RequireNoError(t, json.Unmarshal([]byte(line), &record))
		records = append(records, record)
	}
	return records
}

func TestTraceFileRedactsUnlessDisabled(t *testing.T) {
	path := filepath.Join(t.TempDir(), "trace.jsonl")
	var trace []byte
	for expectedCount, keepSecrets := range []bool{false, true} {
		input := strings.NewReader(formatRequest(1, "providers/set", `{"headers":{"Authorization":"s3cret"}}`))
		opts := &acp.Options{TraceFile: path, TraceSecrets: keepSecrets}
		testutil.RequireNoError(t, hooks{}.newAgentV1().Serve(t.Context(), acp.NewStream(input, io.Discard), opts))
		var err error
		trace, err = os.ReadFile(path)
		testutil.RequireNoError(t, err)
		assertEqual(t, bytes.Count(trace, []byte("s3cret")), expectedCount)
	}
	records := parseTrace(t, string(trace))
	firstID, secondID := records[0].Connection, records[2].Connection
	assertEqual(t, firstID != secondID, true)
	assertEqual(t, records, []traceRecord{{firstID, "agent", "in"}, {firstID, "agent", "out"}, {secondID, "agent", "in"}, {secondID, "agent", "out"}})
}

func TestTraceInfersSide(t *testing.T) {
	for method, expected := range map[string]string{"initialize": "agent", "proxy/initialize": "proxy", "_other": ""} {
		var trace strings.Builder
		_, err := acp.Trace(acp.NewStream(strings.NewReader(formatRequest(1, method, "{}")), io.Discard), &trace).Read()
		testutil.RequireNoError(t, err)
		assertEqual(t, parseTrace(t, trace.String())[0].Side, expected)
	}
	var trace strings.Builder
	testutil.RequireNoError(t, acp.Trace(acp.NewStream(nil, io.Discard), &trace).Write([]byte(formatRequest(1, "initialize", "{}")+"\n")))
	assertEqual(t, parseTrace(t, trace.String())[0].Side, "client")
}
