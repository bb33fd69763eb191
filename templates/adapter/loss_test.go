package adapter_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
)

func TestDefaultLossLogIsBounded(t *testing.T) {
	const itemCount = 5000
	var distinctItems []string
	for i := range itemCount {
		distinctItems = append(distinctItems, fmt.Sprintf(`{"type":"%c%c"}`, 'a'+i%26, 0x4e00+i))
	}
	for _, members := range []string{`"locations":[0` + strings.Repeat(",0", itemCount-1) + "]", `"content":[` + strings.Join(distinctItems, ",") + "]"} {
		synctest.Test(t, func(t *testing.T) {
			var output bytes.Buffer
			runner := &scriptRunner{fixture: newFixture(t)}
			runner.opts.Logger = slog.New(slog.NewTextHandler(&output, nil))
			runner.runLines("v2agent {}", "open")
			runner.agent.sendMessage(message{Method: "session/update", Params: []byte(`{"sessionId":"s","update":{"sessionUpdate":"tool_call_update","toolCallId":"t",` + members + "}}")})
			lineCount := strings.Count(output.String(), "\n")
			if lineCount > 6 || !strings.Contains(output.String(), fmt.Sprint("count=", itemCount-lineCount+1)) {
				t.Errorf("expected a few lines and a count, got:\n%.2000s", &output)
			}
		})
	}
}
