package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/acpgen/acpgen/internal/source"
	"github.com/acpgen/acpgen/schemas"
)

const sourcesHelp = `A source is one of:
  latest, v1, v2         the newest GitHub release of each version, or of one
  1.21.0, 2.0.0-alpha.3  the GitHub release tagged schema-vVERSION
  npm:2.16.0             that version of @agentclientprotocol/sdk, through your npm
  builtin                the schemas inside acpgen
  a URL, a file, a checkout of agent-client-protocol, or a pinned directory`

// newSourceFlags returns the flags of the commands that take a source.
func newSourceFlags() []cli.Flag {
	return []cli.Flag{
		newFormatFlag(),
		&cli.IntFlag{Name: "protocol", Usage: "select only protocol version `N`, and assume it for a schema whose version cannot be detected", DefaultText: "detected", Action: func(_ *cli.Context, version int) error {
			if !slices.Contains(schemas.Versions, version) {
				return fmt.Errorf("--protocol is %d, not 1 or 2", version)
			}
			return nil
		}},
		&cli.BoolFlag{Name: "pre", Usage: "include pre-releases when selecting the newest release", DisableDefaultText: true},
		newGitHubAPIFlag(),
	}
}

func newGitHubAPIFlag() cli.Flag {
	return &cli.StringFlag{Name: "github-api", Usage: "use the GitHub API at `URL`", Value: source.DefaultGitHubAPI, EnvVars: []string{"ACPGEN_GITHUB_API"}}
}

// newFetcher returns a fetcher for which "latest" means the given versions.
func newFetcher(c *cli.Context, versions []int) *source.Fetcher {
	if c.IsSet("protocol") {
		versions = []int{c.Int("protocol")}
	}
	fetcher := &source.Fetcher{
		GitHubAPI:  c.String("github-api"),
		Token:      strings.TrimSpace(cmp.Or(os.Getenv("GH_TOKEN"), os.Getenv("GITHUB_TOKEN"))),
		Versions:   versions,
		Prerelease: map[int]bool{},
		Progress:   newStatusPrinter(c.App.ErrWriter),
	}
	for _, version := range schemas.Versions {
		fetcher.Prerelease[version] = c.Bool("pre")
	}
	return fetcher
}

// newStatusPrinter returns a function that rewrites one line of a terminal, and clears
// it for "". If w is not a terminal, the function is a no-op.
func newStatusPrinter(w io.Writer) func(string) {
	file, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) {
		return func(string) {}
	}
	columns, _, _ := term.GetSize(int(file.Fd()))
	width := cmp.Or(columns, 80) - 1
	return func(status string) {
		var line strings.Builder
		printLine(&line, "%s", status)
		fmt.Fprintf(w, "\r%-*.*s\r", width, width, strings.TrimSuffix(line.String(), "\n"))
	}
}
