// Package input reads the files that users pass to acpgen.
package input

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxSize is the limit on a schema or config file, in bytes.
const MaxSize = 32 << 20

// ErrTooLarge is the error for a file larger than [MaxSize].
var ErrTooLarge = fmt.Errorf("file is larger than the limit of %d MiB", MaxSize>>20)

// File is the content of an input, with the name that diagnostics use.
type File struct {
	Name string
	Data []byte
}

// ReadFile reads the file at path.
func ReadFile(path string) (File, error) {
	f, err := os.Open(path)
	if err != nil {
		return File{}, wrapPathError(path, err)
	}
	defer f.Close()
	return ReadStream(path, f)
}

// ReadStream reads a file from r, and stops at [MaxSize].
func ReadStream(name string, r io.Reader) (File, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxSize+1))
	if err != nil {
		return File{}, wrapPathError(name, err)
	}
	if len(data) > MaxSize {
		return File{}, wrapPathError(name, ErrTooLarge)
	}
	return File{Name: name, Data: data}, nil
}

// DecodeText returns the content as UTF-8, without a byte order mark.
func (f File) DecodeText() ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), f.Data)
	if err != nil {
		return nil, wrapPathError(f.Name, err)
	}
	return text, nil
}

func wrapPathError(name string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", name, err)
}
