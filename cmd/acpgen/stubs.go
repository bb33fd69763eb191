package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/acpgen/acpgen/internal/collection"
	"github.com/acpgen/acpgen/internal/output"
	"github.com/acpgen/acpgen/internal/stubs"
	"github.com/acpgen/acpgen/internal/text"
)

func newStubsCommand() *cli.Command {
	return &cli.Command{
		Name:      "stubs",
		Usage:     "list the methods that an agent or client does not handle, and write stubs",
		ArgsUsage: "[METHOD...]",
		Description: `Looks in this directory and below. With no method named, it only lists. Each stub is a new file,
and is neither used nor advertised until you set it as a handler.

Examples:
  acpgen stubs
  acpgen stubs session/set_title auth/status
  acpgen stubs --all --for main.go:21`,
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "all", Usage: "write a stub for every missing method", DisableDefaultText: true},
			&cli.StringFlag{Name: "for", Usage: "select the agent or client with this `NAME`, type, file or file:line"},
		},
		Action: runStubs,
	}
}

func runStubs(c *cli.Context) error {
	scanResult, err := stubs.ScanDirectory(c.Context, ".")
	if err != nil {
		return err
	}
	if errorCount := len(scanResult.Errors); errorCount > 0 {
		printLine(c.App.ErrWriter, "warning: the module has %s, which may hide handlers; the first is %s", text.FormatCount(errorCount, "error"), scanResult.Errors[0])
	}
	if scanResult.Values == nil {
		return errors.New("no agent or client in the working directory or its subdirectories, excluding tests; acpgen new creates one")
	}
	values := scanResult.Values
	if selector := c.String("for"); selector != "" {
		values = slices.DeleteFunc(slices.Clone(values), func(value *stubs.Value) bool {
			return !slices.Contains([]string{value.Name, value.GetTypeName(), value.Pos.Filename, formatPosition(value)}, selector)
		})
		if len(values) == 0 {
			return fmt.Errorf("--for %s matches none of: %s", selector, describeValues(scanResult.Values))
		}
	}
	switch {
	case !c.Args().Present() && !c.Bool("all"):
		printMissingMethods(c, values)
		return nil
	case len(values) > 1:
		return fmt.Errorf("choose one of these with --for: %s", describeValues(values))
	}
	return writeStubs(c, values[0])
}

func formatPosition(value *stubs.Value) string {
	return fmt.Sprintf("%s:%d", filepath.ToSlash(value.Pos.Filename), value.Pos.Line)
}

func describeValue(value *stubs.Value) string {
	return fmt.Sprintf("%s (%s at %s)", value.Name, value.GetTypeName(), formatPosition(value))
}

func describeValues(values []*stubs.Value) string {
	return strings.Join(collection.MapItems(values, describeValue), ", ")
}

func printMissingMethods(c *cli.Context, values []*stubs.Value) {
	missingCount := 0
	for _, value := range values {
		missingMethods := value.ListMissingMethods()
		printLine(c.App.Writer, "%s lacks %d of %s", describeValue(value), len(missingMethods), text.FormatCount(len(value.ListMethods()), "method"))
		for _, method := range missingMethods {
			printLine(c.App.Writer, "  %s", method.Name)
		}
		missingCount += len(missingMethods)
	}
	if missingCount > 0 {
		printLine(c.App.Writer, "Next: acpgen stubs METHOD..., or acpgen stubs --all")
	}
}

func writeStubs(c *cli.Context, value *stubs.Value) error {
	names := collection.MapItems(value.ListMethods(), func(method stubs.Method) string { return method.Name })
	candidateMethods := value.ListMissingMethods()
	for _, name := range c.Args().Slice() {
		if !slices.Contains(names, name) {
			return newHintedError(fmt.Sprintf("%s has no handler for a method %q", value.GetTypeName(), name), text.SuggestName(name, names), c.Command.HelpName)
		}
		if !slices.ContainsFunc(candidateMethods, func(method stubs.Method) bool { return method.Name == name }) {
			return fmt.Errorf("%s already handles %s", describeValue(value), name)
		}
	}
	var changes []output.Change
	var reportLines []string
	for _, method := range candidateMethods {
		if !c.Bool("all") && !slices.Contains(c.Args().Slice(), method.Name) {
			continue
		}
		stub, err := value.BuildStub(method)
		if err != nil {
			return err
		}
		verb := "Kept"
		if stub.Status != "" {
			verb, changes = "Wrote", append(changes, stub.Change)
		}
		reportLines = append(reportLines, fmt.Sprintf("%s %s. Once it works, set %s: %s", verb, filepath.ToSlash(stub.Path), method.Field, stub.Function))
	}
	if err := output.ApplyChanges(changes); err != nil {
		return err
	}
	if reportLines == nil {
		reportLines = append(reportLines, describeValue(value)+" handles every method")
	}
	for _, line := range reportLines {
		printLine(c.App.Writer, "%s", line)
	}
	return nil
}
