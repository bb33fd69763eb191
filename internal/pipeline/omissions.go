package pipeline

import (
	"path/filepath"
	"slices"

	"github.com/acpgen/acpgen/internal/output"
)

// Omission is a package that cannot be generated from the project's schemas.
type Omission struct {
	// Package is its directory in the output directory.
	Package string `json:"package"`
	Reason  string `json:"reason"`
}

func (p *Project) omitPackage(directory, reason string) {
	p.omitted = append(p.omitted, Omission{directory, reason})
}

func (p *Project) isOmitted(directory string) bool {
	return slices.ContainsFunc(p.omitted, func(o Omission) bool { return o.Package == directory })
}

// ListLostPackages returns the omitted packages that changes remove from the output directory.
func (p *Project) ListLostPackages(changes []output.Change) []Omission {
	return slices.DeleteFunc(slices.Clone(p.omitted), func(o Omission) bool {
		directory := filepath.Join(p.Config.Out, filepath.FromSlash(o.Package))
		return !slices.ContainsFunc(changes, func(c output.Change) bool { return filepath.Dir(c.Path) == directory })
	})
}
