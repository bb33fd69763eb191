package adapter

import (
	"cmp"

	"github.com/aymanbagabas/go-udiff"

	"github.com/acpgen/acpgen/generated/acpos"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/convert"
)

// DiffToPatch converts the old and new text of a file to a Git patch.
func (s *steps) DiffToPatch(converter *convert.Converter, in acpv1.ToolCallContent) (acpv2.ToolCallContent, bool) {
	diff, ok := in.(*acpv1.ToolCallContentDiff)
	if !ok {
		return nil, false
	}
	filePath := acpv2.AbsolutePath(resolvePath(s.cwd, diff.Path))
	header, name := acpos.FormatPatchHeader(string(filePath))
	var change acpv2.DiffChange
	oldName, newName, oldText, newText := name, name, *cmp.Or(diff.OldText, new("")), diff.NewText
	kind := getDiffKind(diff)
	switch kind {
	case diffKindAdd:
		change.Operation, oldName, oldText = &acpv2.DiffChangeAdd{Path: filePath}, nullDevice, ""
		header += "new file mode 100644\n"
	case diffKindDelete:
		change.Operation, newName, newText = &acpv2.DiffChangeDelete{Path: filePath}, nullDevice, ""
		header += "deleted file mode 100644\n"
	default:
		change.Operation = &acpv2.DiffChangeModify{Path: filePath}
		oldText, newText = appendFinalNewlines(oldText, newText)
		converter.Lose(convert.LossDiffAsPatch, "ToolCallContent/diff")
	}
	out := &acpv2.ToolCallContentDiff{Changes: []acpv2.DiffChange{change}, Meta: diff.Meta}
	// Without a hunk, a patch states that an added or deleted file is empty.
	hunks := udiff.Unified(oldName, newName, oldText, newText)
	if hunks != "" || kind == diffKindAdd || kind == diffKindDelete && diff.OldText != nil {
		out.Patch = &acpv2.DiffPatch{Format: acpv2.DiffPatchFormatGitPatch, Text: header + hunks}
	}
	return out, true
}
