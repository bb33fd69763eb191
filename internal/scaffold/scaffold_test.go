package scaffold

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/acpgen/acpgen/internal/gomod"
	"github.com/acpgen/acpgen/internal/testutil"
)

func newProjectWithDefaults(t *testing.T, p Project) Project {
	t.Helper()
	if err := p.ApplyDefaults(); err != nil {
		t.Fatal(err)
	}
	return p
}

func TestNameDefaultsToDirectorySlug(t *testing.T) {
	for dir, expected := range map[string]string{"a/Mon Agent Privé/": "mon-agent-prive", "Prive\u0301": "prive", "my_agent.v2": "my-agent-v2", ".": "scaffold"} {
		if p := newProjectWithDefaults(t, Project{Kind: Kinds[0], Dir: dir}); p.Name != expected || p.GetBinaryName() != expected {
			t.Errorf("the directory %q results in %+v, expected the name %s", dir, p, expected)
		}
	}
}

func TestWritesToAnEmptyDirectoryWithoutGo(t *testing.T) {
	t.Setenv("PATH", "")
	dir := filepath.Join(t.TempDir(), "Mon Agent Privé")
	if err := os.Mkdir(dir, 0o777); err != nil {
		t.Fatal(err)
	}
	if err := newProjectWithDefaults(t, Project{Kind: Kinds[0], Dir: dir, Protocol: V2}).WriteFiles(); err != nil {
		t.Fatal(err)
	}
	if files := testutil.ReadFiles(t, dir); files["go.sum"] == nil || files["generated/acptest/pair.go"] == nil || files[".gitignore"] == nil {
		t.Errorf("the project has only %d files", len(files))
	}
}

// The steps of .ci/run build each project. This test checks what needs no download.
func TestEveryProjectPinsTestedVersions(t *testing.T) {
	for _, kind := range Kinds {
		var projects []Project
		for _, protocol := range kind.Protocols {
			projects = append(projects, Project{Kind: kind, Dir: "x", Protocol: protocol})
		}
		for _, model := range kind.Models {
			projects = append(projects, Project{Kind: kind, Dir: "x", Model: model})
		}
		for _, project := range projects {
			variant := string(project.Protocol) + project.Model
			files, err := newProjectWithDefaults(t, project).renderTemplates()
			if err != nil {
				t.Fatal(err)
			}
			for line := range strings.Lines(string(gomod.BuildStarterFiles("m")["go.sum"])) {
				module, _, _ := strings.Cut(line, " ")
				if bytes.Contains(files["go.mod"], []byte(module)) && !bytes.Contains(files["go.sum"], []byte(line)) {
					t.Errorf("%s, %s: go.sum lacks %s", kind.Name, variant, line)
				}
			}
			for _, settings := range regexp.MustCompile("(?s)```json\n(.*?)```").FindAllSubmatch(files["README.md"], -1) {
				if !json.Valid(settings[1]) {
					t.Errorf("%s, %s: README.md contains invalid JSON: %s", kind.Name, variant, settings[1])
				}
			}
		}
	}
}
