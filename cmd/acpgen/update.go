package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/acpgen/acpgen/internal/config"
	"github.com/acpgen/acpgen/internal/pipeline"
	"github.com/acpgen/acpgen/internal/source"
	"github.com/acpgen/acpgen/internal/text"
	"github.com/acpgen/acpgen/internal/upgrade"
)

func newUpdateCommand() *cli.Command {
	isSchemaFlag := func(flag cli.Flag) bool { return flag.Names()[0] == "v1" || flag.Names()[0] == "v2" }
	return &cli.Command{
		Name:      "update",
		Usage:     "move the project to another schema release",
		ArgsUsage: "[SOURCE]",
		Description: `Pins the schemas in the project, reports the changes, regenerates, and type-checks
your code. Exits with status 1 if your code has errors or cannot be type-checked.
On a failure no file changes. The default source is latest.

` + sourcesHelp + `

Examples:
  acpgen update --fix
  acpgen update 2.0.0-alpha.3
  acpgen update --fix --dry-run npm:latest
  acpgen update ../agent-client-protocol`,
		Flags: slices.Concat(slices.DeleteFunc(newGenerateFlags(), isSchemaFlag), newSourceFlags(), []cli.Flag{
			&cli.BoolFlag{Name: "fix", Usage: "rewrite your code for renames, and for moves between value, pointer and Patch", DisableDefaultText: true},
			&cli.BoolFlag{Name: "dry-run", Usage: "report the changes and write nothing; with --fix, also print the patch", DisableDefaultText: true},
			&cli.BoolFlag{Name: "allow-package-loss", Usage: "update even if a package can no longer be generated", DisableDefaultText: true},
		}),
		Action: updateProject,
	}
}

func updateProject(c *cli.Context) error {
	if c.NArg() > 1 || c.NArg() == 1 && c.Args().First() == "" {
		return newHintedError("expected at most one SOURCE argument", "", c.Command.HelpName)
	}
	upgradePlan, err := planUpgrade(c)
	if err != nil {
		return err
	}
	p, err := planProject(c, upgradePlan.Project)
	if err != nil {
		return err
	}
	for _, note := range upgradePlan.Notes {
		printLine(c.App.ErrWriter, "note: %s", note)
	}
	isDryRun := c.Bool("dry-run")
	r := report{comparisons: upgradePlan.Comparisons, lostPackages: p.project.ListLostPackages(p.changes), disabledFeatures: p.project.DisabledFeatures}
	if len(r.lostPackages) > 0 && !isDryRun && !c.Bool("allow-package-loss") {
		r.printReport(c)
		return fmt.Errorf("the update would remove %s, which the report lists; no file was changed. To update anyway, add --allow-package-loss", text.FormatCount(len(r.lostPackages), "package"))
	}
	showProgress := newStatusPrinter(c.App.ErrWriter)
	showProgress("Type-checking your packages")
	r.userCode, r.checkError = upgradePlan.CheckUserCode(c.Context, p.target, p.tree, c.Bool("fix"))
	showProgress("")
	outcome := "This was a dry run; no file was changed."
	if !isDryRun {
		r.userCode.Patch, outcome = "", fmt.Sprintf("Pinned the schemas and updated the packages in %s.", p.tree.Dir)
		if p.changes, err = p.tree.WriteChanges(slices.Concat(upgradePlan.Changes, r.userCode.Changes)...); err != nil {
			return err
		}
		if len(p.changes)+len(upgradePlan.Changes) == 0 {
			outcome = "The project is up to date."
		}
	}
	r.printReport(c)
	// A Markdown or JSON report is the only output on stdout.
	if c.String("format") != "text" {
		return printSummary(c.App.ErrWriter, outcome, r, p, isDryRun)
	}
	fmt.Fprintln(c.App.Writer)
	return printSummary(c.App.Writer, outcome, r, p, isDryRun)
}

func planUpgrade(c *cli.Context) (*upgrade.Plan, error) {
	requestedConfig, err := loadSettings(c)
	if err != nil {
		return nil, err
	}
	if !c.IsSet("out") {
		if requestedConfig.Out, err = upgrade.FindOutputDirectory(requestedConfig); err != nil {
			return nil, err
		}
	}
	savedConfig, err := config.LoadConfig(c.String("config"))
	if err != nil {
		return nil, err
	}
	origins := pipeline.ListOrigins(savedConfig)
	fetcher := newFetcher(c, slices.Sorted(maps.Keys(origins)))
	defer fetcher.Progress("")
	for version, origin := range origins {
		fetcher.Prerelease[version] = fetcher.Prerelease[version] || source.IsPrerelease(origin)
	}
	spec := cmp.Or(c.Args().First(), source.Latest)
	revisions, err := fetcher.FetchRevisions(c.Context, spec)
	if err != nil {
		return nil, err
	}
	if revisions, err = upgrade.SelectRevisions(savedConfig, revisions, c.Int("protocol")); err != nil {
		return nil, err
	}
	// If the pinned schema of one version is newer than the latest release, only the other version is updated.
	maps.DeleteFunc(revisions, func(version int, revision source.Revision) bool {
		return spec == source.Latest && source.IsOlder(revision.Origin, origins[version])
	})
	upgradePlan, err := upgrade.NewPlan(savedConfig, requestedConfig, revisions)
	if err != nil {
		return nil, err
	}
	return upgradePlan, upgradePlan.CheckDowngrade(spec)
}

// printSummary prints outcome and the state of the user's code, and returns errFindings
// unless that code passed the type check.
func printSummary(w io.Writer, outcome string, r report, p *plan, isDryRun bool) error {
	userCode := r.userCode
	if len(userCode.Fixes) > 0 && !isDryRun {
		outcome += fmt.Sprintf(" Rewrote %s in your code.", text.FormatCount(len(userCode.Fixes), "use"))
	}
	switch {
	case r.checkError != nil:
		printLine(w, "%s Your code was not fully type-checked: %v", outcome, r.checkError)
	case userCode.FixableCount > 0:
		printLine(w, "%s Your code has %s. Next: repeat the command with --fix, which rewrites %s", outcome, text.FormatCount(len(userCode.Errors), "error"), text.FormatCount(userCode.FixableCount, "use"))
	case len(userCode.Errors) > 0:
		printLine(w, "%s Next: fix the %s that the report lists", outcome, text.FormatCount(len(userCode.Errors), "error"))
	case userCode.PackageCount > 0:
		printLine(w, "%s Your code still compiles (%s checked).", outcome, text.FormatCount(userCode.PackageCount, "package"))
	case isDryRun || len(p.changes) == 0:
		printLine(w, "%s", outcome)
	default:
		printLine(w, "%s Next: %s", outcome, describeNextStep(p.target, p.tree, p.project.Protocols[0].GetPackageName()))
	}
	if r.checkError != nil || len(userCode.Errors) > 0 {
		return errFindings
	}
	return nil
}
