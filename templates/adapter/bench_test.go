package adapter_test

import (
	"context"
	"io"
	"strings"

	"testing"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/adapter"
)

// streamingAgent is an agent that responds to initialize, and then sends remainingCount chunks.
type streamingAgent struct {
	initializeResult string
	remainingCount   int
}

var chunkLine = []byte(`{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"sess_7f3a9c21","update":` +
	`{"sessionUpdate":"agent_message_chunk","messageId":"m","content":{"type":"text","text":"Let me look at the failing test first."}}}}`)

func (c *streamingAgent) Read() ([]byte, error) {
	if result := c.initializeResult; result != "" {
		c.initializeResult = ""
		return []byte(`{"jsonrpc":"2.0","id":0,"result":` + result + "}"), nil
	}
	if c.remainingCount--; c.remainingCount < 0 {
		return nil, io.EOF
	}
	return chunkLine, nil
}

func (*streamingAgent) Write([]byte) error { return nil }
func (*streamingAgent) Close() error       { return nil }

func BenchmarkTranslateChunk(b *testing.B) {
	initializePayloads := []string{1: `{"protocolVersion":1}`, 2: `{"protocolVersion":2,"info":{"name":"a","version":"1"},"capabilities":{"session":{}}}`}
	for name, version := range map[string]int{"v1agent": 1, "v2agent": 2} {
		b.Run(name, func(b *testing.B) {
			blockingReader, _ := io.Pipe()
			defer blockingReader.Close()
			initializeLine := strings.NewReader(`{"jsonrpc":"2.0","id":0,"method":"initialize","params":` + initializePayloads[3-version] + "}\n")
			launch := func(context.Context) (acp.Transport, error) {
				return &streamingAgent{initializePayloads[version], b.N}, nil
			}
			b.ReportAllocs()
			opts := &adapter.Options{AgentVersion: version, OnLoss: func(adapter.Loss) {}}
			if err := adapter.Bridge(b.Context(), acp.NewStream(io.MultiReader(initializeLine, blockingReader), io.Discard), launch, opts); err != nil {
				b.Fatal(err)
			}
		})
	}
}
