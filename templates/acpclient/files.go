package acpclient

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpos"
	"github.com/acpgen/acpgen/generated/acpv1"
)

// DefaultMaxReadSize is the default of [FileHost.MaxReadSize].
const DefaultMaxReadSize = 8 << 20

// FileHost serves fs/read_text_file and fs/write_text_file for a v1 agent. Neither "..",
// an absolute path nor a symbolic link leads out of its roots. A write replaces the file
// atomically with its mode and owner, and creates missing directories. It is in place only
// if the file has other hard links, or its owner cannot be kept.
type FileHost struct {
	// Roots are the directories that the agent may use. In [Options], the default is the
	// session's working and additional directories. With [FileHost.Register] there is none.
	Roots []string
	// ReadOnly disables fs/write_text_file.
	ReadOnly bool
	// MaxReadSize limits the lines that one request returns, in bytes.
	MaxReadSize int
	// ReadBuffer returns the unsaved text of a file, which then takes precedence over the
	// disk. path starts with one of the roots, and has no symbolic links after it.
	ReadBuffer func(path string) (text string, isOpen bool)
	// OnWrite is called after a write, so that an editor can reload its buffer.
	OnWrite func(path, text string)
}

// Register sets the file handlers of client, which advertises their capabilities.
func (h *FileHost) Register(client *acpv1.Client) { h.setHandlers(client, findPlainScope) }

func (h *FileHost) setHandlers(client *acpv1.Client, findScope scopeFinder) {
	resolvePath := func(id acpv1.SessionID, path string) (acpos.Path, error) {
		scope, err := findScope(id, h.Roots)
		if err != nil {
			return acpos.Path{}, err
		}
		return scope.resolvePath(path)
	}
	client.FSReadTextFile = func(_ context.Context, _ *acpv1.AgentConn, request *acpv1.ReadTextFileRequest) (*acpv1.ReadTextFileResponse, error) {
		path, err := resolvePath(request.SessionID, request.Path)
		if err != nil {
			return nil, err
		}
		text, err := h.readFile(path, request)
		if err != nil {
			return nil, convertFileError(request.Path, err)
		}
		return &acpv1.ReadTextFileResponse{Content: text}, nil
	}
	if h.ReadOnly {
		return
	}
	client.FSWriteTextFile = func(_ context.Context, _ *acpv1.AgentConn, request *acpv1.WriteTextFileRequest) (*acpv1.WriteTextFileResponse, error) {
		path, err := resolvePath(request.SessionID, request.Path)
		if err != nil {
			return nil, err
		}
		if err := path.WriteFile(request.Content); err != nil {
			return nil, err
		}
		if h.OnWrite != nil {
			h.OnWrite(path.String(), request.Content)
		}
		return new(acpv1.WriteTextFileResponse), nil
	}
}

func (h *FileHost) readFile(path acpos.Path, request *acpv1.ReadTextFileRequest) (string, error) {
	if h.ReadBuffer != nil {
		if text, isOpen := h.ReadBuffer(path.String()); isOpen {
			return h.readLines(strings.NewReader(text), request)
		}
	}
	file, err := path.OpenFile()
	if err != nil {
		return "", err
	}
	defer file.Close()
	return h.readLines(file, request)
}

// readLines returns the requested lines with their line endings. It holds only those in
// memory, so a line range of a file of any size can be read.
func (h *FileHost) readLines(source io.Reader, request *acpv1.ReadTextFileRequest) (string, error) {
	firstLine := max(1, uint64(acpjson.Deref(request.Line)))
	maxSize := cmp.Or(max(h.MaxReadSize, 0), DefaultMaxReadSize)
	var text strings.Builder
	reader := bufio.NewReader(source)
	for line := uint64(1); request.Limit == nil || line < firstLine+uint64(*request.Limit); {
		fragment, err := reader.ReadSlice('\n')
		if line >= firstLine {
			text.Write(fragment)
		}
		if text.Len() > maxSize {
			return "", acp.Errorf(acp.CodeInvalidParams, "the requested lines of %q exceed the limit of %d bytes; request fewer with line and limit", request.Path, maxSize)
		}
		if errors.Is(err, io.EOF) {
			break
		}
		if err == nil {
			line++
		} else if !errors.Is(err, bufio.ErrBufferFull) {
			return "", err
		}
	}
	// Lines of a UTF-16 file that exclude its byte order mark can be valid UTF-8, but contain NUL.
	if !utf8.ValidString(text.String()) || strings.Contains(text.String(), "\x00") {
		return "", acp.Errorf(acp.CodeInvalidParams, "%q is not UTF-8 text", request.Path)
	}
	return text.String(), nil
}
