package adapter_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
)

type streamCost struct{ sentBytes, allocatedBytes, retainedBytes uint64 }

func readMemoryStats() (stats runtime.MemStats) {
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return stats
}

// measureStream runs one turn of updateCount updates, and replaces # in each with its index.
func measureStream(t *testing.T, setupLines []string, updates []string, updateCount int) (cost streamCost) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		runner := &scriptRunner{fixture: newFixture(t)}
		runner.opts.MaxSessionState = 1 << 20
		runner.runLines(setupLines...)
		var lines [][]byte
		for _, update := range updates {
			m, _ := runner.parseMessage(runner.agent, update)
			m.JSONRPC = "2.0"
			lines = append(lines, encodeJSON(m))
		}
		statsBefore := readMemoryStats()
		for i := range updateCount {
			runner.agent.input <- bytes.ReplaceAll(lines[i%len(lines)], []byte("#"), fmt.Append(nil, i))
			if i%100 == 99 {
				synctest.Wait()
				cost.sentBytes, runner.client.receivedBytes = cost.sentBytes+uint64(len(runner.client.receivedBytes)), runner.client.receivedBytes[:0]
			}
		}
		runner.client.receivedBytes = nil
		statsAfter := readMemoryStats()
		cost.allocatedBytes, cost.retainedBytes = statsAfter.TotalAlloc-statsBefore.TotalAlloc, statsAfter.HeapAlloc-min(statsBefore.HeapAlloc, statsAfter.HeapAlloc)
	})
	return cost
}

// The test measures the whole heap, so it cannot run in parallel with other tests.
func TestLongSessionCostIsLinear(t *testing.T) {
	if testing.Short() {
		t.Skip("the test is too slow for -short")
	}
	v1agent, v2agent := []string{"v1agent {}", "open", "turn"}, []string{"v2agent {}", "open", "turn"}
	terminalSetup := []string{"v2agent {}", "open", "turn", "agent> :tool_call_update {toolCallId: t, content: [{type: terminal, terminalId: x}]}", "skip"}
	formatOutputChunk := func(text string) string {
		return ":terminal_output_chunk {terminalId: x, data: " + base64.StdEncoding.EncodeToString([]byte(text)) + "}"
	}
	const chunk, content = ":agent_message_chunk {messageId: m, content: T(word #)}", ":tool_call_content_chunk {toolCallId: t, content: C(line #)}"
	const messages, calls = ":agent_message_chunk {messageId: 'm#', content: T(word)}", ":tool_call_update {toolCallId: 't#', title: a, status: completed}"
	for name, testCase := range map[string]struct {
		setup, updates     []string
		liveBytesPerUpdate int
	}{
		"v1agent, one message":         {v1agent, []string{chunk}, 0},
		"v1agent, messages and calls":  {v1agent, []string{messages, calls}, 150},
		"v2agent, one message":         {v2agent, []string{chunk}, 0},
		"v2agent, messages and calls":  {v2agent, []string{messages, calls}, 150},
		"v2agent, tool content":        {v2agent, []string{content}, 150},
		"v2agent, content and titles":  {v2agent, []string{content, ":tool_call_update {toolCallId: t, title: 'line #'}"}, 150},
		"v2agent, terminal":            {terminalSetup, []string{formatOutputChunk("a line of output\n")}, 0},
		"v2agent, progress bar":        {terminalSetup, []string{formatOutputChunk("\r\x1b[1m" + strings.Repeat("=", 40))}, 0},
		"v2agent, states between text": {v2agent, []string{chunk, ":state_update {state: running}"}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			const updateCount = 100_000
			smallCost, largeCost := measureStream(t, testCase.setup, testCase.updates, updateCount/10), measureStream(t, testCase.setup, testCase.updates, updateCount)
			t.Logf("%+v, then %+v", smallCost, largeCost)
			if largeCost.sentBytes > 15*smallCost.sentBytes || largeCost.sentBytes > 1000*updateCount || largeCost.allocatedBytes > 20*smallCost.allocatedBytes || largeCost.allocatedBytes > 8000*updateCount {
				t.Error("sentBytes or allocatedBytes is not linear in updateCount")
			}
			// Every id, and the content of an unfinished call, are retained above MaxSessionState.
			if maxBytes := uint64(8<<20 + testCase.liveBytesPerUpdate*updateCount); largeCost.retainedBytes > maxBytes {
				t.Errorf("%d bytes are retained, expected at most %d", largeCost.retainedBytes, maxBytes)
			}
		})
	}
}
