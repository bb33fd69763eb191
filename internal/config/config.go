// Package config reads acpgen.yaml.
package config

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/acpgen/acpgen/internal/gomod"
	"github.com/acpgen/acpgen/internal/input"
	"github.com/acpgen/acpgen/loader"
	"github.com/acpgen/acpgen/model"
	"github.com/acpgen/acpgen/schemas"
	"github.com/acpgen/acpgen/templates"
)

const (
	// FileName is the name under which the config is searched for.
	FileName = "acpgen.yaml"
	// Builtin selects the embedded schema, instead of a path.
	Builtin = "builtin"
	// DefaultOut is the output directory if none is named.
	DefaultOut = "generated"
)

// Config holds the settings of a project. After [LoadConfig], its paths are relative
// to the working directory.
type Config struct {
	V1             string                      `yaml:"v1,omitempty" jsonschema_description:"The v1 schema: a file, a directory that acpgen update has pinned, or \"builtin\". With neither v1 nor v2, both built-in schemas are used; with one, only that version is written."`
	V2             string                      `yaml:"v2,omitempty" jsonschema_description:"The v2 schema: a file, a directory that acpgen update has pinned, or \"builtin\"."`
	Unstable       bool                        `yaml:"unstable,omitempty" jsonschema_description:"Use the unstable form of built-in and pinned schemas."`
	Out            string                      `yaml:"out,omitempty" jsonschema:"default=generated" jsonschema_description:"The directory for the Go packages."`
	Strict         bool                        `yaml:"strict,omitempty" jsonschema_description:"Treat warnings as errors."`
	AcceptWarnings []Acceptance                `yaml:"acceptWarnings,omitempty" jsonschema_description:"Warnings that are neither printed nor errors under strict. One that matches no warning is reported."`
	Names          map[string]input.YAMLString `yaml:"names,omitempty" jsonschema_description:"Go names, by the element's path in the schema, such as ToolCall.title or ContentBlock/text."`

	Adapter      *bool               `yaml:"adapter,omitempty" jsonschema_description:"With true, fail if the v1/v2 adapter cannot be generated; with false, omit it. By default it is written where it can be."`
	AdapterRules loader.AdapterRules `yaml:"adapterRules,omitempty" jsonschema_description:"Rules for the adapter, on top of the built-in ones."`
	Reference    bool                `yaml:"reference,omitempty" jsonschema_description:"Also write the Markdown reference, to the directory reference in the output directory."`
	Extras       []string            `yaml:"extras,omitempty" jsonschema:"enum=remote,enum=proxy,enum=mcp" jsonschema_description:"Packages for draft parts of ACP: remote (WebSocket and HTTP), proxy, and mcp (MCP-over-ACP, with unstable)."`
	Extensions   []string            `yaml:"extensions,omitempty" jsonschema_description:"Vendors' schemas, which add methods, variants and _meta keys: files, or names such as builtin:terminal-output."`
	Overlays     []string            `yaml:"overlays,omitempty" jsonschema_description:"Overlay files, which apply after the built-in ones."`

	// Path is the path of the config file, or empty.
	Path string `yaml:"-"`
}

// LoadConfig reads the config at path. With an empty path it searches the working
// directory and then upwards within the module, and uses the defaults if there is none.
func LoadConfig(path string) (*Config, error) {
	if path == "" {
		path = findConfigFile()
	}
	c := &Config{Path: path}
	if path != "" {
		file, err := input.ReadFile(path)
		if err != nil {
			return nil, err
		}
		if err := input.DecodeYAML(file, c); err != nil {
			return nil, err
		}
		if err := CheckExtras(c.Extras); err != nil {
			return nil, fmt.Errorf("%s: extras: %w", path, err)
		}
	}
	c.Out = c.ResolvePath(cmp.Or(c.Out, DefaultOut))
	for _, schema := range []*string{&c.V1, &c.V2} {
		if *schema != "" && *schema != Builtin {
			*schema = c.ResolvePath(*schema)
		}
	}
	for _, paths := range [][]string{c.Extensions, c.Overlays} {
		for i, path := range paths {
			if !strings.HasPrefix(path, schemas.BuiltinPrefix) {
				paths[i] = c.ResolvePath(path)
			}
		}
	}
	return c, nil
}

// ResolvePath converts a path in the config file into one relative to the working directory.
func (c *Config) ResolvePath(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(c.Path), filepath.FromSlash(path))
}

// GetSchemaLocations returns the schema of each version that is to be written.
func (c *Config) GetSchemaLocations() map[int]string {
	if c.V1 == "" && c.V2 == "" {
		return map[int]string{1: Builtin, 2: Builtin}
	}
	locations := map[int]string{1: c.V1, 2: c.V2}
	maps.DeleteFunc(locations, func(_ int, location string) bool { return location == "" })
	return locations
}

func findConfigFile() string {
	root, _ := gomod.FindRoot(".")
	for dir := "."; ; dir = filepath.Join(dir, "..") {
		path := filepath.Join(dir, FileName)
		if _, err := os.Lstat(path); err == nil {
			return path
		}
		if abs, err := filepath.Abs(dir); err != nil || root == "" || abs == root {
			return ""
		}
	}
}

// CheckExtras rejects a name that is not among [templates.Extras].
func CheckExtras(names []string) error {
	for _, name := range names {
		if !slices.Contains(templates.Extras, name) {
			return fmt.Errorf("there is no extra %q; choose among %s", name, strings.Join(templates.Extras, ", "))
		}
	}
	return nil
}

// Acceptance suppresses one warning.
type Acceptance struct {
	Pos     model.Pos `yaml:"-"`
	Code    string    `yaml:"code" jsonschema_description:"The warning's code, as acpgen prints it."`
	Element string    `yaml:"element" jsonschema_description:"The warning's element, as acpgen prints it."`
}

// MatchesWarning reports whether a accepts the warning.
func (a Acceptance) MatchesWarning(warning *model.Diagnostic) bool {
	return a.Code != "" && a.Code == warning.Code && a.Element == warning.Element
}
