package testutil

import (
	"bytes"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	emitgo "github.com/acpgen/acpgen/emit/go"
	"github.com/acpgen/acpgen/templates"
)

// ExitIfOutputIsStale ends the test binary unless generated/ holds the current code
// of each template directory. Call it from TestMain wherever tests use that copy.
func ExitIfOutputIsStale(directories ...string) {
	for _, directory := range directories {
		if err := compareWithTemplate(directory); err != nil {
			fmt.Fprintf(os.Stderr, "%v; run go generate ./...\n", err)
			os.Exit(1)
		}
	}
}

func compareWithTemplate(directory string) error {
	expected, err := emitgo.CopyPackage(templates.Package{Directory: directory}, "github.com/acpgen/acpgen/generated")
	if err != nil {
		return err
	}
	generatedPaths, _ := filepath.Glob(filepath.Join(Root, "generated", directory, "*.go")) // the pattern is valid
	// Package conformance also has one emitted file for each version.
	generatedPaths = slices.DeleteFunc(generatedPaths, func(name string) bool { return strings.HasSuffix(name, "_schema.go") })
	for _, name := range generatedPaths {
		if actual, _ := os.ReadFile(name); !bytes.Equal(actual, expected[path.Join(directory, filepath.Base(name))]) {
			return fmt.Errorf("%s differs from its template", name)
		}
	}
	if len(generatedPaths) != len(expected) {
		return fmt.Errorf("generated/%s has %d Go files, expected %d", directory, len(generatedPaths), len(expected))
	}
	return nil
}
