// Command acpgen generates Go code for the Agent Client Protocol.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"

	"github.com/urfave/cli/v2"

	"github.com/acpgen/acpgen/internal/collection"
	"github.com/acpgen/acpgen/internal/text"
	"github.com/acpgen/acpgen/internal/version"
	"github.com/acpgen/acpgen/schemas"
)

func main() {
	debug.SetGCPercent(400) // the process is short-lived, and most allocations stay reachable until exit
	os.Exit(runCLI(context.Background(), os.Args, os.Stdout, os.Stderr))
}

// errFindings is returned by a command that has printed its findings.
var errFindings = errors.New("findings")

// runCLI returns the exit status: 0 done, 1 findings, 2 failure.
func runCLI(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	app := newApp(stdout, stderr)
	err := app.RunContext(ctx, moveFlagsFirst(app, args))
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errFindings):
		return 1
	}
	printLine(stderr, "acpgen: %v", err)
	return 2
}

func newApp(stdout, stderr io.Writer) *cli.App {
	commands := []*cli.Command{
		newGenerateCommand(),
		newCheckCommand(),
		newScaffoldCommand(),
		newStubsCommand(),
		newUpdateCommand(),
		newDiffCommand(),
		newConfigSchemaCommand(),
		newDocsCommand(),
		newCompletionCommand(),
	}
	for _, command := range commands {
		command.OnUsageError = wrapUsageError
		command.HideHelpCommand = true
	}
	return &cli.App{
		Name:  "acpgen",
		Usage: "generate Go code for the Agent Client Protocol",
		Description: `Examples:
  acpgen generate                    write bindings for v1 and v2 to ./generated
  acpgen generate --v2 schema.json   write bindings for a draft of v2
  acpgen check --strict              fail in CI if the bindings are out of date
  acpgen update                      move to the newest schema release

Exit status: 0 done, 1 findings, 2 failure.`,
		Version:                   version.GetRelease() + ", with the schemas of " + schemas.Release,
		Commands:                  commands,
		Writer:                    stdout,
		ErrWriter:                 stderr,
		EnableBashCompletion:      true,
		DisableSliceFlagSeparator: true, // a path can contain a comma
		Action:                    handleUnknownCommand,
		OnUsageError:              wrapUsageError,
		ExitErrHandler:            func(*cli.Context, error) {}, // runCLI sets the exit status
	}
}

func handleUnknownCommand(c *cli.Context) error {
	if !c.Args().Present() {
		return cli.ShowAppHelp(c)
	}
	names := collection.MapItems(c.App.VisibleCommands(), func(command *cli.Command) string { return command.Name })
	return newHintedError(fmt.Sprintf("unknown command %q", c.Args().First()), text.SuggestName(c.Args().First(), names), "acpgen")
}

func wrapUsageError(c *cli.Context, err error, _ bool) error {
	var flagName string
	if _, scanErr := fmt.Sscanf(err.Error(), "flag provided but not defined: -%s", &flagName); scanErr != nil {
		return newHintedError(err.Error(), "", c.Command.HelpName)
	}
	names := collection.MapItems(c.Command.Flags, func(flag cli.Flag) string { return "--" + flag.Names()[0] })
	return newHintedError("unknown flag --"+flagName, text.SuggestName("--"+flagName, names), c.Command.HelpName)
}

func newHintedError(message, hint, command string) error {
	if hint == "" {
		hint = "; see '" + command + " --help'"
	}
	return errors.New(message + hint)
}

// rejectArguments rejects positional arguments, which would otherwise be ignored, along with any flag after them.
func rejectArguments(c *cli.Context) error {
	if c.Args().Present() {
		return newHintedError(fmt.Sprintf("unexpected argument %q", c.Args().First()), "", c.Command.HelpName)
	}
	return nil
}
