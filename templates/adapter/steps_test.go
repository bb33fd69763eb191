package adapter_test

import (
	"encoding/base64"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"unicode/utf8"

	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/adapter"
	"github.com/acpgen/acpgen/generated/convert"
)

func convertDiffToPatch(t *testing.T, path string, oldText *string, newText string) *acpv2.ToolCallContentDiff {
	t.Helper()
	converter := convert.Converter{Steps: adapter.Steps()}
	out, ok := converter.ToolCallContentToV2(&acpv1.ToolCallContentDiff{Path: path, OldText: oldText, NewText: newText})
	if !ok {
		t.Fatal(converter.Losses)
	}
	return out.(*acpv2.ToolCallContentDiff)
}

func convertAddedFile(patch string) (text string, isDiff bool) {
	converter := convert.Converter{Steps: adapter.Steps()}
	out, _ := converter.ToolCallContentToV1(&acpv2.ToolCallContentDiff{
		Changes: []acpv2.DiffChange{{Operation: &acpv2.DiffChangeAdd{Path: "/a"}}},
		Patch:   &acpv2.DiffPatch{Format: acpv2.DiffPatchFormatGitPatch, Text: patch},
	})
	if diff, ok := out.(*acpv1.ToolCallContentDiff); ok {
		return diff.NewText, diff.OldText == nil
	}
	return out.(*acpv1.ToolCallContentContent).Content.(*acpv1.ContentBlockText).Text, false
}

func TestGitAppliesConvertedPatches(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil || runtime.GOOS == "windows" {
		t.Skip("the test requires git, and file names that are invalid on Windows")
	}
	random := rand.New(rand.NewPCG(1, 2))
	fragments := []string{"a\n", "b\n", "c\n", "same\nsame\nsame\nsame\n", "\n", "\r\n", "é", "-- x\n", "@@ -1 +1 @@\n", "\\ No newline\n", " ", "\r"}
	generateText := func() (text string) {
		for range random.IntN(4) * random.IntN(12) {
			text += fragments[random.IntN(len(fragments))]
		}
		return text
	}
	directory, expected, patches := t.TempDir(), map[string]string{}, ""
	for i := range 600 {
		name := string(rune('a'+i%26)) + string(rune('a'+i/26)) + []string{"", " b", `"\`, "é", "\t", "\n", " b\"", " "}[random.IntN(8)]
		var oldText *string
		if i%4 > 0 {
			oldText = new(generateText())
			if err := os.WriteFile(filepath.Join(directory, name), []byte(*oldText), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		expected[name] = generateText()
		if oldText != nil && !strings.HasSuffix(*oldText, "\n") && !strings.HasSuffix(expected[name], "\n") {
			expected[name] += "\n" // otherwise both texts are snippets
		}
		if patch := convertDiffToPatch(t, "/w/"+name, oldText, expected[name]).Patch; patch != nil {
			patches += patch.Text
		}
	}
	git := exec.Command("git", "-c", "core.autocrlf=false", "apply", "-p2", "--whitespace=nowarn")
	git.Dir, git.Stdin = directory, strings.NewReader(patches)
	if out, err := git.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	for name, text := range expected {
		if actual, err := os.ReadFile(filepath.Join(directory, name)); err != nil || string(actual) != text {
			t.Errorf("file %q contains %q, %v; expected %q", name, actual, err, text)
		}
	}
}

func TestAddedFileConvertsToDiffOnlyIfComplete(t *testing.T) {
	const header = "diff --git a b\nnew file mode 100644\n"
	for patch, expected := range map[string]string{
		header:                                "",
		header + "index 0000000..e69de29\n":   "",
		header + "@@ -0,0 +1 @@\n+a":          "a\n",
		header + "@@ -0,0 +1,2 @@\n+a\r\n+\n": "a\r\n\n",
		header + "@@ -0,0 +1 @@\n+a\n\\ No newline at end of file\n": "a",
	} {
		if actual, isDiff := convertAddedFile(patch); !isDiff || actual != expected {
			t.Errorf("patch %q converts to text %q with isDiff %v", patch, actual, isDiff)
		}
	}
	for _, patch := range []string{
		"", header + "index 0000000..1234567\n", header + "Binary files differ\n", header + "@@ -0,0 +1,2 @@\n+a\n", header + "@@ -0,0 +1 @@\n+a\n+b\n",
		header + "@@ -1 +1 @@\n-a\n+b\n", header + "@@ -0,0 +1 @@\n+a\n" + header, header + "@@ -0,0 +1,99999999999999999999 @@\n+a\n",
		header + header, "diff --git c d\ndeleted file mode 100644\n" + header + "@@ -0,0 +1 @@\n+a\n",
	} {
		if actual, isDiff := convertAddedFile(patch); isDiff {
			t.Errorf("patch %q converts to a diff with text %q, expected Markdown", patch, actual)
		}
	}
}

func FuzzConvertPatch(f *testing.F) {
	f.Add("/a b", "a\n```\n")
	f.Add("/\n@@ ", "@@ -0,0 +1 @@\n+a\n\\")
	f.Fuzz(func(t *testing.T, path, text string) {
		if !utf8.ValidString(text) {
			t.Skip("a decoded string is valid UTF-8")
		}
		if actual, isDiff := convertAddedFile(convertDiffToPatch(t, path, nil, text).Patch.Text); !isDiff || actual != text {
			t.Errorf("the round trip returns text %q with isDiff %v", actual, isDiff)
		}
		if rendered, isDiff := convertAddedFile(text); !isDiff {
			checkCodeFence(t, rendered)
		}
		convertDiffToPatch(t, "/a", &path, text)
	})
}

// checkCodeFence checks that only the last line closes the code block.
func checkCodeFence(t *testing.T, rendered string) {
	t.Helper()
	if fence := rendered[strings.LastIndexByte(rendered, '\n')+1:]; strings.Trim(fence, "`") != "" || strings.Count(rendered, fence) != 2 {
		t.Errorf("the code fence of %q is closed early", rendered)
	}
}

// renderTerminal returns the final text that a v1 client receives for the chunks of a terminal.
func renderTerminal(t *testing.T, chunks ...string) (rendered string) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		runner := &scriptRunner{fixture: newFixture(t)}
		runner.runLines("v2agent {}", "open")
		for _, chunk := range chunks {
			runner.runLines("agent> :terminal_output_chunk {terminalId: x, data: '" + base64.StdEncoding.EncodeToString([]byte(chunk)) + "'}")
		}
		runner.runLines("agent> :tool_call_update {toolCallId: t, content: [{type: terminal, terminalId: x}]}")
		rendered = getPath(getPath(decodeJSON(runner.client.collectMessages()[0].Params), "update.content").([]any)[0], "content.text").(string)
	})
	return rendered
}

func TestTerminalTextOmitsControlSequences(t *testing.T) {
	for output, expected := range map[string]string{
		"\x1b[31;1mred\x1b[0m\r\n":                "red",
		"\x1b]0;title\x07a\x1b]8;;x\x1b\\b\x1b(B": "ab",
		"10%\r100%\ndone":                         "100%\ndone",
		"a\x00\x07\u009b\u202eb\tc":               "ab\tc",
		"a\xffb":                                  "a\uFFFDb",
		"a\x1b[3":                                 "a",
		"a\xf0\x9f\x99":                           "a",
		strings.Repeat("é", 40_000) + "!":         "[earlier output truncated]\n" + strings.Repeat("é", 32<<10-1) + "!",
	} {
		if actual := renderTerminal(t, output); actual != "```console\n"+expected+"\n```" {
			t.Errorf("%.40q is rendered as %.80q", output, actual)
		}
	}
}

func TestTerminalTextIsIndependentOfChunkBoundaries(t *testing.T) {
	const output = "é\x1b[1m```\r\n`\x00``\x1b]0;🙂\x1b\\🙂"
	expected := renderTerminal(t, output)
	checkCodeFence(t, expected)
	for splitIndex := range len(output) {
		if actual := renderTerminal(t, output[:splitIndex], output[splitIndex:]); actual != expected {
			t.Errorf("split at index %d, the output is rendered as %q, expected %q", splitIndex, actual, expected)
		}
	}
}
