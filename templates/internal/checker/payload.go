package checker

import (
	"encoding/json"

	"github.com/acpgen/acpgen/templates/acpjson"
)

// Payload holds the members that rules read, from params or a result of any version.
type Payload struct {
	SessionID      string          `json:"sessionId"`
	MessageID      string          `json:"messageId"`
	TerminalID     string          `json:"terminalId"`
	RequestID      json.RawMessage `json:"requestId"`
	Cwd            *string         `json:"cwd"`
	StopReason     string          `json:"stopReason"`
	IdempotencyKey string          `json:"idempotencyKey"`
	ReplayFrom     *struct{}       `json:"replayFrom"`
	Outcome        struct {
		Outcome  string `json:"outcome"`
		OptionID string `json:"optionId"`
	} `json:"outcome"`
	Update   Update `json:"update"`
	ToolCall Update `json:"toolCall"`
	Subject  struct {
		ToolCall Update `json:"toolCall"`
	} `json:"subject"`

	Options           []Item `json:"options"`
	ConfigOptions     []Item `json:"configOptions"`
	AvailableCommands []Item `json:"availableCommands"`
	AuthMethods       []Item `json:"authMethods"`
	MCPServers        []Item `json:"mcpServers"`
	Sessions          []Item `json:"sessions"`
	Modes             struct {
		CurrentModeID  string `json:"currentModeId"`
		AvailableModes []Item `json:"availableModes"`
	} `json:"modes"`

	ClientCapabilities capabilities `json:"clientCapabilities"`
	Capabilities       capabilities `json:"capabilities"`
}

type capabilities struct {
	Meta struct {
		TerminalOutput bool `json:"terminal_output"`
	} `json:"_meta"`
}

// Update holds the members of a session update or a tool call.
type Update struct {
	Kind              string      `json:"sessionUpdate"`
	SessionID         string      `json:"sessionId"`
	MessageID         string      `json:"messageId"`
	ToolCallID        string      `json:"toolCallId"`
	TerminalID        string      `json:"terminalId"`
	Status            string      `json:"status"`
	State             string      `json:"state"`
	StopReason        string      `json:"stopReason"`
	Error             *struct{}   `json:"error"`
	Content           contentList `json:"content"`
	Background        []content   `json:"background"`
	ConfigOptions     []Item      `json:"configOptions"`
	AvailableCommands []Item      `json:"availableCommands"`
	Meta              struct {
		TerminalInfo struct {
			TerminalID string `json:"terminal_id"`
		} `json:"terminal_info"`
	} `json:"_meta"`
}

// Item holds the members of an item of any list in a [Payload].
type Item struct {
	ID           string          `json:"id"`
	OptionID     string          `json:"optionId"`
	ConfigID     string          `json:"configId"`
	MethodID     string          `json:"methodId"`
	SessionID    string          `json:"sessionId"`
	GroupID      string          `json:"groupId"`
	Group        string          `json:"group"`
	Name         string          `json:"name"`
	Type         string          `json:"type"`
	Kind         string          `json:"kind"`
	Cwd          string          `json:"cwd"`
	Value        string          `json:"value"`
	CurrentValue json.RawMessage `json:"currentValue"`
	Options      []Item          `json:"options"`
}

// ListValues returns the values of a select option, from all of its groups.
func (i Item) ListValues() (values []string) {
	for _, option := range i.Options {
		if option.Options == nil {
			values = append(values, option.Value)
		}
		values = append(values, option.ListValues()...)
	}
	return values
}

// content is an item of a tool call's content, or of the background list.
type content struct {
	Type       string `json:"type"`
	TerminalID string `json:"terminalId"`
	ToolCallID string `json:"toolCallId"`
	Patch      struct {
		Format string `json:"format"`
		Text   string `json:"text"`
	} `json:"patch"`
}

// contentList also decodes from the single item that a chunk has.
type contentList []content

func (l *contentList) UnmarshalJSON(data []byte) error {
	if acpjson.Raw(data).Kind() == '{' {
		*l = make(contentList, 1)
		_ = json.Unmarshal(data, &(*l)[0]) // the schema check reports an unexpected type
	} else {
		_ = json.Unmarshal(data, (*[]content)(l))
	}
	return nil
}

// ParsePayload skips each member of an unexpected type, which the schema check reports.
func ParsePayload(data acpjson.Raw) (payload Payload) {
	_ = json.Unmarshal(data, &payload)
	return payload
}
