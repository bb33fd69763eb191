package acp

import (
	"encoding/json"

	"github.com/acpgen/acpgen/templates/acpcodec"
	"github.com/acpgen/acpgen/templates/acpjson"
)

// appendPayload appends params or a result. Generated types encode themselves,
// and the types of extensions use encoding/json.
func appendPayload(dst []byte, payload any) ([]byte, error) {
	switch payload := payload.(type) {
	case nil:
		return append(dst, "{}"...), nil
	case acpjson.Encoder:
		return acpjson.Append(dst, payload)
	case *acpjson.Raw:
		if len(*payload) == 0 {
			return append(dst, "{}"...), nil
		}
		return acpjson.Append(dst, (*RawPayload)(payload))
	}
	data, err := json.Marshal(payload)
	return append(dst, data...), err
}

// RawPayload is params or a result kept as JSON text. It substitutes for a
// generated type in a relay.
type RawPayload acpjson.Raw

// EncodeJSON implements [acpjson.Encoder].
func (p *RawPayload) EncodeJSON(w *acpcodec.Writer) { acpcodec.WriteRaw(p, w) }

// DecodeJSON implements [acpjson.Decoder].
func (p *RawPayload) DecodeJSON(r *acpcodec.Reader) { acpcodec.ReadRaw(p, r) }

// decodePayload reads params or a result. Absent and null count as {}.
func decodePayload(data acpjson.Raw, payload any, onDrop func(*acpjson.Error)) error {
	switch payload := payload.(type) {
	case *acpjson.Raw:
		*payload = data.Clone()
		return nil
	case acpjson.Decoder:
		if IsAbsent(data) {
			data = acpjson.Raw("{}")
		}
		return acpjson.Unmarshal(data, payload, onDrop)
	}
	if IsAbsent(data) {
		return nil
	}
	return json.Unmarshal(data, payload)
}

// getSessionID returns the sessionId member of a payload that has been sent.
func getSessionID(payload any) string {
	data, _ := appendPayload(nil, payload) // payload was already encoded without error
	return SessionIDOf(data)
}

// toPayload returns p as a payload. A nil p is the zero value of a generated type, and
// {} for any other.
func toPayload[T any](p *T) any {
	if p != nil {
		return p
	}
	if _, isGenerated := any(p).(acpjson.Encoder); isGenerated {
		return new(T)
	}
	return nil
}

func (c *Conn) encodeMessage(line *lineBuffer, id acpjson.Raw, method string, payload any) error {
	return line.encodeMessage(id, method, payload, c.opts.MaxMessageSize)
}
