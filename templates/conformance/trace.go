package conformance

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/acpgen/acpgen/templates/acp"
	"github.com/acpgen/acpgen/templates/internal/checker"
)

// TraceMessage is one record of a trace, with what the checker has derived.
type TraceMessage struct {
	// Line and Connection count from 1.
	Line, Connection int
	Time             time.Time
	From             acp.Side
	// Method and SessionID are also set for a response. RequestLine is the line of a
	// response's request, or 0.
	Method, SessionID string
	RequestLine       int
	// Data is the message, or a line that was not JSON.
	Data []byte
}

// TraceOptions configure [CheckTrace]. A nil *TraceOptions means the defaults.
type TraceOptions struct {
	// OnMessage is called for each message. Its error ends the check.
	OnMessage func(TraceMessage) error
	// OnFinding is called for each finding, also those that the report only counts.
	OnFinding func(Finding)
}

// CheckTrace applies the rules to both sides of each connection in a trace. It infers
// the sides and the connections if the trace does not record them. Its memory use does
// not depend on the length of the trace.
//
// The error is for input that is not a trace, and names the line.
func CheckTrace(trace io.Reader, opts *TraceOptions) (*Report, error) {
	opts = cmp.Or(opts, &TraceOptions{})
	report, scanner := &Report{}, newTraceScanner(trace)
	addFinding := func(f checker.Finding) {
		finding := convertFinding(f)
		if finding.Line = f.Position; opts.OnFinding != nil {
			opts.OnFinding(finding)
		}
		report.addRuleFinding(finding)
	}
	finishConnection := func(c *traceConnection) {
		for _, finding := range c.checker.ListDeferredFindings() {
			addFinding(finding)
		}
		if version := c.checker.GetUnknownVersion(); version > 0 {
			report.addNote(fmt.Sprintf("v%d has no bindings, so only its JSON-RPC was checked", version))
		}
	}
	scanner.onEvict = finishConnection
	err := scanner.scanRecords(func(c *traceConnection, record *traceRecord) error {
		if c.checker == nil {
			c.checker = checker.New(listProtocols(scanner.schemas), selectFindingHandler(c, report, addFinding))
		}
		checkerRecord := c.checker.ObserveLine(c.getSender(record), record.Message, record.lineNumber)
		if opts.OnMessage == nil {
			return nil
		}
		return opts.OnMessage(TraceMessage{record.lineNumber, c.number, record.Time, checkerRecord.From, checkerRecord.Method, checkerRecord.SessionID, checkerRecord.RequestPosition, record.Message})
	})
	if err != nil {
		return nil, err
	}
	for _, c := range slices.Backward(scanner.active) {
		finishConnection(c)
	}
	if scanner.truncatedLine > 0 {
		report.addNote(fmt.Sprintf("line %d is truncated, and was not read", scanner.truncatedLine))
	}
	report.Subject = formatCount(scanner.recordCount, "message") + " in " + formatCount(scanner.connectionCount, "connection")
	if report.Results == nil {
		report.Results = []Result{{Name: "trace", Status: Passed}}
	}
	return report, nil
}

// selectFindingHandler returns addFinding, unless the rules cannot be applied to c.
func selectFindingHandler(c *traceConnection, report *Report, addFinding func(checker.Finding)) func(checker.Finding) {
	switch {
	case c.side == acp.SideProxy:
		report.addNote("the connections of proxies were not checked")
	case c.isPartial:
		report.addNote("connections that were idle during 256 others were checked only up to then")
	default:
		return addFinding
	}
	return func(checker.Finding) {}
}
