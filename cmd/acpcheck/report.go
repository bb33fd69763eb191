package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"text/tabwriter"

	"github.com/urfave/cli/v2"

	"github.com/acpgen/acpgen/generated/acprules"
	"github.com/acpgen/acpgen/generated/conformance"
	"github.com/acpgen/acpgen/internal/input"
)

func listReportFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "format", Value: "text", Usage: "write the report as `FORMAT`: text, json or junit"},
		&cli.StringFlag{Name: "report", Usage: "write the report to `FILE`, and as text to the terminal", TakesFile: true},
		&cli.StringFlag{Name: "baseline", Usage: "expect the findings that `FILE` lists", TakesFile: true},
		&cli.StringFlag{Name: "write-baseline", Usage: "list every finding in `FILE`", TakesFile: true},
	}
}

var reportFormats = map[string]func(*conformance.Report, io.Writer) error{
	"text": (*conformance.Report).WriteText, "json": (*conformance.Report).WriteJSON, "junit": (*conformance.Report).WriteJUnit,
}

// reporter writes a report as the flags of listReportFlags specify.
type reporter struct {
	writeFormatted           func(*conformance.Report, io.Writer) error
	baseline                 *conformance.Baseline
	reportPath, baselinePath string
}

// newReporter validates the flags, so that an invalid value is reported before any prompt is sent.
func newReporter(c *cli.Context) (*reporter, error) {
	r := &reporter{reportFormats[c.String("format")], &conformance.Baseline{}, c.String("report"), c.String("write-baseline")}
	if r.writeFormatted == nil {
		return nil, newUsageError("--format must be text, json or junit, got %q", c.String("format"))
	}
	for _, name := range []string{"report", "write-baseline"} {
		if err := checkOutputPath(c, name); err != nil {
			return nil, err
		}
	}
	if !c.IsSet("baseline") {
		return r, nil
	}
	file, err := input.ReadFile(c.String("baseline"))
	if err != nil {
		return nil, fmt.Errorf("--baseline: %w", err)
	}
	text, err := file.DecodeText()
	if err != nil {
		return nil, err
	}
	if r.baseline, err = conformance.ParseBaseline(string(text)); err != nil {
		return nil, fmt.Errorf("%s: %w", file.Name, err)
	}
	return r, nil
}

// checkOutputPath verifies that the file that the flag flagName specifies can be created.
func checkOutputPath(c *cli.Context, flagName string) error {
	if !c.IsSet(flagName) {
		return nil
	}
	path := c.String(flagName)
	if info, err := os.Stat(path); path == "" || err == nil && info.IsDir() {
		return newUsageError("--%s must name a file, got %q", flagName, path)
	}
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return fmt.Errorf("--%s: %w", flagName, err)
	}
	return nil
}

// writeReport returns errFindings if the report has failures.
func (r *reporter) writeReport(report *conformance.Report, terminal io.Writer) error {
	report.ApplyBaseline(r.baseline)
	writeToTerminal := r.writeFormatted
	var errs []error
	if r.reportPath != "" {
		var formatted bytes.Buffer
		errs = append(errs, r.writeFormatted(report, &formatted), os.WriteFile(r.reportPath, formatted.Bytes(), 0o666))
		writeToTerminal = (*conformance.Report).WriteText
	}
	if r.baselinePath != "" {
		errs = append(errs, os.WriteFile(r.baselinePath, []byte(report.FormatBaseline()), 0o666))
	}
	if err := errors.Join(append(errs, writeToTerminal(report, terminal))...); err != nil || !report.HasFailures() {
		return err
	}
	return errFindings
}

func newRulesCommand() *cli.Command {
	return &cli.Command{
		Name:  "rules",
		Usage: "list the rules, with their levels in v1 and v2",
		Action: func(c *cli.Context) error {
			table := tabwriter.NewWriter(c.App.Writer, 0, 0, 2, ' ', 0)
			fmt.Fprintln(table, "RULE\tV1\tV2\tREQUIREMENT")
			for _, rule := range acprules.List() {
				fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", rule.ID, cmp.Or(rule.V1, "-"), cmp.Or(rule.V2, "-"), rule.Summary)
			}
			return table.Flush()
		},
	}
}
