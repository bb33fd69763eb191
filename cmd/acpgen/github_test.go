package main

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"testing"
)

// fakeGitHub serves releases as GitHub's REST API documents, on loopback. Assets
// redirect to a second server, as they do to GitHub's storage.
type fakeGitHub struct {
	api, storage *httptest.Server
	releases     []fakeRelease
	// onAPI and onStorage, if set, can respond instead of the server.
	onAPI, onStorage func(http.ResponseWriter, *http.Request) bool

	mu     sync.Mutex
	tokens map[string][]string // the Authorization headers that each server received
}

type fakeRelease struct {
	tag               string
	draft, prerelease bool
	assets            map[string]string
}

const releasesPath = "/repos/agentclientprotocol/agent-client-protocol/releases"

func newFakeGitHub(t *testing.T, releases []fakeRelease) *fakeGitHub {
	t.Helper()
	g := &fakeGitHub{releases: releases, tokens: map[string][]string{}}
	api := http.NewServeMux()
	api.HandleFunc("GET "+releasesPath, g.serveReleaseList)
	api.HandleFunc("GET "+releasesPath+"/tags/{tag}", g.serveTaggedRelease)
	api.HandleFunc("GET "+releasesPath+"/assets/{release}/{name}", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Accept") != "application/octet-stream" {
			fmt.Fprint(w, `{"id": 1}`)
			return
		}
		http.Redirect(w, r, g.storage.URL+"/"+r.PathValue("release")+"/"+r.PathValue("name")+"?signature=x", http.StatusFound)
	})
	storage := http.NewServeMux()
	storage.HandleFunc("GET /{release}/{name}", func(w http.ResponseWriter, r *http.Request) {
		i, _ := strconv.Atoi(r.PathValue("release"))
		fmt.Fprint(w, g.releases[i].assets[r.PathValue("name")])
	})
	g.api, g.storage = g.startServer(t, "api", api, &g.onAPI), g.startServer(t, "storage", storage, &g.onStorage)
	t.Setenv("ACPGEN_GITHUB_API", g.api.URL)
	return g
}

func (g *fakeGitHub) startServer(t *testing.T, name string, mux http.Handler, override *func(http.ResponseWriter, *http.Request) bool) *httptest.Server {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		g.mu.Lock()
		g.tokens[name] = slices.Compact(append(g.tokens[name], r.Header.Get("Authorization")))
		handleOverride := *override
		g.mu.Unlock()
		if handleOverride == nil || !handleOverride(w, r) {
			mux.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return server
}

func (g *fakeGitHub) describeRelease(releaseIndex int) map[string]any {
	release, assets := g.releases[releaseIndex], []any{}
	for _, name := range []string{"meta.json", "schema.json", "schema.unstable.json"} {
		if data, ok := release.assets[name]; ok {
			assets = append(assets, map[string]any{
				"name": name, "state": "uploaded", "size": len(data), "digest": fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(data))),
				"url": fmt.Sprintf("%s%s/assets/%d/%s", g.api.URL, releasesPath, releaseIndex, name),
			})
		}
	}
	return map[string]any{"tag_name": release.tag, "draft": release.draft, "prerelease": release.prerelease, "assets": assets}
}

func (g *fakeGitHub) serveReleaseList(w http.ResponseWriter, r *http.Request) {
	pageSize, _ := strconv.Atoi(r.FormValue("per_page"))
	page, _ := strconv.Atoi(r.FormValue("page"))
	pageSize, page = min(max(pageSize, 30), 100), max(page, 1)
	items := []any{}
	for i := (page - 1) * pageSize; i < min(page*pageSize, len(g.releases)); i++ {
		items = append(items, g.describeRelease(i))
	}
	formatLink := func(page int, rel string) string {
		return fmt.Sprintf(`<%s%s?per_page=%d&page=%d>; rel=%q`, g.api.URL, releasesPath, pageSize, page, rel)
	}
	if page*pageSize < len(g.releases) {
		w.Header().Set("Link", formatLink(1, "first")+", "+formatLink(page+1, "next"))
	}
	_ = json.NewEncoder(w).Encode(items)
}

func (g *fakeGitHub) serveTaggedRelease(w http.ResponseWriter, r *http.Request) {
	i := slices.IndexFunc(g.releases, func(release fakeRelease) bool { return release.tag == r.PathValue("tag") && !release.draft })
	if i < 0 {
		http.Error(w, `{"message": "Not Found"}`, http.StatusNotFound)
		return
	}
	_ = json.NewEncoder(w).Encode(g.describeRelease(i))
}
