package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

// table is a group of rows that are compared with the same kind of baseline.
type table struct {
	title string
	// baselineTitle is the header of the baseline's column. It is empty if no row has a baseline.
	baselineTitle string
	// showsSpeedup makes the ratio baseline / subject, and a target a minimum. Otherwise the
	// ratio is subject / baseline, and a target a maximum.
	showsSpeedup bool
	rows         []row
}

// row is one workload.
type row struct {
	name     string
	subject  sampler
	baseline sampler // nil for none
	unit     unit
	target   float64 // a limit on the ratio, or 0 for none
	// roundCount, if set, overrides defaultRoundCount for a workload that is slow, exact or noisy.
	roundCount int
}

type unit int

const (
	nanoseconds unit = iota
	byteCount
	allocationCount
)

const defaultRoundCount = 7

// writeReport measures the selected rows. roundCount, unless 0, overrides that of each row.
// A row that fails does not stop the other rows.
func writeReport(w io.Writer, tables []table, rowFilter *regexp.Regexp, roundCount int) error {
	var errs []error
	hasRows := false
	for _, t := range tables {
		rows := slices.DeleteFunc(slices.Clone(t.rows), func(r row) bool { return !rowFilter.MatchString(t.title + ": " + r.name) })
		if len(rows) == 0 {
			continue
		}
		hasRows = true
		fmt.Fprintf(w, "### %s\n\n", t.title)
		t.writeCells(w, "Workload", "Ours", t.baselineTitle, "Ratio", "Target")
		t.writeCells(w, slices.Repeat([]string{"---"}, maxColumnCount)...)
		for _, r := range rows {
			subject, baseline, err := r.measureMedians(cmp.Or(roundCount, r.roundCount, defaultRoundCount))
			if err != nil {
				errs = append(errs, fmt.Errorf("%s: %s: %w", t.title, r.name, err))
				t.writeCells(w, r.name, "failed")
				continue
			}
			t.writeCells(w, t.formatCells(r, subject, baseline)...)
		}
		fmt.Fprintln(w)
	}
	if !hasRows {
		return fmt.Errorf("no row matches %q", rowFilter)
	}
	return errors.Join(errs...)
}

// measureMedians alternates between the sides, so that load on the machine affects both.
func (r row) measureMedians(roundCount int) (subject, baseline float64, err error) {
	var costs [2][]float64
	for range roundCount {
		for side, measureCost := range []sampler{r.subject, r.baseline} {
			cost := 0.0
			if measureCost != nil {
				runtime.GC()
				if cost, err = measureCost(); err != nil {
					return 0, 0, err
				}
			}
			costs[side] = append(costs[side], cost)
		}
	}
	return findMedian(costs[0]), findMedian(costs[1]), nil
}

func findMedian(values []float64) float64 {
	slices.Sort(values)
	return values[len(values)/2]
}

const maxColumnCount = 5

// writeCells writes one line, with as many cells as the table has columns.
func (t table) writeCells(w io.Writer, cells ...string) {
	columns := make([]string, maxColumnCount)
	if t.baselineTitle == "" {
		columns = columns[:2]
	}
	copy(columns, cells)
	fmt.Fprintln(w, strings.Join(strings.Fields("| "+strings.Join(columns, " | ")+" |"), " "))
}

// formatCells shows the ratio of a missed target in bold.
func (t table) formatCells(r row, subject, baseline float64) []string {
	if r.baseline == nil {
		return []string{r.name, r.unit.formatCost(subject)}
	}
	ratio, relation := subject/baseline, "≤"
	isMissed := ratio > r.target
	if t.showsSpeedup {
		ratio, relation = baseline/subject, "≥"
		isMissed = ratio < r.target
	}
	ratioText, targetText := formatSignificant(ratio), ""
	if r.target != 0 {
		targetText = fmt.Sprintf("%s %g", relation, r.target)
		if isMissed {
			ratioText = "**" + ratioText + "**"
		}
	}
	return []string{r.name, r.unit.formatCost(subject), r.unit.formatCost(baseline), ratioText, targetText}
}

func (u unit) formatCost(cost float64) string {
	if u == allocationCount {
		return fmt.Sprintf("%.0f", cost)
	}
	symbols := []string{"ns", "µs", "ms", "s"}
	if u == byteCount {
		symbols = []string{"B", "kB", "MB", "GB"}
	}
	for ; cost >= 1000 && len(symbols) > 1; symbols = symbols[1:] {
		cost /= 1000
	}
	return formatSignificant(cost) + " " + symbols[0]
}

// formatSignificant shows three digits, or all those before the decimal point.
func formatSignificant(value float64) string {
	decimalCount := 0
	for limit := 100.0; value < limit && decimalCount < 2; limit /= 10 {
		decimalCount++
	}
	return strconv.FormatFloat(value, 'f', decimalCount, 64)
}
