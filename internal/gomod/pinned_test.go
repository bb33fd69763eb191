package gomod_test

import (
	"os"
	"strings"
	"testing"

	"github.com/acpgen/acpgen/internal/gomod"
)

func TestStarterVersionsMatchGoMod(t *testing.T) {
	starterFiles := gomod.BuildStarterFiles("m", "remote")
	_, requirements, _ := strings.Cut(string(starterFiles["go.mod"]), "require (\n")
	for name, lines := range map[string]string{"go.sum": string(starterFiles["go.sum"]), "go.mod": requirements} {
		repositoryFile, err := os.ReadFile("../../" + name)
		for expected := range strings.Lines(lines) {
			if err != nil || !strings.Contains(string(repositoryFile), expected) {
				t.Errorf("%s lacks %q: %v", name, expected, err)
			}
		}
	}
}
