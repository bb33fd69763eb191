package acp_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpcodec"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/internal/testutil"
)

// cachingLineCount is a number of equal lines after which a Burst has cached a chunk.
const cachingLineCount = 20

var updateConstructors = map[*acp.Protocol]func() any{
	acpv1.Protocol(): acpcodec.NewPayload[acpv1.SessionNotification],
	acpv2.Protocol(): acpcodec.NewPayload[acpv2.UpdateSessionNotification],
}

func cacheEnvelope(t *testing.T, burst *acp.Burst, text string) {
	t.Helper()
	line := []byte(text)
	m, err := acp.ParseMessage(line)
	testutil.RequireNoError(t, err)
	assertEqual(t, burst.Note(line, &m), true)
}

func TestRepeatedChunksAreNotDecodedAgain(t *testing.T) {
	for protocol, newParams := range updateConstructors {
		burst, decodeCount := &acp.Burst{Protocol: protocol}, 0
		countDecode := func() any { decodeCount++; return newParams() }
		cacheEnvelope(t, burst, formatChunk(""))
		for i := range 100 {
			burst.Decode([]byte(formatChunk(strings.Repeat("a", i))), countDecode)
		}
		if decodeCount > cachingLineCount {
			t.Errorf("v%d decoded %d of 100 chunks in full", protocol.Version, decodeCount)
		}

		otherMethodLine := strings.Replace(formatChunk("a"), "session/update", "_other", 1)
		cacheEnvelope(t, burst, otherMethodLine)
		_, params := burst.Decode([]byte(otherMethodLine), acpcodec.NewPayload[acp.RawPayload])
		assertEqual(t, reflect.TypeOf(params), reflect.TypeFor[*acp.RawPayload]())
	}
}

func TestHandlerCannotModifyLaterChunks(t *testing.T) {
	burst := &acp.Burst{Protocol: acpv1.Protocol()}
	cacheEnvelope(t, burst, formatChunk("a"))
	for range cachingLineCount {
		_, params := burst.Decode([]byte(formatChunk("a")), acpcodec.NewPayload[acpv1.SessionNotification])
		notification := params.(*acpv1.SessionNotification)
		assertEqual(t, notification.String(), `{"sessionId":"s","update":{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"a"},"messageId":"m"}}`)
		chunk := notification.Update.(*acpv1.SessionUpdateAgentMessageChunk)
		chunk.Content.(*acpv1.ContentBlockText).Annotations = new(acpv1.Annotations)
		notification.SessionID, *chunk.MessageID, chunk.Content = "modified", "modified", nil
	}
}

// FuzzChunkCache compares a Burst with acpjson.Unmarshal, for two values in one position
// of an update.
func FuzzChunkCache(f *testing.F) {
	for _, update := range [][2]string{
		{`{"sessionUpdate":"agent_message_chunk","messageId":"m","content":{"type":"text","text":`, `}}`},
		{`{"content":{"text":"x","text": `, ` ,"type":"text"},"messageId":"m","sessionUpdate":"agent_thought_chunk"}`},
		{`{"sessionUpdate":"user_message_chunk","messageId":"m","content":{"type":"text","text":`, `,"_meta":{"text":"y"}},"novel":1}`},
		{`{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"x"},"messageId":`, `}`},
	} {
		for _, value := range []string{
			`"b"`, `""`, `"é\n\"\\"`, `"\ud83d\ude42"`, `"\ud83d"`, "\"\xff\"", "\"\t\"", `"\x"`, `"a" `, `null`, `7`, `"a`, `"`, ``,
			`"a","text":"b"`, `"a","type":"image"`, `"a","_meta":{"k":1}`, `"` + strings.Repeat("long", 100) + `"`,
		} {
			f.Add(update[0], `"a"`, value, update[1])
		}
	}
	f.Fuzz(func(t *testing.T, prefix, cachedValue, nextValue, suffix string) {
		formatParams := func(value string) string { return `{"sessionId":"s","update":` + prefix + value + suffix + `}` }
		for protocol, newParams := range updateConstructors {
			burst := &acp.Burst{Protocol: protocol}
			cacheEnvelope(t, burst, formatChunk(""))
			for range cachingLineCount {
				burst.Decode([]byte(formatNotification("session/update", formatParams(cachedValue))), newParams)
			}
			_, actual := burst.Decode([]byte(formatNotification("session/update", formatParams(nextValue))), newParams)
			expected, hasDrops := newParams(), false
			if acpjson.Unmarshal([]byte(formatParams(nextValue)), expected.(acpjson.Decoder), func(*acpjson.Error) { hasDrops = true }) != nil || hasDrops {
				expected = nil
			}
			if !reflect.DeepEqual(actual, expected) {
				t.Errorf("v%d decodes %s as %v, expected %v", protocol.Version, formatParams(nextValue), actual, expected)
			}
		}
	})
}
