package sessions

import (
	"encoding/json"
	"fmt"

	"github.com/acpgen/acpgen/generated/acpjson"
)

// appState holds the application's own state: a list of JSON values for each key.
type appState map[string][]acpjson.Raw

type stateChange struct {
	Key           string        `json:"key"`
	Values        []acpjson.Raw `json:"values"`
	IsReplacement bool          `json:"replace,omitzero"`
}

func (a *appState) applyChange(change *stateChange) {
	if change.IsReplacement {
		delete(*a, change.Key)
	}
	setEntry((*map[string][]acpjson.Raw)(a), change.Key, append((*a)[change.Key], change.Values...))
}

// AppendState appends values to the list that the session stores under key, such as
// the model's messages. They are encoded with encoding/json, and never sent to the
// client. Either all are stored when it returns, or none.
func (s *Session) AppendState[T any](key string, values ...T) error {
	return s.changeState(&stateChange{Key: key}, values)
}

// SetState is [Session.AppendState], but replaces the list.
func (s *Session) SetState[T any](key string, values ...T) error {
	return s.changeState(&stateChange{Key: key, IsReplacement: true}, values)
}

func (s *Session) changeState[T any](change *stateChange, values []T) error {
	for _, value := range values {
		data, err := json.Marshal(value)
		if err != nil {
			return fmt.Errorf("encode the state %q: %w", change.Key, err)
		}
		change.Values = append(change.Values, data)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.storeRecordLocked(record{State: change}, s.info); err != nil {
		return err
	}
	s.appState.applyChange(change)
	return nil
}

// LoadState returns a copy of the list that the session stores under key. It is
// empty for an unknown key.
func (s *Session) LoadState[T any](key string) ([]T, error) {
	s.mu.Lock()
	stored := s.appState[key]
	s.mu.Unlock()
	values := make([]T, len(stored))
	for index, data := range stored {
		if err := json.Unmarshal(data, &values[index]); err != nil {
			return nil, fmt.Errorf("decode value %d of the state %q: %w", index, key, err)
		}
	}
	return values, nil
}
