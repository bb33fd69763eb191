// Command releases checks acpgen against the releases of the npm package that
// ships the ACP schemas: each schema must generate code that compiles, and from
// one release to the next, acpgen diff must report the Go breaks that apidiff reports.
//
// In a clone:
//
//	go run ./internal/cmd/releases [-quick] [-cache DIR] [VERSION...]
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"path/filepath"
)

func main() {
	log.SetFlags(0)
	userCacheDirectory, _ := os.UserCacheDir() // without a user cache directory, the cache is in the working directory
	cacheDirectory := flag.String("cache", filepath.Join(userCacheDirectory, "acpgen", "npm"), "keep the downloads in `DIR`")
	skipCompilation := flag.Bool("quick", false, "type-check the output and do not compile it")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	releases, err := downloadReleases(ctx, *cacheDirectory, flag.Args())
	passed := err == nil && checkReleases(ctx, os.Stdout, releases, !*skipCompilation)
	stop()
	if err != nil {
		log.Fatal(err)
	}
	if !passed {
		os.Exit(1)
	}
}

// passCounter counts checks, and those that pass.
type passCounter struct{ passed, total int }

func (s *passCounter) addResult(passed bool) {
	if s.total++; passed {
		s.passed++
	}
}

func (s passCounter) String() string { return fmt.Sprintf("%d of %d", s.passed, s.total) }

// checkReleases checks the releases in order, and reports whether all checks pass.
func checkReleases(ctx context.Context, w io.Writer, releases []release, shouldCompile bool) bool {
	var releaseCounter, pairCounter, schemaCounter passCounter
	buildErrors := map[string]error{}
	schemaPassed := map[schemaID]bool{}
	previousBindings := map[series]*bindings{}
	comparedPairs := map[[2]schemaID]bool{}
	for _, r := range releases {
		passed := true
		for _, unstable := range []bool{false, true} {
			p := r.selectProject(unstable)
			if err, isBuilt := buildErrors[p.getCacheKey()]; isBuilt {
				passed = passed && err == nil
				continue
			}
			result, err := p.buildOutput(ctx, shouldCompile)
			buildErrors[p.getCacheKey()] = err
			for _, id := range p.ids {
				schemaPassed[id] = schemaPassed[id] || err == nil
			}
			if err != nil {
				passed = false
				fmt.Fprintf(w, "FAIL %s: %v\n", p.name, err)
				continue
			}
			fmt.Fprintf(w, "ok   %s%s\n", p.name, result.note)
			for _, after := range result.bindings {
				for _, releaseSeries := range r.listSeries(after.protocol.Version, unstable) {
					before := previousBindings[releaseSeries]
					previousBindings[releaseSeries] = after
					if before == nil || before.id == after.id || comparedPairs[[2]schemaID{before.id, after.id}] {
						continue
					}
					comparedPairs[[2]schemaID{before.id, after.id}] = true
					err := compareGoBreaks(before, after)
					if pairCounter.addResult(err == nil); err != nil {
						fmt.Fprintf(w, "FAIL v%d from %s to %s: %v\n", releaseSeries.version, before.name, after.name, err)
					}
				}
			}
		}
		releaseCounter.addResult(passed)
	}
	for _, passed := range schemaPassed {
		schemaCounter.addResult(passed)
	}
	verb := map[bool]string{true: "compiles", false: "type-checks"}[shouldCompile]
	fmt.Fprintf(w, "%v releases and %v distinct schemas generate code that %s.\n", releaseCounter, schemaCounter, verb)
	fmt.Fprintf(w, "For %v consecutive pairs, the verdict on Go callers is that of apidiff.\n", pairCounter)
	return releaseCounter.passed == releaseCounter.total && pairCounter.passed == pairCounter.total
}
