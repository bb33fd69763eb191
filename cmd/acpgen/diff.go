package main

import (
	"maps"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/acpgen/acpgen/internal/source"
	"github.com/acpgen/acpgen/internal/upgrade"
	"github.com/acpgen/acpgen/schemas"
)

func newDiffCommand() *cli.Command {
	return &cli.Command{
		Name:      "diff",
		Usage:     "report what changed between two schemas",
		ArgsUsage: "OLD NEW",
		Description: `Classifies each change: breaking the wire, breaking Go callers, a changed requirement,
additive, or documentation only. Exits with status 1 if a change is breaking.

` + sourcesHelp + `

Examples:
  acpgen diff old/schema.json new/schema.json
  acpgen diff builtin latest
  acpgen diff --unstable --format markdown npm:2.4.0 npm:2.14.0`,
		Flags: append(newSourceFlags(),
			&cli.BoolFlag{Name: "unstable", Usage: "compare the unstable forms, where a source has both", DisableDefaultText: true}),
		Action: diffSchemas,
	}
}

func diffSchemas(c *cli.Context) error {
	if c.NArg() != 2 {
		return newHintedError("expected two arguments, OLD and NEW", "", c.Command.HelpName)
	}
	operands, err := fetchOperands(c)
	if err != nil {
		return err
	}
	var r report
	if r.comparisons, err = upgrade.CompareSources(operands[0], operands[1], c.Int("protocol"), c.Bool("unstable")); err != nil {
		return err
	}
	if r.printReport(c); r.isBreaking() {
		return errFindings
	}
	return nil
}

// fetchOperands fetches "latest" last, and only in the versions that the other source has.
func fetchOperands(c *cli.Context) (operands [2]source.Revisions, err error) {
	fetcher := newFetcher(c, schemas.Versions)
	defer fetcher.Progress("")
	order := []int{0, 1}
	if c.Args().First() == source.Latest {
		slices.Reverse(order)
	}
	for _, i := range order {
		if operands[i], err = fetcher.FetchRevisions(c.Context, c.Args().Get(i)); err != nil {
			return operands, err
		}
		if versions := slices.Sorted(maps.Keys(operands[i])); !c.IsSet("protocol") {
			versions[0] = max(versions[0], schemas.Versions[0])
			fetcher.Versions = versions
		}
	}
	return operands, nil
}
