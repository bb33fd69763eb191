// Package filediff shows the change of a text file in a tool call.
//
//	err := filediff.Attach(ctx, call, path, &oldText, newText)
//
// It is separate from package sessions because it imports a diff library.
package filediff

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/acpgen/acpgen/generated/acpos"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/sessions"
)

// Attach appends to call the change of the file at the absolute path from oldText to
// newText. A nil oldText means that the file is new. A v2 client receives a Git patch, and
// a v1 client a diff with the whole old and new text.
func Attach(ctx context.Context, call *sessions.ToolCall, path string, oldText *string, newText string) error {
	contextLineCount := udiff.DefaultContextLines
	if call.HasV1Client() && oldText != nil {
		// The adapter converts each hunk to a v1 diff, so one hunk must span the file.
		contextLineCount = strings.Count(*oldText, "\n") + 1
	}
	content, err := NewContent(path, oldText, newText, contextLineCount)
	if err != nil {
		return err
	}
	return call.AddContent(ctx, content)
}

// NewContent returns the content that [Attach] appends, with contextLineCount
// unchanged lines around each change.
func NewContent(path string, oldText *string, newText string, contextLineCount int) (acpv2.ToolCallContent, error) {
	if !filepath.IsAbs(path) {
		return nil, fmt.Errorf("the path %q of a diff is not absolute", path)
	}
	header, label := acpos.FormatPatchHeader(path)
	change := acpv2.DiffChange{Operation: &acpv2.DiffChangeModify{Path: acpv2.AbsolutePath(path)}}
	oldLabel, isNew := label, oldText == nil
	if isNew {
		change.Operation = &acpv2.DiffChangeAdd{Path: acpv2.AbsolutePath(path)}
		header, oldLabel, oldText = header+"new file mode 100644\n", "/dev/null", new("")
	}
	hunks, err := udiff.ToUnified(oldLabel, label, *oldText, udiff.Lines(*oldText, newText), contextLineCount)
	if err != nil {
		return nil, err
	}
	content := &acpv2.ToolCallContentDiff{Changes: []acpv2.DiffChange{change}}
	if hunks != "" || isNew {
		content.Patch = &acpv2.DiffPatch{Format: acpv2.DiffPatchFormatGitPatch, Text: header + hunks}
	}
	return content, nil
}
