package input

import (
	"bytes"
	"slices"

	"gopkg.in/yaml.v3"
)

// restoreBlankLines returns encoded with a blank line above each key or list item that has
// one in source, since the encoder drops most blank lines. The two roots have the same structure, with
// the positions of source and of encoded.
func restoreBlankLines(source, encoded []byte, sourceRoot, encodedRoot *yaml.Node) []byte {
	// yaml.v3 also counts these characters as line breaks, so its line numbers would not be indexes.
	if bytes.ContainsAny(source, "\r\u0085\u2028\u2029") {
		return encoded
	}
	sourceLines, lines := slices.Collect(bytes.Lines(source)), slices.Collect(bytes.Lines(encoded))
	needsBlankLine := map[int]bool{}
	var visitNode func(sourceNode, encodedNode *yaml.Node)
	visitNode = func(sourceNode, encodedNode *yaml.Node) {
		if sourceNode.Style == yaml.FlowStyle || len(sourceNode.Content) != len(encodedNode.Content) {
			return
		}
		for i, child := range sourceNode.Content {
			if isEntry := sourceNode.Kind == yaml.SequenceNode || sourceNode.Kind == yaml.MappingNode && i%2 == 0; isEntry {
				_, wasSeparated := findEntryStart(sourceLines, child)
				if index, isSeparated := findEntryStart(lines, encodedNode.Content[i]); wasSeparated && !isSeparated && index > 0 {
					needsBlankLine[index] = true
				}
			}
			visitNode(child, encodedNode.Content[i])
		}
	}
	visitNode(sourceRoot, encodedRoot)
	for index := range needsBlankLine {
		lines[index] = slices.Concat([]byte("\n"), lines[index])
	}
	return slices.Concat(lines...)
}

// findEntryStart returns the index of the first line of node and the comment directly above
// it, and whether a blank line precedes that. The index is 0 for a node without a position.
func findEntryStart(lines [][]byte, node *yaml.Node) (index int, isSeparated bool) {
	for index = min(node.Line, len(lines)) - 1; index > 0; index-- {
		text := bytes.TrimLeft(lines[index-1], " ")
		// A line that is indented further can be part of a block scalar.
		if isComment := text[0] == '#' && len(lines[index-1])-len(text) < node.Column; !isComment {
			return index, text[0] == '\n'
		}
	}
	return 0, false
}
