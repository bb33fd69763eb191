package adapter

import (
	"hash/crc64"
	"strings"

	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv2"
)

// messageKind is the role of a message. v2 scopes message ids by kind, and v1 does not.
type messageKind int

const (
	noMessageKind messageKind = iota
	userMessageKind
	agentMessageKind
	thoughtMessageKind
)

type messageKey struct {
	kind messageKind
	id   acpv2.MessageID
}

func (m messageKey) newChunkUpdate(chunk acpv2.ContentChunk) acpv2.SessionUpdate {
	chunk.MessageID = m.id
	switch m.kind {
	case userMessageKind:
		return (*acpv2.SessionUpdateUserMessageChunk)(&chunk)
	case agentMessageKind:
		return (*acpv2.SessionUpdateAgentMessageChunk)(&chunk)
	default:
		return (*acpv2.SessionUpdateAgentThoughtChunk)(&chunk)
	}
}

func (m messageKey) newMessageUpdate(content []acpv2.ContentBlock) acpv2.SessionUpdate {
	switch m.kind {
	case userMessageKind:
		return &acpv2.SessionUpdateUserMessage{MessageID: m.id, Content: acpjson.Set(content)}
	case agentMessageKind:
		return &acpv2.SessionUpdateAgentMessage{MessageID: m.id, Content: acpjson.Set(content)}
	default:
		return &acpv2.SessionUpdateAgentThought{MessageID: m.id, Content: acpjson.Set(content)}
	}
}

// canonicalizeContent returns content as text that does not depend on the boundaries
// of its chunks.
func canonicalizeContent(content ...acpv2.ContentBlock) string {
	texts := make([]string, len(content))
	for i, block := range content {
		texts[i] = canonicalizeBlock(block)
	}
	return strings.Join(texts, "") // strings.Join does not copy a single element
}

func canonicalizeBlock(block acpv2.ContentBlock) string {
	if text, ok := block.(*acpv2.ContentBlockText); ok {
		return text.Text
	}
	// No decoded text contains this byte, which is not UTF-8.
	return "\xff" + string(encodeJSON(block)) + "\xff"
}

// contentDigest identifies the canonical content of a message in constant space.
type contentDigest struct {
	length   int
	checksum uint64
}

var checksumTable = crc64.MakeTable(crc64.ECMA)

func (d contentDigest) appendText(text string) contentDigest {
	return contentDigest{d.length + len(text), crc64.Update(d.checksum, checksumTable, []byte(text))}
}

func (d contentDigest) appendBlocks(content ...acpv2.ContentBlock) contentDigest {
	for _, block := range content {
		d = d.appendText(canonicalizeBlock(block))
	}
	return d
}

// findAppendedContent returns the suffix of content after the prefix that has the digest
// sentDigest. It returns false if content has no such prefix.
func findAppendedContent(sentDigest contentDigest, content []acpv2.ContentBlock) ([]acpv2.ContentBlock, bool) {
	var prefixDigest contentDigest
	for i, block := range content {
		if prefixDigest.length >= sentDigest.length {
			return content[i:], prefixDigest == sentDigest
		}
		remainingLength := sentDigest.length - prefixDigest.length
		if text, ok := block.(*acpv2.ContentBlockText); ok && len(text.Text) > remainingLength {
			tail := *text
			tail.Text = text.Text[remainingLength:]
			return append([]acpv2.ContentBlock{&tail}, content[i+1:]...), prefixDigest.appendText(text.Text[:remainingLength]) == sentDigest
		}
		prefixDigest = prefixDigest.appendBlocks(block)
	}
	return nil, prefixDigest == sentDigest
}

// envelope holds the members of a session/update other than the update. If one message
// is translated to several, only the first has these members.
type envelope struct{ meta, unknownMembers acpjson.Object }

func (e *envelope) consumeMembers() envelope {
	members := *e
	*e = envelope{}
	return members
}
