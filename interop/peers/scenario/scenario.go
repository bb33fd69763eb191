// Package scenario contains the shared code of the Go peers. They exit at the first error, which
// keeps the scenario readable.
package scenario

import (
	"encoding/json"
	"fmt"
	"log"
	"strings"
	"sync"
)

// ExitOnError exits the process if err is not nil.
func ExitOnError(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// Must is [ExitOnError] for a call with a result.
func Must[T any](value T, err error) T {
	ExitOnError(err)
	return value
}

// ParseJSON builds a value from a JSON format string.
func ParseJSON[T any](format string, args ...any) *T {
	value := new(T)
	ExitOnError(json.Unmarshal(fmt.Appendf(nil, format, args...), value))
	return value
}

// Echo is the params and the result of both extension methods.
type Echo struct {
	Text string `json:"text"`
}

// JSON that every agent or client sends, in which a formatting verb is replaced by
// the session id.
const (
	Options     = `[{"optionId":"allow","name":"Allow","kind":"allow_once"}]`
	Elicitation = `{"sessionId":%q,"mode":"form","message":"Name?","requestedSchema":{"type":"object","properties":{"name":{"type":"string"}}}}`
	Accept      = `{"action":"accept","content":{"name":"Zoë"}}`
)

// Transcript prints a client's transcript.
type Transcript struct {
	mu        sync.Mutex
	replaying bool
	replayed  strings.Builder
}

// PrintText prints a chunk of the agent's message.
func (s *Transcript) PrintText(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.replaying {
		s.replayed.WriteString(text)
	} else {
		fmt.Println(text)
	}
}

// PrintToolStatus prints the status of a tool call.
func (s *Transcript) PrintToolStatus(status string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.replaying {
		fmt.Println("tool", status)
	}
}

// PrintReplay prints label, and the text that arrives during call.
func (s *Transcript) PrintReplay(label string, call func()) {
	s.mu.Lock()
	s.replaying = true
	s.replayed.Reset()
	s.mu.Unlock()
	call()
	s.mu.Lock()
	defer s.mu.Unlock()
	fmt.Println(label + s.replayed.String())
}
