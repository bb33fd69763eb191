package testutil

import (
	"bytes"
	"encoding/json"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"maps"
	"math/big"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/acpgen/acpgen/schemas"
)

// Oracle validates against one schema file, formats and base64 included. It is
// safe for concurrent use.
type Oracle struct {
	// Definitions is the content of $defs, with numbers as [json.Number].
	Definitions map[string]any

	mu       sync.Mutex
	compiler *jsonschema.Compiler
}

const schemaURL = "acp:///schema.json"

var builtinOracles sync.Map

// GetOracle returns one of the four embedded schemas.
func GetOracle(version int, unstable bool) *Oracle {
	file := schemas.GetSchema(version, unstable)
	loadOracle, _ := builtinOracles.LoadOrStore(file.Name, sync.OnceValue(func() *Oracle {
		oracle, err := NewOracle(file.Data)
		if err != nil {
			panic(err) // the embedded files are fixed
		}
		return oracle
	}))
	return loadOracle.(func() *Oracle)()
}

// NewOracle reads any JSON Schema that has $defs.
func NewOracle(data []byte) (*Oracle, error) {
	doc, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	root, _ := doc.(map[string]any)
	oracle := &Oracle{compiler: jsonschema.NewCompiler()}
	oracle.Definitions, _ = root["$defs"].(map[string]any)
	oracle.compiler.AssertFormat()
	oracle.compiler.AssertContent()
	for _, bits := range []uint{16, 32, 64} {
		rangeSize := new(big.Int).Lsh(big.NewInt(1), bits)
		halfRangeSize := new(big.Int).Rsh(rangeSize, 1)
		oracle.compiler.RegisterFormat(newIntegerFormat(fmt.Sprint("uint", bits), new(big.Int), rangeSize))
		oracle.compiler.RegisterFormat(newIntegerFormat(fmt.Sprint("int", bits), new(big.Int).Neg(halfRangeSize), halfRangeSize))
	}
	return oracle, oracle.compiler.AddResource(schemaURL, doc)
}

func newIntegerFormat(name string, lowerBound, upperBound *big.Int) *jsonschema.Format {
	return &jsonschema.Format{Name: name, Validate: func(v any) error {
		digits, _ := v.(json.Number)
		if n, ok := new(big.Int).SetString(string(digits), 10); ok && (n.Cmp(lowerBound) < 0 || n.Cmp(upperBound) >= 0) {
			return errors.New("out of range")
		}
		return nil
	}}
}

// ValidateDefinition validates data against the definition with the given name.
func (s *Oracle) ValidateDefinition(name string, data []byte) error {
	return s.ValidateSubschema(string(jsontext.Pointer("/$defs").AppendToken(name)), data)
}

// ValidateMessage validates a whole JSON-RPC message against the root of the schema. That
// accepts any result, and in v1 any params: see [Oracle.ValidateParams] and [Oracle.ValidateResult].
func (s *Oracle) ValidateMessage(data []byte) error { return s.ValidateSubschema("", data) }

// ValidateSubschema validates data against the subschema at a JSON pointer.
func (s *Oracle) ValidateSubschema(pointer string, data []byte) error {
	s.mu.Lock()
	schema, err := s.compiler.Compile(schemaURL + "#" + (&url.URL{Fragment: pointer}).EscapedFragment())
	s.mu.Unlock()
	if err != nil {
		return err
	}
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
	if err != nil {
		return err
	}
	return schema.Validate(value)
}

// ValidateParams validates the params of a request or notification. Where a method has
// several forms, one must match. Extension methods accept any params.
func (s *Oracle) ValidateParams(method string, data []byte) error {
	return s.validatePayload(method, false, data)
}

// ValidateResult is like [Oracle.ValidateParams] for the result of a request.
func (s *Oracle) ValidateResult(method string, data []byte) error {
	return s.validatePayload(method, true, data)
}

func (s *Oracle) validatePayload(method string, isResult bool, data []byte) error {
	if strings.HasPrefix(method, "_") {
		return nil
	}
	err := fmt.Errorf("the schema has no such message of %q", method)
	for _, name := range slices.Sorted(maps.Keys(s.Definitions)) {
		def, _ := s.Definitions[name].(map[string]any)
		if def["x-method"] == method && strings.HasSuffix(name, "Response") == isResult {
			if err = s.ValidateDefinition(name, data); err == nil {
				break
			}
		}
	}
	return err
}
