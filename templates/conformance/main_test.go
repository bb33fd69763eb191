package conformance_test

import (
	"bytes"
	"context"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/conformance"
	"github.com/acpgen/acpgen/internal/testutil"
)

func TestMain(m *testing.M) {
	testutil.ExitIfOutputIsStale("acp", "acprules", "internal/checker", "acptest", "conformance")
	m.Run()
}

func serveMockAgent(ctx context.Context, t acp.Transport) error {
	_, err := conformance.ServeMockAgent(ctx, t, nil)
	return err
}

// rewrite changes one line. It drops the line by returning the empty string.
type rewrite func(line string) string

func replacePattern(pattern, replacement string) rewrite {
	compiled := regexp.MustCompile(pattern)
	return func(line string) string { return compiled.ReplaceAllString(line, replacement) }
}

func dropLines(pattern string) rewrite { return replacePattern(`^.*(`+pattern+`).*$`, "") }

// fault makes the mock agent faulty, by rewriting its input or its output.
type fault struct{ input, output rewrite }

type faultyTransport struct {
	acp.TransportWrapper
	fault
}

func (t *faultyTransport) Read() ([]byte, error) {
	for {
		line, err := t.Transport.Read()
		if err != nil || t.input == nil {
			return line, err
		}
		if rewritten := t.input(string(line)); rewritten != "" {
			return []byte(rewritten), nil
		}
	}
}

func (t *faultyTransport) Write(lines []byte) error {
	if t.output != nil {
		lines = []byte(t.output(string(bytes.TrimSpace(lines))) + "\n")
	}
	return t.Transport.Write(lines)
}

// checkAgent runs the suite against the mock agent with a fault, on a fake clock.
func checkAgent(t *testing.T, f fault, opts conformance.AgentOptions) (report *conformance.Report) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		var err error
		report, err = conformance.CheckAgent(t.Context(), conformance.NewPipeDialer(func(ctx context.Context, t acp.Transport) error {
			return serveMockAgent(ctx, &faultyTransport{acp.TransportWrapper{Transport: t}, f})
		}), &opts)
		testutil.RequireNoError(t, err)
	})
	return report
}

// listFindings returns each finding as "side rule level".
func listFindings(report *conformance.Report) (findings []string) {
	for _, result := range report.Results {
		for _, f := range result.Findings {
			findings = append(findings, fmt.Sprint(f.Side, " ", f.Rule, " ", f.Level))
		}
	}
	return findings
}

func formatReport(report *conformance.Report) string {
	var text strings.Builder
	_ = report.WriteText(&text)
	return text.String()
}

func checkTrace(t *testing.T, trace string) *conformance.Report {
	t.Helper()
	report, err := conformance.CheckTrace(strings.NewReader(trace), nil)
	testutil.RequireNoError(t, err)
	return report
}
