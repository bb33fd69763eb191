package adapter_test

import (
	"encoding/base64"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// sessionView is the state that a session's updates produce, in either version.
type sessionView struct {
	order     []any
	messages  map[any]string
	tools     map[any]object
	plan      any
	terminals map[any]string
	// continuations maps a tool call to the one that shows its further content.
	continuations map[any]any
}

func (v *sessionView) applyUpdate(update object) {
	switch tag, id := update["sessionUpdate"], update["messageId"]; tag {
	case "agent_message_chunk", "agent_message":
		if id == nil {
			id = len(v.order)
		}
		if _, isKnown := v.messages[id]; !isKnown {
			v.order = append(v.order, id)
		}
		if blocks, isReplacement := update["content"].([]any); isReplacement {
			v.messages[id] = getPath(blocks[0], "text").(string)
		} else {
			v.messages[id] += getPath(update, "content.text").(string)
		}
	case "tool_call", "tool_call_update", "tool_call_content_chunk":
		id := update["toolCallId"]
		if output := getPath(update, "_meta.terminal_output"); output != nil {
			v.terminals[getPath(output, "terminal_id")] += getPath(output, "data").(string)
		}
		if v.tools[id] == nil {
			for otherID, call := range v.tools {
				if update["title"] == fmt.Sprint(call["title"], " (continued)") {
					v.continuations[otherID] = id
				}
			}
			v.tools[id] = object{"title": id, "status": "pending", "content": []any{}}
		}
		call := v.tools[id]
		for name := range call {
			if value := update[name]; value != nil && tag == "tool_call_content_chunk" {
				call[name] = append(call[name].([]any), value)
			} else if value != nil {
				call[name] = value
			}
		}
	case "terminal_output_chunk":
		output, _ := base64.StdEncoding.DecodeString(update["data"].(string))
		v.terminals[update["terminalId"]] += string(output)
	case "plan":
		v.plan = update["entries"]
	case "plan_update":
		v.plan = getPath(update, "plan.entries")
	}
}

// joinContent returns the content of a tool call and of its continuations.
func (v *sessionView) joinContent(id any) []any {
	content := v.tools[id]["content"].([]any)
	if continuationID, ok := v.continuations[id]; ok {
		return append(slices.Clip(content), v.joinContent(continuationID)...)
	}
	return content
}

func (v *sessionView) joinText() string {
	var text strings.Builder
	for _, id := range v.order {
		text.WriteString(v.messages[id])
	}
	return text.String()
}

// simulatedPeer is a peer whose messages are delayed in both directions.
type simulatedPeer struct {
	*peer
	outgoing []message
	views    map[any]*sessionView
}

func newSimulatedPeer(p *peer) *simulatedPeer {
	simulated := &simulatedPeer{peer: p, views: map[any]*sessionView{}}
	for _, id := range sessionIDs {
		simulated.views[id] = &sessionView{messages: map[any]string{}, tools: map[any]object{}, terminals: map[any]string{}, continuations: map[any]any{}}
	}
	return simulated
}

func (a *simulatedPeer) queueCall(id any, method string, params object) {
	m := message{Method: method, Params: encodeJSON(params)}
	if id != nil {
		m.ID = encodeJSON(id)
	}
	a.outgoing = append(a.outgoing, m)
}

func (a *simulatedPeer) queueResult(id json.RawMessage, result object) {
	a.outgoing = append(a.outgoing, message{ID: id, Result: encodeJSON(result)})
}

func (a *simulatedPeer) deliverMessage() bool {
	if len(a.outgoing) == 0 {
		return false
	}
	m := a.outgoing[0]
	a.outgoing = a.outgoing[1:]
	a.sendMessage(m)
	return true
}

func (a *simulatedPeer) readMessage(handle func(message)) bool {
	if a.collectMessages(); len(a.inbox) == 0 {
		return false
	}
	m := a.inbox[0]
	a.inbox = a.inbox[1:]
	handle(m)
	return true
}

var sessionIDs = []string{"s", "t"}

// plannedTurn is the agent's plan for one prompt.
type plannedTurn struct {
	steps               []func()
	isCancelled         bool
	permissionRequestID any // the id of its open permission request
}

type simulation struct {
	*rand.Rand
	t             *testing.T
	client, agent *simulatedPeer
	lastIDNumber  int

	turnsBySession                      map[any][]*plannedTurn
	permissionRequests                  []json.RawMessage // pending at the client
	sessionByPrompt                     map[string]string // the session of each prompt
	cancelledPrompts                    map[string]bool   // the prompts that session/cancel has followed
	hasPeerExited                       bool
	insertedPromptCount, idleStateCount int
}

func newTextBlock(text string) object { return object{"type": "text", "text": text} }

func (s *simulation) pickRandomValue(choices ...any) any { return choices[s.IntN(len(choices))] }

func (s *simulation) generateID() string {
	s.lastIDNumber++
	return fmt.Sprint("n", s.lastIDNumber)
}

func (s *simulation) queueClientAction() {
	session := s.pickRandomValue("s", "t").(string)
	if s.IntN(4) > 0 {
		id := s.generateID()
		s.sessionByPrompt[id] = session
		s.client.queueCall(id, "session/prompt", object{"sessionId": session, "prompt": []any{newTextBlock(id)}})
		return
	}
	for id, promptSession := range s.sessionByPrompt {
		s.cancelledPrompts[id] = s.cancelledPrompts[id] || promptSession == session
	}
	s.client.queueCall(nil, "session/cancel", object{"sessionId": session})
}

func (s *simulation) answerPermission() bool {
	if len(s.permissionRequests) == 0 {
		return false
	}
	i := s.IntN(len(s.permissionRequests))
	s.client.queueResult(s.permissionRequests[i], object{"outcome": s.pickRandomValue(object{"outcome": "cancelled"}, object{"outcome": "selected", "optionId": "yes"})})
	s.permissionRequests = slices.Delete(s.permissionRequests, i, i+1)
	return true
}

func (s *simulation) handleClientMessage(m message) {
	params, result := decodeJSON(m.Params), decodeJSON(m.Result)
	switch id, _ := decodeJSON(m.ID).(string); {
	case m.Method == "session/update":
		s.client.views[getPath(params, "sessionId")].applyUpdate(getPath(params, "update").(object))
		if getPath(params, "update.state") == "idle" {
			s.idleStateCount++
		}
	case m.Method == "session/request_permission":
		s.permissionRequests = append(s.permissionRequests, m.ID)
	case getPath(result, "messageId") != nil:
		s.insertedPromptCount++
	case s.hasPeerExited && m.Error != nil:
	case m.Method != "" || s.cancelledPrompts[id] && (getPath(result, "stopReason") == "cancelled" || getPath(decodeJSON(m.Error), "code") == -32800.0):
	case getPath(result, "stopReason") != "end_turn" || !strings.Contains(s.client.views[s.sessionByPrompt[id]].joinText(), "end of "+id+";"):
		s.t.Errorf("before the turn's end, the client got %s", encodeJSON(m))
	}
}

func (s *simulation) handleAgentMessage(m message) {
	params := decodeJSON(m.Params)
	session := getPath(params, "sessionId")
	switch m.Method {
	case "session/prompt":
		if s.agent.version == 1 && len(s.turnsBySession[session]) > 0 {
			s.t.Error("a v1 agent has two prompts in one session")
		}
		s.turnsBySession[session] = append(s.turnsBySession[session], s.planTurn(session, m.ID, getPath(getPath(params, "prompt").([]any)[0], "text").(string)))
	case "session/cancel":
		for _, turn := range s.turnsBySession[session] {
			turn.isCancelled = true
		}
	case "":
		for _, queue := range s.turnsBySession {
			if len(queue) > 0 && queue[0].permissionRequestID == decodeJSON(m.ID) {
				queue[0].permissionRequestID = nil
			}
		}
	}
}

func (s *simulation) queueUpdate(session any, tag string, update object) {
	update["sessionUpdate"] = tag
	s.agent.views[session].applyUpdate(decodeJSON(encodeJSON(update)).(object))
	s.agent.queueCall(nil, "session/update", object{"sessionId": session, "update": update})
}

func (s *simulation) planTurn(session any, requestID json.RawMessage, prompt string) *plannedTurn {
	turn := new(plannedTurn)
	for range s.IntN(8) {
		turn.steps = append(turn.steps, func() { s.queueOutput(session, turn, prompt) })
	}
	buildTurnResult := func() object {
		if turn.isCancelled {
			return object{"stopReason": "cancelled"}
		}
		s.queueUpdate(session, "agent_message_chunk", object{"messageId": s.generateID(), "content": newTextBlock("end of " + prompt + ";")})
		return object{"stopReason": "end_turn"}
	}
	if s.agent.version == 1 {
		turn.steps = append(turn.steps, func() { s.agent.queueResult(requestID, buildTurnResult()) })
		return turn
	}
	insertStep := func(step func()) { turn.steps = slices.Insert(turn.steps, s.IntN(len(turn.steps)+1), step) }
	turn.steps = slices.Insert(turn.steps, 0, func() { s.queueUpdate(session, "state_update", object{"state": "running"}) })
	insertStep(func() {
		s.queueUpdate(session, "user_message", object{"messageId": prompt, "content": []any{newTextBlock(prompt)}})
	})
	turn.steps = append(turn.steps, func() {
		idle := buildTurnResult()
		idle["state"] = "idle"
		for range 1 + s.IntN(2) {
			s.queueUpdate(session, "state_update", idle)
		}
	})
	insertStep(func() { s.agent.queueResult(requestID, object{"messageId": prompt}) })
	return turn
}

func (s *simulation) queueOutput(session any, turn *plannedTurn, prompt string) {
	isV2, toolCallID := s.agent.version == 2, fmt.Sprint(prompt, "-", s.IntN(2))
	content := object{"type": "content", "content": newTextBlock(strings.Repeat("é", s.pickRandomValue(1, 3000).(int)))}
	entries := []any{object{"content": s.generateID(), "priority": "low", "status": "pending"}}
	switch choice := s.IntN(9); {
	case turn.isCancelled:
	case choice == 0 && isV2:
		s.queueUpdate(session, "plan_update", object{"plan": object{"type": "items", "planId": "p", "entries": entries}})
	case choice == 0:
		s.queueUpdate(session, "plan", object{"entries": entries})
	case choice == 8:
		s.queueTerminal(session, prompt)
	case choice == 1:
		turn.permissionRequestID = s.generateID()
		params := object{"sessionId": session, "options": []any{object{"optionId": "yes", "name": "Yes", "kind": "allow_once"}}}
		if call := (object{"toolCallId": toolCallID}); isV2 {
			params["title"], params["description"], params["subject"] = "May I", "Why", object{"type": "tool_call", "toolCall": call}
		} else {
			params["toolCall"] = call
		}
		s.queueUpdate(session, "tool_call_update", object{"toolCallId": toolCallID})
		s.agent.queueCall(turn.permissionRequestID, "session/request_permission", params)
	case choice == 2:
		s.queueUpdate(session, "tool_call_update", object{"toolCallId": toolCallID, "title": s.generateID(), "status": s.pickRandomValue("in_progress", "completed", "failed")})
	case choice == 3:
		s.queueUpdate(session, "tool_call_update", object{"toolCallId": toolCallID, "content": []any{content}})
	case choice <= 5 && isV2:
		s.queueUpdate(session, "tool_call_content_chunk", object{"toolCallId": toolCallID, "content": content})
	case choice == 6 && isV2:
		previousText := s.pickRandomValue(s.agent.views[session].messages[prompt], "").(string)
		s.queueUpdate(session, "agent_message", object{"messageId": prompt, "content": []any{newTextBlock(previousText + s.generateID())}})
	case isV2:
		s.queueUpdate(session, "agent_message_chunk", object{"messageId": prompt, "content": newTextBlock(s.generateID())})
	default:
		s.queueUpdate(session, "agent_message_chunk", object{"content": newTextBlock(s.generateID())})
	}
}

// queueTerminal queues a command that runs to completion.
func (s *simulation) queueTerminal(session any, prompt string) {
	id, output := prompt+"-"+s.generateID(), strings.Repeat("é\n", s.pickRandomValue(1, 500).(int))
	call := object{"toolCallId": id, "title": id, "content": []any{object{"type": "terminal", "terminalId": id}}}
	if s.agent.version == 1 {
		call["_meta"] = object{"terminal_info": object{"terminal_id": id}}
	}
	s.queueUpdate(session, "tool_call_update", call)
	for _, part := range []string{output[:1], output[1:]} {
		if s.agent.version == 2 {
			s.queueUpdate(session, "terminal_output_chunk", object{"terminalId": id, "data": base64.StdEncoding.EncodeToString([]byte(part))})
		} else {
			s.queueUpdate(session, "tool_call_update", object{"toolCallId": id, "_meta": object{"terminal_output": object{"terminal_id": id, "data": output}}})
		}
	}
	if s.agent.version == 2 {
		s.queueUpdate(session, "terminal_update", object{"terminalId": id, "exitStatus": object{}})
	}
	s.queueUpdate(session, "tool_call_update", object{"toolCallId": id, "status": "completed"})
}

func (s *simulation) advanceTurn(session string) bool {
	if len(s.turnsBySession[session]) == 0 {
		return false
	}
	turn := s.turnsBySession[session][0]
	if turn.permissionRequestID != nil {
		return false
	}
	step := turn.steps[0]
	if turn.steps = turn.steps[1:]; len(turn.steps) == 0 {
		s.turnsBySession[session] = s.turnsBySession[session][1:]
	}
	step()
	return true
}

// runSteps runs random steps until none is enabled, or maxStepCount have run.
func (s *simulation) runSteps(actionCount, maxStepCount int) {
	steps := []func() bool{
		s.client.deliverMessage, s.agent.deliverMessage, s.answerPermission,
		func() bool { return s.client.readMessage(s.handleClientMessage) }, func() bool { return s.agent.readMessage(s.handleAgentMessage) },
		func() bool { return s.advanceTurn("s") }, func() bool { return s.advanceTurn("t") },
	}
	runRandomStep := func() bool {
		s.Shuffle(len(steps), func(i, j int) { steps[i], steps[j] = steps[j], steps[i] })
		return slices.ContainsFunc(steps, func(step func() bool) bool { return step() })
	}
	for range maxStepCount {
		if actionCount > 0 && s.IntN(15) == 0 {
			actionCount--
			s.queueClientAction()
		}
		if s.IntN(50) == 0 {
			advanceClock(100 * time.Millisecond)
		}
		if runRandomStep() || actionCount > 0 {
			continue
		}
		// A slow client can have messages in flight.
		if advanceClock(time.Minute); !runRandomStep() {
			return
		}
	}
}

func advanceClock(duration time.Duration) {
	time.Sleep(duration)
	synctest.Wait()
}

// exitPeers delivers the agent's queued output, ends the agent and reads the client's inbox.
func (s *simulation) exitPeers(f *fixture, isClientFirst bool) {
	if s.hasPeerExited = true; isClientFirst {
		s.client.closeInput()
	}
	for s.agent.deliverMessage() {
	}
	s.agent.closeInput()
	f.waitForBridge()
	for s.client.readMessage(s.handleClientMessage) {
	}
	clear(s.agent.pendingRequests)
}

func (s *simulation) checkViews(losses []string) {
	if len(s.client.pendingRequests)+len(s.agent.pendingRequests) > 0 || s.idleStateCount != s.insertedPromptCount {
		s.t.Errorf("pending requests %v and %v; %d turns ended %d times", s.client.pendingRequests, s.agent.pendingRequests, s.insertedPromptCount, s.idleStateCount)
	}
	for _, id := range sessionIDs {
		actual, expected := s.client.views[id], s.agent.views[id]
		if actual.joinText() != expected.joinText() && !slices.Contains(losses, "message-replaced") {
			s.t.Errorf("text %q, expected %q", actual.joinText(), expected.joinText())
		}
		tools := map[any]object{}
		for callID, call := range actual.tools {
			if generatedID.MatchString(callID.(string)) {
				continue // a continuation, or the subject of a permission request
			}
			tools[callID] = object{"title": call["title"], "status": call["status"], "content": actual.joinContent(callID)}
			if call["status"] == "cancelled" && s.cancelledPrompts[strings.Split(callID.(string), "-")[0]] {
				tools[callID]["status"] = expected.tools[callID]["status"]
			}
		}
		for callID, call := range expected.tools {
			if !reflect.DeepEqual(tools[callID], call) {
				s.t.Errorf("tool call %v is %.9v, expected %.9v", callID, tools[callID], call)
			}
		}
		if len(tools) != len(expected.tools) || !reflect.DeepEqual(actual.plan, expected.plan) {
			s.t.Errorf("%d tool calls and plan %v, expected %d and %v", len(tools), actual.plan, len(expected.tools), expected.plan)
		}
		if !maps.Equal(actual.terminals, expected.terminals) {
			s.t.Errorf("terminal output %.20q, expected %.20q", actual.terminals, expected.terminals)
		}
	}
}

// The client's final state must equal the agent's, for any read delay, memory limit
// and step at which a peer exits.
func TestClientStateMatchesAgentInRandomSessions(t *testing.T) {
	t.Parallel()
	for seed := range *seedCount {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := &simulation{
					Rand: rand.New(rand.NewPCG(seed, 4)), t: t,
					turnsBySession: map[any][]*plannedTurn{}, sessionByPrompt: map[string]string{}, cancelledPrompts: map[string]bool{},
				}
				runner := &scriptRunner{fixture: newFixture(t)}
				runner.client.skipsValidation = seed >= 10 // validation takes most of the time
				runner.opts.CancelWait, runner.opts.QueueSize = 24*time.Hour, s.pickRandomValue(0, 2000).(int)
				runner.opts.MaxSessionState, runner.opts.MaxTotalState = s.pickRandomValue(0, 100, 8000).(int), s.pickRandomValue(0, 0, 3000).(int)
				runner.runLines([]string{"v1agent {}", "v2agent {_meta: {terminal_output: true}}"}[seed%2], "open",
					"client> n session/new {cwd: /w, mcpServers: []}", "agent< n session/new *", "agent> n = {sessionId: t}", "skip")
				runner.client.readDelay = s.pickRandomValue(time.Duration(0), 20*time.Millisecond, 7*time.Second).(time.Duration)
				s.client, s.agent = newSimulatedPeer(runner.client), newSimulatedPeer(runner.agent)
				if s.IntN(2) == 0 {
					s.runSteps(10, math.MaxInt)
				} else {
					s.runSteps(10, s.IntN(300))
					s.exitPeers(runner.fixture, s.IntN(3) == 0)
				}
				s.checkViews(runner.drainLosses())
			})
		})
	}
}

var seedCount = flag.Uint64("seeds", 150, "the number of seeds of the random session test")
