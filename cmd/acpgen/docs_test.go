package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/acpgen/acpgen/emit"
	"github.com/acpgen/acpgen/internal/gomod"
	"github.com/acpgen/acpgen/internal/testutil"
)

func buildNotificationSchema(method string) []byte {
	return []byte(`{"$defs": {"PingNotification": {"x-method": "` + method + `", "x-side": "agent", "type": "object"}}}`)
}

func TestDocsRemovesOnlyStaleGeneratedFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	testutil.WriteFiles(t, ".", emit.Files{"old.json": buildNotificationSchema("ping"), "new.json": buildNotificationSchema("pong"), "site/v1/methods/mine.html": []byte("mine")})
	for _, args := range []string{"docs --v1 old.json", "docs --v2 new.json"} {
		if status, _, stderr := runAcpgen(t, strings.Fields(args)...); status != 0 {
			t.Fatal(stderr)
		}
	}
	if remainingFiles := testutil.ReadFiles(t, "site/v1"); len(remainingFiles) != 1 || string(remainingFiles["methods/mine.html"]) != "mine" {
		t.Errorf("site/v1 contains %d files, expected only the user's file", len(remainingFiles))
	}
	if _, err := os.Stat("site/v2/methods/pong.html"); err != nil {
		t.Error(err)
	}
}

func TestCheckCoversTheReference(t *testing.T) {
	t.Chdir(t.TempDir())
	testutil.WriteFiles(t, ".", gomod.BuildStarterFiles(goldenModule))
	testutil.WriteFiles(t, ".", emit.Files{"acpgen.yaml": []byte("{v1: schema.json, reference: true}"), "schema.json": buildNotificationSchema("ping")})
	runAcpgen(t, "generate")
	if _, stdout, stderr := runAcpgen(t, "docs", "--format", "markdown"); !strings.Contains(stdout, "(0 files changed)") {
		t.Errorf("docs changed the output of generate: %s%s", stdout, stderr)
	}
	testutil.WriteFiles(t, ".", emit.Files{"schema.json": buildNotificationSchema("pong")})
	_, stdout, _ := runAcpgen(t, "check")
	for _, expected := range []string{
		"leftover: generated/reference/v1/methods/ping.md", "missing: generated/reference/v1/methods/pong.md", "stale: generated/reference/llms.txt",
	} {
		if !strings.Contains(strings.ReplaceAll(stdout, `\`, "/"), expected) {
			t.Errorf("the output of check does not contain %q:\n%s", expected, stdout)
		}
	}
	testutil.WriteFiles(t, ".", emit.Files{"next.json": buildNotificationSchema("pang")})
	runAcpgen(t, "update", "next.json")
	if status, stdout, stderr := runAcpgen(t, "check"); status != 0 {
		t.Errorf("update left the reference stale: %s%s", stdout, stderr)
	}
}

func TestChangesPageNamesSchemasDistinctly(t *testing.T) {
	t.Chdir(t.TempDir())
	schema := buildNotificationSchema("ping")
	testutil.WriteFiles(t, ".", emit.Files{"schema.json": schema, "old.json": schema, "a/x/schema.json": schema, "b/x/schema.json": schema})
	for _, c := range []struct{ baselinePath, schemaPath, expected string }{
		{"old.json", "a/x/schema.json", "From old.json to schema.json"},
		{"a/x/schema.json", "schema.json", "From x/schema.json to schema.json"},
		{"a/x/schema.json", "b/x/schema.json", "From a/x/schema.json to b/x/schema.json"},
		{"schema.json", "schema.json", "From schema.json (--since) to schema.json"},
	} {
		if status, _, stderr := runAcpgen(t, "docs", "--v1", c.schemaPath, "--since", c.baselinePath); status != 0 {
			t.Fatal(stderr)
		}
		if page := string(testutil.ReadFiles(t, "site/v1")["changes.md"]); !strings.Contains(page, c.expected) {
			t.Errorf("changes.md does not contain %q:\n%s", c.expected, page)
		}
	}
}

func TestDocsServesPreview(t *testing.T) {
	t.Chdir(t.TempDir())
	testutil.WriteFiles(t, ".", emit.Files{"schema.json": buildNotificationSchema("ping")})
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	stdoutReader, stdout := io.Pipe()
	exitStatus := make(chan int, 1)
	go func() {
		exitStatus <- runCLI(ctx, strings.Fields("acpgen docs --serve --v1 schema.json"), stdout, t.Output())
		stdout.Close()
	}()
	line, _ := bufio.NewReader(stdoutReader).ReadString('\n')
	_, address, ok := strings.Cut(line, "http://127.0.0.1:")
	if !ok {
		t.Fatalf("stdout has no URL: %q", line)
	}
	baseURL := "http://127.0.0.1:" + strings.Fields(address)[0]
	for _, c := range []struct {
		path, host  string
		status      int
		contentType string
	}{
		{"", "", http.StatusOK, "text/html"},
		{"v1/", "localhost", http.StatusOK, "text/html"},
		{"v1", "", http.StatusOK, "text/html"},
		{"v1/methods/ping", "", http.StatusOK, "text/html"},
		{"v2", "", http.StatusNotFound, "text/plain"},
		{"site.css", "", http.StatusOK, "text/css"},
		{"schema.json", "", http.StatusNotFound, "text/plain"},
		{"", "example.com", http.StatusMisdirectedRequest, "text/plain"},
	} {
		request, _ := http.NewRequestWithContext(ctx, http.MethodGet, baseURL+c.path, nil)
		request.Host = c.host
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
		if actual := response.Header.Get("Content-Type"); response.StatusCode != c.status || !strings.HasPrefix(actual, c.contentType) {
			t.Errorf("%+v: response is %s, %s", c, response.Status, actual)
		}
	}
	stop()
	if status, files := <-exitStatus, testutil.ReadFiles(t, "."); status != 0 || len(files) != 1 {
		t.Errorf("exit status is %d and file count is %d, expected 0 and 1", status, len(files))
	}
}
