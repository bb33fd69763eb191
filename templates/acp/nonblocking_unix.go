//go:build unix

package acp

import (
	"os"
	"syscall"
)

// newNonblockingRead returns the tryRead function of a file in non-blocking mode.
func newNonblockingRead(file *os.File) func([]byte) int {
	return newNonblockingCall(file, syscall.RawConn.Read, syscall.Read)
}

// newNonblockingWrite returns the tryWrite function of a file in non-blocking mode.
func newNonblockingWrite(file *os.File) func([]byte) int {
	return newNonblockingCall(file, syscall.RawConn.Write, syscall.Write)
}

// newNonblockingCall returns a function that calls transfer once, and returns the number
// of bytes transferred. It ignores errors, since a persistent one recurs in a blocking call.
func newNonblockingCall(
	file *os.File, withDescriptor func(syscall.RawConn, func(uintptr) bool) error, transfer func(int, []byte) (int, error),
) func([]byte) int {
	raw, err := file.SyscallConn()
	if err != nil {
		return nil
	}
	var (
		buffer    []byte
		byteCount int
	)
	transferOnce := func(fd uintptr) bool {
		byteCount, _ = transfer(int(fd), buffer)
		return true
	}
	return func(data []byte) int {
		buffer, byteCount = data, 0
		_ = withDescriptor(raw, transferOnce)
		buffer = nil
		return max(byteCount, 0)
	}
}
