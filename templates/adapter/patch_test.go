package adapter_test

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/acpgen/acpgen/emit"
	"github.com/acpgen/acpgen/internal/testutil"
)

// convertPatchToV1 returns the content that a v1 client receives for a v2 diff.
func convertPatchToV1(t *testing.T, patch string, changes ...object) (content []any) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		runner := &scriptRunner{fixture: newFixture(t)}
		runner.runLines("v2agent {}", "open")
		diff := object{"type": "diff", "changes": changes, "patch": object{"format": "git_patch", "text": patch}}
		update := object{"sessionUpdate": "tool_call_update", "toolCallId": "t", "content": []any{diff}}
		runner.agent.sendMessage(message{Method: "session/update", Params: encodeJSON(object{"sessionId": "s", "update": update})})
		content = getPath(decodeJSON(runner.client.collectMessages()[0].Params), "update.content").([]any)
	})
	return content
}

func TestGitHunksConvertToDiffs(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil || runtime.GOOS == "windows" {
		t.Skip("the test requires git, and file names that are invalid on Windows")
	}
	random, directory := rand.New(rand.NewPCG(3, 4)), t.TempDir()
	oldFiles, newFiles := emit.Files{}, emit.Files{}
	var changes []object
	for i := range 60 {
		name := fmt.Sprint("f", i, []string{"", " b", `"\`, "é", "\t"}[i%5])
		var oldText, newText string
		for line := range random.IntN(40) {
			text := fmt.Sprint([]string{"", "-- ", "++ ", "@@ ", `\ `, "diff --git "}[random.IntN(6)], line, ";", []string{"\n", "\r\n", "\n\n"}[random.IntN(3)])
			oldText += text
			newText += []string{text, text, text, text, text, text, text, text, "", "new " + text}[random.IntN(10)]
		}
		newText += []string{"end", "end\n"}[i%2]
		operation := []string{"add", "delete", "modify", "modify"}[i%4]
		if operation != "add" {
			oldFiles[name] = []byte(oldText)
		}
		if operation != "delete" {
			newFiles[name] = []byte(newText)
		}
		changes = append(changes, object{"operation": operation, "path": "/w/" + name})
	}
	testutil.WriteFiles(t, filepath.Join(directory, "a"), oldFiles)
	testutil.WriteFiles(t, filepath.Join(directory, "b"), newFiles)
	git := exec.Command("git", "-c", "core.autocrlf=false", "diff", "--no-index", "--no-prefix", "--no-renames", "--no-ext-diff", "--no-color", "a", "b")
	git.Dir = directory
	patch, _ := git.Output() // the exit status is 1 for differences
	files := maps.Clone(oldFiles)
	for _, diff := range convertPatchToV1(t, string(patch), changes...) {
		path, isDiff := getPath(diff, "path").(string)
		if !isDiff {
			t.Fatalf("got %v, expected only diffs", diff)
		}
		name := strings.TrimPrefix(path, "/w/")
		oldText, _ := getPath(diff, "oldText").(string)
		files[name] = []byte(strings.Replace(string(files[name]), oldText, getPath(diff, "newText").(string), 1))
		if getPath(diff, "_meta.kind") == "delete" {
			delete(files, name)
		}
	}
	if !maps.EqualFunc(files, newFiles, bytes.Equal) {
		t.Errorf("the diffs produce %q, expected %q", files, newFiles)
	}
}

func TestMovedFileKeepsItsHunksAndOldPath(t *testing.T) {
	const patch = "diff --git a/x b/y\nrename from x\nrename to y\n--- a/x\n+++ b/y\n@@ -1 +1 @@\n-a\n+b\n"
	content := convertPatchToV1(t, patch, object{"operation": "move", "oldPath": "/w/x", "path": "/w/y"})
	expected := `[{"newText":"b\n","oldText":"a\n","path":"/w/y","type":"diff"},{"content":{"text":"- move ` + "`/w/x` to `/w/y`" + `","type":"text"},"type":"content"}]`
	if actual := string(encodeJSON(content)); actual != expected {
		t.Errorf("got %s, expected %s", actual, expected)
	}
}
