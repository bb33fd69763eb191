package adapter_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/acpgen/acpgen/generated/acp"
)

// translateLines returns what the client receives, and the losses, for the agent's lines.
func translateLines(t *testing.T, setupLines, lines []string) (output string) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		runner := &scriptRunner{fixture: newFixture(t)}
		runner.opts.OnDrop = func(acp.Drop) {}
		runner.runLines(setupLines...)
		for _, line := range lines {
			runner.agent.input <- []byte(line)
			synctest.Wait()
			output += fmt.Sprintln(string(runner.client.receivedBytes), runner.drainLosses())
			runner.client.receivedBytes = nil
		}
	})
	return normalizeIDs(output)
}

func TestCachedChunkTranslationMatchesFullDecoding(t *testing.T) {
	const envelope = `{"jsonrpc":"2.0","method":"session/update","params":{%s"sessionId":"s","update":%s}}`
	textValues := []string{
		`"a"`, `"b"`, `""`, `"é\n\"\\"`, `"\ud83d\ude42"`, `"\ud83d"`, "\"\xff\"", `"a" `, `null`, `7`, `"a`, `"`, ``, "\"\t\"",
		`"a","text":"b"`, `"a","type":"image"`, `"a","_meta":{"k":1}`, `"a"},"content":{"type":"text","text":"b"`,
	}
	for _, update := range []string{
		`{"sessionUpdate":"agent_message_chunk","messageId":"m","content":{"type":"text","text":%s}}`,
		`{"content":{"text":"x","text":%s,"type":"text","_meta":{"text":"y"}},"messageId":"m","sessionUpdate":"agent_thought_chunk","novel":1}`,
	} {
		for _, setupLines := range [][]string{
			{"v1agent {}", "open", "turn"},
			{"v2agent {}", "open", "turn"},
			{"v2agent {}", "client> l session/load {sessionId: s, cwd: /w, mcpServers: []}", "skip"}, // session/load stores the content blocks
		} {
			random := rand.New(rand.NewPCG(7, 8))
			var uniformLines, distinctLines []string
			for i := range 200 {
				chunk := fmt.Sprintf(update, textValues[random.IntN(len(textValues))])
				uniformLines = append(uniformLines, fmt.Sprintf(envelope, "", chunk))
				distinctLines = append(distinctLines, fmt.Sprintf(envelope, strings.Repeat(" ", i), chunk))
			}
			lastLine := fmt.Sprintf(envelope, "", `{"sessionUpdate":"replay_complete"}`)
			actual, expected := translateLines(t, setupLines, append(uniformLines, lastLine)), translateLines(t, setupLines, append(distinctLines, lastLine))
			if actual != expected || !strings.Contains(actual, "🙂") {
				t.Errorf("after %q, cached chunks translate to\n%s\nexpected\n%s", setupLines, actual, expected)
			}
		}
	}
}
