package upgrade

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/acpgen/acpgen/internal/config"
	"github.com/acpgen/acpgen/internal/source"
	"github.com/acpgen/acpgen/model"
	"github.com/acpgen/acpgen/schemas"
)

// resolveOrigin replaces the name of the built-in schemas, which change with acpgen,
// with that of their release.
func resolveOrigin(origin string) string {
	if origin == config.Builtin {
		return strings.Replace(schemas.Release, source.NPMPackage+" ", "npm:", 1)
	}
	return origin
}

// parseNPMVersion returns the semantic version in "npm:VERSION", or "".
func parseNPMVersion(origin string) string {
	if version, ok := strings.CutPrefix(resolveOrigin(origin), "npm:"); ok && semver.Canonical("v"+version) == "v"+version {
		return "v" + version
	}
	return ""
}

// isDowngrade compares the versions of two releases of one series. For other origins, it
// reports whether the new schema only lacks methods, members or variants of the old one.
func (c Comparison) isDowngrade() bool {
	if oldVersion, newVersion := parseNPMVersion(c.Old.Origin), parseNPMVersion(c.New.Origin); oldVersion != "" && newVersion != "" {
		return semver.Compare(newVersion, oldVersion) < 0
	}
	if source.IsOlder(c.Old.Origin, c.New.Origin) || source.IsOlder(c.New.Origin, c.Old.Origin) {
		return source.IsOlder(c.New.Origin, c.Old.Origin)
	}
	hasChange := func(codes ...model.Code) bool {
		return slices.ContainsFunc(c.Changes, func(change model.Change) bool { return slices.Contains(codes, change.Code) })
	}
	return source.IsRelease(c.New.Origin) && hasChange(model.MethodRemoved, model.MemberRemoved, model.VariantRemoved) &&
		!hasChange(model.MethodAdded, model.MemberAdded, model.VariantAdded)
}

// CheckDowngrade adds a note for each version that moves to an older release. It fails
// instead if spec, the source that the user specified, does not name that release.
func (p *Plan) CheckDowngrade(spec string) error {
	for _, c := range p.Comparisons {
		if !c.isDowngrade() {
			continue
		}
		newOrigin := resolveOrigin(c.New.Origin)
		message := fmt.Sprintf("%s has an older v%d schema than the project's, %s", newOrigin, c.New.Protocol, c.Old.Origin)
		if spec == config.Builtin || !strings.HasSuffix(newOrigin, strings.TrimPrefix(spec, "v")) || !strings.Contains(spec, ".") {
			return fmt.Errorf("%s; no file was changed. To downgrade, run acpgen update %s", message, newOrigin)
		}
		p.Notes = append(p.Notes, "this is a downgrade: "+message)
	}
	return nil
}
