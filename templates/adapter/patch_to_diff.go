package adapter

import (
	"strings"

	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/convert"
)

// PatchToDiff converts a patch that corresponds to one item of v1 content. It converts
// any other patch to text, since a step returns one item.
func (*steps) PatchToDiff(converter *convert.Converter, in acpv2.ToolCallContent) (acpv1.ToolCallContent, bool) {
	diff, ok := in.(*acpv2.ToolCallContentDiff)
	if !ok {
		return nil, false
	}
	var trialConverter convert.Converter
	if content := convertPatch(&trialConverter, diff); len(content) == 1 {
		converter.Losses = append(converter.Losses, trialConverter.Losses...)
		return content[0], true
	}
	return describeDiff(converter, diff.Changes, diff.Patch, diff.Meta), true
}

// convertPatch returns a v1 diff for each hunk, and then text for the changes and the
// parts of the patch that the diffs do not express.
func convertPatch(converter *convert.Converter, diff *acpv2.ToolCallContentDiff) []acpv1.ToolCallContent {
	var files []filePatch
	isParsed := false
	if diff.Patch != nil && diff.Patch.Format == acpv2.DiffPatchFormatGitPatch {
		files, isParsed = parseGitPatch(diff.Patch.Text)
	}
	if !isParsed {
		return []acpv1.ToolCallContent{describeDiff(converter, diff.Changes, diff.Patch, diff.Meta)}
	}
	var content []acpv1.ToolCallContent
	var otherChanges []acpv2.DiffChange
	var otherText strings.Builder
	isConverted := make([]bool, len(diff.Changes))
	changes := indexChanges(diff.Changes)
	for _, file := range files {
		var diffs []acpv1.ToolCallContent
		index, hasChange := changes.findChange(file, len(files) == 1 && len(diff.Changes) == 1)
		if hasChange {
			diffs = convertFilePatch(diff.Changes[index], file, diff.Meta)
			isConverted[index] = isConverted[index] || diffs != nil
		}
		if content = append(content, diffs...); diffs == nil {
			otherText.WriteString(file.text)
		}
	}
	for i, change := range diff.Changes {
		// A v1 diff has no member for the old path of a moved or copied file.
		if _, kind := getChangeTarget(change); !isConverted[i] || kind == "" {
			otherChanges = append(otherChanges, change)
		}
	}
	var otherPatch *acpv2.DiffPatch
	if otherText.Len() > 0 {
		otherPatch = &acpv2.DiffPatch{Format: acpv2.DiffPatchFormatGitPatch, Text: otherText.String()}
	}
	if otherChanges != nil || otherPatch != nil {
		content = append(content, describeDiff(converter, otherChanges, otherPatch, diff.Meta))
	}
	return content
}

// getChangeTarget returns the resulting path of a change, and its kind if v1 has one.
func getChangeTarget(change acpv2.DiffChange) (acpv2.AbsolutePath, diffKind) {
	switch operation := change.Operation.(type) {
	case *acpv2.DiffChangeAdd:
		return operation.Path, diffKindAdd
	case *acpv2.DiffChangeModify:
		return operation.Path, diffKindModify
	case *acpv2.DiffChangeDelete:
		return operation.Path, diffKindDelete
	case *acpv2.DiffChangeMove:
		return operation.Path, ""
	case *acpv2.DiffChangeCopy:
		return operation.Path, ""
	default:
		return "", ""
	}
}

// changeIndex maps each target path, and each suffix of it that starts after a
// separator, to the index of its change. An ambiguous suffix maps to -1.
type changeIndex map[string]int

func indexChanges(changes []acpv2.DiffChange) changeIndex {
	index := changeIndex{}
	for i, change := range changes {
		target, _ := getChangeTarget(change)
		for suffix, ok := strings.ReplaceAll(string(target), `\`, "/"), target != ""; ok; _, suffix, ok = strings.Cut(suffix, "/") {
			if _, isAmbiguous := index[suffix]; isAmbiguous {
				index[suffix] = -1
			} else {
				index[suffix] = i
			}
		}
	}
	return index
}

// findChange accepts absolute paths, and relative ones with or without Git's a/ and b/.
func (c changeIndex) findChange(file filePatch, isOnlyChange bool) (int, bool) {
	name := strings.ReplaceAll(file.name, `\`, "/")
	index, isIndexed := c[name]
	if !isIndexed && (strings.HasPrefix(name, "a/") || strings.HasPrefix(name, "b/")) {
		index, isIndexed = c[name[len("a/"):]]
	}
	if !isIndexed && isOnlyChange {
		return 0, true
	}
	return index, isIndexed && index >= 0
}

// convertFilePatch returns nil if v1 diffs cannot express the patch of a file.
func convertFilePatch(change acpv2.DiffChange, file filePatch, meta acpjson.Object) []acpv1.ToolCallContent {
	target, kind := getChangeTarget(change)
	if target == "" || change.FileType != nil && *change.FileType != acpv2.DiffFileTypeText {
		return nil
	}
	hunks := file.hunks
	if file.isEmptyFile && kind != diffKindModify && kind != "" {
		hunks = []hunk{{isWholeFile: true}}
	}
	var diffs []acpv1.ToolCallContent
	for _, hunk := range hunks {
		diff := &acpv1.ToolCallContentDiff{Path: string(target), OldText: new(hunk.oldText), NewText: hunk.newText, Meta: meta}
		isWholeFile := hunk.isWholeFile && len(hunks) == 1
		switch {
		case kind == diffKindAdd && isWholeFile && hunk.oldText == "":
			diff.OldText = nil
		case kind == diffKindDelete && isWholeFile && hunk.newText == "":
			diff.Meta = addDiffKind(meta, kind)
		case kind == diffKindAdd || kind == diffKindDelete:
			return nil
		}
		diffs = append(diffs, diff)
	}
	return diffs
}

// describeDiff returns changes and patch, which may be nil, as Markdown.
func describeDiff(converter *convert.Converter, changes []acpv2.DiffChange, patch *acpv2.DiffPatch, meta acpjson.Object) acpv1.ToolCallContent {
	converter.Lose(convert.LossDiffAsText, "ToolCallContent/diff")
	var lines []string
	for _, change := range changes {
		lines = append(lines, "- "+describeChange(change))
	}
	if patch != nil && patch.Format == acpv2.DiffPatchFormatGitPatch {
		lines = append(lines, "", formatCodeBlock("diff", patch.Text))
	} else if patch != nil {
		lines = append(lines, "", formatCodeBlock("", patch.Text))
	}
	return &acpv1.ToolCallContentContent{Content: acpv1.TextBlock(strings.Join(lines, "\n")), Meta: meta}
}

// describeChange reads the paths by name, so that it also supports unknown operations.
func describeChange(change acpv2.DiffChange) string {
	text, object := change.Operation.WireTag(), encodeMembers(&change)
	if _, isUnknown := change.Operation.(*acpv2.DiffChangeUnrecognized); isUnknown {
		text = formatInlineCode(text)
	}
	var paths []string
	for _, name := range []string{"oldPath", "path"} {
		var path string
		if isPresent, err := object.Get(name, &path); isPresent && err == nil {
			paths = append(paths, formatInlineCode(path))
		}
	}
	return strings.TrimSpace(text + " " + strings.Join(paths, " to "))
}
