package sessions

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"strings"

	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv2"
)

// jsonOptions accept all JSON that the bindings accept from a peer.
var jsonOptions = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// record is one entry of a journal. Each group of fields is one kind of record.
type record struct {
	// Chunk is an update that only appends to history, so loading need not decode it.
	Chunk acpjson.Raw `json:"chunk,omitzero"`

	Update acpjson.Raw `json:"update,omitzero"`
	// IsFromClient marks an Update that the client requested.
	IsFromClient bool `json:"fromClient,omitzero"`

	// Prompt is the user message that starts a turn.
	Prompt         acpjson.Raw          `json:"prompt,omitzero"`
	MessageID      acpv2.MessageID      `json:"messageId,omitzero"`
	IdempotencyKey acpv2.IdempotencyKey `json:"idempotencyKey,omitzero"`

	// TurnEnd is the state update that ends a turn.
	TurnEnd acpjson.Raw `json:"turnEnd,omitzero"`

	Config []configValue `json:"config,omitzero"`

	// AllowAlways is the key of a permission that is granted for the session.
	AllowAlways string `json:"allowAlways,omitzero"`

	State *stateChange `json:"state,omitzero"`
}

const (
	chunkPrefix  = `{"chunk":`
	updatePrefix = `{"update":`
	// updateSuffix follows a lone Update, whose JSON is always an object.
	updateSuffix = `}}`
)

// getHistoryUpdate returns the update that a replay sends for r, or nil.
func (r *record) getHistoryUpdate() acpjson.Raw {
	switch {
	case r.Chunk != nil:
		return r.Chunk
	case r.Update != nil:
		return r.Update
	}
	return r.Prompt
}

func encodeRecord(r record) ([]byte, error) { return json.Marshal(r, jsonOptions) }

// decodeRecord returns a record that may refer to data.
func decodeRecord(data []byte) (record, error) {
	if update, ok := bytes.CutPrefix(data, []byte(chunkPrefix)); ok && bytes.HasSuffix(update, []byte(updateSuffix)) {
		return record{Chunk: update[:len(update)-1]}, nil
	}
	if update, ok := bytes.CutPrefix(data, []byte(updatePrefix)); ok && bytes.HasSuffix(update, []byte(updateSuffix)) {
		return record{Update: update[:len(update)-1]}, nil
	}
	var decoded record
	if err := json.Unmarshal(data, &decoded, jsonOptions); err != nil {
		return record{}, fmt.Errorf("invalid record: %w", err)
	}
	return decoded, nil
}

// encodedUpdate is an update as JSON, which its sender cannot change afterwards.
type encodedUpdate struct {
	// record is a Chunk or Update record, and json is the update within it.
	record  []byte
	json    acpjson.Raw
	isChunk bool
}

func encodeUpdate(update acpv2.SessionUpdate) (encodedUpdate, error) {
	if update == nil {
		return encodedUpdate{}, errors.New("the update is nil")
	}
	prefix, isChunk := updatePrefix, strings.HasSuffix(update.WireTag(), "_chunk")
	if isChunk {
		prefix = chunkPrefix
	}
	const typicalSize = 192
	data, err := acpjson.Append(append(make([]byte, 0, typicalSize), prefix...), update)
	if err != nil {
		return encodedUpdate{}, err
	}
	if bytes.IndexByte(data, '\n') >= 0 { // whitespace in a raw value
		data = bytes.ReplaceAll(data, []byte("\n"), []byte(" "))
	}
	data = append(data, '}')
	return encodedUpdate{record: data, json: data[len(prefix) : len(data)-1], isChunk: isChunk}, nil
}
