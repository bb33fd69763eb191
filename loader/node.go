package loader

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"

	"github.com/acpgen/acpgen/internal/collection"
	"github.com/acpgen/acpgen/internal/input"
	"github.com/acpgen/acpgen/model"
)

// maxDepth exceeds any real schema, and bounds the cost of rejecting deep nesting.
const maxDepth = 200

// node is a JSON value with its source position. Its accessors accept a nil node.
type node struct {
	kind     jsontext.Kind
	text     string // of a string, or the digits of a number
	key      string // the member name or index in parent
	children []*node
	parent   *node
	doc      *document
	span     [2]int
	byKey    map[string]*node // only for large objects
	// used records that the loader has read this keyword, so that unused keywords can
	// be reported.
	used bool
}

type document struct {
	name       string
	text       []byte
	lineStarts []int
}

func parseDocument(file input.File) (*node, error) {
	text, err := file.DecodeText()
	if err != nil {
		return nil, err
	}
	doc := &document{name: file.Name, text: text, lineStarts: []int{0}}
	for line := range bytes.Lines(text) {
		if line[len(line)-1] == '\n' {
			doc.lineStarts = append(doc.lineStarts, doc.lineStarts[len(doc.lineStarts)-1]+len(line))
		}
	}
	dec := jsontext.NewDecoder(bytes.NewBuffer(text))
	root := &node{doc: doc}
	if err := root.readValue(dec); err != nil {
		return nil, doc.wrapSyntaxError(dec, err)
	}
	if trailingOffset := doc.skipBytes(root.span[1], " \t\r\n"); trailingOffset < len(text) {
		return nil, doc.getPosition(trailingOffset).Errorf("invalid JSON: text follows the value")
	}
	return root, nil
}

func (n *node) readValue(dec *jsontext.Decoder) error {
	n.span[0] = n.doc.skipBytes(int(dec.InputOffset()), " \t\r\n,:")
	token, err := dec.ReadToken()
	if err != nil {
		return err
	}
	switch n.kind = token.Kind(); n.kind {
	case '"':
		n.text = token.String()
	case '{', '[':
		if err := n.readChildren(dec); err != nil {
			return err
		}
	}
	if n.span[1] = int(dec.InputOffset()); n.kind == '0' {
		n.text = n.formatCompact()
	}
	return nil
}

func (n *node) readChildren(dec *jsontext.Decoder) error {
	if dec.StackDepth() > maxDepth {
		return errors.New("nested deeper than the limit of " + strconv.Itoa(maxDepth) + " levels")
	}
	for kind := dec.PeekKind(); kind != '}' && kind != ']'; kind = dec.PeekKind() {
		child := &node{parent: n, doc: n.doc, key: strconv.Itoa(len(n.children))}
		if n.kind == '{' {
			name, err := dec.ReadToken()
			if err != nil {
				return err
			}
			child.key = name.String()
		}
		if err := child.readValue(dec); err != nil {
			return err
		}
		n.children = append(n.children, child)
	}
	if n.kind == '{' && len(n.children) > 16 {
		n.byKey = make(map[string]*node, len(n.children))
		for _, child := range n.children {
			n.byKey[child.key] = child
		}
	}
	_, err := dec.ReadToken()
	return err
}

func (d *document) skipBytes(offset int, cutset string) int {
	return len(d.text) - len(bytes.TrimLeft(d.text[offset:], cutset))
}

func (d *document) getPosition(offset int) model.Pos {
	line, _ := slices.BinarySearch(d.lineStarts, offset+1)
	return model.Pos{File: d.name, Line: line, Column: offset - d.lineStarts[line-1] + 1}
}

var trailingComma = regexp.MustCompile(`^,\s*[\]}]`)

func (d *document) wrapSyntaxError(dec *jsontext.Decoder, err error) error {
	offset := int(dec.InputOffset())
	if syntactic, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset, err = int(syntactic.ByteOffset), syntactic.Err
	}
	if errors.Is(err, io.EOF) {
		return d.getPosition(0).Errorf("invalid JSON: the file is empty")
	}
	offset = min(offset, len(d.text))
	if trailingComma.Match(d.text[offset:]) {
		return d.getPosition(offset).Errorf("invalid JSON: a comma follows the last item")
	}
	return d.getPosition(offset).Errorf("invalid JSON: %v", err)
}

func (n *node) getPosition() model.Pos {
	pos := n.doc.getPosition(n.span[0])
	pos.Pointer = string(n.getPointer())
	return pos
}

func (n *node) getPointer() jsontext.Pointer {
	if n.parent == nil {
		return ""
	}
	return n.parent.getPointer().AppendToken(n.key)
}

// peekMember returns a member of an object, or nil.
func (n *node) peekMember(key string) *node {
	if n == nil || n.kind != '{' {
		return nil
	}
	if n.byKey != nil {
		return n.byKey[key]
	}
	return collection.FindItem(n.children, func(child *node) bool { return child.key == key })
}

// useMember is peekMember that also marks the keyword as used.
func (n *node) useMember(key string) *node {
	child := n.peekMember(key)
	if child != nil {
		child.used = true
	}
	return child
}

func (n *node) getChildren() []*node {
	if n == nil {
		return nil
	}
	return n.children
}

func listKeys(nodes []*node) []string {
	return collection.MapItems(nodes, func(n *node) string { return n.key })
}

func (n *node) getString() string {
	if n == nil || n.kind != '"' {
		return ""
	}
	return n.text
}

// getStrings returns a string, or the strings of an array.
func (n *node) getStrings() []string {
	if n != nil && n.kind == '"' {
		return []string{n.text}
	}
	return collection.MapItems(n.getChildren(), (*node).getString)
}

func (n *node) isTrue() bool { return n != nil && n.kind == 't' }

func (n *node) getNumber() *float64 {
	if n == nil || n.kind != '0' {
		return nil
	}
	value, err := strconv.ParseFloat(n.text, 64)
	if err != nil {
		return nil
	}
	return &value
}

// formatCompact returns the value's JSON text, independent of the file's formatting.
// In JSON Schema, 1.0 is the integer 1.
func (n *node) formatCompact() string {
	text, _ := jsontext.AppendFormat(nil, n.doc.text[n.span[0]:n.span[1]], jsontext.CanonicalizeRawFloats(true)) // parseDocument validated the text
	return string(text)
}

// walkNodes visits n and its descendants.
func (n *node) walkNodes(visit func(*node)) {
	visit(n)
	for _, child := range n.children {
		child.walkNodes(visit)
	}
}
