package source

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/mod/semver"

	"github.com/acpgen/acpgen/internal/input"
)

// DefaultGitHubAPI is the API of github.com.
const DefaultGitHubAPI = "https://api.github.com"

const (
	releasesPath = "/repos/agentclientprotocol/agent-client-protocol/releases"
	tagPrefix    = "schema-"
	maxPages     = 50
)

type release struct {
	Tag        string  `json:"tag_name"`
	Draft      bool    `json:"draft"`
	Prerelease bool    `json:"prerelease"`
	Assets     []asset `json:"assets"`
}

type asset struct {
	Name   string `json:"name"`
	URL    string `json:"url"`
	State  string `json:"state"`
	Size   int    `json:"size"`
	Digest string `json:"digest"`
}

// parseTagVersion returns the semantic version in the tag of a schema release, or "".
func parseTagVersion(tag string) string {
	if version, ok := strings.CutPrefix(tag, tagPrefix); ok && semver.IsValid(version) {
		return version
	}
	return ""
}

// IsPrerelease reports whether an origin is the tag of a pre-release.
func IsPrerelease(origin string) bool { return semver.Prerelease(parseTagVersion(origin)) != "" }

// IsOlder reports whether two origins are tags, and the first is the earlier.
func IsOlder(origin, other string) bool {
	return parseTagVersion(origin) != "" && semver.Compare(parseTagVersion(origin), parseTagVersion(other)) < 0
}

// listSchemaAssets returns the schemas, or nil while one is still being uploaded.
func (r release) listSchemaAssets() []asset {
	assets := slices.DeleteFunc(slices.Clone(r.Assets), func(a asset) bool { return a.Name != Stable && a.Name != Unstable })
	if slices.ContainsFunc(assets, func(a asset) bool { return a.State != "uploaded" }) {
		return nil
	}
	return assets
}

func (f *Fetcher) fetchNewestReleases(ctx context.Context, versions []int) (Revisions, error) {
	if err := f.listReleases(ctx); err != nil {
		return nil, err
	}
	revisions := Revisions{}
	for _, version := range versions {
		candidates := slices.DeleteFunc(slices.Clone(f.releases), func(r release) bool {
			return r.Draft || semver.Major(parseTagVersion(r.Tag)) != "v"+strconv.Itoa(version) || len(r.listSchemaAssets()) == 0
		})
		stableReleases := slices.DeleteFunc(slices.Clone(candidates), func(r release) bool { return r.Prerelease || IsPrerelease(r.Tag) })
		if len(stableReleases) > 0 && !f.Prerelease[version] {
			candidates = stableReleases
		}
		if len(candidates) == 0 {
			return nil, fmt.Errorf("GitHub has no release tagged %sv%d.* with a schema among its assets", tagPrefix, version)
		}
		newestRelease := slices.MaxFunc(candidates, func(a, b release) int { return semver.Compare(parseTagVersion(a.Tag), parseTagVersion(b.Tag)) })
		var err error
		if revisions[version], err = f.downloadRelease(ctx, newestRelease); err != nil {
			return nil, err
		}
	}
	return revisions, nil
}

var nextLink = regexp.MustCompile(`<([^>]*)>\s*;\s*rel="next"`)

// listReleases reads every page: they are in order of date, not of version, and
// most releases are not of a schema.
func (f *Fetcher) listReleases(ctx context.Context) error {
	if f.releases != nil {
		return nil
	}
	var releases []release
	address := f.getReleasesURL() + "?per_page=100"
	for range maxPages {
		var page []release
		header, err := f.queryGitHub(ctx, "the list of releases", address, &page)
		if err != nil {
			return err
		}
		releases = append(releases, page...)
		nextLinkMatch := nextLink.FindStringSubmatch(strings.Join(header.Values("Link"), ","))
		if nextLinkMatch == nil {
			f.releases = releases
			return nil
		}
		address = nextLinkMatch[1]
	}
	return fmt.Errorf("the release list exceeds the limit of %d pages; specify a release", maxPages)
}

func (f *Fetcher) getReleasesURL() string { return strings.TrimSuffix(f.GitHubAPI, "/") + releasesPath }

func (f *Fetcher) fetchTaggedRelease(ctx context.Context, version int, tag string) (Revisions, error) {
	var r release
	_, err := f.queryGitHub(ctx, tag, f.getReleasesURL()+"/tags/"+url.PathEscape(tag), &r)
	if status, ok := errors.AsType[*statusError](err); ok && status.code == http.StatusNotFound {
		return nil, fmt.Errorf("GitHub has no release %s; for a version of the npm package, write npm:%s", tag, strings.TrimPrefix(tag, tagPrefix+"v"))
	} else if err != nil {
		return nil, err
	}
	revision, err := f.downloadRelease(ctx, r)
	return Revisions{version: revision}, err
}

func (f *Fetcher) downloadRelease(ctx context.Context, r release) (Revision, error) {
	revision := Revision{Origin: r.Tag, Files: map[string]input.File{}}
	for _, a := range r.listSchemaAssets() {
		name := r.Tag + "/" + a.Name
		if a.Size > input.MaxSize {
			return revision, fmt.Errorf("%s: %w", name, input.ErrTooLarge)
		}
		file, _, err := f.downloadFromGitHub(ctx, name, a.URL, "application/octet-stream")
		switch digest, hasDigest := strings.CutPrefix(a.Digest, "sha256:"); {
		case err != nil:
			return revision, err
		case len(file.Data) != a.Size:
			return revision, fmt.Errorf("%s: got %d bytes, but the release lists %d", name, len(file.Data), a.Size)
		case hasDigest && digest != fmt.Sprintf("%x", sha256.Sum256(file.Data)):
			return revision, fmt.Errorf("%s: the download does not match the checksum that the release lists", name)
		}
		revision.Files[a.Name] = file
	}
	if len(revision.Files) == 0 {
		return revision, fmt.Errorf("%s: the release has no %s among its assets", r.Tag, Stable)
	}
	return revision, nil
}

func (f *Fetcher) queryGitHub(ctx context.Context, name, address string, result any) (http.Header, error) {
	file, header, err := f.downloadFromGitHub(ctx, name, address, "application/vnd.github+json")
	if err == nil && json.Unmarshal(file.Data, result) != nil {
		err = fmt.Errorf("%s: the response is not from the GitHub API", name)
	}
	return header, err
}

func (f *Fetcher) downloadFromGitHub(ctx context.Context, name, address, mediaType string) (input.File, http.Header, error) {
	api, err := url.Parse(f.GitHubAPI)
	if err != nil || api.Host == "" {
		return input.File{}, nil, fmt.Errorf("the GitHub API's address %q is not a URL", f.GitHubAPI)
	}
	file, header, err := f.downloadFile(ctx, apiTransport{api, f.Token}, name, address, mediaType)
	if status, ok := errors.AsType[*statusError](err); ok {
		if hint := f.describeStatus(status); hint != "" {
			err = fmt.Errorf("%s: %s", name, hint)
		}
	}
	return file, header, err
}

// describeStatus describes the error statuses that a user can resolve.
func (f *Fetcher) describeStatus(status *statusError) string {
	if status.code == http.StatusUnauthorized && f.Token != "" {
		return "GitHub rejected the token; renew GH_TOKEN or GITHUB_TOKEN, or unset it"
	}
	if status.code != http.StatusForbidden && status.code != http.StatusTooManyRequests {
		return ""
	}
	retryTime := "later"
	resetTime, resetErr := strconv.ParseInt(status.header.Get("X-RateLimit-Reset"), 10, 64)
	if seconds, err := strconv.Atoi(status.header.Get("Retry-After")); err == nil {
		retryTime = "in " + strconv.Itoa(seconds) + " seconds"
	} else if status.header.Get("X-RateLimit-Remaining") == "0" && resetErr == nil {
		retryTime = "after " + time.Unix(resetTime, 0).UTC().Format("15:04:05 MST")
	} else if status.code == http.StatusForbidden {
		return ""
	}
	hint := "GitHub's rate limit is exceeded; try again " + retryTime
	if f.Token == "" {
		hint += ", or set GITHUB_TOKEN"
	}
	return hint
}

// apiTransport adds the token to each API request, so that no redirect, page or
// asset URL can send it to another scheme, host or port.
type apiTransport struct {
	api   *url.URL
	token string
}

func (t apiTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme == t.api.Scheme && strings.EqualFold(request.URL.Host, t.api.Host) {
		request = request.Clone(request.Context())
		request.Header.Set("X-GitHub-Api-Version", "2022-11-28")
		if t.token != "" {
			request.Header.Set("Authorization", "Bearer "+t.token)
		}
	}
	return http.DefaultTransport.RoundTrip(request)
}
