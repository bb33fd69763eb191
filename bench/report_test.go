package main

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestWriteReportPrintsMarkdownTables(t *testing.T) {
	tables := []table{
		{title: "Speed", baselineTitle: "Peer", showsSpeedup: true, rows: []row{
			{name: "met", subject: sampleConstant(1234), baseline: sampleConstant(12340), target: 10},
			{name: "failing", subject: func() (float64, error) { return 0, io.ErrClosedPipe }},
			{name: "missed", subject: sampleConstant(2e9), baseline: sampleConstant(3e9), target: 2},
			{name: "unselected", subject: sampleConstant(1)},
		}},
		{title: "Size", baselineTitle: "Input", rows: []row{
			{name: "missed", unit: byteCount, subject: sampleConstant(300e6), baseline: sampleConstant(60e6), target: 4},
			{name: "alone", unit: allocationCount, subject: sampleConstant(4)},
		}},
	}
	var actual strings.Builder
	if err := writeReport(&actual, tables, regexp.MustCompile(`^Size|: [mf]`), 3); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("writeReport returned %v, expected the error of the failing row", err)
	}
	const expected = `### Speed

| Workload | Ours | Peer | Ratio | Target |
| --- | --- | --- | --- | --- |
| met | 1.23 µs | 12.3 µs | 10.0 | ≥ 10 |
| failing | failed | | | |
| missed | 2.00 s | 3.00 s | **1.50** | ≥ 2 |

### Size

| Workload | Ours | Input | Ratio | Target |
| --- | --- | --- | --- | --- |
| missed | 300 MB | 60.0 MB | **5.00** | ≤ 4 |
| alone | 4 | | | |

`
	if actual.String() != expected {
		t.Errorf("actual:\n%s\nexpected:\n%s", &actual, expected)
	}
}

func TestLoadTraceReturnsOneWorkloadPerVersion(t *testing.T) {
	formatRecord := func(connection, message string) string {
		return `{"connection":"` + connection + `","direction":"in","message":{"jsonrpc":"2.0",` + message + "}}\n"
	}
	formatUpdate := func(params string) string { return `"method":"session/update","params":` + params }
	path := filepath.Join(t.TempDir(), "trace.jsonl")
	trace := formatRecord("a", `"id":0,"result":{"protocolVersion":1}`) + formatRecord("b", `"id":0,"result":{"protocolVersion":2}`) +
		formatRecord("a", formatUpdate(smallChunk)) + formatRecord("a", formatUpdate(toolCall)) + formatRecord("a", formatUpdate(`{}`)) +
		`{"direction":"in","text":"not JSON"}` + "\n" + formatRecord("b", formatUpdate(formatChunk(chunkText, `,"messageId":"m"`)))
	if err := os.WriteFile(path, []byte(trace), 0o600); err != nil {
		t.Fatal(err)
	}
	workloads, err := loadTrace(path)
	if err != nil || len(workloads) != 2 || workloads[0].name != "trace.jsonl, 2 v1 updates" || workloads[1].name != "trace.jsonl, 1 v2 updates" {
		t.Errorf("loadTrace returned %v and error %v", workloads, err)
	}
}

func TestCodecRowsRunWithoutError(t *testing.T) {
	*roundDuration = 0
	if err := writeReport(io.Discard, listCodecTables(nil), regexp.MustCompile(`^(De|En)coding: `), 1); err != nil {
		t.Error(err)
	}
}
