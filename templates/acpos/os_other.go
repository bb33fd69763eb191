//go:build !unix && !windows

package acpos

import "os"

// prepareReplacement returns false, since the link count and the owner are unknown.
func prepareReplacement(_, _ *os.File) (bool, error) { return false, nil }

// GetSignalName returns "", since this system has no signals.
func GetSignalName(*os.ProcessState) string { return "" }
