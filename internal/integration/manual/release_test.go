package manual

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/mod/zip"

	"github.com/acpgen/acpgen/emit"
	"github.com/acpgen/acpgen/internal/testutil"
)

const modulePath = "github.com/acpgen/acpgen"

// publishRelease publishes the checkout to a module proxy in the sandbox, and returns the
// shell commands that make the go command use it, with no network.
func (s *sandbox) publishRelease() string {
	s.t.Helper()
	const version = "v0.99.0"
	proxyDir, cloneDir := filepath.Join(s.root, "proxy"), s.cloneRepository()
	var archive bytes.Buffer
	testutil.RequireNoError(s.t, zip.CreateFromDir(&archive, module.Version{Path: modulePath, Version: version}, cloneDir))
	modFile, err := os.ReadFile(filepath.Join(cloneDir, "go.mod"))
	testutil.RequireNoError(s.t, err)
	testutil.WriteFiles(s.t, filepath.Join(proxyDir, modulePath, "@v"), emit.Files{
		"list": []byte(version + "\n"), version + ".info": []byte(`{"Version": "` + version + `"}`),
		version + ".mod": modFile, version + ".zip": archive.Bytes(),
	})
	// The dependencies come from the real module cache, which must not receive this version.
	testutil.RunGo(s.t, cloneDir, "mod", "download", "all")
	cacheDir := strings.TrimSpace(testutil.RunGo(s.t, testutil.Root, "env", "GOMODCACHE"))
	return "export GOPROXY='file://" + proxyDir + ",file://" + cacheDir + "/cache/download' GOMODCACHE='" + s.root + "/modules' GOSUMDB=off GOFLAGS='-trimpath -modcacherw'; "
}
