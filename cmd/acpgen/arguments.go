package main

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// moveFlagsFirst moves a command's flags ahead of its arguments, where the parser
// expects them, so that "acpgen diff a b --format json" works.
func moveFlagsFirst(app *cli.App, args []string) []string {
	if len(args) < 3 || args[len(args)-1] == "--generate-bash-completion" {
		return args
	}
	command := app.Command(args[1])
	if command == nil || len(command.Subcommands) > 0 {
		return args
	}
	var flags, positionalArgs []string
	remainingArgs := args[2:]
	for ; len(remainingArgs) > 0 && remainingArgs[0] != "--"; remainingArgs = remainingArgs[1:] {
		switch {
		case len(remainingArgs[0]) < 2 || remainingArgs[0][0] != '-':
			positionalArgs = append(positionalArgs, remainingArgs[0])
		case slices.Contains(cli.HelpFlag.Names(), strings.TrimLeft(remainingArgs[0], "-")):
			return slices.Concat(args[:2], remainingArgs[:1]) // the parser would parse an argument as a help topic
		case !takesValue(command, strings.TrimLeft(remainingArgs[0], "-")):
			flags = append(flags, remainingArgs[0])
		case len(remainingArgs) == 1:
			return slices.Concat(args[:2], flags, remainingArgs) // the parser reports the missing value
		default:
			flags, remainingArgs = append(flags, remainingArgs[:2]...), remainingArgs[1:]
		}
	}
	if len(remainingArgs) > 0 {
		flags, remainingArgs = append(flags, "--"), remainingArgs[1:]
	}
	return slices.Concat(args[:2], flags, positionalArgs, remainingArgs)
}

func takesValue(command *cli.Command, name string) bool {
	return slices.ContainsFunc(command.Flags, func(flag cli.Flag) bool {
		documented, ok := flag.(cli.DocGenerationFlag)
		return ok && documented.TakesValue() && slices.Contains(flag.Names(), name)
	})
}
