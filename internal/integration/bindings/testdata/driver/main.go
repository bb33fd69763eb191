// The driver decodes, validates and encodes values for the property tests. They
// add a file that fills codecs.
package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
)

type testResult struct {
	Output                       json.RawMessage `json:",omitempty"`
	Error, Invalid               string
	Dropped, Validated, Panicked bool
}

type codec func(input []byte, o *testResult) (any, error)

func newUnionCodec[T any](unmarshal func([]byte) (T, error)) codec {
	return func(input []byte, _ *testResult) (any, error) { return unmarshal(input) }
}

func decodeStandard[T any](input []byte, _ *testResult) (any, error) {
	v := new(T)
	return v, json.Unmarshal(input, v)
}

func newLenientCodec[T, P, E any](unmarshal func([]byte, P, func(E)) error) codec {
	return func(input []byte, o *testResult) (any, error) {
		v := any(new(T))
		return v, unmarshal(input, v.(P), func(E) { o.Dropped = true })
	}
}

func runTestCase(decode codec, input []byte) (o testResult) {
	defer func() {
		if cause := recover(); cause != nil {
			o.Error, o.Panicked = fmt.Sprint(cause), true
		}
	}()
	v, err := decode(input, &o)
	if err != nil {
		o.Error = err.Error()
		return o
	}
	if v, ok := v.(interface{ Validate() error }); ok {
		o.Validated = true
		if err := v.Validate(); err != nil {
			o.Invalid = err.Error()
		}
	}
	if o.Output, err = json.Marshal(v); err != nil {
		panic(errors.Join(errors.New("a decoded value does not encode"), err))
	}
	return o
}

func main() {
	var testCases []struct {
		Definition string
		Input      json.RawMessage
	}
	if err := json.NewDecoder(bufio.NewReader(os.Stdin)).Decode(&testCases); err != nil {
		log.Fatal(err)
	}
	results := make([]testResult, len(testCases))
	for i, testCase := range testCases {
		results[i] = runTestCase(codecs[os.Args[1]+" "+testCase.Definition], testCase.Input)
	}
	if err := json.NewEncoder(os.Stdout).Encode(results); err != nil {
		log.Fatal(err)
	}
}
