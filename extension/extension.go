// Package extension builds an extension schema from Go structs, for the key
// extensions of acpgen.yaml. Use it in a program that go generate runs before acpgen.
//
// Structs are reflected by github.com/invopop/jsonschema, whose tags apply: a member
// is required unless its json tag has omitempty or omitzero. A field whose type is
// from acpv1 or acpv2 refers to that definition of ACP.
package extension

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"reflect"
	"regexp"
	"slices"

	"github.com/invopop/jsonschema"
)

// Side is the peer that handles a method.
type Side string

// The sides.
const (
	Agent  Side = "agent"
	Client Side = "client"
	Both   Side = "both"
)

// Schema is an extension under construction. The zero Schema is empty.
type Schema struct {
	// Versions limits the extension to some protocol versions. The default is all.
	Versions []int

	definitions map[string]*jsonschema.Schema
	goTypes     map[string]reflect.Type
	methods     map[Side]map[string]map[string]string
	unions      map[string]*jsonschema.Schema
	metaKeys    map[string][]*jsonschema.Schema
	err         error
}

// AddRequest declares a request whose params and result are the named structs P and R.
func (s *Schema) AddRequest[P, R any](method string, side Side) {
	s.addMethodPart(method, side, "request", reflect.TypeFor[P]())
	s.addMethodPart(method, side, "result", reflect.TypeFor[R]())
}

// AddNotification declares a notification whose params are the named struct P.
func (s *Schema) AddNotification[P any](method string, side Side) {
	s.addMethodPart(method, side, "notification", reflect.TypeFor[P]())
}

// AddVariant adds the struct T to a union of ACP, such as "SessionUpdate", as the
// variant whose member tagMember has the value tag.
func (s *Schema) AddVariant[T any](union, tagMember, tag string) {
	branch := &jsonschema.Schema{Type: "object", Properties: jsonschema.NewProperties(), Required: []string{tagMember}}
	branch.Properties.Set(tagMember, &jsonschema.Schema{Const: tag})
	branch.AllOf = []*jsonschema.Schema{s.reflectType(reflect.TypeFor[T]())}
	if s.unions[union] == nil {
		s.unions[union] = new(jsonschema.Schema)
	}
	s.unions[union].AnyOf = append(s.unions[union].AnyOf, branch)
}

// AddMetaKey declares a key of _meta whose value is a T, on the ACP types named by carriers, or
// on any type if carriers is empty. A key can be declared again for other types.
func (s *Schema) AddMetaKey[T any](key string, carriers ...string) {
	schema := s.reflectType(reflect.TypeFor[T]())
	if carriers != nil {
		schema.Extras = map[string]any{"x-on": carriers}
	}
	s.metaKeys[key] = append(s.metaKeys[key], schema)
}

// MarshalJSON returns the extension schema, or the errors of the declarations.
func (s *Schema) MarshalJSON() ([]byte, error) {
	metaKeys := map[string]json.RawMessage{}
	err := s.err
	for key, schemas := range s.metaKeys {
		var keyErr error
		if len(schemas) == 1 {
			metaKeys[key], keyErr = json.Marshal(schemas[0])
		} else {
			metaKeys[key], keyErr = json.Marshal(schemas)
		}
		err = errors.Join(err, keyErr)
	}
	if err != nil {
		return nil, err
	}
	return json.MarshalIndent(struct {
		Versions    []int                                 `json:"x-versions,omitempty"`
		Methods     map[Side]map[string]map[string]string `json:"x-methods,omitempty"`
		Unions      map[string]*jsonschema.Schema         `json:"x-extends,omitempty"`
		MetaKeys    map[string]json.RawMessage            `json:"x-meta"`
		Definitions map[string]*jsonschema.Schema         `json:"$defs,omitempty"`
	}{s.Versions, s.methods, s.unions, metaKeys, s.definitions}, "", "  ")
}

// WriteFile writes the extension schema to the named file.
func (s *Schema) WriteFile(name string) error {
	data, err := s.MarshalJSON()
	if err != nil {
		return err
	}
	return os.WriteFile(name, append(data, '\n'), 0o666)
}

func (s *Schema) addMethodPart(method string, side Side, part string, t reflect.Type) {
	schema := s.reflectType(t)
	if t.Kind() != reflect.Struct || schema.Ref == "" {
		s.err = errors.Join(s.err, fmt.Errorf("the %s of %q has type %v, expected a named struct", part, method, t))
	}
	if s.methods[side] == nil {
		s.methods[side] = map[string]map[string]string{}
	}
	if s.methods[side][method] == nil {
		s.methods[side][method] = map[string]string{}
	}
	s.methods[side][method][part] = schema.Ref
}

// reflectType returns the schema of t, and records the definitions that it refers to.
func (s *Schema) reflectType(t reflect.Type) *jsonschema.Schema {
	if s.definitions == nil {
		s.definitions, s.goTypes, s.methods = map[string]*jsonschema.Schema{}, map[string]reflect.Type{}, map[Side]map[string]map[string]string{}
		s.unions, s.metaKeys = map[string]*jsonschema.Schema{}, map[string][]*jsonschema.Schema{}
	}
	reflector := jsonschema.Reflector{Anonymous: true, AllowAdditionalProperties: true, Mapper: s.mapType}
	schema := reflector.ReflectFromType(t)
	maps.Copy(s.definitions, schema.Definitions)
	schema.Version, schema.Definitions = "", nil
	return schema
}

var bindingsPackage = regexp.MustCompile(`^acpv\d+$`)

// mapType returns the schema of a type that reflection would describe wrongly, or nil.
func (s *Schema) mapType(t reflect.Type) *jsonschema.Schema {
	packageName := path.Base(t.PkgPath())
	isRuntimeType := slices.Contains([]string{"acpjson", "acpcodec", "jsontext"}, packageName)
	switch {
	case bindingsPackage.MatchString(packageName):
		return &jsonschema.Schema{Ref: "#/$defs/" + t.Name()}
	case isRuntimeType && t.Kind() == reflect.Map:
		return &jsonschema.Schema{Type: "object", AdditionalProperties: jsonschema.TrueSchema}
	case isRuntimeType:
		return new(jsonschema.Schema)
	case t.Kind() >= reflect.Int8 && t.Kind() <= reflect.Uint64:
		return &jsonschema.Schema{Type: "integer", Format: t.Kind().String()}
	case t.Kind() == reflect.Struct && t.Name() != "":
		if existingType := s.goTypes[t.Name()]; existingType != nil && existingType != t {
			s.err = errors.Join(s.err, fmt.Errorf("%s.%s and %s.%[2]s have the same name; rename one", existingType.PkgPath(), t.Name(), t.PkgPath()))
		}
		s.goTypes[t.Name()] = t
	}
	return nil
}
