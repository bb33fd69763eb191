package main

import (
	"bytes"
	"flag"
	"fmt"
	"go/format"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"github.com/acpgen/acpgen/emit"
	"github.com/acpgen/acpgen/internal/gomod"
	"github.com/acpgen/acpgen/internal/testutil"
)

var update = flag.Bool("update", false, "rewrite the expected files under golden/")

const goldenModule = "example.com/m"

// fileTotal matches a file count. It includes the runtime files, which no golden case tests.
var fileTotal = regexp.MustCompile(`(\(|All )\d\d+ files`)

// runMainVariable makes the test binary act as acpgen.
const runMainVariable = "ACPGEN_TEST_RUN_MAIN"

func TestMain(m *testing.M) {
	if os.Getenv(runMainVariable) != "" {
		os.Args[0] = "acpgen"
		main()
	}
	m.Run()
}

// TestGoldenCasesMatchOutput runs the cases that golden/README.md describes.
func TestGoldenCasesMatchOutput(t *testing.T) {
	scripts, _ := filepath.Glob(filepath.Join(testutil.Root, "golden", "*", "commands"))
	if len(scripts) == 0 {
		t.Fatal("there are no golden cases")
	}
	for _, script := range scripts {
		dir := filepath.Dir(script)
		t.Run(filepath.Base(dir), func(t *testing.T) {
			t.Parallel()
			actual, expectedDir := runGoldenCase(t, dir), filepath.Join(dir, "want")
			if *update {
				if err := os.RemoveAll(expectedDir); err != nil {
					t.Fatal(err)
				}
				testutil.WriteFiles(t, expectedDir, actual)
			}
			compareFiles(t, testutil.ReadFiles(t, expectedDir), actual)
		})
	}
}

func runGoldenCase(t *testing.T, dir string) emit.Files {
	t.Helper()
	inputs := gomod.BuildStarterFiles(goldenModule)
	maps.Copy(inputs, testutil.ReadFiles(t, dir))
	maps.DeleteFunc(inputs, func(name string, _ []byte) bool { return strings.HasPrefix(name, "want/") })
	workDir := t.TempDir()
	testutil.WriteFiles(t, workDir, inputs)

	var transcript bytes.Buffer
	var keepPatterns []string
	for line := range strings.Lines(string(inputs["commands"])) {
		switch words := strings.Fields(line); {
		case len(words) == 0 || words[0] == "#":
		case words[0] == "keep":
			keepPatterns = append(keepPatterns, words[1:]...)
		default:
			recordCommandWithRunner(t, workDir, &transcript, words, func(t *testing.T, args ...string) (int, string, string) {
				t.Helper()
				return runChildProcess(t, workDir, args)
			})
		}
	}
	files := testutil.ReadFiles(t, workDir)
	if err := testutil.TypeCheckFiles(filterRootModule(files), goldenModule); err != nil {
		t.Error(err)
	}
	for name, data := range files {
		if _, isInput := inputs[name]; !isInput && path.Ext(name) == ".go" && !testutil.IsRuntime(path.Dir(name)) {
			if formatted, _ := format.Source(data); !bytes.Equal(formatted, data) {
				t.Errorf("gofmt would change %s", name)
			}
		}
	}
	for name := range inputs {
		if _, ok := files[name]; !ok {
			fmt.Fprintln(&transcript, "removed:", name)
		}
	}
	maps.DeleteFunc(files, func(name string, data []byte) bool {
		input, isInput := inputs[name]
		return isInput && bytes.Equal(input, data) || testutil.IsRuntime(path.Dir(name)) || keepPatterns != nil && !matchesAnyPattern(keepPatterns, name)
	})
	files["transcript.txt"] = fileTotal.ReplaceAll(transcript.Bytes(), []byte("${1}N files"))
	return files
}

// filterRootModule omits new projects, which have their own module path and tests.
func filterRootModule(files emit.Files) emit.Files {
	rootFiles := maps.Clone(files)
	maps.DeleteFunc(rootFiles, func(name string, _ []byte) bool {
		topDirectory, _, isNested := strings.Cut(name, "/")
		return isNested && files[topDirectory+"/go.mod"] != nil
	})
	return rootFiles
}

func recordCommand(t *testing.T, transcript *bytes.Buffer, words []string) {
	t.Helper()
	recordCommandWithRunner(t, ".", transcript, words, runAcpgen)
}

// runChildProcess lets tests with different working directories run in parallel.
func runChildProcess(t *testing.T, workDir string, args []string) (status int, stdout, stderr string) {
	t.Helper()
	executable, err := os.Executable()
	testutil.RequireNoError(t, err)
	var out, diagnostics strings.Builder
	cmd := exec.CommandContext(t.Context(), executable, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = workDir, &out, &diagnostics
	cmd.Env = append(cmd.Environ(), runMainVariable+"=1")
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return cmd.ProcessState.ExitCode(), out.String(), diagnostics.String()
}

func recordCommandWithRunner(t *testing.T, workDir string, transcript *bytes.Buffer, words []string, runCommand func(*testing.T, ...string) (int, string, string)) {
	t.Helper()
	filesBefore := testutil.ReadFiles(t, workDir)
	status, stdout, stderr := runCommand(t, words[1:]...)
	fmt.Fprintf(transcript, "$ %s\n%s", strings.Join(words, " "), stdout)
	for line := range strings.Lines(stderr) {
		fmt.Fprint(transcript, "[stderr] ", line)
	}
	fmt.Fprintf(transcript, "[exit %d]\n", status)
	if status == 2 && !maps.EqualFunc(filesBefore, testutil.ReadFiles(t, workDir), bytes.Equal) {
		t.Errorf("%s exited with status 2 and changed a file", words)
	}
}

func matchesAnyPattern(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matchesPath, _ := path.Match(pattern, name)
		matchesBaseName, _ := path.Match(pattern, path.Base(name))
		return matchesPath || matchesBaseName
	})
}

// runAcpgen runs the command in this process.
func runAcpgen(t *testing.T, args ...string) (status int, stdout, stderr string) {
	t.Helper()
	var out, diagnostics strings.Builder
	status = runCLI(t.Context(), append([]string{"acpgen"}, args...), &out, &diagnostics)
	return status, out.String(), diagnostics.String()
}

func compareFiles(t *testing.T, expected, actual emit.Files) {
	t.Helper()
	allFiles := maps.Clone(expected)
	maps.Copy(allFiles, actual)
	for _, name := range slices.Sorted(maps.Keys(allFiles)) {
		if !bytes.Equal(expected[name], actual[name]) {
			t.Errorf("%s differs:\n%s", name, udiff.Unified("expected", "actual", string(expected[name]), string(actual[name])))
		}
	}
}

func TestCommittedOutputIsCurrent(t *testing.T) {
	t.Chdir(testutil.Root)
	if status, stdout, stderr := runAcpgen(t, "check", "--strict"); status != 0 {
		t.Errorf("run go generate ./...\n%s%s", stdout, stderr)
	}
}
