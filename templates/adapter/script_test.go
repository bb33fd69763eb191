package adapter_test

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/tools/txtar"
	"gopkg.in/yaml.v3"
)

var update = flag.Bool("update", false, "rewrite the golden transcripts")

func runEachScript(t *testing.T, run func(t *testing.T, name string, lines []string)) {
	t.Helper()
	names, _ := filepath.Glob("testdata/*.txtar")
	if *unstable {
		names = []string{"testdata/drafts.txtar", "testdata/unstable/additions.txtar"}
	}
	if names == nil {
		t.Fatal("no file matches testdata/*.txtar")
	}
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, script := range archive.Files {
			t.Run(script.Name, func(t *testing.T) { run(t, script.Name, strings.Split(strings.TrimSpace(string(script.Data)), "\n")) })
		}
	}
}

func TestScriptsExchangeExpectedMessages(t *testing.T) {
	runEachScript(t, func(t *testing.T, name string, lines []string) {
		t.Helper()
		synctest.Test(t, func(t *testing.T) {
			runner := &scriptRunner{fixture: newFixture(t)}
			runner.runLines(lines...)
			runner.line = "the end of the script"
			if runner.expectNoOutput(); runner.transcript != nil {
				compareGolden(t, filepath.Join("testdata", name+".golden"), runner.transcript.String())
			}
		})
	})
}

func compareGolden(t *testing.T, file, actual string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(file, []byte(actual), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if expected, _ := os.ReadFile(file); string(expected) != actual {
		t.Errorf("the transcript differs; run with -update to accept it:\n%s", udiff.Unified(file, "got", string(expected), actual))
	}
}

func TestBridgeEndsAfterPeerExitAtEveryStep(t *testing.T) {
	t.Parallel()
	runEachScript(t, func(t *testing.T, _ string, lines []string) {
		t.Helper()
		for stepIndex, line := range lines {
			if strings.Contains(line, "< ") || strings.HasPrefix(line, "lost") {
				continue // the line does not change the bridge's state
			}
			for _, exitingPeer := range []string{"client", "agent"} {
				synctest.Test(t, func(t *testing.T) {
					runner := &scriptRunner{fixture: newFixture(t)}
					runner.client.skipsValidation = true
					runner.runLines(lines[:stepIndex+1]...)
					if runner.disconnectPeer(exitingPeer); t.Failed() {
						t.Fatalf("after the %s exited at %q", exitingPeer, line)
					}
				})
			}
		}
	})
}

// disconnectPeer checks that the bridge ends, closes both transports and responds to every
// request.
func (r *fixture) disconnectPeer(exitingPeer string) {
	r.startBridge()
	r.client.skipsValidation, r.agent.skipsValidation = false, false
	remainingPeer := r.agent
	if exitingPeer == "agent" && r.launchCount > 0 && !r.agent.isClosed() {
		remainingPeer = r.client
		r.agent.closeInput()
	} else {
		r.client.closeInput()
	}
	r.waitForBridge()
	remainingPeer.collectMessages()
	if !r.client.isClosed() || r.launchCount > 0 && !r.agent.isClosed() {
		r.t.Error("a transport is still open")
	}
	isRelay := r.client.version == r.agent.version
	if isRelay && remainingPeer == r.agent {
		return // the agent receives EOF
	}
	if len(remainingPeer.pendingRequests) > 0 {
		r.t.Errorf("the %s has pending requests %v", remainingPeer.name, remainingPeer.pendingRequests)
	}
	if remainingPeer.busySessions["s"] && !isRelay {
		r.t.Error("the turn has not ended")
	}
}

type scriptRunner struct {
	*fixture
	line       string
	transcript *strings.Builder
}

func (p *scriptRunner) failScript(format string, args ...any) {
	p.t.Helper()
	p.t.Fatalf("at %s\n%s", p.line, fmt.Sprintf(format, args...))
}

func (p *scriptRunner) runLines(lines ...string) {
	for _, p.line = range lines {
		verb, arguments, _ := strings.Cut(p.line, " ")
		switch verb {
		case "", "#":
		case "client>", "agent>":
			p.startBridge()
			p.expectNoOutput()
			p.sendMessage(p.getPeer(verb), arguments)
		case "client<", "agent<":
			p.expectMessage(p.getPeer(verb), arguments)
		case "lost":
			if actual := strings.Join(p.drainLosses(), " "); actual != arguments {
				p.failScript("lost %s", actual)
			}
		case "v1agent", "v2agent", "open", "turn":
			p.runLines(p.expandMacro(verb, arguments)...)
		default:
			p.runCommand(verb, arguments)
		}
	}
}

func (p *scriptRunner) runCommand(verb, arguments string) {
	switch verb {
	case "options":
		if err := json.Unmarshal(p.parseValue(nil, arguments), &p.opts); err != nil {
			p.failScript("%v", err)
		}
	case "sleep":
		delay, _ := time.ParseDuration(arguments)
		p.expectNoOutput()
		time.Sleep(delay)
		synctest.Wait()
	case "launches":
		if fmt.Sprint(p.launchCount) != arguments {
			p.failScript("the launch count is %d", p.launchCount)
		}
	case "agent":
		p.agent.closeInput()
		p.waitForBridge()
	case "drafts":
		p.client.usesDrafts = true
	case "record":
		p.transcript = new(strings.Builder)
	case "skip":
		p.discardReceivedMessages()
	default:
		p.failScript("unknown command")
	}
}

func (p *scriptRunner) expandMacro(verb, arguments string) []string {
	const info = "{name: peer, version: '1'}"
	v1Capabilities, v2Capabilities, _ := strings.Cut(arguments, " | ")
	switch verb {
	case "v1agent":
		p.opts.AgentVersion = 1
		return []string{
			"client> i initialize {protocolVersion: 2, info: " + info + ", capabilities: " + cmp.Or(v2Capabilities, "{elicitation: {form: {}, url: {}}}") + "}", "agent< i initialize *",
			"agent> i = {protocolVersion: 1, agentCapabilities: " + v1Capabilities + "}", "client< i = *",
		}
	case "v2agent":
		p.opts.AgentVersion = 2
		return []string{
			"client> i initialize {protocolVersion: 1, clientCapabilities: " + v1Capabilities + "}", "agent< i initialize *",
			"agent> i = {protocolVersion: 2, info: " + info + ", capabilities: " + cmp.Or(v2Capabilities, "{session: {}}") + "}", "client< i = *",
		}
	case "open":
		return []string{"client> n session/new {cwd: /w, mcpServers: []}", "agent< n session/new *", "agent> n = {sessionId: s, " + arguments + "}", "client< n = *"}
	}
	lines := []string{"client> p session/prompt {sessionId: s, prompt: [T(go)]}", "agent< p session/prompt *", "skip"}
	if p.client.version == 1 {
		lines = append(lines, "agent> p = {messageId: u}", "agent> :user_message {messageId: u, content: [T(go)]}", "agent> :state_update {state: running}")
	}
	return lines
}

func (p *scriptRunner) getPeer(verb string) *peer {
	if strings.HasPrefix(verb, "client") {
		return p.client
	}
	return p.agent
}

func (p *scriptRunner) discardReceivedMessages() {
	for _, receiver := range []*peer{p.client, p.agent} {
		receiver.collectMessages()
		for _, m := range receiver.inbox {
			if m.Method != "" && m.ID != nil {
				receiver.labels["last"] = m.ID
			}
			p.recordLine("< "+receiver.name, string(encodeJSON(m)))
		}
		receiver.inbox = nil
	}
	for _, code := range p.drainLosses() {
		p.recordLine("lost", code)
	}
}

func (p *scriptRunner) recordLine(prefix, text string) {
	if p.transcript != nil {
		fmt.Fprintf(p.transcript, "%-8s %s\n", prefix, normalizeIDs(text))
	}
}

func (p *scriptRunner) expectNoOutput() {
	if p.transcript != nil {
		p.discardReceivedMessages()
	}
	for _, receiver := range []*peer{p.client, p.agent} {
		if receiver.collectMessages(); len(receiver.inbox) > 0 {
			p.failScript("before this line, the %s received the unexpected messages %s", receiver.name, encodeJSON(receiver.inbox))
		}
	}
	if losses := p.drainLosses(); losses != nil {
		p.failScript("before this line, the unexpected losses %v were reported", losses)
	}
}

var (
	generatedID = regexp.MustCompile(`acp-[A-Z2-7]{12}-(\d+)`)
	textBlock   = regexp.MustCompile(`\bT\(([^)]*)\)`)
	toolText    = regexp.MustCompile(`\bC\(([^)]*)\)`)
	shorthands  = strings.NewReplacer("*", `"*"`, "LONG", strings.Repeat("x", 5000),
		"OPTIONS", "[{optionId: yes, name: Yes, kind: allow_once}, {optionId: no, name: No, kind: reject_once}]")
	reference = regexp.MustCompile(`@\w+`)
)

func normalizeIDs(text string) string { return generatedID.ReplaceAllString(text, "$$$1") }

func (p *scriptRunner) parseValue(owner *peer, text string) json.RawMessage {
	text = toolText.ReplaceAllString(text, "{type: content, content: T($1)}")
	text = textBlock.ReplaceAllString(text, `{type: text, text: "$1"}`)
	text = reference.ReplaceAllStringFunc(text, func(label string) string { return string(owner.labels[label[1:]]) })
	text = shorthands.Replace(text)
	var v any
	if err := yaml.Unmarshal([]byte(text), &v); err != nil {
		p.failScript("%v", err)
	}
	return encodeJSON(v)
}

// parseMessage also returns the name of the message's id.
func (p *scriptRunner) parseMessage(owner *peer, text string) (m message, label string) {
	valueIndex := strings.IndexAny(text, "{*-~")
	prefixFields, value := strings.Fields(text[:valueIndex]), p.parseValue(owner, text[valueIndex:])
	messageType := prefixFields[len(prefixFields)-1]
	if len(prefixFields) == 2 {
		label, m.ID = prefixFields[0], p.parseValue(owner, prefixFields[0])
	}
	switch session, tag, isUpdate := strings.Cut(messageType, ":"); {
	case isUpdate:
		members := decodeJSON(value).(object)
		members["sessionUpdate"] = tag
		m.Method, m.Params = "session/update", encodeJSON(object{"sessionId": cmp.Or(session, "s"), "update": members})
	case messageType == "=":
		m.Result = value
	case messageType == "!" && value[0] == '-':
		m.Error = encodeJSON(object{"code": value, "message": "*"})
	case messageType == "!":
		m.Error = value
	default:
		m.Method, m.Params = messageType, value
	}
	return m, label
}

func (p *scriptRunner) sendMessage(sender *peer, text string) {
	m, label := p.parseMessage(sender, text)
	if m.Method == "" {
		m.ID = sender.labels[label]
	}
	m.JSONRPC = "2.0"
	p.recordLine(sender.name+" >", string(encodeJSON(m)))
	sender.sendMessage(m)
}

func (p *scriptRunner) expectMessage(receiver *peer, text string) {
	expected, label := p.parseMessage(receiver, text)
	if receiver.collectMessages(); len(receiver.inbox) == 0 {
		p.failScript("no message was received; the client's inbox is %s and the agent's is %s", encodeJSON(p.client.collectMessages()), encodeJSON(p.agent.collectMessages()))
	}
	actual := receiver.inbox[0]
	receiver.inbox, expected.JSONRPC = receiver.inbox[1:], "2.0"
	if expected.Method != "" && label != "" {
		receiver.labels[label], expected.ID = actual.ID, json.RawMessage(`"*"`)
	}
	if !matchesPattern(decodeJSON(encodeJSON(expected)), decodeJSON([]byte(normalizeIDs(string(encodeJSON(actual)))))) {
		p.failScript("got %s", encodeJSON(actual))
	}
}

func matchesPattern(expected, actual any) bool {
	switch expected := expected.(type) {
	case object:
		actual, ok := actual.(object)
		return ok && maps.EqualFunc(expected, actual, matchesPattern)
	case []any:
		actual, ok := actual.([]any)
		return ok && slices.EqualFunc(expected, actual, matchesPattern)
	}
	return expected == "*" || expected == actual
}
