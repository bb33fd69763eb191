package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"go/types"
	"maps"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"

	"golang.org/x/exp/apidiff"

	"github.com/acpgen/acpgen/internal/config"
	"github.com/acpgen/acpgen/internal/gomod"
	"github.com/acpgen/acpgen/internal/input"
	"github.com/acpgen/acpgen/internal/output"
	"github.com/acpgen/acpgen/internal/pipeline"
	"github.com/acpgen/acpgen/internal/source"
	"github.com/acpgen/acpgen/internal/testutil"
	"github.com/acpgen/acpgen/internal/text"
	"github.com/acpgen/acpgen/loader"
	"github.com/acpgen/acpgen/model"
)

const module = "example.com/m"

type schemaID struct {
	version int
	sum     [sha256.Size]byte
}

// series is the schemas of one version and form across releases.
type series struct {
	version  int
	unstable bool
}

// listSeries assigns a version that has only one form to both series.
func (r release) listSeries(version int, unstable bool) []series {
	if len(r.revisions[version].Files) == 1 {
		return []series{{version, false}, {version, true}}
	}
	return []series{{version, unstable}}
}

// project is one form of each version in a release, as a user would generate them.
type project struct {
	name    string
	schemas map[int]input.File
	ids     []schemaID
}

func (r release) selectProject(unstable bool) project {
	p := project{name: r.version, schemas: map[int]input.File{}}
	if unstable {
		p.name += " unstable"
	}
	for _, version := range slices.Sorted(maps.Keys(r.revisions)) {
		p.schemas[version] = r.revisions[version].SelectSchema(unstable)
		p.ids = append(p.ids, schemaID{version, sha256.Sum256(p.schemas[version].Data)})
	}
	return p
}

func (p project) getCacheKey() string { return fmt.Sprint(p.ids) }

type buildResult struct {
	bindings []*bindings
	note     string
}

type bindings struct {
	name     string
	id       schemaID
	protocol *model.Protocol
	pkg      *types.Package
}

func (p project) buildOutput(ctx context.Context, shouldCompile bool) (*buildResult, error) {
	if err := p.checkNoWarnings(); err != nil {
		return nil, err
	}
	loadedProject, err := pipeline.LoadProjectWithSchemas(&config.Config{V1: p.schemas[1].Name, V2: p.schemas[2].Name}, p.schemas)
	if err != nil {
		return nil, err
	}
	tree, err := loadedProject.GenerateTree(gomod.Target{ImportPath: module, Starter: gomod.BuildStarterFiles(module)})
	if err != nil {
		return nil, err
	}
	packages, err := testutil.TypeCheckPackages(tree.Files, module)
	if err != nil {
		return nil, err
	}
	var result buildResult
	for i, protocol := range loadedProject.Protocols {
		result.bindings = append(result.bindings, &bindings{p.name, p.ids[i], protocol, packages[path.Join(module, protocol.GetPackageName())]})
	}
	if len(loadedProject.Protocols) > 1 && loadedProject.Mapping == nil {
		result.note = " (without the adapter)"
	} else if disabledCount := len(loadedProject.DisabledFeatures); disabledCount > 0 {
		result.note = " (" + text.FormatCount(disabledCount, "disabled feature") + ")"
	}
	if shouldCompile {
		err = compileTree(ctx, tree)
	}
	return &result, err
}

// checkNoWarnings fails if a part of a schema is omitted or becomes raw JSON.
func (p project) checkNoWarnings() error {
	for version, schema := range p.schemas {
		in, err := source.NewLoaderInput(version, schema)
		if err != nil {
			return err
		}
		_, warnings, err := loader.LoadProtocol(in)
		if err != nil {
			return err
		}
		// An old release can have capabilities that no built-in overlay describes.
		if i := slices.IndexFunc(warnings, func(d *model.Diagnostic) bool { return d.Code != "ungated-capability" }); i >= 0 {
			return warnings[i]
		}
	}
	return nil
}

func compileTree(ctx context.Context, tree *output.Tree) (err error) {
	if tree.Dir, err = os.MkdirTemp("", "acpgen-release-"); err != nil {
		return err
	}
	defer os.RemoveAll(tree.Dir)
	if _, err := tree.WriteChanges(); err != nil {
		return err
	}
	// With -trimpath, the build cache reuses the packages that two releases share.
	cmd := exec.CommandContext(ctx, "go", "build", "-trimpath", "./...")
	cmd.Dir = tree.Dir
	cmd.Env = append(cmd.Environ(), "GOWORK=off")
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w\n%s", err, out)
	}
	return nil
}

// compareGoBreaks fails unless the comparison of the models finds a break for Go callers
// exactly when apidiff finds one in the packages.
func compareGoBreaks(before, after *bindings) error {
	var modelBreaks, apidiffBreaks []string
	for _, change := range model.CompareProtocols(before.protocol, after.protocol) {
		if change.BreaksGo {
			modelBreaks = append(modelBreaks, change.Element+": "+change.Text)
		}
	}
	for _, change := range apidiff.Changes(before.pkg, after.pkg).Changes {
		if !change.Compatible {
			apidiffBreaks = append(apidiffBreaks, change.Message)
		}
	}
	switch {
	case modelBreaks == nil && apidiffBreaks != nil:
		return errors.New("only apidiff reports a Go break:\n\t" + strings.Join(apidiffBreaks, "\n\t"))
	case modelBreaks != nil && apidiffBreaks == nil:
		return errors.New("only acpgen diff reports a Go break:\n\t" + strings.Join(modelBreaks, "\n\t"))
	}
	return nil
}
