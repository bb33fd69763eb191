package input

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"

	"gopkg.in/yaml.v3"
)

// SetYAMLKey sets a top-level key to a scalar or a list. It keeps the comments, blank
// lines between entries, the order of keys, line endings and a byte order mark.
// An error leaves f unchanged.
func (f *File) SetYAMLKey[T string | bool | []string](key string, value T) error {
	content, err := f.DecodeText()
	if err != nil {
		return err
	}
	normalizedContent := bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))
	document, err := findMappingDocument(normalizedContent)
	if err != nil {
		return fmt.Errorf("%s: %w", f.Name, err)
	}
	var buffer bytes.Buffer
	if document == nil {
		// yaml.v3 drops the comments of a file that has no mapping.
		if buffer.Write(normalizedContent); len(normalizedContent) > 0 && !bytes.HasSuffix(normalizedContent, []byte("\n")) {
			buffer.WriteByte('\n')
		}
		document = &yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{{Kind: yaml.MappingNode}}}
	}
	node := findOrAddValue(document.Content[0], key)
	var currentValue T
	if node.Kind != 0 && !isNull(node) && node.Decode(&currentValue) == nil && reflect.DeepEqual(currentValue, value) {
		return nil
	}
	if node.Anchor != "" {
		return fmt.Errorf("%s:%d: cannot change %q, since aliases may share its anchor &%s; remove the anchor", f.Name, node.Line, key, node.Anchor)
	}
	previousNode := *node
	if err := node.Encode(value); err != nil {
		return err
	}
	node.HeadComment, node.LineComment, node.FootComment = previousNode.HeadComment, previousNode.LineComment, previousNode.FootComment
	if node.Kind == yaml.SequenceNode && previousNode.Kind != yaml.SequenceNode || previousNode.Style == yaml.FlowStyle {
		node.Style = yaml.FlowStyle
	}
	encoder := yaml.NewEncoder(&buffer)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(document), encoder.Close()); err != nil {
		return fmt.Errorf("%s: %w", f.Name, err)
	}
	data := buffer.Bytes()
	// A key cannot be appended to every document without a mapping, such as "~".
	encodedDocument, err := findMappingDocument(data)
	if err != nil || encodedDocument == nil {
		return fmt.Errorf(`%s: cannot set %q; make the file empty or a list of "key: value" lines`, f.Name, key)
	}
	data = restoreBlankLines(normalizedContent, data, document, encodedDocument)
	if len(normalizedContent) < len(content) {
		data = bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n"))
	}
	if bom := []byte("\ufeff"); bytes.HasPrefix(f.Data, bom) {
		data = append(bom, data...)
	}
	f.Data = data
	return nil
}

// findMappingDocument returns the document that [DecodeYAML] reads, or nil.
func findMappingDocument(content []byte) (*yaml.Node, error) {
	for documents := yaml.NewDecoder(bytes.NewReader(content)); ; {
		var document yaml.Node
		switch err := documents.Decode(&document); {
		case errors.Is(err, io.EOF):
			return nil, nil
		case err != nil:
			return nil, err
		case document.Content[0].Kind == yaml.MappingNode:
			return &document, nil
		case !isNull(document.Content[0]):
			return nil, errors.New("the document is not a mapping")
		}
	}
}

func findOrAddValue(mapping *yaml.Node, key string) *yaml.Node {
	for i := 0; i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return mapping.Content[i+1]
		}
	}
	value := new(yaml.Node)
	mapping.Content = append(mapping.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key}, value)
	return value
}
