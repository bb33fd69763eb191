package manual

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/acpgen/acpgen/internal/testutil"
)

// exemptions maps the prefix of each command or block that this package does not run
// to the reason.
var exemptions = map[string]string{
	"acpgen update":                     "needs GitHub; TestUpdate… in cmd/acpgen runs it against a loopback server",
	"acpgen diff acp-schemas/v2 latest": "needs GitHub, as above",
	"name: Follow the ACP schema":       "runs on GitHub Actions",
	"name: Publish the ACP reference":   "runs on GitHub Actions",
	`{ "agent_servers":`:                "is read by an editor",
	".ci/run":                           "runs this test",
	"interop/run":                       "is a step of .ci/run",
	"go run ./internal/cmd/releases":    "downloads every release; a step of .ci/run takes a sample",
	"go run -C bench .":                 "takes minutes, and requires an idle machine",
}

// quotableFiles lists, by language, the files that blocks may quote. Other tests compile,
// load or produce each of them.
var quotableFiles = map[string][]string{
	"go": {
		"examples/*/main.go", "extension/extension_test.go", "templates/*/example_test.go",
		"cmd/acpgen/testdata/extension/main.go", "interop/testdata/mcp/main.go", "interop/migration/*_test.go",
	},
	"json": {"golden/extension/acme.json", "templates/sessions/testdata/*/*.jsonl"},
	"text": {"golden/*/want/transcript.txt"},
}

func normalizeWhitespace(text string) string { return strings.Join(strings.Fields(text), " ") }

// findExemption returns the key of exemptions that covers a command or block, or "".
func findExemption(text string) string {
	for prefix := range exemptions {
		if strings.HasPrefix(normalizeWhitespace(text)+" ", prefix+" ") {
			return prefix
		}
	}
	return ""
}

func TestEveryBlockIsCovered(t *testing.T) {
	sources := map[string]string{}
	for language, patterns := range quotableFiles {
		sources[language] = normalizeWhitespace(strings.Join(slices.Collect(maps.Values(readMatchingFiles(t, patterns...))), "\x00"))
	}
	unusedExemptions := maps.Clone(exemptions)
	for _, p := range loadPages(t) {
		for i, b := range p.blocks {
			switch {
			case b.language == "sh": // TestCommandsSucceed runs the others
				for _, command := range b.listCommands() {
					delete(unusedExemptions, findExemption(command))
				}
			case b.language == "console" && i > 0 && p.blocks[i-1].language == "sh":
			case b.language == "yaml" && b.file != "": // TestYAMLBlocksAreAccepted
			case findExemption(b.text) != "":
				delete(unusedExemptions, findExemption(b.text))
			case quotableFiles[b.language] == nil:
				t.Errorf("%s: no test covers this block; see go doc ./internal/integration/manual", b.position)
			case !strings.Contains(sources[b.language], normalizeWhitespace(b.text)):
				t.Errorf("%s: this is not an excerpt of %s:\n%s", b.position, strings.Join(quotableFiles[b.language], ", "), b.text)
			}
		}
	}
	for prefix := range unusedExemptions {
		t.Errorf("no page needs the exemption %q", prefix)
	}
}

func TestExamplesAreNotDuplicated(t *testing.T) {
	positions := map[string]string{}
	for _, p := range loadPages(t) {
		for _, b := range p.blocks {
			if previousPosition, isDuplicate := positions[normalizeWhitespace(b.text)]; isDuplicate {
				t.Errorf("%s repeats the block at %s; link to it instead", b.position, previousPosition)
			}
			positions[normalizeWhitespace(b.text)] = b.position
		}
	}
}

// TestYAMLBlocksAreAccepted generates the golden project "extension" with each YAML block in place of
// the file that the block names.
func TestYAMLBlocksAreAccepted(t *testing.T) {
	t.Parallel()
	for _, p := range loadPages(t) {
		for _, b := range p.blocks {
			if b.language != "yaml" || b.file == "" {
				continue
			}
			t.Run(b.position, func(t *testing.T) {
				t.Parallel()
				s := newSandbox(t)
				files := testutil.ReadFiles(t, testutil.Root+"/golden/extension")
				if files[b.file] == nil {
					t.Fatalf("golden/extension has no %s to replace", b.file)
				}
				files[b.file] = []byte(b.text)
				testutil.WriteFiles(t, s.dir, files)
				s.runCommand("acpgen generate --strict", "")
			})
		}
	}
}
