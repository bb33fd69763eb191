// Package scaffold writes new projects. It needs neither the network nor the go
// command, since the templates pin every dependency.
package scaffold

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/mod/module"
	"golang.org/x/text/unicode/norm"

	"github.com/acpgen/acpgen/internal/source"
)

// Project describes a project to write. It is the input of the templates.
type Project struct {
	Kind Kind
	Dir  string
	// Model is one of Kind.Models.
	Model string
	// Name is the name that the program reports to its peers.
	Name     string
	Module   string
	Protocol Protocol
	// Revisions, if set, are pinned instead of the built-in schemas.
	Revisions source.Revisions
	Unstable  bool
	// OnWarning, if set, is called for each warning about the schemas.
	OnWarning func(error)
}

// GetBindingsPath returns the import path of the bindings' directory.
func (p Project) GetBindingsPath() string { return p.Module + "/" + generatedDir }

// GetBinaryName returns the name of the file that go build writes.
func (p Project) GetBinaryName() string {
	withoutVersion, _, _ := module.SplitPathVersion(p.Module)
	return path.Base(cmp.Or(withoutVersion, p.Module))
}

// NeedsAdapter reports whether the project, which is written for v2, must translate.
func (p Project) NeedsAdapter() bool { return p.Protocol != V2 }

// ApplyDefaults sets the defaults of the name, module and protocol, and checks them.
func (p *Project) ApplyDefaults() error {
	p.Protocol = cmp.Or(p.Protocol, p.Kind.Protocols[0])
	if !slices.Contains(p.Kind.Protocols, p.Protocol) {
		return fmt.Errorf("--protocol is %q; it must be one of: %s", p.Protocol, p.Kind.FormatProtocols())
	}
	if err := p.applyModelDefault(); err != nil {
		return err
	}
	const nameRule = "must start with a letter from a to z, and contain only those, digits and hyphens"
	if p.Name == "" {
		dir, err := filepath.Abs(p.Dir)
		if err != nil {
			return err
		}
		if p.Name = buildSlug(filepath.Base(dir)); !namePattern.MatchString(p.Name) {
			return fmt.Errorf("cannot name the program after the directory %q: a name %s; choose one with --name", filepath.Base(dir), nameRule)
		}
	}
	if !namePattern.MatchString(p.Name) {
		return fmt.Errorf("the name %q %s", p.Name, nameRule)
	}
	p.Module = cmp.Or(p.Module, "example.com/"+p.Name)
	if err := p.checkModule(); err != nil {
		return fmt.Errorf("%w; choose another with --module, such as github.com/you/my-%s", err, p.Kind.Name)
	}
	return nil
}

// namePattern is the ACP Registry's rule for an id.
var namePattern = regexp.MustCompile(`^[a-z][a-z0-9-]*$`)

// buildSlug converts "Mon Agent Privé" to "mon-agent-prive".
func buildSlug(text string) string {
	unaccented := strings.Map(func(c rune) rune {
		if unicode.Is(unicode.Mn, c) {
			return -1
		}
		return unicode.ToLower(c)
	}, norm.NFKD.String(text))
	isSeparator := func(c rune) bool { return (c < 'a' || c > 'z') && (c < '0' || c > '9') }
	return strings.Join(strings.FieldsFunc(unaccented, isSeparator), "-")
}

// reservedPaths holds the top-level standard packages, and the go command's package patterns.
var reservedPaths = strings.Fields(`C all archive bufio builtin bytes cmd cmp compress container context crypto database debug embed encoding
	errors expvar flag fmt go hash html image index internal io iter log main maps math mime net os path plugin reflect regexp runtime slices
	sort std strconv strings structs sync syscall testing text time tool toolchain unicode unique unsafe weak work`)

func (p *Project) checkModule() error {
	if err := module.CheckImportPath(p.Module); err != nil {
		return fmt.Errorf("the module path %q is invalid: %w", p.Module, err.(*module.InvalidPathError).Err) //nolint:errorlint // CheckImportPath never wraps the error
	}
	elements := strings.Split(p.Module, "/")
	_, _, isVersionValid := module.SplitPathVersion(p.Module)
	switch {
	case !isVersionValid:
		return fmt.Errorf("the module path %q ends in a version, which must be /v2 or later", p.Module)
	case slices.Contains(reservedPaths, elements[0]) || slices.Contains(elements, "vendor"):
		return fmt.Errorf("the module path %q is reserved by Go", p.Module)
	case strings.EqualFold(p.GetBinaryName(), generatedDir):
		return fmt.Errorf("the module path %q would give the program the name of its bindings' directory", p.Module)
	}
	return nil
}
