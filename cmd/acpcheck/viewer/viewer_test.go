package viewer

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/acpgen/acpgen/internal/testutil"
)

func renderScript(t *testing.T, script, title string) (page string, data pageData) {
	t.Helper()
	var output bytes.Buffer
	_, err := RenderTrace(&output, strings.NewReader(testutil.BuildTrace(script)), title)
	testutil.RequireNoError(t, err)
	_, encoded, _ := strings.Cut(output.String(), `type="application/json">`)
	encoded, _, _ = strings.Cut(encoded, "</script>")
	testutil.RequireNoError(t, json.Unmarshal([]byte(encoded), &data))
	return output.String(), data
}

func TestRowsHaveTurnsAndRequests(t *testing.T) {
	_, data := renderScript(t, `> 0 initialize {"protocolVersion":2,"info":{"name":"c","version":"1"}}
		< 0 = {"protocolVersion":2,"info":{"name":"a","version":"1"},"capabilities":{"session":{}}}
		> 1 session/new {"cwd":"w"}
		< 1 = {"sessionId":"s"}
		> 2 session/prompt {"sessionId":"s","prompt":[{"type":"text","text":"hi"}]}
		< update {"sessionUpdate":"agent_message_chunk","messageId":"m","content":{"type":"text","text":"Hello"}}
		< update {"sessionUpdate":"state_update","state":"idle"}
		< 2 = {"messageId":"u"}
		< update {"sessionUpdate":"usage_update"}
		> 3 session/prompt {"sessionId":"s","prompt":[{"type":"text","text":"more"}]}
		< 3 ! -32603`, "title")
	var actual []string
	for _, r := range data.Rows[2:] {
		actual = append(actual, fmt.Sprintf("%s %s|%s|turn %d|request %d|%s", r.Kind, r.Label, r.Summary, r.Turn, r.RequestLine, r.ChunkKey))
	}
	expected := []string{
		"request session/new|w|turn 0|request 0|",
		"result session/new||turn 0|request 3|",
		"request session/prompt|hi|turn 1|request 0|",
		"notification agent_message_chunk|Hello|turn 1|request 0|agent_message_chunk m",
		"notification state_update|idle|turn 1|request 0|",
		"result session/prompt||turn 1|request 5|",
		"notification usage_update||turn 0|request 0|",
		"request session/prompt|more|turn 2|request 0|",
		"error session/prompt|error -32603 no|turn 2|request 10|",
	}
	if !slices.Equal(actual, expected) || data.Findings[3][0][1] != "path-absolute" {
		t.Errorf("got\n%s\nwith the findings %v", strings.Join(actual, "\n"), data.Findings)
	}
}

func TestPageEscapesTextAndRedactsCredentials(t *testing.T) {
	const markup = "</script><!--<img src=x>"
	page, data := renderScript(t, "< raw "+markup+"\n"+`> 1 session/new {"mcpServers":[{"env":[{"name":"KEY","value":"secret-value"}]}]}`, markup)
	if strings.Contains(page, "<img") || strings.Contains(page, "secret-value") || data.Rows[0].Text != markup {
		t.Errorf("the page has markup or a credential of the trace: %+v", data.Rows)
	}
}

func BenchmarkRenderTrace(b *testing.B) {
	trace := testutil.BuildLongTrace(100_000)
	b.SetBytes(int64(len(trace)))
	for b.Loop() {
		_, err := RenderTrace(io.Discard, strings.NewReader(trace), "title")
		testutil.RequireNoError(b, err)
	}
}
