// Package version reports the release of the commands.
package version

import "runtime/debug"

// release is set by the linker in .ci/release.
var release string

// GetRelease returns the release, or else the version that the go command recorded.
func GetRelease() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
