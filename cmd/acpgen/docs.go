package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/acpgen/acpgen/emit/docs"
	"github.com/acpgen/acpgen/internal/pipeline"
	"github.com/acpgen/acpgen/internal/source"
	"github.com/acpgen/acpgen/internal/text"
)

const defaultSiteDir = "site"

func newDocsCommand() *cli.Command {
	return &cli.Command{
		Name:  "docs",
		Usage: "write a reference site for the ACP schemas",
		Description: `The site is static. It works from file:// and under any path of a web server.

Examples:
  acpgen docs
  acpgen docs --serve
  acpgen docs --unstable --since builtin --out public
  acpgen docs --since npm:2.4.0
  acpgen docs --format markdown`,
		Flags: append([]cli.Flag{
			&cli.StringFlag{Name: "out", Usage: "write the pages to `DIR`", DefaultText: defaultSiteDir + "; for Markdown, " + pipeline.ReferenceDir + " beside the Go packages", TakesFile: true},
			&cli.StringFlag{Name: "format", Usage: "write `FORMAT`, html or markdown", Value: string(docs.HTML)},
			&cli.StringSliceFlag{Name: "since", Usage: "add a page of changes since `SOURCE`, as for acpgen diff; it may be repeated", KeepSpace: true, TakesFile: true},
			&cli.BoolFlag{Name: "serve", Usage: "write nothing, and serve the site on 127.0.0.1 until interrupted", DisableDefaultText: true},
			&cli.IntFlag{Name: "port", Usage: "serve on `PORT`", DefaultText: "any free port"},
			newGitHubAPIFlag(),
		}, newSchemaFlags()...),
		Before: rejectArguments,
		Action: writeDocs,
	}
}

func checkDocsFlags(c *cli.Context, format docs.Format) error {
	switch {
	case format != docs.HTML && format != docs.Markdown:
		return fmt.Errorf("--format is %q, not %s or %s", format, docs.HTML, docs.Markdown)
	case slices.Contains(c.StringSlice("since"), ""):
		return errors.New("--since is empty; expected a source")
	case c.Bool("serve") && (c.IsSet("out") || format != docs.HTML):
		return errors.New("--serve shows the HTML site and writes nothing; omit --out and --format")
	case c.IsSet("port") && !c.Bool("serve"):
		return errors.New("--port requires --serve")
	}
	return nil
}

func writeDocs(c *cli.Context) error {
	format := docs.Format(c.String("format"))
	if err := checkDocsFlags(c, format); err != nil {
		return err
	}
	project, err := loadProject(c)
	if err != nil {
		return err
	}
	cfg := project.Config
	baselines, err := fetchBaselines(c, c.StringSlice("since"), slices.Sorted(maps.Keys(cfg.GetSchemaLocations())))
	if err != nil {
		return err
	}
	dir := cfg.ResolvePath(defaultSiteDir)
	if format == docs.Markdown {
		dir = filepath.Join(cfg.Out, pipeline.ReferenceDir)
	}
	tree, err := project.RenderDocs(cmp.Or(c.String("out"), dir), format, baselines)
	if err != nil {
		return err
	}
	if err := reportWarnings(c, project); err != nil {
		return err
	}
	if c.Bool("serve") {
		ctx, stop := signal.NotifyContext(c.Context, os.Interrupt)
		defer stop()
		return servePreview(ctx, c.Int("port"), tree.Files, func(url string) {
			printLine(c.App.Writer, "Serving the reference at %s (Ctrl-C stops)", url)
		})
	}
	changes, err := tree.WriteChanges()
	if err != nil {
		return err
	}
	printLine(c.App.Writer, "Wrote the reference to %s (%s changed). Next: open %s",
		tree.Dir, text.FormatCount(len(changes), "file"), filepath.Join(tree.Dir, format.GetHomeFile()))
	return nil
}

// fetchBaselines fetches the revisions of the given versions from sources.
func fetchBaselines(c *cli.Context, sources []string, versions []int) (source.Revisions, error) {
	fetcher := newFetcher(c, versions)
	defer fetcher.Progress("")
	baselines := source.Revisions{}
	for _, name := range sources {
		revisions, err := fetcher.FetchRevisions(c.Context, name)
		if err != nil {
			return nil, err
		}
		// Schemas that predate v2 do not identify their version.
		if revision, ok := revisions[source.Unknown]; ok {
			revisions[versions[0]] = revision
		}
		previousCount := len(baselines)
		for _, version := range versions {
			revision, hasVersion := revisions[version]
			if _, isDuplicate := baselines[version]; hasVersion && isDuplicate {
				return nil, fmt.Errorf("%s: --since already has a v%d schema", name, version)
			} else if hasVersion {
				baselines[version] = revision
			}
		}
		if len(baselines) == previousCount {
			return nil, fmt.Errorf("%s: it has no v%d schema to compare with", name, versions[0])
		}
	}
	return baselines, nil
}
