package adapter

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"unicode/utf8"

	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/convert"
)

func TestFileURIEscapesAndResolvesPaths(t *testing.T) {
	for _, test := range []struct{ cwd, input, expected string }{
		{"/w", "file:///p/50% off.txt", "file:///p/50%25%20off.txt"},
		{"/w", "file:///p/50% off %41.txt", "file:///p/50%25%20off%20%2541.txt"},
		{"/w", "file:///p/100%", "file:///p/100%25"},
		{"/w", "file:///p/a%20b.go?symbol=f#L1:2", "file:///p/a%20b.go?symbol=f#L1:2"},
		{"/w", "file:///p/C#/[id] é.cs#L1", "file:///p/C%23/%5Bid%5D%20%C3%A9.cs#L1"},
		{"/w", "https://[::1]:80/a b", "https://[::1]:80/a%20b"},
		{"/w", "zed:///agent/thread/1?name=a b", "zed:///agent/thread/1?name=a%20b"},
		{"/w", `file://C:\a b\c`, "file:///C:/a%20b/c"},
		{"/w", `file://\\host\share\c`, "file://host/share/c"},
		{"/w", "/p/a#b?.txt", "file:///p/a%23b%3F.txt"},
		{"/w", "../a b", "file:///a%20b"},
		{`C:\w`, `src\..\a.go`, "file:///C:/w/a.go"},
		{`\\host\share`, "a.go", "file://host/share/a.go"},
		{"", "a.go", "a.go"},
	} {
		if actual, _ := (&steps{cwd: test.cwd}).FileURI(nil, test.input); actual != test.expected {
			t.Errorf("FileURI(%q) in %q = %q, expected %q", test.input, test.cwd, actual, test.expected)
		}
	}
}

func FuzzFileURI(f *testing.F) {
	f.Add("50% off#a#b?[c]")
	f.Fuzz(func(t *testing.T, name string) {
		if !utf8.ValidString(name) {
			t.Skip("a decoded string is valid UTF-8")
		}
		for _, input := range []string{"/" + name, "file:///" + name} {
			converter := convert.Converter{Steps: Steps()}
			if _, ok := converter.ContentBlockToV2(&acpv1.ContentBlockResourceLink{URI: input}); !ok {
				t.Errorf("%q was lost: %v", input, converter.Losses)
			}
		}
	})
}

func TestResolveCommandPrefersServerPath(t *testing.T) {
	executable, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	translator := &v2AgentTranslator{bridge: &bridge{opts: new(Options).resolveDefaults()}}
	server := &acpv1.MCPServerStdio{Command: filepath.Base(executable)}
	if command, err := translator.resolveCommand(server, "/w"); !errors.Is(err, exec.ErrNotFound) {
		t.Errorf("without PATH, got %q and %v, expected exec.ErrNotFound", command, err)
	}
	server.Env = []acpv1.EnvVariable{{Name: "PATH", Value: filepath.Dir(executable)}}
	if command, err := translator.resolveCommand(server, "/w"); command != executable {
		t.Errorf("with PATH, got %q and %v, expected %q", command, err, executable)
	}
}
