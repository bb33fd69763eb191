package sessions

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"unicode/utf8"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpos"
	"github.com/acpgen/acpgen/generated/acpv2"
)

// MaxTextFileSize limits, in bytes, a local file that [Turn.ReadTextFile] reads.
const MaxTextFileSize = 16 << 20

type textFileParams struct {
	SessionID acpv2.SessionID `json:"sessionId"`
	Path      string          `json:"path"`
	Content   *string         `json:"content,omitempty"`
}

type textFileResult struct {
	Content *string `json:"content"`
}

// ReadTextFile returns a UTF-8 file of the workspace; see [Turn.ResolvePath]. It
// reads through a v1 client that offers to, and so sees unsaved changes, and
// otherwise from the disk. The error for a missing file matches [fs.ErrNotExist].
func (t *Turn) ReadTextFile(ctx context.Context, path string) (string, error) {
	resolved, err := t.resolveWorkspacePath(path)
	if err != nil {
		return "", err
	}
	target, err := t.findV1Attachment(ctx, func(client *acpos.V1Client) bool { return client.CanReadTextFile })
	if err != nil {
		return "", err
	}
	if target == nil {
		return readLocalFile(resolved)
	}
	path = resolved.String()
	result, err := callV1Method[textFileResult](ctx, t, target, "fs/read_text_file", &textFileParams{SessionID: t.ID, Path: path})
	if response, isResponse := errors.AsType[*acp.Error](err); isResponse {
		// Not every client uses the protocol's code for a missing file.
		if _, statErr := os.Stat(path); response.Code == acp.CodeResourceNotFound || !target.isRemote && errors.Is(statErr, fs.ErrNotExist) {
			return "", &fs.PathError{Op: "read", Path: path, Err: fs.ErrNotExist}
		}
	}
	switch {
	case err != nil:
		return "", fmt.Errorf("read %s in the editor: %w", path, err)
	case result.Content == nil:
		return "", fmt.Errorf("read %s in the editor: the response has no content", path)
	}
	return *result.Content, nil
}

// WriteTextFile creates or replaces a file of the workspace; see [Turn.ResolvePath].
// It writes through a v1 client that offers to, and otherwise to the disk.
//
// On disk it creates missing directories and refuses a read-only file. It renames a
// temporary file with the same mode and owner, so a crash leaves the old or the new
// text. It writes in place only if the file has other hard links, or its owner cannot
// be kept.
func (t *Turn) WriteTextFile(ctx context.Context, path, text string) error {
	resolved, err := t.resolveWorkspacePath(path)
	if err != nil {
		return err
	}
	target, err := t.findV1Attachment(ctx, func(client *acpos.V1Client) bool { return client.CanWriteTextFile })
	if err != nil {
		return err
	}
	if target == nil {
		return resolved.WriteFile(text)
	}
	path = resolved.String()
	if _, err = callV1Method[emptyResult](ctx, t, target, "fs/write_text_file", &textFileParams{SessionID: t.ID, Path: path, Content: &text}); err != nil {
		return fmt.Errorf("write %s in the editor: %w", path, err)
	}
	return nil
}

func readLocalFile(path acpos.Path) (string, error) {
	file, err := path.OpenFile()
	if errors.Is(err, fs.ErrNotExist) {
		err = &fs.PathError{Op: "read", Path: path.String(), Err: fs.ErrNotExist}
	}
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, MaxTextFileSize+1))
	switch {
	case err != nil:
		return "", err
	case len(data) > MaxTextFileSize:
		return "", fmt.Errorf("%s exceeds the limit of %d bytes", path, MaxTextFileSize)
	case !utf8.Valid(data):
		return "", fmt.Errorf("%s is not UTF-8 text", path)
	}
	return string(data), nil
}
