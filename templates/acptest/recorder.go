package acptest

import (
	"bytes"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/acpgen/acpgen/templates/acp"
	"github.com/acpgen/acpgen/templates/acprules"
	"github.com/acpgen/acpgen/templates/internal/checker"
)

// Check is a class of rules. Package acprules lists the rules of each.
type Check string

// The checks.
const (
	// Schema rules: each message is JSON-RPC, names a method of its receiver,
	// decodes with nothing dropped, and passes Validate.
	Schema = Check(acprules.Schema)
	// Value rules: paths are absolute, line numbers start at 1, binary data is
	// base64, and the items of a list have distinct IDs.
	Value = Check(acprules.Value)
	// Capability rules: no message uses what its receiver did not advertise.
	Capability = Check(acprules.Capability)
	// Lifecycle rules: IDs, initialize, sessions, turns and replays are in order.
	Lifecycle = Check(acprules.Lifecycle)
)

// Record is one line that a side sent.
type Record struct {
	From acp.Side
	// Method is also set for a response, to that of its request.
	Method string
	Line   string
}

// Violation is a message that violates a rule.
type Violation struct {
	Check  Check
	Reason string
	Record
	// Rule is the ID of the rule in package acprules.
	Rule string
}

func (v Violation) String() string {
	return fmt.Sprintf("the %s violated a %s rule: %s (%s)\n%.500s", v.From, v.Check, v.Reason, v.Rule, v.Line)
}

// Recorder stores the messages of one connection and checks them. It does not check
// which error a request gets, since a script returns the errors that its test needs.
// It is safe for concurrent use.
type Recorder struct {
	// isClosed is true if a side has closed its transport. Later writes of the
	// other side are not delivered, so they are not recorded.
	isClosed atomic.Bool

	mu         sync.Mutex
	checker    *checker.Checker
	records    []Record
	violations []Violation
}

// NewRecorder returns a recorder for a connection that uses one of protocols.
func NewRecorder(protocols ...*acp.Protocol) *Recorder {
	r := &Recorder{}
	r.checker = checker.New(protocols, func(finding checker.Finding) { r.violations = appendViolation(r.violations, finding) })
	return r
}

func appendViolation(violations []Violation, finding checker.Finding) []Violation {
	if class := finding.Rule.Class; class == acprules.Response || class == acprules.Recommendation {
		return violations
	}
	return append(violations, Violation{Check(finding.Rule.Class), finding.Reason, Record{finding.From, finding.Method, finding.Line}, finding.Rule.ID})
}

// Records returns the recorded messages, in order.
func (r *Recorder) Records() []Record {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.records)
}

// Violations returns the violations in the recorded messages.
func (r *Recorder) Violations() []Violation {
	r.mu.Lock()
	defer r.mu.Unlock()
	violations := slices.Clone(r.violations)
	for _, finding := range r.checker.ListDeferredFindings() {
		violations = appendViolation(violations, finding)
	}
	return violations
}

// Observe records and checks one line, such as one from a trace.
func (r *Recorder) Observe(from acp.Side, line []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	record := Record{from, r.checker.ObserveLine(from, line, len(r.records)+1).Method, string(bytes.TrimSpace(line))}
	r.records = append(r.records, record)
	if version := r.checker.GetUnknownVersion(); version > 0 && from == acp.SideClient && record.Method != "initialize" {
		reason := fmt.Sprintf("the client continues in v%d, which this connection does not support", version)
		r.violations = append(r.violations, Violation{Lifecycle, reason, record, acprules.VersionNegotiation.ID})
	}
}
