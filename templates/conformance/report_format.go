package conformance

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

func formatVersion(version int) string { return "v" + strconv.Itoa(version) }

func formatCount(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return strconv.Itoa(count) + " " + noun
}

// escapeText replaces the characters with which a peer's text could control a terminal.
func escapeText(text string) string {
	var escaped strings.Builder
	for _, character := range text {
		if unicode.IsGraphic(character) {
			escaped.WriteRune(character)
		} else {
			escaped.WriteString(strings.Trim(strconv.QuoteRuneToASCII(character), "'"))
		}
	}
	return escaped.String()
}

// String describes the finding in several lines, with control characters escaped.
func (f Finding) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s of %s by the %s: %s", f.Level, f.Rule, f.Side, escapeText(f.Reason))
	if f.Count > 1 {
		fmt.Fprintf(&text, " (and %d more)", f.Count-1)
	}
	messageLabel := "message"
	if f.Line > 0 {
		messageLabel = "line " + strconv.Itoa(f.Line)
	}
	for _, detail := range [][2]string{{"request", f.Request}, {messageLabel, f.Message}, {"source", f.Source}} {
		if detail[1] != "" {
			fmt.Fprintf(&text, "\n  %s: %s", detail[0], escapeText(detail[1]))
		}
	}
	return text.String()
}

// WriteText writes the results that did not pass, and a summary.
func (r *Report) WriteText(w io.Writer) error {
	var text strings.Builder
	fmt.Fprintln(&text, escapeText(r.Subject))
	for _, result := range r.Results {
		switch result.Status {
		case Skipped:
			fmt.Fprintf(&text, "SKIP %s: %s\n", result.Name, escapeText(result.SkipReason))
		case Expected:
			fmt.Fprintf(&text, "XFAIL %s\n", result.Name)
		}
	}
	firstCases := map[ruleKey]string{}
	for _, section := range []struct {
		status Status
		label  string
	}{{Warned, "WARN"}, {Failed, "FAIL"}} {
		for _, result := range r.Results {
			if result.Status == section.status {
				fmt.Fprintf(&text, "%s %s\n  %s\n", section.label, result.Name, strings.ReplaceAll(result.formatFindings(firstCases), "\n", "\n  "))
			}
		}
	}
	for _, note := range r.Notes {
		fmt.Fprintln(&text, "NOTE", escapeText(note))
	}
	for _, entry := range r.StaleBaseline {
		fmt.Fprintf(&text, "STALE the baseline entry %q matches no finding\n", entry)
	}
	var counts []string
	for _, status := range []Status{Passed, Warned, Failed, Skipped, Expected} {
		if count := r.CountResults(status); count > 0 || status == Failed {
			counts = append(counts, fmt.Sprint(count, " ", status))
		}
	}
	fmt.Fprintln(&text, strings.Join(counts, ", "))
	_, err := io.WriteString(w, text.String())
	return err
}

type ruleKey struct {
	rule    string
	version int
}

// formatFindings describes the findings that the baseline does not list. A fault in a
// common message recurs in many cases, so for a rule other than the case's own it only
// refers to the case in firstCases, which it updates.
func (r *Result) formatFindings(firstCases map[ruleKey]string) string {
	var descriptions []string
	for _, finding := range r.Findings {
		key := ruleKey{finding.Rule, finding.Version}
		switch firstCase := cmp.Or(firstCases[key], r.Name); {
		case finding.IsExpected:
		case finding.Rule == r.Rule || firstCase == r.Name:
			firstCases[key], descriptions = firstCase, append(descriptions, finding.String())
		default:
			if reference := fmt.Sprintf("%s of %s, as in %s", finding.Level, finding.Rule, firstCase); !slices.Contains(descriptions, reference) {
				descriptions = append(descriptions, reference)
			}
		}
	}
	return strings.Join(descriptions, "\n")
}

// WriteJSON writes the report as one JSON object.
func (r *Report) WriteJSON(w io.Writer) error {
	return json.MarshalEncode(jsontext.NewEncoder(w, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true)), r)
}

type junitSuite struct {
	XMLName      xml.Name    `xml:"testsuite"`
	Name         string      `xml:"name,attr"`
	TestCount    int         `xml:"tests,attr"`
	FailureCount int         `xml:"failures,attr"`
	SkipCount    int         `xml:"skipped,attr"`
	Cases        []junitCase `xml:"testcase"`
	Output       string      `xml:"system-out,omitempty"`
}

type junitCase struct {
	Name      string       `xml:"name,attr"`
	ClassName string       `xml:"classname,attr"`
	Failure   *junitDetail `xml:"failure"`
	Skipped   *junitDetail `xml:"skipped"`
	Output    string       `xml:"system-out,omitempty"`
}

type junitDetail struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// WriteJUnit writes the report as JUnit XML. A warning passes, with its findings as
// output, an expected failure is skipped, and a stale baseline entry fails.
func (r *Report) WriteJUnit(w io.Writer) error {
	const className = "acpcheck"
	suite := junitSuite{
		Name: r.Subject, Output: strings.Join(r.Notes, "\n"),
		FailureCount: r.CountResults(Failed) + len(r.StaleBaseline), SkipCount: r.CountResults(Skipped) + r.CountResults(Expected),
	}
	for _, result := range r.Results {
		testCase, findings := junitCase{Name: result.Name, ClassName: className}, result.formatFindings(map[ruleKey]string{})
		switch result.Status {
		case Failed:
			summary, _, _ := strings.Cut(findings, "\n")
			testCase.Failure = &junitDetail{summary, findings}
		case Warned:
			testCase.Output = findings
		case Skipped:
			testCase.Skipped = &junitDetail{Message: result.SkipReason}
		case Expected:
			testCase.Skipped = &junitDetail{Message: "the baseline lists its findings"}
		}
		suite.Cases = append(suite.Cases, testCase)
	}
	for _, entry := range r.StaleBaseline {
		suite.Cases = append(suite.Cases, junitCase{Name: "baseline/" + entry, ClassName: className, Failure: &junitDetail{Message: "the baseline entry matches no finding"}})
	}
	suite.TestCount = len(suite.Cases)
	data, err := xml.MarshalIndent(struct {
		XMLName xml.Name `xml:"testsuites"`
		Suite   junitSuite
	}{Suite: suite}, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, data)
	}
	return err
}
