package main

import (
	"path"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/acpgen/acpgen/internal/collection"
	"github.com/acpgen/acpgen/internal/config"
	"github.com/acpgen/acpgen/internal/gomod"
	"github.com/acpgen/acpgen/internal/output"
	"github.com/acpgen/acpgen/internal/pipeline"
	"github.com/acpgen/acpgen/internal/text"
	"github.com/acpgen/acpgen/model"
	"github.com/acpgen/acpgen/templates"
)

func newGenerateFlags() []cli.Flag {
	outFlag := &cli.StringFlag{Name: "out", Usage: "write the packages to `DIR`", DefaultText: config.DefaultOut, TakesFile: true}
	withFlag := &cli.StringFlag{Name: "with", Usage: "also write the draft packages in `LIST`: " + strings.Join(templates.Extras, ",")}
	return append([]cli.Flag{outFlag, withFlag}, newSchemaFlags()...)
}

func newGenerateCommand() *cli.Command {
	return &cli.Command{
		Name:  "generate",
		Usage: "write Go packages for the ACP schemas",
		Description: `With no schema named, both built-in ones are used. With one, only that version is written.

Examples:
  acpgen generate
  acpgen generate --unstable --out internal/acp
  acpgen generate --v2 builtin
  acpgen generate --with remote,proxy
  acpgen generate --v1 ../agent-client-protocol/schema/v1/schema.json`,
		Flags:  newGenerateFlags(),
		Before: rejectArguments,
		Action: runGenerate,
	}
}

func newCheckCommand() *cli.Command {
	return &cli.Command{
		Name:  "check",
		Usage: "fail if generate would change a file",
		Description: `Names each stale, missing or leftover file, and exits with status 1 if there is one.

Examples:
  acpgen check --strict
  acpgen check --unstable --out internal/acp`,
		Flags:  newGenerateFlags(),
		Before: rejectArguments,
		Action: runCheck,
	}
}

// plan is the output of generate before it is written.
type plan struct {
	project *pipeline.Project
	target  gomod.Target
	tree    *output.Tree
	changes []output.Change
}

func makePlan(c *cli.Context) (*plan, error) {
	project, err := loadProject(c)
	if err != nil {
		return nil, err
	}
	return planProject(c, project)
}

func planProject(c *cli.Context, project *pipeline.Project) (_ *plan, err error) {
	p := plan{project: project}
	if p.target, err = gomod.LocateTarget(project.Config.Out, project.Config.Extras...); err != nil {
		return nil, err
	}
	if p.tree, err = p.project.GenerateTree(p.target); err != nil {
		return nil, err
	}
	if err := reportWarnings(c, p.project, p.project.ListStaleAcceptances()...); err != nil {
		return nil, err
	}
	p.changes, err = p.tree.ListChanges()
	return &p, err
}

func runGenerate(c *cli.Context) error {
	p, err := makePlan(c)
	if err != nil {
		return err
	}
	if p.changes, err = p.tree.WriteChanges(); err != nil {
		return err
	}
	for _, omission := range p.project.ListLostPackages(p.changes) {
		printLine(c.App.ErrWriter, "note: package %s is no longer generated: %s", omission.Package, omission.Reason)
	}
	packages := collection.MapItems(p.project.Protocols, (*model.Protocol).GetPackageName)
	printLine(c.App.Writer, "Generated %s in %s (%s changed). Next: %s",
		strings.Join(packages, " and "), p.tree.Dir, text.FormatCount(len(p.changes), "file"), describeNextStep(p.target, p.tree, packages[0]))
	return nil
}

func describeNextStep(target gomod.Target, tree *output.Tree, pkg string) string {
	switch missingModules := target.ListMissingModules(tree.Files); {
	case missingModules != nil:
		return "go get " + strings.Join(missingModules, " ")
	case target.InWorkspace:
		return "go work use " + tree.Dir + ", a new module"
	case target.Starter != nil:
		return "go build ./... in " + tree.Dir + ", a new module"
	}
	return `import "` + path.Join(target.ImportPath, pkg) + `"`
}

func runCheck(c *cli.Context) error {
	p, err := makePlan(c)
	if err != nil {
		return err
	}
	if len(p.changes) == 0 {
		printLine(c.App.Writer, "All %s in %s are up to date.", text.FormatCount(len(p.tree.Files), "file"), p.tree.Dir)
		return nil
	}
	for _, change := range p.changes {
		note := ""
		if change.Status == output.Foreign {
			change.Status, note = output.Stale, " (not written by acpgen; move or delete it)"
		}
		printLine(c.App.Writer, "%s: %s%s", change.Status, change.Path, note)
	}
	printLine(c.App.Writer, "%s out of date. Next: acpgen generate, with the same settings", text.FormatCount(len(p.changes), "file"))
	return errFindings
}
