package adapter

import (
	"maps"
	"strings"

	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv1"
)

// A v1 diff has no operation, so agents put it under this key of its _meta.
const diffKindKey = "kind"

type diffKind string

const (
	diffKindAdd    diffKind = "add"
	diffKindModify diffKind = "modify"
	diffKindDelete diffKind = "delete"
)

// getDiffKind returns the operation in _meta, or else the operation that diff.OldText implies.
func getDiffKind(diff *acpv1.ToolCallContentDiff) diffKind {
	var kind diffKind
	_, _ = diff.Meta.Get(diffKindKey, &kind) // a value of another type is not this convention
	switch {
	case kind == diffKindAdd, kind == diffKindDelete, kind == diffKindModify:
		return kind
	case kind == "update" || diff.OldText != nil:
		return diffKindModify
	}
	return diffKindAdd
}

// addDiffKind returns a copy of meta with kind under diffKindKey.
func addDiffKind(meta acpjson.Object, kind diffKind) acpjson.Object {
	meta = maps.Clone(meta)
	_ = meta.Set(diffKindKey, kind) // encoding a string cannot fail
	return meta
}

// appendFinalNewlines adds the last newline to the texts of a modification if neither
// has one. Agents send such snippets from the middle of a file, and a patch would
// specify that the file ends there without a newline.
func appendFinalNewlines(oldText, newText string) (string, string) {
	if oldText == "" || strings.HasSuffix(oldText, "\n") || strings.HasSuffix(newText, "\n") {
		return oldText, newText
	}
	if newText != "" {
		newText += "\n"
	}
	return oldText + "\n", newText
}
