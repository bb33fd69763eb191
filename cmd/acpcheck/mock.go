package main

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acptest"
	"github.com/acpgen/acpgen/generated/conformance"
)

var faultsByName = map[string]acptest.Faults{
	"duplicate": acptest.Duplicate, "reorder": acptest.Reorder, "partial": acptest.Partial, "unknown": acptest.Unknown, "all": acptest.AllFaults,
}

func newMockAgentCommand() *cli.Command {
	return &cli.Command{
		Name:        "mock-agent",
		Usage:       "act as an agent that exercises a client, on standard input and output",
		UsageText:   "acpcheck mock-agent [flags]",
		Description: "Give this command to a client as its agent, and send any prompt. The report goes to standard error.",
		Flags: append([]cli.Flag{
			&cli.IntFlag{Name: "protocol-version", Usage: "support only version `N`", DefaultText: "1 and 2"},
			&cli.StringSliceFlag{Name: "faults", Usage: "transform updates by each `FAULT`: duplicate, reorder, partial, unknown or all"},
		}, listReportFlags()...),
		Action: serveMockAgent,
	}
}

func serveMockAgent(c *cli.Context) error {
	if c.NArg() > 0 {
		return newUsageError("mock-agent takes no arguments, got %q", c.Args().First())
	}
	reporter, err := newReporter(c)
	if err != nil {
		return err
	}
	opts := &conformance.MockOptions{Version: c.Int("protocol-version")}
	for _, name := range c.StringSlice("faults") {
		if opts.Faults |= faultsByName[name]; faultsByName[name] == 0 {
			return newUsageError("--faults must be duplicate, reorder, partial, unknown or all, got %q", name)
		}
	}
	// A client may kill its agent before the report is written.
	if c.String("format") == "text" || c.IsSet("report") {
		opts.OnFinding = func(finding conformance.Finding) { fmt.Fprintln(c.App.ErrWriter, finding) }
	}
	report, err := conformance.ServeMockAgent(c.Context, acp.Stdio(), opts)
	if err != nil {
		return err
	}
	return reporter.writeReport(report, c.App.ErrWriter)
}
