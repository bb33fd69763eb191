package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/acpgen/acpgen/emit"
	"github.com/acpgen/acpgen/internal/gomod"
	"github.com/acpgen/acpgen/internal/input"
	"github.com/acpgen/acpgen/internal/testutil"
	"github.com/acpgen/acpgen/schemas"
)

// No test may connect to GitHub or use the developer's token.
func init() {
	os.Setenv("ACPGEN_GITHUB_API", "unset")
	os.Unsetenv("GH_TOKEN")
	os.Unsetenv("GITHUB_TOKEN")
}

// scenario is a golden case that needs more than a list of commands. Its
// transcript is golden/update-scenarios/NAME.txt.
type scenario struct {
	*testing.T
	transcript bytes.Buffer
	// old, additive and breaking are three revisions of one schema.
	old, additive, breaking string
	aliases                 []string
}

func newScenario(t *testing.T, config string) *scenario {
	t.Helper()
	revisions := testutil.ReadFiles(t, filepath.Join(testutil.Root, "golden", "diff"))
	s := &scenario{T: t, old: string(revisions["old.json"]), additive: string(revisions["additive.json"]), breaking: string(revisions["breaking.json"])}
	t.Chdir(t.TempDir())
	testutil.WriteFiles(t, ".", gomod.BuildStarterFiles(goldenModule))
	testutil.WriteFiles(t, ".", emit.Files{"acpgen.yaml": []byte(config), "old.json": []byte(s.old)})
	t.Cleanup(func() {
		dir, name := filepath.Join(testutil.Root, "golden", "update-scenarios"), strings.TrimPrefix(t.Name(), "TestUpdate")+".txt"
		text := strings.NewReplacer(append(s.aliases, string(os.PathSeparator), "/")...).Replace(s.transcript.String())
		actual := emit.Files{name: fileTotal.ReplaceAll([]byte(text), []byte("${1}N files"))}
		if *update {
			testutil.WriteFiles(t, dir, actual)
		}
		compareFiles(t, emit.Files{name: testutil.ReadFiles(t, dir)[name]}, actual)
	})
	return s
}

// runCommand also fails the test if a failing command changes a file.
func (s *scenario) runCommand(line string) { recordCommand(s.T, &s.transcript, strings.Fields(line)) }

func (s *scenario) addNote(text string) { fmt.Fprintf(&s.transcript, "\n# %s\n", text) }

func (s *scenario) showFile(name string) {
	fmt.Fprintf(&s.transcript, "$ cat %s\n%s", name, testutil.ReadFiles(s.T, ".")[name])
}

func (s *scenario) startGitHub() *fakeGitHub {
	buildStableAssets := func(schema string) map[string]string { return map[string]string{"schema.json": schema} }
	releases := []fakeRelease{
		{tag: "schema-v1.13.0", draft: true, assets: buildStableAssets(s.breaking)},
		{tag: "schema-v1.12.0"}, // a release without uploaded assets
		{tag: "schema-v1.11.0-rc.1", prerelease: true, assets: buildStableAssets(s.breaking)},
		{tag: "schema-v1.9.0", assets: buildStableAssets(s.old)},
		{tag: "schema-v2.0.0-alpha.9", prerelease: true, assets: buildStableAssets(s.old)},
	}
	for i := range 220 {
		releases = append(releases, fakeRelease{tag: "v1.50." + strconv.Itoa(i), assets: buildStableAssets("{}")})
	}
	github := newFakeGitHub(s.T, append(releases,
		fakeRelease{tag: "schema-v1.10.0", assets: map[string]string{"schema.json": s.additive, "schema.unstable.json": s.breaking, "meta.json": "{}"}},
		fakeRelease{tag: "schema-v2.0.0-alpha.10", prerelease: true, assets: buildStableAssets(s.old)},
	))
	s.aliases = append(s.aliases, github.storage.URL, "http://storage")
	return github
}

func TestUpdateFetchesFromGitHub(t *testing.T) {
	s := newScenario(t, "v1: old.json\nv2: old.json\nadapter: false\n")
	github := s.startGitHub()
	t.Setenv("GITHUB_TOKEN", "secret")
	s.addNote("the highest full release, wherever it is listed; a pre-release where there is no other")
	s.runCommand("acpgen update")
	s.showFile("acpgen.yaml")
	s.showFile("acp-schemas/v1/pin.yaml")
	s.runCommand("acpgen update")
	s.addNote("one version moves, here backwards, and the form that the release lacks is removed")
	s.runCommand("acpgen update 1.9.0")
	s.showFile("acp-schemas/v1/pin.yaml")
	s.runCommand("acpgen diff schema-v1.9.0 v1 --pre --format markdown")
	if expected := map[string][]string{"api": {"Bearer secret"}, "storage": {""}}; !maps.EqualFunc(github.tokens, expected, slices.Equal) {
		t.Errorf("the server received the tokens %q", github.tokens)
	}

	s.addNote("later runs are offline, also in a checkout with CRLF")
	github.api.Close()
	files := testutil.ReadFiles(t, ".")
	for name, data := range files {
		files[name] = bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n"))
	}
	testutil.WriteFiles(t, ".", files)
	s.runCommand("acpgen check")
}

func TestUpdateStaysOnPrereleases(t *testing.T) {
	s := newScenario(t, "v1: old.json\n")
	s.startGitHub()
	s.runCommand("acpgen update 1.11.0-rc.1")
	s.runCommand("acpgen update")
}

func TestUpdateReportsFailures(t *testing.T) {
	s := newScenario(t, "v1: old.json\n")
	github := s.startGitHub()
	s.runCommand("acpgen update 1.9.0")
	respondWithStatus := func(status int, header ...string) func(http.ResponseWriter, *http.Request) bool {
		return func(w http.ResponseWriter, _ *http.Request) bool {
			for pair := range slices.Chunk(header, 2) {
				w.Header().Set(pair[0], pair[1])
			}
			w.WriteHeader(status)
			return true
		}
	}
	// Only the unstable asset fails, so the release is partially downloaded.
	serveUnstableAsset := func(length int, body string) func(http.ResponseWriter, *http.Request) bool {
		return func(w http.ResponseWriter, r *http.Request) bool {
			if !strings.HasSuffix(r.URL.Path, "unstable.json") {
				return false
			}
			if length > 0 {
				w.Header().Set("Content-Length", strconv.Itoa(length))
			}
			fmt.Fprint(w, body)
			return true
		}
	}
	for _, test := range []struct {
		name         string
		api, storage func(http.ResponseWriter, *http.Request) bool
	}{
		{name: "rate limit", api: respondWithStatus(http.StatusForbidden, "X-RateLimit-Remaining", "0", "X-RateLimit-Reset", "1800000000")},
		{name: "secondary rate limit", api: respondWithStatus(http.StatusTooManyRequests, "Retry-After", "60")},
		{name: "forbidden", api: respondWithStatus(http.StatusForbidden, "X-RateLimit-Remaining", "59")},
		{name: "outage", api: respondWithStatus(http.StatusBadGateway)},
		{name: "a login page", api: respondWithStatus(http.StatusOK)},
		{name: "redirect loop", storage: respondWithStatus(http.StatusFound, "Location", "/again")},
		{name: "cut off", storage: serveUnstableAsset(len(s.breaking), s.breaking[:100])},
		{name: "short", storage: serveUnstableAsset(0, s.breaking[:100])},
		{name: "corrupt", storage: serveUnstableAsset(0, strings.ToUpper(s.breaking))},
		{name: "declared too large", storage: serveUnstableAsset(input.MaxSize+1, "")},
		{name: "too large", storage: serveUnstableAsset(0, strings.Repeat(" ", input.MaxSize+1))},
	} {
		s.addNote(test.name)
		github.mu.Lock()
		github.onAPI, github.onStorage = test.api, test.storage
		github.mu.Unlock()
		s.runCommand("acpgen update")
	}
	s.addNote("unavailable releases")
	s.runCommand("acpgen update 1.99.0")
	s.runCommand("acpgen update 1.12.0")
	s.addNote("a file of the user's in the output")
	github.mu.Lock()
	github.onStorage = nil
	github.mu.Unlock()
	testutil.WriteFiles(t, ".", emit.Files{"generated/acpv1/doc.go": []byte("package acpv1\n")})
	s.runCommand("acpgen update")
}

func TestUpdateFetchesFromURL(t *testing.T) {
	s := newScenario(t, "v1: old.json\n")
	github := s.startGitHub()
	t.Setenv("GH_TOKEN", "secret")
	s.runCommand("acpgen update " + github.storage.URL + "/3/schema.json?key=private --out internal/acp --unstable --adapter=false")
	s.showFile("acpgen.yaml")
	s.showFile("acp-schemas/v1/pin.yaml")
	s.runCommand("acpgen check")
	s.runCommand("acpgen update " + github.storage.URL + "/nowhere?key=private")
	if !slices.Equal(github.tokens["storage"], []string{""}) {
		t.Errorf("the server received the tokens %q", github.tokens)
	}
}

const fakeNPM = `#!/bin/sh
if [ "$2" != @agentclientprotocol/sdk@latest ]; then
  printf 'npm error code ETARGET\nnpm error notarget No matching version found for %s.\n' "$2" >&2
  exit 1
fi
while [ "$1" != --pack-destination ]; do shift; done
cp sdk.tgz "$2"
`

func TestUpdateFetchesFromNPM(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the fake npm is a shell script")
	}
	s := newScenario(t, "v2: old.json\n")
	var tarball bytes.Buffer
	gzipWriter := gzip.NewWriter(&tarball)
	archive := tar.NewWriter(gzipWriter)
	for name, text := range map[string]string{"package.json": `{"version": "1.3.0"}`, "schema/schema.json": s.breaking, "schema/v2/schema.unstable.json": s.old} {
		_ = archive.WriteHeader(&tar.Header{Name: "package/" + name, Size: int64(len(text))})
		_, _ = archive.Write([]byte(text))
	}
	_, _ = archive.Close(), gzipWriter.Close()
	testutil.WriteFiles(t, ".", emit.Files{"sdk.tgz": tarball.Bytes()})
	binDirectory := t.TempDir()
	if err := os.WriteFile(filepath.Join(binDirectory, "npm"), []byte(fakeNPM), 0o777); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", binDirectory+string(os.PathListSeparator)+os.Getenv("PATH"))
	s.runCommand("acpgen update npm:latest")
	s.showFile("acpgen.yaml")
	s.showFile("acp-schemas/v2/pin.yaml")
	s.runCommand("acpgen update npm:9.9.9")
	s.addNote("a source that names no version must not downgrade")
	testutil.WriteFiles(t, ".", emit.Files{"acp-schemas/v2/pin.yaml": bytes.Replace(testutil.ReadFiles(t, "acp-schemas/v2")["pin.yaml"], []byte("1.3.0"), []byte("1.10.0"), 1)})
	s.runCommand("acpgen update npm:latest")
	t.Setenv("PATH", t.TempDir())
	s.runCommand("acpgen update npm:latest")
}

const talkAgent = `package talk

import (
	"context"

	"example.com/m/generated/acpv1"
)

var Agent = acpv1.Agent{
	TalkAsk: func(_ context.Context, _ *acpv1.ClientConn, req *acpv1.AskRequest) (*acpv1.AskResponse, error) {
		return &acpv1.AskResponse{Text: req.Topic}, nil
	},
}
`

func TestUpdateChecksUserCode(t *testing.T) {
	s := newScenario(t, "v1: old.json\n")
	testutil.WriteFiles(t, ".", emit.Files{
		"additive.json": []byte(s.additive), "breaking.json": []byte(s.breaking),
		"talk/talk.go":      []byte(talkAgent),
		"talk/talk_test.go": []byte("package talk_test\n\nimport \"example.com/m/generated/acpv1\"\n\nvar _ acpv1.Source\n"),
		"apart/apart.go":    []byte("package apart\n\nvar _ = unrelatedError\n"),
	})
	s.runCommand("acpgen update additive.json")
	for _, format := range []string{"text", "markdown", "json"} {
		s.runCommand("acpgen update --fix --dry-run --format " + format + " breaking.json")
	}
	s.addNote("an update without --fix saves the previous schema, so that --fix still works afterwards")
	s.runCommand("acpgen update breaking.json")
	s.runCommand("acpgen update breaking.json --fix")
	s.showFile("talk/talk.go")
	if savedFiles := testutil.ReadFiles(t, "acp-schemas"); savedFiles["previous/v1.json"] != nil {
		t.Error("the previous schema is still saved after --fix")
	}
}

func TestUpdateReportsSkippedTypeCheck(t *testing.T) {
	s := newScenario(t, "v1: old.json\nextras: [remote]\n")
	testutil.WriteFiles(t, ".", emit.Files{"talk/talk.go": []byte(talkAgent)})
	s.runCommand("acpgen update old.json")
}

func TestUpdateFindsOutputDirectory(t *testing.T) {
	s := newScenario(t, "v1: old.json\n")
	s.runCommand("acpgen generate --out internal/acp")
	s.runCommand("acpgen generate --out other")
	s.runCommand("acpgen update old.json")
	if err := os.RemoveAll("other"); err != nil {
		t.Fatal(err)
	}
	s.runCommand("acpgen update old.json")
	s.showFile("acpgen.yaml")
}

func TestUpdateLosesPackages(t *testing.T) {
	s := newScenario(t, "v2: builtin\n")
	schema := schemas.GetSchema(2, false).Data
	promptRequestOffset := bytes.Index(schema, []byte(`"PromptRequest": {`))
	withoutContent := bytes.Replace(schema[promptRequestOffset:], []byte(`"#/$defs/ContentBlock"`), []byte(`"#/$defs/SessionId"`), 1)
	testutil.WriteFiles(t, ".", emit.Files{"reshaped.json": slices.Concat(schema[:promptRequestOffset], withoutContent)})
	s.runCommand("acpgen generate")
	s.runCommand("acpgen update reshaped.json --dry-run --format json")
	s.runCommand("acpgen update reshaped.json")
	s.runCommand("acpgen update reshaped.json --allow-package-loss")
	s.addNote("generate reports the loss too")
	s.runCommand("acpgen generate --v2 builtin")
	s.runCommand("acpgen generate --v2 old.json")
}

const echoAgent = `package echo

import (
	"context"

	"example.com/m/generated/acpv1"
)

var Agent = acpv1.Agent{
	SessionNew: func(context.Context, *acpv1.ClientConn, *acpv1.NewSessionRequest) (*acpv1.NewSessionResponse, error) {
		return &acpv1.NewSessionResponse{SessionID: "1"}, nil
	},
	SessionPrompt: func(ctx context.Context, client *acpv1.ClientConn, req *acpv1.PromptRequest) (*acpv1.PromptResponse, error) {
		err := client.SessionUpdate(ctx, &acpv1.SessionNotification{SessionID: req.SessionID, Update: acpv1.AgentText("hello")})
		return &acpv1.PromptResponse{StopReason: acpv1.StopReasonEndTurn}, err
	},
}
`

// The unstable schema is the stable one with methods, variants and members added.
func TestAgentCompilesAfterAdditiveUpdate(t *testing.T) {
	t.Chdir(t.TempDir())
	testutil.WriteFiles(t, ".", gomod.BuildStarterFiles(goldenModule))
	testutil.WriteFiles(t, ".", emit.Files{"acpgen.yaml": []byte("v1: builtin\n"), "echo/echo.go": []byte(echoAgent)})
	status, stdout, stderr := runAcpgen(t, "update", "builtin", "--unstable")
	if status != 0 || strings.Contains(stdout, "Breaking") || !strings.Contains(stdout, "session/fork: New request") ||
		!strings.Contains(stdout, "still compiles (1 package checked)") {
		t.Fatalf("exit %d\n%s%s", status, stdout, stderr)
	}
	if pinFile := string(testutil.ReadFiles(t, "acp-schemas/v1")["pin.yaml"]); !strings.Contains(pinFile, "origin: npm:") {
		t.Errorf("the pin has no npm origin:\n%s", pinFile)
	}
}
