package source

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/acpgen/acpgen/internal/input"
	"github.com/acpgen/acpgen/schemas"
)

// NPMPackage is the TypeScript SDK, which ships the schemas.
const NPMPackage = "@agentclientprotocol/sdk"

// npmVersion is a version or a dist-tag. Any other specifier could make npm fetch, and
// build, a directory or a Git repository.
var npmVersion = regexp.MustCompile(`^(v?\d+(\.\d+){0,2}|v?\d+\.\d+\.\d+-[0-9A-Za-z-]+(\.[0-9A-Za-z-]+)*|[a-z]+)$`)

func (f *Fetcher) fetchNPMVersion(ctx context.Context, version string) (Revisions, error) {
	if !npmVersion.MatchString(version) || slices.Contains([]string{".tgz", ".tar", ".gz"}, path.Ext(version)) {
		return nil, fmt.Errorf("npm:%s: expected a version or a dist-tag, as in npm:2.16.0 or npm:latest", version)
	}
	dir, err := os.MkdirTemp("", "acpgen-npm-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	f.reportProgress("Getting %s@%s", NPMPackage, version)
	tarball, err := DownloadNPMTarball(ctx, version, dir)
	if err != nil {
		return nil, err
	}
	return ReadTarball(tarball)
}

// RunNPM runs the user's npm, with their registry and credentials, and returns its output.
func RunNPM(ctx context.Context, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	// npm runs in the working directory, for its .npmrc. Without --force, it would also
	// enforce the devEngines of a package.json there.
	cmd := exec.CommandContext(ctx, "npm", append(args, "--force", "--loglevel=error", "--color=false")...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if errors.Is(err, exec.ErrNotFound) {
		return nil, errors.New("npm is not on the PATH; install it, or specify another source")
	} else if err != nil {
		// The code and the cause come first, and hints follow.
		lines := strings.Split(strings.TrimSpace(strings.NewReplacer("npm error ", "", "npm ERR! ", "", "\r", "").Replace(stderr.String())), "\n")
		return nil, fmt.Errorf("npm %s %s: %s", args[0], args[1], cmp.Or(strings.Join(lines[:min(len(lines), 3)], "; "), err.Error()))
	}
	return out, nil
}

// DownloadNPMTarball downloads a version of [NPMPackage] into an empty directory, and
// returns the path of its tarball.
func DownloadNPMTarball(ctx context.Context, version, dir string) (string, error) {
	if _, err := RunNPM(ctx, "pack", NPMPackage+"@"+version, "--ignore-scripts", "--pack-destination", dir); err != nil {
		return "", err
	}
	entries, err := os.ReadDir(dir)
	if err != nil || len(entries) != 1 {
		return "", cmp.Or(err, errors.New("npm pack wrote no tarball"))
	}
	return filepath.Join(dir, entries[0].Name()), nil
}

// ReadTarball reads the schemas in a tarball of [NPMPackage].
func ReadTarball(tarball string) (Revisions, error) {
	const manifestName, directory = "package/package.json", "package/" + schemaDirectory + "/"
	requestedNames := []string{manifestName}
	for _, version := range schemas.Versions {
		for _, names := range listLayouts(version) {
			requestedNames = append(requestedNames, directory+names[0], directory+names[1])
		}
	}
	files, err := extractFiles(tarball, requestedNames)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", filepath.Base(tarball), err)
	}
	var manifest struct {
		Version string `json:"version"`
	}
	if json.Unmarshal(files[manifestName], &manifest) != nil || !npmVersion.MatchString(manifest.Version) {
		return nil, fmt.Errorf("%s: its package.json has no valid version", filepath.Base(tarball))
	}
	origin := "npm:" + manifest.Version
	revisions, err := readRevisions(origin, func(name string) (input.File, error) {
		data, ok := files[directory+name]
		if !ok {
			return input.File{}, fs.ErrNotExist
		}
		return input.File{Name: path.Join(origin, schemaDirectory, name), Data: data}, nil
	})
	if err == nil && len(revisions) == 0 {
		err = fmt.Errorf("%s: the package contains no schema", origin)
	}
	return revisions, err
}

func extractFiles(tarball string, requestedNames []string) (map[string][]byte, error) {
	tarballFile, err := os.Open(tarball)
	if err != nil {
		return nil, err
	}
	defer tarballFile.Close()
	gzipReader, err := gzip.NewReader(tarballFile)
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for archive := tar.NewReader(gzipReader); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return files, nil
		} else if err != nil {
			return nil, err
		}
		if slices.Contains(requestedNames, header.Name) {
			file, err := input.ReadStream(header.Name, archive)
			if err != nil {
				return nil, err
			}
			files[header.Name] = file.Data
		}
	}
}
