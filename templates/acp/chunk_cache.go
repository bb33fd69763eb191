package acp

import (
	"bytes"
	"encoding/json/jsontext"

	"github.com/acpgen/acpgen/templates/acpjson"
)

// chunkCache holds the decoded params of a text chunk. The other chunks of its message
// usually differ only in the text, so only that string has to be decoded.
type chunkCache struct {
	prefix, suffix []byte // the params before and after the text
	copyChunk      func(text string) any
	missCount      int
}

// decodeParams returns nil unless rawParams are the cached ones with a well-formed
// string as the text.
func (c *chunkCache) decodeParams(rawParams acpjson.Raw) any {
	rest, hasPrefix := bytes.CutPrefix(rawParams, c.prefix)
	token, hasSuffix := bytes.CutSuffix(rest, c.suffix)
	if c.copyChunk == nil || !hasPrefix || !hasSuffix {
		return nil
	}
	var buffer [256]byte
	text, err := jsontext.AppendUnquote(buffer[:0], token)
	if err != nil {
		return nil
	}
	return c.copyChunk(string(text))
}

// recordMiss can cache params, which were decoded from rawParams. Finding the text costs as
// much as two decodes, so it searches at most once in missInterval calls.
func (c *chunkCache) recordMiss(protocol *Protocol, rawParams acpjson.Raw, params any) {
	const missInterval, maxCachedBytes = 8, 4 << 10
	if c.missCount++; c.missCount < missInterval || len(rawParams) > maxCachedBytes || protocol == nil || protocol.NewChunkCopier == nil {
		return
	}
	copyChunk, textPath := protocol.NewChunkCopier(params)
	if copyChunk == nil {
		return
	}
	token := rawParams
	for _, name := range textPath {
		token = GetMember(token, name)
	}
	start := cap(rawParams) - cap(token) // token is a subslice of rawParams
	*c = chunkCache{prefix: bytes.Clone(rawParams[:start]), suffix: bytes.Clone(rawParams[start+len(token):])}
	c.copyChunk, _ = protocol.NewChunkCopier(copyChunk("")) // a handler may modify params
}
