package main

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/acpgen/acpgen/internal/collection"
	"github.com/acpgen/acpgen/internal/config"
	"github.com/acpgen/acpgen/internal/scaffold"
	"github.com/acpgen/acpgen/internal/source"
	"github.com/acpgen/acpgen/internal/text"
	"github.com/acpgen/acpgen/schemas"
)

func newScaffoldCommand() *cli.Command {
	var kinds strings.Builder
	for _, kind := range scaffold.Kinds {
		fmt.Fprintf(&kinds, "  %-8s %s (--protocol %s)\n", kind.Name, kind.Summary, kind.FormatProtocols())
	}
	return &cli.Command{
		Name:      "new",
		Usage:     "write a working project",
		ArgsUsage: strings.Join(listKindNames(), "|") + " DIR",
		Description: "DIR must be new or empty. It gets a module with bindings, tests and a README.\n\nKinds:\n" + kinds.String() + `
Examples:
  acpgen new agent my-agent
  acpgen new client my-client --protocol v2 --module github.com/you/my-client
  acpgen new agent my-agent --schema npm:2.14.0 --unstable`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "protocol", Usage: "implement protocol `VERSION`: v1, v2 or both", DefaultText: "the kind's first"},
			&cli.StringFlag{Name: "model", Usage: "connect an agent to the model `API`: offline, openai or anthropic", DefaultText: scaffold.OfflineModel},
			&cli.StringFlag{Name: "name", Usage: "name the program `NAME`", DefaultText: "derived from DIR"},
			&cli.StringFlag{Name: "module", Usage: "use the module path `PATH`", DefaultText: "example.com/NAME"},
			&cli.StringFlag{Name: "schema", Usage: "pin the schemas of `SOURCE`, as for acpgen update", DefaultText: config.Builtin},
			&cli.BoolFlag{Name: "unstable", Usage: "use the unstable form of the schemas", DisableDefaultText: true},
			newGitHubAPIFlag(),
		},
		Action: createProject,
	}
}

func listKindNames() []string {
	return collection.MapItems(scaffold.Kinds, func(kind scaffold.Kind) string { return kind.Name })
}

func createProject(c *cli.Context) error {
	if c.NArg() != 2 || c.Args().Get(1) == "" {
		return newHintedError("new requires a kind and a directory, as in: acpgen new agent my-agent", "", c.Command.HelpName)
	}
	kindIndex := slices.Index(listKindNames(), c.Args().First())
	if kindIndex < 0 {
		return newHintedError(fmt.Sprintf("unknown kind %q", c.Args().First()), text.SuggestName(c.Args().First(), listKindNames()), c.Command.HelpName)
	}
	project := scaffold.Project{
		Kind: scaffold.Kinds[kindIndex], Dir: c.Args().Get(1), Model: c.String("model"),
		Name: c.String("name"), Module: c.String("module"), Protocol: scaffold.Protocol(c.String("protocol")),
	}
	if err := project.ApplyDefaults(); err != nil {
		return err
	}
	if err := selectSchemas(c, &project); err != nil {
		return err
	}
	if err := project.WriteFiles(); err != nil {
		return err
	}
	printLine(c.App.Writer, "Created the %s %s in %s, as module %s.", project.Kind.Name, project.Name, project.Dir, project.Module)
	printLine(c.App.Writer, "Next, in that directory: %sgo build, which downloads any pinned module that you lack. README.md has the rest.", describePrerequisite(c, project.Dir))
	return nil
}

// selectSchemas applies --schema and --unstable to project.
func selectSchemas(c *cli.Context, project *scaffold.Project) (err error) {
	project.Unstable, project.OnWarning = c.Bool("unstable"), func(warning error) { printLine(c.App.ErrWriter, "warning: %v", warning) }
	if !c.IsSet("schema") || c.String("schema") == config.Builtin {
		return nil
	}
	fetcher := newFetcher(c, schemas.Versions)
	defer fetcher.Progress("")
	fetcher.Versions = schemas.Versions // this command's --protocol does not select schemas
	if project.Revisions, err = fetcher.FetchRevisions(c.Context, c.String("schema")); err != nil {
		return err
	}
	if revision, ok := project.Revisions[source.Unknown]; ok {
		return fmt.Errorf("%s does not indicate its protocol version; move it to a directory named v1 or v2", revision.Origin)
	}
	return nil
}

// describePrerequisite returns the step that go build requires first in dir, or "".
func describePrerequisite(c *cli.Context, dir string) string {
	if _, err := exec.LookPath("go"); err != nil {
		return "install Go (https://go.dev/dl), which is not on PATH; then "
	}
	envCommand := exec.CommandContext(c.Context, "go", "env", "GOWORK")
	envCommand.Dir, envCommand.Env = dir, append(envCommand.Environ(), "GOTOOLCHAIN=local")
	if out, _ := envCommand.Output(); strings.HasSuffix(strings.TrimSpace(string(out)), ".work") {
		return "go work use . (it is inside a workspace); then "
	}
	return ""
}
