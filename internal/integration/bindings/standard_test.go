package bindings

import (
	"bytes"
	"encoding/json"
	"encoding/json/jsontext"
	jsonv2 "encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/internal/testutil"
)

// standardDecoders are the ways in which the standard library calls the generated methods.
var standardDecoders = map[string]func(data []byte, v any) error{
	"v1":        json.Unmarshal,
	"v1 stream": func(data []byte, v any) error { return json.NewDecoder(bytes.NewReader(data)).Decode(v) },
	"v2":        func(data []byte, v any) error { return jsonv2.Unmarshal(data, v, lenientSyntax) },
	"v2 stream": func(data []byte, v any) error { return jsonv2.UnmarshalRead(bytes.NewReader(data), v, lenientSyntax) },
	"v2 byte-wise": func(data []byte, v any) error {
		return jsonv2.UnmarshalRead(iotest.OneByteReader(bytes.NewReader(data)), v, lenientSyntax)
	},
	"direct call": func(data []byte, v any) error { return v.(json.Unmarshaler).UnmarshalJSON(data) },
}

var lenientSyntax = jsonv2.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// checkStandardDecoders compares each of standardDecoders with acpjson.Unmarshal.
func checkStandardDecoders(t *testing.T, prototype message, input []byte) {
	t.Helper()
	expected := newZeroMessage(prototype)
	expectedErr := acpjson.Unmarshal(input, expected, nil)
	for name, unmarshal := range standardDecoders {
		actual := newZeroMessage(prototype)
		err := unmarshal(input, actual)
		codecErr, _ := errors.AsType[*acpjson.Error](err)
		switch {
		case !json.Valid(input):
			if err == nil && name != "v1 stream" { // json.Decoder ignores trailing input
				t.Fatalf("%s accepted %q", name, input)
			}
		case jsontext.Value(input).Kind() == 'n':
		case expectedErr != nil && !reflect.DeepEqual(codecErr, expectedErr):
			t.Fatalf("%s of %q returned error %v, expected %v", name, input, err, expectedErr)
		case expectedErr == nil && (err != nil || !reflect.DeepEqual(actual, expected)):
			t.Fatalf("%s of %q returned %v and error %v, expected %v", name, input, actual, err, expected)
		}
	}
}

func TestStandardDecodersMatchUnmarshal(t *testing.T) {
	for _, c := range valueCases {
		indented := jsontext.Value(c.input)
		testutil.RequireNoError(t, indented.Indent(jsontext.WithIndent(strings.Repeat(" ", 300))))
		withLongString := strings.Replace(c.input, `"s"`, `"`+strings.Repeat(`é\n`, 2000)+`"`, 1)
		for _, input := range []string{c.input, indented.String(), withLongString, c.input[:len(c.input)-1], c.input + "]"} {
			checkStandardDecoders(t, c.prototype, []byte(input))
		}
	}
}

func TestStandardEncodersMatchMarshal(t *testing.T) {
	for _, c := range valueCases {
		v := newZeroMessage(c.prototype)
		if acpjson.Unmarshal([]byte(c.input), v, nil) != nil {
			continue
		}
		expected, err := acpjson.Marshal(v)
		testutil.RequireNoError(t, err)
		for _, operand := range []any{v, reflect.ValueOf(v).Elem().Interface()} {
			fromV1, v1Err := json.Marshal(operand)
			fromV2, v2Err := jsonv2.Marshal(operand)
			if err := errors.Join(v1Err, v2Err); err != nil || !bytes.Equal(fromV1, expected) || !bytes.Equal(fromV2, expected) {
				t.Errorf("%T: v1 wrote %s and v2 %s with error %v, expected %s", operand, fromV1, fromV2, err, expected)
			}
		}
	}
	_, err := jsonv2.Marshal(&acpv2.PromptRequest{Prompt: []acpv2.ContentBlock{nil}})
	if codecErr, ok := errors.AsType[*acpjson.Error](err); !ok || codecErr.Path != "prompt[0]" {
		t.Errorf("encoding a nil union returned %v, expected an *acpjson.Error at prompt[0]", err)
	}
}

func TestDecoderReturnsReadError(t *testing.T) {
	input := io.MultiReader(strings.NewReader(`{"sessionId":"s","prompt":[`), iotest.ErrReader(io.ErrClosedPipe))
	if err := jsonv2.UnmarshalRead(input, new(acpv2.PromptRequest)); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("UnmarshalRead returned %v, expected %v", err, io.ErrClosedPipe)
	}
}

func TestUnmarshalingNullIsNoOp(t *testing.T) {
	for name, unmarshal := range standardDecoders {
		request := acpv2.PromptRequest{SessionID: "s"}
		if err := unmarshal([]byte(" null"), &request); err != nil || request.SessionID != "s" {
			t.Errorf("%s: null decoded to %v and error %v, expected no change", name, request, err)
		}
	}
	var userStruct struct{ Info acpv1.Implementation }
	testutil.RequireNoError(t, json.Unmarshal([]byte(`{"Info":null}`), &userStruct))
	if err := new(acpv2.PromptRequest).UnmarshalJSON([]byte("nullable")); err == nil {
		t.Error("UnmarshalJSON accepted nullable")
	}
}

func TestUnionsDecodeInUserStruct(t *testing.T) {
	type transcript struct {
		Updates []acpv2.SessionUpdate
		ByName  map[string]acpv1.ContentBlock
		Missing acpv2.ContentBlock
		Pointer *acpv2.RequestID
		Patch   acpjson.Patch[[]acpv2.ContentBlock]
	}
	expected := transcript{
		Updates: []acpv2.SessionUpdate{acpv2.AgentText("m", "Hi"), &acpv2.SessionUpdateUnrecognized{Tag: "_weather"}},
		ByName:  map[string]acpv1.ContentBlock{"a": acpv1.TextBlock("A")},
		Pointer: new(acpv2.RequestID(acpv2.RequestIDNumber(7))),
		Patch:   acpjson.Set([]acpv2.ContentBlock{acpv2.TextBlock("B")}),
	}
	data, err := jsonv2.Marshal(expected)
	testutil.RequireNoError(t, err)
	unmarshalers := jsonv2.WithUnmarshalers(jsonv2.JoinUnmarshalers(acpv1.Unmarshalers(), acpv2.Unmarshalers()))
	for _, options := range []jsonv2.Options{jsonv2.DefaultOptionsV2(), json.DefaultOptionsV1()} {
		actual := transcript{Missing: acpv2.TextBlock("replaced by null")}
		if err := jsonv2.Unmarshal(data, &actual, options, unmarshalers); err != nil || !reflect.DeepEqual(actual, expected) {
			t.Errorf("%s decoded to %v with error %v", data, actual, err)
		}
	}
	err = jsonv2.Unmarshal([]byte(`{"Updates":[{"sessionUpdate":7}]}`), new(transcript), unmarshalers)
	if err == nil || !strings.Contains(err.Error(), `"/Updates/0": sessionUpdate: expected string, got number`) {
		t.Errorf("an invalid item returned %v", err)
	}
}

func TestValuesFormatAsJSON(t *testing.T) {
	call := acpv2.SessionUpdateToolCallUpdate{ToolCallID: "t", Title: acpjson.Set("Read"), Kind: acpjson.Null[acpv2.ToolKind]()}
	const callJSON = `{"sessionUpdate":"tool_call_update","toolCallId":"t","title":"Read","kind":null}`
	actual := fmt.Sprintln(call, &call, call.Title, call.Kind, call.Status, acpv2.PromptRequest{Prompt: []acpv2.ContentBlock{nil}})
	if expected := callJSON + " " + callJSON + ` Read null <absent> {"sessionId":"","prompt":[null]}` + "\n"; actual != expected {
		t.Errorf("actual   %sexpected %s", actual, expected)
	}
	var logOutput strings.Builder
	slog.New(slog.NewTextHandler(&logOutput, nil)).Info("update", "call", &call)
	if expected := fmt.Sprintf("call=%q", callJSON); !strings.Contains(logOutput.String(), expected) {
		t.Errorf("slog wrote %s, expected it to contain %s", &logOutput, expected)
	}
}
