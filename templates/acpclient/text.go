package acpclient

import (
	"iter"
	"strings"

	"github.com/acpgen/acpgen/generated/acpv2"
)

// StreamText is [Turn.StreamUpdates] for the text of the agent's reply, whether it comes
// in chunks or in whole messages. Each message starts on a new line, and so does the
// new version of a message that the agent has rewritten.
//
// The text is the agent's, and can contain terminal control sequences.
func (t *Turn) StreamText() iter.Seq[string] {
	return func(yield func(string) bool) {
		var reply ReplyText
		for update := range t.StreamUpdates() {
			if text := reply.ApplyUpdate(update); text != "" && !yield(text) {
				return
			}
		}
	}
}

// ReplyText converts updates to the text of [Turn.StreamText], for a loop that needs
// the other updates too. The zero value is ready to use.
type ReplyText struct {
	messages       map[acpv2.MessageID]*strings.Builder
	currentMessage *strings.Builder // the message of the last text
	isLineOpen     bool
}

// ApplyUpdate returns the text that update adds to the reply, which may be empty.
func (r *ReplyText) ApplyUpdate(update acpv2.SessionUpdate) string {
	switch update := update.(type) {
	case *acpv2.SessionUpdateAgentMessageChunk:
		return r.appendText(update.MessageID, joinTextBlocks(update.Content))
	case *acpv2.SessionUpdateAgentMessage:
		if update.Content.IsZero() {
			return ""
		}
		text := joinTextBlocks(update.Content.Or(nil)...)
		if message := r.messages[update.MessageID]; message != nil {
			var isExtension bool
			if text, isExtension = strings.CutPrefix(text, message.String()); !isExtension {
				delete(r.messages, update.MessageID)
			}
		}
		return r.appendText(update.MessageID, text)
	default:
		return ""
	}
}

// EndLine returns the newline that completes the text so far, or "" if none is missing.
func (r *ReplyText) EndLine() string {
	if !r.isLineOpen {
		return ""
	}
	r.isLineOpen = false
	return "\n"
}

func (r *ReplyText) appendText(id acpv2.MessageID, text string) string {
	if text == "" {
		return ""
	}
	if r.messages == nil {
		r.messages = map[acpv2.MessageID]*strings.Builder{}
	}
	message := r.messages[id]
	if message == nil {
		message = new(strings.Builder)
		r.messages[id] = message
	}
	message.WriteString(text)
	if message != r.currentMessage {
		text = r.EndLine() + text
	}
	r.currentMessage, r.isLineOpen = message, !strings.HasSuffix(text, "\n")
	return text
}

func joinTextBlocks(blocks ...acpv2.ContentBlock) string {
	var texts []string
	for _, block := range blocks {
		if block, ok := block.(*acpv2.ContentBlockText); ok {
			texts = append(texts, block.Text)
		}
	}
	return strings.Join(texts, "")
}
