//go:build !(linux || darwin || freebsd || netbsd || openbsd || dragonfly)

package acp

import (
	"io"
	"os"
)

// redirectStdio replaces os.Stdin and os.Stdout, which Go code and child processes use.
func redirectStdio() (*stream, func() error, error) {
	nullDevice, err := os.Open(os.DevNull)
	if err != nil {
		return nil, nil, err
	}
	in, out := os.Stdin, os.Stdout
	os.Stdin, os.Stdout = nullDevice, os.Stderr
	restoreStdio := func() error {
		os.Stdin, os.Stdout = in, out
		return nullDevice.Close()
	}
	return newStream(struct{ io.Reader }{in}, struct{ io.Writer }{out}), restoreStdio, nil
}
