package acp

import (
	"bytes"

	"github.com/acpgen/acpgen/templates/acpjson"
)

// Burst caches the envelope of a notification, so that a relay or a connection parses it
// once: consecutive notifications of one method are identical up to their params. The
// zero Burst is ready to use.
type Burst struct {
	// Protocol, if set, lets Decode also reuse all but the text of consecutive chunks.
	Protocol *Protocol

	prefix   []byte
	chunks   chunkCache
	hasDrops bool
	onDrop   func(*acpjson.Error) // sets hasDrops
}

// Note caches the envelope of a notification that was parsed from line. It reports
// whether it succeeded, which requires params to be the last member.
func (b *Burst) Note(line []byte, m *Message) bool {
	const maxPrefixLength = 256
	start := len(line) - len("}") - len(m.Params)
	if len(m.ID) > 0 || len(m.Params) == 0 || start <= 0 || start > maxPrefixLength || &line[start] != &m.Params[0] {
		return false
	}
	if b.onDrop == nil {
		b.onDrop = func(*acpjson.Error) { b.hasDrops = true }
	}
	b.prefix, b.chunks = append(b.prefix[:0], line[:start]...), chunkCache{}
	return true
}

// Decode returns the params of a line with the cached envelope, as raw JSON and decoded into
// the result of newParams. It returns nils for any other line, and if decoding fails or
// drops a value. The caller then uses [ParseMessage].
func (b *Burst) Decode(line []byte, newParams func() any) (acpjson.Raw, any) {
	if len(b.prefix) == 0 || !bytes.HasPrefix(line, b.prefix) || line[len(line)-1] != '}' {
		return nil, nil
	}
	rawParams := line[len(b.prefix) : len(line)-len("}")]
	if params := b.chunks.decodeParams(rawParams); params != nil {
		return rawParams, params
	}
	params, ok := newParams().(acpjson.Decoder)
	if b.hasDrops = false; !ok || acpjson.Unmarshal(rawParams, params, b.onDrop) != nil || b.hasDrops {
		return nil, nil
	}
	b.chunks.recordMiss(b.Protocol, rawParams, params)
	return rawParams, params
}
