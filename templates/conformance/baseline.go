package conformance

import (
	"fmt"
	"slices"
	"strings"

	"github.com/acpgen/acpgen/templates/acprules"
)

// Baseline is a list of expected findings.
type Baseline struct{ entries []baselineEntry }

// baselineEntry matches the findings of a rule in the results at or below scope.
type baselineEntry struct{ rule, scope string }

func (e baselineEntry) String() string { return strings.TrimSpace(e.rule + " " + e.scope) }

// isInScope reports whether scope is empty, a result's name, or its leading segments.
func isInScope(name, scope string) bool {
	return scope == "" || name == scope || strings.HasPrefix(name, strings.TrimSuffix(scope, "/")+"/")
}

// ParseBaseline reads one entry from each line: the ID of a rule, and optionally the
// name of a result or its leading segments, such as "v1". A "#" starts a comment.
func ParseBaseline(text string) (*Baseline, error) {
	baseline := &Baseline{}
	for index, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n") {
		line, _, _ = strings.Cut(line, "#")
		switch fields := strings.Fields(line); {
		case len(fields) == 0:
		case acprules.Find(fields[0]) == nil:
			return nil, fmt.Errorf("line %d: no rule has the ID %.80q", index+1, fields[0])
		case len(fields) > 2:
			return nil, fmt.Errorf("line %d: expected a rule ID and at most one case name, got %d words", index+1, len(fields))
		default:
			baseline.entries = append(baseline.entries, baselineEntry{fields[0], strings.Join(fields[1:], "")})
		}
	}
	return baseline, nil
}

// ApplyBaseline marks the listed findings as expected, and lists the entries that match
// none as stale. An entry is not stale if a skipped case could have produced its finding.
func (r *Report) ApplyBaseline(baseline *Baseline) {
	for _, entry := range baseline.entries {
		isUntested := func(result Result) bool {
			return result.SkipReason != "" && isInScope(result.Name, entry.scope) && (result.Rule == entry.rule || result.Name == entry.scope)
		}
		isStale := !slices.ContainsFunc(r.Results, isUntested) && !slices.ContainsFunc(r.unselected, isUntested)
		for index := range r.Results {
			result := &r.Results[index]
			if !isInScope(result.Name, entry.scope) {
				continue
			}
			for findingIndex := range result.Findings {
				if finding := &result.Findings[findingIndex]; finding.Rule == entry.rule {
					finding.IsExpected, isStale = true, false
				}
			}
			result.updateStatus()
		}
		if isStale {
			r.StaleBaseline = append(r.StaleBaseline, entry.String())
		}
	}
}

// FormatBaseline returns a baseline that lists every finding of the report.
func (r *Report) FormatBaseline() string {
	var lines []string
	for _, result := range r.Results {
		for _, finding := range result.Findings {
			entry := baselineEntry{finding.Rule, result.Name}
			if finding.Rule != result.Rule {
				// The case during which an unsolicited message arrives varies between runs.
				entry.scope, _, _ = strings.Cut(result.Name, "/")
			}
			lines = append(lines, entry.String()+"\n")
		}
	}
	slices.Sort(lines)
	return strings.Join(slices.Compact(lines), "")
}
