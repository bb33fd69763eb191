//go:build !unix

package acp

import "os"

// Pipes are blocking on these systems.

func newNonblockingRead(*os.File) func([]byte) int  { return nil }
func newNonblockingWrite(*os.File) func([]byte) int { return nil }
