package viewer

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/conformance"
)

// row is one message of the diagram. The JSON names are short, since a page has up to MaxMessageCount rows.
type row struct {
	Line       int    `json:"n"`
	Connection int    `json:"c"`
	SessionID  string `json:"s,omitzero"`
	// Turn counts the session's prompts from 1. It is 0 outside a turn.
	Turn int `json:"u,omitzero"`
	// Milliseconds is the time since the first message.
	Milliseconds float64 `json:"t"`
	IsFromAgent  bool    `json:"a,omitzero"`
	// Kind is request, notification, result, error or malformed.
	Kind        string `json:"k"`
	RequestLine int    `json:"r,omitzero"`
	Label       string `json:"l"`
	Summary     string `json:"d,omitzero"`
	// ChunkKey is equal for consecutive chunks of one entity, and empty for other messages.
	ChunkKey string `json:"f,omitzero"`
	Text     string `json:"j"`
}

type sessionKey struct {
	connection int
	sessionID  string
}

type turnState struct {
	count    int
	isActive bool
}

type rowBuilder struct {
	startTime time.Time
	turns     map[sessionKey]turnState
	// turnsByLine holds the turn of each request that has no response yet.
	turnsByLine map[int]int
}

// payload holds the members that a row shows.
type payload struct {
	ProtocolVersion              int
	Cwd, Path, Title, StopReason string
	Prompt                       []struct{ Text string }
	ToolCall                     struct{ Title string }
	Outcome                      struct{ Outcome, OptionID string }
	Update                       struct {
		SessionUpdate, MessageID, ToolCallID, TerminalID, Title, Status, State, StopReason string
		Content                                                                            struct{ Text string }
	}
}

func (b *rowBuilder) buildRow(message conformance.TraceMessage) row {
	if b.startTime.IsZero() {
		b.startTime = message.Time
	}
	r := row{
		Line: message.Line, Connection: message.Connection, SessionID: message.SessionID, IsFromAgent: message.From == acp.SideAgent,
		RequestLine: message.RequestLine, Label: message.Method, Text: string(acp.RedactSecrets(message.Data)),
	}
	if !message.Time.IsZero() {
		r.Milliseconds = float64(message.Time.Sub(b.startTime).Microseconds()) / 1000
	}
	envelope, err := acp.ParseMessage(message.Data)
	var fields payload
	_ = json.Unmarshal(slices.Concat(envelope.Params, envelope.Result), &fields) // a member of another type stays empty
	switch r.Summary = fields.getSummary(); {
	case err != nil:
		r.Kind, r.Label, r.Summary = "malformed", "malformed line", r.Text
	case envelope.Error != nil:
		r.Kind, r.Summary = "error", fmt.Sprint("error ", envelope.Error.Code, " ", envelope.Error.Message)
	case envelope.IsResponse():
		r.Kind = "result"
	case envelope.IsRequest():
		r.Kind = "request"
	default:
		r.Kind, r.Label = "notification", cmp.Or(fields.Update.SessionUpdate, r.Label)
	}
	if update := &fields.Update; strings.HasSuffix(update.SessionUpdate, "_chunk") {
		r.ChunkKey = update.SessionUpdate + " " + cmp.Or(update.MessageID, update.ToolCallID, update.TerminalID)
	} else {
		r.Summary = fmt.Sprintf("%.200s", r.Summary)
	}
	r.Label, r.Turn = cmp.Or(r.Label, "response"), b.trackTurn(&r, &fields)
	return r
}

func (p *payload) getSummary() string {
	parts := []string{p.Cwd, p.Path, cmp.Or(p.Title, p.ToolCall.Title), p.StopReason, cmp.Or(p.Outcome.OptionID, p.Outcome.Outcome),
		p.Update.Title, p.Update.Status, p.Update.State, p.Update.StopReason, p.Update.Content.Text}
	if p.ProtocolVersion != 0 {
		parts = append(parts, fmt.Sprint("v", p.ProtocolVersion))
	}
	for _, block := range p.Prompt {
		parts = append(parts, block.Text)
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " · ")
}

// trackTurn returns the turn of a row. A turn lasts from a prompt to its stop reason.
func (b *rowBuilder) trackTurn(r *row, fields *payload) (turn int) {
	const methodPrompt = "session/prompt"
	key := sessionKey{r.Connection, r.SessionID}
	state := b.turns[key]
	if r.Kind == "request" && r.Label == methodPrompt {
		state = turnState{state.count + 1, true}
	}
	if state.isActive {
		turn = state.count
	}
	if requestTurn, isResponse := b.turnsByLine[r.RequestLine]; isResponse {
		turn = requestTurn
		delete(b.turnsByLine, r.RequestLine)
	} else if r.Kind == "request" {
		b.turnsByLine[r.Line] = turn
	}
	if turn == state.count && (fields.StopReason != "" || fields.Update.State == "idle" || r.Kind == "error" && r.Label == methodPrompt) {
		state.isActive = false
	}
	b.turns[key] = state
	return turn
}
