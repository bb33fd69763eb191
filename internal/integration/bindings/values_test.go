package bindings

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/internal/testutil"
)

type message interface {
	acpjson.Decoder
	acpjson.Encoder
	Validate() error
}

// The cases are model-labelled. With no output and no err, the output equals the input.
var valueCases = []struct {
	name               string
	prototype          message
	input, output, err string
}{
	{
		name: "v1 unknown update is preserved", prototype: new(acpv1.SessionNotification),
		input: `{"sessionId":"s","update":{"sessionUpdate":"weather_update","celsius":3}}`,
	},
	{
		name: "v1 unknown update is not decoded as a chunk", prototype: new(acpv1.SessionNotification),
		input: `{"sessionId":"s","update":{"sessionUpdate":"_acme_note","content":{"type":"text","text":"hi"}}}`,
	},
	{
		name: "v1 unknown kind and unknown content entry are kept", prototype: new(acpv1.SessionNotification),
		input: `{"sessionId":"s","update":{"sessionUpdate":"tool_call","toolCallId":"t","title":"x","kind":"teleport","content":[{"type":"hologram","n":1}]}}`,
	},
	{
		name: "v1 unknown members are kept at every depth", prototype: new(acpv1.SessionNotification),
		input: `{"sessionId":"s","x":1,"update":{"sessionUpdate":"agent_message_chunk","y":[null],"content":{"type":"text","text":"a","z":{"k":true}}}}`,
	},
	{
		name: "v1 tag last", prototype: new(acpv1.SessionNotification),
		input: `{"update":{"content":{"text":"a","type":"text"},"sessionUpdate":"agent_thought_chunk"},"sessionId":"s"}`,
	},
	{
		name: "v1 known tag with an invalid payload fails", prototype: new(acpv1.SessionNotification),
		input: `{"sessionId":"s","update":{"sessionUpdate":"agent_message_chunk","content":5}}`,
		err:   "update.content: expected object, got number",
	},
	{
		name: "v1 null title clears", prototype: new(acpv1.SessionNotification),
		input: `{"sessionId":"s","update":{"sessionUpdate":"session_info_update","title":null}}`,
	},
	{
		name: "v1 absent title keeps", prototype: new(acpv1.SessionNotification),
		input: `{"sessionId":"s","update":{"sessionUpdate":"session_info_update"}}`,
	},
	{
		name: "v1 empty content replaces", prototype: new(acpv1.SessionNotification),
		input: `{"sessionId":"s","update":{"sessionUpdate":"tool_call_update","toolCallId":"t","content":[]}}`,
	},
	{
		name: "v1 unknown stop reason is kept", prototype: new(acpv1.PromptResponse),
		input: `{"stopReason":"crashed"}`,
	},
	{
		name: "v1 missing required member fails", prototype: new(acpv1.PromptRequest),
		input: `{"prompt":[]}`,
		err:   "sessionId: required member is missing",
	},
	{
		name: "v1 member names are case-sensitive", prototype: new(acpv1.NewSessionRequest),
		input: `{"CWD":"/w","mcpServers":[]}`,
		err:   "cwd: required member is missing",
	},
	{
		name: "v1 stdio server has no tag", prototype: new(acpv1.NewSessionRequest),
		input: `{"cwd":"/w","mcpServers":[{"name":"m","command":"/m","args":[],"env":[]}]}`,
	},
	{
		name: "v1 invalid item fails where the schema is not lenient", prototype: new(acpv1.NewSessionRequest),
		input: `{"cwd":"/w","mcpServers":[{"name":"m","command":7}]}`,
		err:   "mcpServers[0].command: expected string, got number",
	},
	{
		name: "v1 invalid item is skipped where the schema is lenient", prototype: new(acpv1.SessionNotification),
		input:  `{"sessionId":"s","update":{"sessionUpdate":"tool_call_update","toolCallId":"t","locations":[{"path":7},{"path":"/a"}]}}`,
		output: `{"sessionId":"s","update":{"sessionUpdate":"tool_call_update","toolCallId":"t","locations":[{"path":"/a"}]}}`,
	},
	{
		name: "v1 nested scope union keeps its members", prototype: new(acpv1.CreateElicitationRequest),
		input: `{"mode":"url","sessionId":"s","toolCallId":"t","message":"m","elicitationId":"e","url":"https://example.com/"}`,
	},
	{
		name: "v2 unknown update is preserved", prototype: new(acpv2.UpdateSessionNotification),
		input: `{"sessionId":"s","update":{"sessionUpdate":"future_thing","foo":1}}`,
	},
	{
		name: "v2 union inside a variant", prototype: new(acpv2.UpdateSessionNotification),
		input: `{"sessionId":"s","update":{"sessionUpdate":"state_update","state":"idle","stopReason":"end_turn"}}`,
	},
	{
		name: "v2 union inside a variant, tag absent", prototype: new(acpv2.UpdateSessionNotification),
		input: `{"sessionId":"s","update":{"sessionUpdate":"state_update","state":"idle"}}`,
	},
	{
		name: "v2 known state named unknown", prototype: new(acpv2.UpdateSessionNotification),
		input: `{"sessionId":"s","update":{"sessionUpdate":"state_update","state":"unknown"}}`,
	},
	{
		name: "v2 null, empty and absent differ in a patch", prototype: new(acpv2.UpdateSessionNotification),
		input: `{"sessionId":"s","update":{"sessionUpdate":"tool_call_update","toolCallId":"t","title":null,"content":[],"rawOutput":null}}`,
	},
	{
		name: "v2 invalid patch value becomes absent, not null", prototype: new(acpv2.UpdateSessionNotification),
		input:  `{"sessionId":"s","update":{"sessionUpdate":"tool_call_update","toolCallId":"t","title":7}}`,
		output: `{"sessionId":"s","update":{"sessionUpdate":"tool_call_update","toolCallId":"t"}}`,
	},
	{
		name: "v2 known tag with an invalid payload fails", prototype: new(acpv2.UpdateSessionNotification),
		input: `{"sessionId":"s","update":{"sessionUpdate":"agent_message_chunk","messageId":"m","content":5}}`,
		err:   "update.content: expected object, got number",
	},
	{
		name: "v2 empty capability object is a marker", prototype: new(acpv2.InitializeResponse),
		input: `{"protocolVersion":2,"info":{"name":"a","version":"1"},"capabilities":{"session":{"delete":{},"prompt":{"image":{}}}}}`,
	},
	{
		name: "v2 shared members beside a union", prototype: new(acpv2.UpdateSessionNotification),
		input: `{"sessionId":"s","update":{"sessionUpdate":"tool_call_update","toolCallId":"t","content":[{"type":"diff","changes":[{"operation":"modify","path":"/a","fileType":"text"},{"operation":"_chmod","path":"/b","mode":493}]}]}}`,
	},
	{
		name: "v2 error names the path", prototype: new(acpv2.UpdateSessionNotification),
		input: `{"sessionId":"s","update":{"content":{"text":1,"type":"text"},"sessionUpdate":"agent_message_chunk","messageId":"m"}}`,
		err:   "update.content.text: expected string, got number",
	},
	{
		name: "v1 last duplicate applies, null included", prototype: new(acpv1.SessionNotification),
		input: `{"sessionId":"a","_meta":{"k":1},"update":{"sessionUpdate":"tool_call_update","toolCallId":"t","title":"a","title":null,"content":[],"content":null,` +
			`"kind":null,"kind":"read","x":1,"x":2,"_meta":{"k":1,"k":2}},"_meta":null,"sessionId":"b"}`,
		output: `{"sessionId":"b","update":{"sessionUpdate":"tool_call_update","toolCallId":"t","kind":"read","x":2,"_meta":{"k":2}}}`,
	},
	{
		name: "v1 last duplicate selects an untagged variant", prototype: new(acpv1.EmbeddedResource),
		input:  `{"resource":{"uri":"a:b","text":"a","text":null,"blob":"YQ=="}}`,
		output: `{"resource":{"uri":"a:b","text":null,"blob":"YQ=="}}`,
	},
	{
		name: "v1 optional tag with two values fails", prototype: new(acpv1.NewSessionRequest),
		input: `{"cwd":"/w","mcpServers":[{"type":null,"name":"m","command":"/m","args":[],"env":[],"type":"http"}]}`,
		err:   `mcpServers[0].type: expected "http"`,
	},
	{
		name: "v2 numbers keep their digits", prototype: new(acpv2.PromptResponse),
		input: `{"messageId":"m","n":[1.10,1e400,12345678901234567890],"_meta":{"z":-0.0}}`,
	},
}

func newZeroMessage(prototype message) message {
	return reflect.New(reflect.TypeOf(prototype).Elem()).Interface().(message)
}

func TestValuesRoundTrip(t *testing.T) {
	for _, c := range valueCases {
		t.Run(c.name, func(t *testing.T) {
			v := newZeroMessage(c.prototype)
			if err := json.Unmarshal([]byte(c.input), v); err != nil || c.err != "" {
				if err == nil || err.Error() != c.err {
					t.Errorf("got error %v, expected %q", err, c.err)
				}
				return
			}
			expected := cmp.Or(c.output, c.input)
			if actual := encodeJSON(v); !reflect.DeepEqual(decodeJSON(actual), decodeJSON([]byte(expected))) {
				t.Errorf("actual   %s\nexpected %s", actual, expected)
			}
		})
	}
}

func TestSyntaxErrorsAreRejected(t *testing.T) {
	for _, c := range valueCases {
		for mutated := range testutil.MutateJSON(c.input) {
			err := acpjson.Unmarshal(mutated, newZeroMessage(c.prototype), nil)
			if isRejected := err != nil && strings.Contains(err.Error(), "invalid JSON"); isRejected == json.Valid(mutated) {
				t.Fatalf("Unmarshal(%s) returned %v, which contradicts json.Valid", mutated, err)
			}
		}
	}
}

func FuzzDecode(f *testing.F) {
	for i, c := range valueCases {
		f.Add(uint8(i), []byte(c.input))
	}
	f.Fuzz(func(t *testing.T, caseIndex uint8, input []byte) {
		firstMessage := newZeroMessage(valueCases[int(caseIndex)%len(valueCases)].prototype)
		original := bytes.Clone(input)
		err := acpjson.Unmarshal(input, firstMessage, nil)
		if !bytes.Equal(input, original) {
			t.Fatal("decoding changed its input")
		}
		checkStandardDecoders(t, firstMessage, input)
		if _, isCodecError := errors.AsType[*acpjson.Error](err); isCodecError {
			return
		}
		if err != nil || !json.Valid(input) {
			t.Fatalf("Unmarshal of invalid JSON returned %v, expected an *acpjson.Error", err)
		}
		_ = firstMessage.Validate() // must not panic
		firstEncoding, err := acpjson.Marshal(firstMessage)
		secondMessage := newZeroMessage(firstMessage)
		if err = errors.Join(err, acpjson.Unmarshal(firstEncoding, secondMessage, nil)); err != nil {
			t.Fatalf("%s: %v", firstEncoding, err)
		}
		if secondEncoding, _ := acpjson.Marshal(secondMessage); !bytes.Equal(firstEncoding, secondEncoding) {
			t.Fatalf("%s was re-encoded as %s", firstEncoding, secondEncoding)
		}
	})
}
