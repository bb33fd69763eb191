package main

import (
	"context"
	"encoding/json"
	"errors"

	"example.com/my-agent/generated/acpv2"
)

// Model is a language model's API. Sessions call it concurrently.
type Model interface {
	// ListModels returns the models that the user can choose from, the default first.
	ListModels(ctx context.Context) ([]acpv2.SessionConfigSelectOption, error)
	// GenerateResponse continues a conversation. If the response has calls, their
	// results follow in the next request. Otherwise the turn ends.
	GenerateResponse(ctx context.Context, request Request) (Response, error)
}

// ErrRequestRejected is wrapped by an error of [Model.GenerateResponse] that a retry would
// repeat, as for a corrupt image. The agent then discards the input that has no response.
var ErrRequestRejected = errors.New("the model's API rejected the request, and the new input was removed from the conversation")

// Request is the input of [Model.GenerateResponse].
type Request struct {
	// Model is the value that the user chose from [Model.ListModels].
	Model        string
	SystemPrompt string
	Messages     []Message
	Tools        []Tool
	// StreamText and StreamThinking send the response to the user as it is generated.
	StreamText, StreamThinking func(chunk string) error
}

// Response is the model's output, excluding the streamed text.
type Response struct {
	// Calls run in parallel.
	Calls []Call
	// Native is stored as [Message.Native].
	Native []json.RawMessage
	// StopReason, if set, ends the turn early, as for max_tokens or a refusal.
	StopReason acpv2.IdleStateUpdateStopReason
	// UsedTokens of ContextSize tokens are in use. Zero is not reported.
	UsedTokens, ContextSize uint64
}

// Role is the author of a message.
type Role string

// The roles.
const (
	RoleUser      Role = "user"
	RoleAssistant Role = "assistant"
	RoleTool      Role = "tool"
)

// Message is one step of a conversation. The session stores it as JSON.
type Message struct {
	Role   Role    `json:"role"`
	Text   string  `json:"text,omitzero"`
	Images []Image `json:"images,omitzero"`
	// Calls are the tool calls of an assistant message. One tool message follows per call.
	Calls []Call `json:"calls,omitzero"`
	// Native, if set, is the whole assistant message in the API's own format, with the
	// signed thinking that must be sent back unchanged.
	Native []json.RawMessage `json:"native,omitzero"`
	// CallID identifies the call whose result a tool message contains.
	CallID  string `json:"callId,omitzero"`
	IsError bool   `json:"isError,omitzero"`
}

// Image is an image attached to a user message. Data is base64.
type Image struct {
	MediaType string `json:"mediaType"`
	Data      string `json:"data"`
}

// Tool describes a function that the model can call.
type Tool struct {
	Name, Description string
	// Schema is the JSON Schema of the input.
	Schema json.RawMessage
}

// Call is the model's request to run a tool. Input should be a JSON object.
type Call struct {
	ID    string `json:"id"`
	Tool  string `json:"tool"`
	Input string `json:"input"`
}
