package main

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/acpgen/acpgen/internal/config"
	"github.com/acpgen/acpgen/internal/pipeline"
	"github.com/acpgen/acpgen/internal/text"
	"github.com/acpgen/acpgen/model"
)

// newSchemaFlags returns the flags of every command that loads the project's schemas.
func newSchemaFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "v1", Usage: "use the v1 schema in `FILE`, or \"builtin\"", TakesFile: true},
		&cli.StringFlag{Name: "v2", Usage: "use the v2 schema in `FILE`, or \"builtin\"", TakesFile: true},
		&cli.BoolFlag{Name: "unstable", Usage: "use the unstable form of built-in and pinned schemas", DisableDefaultText: true},
		&cli.BoolFlag{Name: "adapter", Usage: "require the v1/v2 adapter; --adapter=false omits it", DefaultText: "where possible"},
		&cli.BoolFlag{Name: "strict", Usage: "treat warnings as errors", DisableDefaultText: true},
		&cli.StringFlag{Name: "config", Usage: "read settings from `FILE`", DefaultText: "the nearest " + config.FileName, TakesFile: true},
	}
}

// loadSettings returns the config, overridden by the flags that are set.
func loadSettings(c *cli.Context) (*config.Config, error) {
	for _, flag := range []string{"v1", "v2", "out", "config"} {
		if c.IsSet(flag) && c.String(flag) == "" {
			return nil, fmt.Errorf("--%s is empty; expected a path", flag)
		}
	}
	cfg, err := config.LoadConfig(c.String("config"))
	if err != nil {
		return nil, err
	}
	for flag, setting := range map[string]*string{"v1": &cfg.V1, "v2": &cfg.V2, "out": &cfg.Out} {
		if c.IsSet(flag) {
			*setting = c.String(flag)
		}
	}
	for flag, setting := range map[string]*bool{"unstable": &cfg.Unstable, "strict": &cfg.Strict} {
		if c.IsSet(flag) {
			*setting = c.Bool(flag)
		}
	}
	if c.IsSet("with") {
		cfg.Extras = strings.Fields(strings.ReplaceAll(c.String("with"), ",", " "))
		if err := config.CheckExtras(cfg.Extras); err != nil {
			return nil, fmt.Errorf("--with: %w", err)
		}
	}
	if c.IsSet("adapter") {
		cfg.Adapter = new(c.Bool("adapter"))
	}
	return cfg, nil
}

func loadProject(c *cli.Context) (*pipeline.Project, error) {
	cfg, err := loadSettings(c)
	if err != nil {
		return nil, err
	}
	return pipeline.LoadProject(cfg)
}

// reportWarnings prints the warnings that the config does not accept, then extraWarnings,
// and fails on them under --strict.
func reportWarnings(c *cli.Context, project *pipeline.Project, extraWarnings ...*model.Diagnostic) error {
	for _, note := range project.Notes {
		printLine(c.App.ErrWriter, "note: %v", note)
	}
	level := "warning"
	if project.Config.Strict {
		level = "error"
	}
	warnings := append(project.ListUnacceptedWarnings(), extraWarnings...)
	for _, warning := range warnings {
		identity := ""
		if warning.Code != "" {
			identity = fmt.Sprintf(" {code: %s, element: %q}", warning.Code, warning.Element)
		}
		printLine(c.App.ErrWriter, "%s: %v%s", level, warning, identity)
	}
	if project.Config.Strict && len(warnings) > 0 {
		return fmt.Errorf("strict mode fails on %s; no file was changed. To accept one, list its code and element under acceptWarnings in %s",
			text.FormatCount(len(warnings), "warning"), config.FileName)
	}
	return nil
}
