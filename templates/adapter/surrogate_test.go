package adapter_test

import (
	"context"
	"strings"
	"testing"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/adapter"
	"github.com/acpgen/acpgen/generated/convert"
)

func TestUnpairedSurrogateIsReported(t *testing.T) {
	agent, remote := acp.Pipe()
	losses := make(chan adapter.Loss, 8)
	client := adapter.Dial(t.Context(), func(context.Context) (acp.Transport, error) { return remote, nil },
		&adapter.Options{AgentVersion: 1, OnLoss: func(loss adapter.Loss) { losses <- loss }})
	defer client.Close()
	defer agent.Close()
	exchangeLine := func(sender, receiver acp.Transport, line string) string {
		t.Helper()
		if err := sender.Write([]byte(line + "\n")); err != nil {
			t.Fatal(err)
		}
		actual, err := receiver.Read()
		if err != nil {
			t.Fatal(err)
		}
		return string(actual)
	}
	translateChunk := func(text string) string {
		return exchangeLine(agent, client, `{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"s","update":`+
			`{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"`+text+`"}}}}`)
	}
	exchangeLine(client, agent, `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":2,"info":{"name":"c","version":"1"}}}`)
	exchangeLine(agent, client, `{"jsonrpc":"2.0","id":0,"result":{"protocolVersion":1}}`)
	paired, unpaired := translateChunk(`\ud83d\ude42`), translateChunk(`a\ud83d`)
	translateChunk("") // the losses of a message are reported before the next is read
	if !strings.Contains(paired, "🙂") || !strings.Contains(unpaired, "a\ufffd") {
		t.Errorf("got %s and %s", paired, unpaired)
	}
	if len(losses) != 1 || (<-losses).Code != convert.LossInvalidValue {
		t.Error("expected exactly one loss, of an invalid value")
	}
}
