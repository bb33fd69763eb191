package input

import (
	"bytes"
	"errors"
	"io"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/acpgen/acpgen/internal/text"
	"github.com/acpgen/acpgen/model"
)

// YAMLString is a string with its source position.
type YAMLString struct {
	Value string
	Pos   model.Pos
}

// MarshalYAML writes the plain string.
func (s YAMLString) MarshalYAML() (any, error) { return s.Value, nil }

// JSONSchemaAlias makes the type a plain string in the schemas for editors.
func (YAMLString) JSONSchemaAlias() any { return "" }

var (
	syntaxErrorPattern = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)
	// yaml.v3 counts lines from 0 in these messages, and from 1 in the others.
	zeroBasedLinePattern = regexp.MustCompile(`did not find expected (key|node content|<document start>|'[,-]')`)
)

// DecodeYAML fills target, a struct whose fields have yaml tags. An unknown or
// repeated key is an error. A field of type [model.Pos] receives the position of
// its struct.
func DecodeYAML[T any](file File, target *T) error {
	text, err := file.DecodeText()
	if err != nil {
		return err
	}
	d := decoder{file: file.Name}
	documents := yaml.NewDecoder(bytes.NewReader(text))
	for hasDocument := false; ; {
		var document yaml.Node
		if err := documents.Decode(&document); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return d.wrapSyntaxError(err)
		}
		root := document.Content[0]
		if isNull(root) {
			continue
		}
		if hasDocument {
			return d.getPosition(root).Errorf("the file contains a second YAML document")
		}
		hasDocument = true
		if err := d.decodeValue(root, reflect.ValueOf(target).Elem(), "the file"); err != nil {
			return err
		}
	}
}

// maxValueCount limits the expansion of aliases.
const maxValueCount = 1 << 20

type decoder struct {
	file       string
	valueCount int
}

func (d *decoder) getPosition(node *yaml.Node) model.Pos {
	return model.Pos{File: d.file, Line: node.Line, Column: node.Column}
}

func (d *decoder) wrapSyntaxError(err error) error {
	pos := model.Pos{File: d.file, Line: 1}
	if match := syntaxErrorPattern.FindStringSubmatch(err.Error()); match != nil && match[1] != "" {
		pos.Line, _ = strconv.Atoi(match[1])
		if zeroBasedLinePattern.MatchString(err.Error()) {
			pos.Line++
		}
	}
	return pos.Errorf("invalid YAML: %s", syntaxErrorPattern.ReplaceAllString(err.Error(), ""))
}

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }

func (d *decoder) decodeValue(node *yaml.Node, target reflect.Value, subject string) error {
	if d.valueCount++; d.valueCount > maxValueCount {
		return d.getPosition(node).Errorf("the value count exceeds the limit of %d", maxValueCount)
	}
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if yamlString, ok := reflect.TypeAssert[*YAMLString](target.Addr()); ok {
		yamlString.Pos = d.getPosition(node)
		target = reflect.ValueOf(&yamlString.Value).Elem()
	}
	if isNull(node) {
		return nil
	}
	switch target.Kind() {
	case reflect.Pointer:
		target.Set(reflect.New(target.Type().Elem()))
		return d.decodeValue(node, target.Elem(), subject)
	case reflect.Struct, reflect.Map:
		return d.decodeMapping(node, target, subject)
	case reflect.Slice:
		return d.decodeSequence(node, target, subject)
	}
	if node.Kind != yaml.ScalarNode || node.Decode(target.Addr().Interface()) != nil {
		kindDescriptions := map[reflect.Kind]string{reflect.Bool: "true or false", reflect.String: "a string", reflect.Int: "an integer"}
		return d.getPosition(node).Errorf("%s must be %s", subject, kindDescriptions[target.Kind()])
	}
	return nil
}

func (d *decoder) decodeSequence(node *yaml.Node, target reflect.Value, subject string) error {
	if node.Kind != yaml.SequenceNode {
		return d.getPosition(node).Errorf("%s must be a list", subject)
	}
	target.Set(reflect.MakeSlice(target.Type(), len(node.Content), len(node.Content)))
	for i, item := range node.Content {
		if err := d.decodeValue(item, target.Index(i), "each item of "+subject); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) decodeMapping(node *yaml.Node, target reflect.Value, subject string) error {
	if node.Kind != yaml.MappingNode {
		return d.getPosition(node).Errorf("%s must contain \"key: value\" pairs", subject)
	}
	setMember := d.setField
	if target.Kind() == reflect.Map {
		target.Set(reflect.MakeMap(target.Type()))
		setMember = d.setEntry
	} else if pos := target.FieldByName("Pos"); pos.IsValid() {
		pos.Set(reflect.ValueOf(d.getPosition(node)))
	}
	firstLine := map[string]int{}
	for i := 0; i < len(node.Content); i += 2 {
		key := node.Content[i]
		if line, ok := firstLine[key.Value]; ok {
			return d.getPosition(key).Errorf("key %q is already set on line %d", key.Value, line)
		}
		firstLine[key.Value] = key.Line
		if err := setMember(target, key, node.Content[i+1]); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) setEntry(mapValue reflect.Value, key, value *yaml.Node) error {
	entry := reflect.New(mapValue.Type().Elem()).Elem()
	if err := d.decodeValue(value, entry, strconv.Quote(key.Value)); err != nil {
		return err
	}
	mapValue.SetMapIndex(reflect.ValueOf(key.Value).Convert(mapValue.Type().Key()), entry)
	return nil
}

func (d *decoder) setField(structValue reflect.Value, key, value *yaml.Node) error {
	var keys []string
	for field, target := range structValue.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		if name == "" || name == "-" {
			continue
		}
		if name == key.Value {
			return d.decodeValue(value, target, strconv.Quote(name))
		}
		keys = append(keys, name)
	}
	hint := text.SuggestName(key.Value, keys)
	if hint == "" {
		hint = "; the keys are " + strings.Join(keys, ", ")
	}
	return d.getPosition(key).Errorf("unknown key %q%s", key.Value, hint)
}
