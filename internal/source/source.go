// Package source fetches ACP schemas from the source that a user names: a GitHub release,
// the npm package, a URL, a checkout or a file.
package source

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/acpgen/acpgen/internal/config"
	"github.com/acpgen/acpgen/internal/input"
	"github.com/acpgen/acpgen/loader"
	"github.com/acpgen/acpgen/schemas"
)

// Revisions holds the schemas of a source, by protocol version.
type Revisions map[int]Revision

// Unknown is the version of a schema whose version cannot be detected.
const Unknown = 0

// Latest is the source for the newest GitHub release of each version.
const Latest = "latest"

// Fetcher fetches schemas.
type Fetcher struct {
	// GitHubAPI is the base URL of the API, and the only origin that receives Token.
	GitHubAPI, Token string
	// Versions lists the protocol versions that [Latest] fetches.
	Versions []int
	// Prerelease indicates, by version, that a pre-release can be the newest although
	// the version has a full release.
	Prerelease map[int]bool
	// Progress, if set, receives status messages.
	Progress func(status string)

	releases []release
}

var releaseName = regexp.MustCompile(`^(?:(?:schema-)?v)?(\d+)(\.\d+\.\d+(?:[-+][0-9A-Za-z.+-]+)?)?$`)

// FetchRevisions fetches the schemas that spec names. A spec that matches releaseName is a release; a
// directory of such a name is specified as ./NAME.
func (f *Fetcher) FetchRevisions(ctx context.Context, spec string) (Revisions, error) {
	if version, ok := strings.CutPrefix(spec, "npm:"); ok {
		return f.fetchNPMVersion(ctx, version)
	}
	if match := releaseName.FindStringSubmatch(spec); match != nil {
		version, _ := strconv.Atoi(match[1])
		if !slices.Contains(schemas.Versions, version) {
			return nil, fmt.Errorf("%s: schema releases are numbered 1.x and 2.x; for a version of the npm package, write npm:%s", spec, match[1]+match[2])
		}
		if match[2] == "" {
			return f.fetchNewestReleases(ctx, []int{version})
		}
		return f.fetchTaggedRelease(ctx, version, tagPrefix+"v"+match[1]+match[2])
	}
	switch {
	case spec == config.Builtin:
		return getBuiltinRevisions(), nil
	case spec == Latest:
		return f.fetchNewestReleases(ctx, f.Versions)
	case strings.HasPrefix(spec, "https://") || strings.HasPrefix(spec, "http://"):
		return f.fetchURL(ctx, spec)
	}
	if info, err := os.Stat(spec); err == nil && info.IsDir() {
		return readDirectory(spec)
	}
	file, err := input.ReadFile(spec)
	if err != nil {
		return nil, fmt.Errorf("%w (a source is a release such as 1.21.0, npm:VERSION, a URL, a checkout or a file)", err)
	}
	return buildFileRevisions(file)
}

func (f *Fetcher) reportProgress(format string, args ...any) {
	if f.Progress != nil {
		f.Progress(fmt.Sprintf(format, args...))
	}
}

func getBuiltinRevisions() Revisions {
	revisions := Revisions{}
	for _, version := range schemas.Versions {
		files := map[string]input.File{Stable: schemas.GetSchema(version, false), Unstable: schemas.GetSchema(version, true)}
		revisions[version] = Revision{Origin: config.Builtin, Files: files}
	}
	return revisions
}

func buildFileRevisions(file input.File) (Revisions, error) {
	origin, form := filepath.ToSlash(file.Name), Stable
	if strings.Contains(path.Base(origin), "unstable") {
		form = Unstable
	}
	version, err := detectVersion(file)
	return Revisions{version: {Origin: origin, Files: map[string]input.File{form: file}}}, err
}

// versionInPath finds the version in upstream's names for a file and its directory.
var versionInPath = regexp.MustCompile(`(?:(?:^|/)v([12])/|(?:^|/)schema-v([12])\.[^/]*/|\.v([12])\.)[^/]*$`)

// detectVersion inspects the schema's content first, and then its path.
func detectVersion(file input.File) (int, error) {
	in, err := NewLoaderInput(schemas.Versions[0], file)
	if err != nil {
		return Unknown, err
	}
	version, err := loader.DetectVersion(in)
	if version != Unknown && !slices.Contains(schemas.Versions, version) {
		return Unknown, fmt.Errorf("%s: this is a v%d schema, which this acpgen does not support", file.Name, version)
	}
	if match := versionInPath.FindStringSubmatch(filepath.ToSlash(file.Name)); match != nil && version == Unknown {
		version, _ = strconv.Atoi(cmp.Or(match[1:]...))
	}
	return version, err
}
