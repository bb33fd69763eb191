package adapter_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/tools/txtar"
)

// listScriptMessages returns the messages that the peers send in the scripts of one direction.
func listScriptMessages(t *testing.T, direction string) (lines []string) {
	t.Helper()
	literalMessage := regexp.MustCompile(`^(client|agent)> [^@]*$`)
	for _, name := range []string{direction, "common"} {
		archive, err := txtar.ParseFile(filepath.Join("testdata", name+".txtar"))
		if err != nil {
			t.Fatal(err)
		}
		for _, script := range archive.Files {
			for line := range strings.Lines(string(script.Data)) {
				if strings.Contains(script.Name, direction) && literalMessage.MatchString(line) && !strings.Contains(line, "protocolVersion") {
					lines = append(lines, strings.TrimSpace(line))
				}
			}
		}
	}
	return lines
}

// Peers that send messages in any order still receive valid messages, and one response per
// request.
func TestRandomMessageOrderProducesValidOutput(t *testing.T) {
	t.Parallel()
	for direction, setupLines := range map[string][]string{
		"v1agent": {"v1agent {}", "v1agent {loadSession: true, sessionCapabilities: {resume: {}, close: {}, delete: {}}}"},
		"v2agent": {"v2agent {}", "v2agent {plan: {}, subagents: {}, elicitation: {form: {}}, session: {notices: {}, compaction: {}}}"},
	} {
		lines := listScriptMessages(t, direction)
		for seed := range uint64(40) {
			t.Run(fmt.Sprint(direction, seed), func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					random, runner := rand.New(rand.NewPCG(seed, 2)), &scriptRunner{fixture: newFixture(t)}
					runner.opts.MaxSessionState, runner.opts.MaxSessions = []int{0, 0, 600}[seed%3], []int{0, 2, 0, 0, 0}[seed%5]
					runner.runLines(setupLines[seed%2], "open")
					for i := range 150 {
						verb, text, _ := strings.Cut(lines[random.IntN(len(lines))], " ")
						sender := runner.getPeer(verb)
						m, _ := runner.parseMessage(sender, text)
						if m.ID != nil {
							m.ID = encodeJSON(fmt.Sprint("r", i))
						}
						if m.Method == "" {
							m.ID = sender.popRandomRequestID(random)
						}
						if m.Method != "" || m.ID != nil {
							sender.sendMessage(m)
						}
						time.Sleep(time.Duration(random.IntN(200)) * time.Millisecond)
					}
					runner.disconnectPeer([]string{"client", "agent"}[random.IntN(2)])
				})
			})
		}
	}
}

// popRandomRequestID returns the id of a random received request, or nil.
func (p *peer) popRandomRequestID(random *rand.Rand) (id json.RawMessage) {
	p.collectMessages()
	if p.inbox = slices.DeleteFunc(p.inbox, func(m message) bool { return m.Method == "" || m.ID == nil }); len(p.inbox) > 0 {
		i := random.IntN(len(p.inbox))
		id, p.inbox = p.inbox[i].ID, slices.Delete(p.inbox, i, i+1)
	}
	return id
}
