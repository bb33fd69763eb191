package conformance

import (
	"cmp"
	"slices"

	"github.com/acpgen/acpgen/templates/acp"
	"github.com/acpgen/acpgen/templates/acprules"
	"github.com/acpgen/acpgen/templates/internal/checker"
)

// Report is the outcome of a check.
type Report struct {
	// Subject describes what was checked.
	Subject string   `json:"subject"`
	Results []Result `json:"results"`
	// Notes are diagnostics about the input, such as a truncated last line.
	Notes []string `json:"notes,omitempty"`
	// StaleBaseline holds the baseline entries that match no finding.
	StaleBaseline []string `json:"staleBaseline,omitempty"`

	// unselected holds the cases that [AgentOptions.Cases] excluded.
	unselected []Result
}

// Status is the outcome of one case.
type Status string

// The statuses.
const (
	Passed  Status = "passed"
	Warned  Status = "warned"
	Failed  Status = "failed"
	Skipped Status = "skipped"
	// Expected means that the baseline lists every finding.
	Expected Status = "expected"
)

// Result is one case of the agent suite. For a trace or a client, it is one rule.
type Result struct {
	// Name starts with the version, as in "v2/turn/cancel".
	Name string `json:"name"`
	// Rule is the ID of the rule that the case is for. It can have findings of others.
	Rule   string `json:"rule,omitempty"`
	Status Status `json:"status"`
	// SkipReason states why the case could not be completed.
	SkipReason string    `json:"skipReason,omitempty"`
	Findings   []Finding `json:"findings,omitempty"`
}

// Finding is a violation of a rule.
type Finding struct {
	// Rule is an ID in package acprules, and Source cites its origin.
	Rule   string         `json:"rule"`
	Source string         `json:"source"`
	Level  acprules.Level `json:"level"`
	// Version is the protocol version whose rules apply.
	Version int `json:"version"`
	// Side is the violator.
	Side   acp.Side `json:"side"`
	Reason string   `json:"reason"`
	// Message is the offending message, and Request the one that it answers or fails
	// to answer. Both have their credentials redacted, and are truncated to 2,000 bytes.
	Message string `json:"message,omitempty"`
	Request string `json:"request,omitempty"`
	// Line is the message's line in a trace.
	Line int `json:"line,omitempty"`
	// Count is the number of violations that the finding represents. A result lists at
	// most ten findings for each rule and side, and the last counts the remainder.
	Count int `json:"count"`
	// IsExpected is true if the baseline lists the finding.
	IsExpected bool `json:"expected,omitempty"`
}

func convertFinding(f checker.Finding) Finding {
	return Finding{
		Rule: f.Rule.ID, Source: f.Rule.Cite(f.Version), Level: f.Rule.GetLevel(f.Version), Version: max(f.Version, 1),
		Side: f.From, Reason: checker.TruncateLine(f.Reason), Count: 1,
		Message: checker.TruncateLine(acp.RedactSecrets([]byte(f.Line))), Request: checker.TruncateLine(f.RequestLine),
	}
}

// addFinding keeps the result's size bounded, for any input.
func (r *Result) addFinding(finding Finding) {
	const maxFindingsPerRule = 10
	similarCount := 0
	for index := range r.Findings {
		existing := &r.Findings[index]
		if existing.Rule != finding.Rule || existing.Side != finding.Side {
			continue
		}
		if similarCount++; existing.Reason == finding.Reason || similarCount == maxFindingsPerRule {
			existing.Count++
			return
		}
	}
	r.Findings = append(r.Findings, finding)
	r.updateStatus()
}

func (r *Result) hasFinding(rule *acprules.Rule) bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Rule == rule.ID })
}

func (r *Result) updateStatus() {
	hasLevel := func(level acprules.Level) bool {
		return slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Level == level && !f.IsExpected })
	}
	switch {
	case hasLevel(acprules.Failure):
		r.Status = Failed
	case hasLevel(acprules.Warning):
		r.Status = Warned
	case r.Findings != nil:
		r.Status = Expected
	case r.SkipReason != "":
		r.Status = Skipped
	default:
		r.Status = Passed
	}
}

// addRuleFinding adds a finding to the result that is named after its version and rule.
func (r *Report) addRuleFinding(finding Finding) {
	name := formatVersion(finding.Version) + "/" + finding.Rule
	index, isPresent := slices.BinarySearchFunc(r.Results, name, func(r Result, name string) int { return cmp.Compare(r.Name, name) })
	if !isPresent {
		r.Results = slices.Insert(r.Results, index, Result{Name: name, Rule: finding.Rule})
	}
	r.Results[index].addFinding(finding)
}

func (r *Report) addNote(note string) {
	const maxNoteCount = 20
	if len(r.Notes) < maxNoteCount && !slices.Contains(r.Notes, note) {
		r.Notes = append(r.Notes, note)
	}
}

// CountResults returns the number of results with a status.
func (r *Report) CountResults(status Status) (count int) {
	for _, result := range r.Results {
		if result.Status == status {
			count++
		}
	}
	return count
}

// HasFailures reports whether a result failed or a baseline entry is stale.
func (r *Report) HasFailures() bool { return r.CountResults(Failed) > 0 || len(r.StaleBaseline) > 0 }
