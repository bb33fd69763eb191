package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/mod/semver"

	"github.com/acpgen/acpgen/emit"
	"github.com/acpgen/acpgen/internal/source"
)

// maxDownloadCount limits the concurrent npm processes.
const maxDownloadCount = 4

type release struct {
	version   string
	revisions source.Revisions
}

// downloadReleases returns the named releases, or all of them, oldest first.
func downloadReleases(ctx context.Context, cacheDirectory string, versions []string) ([]release, error) {
	if len(versions) == 0 {
		listing, err := source.RunNPM(ctx, "view", source.NPMPackage, "versions", "--json")
		if err != nil {
			return nil, err
		}
		if err := json.Unmarshal(listing, &versions); err != nil {
			return nil, fmt.Errorf("npm view: %w", err)
		}
	}
	slices.SortFunc(versions, func(a, b string) int { return semver.Compare("v"+a, "v"+b) })
	if err := os.MkdirAll(cacheDirectory, 0o777); err != nil {
		return nil, err
	}
	semaphore := make(chan struct{}, maxDownloadCount)
	return emit.RunParallel(versions, func(version string) (release, error) {
		semaphore <- struct{}{}
		defer func() { <-semaphore }()
		tarball, err := getCachedTarball(ctx, cacheDirectory, version)
		if err != nil {
			return release{}, err
		}
		revisions, err := source.ReadTarball(tarball)
		return release{version, revisions}, err
	})
}

func getCachedTarball(ctx context.Context, cacheDirectory, version string) (string, error) {
	if semver.Canonical("v"+version) != "v"+version {
		return "", fmt.Errorf("%q is not a version such as 2.14.0", version)
	}
	tarball := filepath.Join(cacheDirectory, version+".tgz")
	if _, err := os.Stat(tarball); err == nil {
		return tarball, nil
	}
	// The rename keeps a partial download out of the cache.
	dir, err := os.MkdirTemp(cacheDirectory, "download-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	downloadPath, err := source.DownloadNPMTarball(ctx, version, dir)
	if err != nil {
		return "", err
	}
	return tarball, os.Rename(downloadPath, tarball)
}
