package loader

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var versionedLink = regexp.MustCompile(`/protocol/v(\d+)/`)

// checkVersion rejects a schema of another protocol version. A schema
// does not state its version, and early drafts of one resemble the previous version,
// so a schema without evidence is accepted.
func (l *loader) checkVersion() error {
	expectedVersion := l.in.Version
	evidence := findVersion(l.root, l.in)
	// A draft may still link to the version that precedes it, but not to a later version.
	if evidence.version == 0 || evidence.version == expectedVersion || evidence.version < expectedVersion && len(collectDocLinks(l.root)[expectedVersion]) > 0 {
		return nil
	}
	return evidence.source.getPosition().Errorf("this is a v%d schema, but it was given as v%d: %s; use --v%d", evidence.version, expectedVersion, evidence.reason, evidence.version)
}

// DetectVersion returns the protocol version that a schema's content
// indicates, or 0. The input is the schema as the earliest version would load it.
func DetectVersion(in Input) (int, error) {
	root, err := parseDocument(in.Schema)
	if err != nil {
		return 0, err
	}
	return findVersion(root, in).version, nil
}

type versionEvidence struct {
	version int
	source  *node
	reason  string
}

func findVersion(root *node, in Input) versionEvidence {
	var evidence versionEvidence
	links := collectDocLinks(root)
	for _, version := range slices.Sorted(maps.Keys(links)) {
		if len(links[version]) > len(links[evidence.version]) {
			evidence = versionEvidence{version, links[version][0], fmt.Sprintf("it links to the v%d docs", version)}
		}
	}
	for _, overlay := range in.Overlays {
		for _, id := range overlay.NextVersion {
			def, member, _ := strings.Cut(id, ".")
			if n := root.peekMember("$defs").peekMember(def).peekMember("properties").peekMember(member); n != nil && evidence.version <= in.Version {
				return versionEvidence{in.Version + 1, n, "it has " + id}
			}
		}
	}
	return evidence
}

// collectDocLinks returns, for each version, the description around each link to its docs.
func collectDocLinks(root *node) map[int][]*node {
	links := map[int][]*node{}
	root.walkNodes(func(n *node) {
		if n.key != "description" {
			return
		}
		for _, match := range versionedLink.FindAllStringSubmatch(n.getString(), -1) {
			version, _ := strconv.Atoi(match[1])
			links[version] = append(links[version], n)
		}
	})
	return links
}
