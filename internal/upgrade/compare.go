package upgrade

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/acpgen/acpgen/internal/source"
	"github.com/acpgen/acpgen/loader"
	"github.com/acpgen/acpgen/model"
)

// Comparison is the changes from one schema to another.
type Comparison struct {
	Old, New Operand
	Changes  []model.Change
}

// Operand names one schema of a comparison.
type Operand struct {
	Protocol int    `json:"protocol"`
	Origin   string `json:"origin"`
}

func newComparison(before, after *model.Protocol, oldOrigin, newOrigin string) Comparison {
	return Comparison{Operand{before.Version, oldOrigin}, Operand{after.Version, newOrigin}, model.CompareProtocols(before, after)}
}

// selectVersion returns the revision of version, or else one of unknown version.
func selectVersion(revisions source.Revisions, version int) (source.Revisions, error) {
	for _, candidate := range []int{version, source.Unknown} {
		if revision, ok := revisions[candidate]; ok {
			return source.Revisions{version: revision}, nil
		}
	}
	availableVersion := slices.Min(slices.Collect(maps.Keys(revisions)))
	return nil, fmt.Errorf("%s has a v%d schema, and none of v%d", revisions[availableVersion].Origin, availableVersion, version)
}

// CompareSources compares each version that two sources share, or only version if it is not 0.
// Sources of one version each are compared regardless of their versions.
func CompareSources(before, after source.Revisions, version int, unstable bool) ([]Comparison, error) {
	var comparisons []Comparison
	for _, versions := range pairVersions(before, after, version) {
		var protocols [2]*model.Protocol
		var origins [2]string
		for i, revisions := range []source.Revisions{before, after} {
			selected, err := selectVersion(revisions, versions[i])
			if err != nil {
				return nil, err
			}
			origins[i] = selected[versions[i]].Origin
			if protocols[i], err = loadProtocol(versions[i], selected[versions[i]], unstable); err != nil {
				return nil, err
			}
		}
		comparisons = append(comparisons, newComparison(protocols[0], protocols[1], origins[0], origins[1]))
	}
	return comparisons, nil
}

func pairVersions(before, after source.Revisions, version int) [][2]int {
	oldVersions, newVersions := slices.Sorted(maps.Keys(before)), slices.Sorted(maps.Keys(after))
	switch {
	case version != 0:
		return [][2]int{{version, version}}
	case len(oldVersions) == 1 && len(newVersions) == 1:
		// A schema of unknown version takes the other's version, or else 1.
		return [][2]int{{cmp.Or(oldVersions[0], newVersions[0], 1), cmp.Or(newVersions[0], oldVersions[0], 1)}}
	case len(newVersions) < len(oldVersions):
		oldVersions = newVersions
	}
	var pairs [][2]int
	for _, sharedVersion := range oldVersions {
		pairs = append(pairs, [2]int{cmp.Or(sharedVersion, 1), cmp.Or(sharedVersion, 1)})
	}
	return pairs
}

func loadProtocol(version int, revision source.Revision, unstable bool) (*model.Protocol, error) {
	in, err := source.NewLoaderInput(version, revision.SelectSchema(unstable))
	if err != nil {
		return nil, err
	}
	protocol, _, err := loader.LoadProtocol(in)
	return protocol, err
}
