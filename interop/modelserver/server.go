// Package modelserver is a scripted language model on a loopback port. It implements
// the parts of four HTTP APIs that agents use: Anthropic Messages, OpenAI Responses,
// OpenAI Chat Completions and Gemini.
package modelserver

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Reply is one scripted response of the model.
type Reply struct {
	// Thinking and Text are streamed one word at a time.
	Thinking, Text string
	// ToolCalls are parallel calls.
	ToolCalls []ToolCall
	// BlockUntilCancelled keeps the stream open after Text, which must not be empty, until
	// the agent closes it. The text block stays unfinished: an agent stores a finished block
	// in its history, and that would race with the cancellation.
	BlockUntilCancelled bool
}

// ToolCall is a call of one of the agent's tools.
type ToolCall struct {
	Name string
	// Arguments are the members of the call's JSON input.
	Arguments map[string]any
	// CustomInput replaces Arguments for a custom tool of the OpenAI Responses API.
	CustomInput string
}

// Request is a request that received a scripted reply.
type Request struct {
	Model string
	// Body is the JSON text of the request.
	Body string
}

// Server responds to each request that offers tools with the next enqueued [Reply].
// A request without tools, such as one for a session title, consumes no reply.
type Server struct {
	// URL has no path. The OpenAI SDKs expect URL + "/v1" as their base URL.
	URL string

	mu           sync.Mutex
	replies      []Reply
	requests     []Request
	requestCount int
	selectReply  func(Request) Reply
}

// DefaultText is the reply to a request without tools, and to any request after the
// last enqueued reply.
const DefaultText = "Unscripted reply."

// StartServer starts a server that stops when the test ends.
func StartServer(t *testing.T) *Server {
	t.Helper()
	s, mux := new(Server), http.NewServeMux()
	mux.Handle("POST /v1/messages", s.newHandler(writeAnthropicReply))
	mux.Handle("POST /v1/responses", s.newHandler(writeResponsesReply))
	mux.Handle("POST /v1/chat/completions", s.newHandler(writeChatReply))
	mux.Handle("POST /v1beta/models/{modelAndMethod}", s.newHandler(writeGeminiReply))
	mux.HandleFunc("POST /v1/messages/count_tokens", func(w http.ResponseWriter, _ *http.Request) {
		(&response{writer: w}).writeJSON(object{"input_tokens": 1})
	})
	server := httptest.NewServer(mux)
	t.Cleanup(func() {
		server.CloseClientConnections() // ends the handlers of BlockUntilCancelled
		server.Close()
	})
	s.URL = server.URL
	return s
}

// EnqueueReplies appends replies to the script.
func (s *Server) EnqueueReplies(replies ...Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.replies = append(s.replies, replies...)
}

// SetFallback sets selectReply as the reply source for requests with tools when the queue is empty.
func (s *Server) SetFallback(selectReply func(Request) Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.selectReply = selectReply
}

// GetRequests returns the requests that consumed a reply, in order.
func (s *Server) GetRequests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) newHandler(writeReply func(*response, Reply)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var params struct {
			Model  string           `json:"model"`
			Stream bool             `json:"stream"`
			Tools  []jsontext.Value `json:"tools"`
			Text   struct {
				Format jsontext.Value `json:"format"`
			} `json:"text"`
		}
		body, err := io.ReadAll(r.Body)
		if err == nil {
			err = json.Unmarshal(body, &params)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		if model, method, isGemini := strings.Cut(r.PathValue("modelAndMethod"), ":"); isGemini {
			params.Model, params.Stream = model, method == "streamGenerateContent"
		}
		// Codex offers tools to its newer models in an input item, also when it requests a
		// title. That request has an output format.
		hasTools := len(params.Tools) > 0 || params.Text.Format == nil && strings.Contains(string(body), `"type":"additional_tools"`)
		reply, id := s.dequeueReply(Request{params.Model, string(body)}, hasTools)
		writeReply(&response{writer: w, cancelled: r.Context().Done(), id: id, model: params.Model, isStream: params.Stream}, reply)
	}
}

// dequeueReply returns the reply to request, and a unique id for the response.
func (s *Server) dequeueReply(request Request, hasTools bool) (reply Reply, id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requestCount++
	reply = Reply{Text: DefaultText}
	if hasTools && len(s.replies) > 0 {
		reply, s.replies, s.requests = s.replies[0], s.replies[1:], append(s.requests, request)
	} else if hasTools && s.selectReply != nil {
		reply = s.selectReply(request)
	}
	return reply, fmt.Sprint(s.requestCount)
}

// object is a JSON object.
type object = map[string]any

// response is the HTTP response to one model request.
type response struct {
	writer    http.ResponseWriter
	cancelled <-chan struct{}
	id, model string
	isStream  bool
}

func (r *response) writeJSON(value object) {
	r.writer.Header().Set("Content-Type", "application/json")
	_, _ = io.WriteString(r.writer, encodeJSON(value)) // fails if the agent has disconnected
}

// writeEvent sends a server-sent event, whose name is the "type" member of data.
func (r *response) writeEvent(data object) {
	r.writer.Header().Set("Content-Type", "text/event-stream")
	if name, hasName := data["type"]; hasName {
		_, _ = fmt.Fprintf(r.writer, "event: %s\n", name)
	}
	_, _ = fmt.Fprintf(r.writer, "data: %s\n\n", encodeJSON(data))
	_ = http.NewResponseController(r.writer).Flush() // fails if the agent has disconnected
}

// waitIfBlocking implements [Reply.BlockUntilCancelled] by aborting the handler.
func (r *response) waitIfBlocking(reply Reply) {
	if reply.BlockUntilCancelled {
		<-r.cancelled
		panic(http.ErrAbortHandler)
	}
}

func (r *response) formatCallID(index int) string { return fmt.Sprintf("call_%s_%d", r.id, index) }

func encodeJSON(value object) string {
	text, err := json.Marshal(value, json.Deterministic(true))
	if err != nil {
		panic(err)
	}
	return string(text)
}

func splitWords(text string) []string {
	return slices.DeleteFunc(strings.SplitAfter(text, " "), func(word string) bool { return word == "" })
}
