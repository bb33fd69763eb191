package acptest

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/acpgen/acpgen/templates/acp"
	"github.com/acpgen/acpgen/templates/acpjson"
	"github.com/acpgen/acpgen/templates/internal/checker"
)

// Faults is a set of transformations of updates. None changes their meaning, so a
// correct client computes the same text, tool calls, plans and state.
type Faults uint8

// The faults.
const (
	// Duplicate repeats each update that replaces state. Chunks, notices and
	// replay markers are not idempotent, so they are sent once.
	Duplicate Faults = 1 << iota
	// Reorder swaps an update of a known tool call with the next update of a
	// different entity. It also delays the response to a v2 prompt until the
	// session is idle or the agent sends nothing for 50 ms.
	Reorder
	// Partial splits each chunk of text in two, and each tool call into an
	// update for every member.
	Partial
	// Unknown adds an unknown member to each update, and sends an update of an
	// unknown kind before it.
	Unknown

	AllFaults = Duplicate | Reorder | Partial | Unknown
)

// holdTimeout is the maximum time that Reorder delays a message while no other message arrives.
const holdTimeout = 50 * time.Millisecond

// Disturb returns a client's transport with faults in the updates that it reads.
func Disturb(t acp.Transport, faults Faults) acp.Transport {
	d := &faultTransport{Transport: t, faults: faults, readResults: make(chan readResult), closed: make(chan struct{}), seenCalls: map[toolCallKey]bool{}}
	d.startReading = sync.OnceFunc(func() { go d.readLines() }) // deferred until SetReadLimit can have been called
	d.stopReading = sync.OnceFunc(func() { close(d.closed) })
	return d
}

type faultTransport struct {
	acp.TransportWrapper
	faults                    Faults
	readResults               chan readResult
	closed                    chan struct{}
	startReading, stopReading func()

	readyLines [][]byte
	err        error
	seenCalls  map[toolCallKey]bool
	// heldUpdate changes the tool call heldCall.
	heldUpdate, heldResponses [][]byte
	heldCall                  toolCallKey
}

type readResult struct {
	line []byte
	err  error
}

type toolCallKey struct{ session, toolCall string }

func (d *faultTransport) Close() error {
	d.stopReading()
	return d.Transport.Close()
}

func (d *faultTransport) readLines() {
	for {
		line, err := d.Transport.Read()
		select {
		case d.readResults <- readResult{slices.Clone(line), err}:
		case <-d.closed:
			return
		}
		if err != nil {
			return
		}
	}
}

func (d *faultTransport) Read() ([]byte, error) {
	d.startReading()
	for len(d.readyLines) == 0 {
		if d.err != nil {
			return nil, d.err
		}
		var holdExpired <-chan time.Time
		if d.heldUpdate != nil || d.heldResponses != nil {
			holdExpired = time.After(holdTimeout)
		}
		select {
		case next := <-d.readResults:
			if d.err = next.err; d.err == nil {
				d.enqueueLine(next.line)
			} else {
				d.flushHeldLines(&d.heldUpdate, &d.heldResponses)
			}
		case <-holdExpired:
			d.flushHeldLines(&d.heldUpdate, &d.heldResponses)
		case <-d.closed:
			d.err = acp.ErrClosed
		}
	}
	line := d.readyLines[0]
	d.readyLines = d.readyLines[1:]
	return line, nil
}

func (d *faultTransport) flushHeldLines(heldQueues ...*[][]byte) {
	for _, lines := range heldQueues {
		d.readyLines, *lines = append(d.readyLines, *lines...), nil
	}
}

func (d *faultTransport) enqueueLine(line []byte) {
	m, err := acp.ParseMessage(line)
	payload := checker.ParsePayload(m.Params)
	if err != nil || m.Method != "session/update" || payload.Update.Kind == "" {
		if d.flushHeldLines(&d.heldUpdate); d.faults&Reorder != 0 && checker.ParsePayload(m.Result).MessageID != "" {
			d.heldResponses = append(d.heldResponses, line)
		} else {
			d.readyLines = append(d.readyLines, line)
		}
		return
	}
	lines, key := d.rewriteUpdate(m, payload.Update.Kind), toolCallKey{payload.SessionID, payload.Update.ToolCallID}
	if isBarrier := payload.Update.Kind == "state_update" || payload.Update.Kind == "replay_complete"; isBarrier || key == d.heldCall {
		d.flushHeldLines(&d.heldUpdate)
	}
	if d.faults&Reorder != 0 && d.heldUpdate == nil && key.toolCall != "" && d.seenCalls[key] {
		d.heldUpdate, d.heldCall = lines, key
		return
	}
	d.seenCalls[key] = true
	d.readyLines = append(d.readyLines, lines...)
	if d.flushHeldLines(&d.heldUpdate); payload.Update.State == "idle" {
		d.flushHeldLines(&d.heldResponses)
	}
}

// object is a JSON object whose members are not decoded.
type object map[string]json.RawMessage

func parseObject(data []byte) (o object) {
	_ = json.Unmarshal(data, &o) // other JSON types decode as an empty object
	return o
}

func (o object) withMember(key string, value any) object {
	updatedObject := object{}
	maps.Copy(updatedObject, o)
	updatedObject[key], _ = json.Marshal(value)
	return updatedObject
}

// rewriteUpdate returns the lines that replace one update.
func (d *faultTransport) rewriteUpdate(m acp.Message, kind string) (lines [][]byte) {
	params := parseObject(m.Params)
	appendUpdate := func(update object) {
		data, _ := json.Marshal(params.withMember("update", update))
		m.Params = acpjson.Raw(data)
		line := m.Append(nil)
		lines = append(lines, line[:len(line)-1])
	}
	parts := []object{parseObject(params["update"])}
	if d.faults&Partial != 0 {
		parts = splitUpdate(parts[0], kind)
	}
	for _, part := range parts {
		if d.faults&Unknown != 0 {
			appendUpdate(object{}.withMember("sessionUpdate", "_acptest/unknown").withMember("detail", []int{1}))
			part = part.withMember("acptestUnknown", true)
		}
		appendUpdate(part)
		if isAppending := strings.HasSuffix(kind, "_chunk") || kind == "notice" || kind == "replay_complete"; d.faults&Duplicate != 0 && !isAppending {
			appendUpdate(part)
		}
	}
	return lines
}

func splitUpdate(update object, kind string) []object {
	if kind == "tool_call" || kind == "tool_call_update" {
		// The title is required of a new v1 call.
		firstPart, emptyUpdate := object{}, object{"toolCallId": update["toolCallId"]}.withMember("sessionUpdate", "tool_call_update")
		parts := []object{firstPart}
		for _, key := range slices.Sorted(maps.Keys(update)) {
			if emptyUpdate[key] != nil || key == "title" {
				firstPart[key] = update[key]
			} else {
				parts = append(parts, emptyUpdate.withMember(key, update[key]))
			}
		}
		return parts
	}
	content := parseObject(update["content"])
	var text string
	if strings.HasSuffix(kind, "_chunk") && string(content["type"]) == `"text"` && json.Unmarshal(content["text"], &text) == nil {
		if runes := []rune(text); len(runes) > 1 {
			splitIndex := len(runes) / 2
			return []object{
				update.withMember("content", content.withMember("text", string(runes[:splitIndex]))),
				update.withMember("content", content.withMember("text", string(runes[splitIndex:]))),
			}
		}
	}
	return []object{update}
}
