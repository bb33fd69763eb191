package source

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"gopkg.in/yaml.v3"

	"github.com/acpgen/acpgen/internal/input"
	"github.com/acpgen/acpgen/internal/output"
)

// PinDirectory is beside the config, and holds a directory for each pinned version.
const PinDirectory = "acp-schemas"

// The files of a pinned directory.
const (
	PinFileName = "pin.yaml"
	Stable      = "schema.json"
	Unstable    = "schema.unstable.json"
)

// Revision is the schemas of one protocol version at one time.
type Revision struct {
	// Origin is the argument with which acpgen update gets the revision again.
	Origin string
	// Files holds [Stable], [Unstable] or both.
	Files map[string]input.File
}

// SelectSchema returns the requested form, or else the only one.
func (r Revision) SelectSchema(unstable bool) input.File {
	return r.Files[selectForm(r.Files, unstable)]
}

func selectForm[T any](files map[string]T, unstable bool) string {
	_, hasStable := files[Stable]
	if _, hasUnstable := files[Unstable]; hasUnstable && (unstable || !hasStable) {
		return Unstable
	}
	return Stable
}

// Pin is the content of [PinFileName].
type Pin struct {
	Origin string            `yaml:"origin"`
	SHA256 map[string]string `yaml:"sha256"`
}

// ReadPin returns the pin in dir, or nil if there is none.
func ReadPin(dir string) (*Pin, error) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, nil
	}
	file, err := input.ReadFile(filepath.Join(dir, PinFileName))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	pin := new(Pin)
	if err := input.DecodeYAML(file, pin); err != nil {
		return nil, err
	}
	if pin.Origin == "" || cmp.Or(pin.SHA256[Stable], pin.SHA256[Unstable]) == "" {
		return nil, fmt.Errorf("%s: the origin or the checksums are missing", file.Name)
	}
	return pin, nil
}

// ReadSchema reads the schema at path, which is a file or a pinned directory.
func ReadSchema(path string, unstable bool) (input.File, error) {
	pin, err := ReadPin(path)
	if err != nil {
		return input.File{}, err
	}
	if pin == nil {
		return input.ReadFile(path)
	}
	name := selectForm(pin.SHA256, unstable)
	file, err := input.ReadFile(filepath.Join(path, name))
	if err != nil {
		return file, fmt.Errorf("%w; download it again with: acpgen update %s", err, pin.Origin)
	}
	return file, pin.verifyChecksum(name, file)
}

func (r *Pin) verifyChecksum(name string, file input.File) error {
	if r.SHA256[name] == computeChecksum(file.Data) {
		return nil
	}
	return fmt.Errorf("%s does not match its checksum in %s; undo the edit, or delete the file and run: acpgen update %s", file.Name, PinFileName, r.Origin)
}

// computeChecksum ignores the line endings that Git changes in a checkout on Windows.
func computeChecksum(data []byte) string {
	return fmt.Sprintf("%x", sha256.Sum256(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))))
}

// PlanPinChanges lists the changes that pin revision in dir. It fails if they would replace
// a schema that acpgen did not write, or whose checksum has changed.
func PlanPinChanges(dir string, revision Revision) ([]output.Change, error) {
	oldPin, err := ReadPin(dir)
	if err != nil {
		return nil, err
	}
	var changes []output.Change
	pin := Pin{Origin: revision.Origin, SHA256: map[string]string{}}
	for _, name := range []string{Stable, Unstable} {
		newFile, isInRevision := revision.Files[name]
		if isInRevision {
			pin.SHA256[name] = computeChecksum(newFile.Data)
		}
		change := output.Change{Path: filepath.Join(dir, name), Status: output.Stale, Data: newFile.Data}
		currentFile, err := input.ReadFile(change.Path)
		switch {
		case errors.Is(err, fs.ErrNotExist) && isInRevision:
			change.Status = output.Missing
		case errors.Is(err, fs.ErrNotExist):
			continue
		case err != nil:
			return nil, err
		case computeChecksum(currentFile.Data) == pin.SHA256[name]:
			continue
		case oldPin == nil || oldPin.SHA256[name] == "":
			return nil, fmt.Errorf("%s: acpgen did not pin this file and will not replace it; move or delete it", change.Path)
		default:
			if err := oldPin.verifyChecksum(name, currentFile); err != nil {
				return nil, err
			}
			if !isInRevision {
				change.Status = output.Leftover
			}
		}
		changes = append(changes, change)
	}
	text := pin.encodeYAML()
	switch path := filepath.Join(dir, PinFileName); {
	case oldPin == nil:
		changes = append(changes, output.Change{Path: path, Status: output.Missing, Data: text})
	case !bytes.Equal(oldPin.encodeYAML(), text):
		changes = append(changes, output.Change{Path: path, Status: output.Stale, Data: text})
	}
	return changes, nil
}

func (r *Pin) encodeYAML() []byte {
	text := bytes.NewBufferString("# Written by acpgen update.\n")
	encoder := yaml.NewEncoder(text)
	encoder.SetIndent(2)
	_ = encoder.Encode(r) // strings always encode
	return text.Bytes()
}
