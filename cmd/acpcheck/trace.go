package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/acpgen/acpgen/cmd/acpcheck/viewer"
	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/conformance"
)

func newTraceCommand() *cli.Command {
	return &cli.Command{
		Name:      "trace",
		Usage:     "apply the rules to a trace, or render it as a page",
		UsageText: "acpcheck trace FILE [flags]\n\nA FILE of - is standard input.",
		Flags: append([]cli.Flag{
			&cli.StringFlag{Name: "html", Usage: "also write a self-contained page to `FILE`", TakesFile: true},
		}, listReportFlags()...),
		Action: checkTrace,
	}
}

// parseFileArgument returns the command's one argument, and parses the flags that follow
// it, which package cli leaves as arguments.
func parseFileArgument(c *cli.Context) (string, error) {
	trailingFlags := flag.NewFlagSet(c.Command.Name, flag.ContinueOnError)
	trailingFlags.SetOutput(io.Discard)
	for _, definition := range c.Command.Flags {
		if err := definition.Apply(trailingFlags); err != nil {
			return "", err
		}
	}
	err := trailingFlags.Parse(c.Args().Tail())
	trailingFlags.Visit(func(f *flag.Flag) { err = errors.Join(err, c.Set(f.Name, f.Value.String())) })
	switch {
	case err != nil:
		return "", newUsageError("%v", err)
	case c.NArg() == 0 || trailingFlags.NArg() > 0:
		return "", newUsageError("expected one trace file")
	}
	return c.Args().First(), nil
}

// openTrace opens path. It fails if an output flag names the same file.
func openTrace(c *cli.Context, path string) (*os.File, error) {
	file, err := os.Stdin, error(nil)
	if path != "-" {
		if file, err = os.Open(path); err != nil {
			return nil, err
		}
	}
	traceInfo, _ := file.Stat() // SameFile is false for nil
	for _, name := range []string{"html", "report", "write-baseline"} {
		if info, err := os.Stat(c.String(name)); err == nil && os.SameFile(info, traceInfo) {
			return nil, errors.Join(newUsageError("--%s would overwrite the trace", name), file.Close())
		}
	}
	return file, nil
}

func checkTrace(c *cli.Context) error {
	path, err := parseFileArgument(c)
	if err != nil {
		return err
	}
	reporter, err := newReporter(c)
	if err = errors.Join(err, checkOutputPath(c, "html")); err != nil {
		return err
	}
	file, err := openTrace(c, path)
	if err != nil {
		return err
	}
	defer file.Close()
	trace := newInterruptibleReader(c.Context, transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	defer trace.Close()
	var report *conformance.Report
	var page bytes.Buffer
	if c.IsSet("html") {
		report, err = viewer.RenderTrace(&page, trace, filepath.Base(path))
	} else {
		report, err = conformance.CheckTrace(trace, nil)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	// Like the trace, the page contains prompts and files.
	const ownerOnly = 0o600
	if c.IsSet("html") {
		if err := os.WriteFile(c.String("html"), page.Bytes(), ownerOnly); err != nil {
			return err
		}
	}
	report.Subject = path + ": " + report.Subject
	return reporter.writeReport(report, c.App.Writer)
}

// newInterruptibleReader returns a reader that fails when ctx is done, even if r blocks.
func newInterruptibleReader(ctx context.Context, r io.Reader) *io.PipeReader {
	reader, writer := io.Pipe()
	context.AfterFunc(ctx, func() { writer.CloseWithError(ctx.Err()) })
	go func() {
		_, err := io.Copy(writer, r)
		writer.CloseWithError(err)
	}()
	return reader
}

func newReplayCommand() *cli.Command {
	return &cli.Command{
		Name:      "replay",
		Usage:     "act as the agent of a trace, on standard input and output",
		UsageText: "acpcheck replay FILE [flags]",
		Flags: []cli.Flag{
			&cli.IntFlag{Name: "connection", Usage: "replay connection `N`, counted from 1", DefaultText: "the first that has a request after initialize"},
			&cli.BoolFlag{Name: "real-time", Usage: "keep the recorded delays", DisableDefaultText: true},
		},
		Action: replayTrace,
	}
}

func replayTrace(c *cli.Context) error {
	path, err := parseFileArgument(c)
	if err != nil {
		return err
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	err = conformance.Replay(c.Context, file, acp.Stdio(), &conformance.ReplayOptions{
		Connection: c.Int("connection"), RealTime: c.Bool("real-time"),
		OnDivergence: func(description string) { fmt.Fprintln(c.App.ErrWriter, "acpcheck:", description) },
	})
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
