package acpcodec

import (
	"bytes"
	"encoding/json/jsontext"
	"unicode/utf8"
)

// cursor iterates over the tokens of a byte slice. jsontext scans and checks each
// token once: the tokens of a lookahead are buffered as offsets, and replayed.
type cursor struct {
	data       []byte
	start, end int // of the current token

	// The text from the current token up to plainEnd is valid UTF-8 without a backslash,
	// so its strings need no unquoting. One long scan is cheaper than one for each string.
	plainEnd int

	// tokenEnds holds the end offset of each token of a lookahead, preceded by that of
	// the token before it. replayIndex is the index of the next token to replay.
	tokenEnds   []int
	replayIndex int

	copiedInput []byte // the storage of data after bufferValue
	input       bytes.Buffer
	decoder     jsontext.Decoder
}

func (c *cursor) resetInput(data []byte) {
	c.data, c.input = data, *bytes.NewBuffer(data)
	c.end, c.plainEnd = 0, 0
	c.tokenEnds, c.replayIndex = c.tokenEnds[:0], 0
	c.decoder.Reset(&c.input, lenientSyntax)
}

var isSeparator = [256]bool{' ': true, '\t': true, '\r': true, '\n': true, ':': true, ',': true}

// findTokenStart returns the start of the first token at or after offset.
func (c *cursor) findTokenStart(offset int) int {
	for data := c.data; uint(offset) < uint(len(data)) && isSeparator[data[offset]]; {
		offset++
	}
	return offset
}

// peekByte returns the first byte of the next token, whose syntax is not yet
// checked, or 0 at the end of the input.
func (c *cursor) peekByte() byte {
	for data, i := c.data, c.end; uint(i) < uint(len(data)); i++ {
		if !isSeparator[data[i]] {
			return data[i]
		}
	}
	return 0
}

// getToken returns the JSON text of the current token.
func (c *cursor) getToken() Raw { return c.data[c.start:c.end:c.end] }

// scanPlain advances plainEnd, and reports whether it then includes the current token.
func (c *cursor) scanPlain() bool {
	const scanAhead = 512
	text := c.data[c.start:min(c.end+scanAhead, len(c.data))]
	if index := bytes.IndexByte(text, '\\'); index >= 0 {
		text = text[:index]
	}
	for len(text) > 0 && text[len(text)-1] >= utf8.RuneSelf { // the last rune may be incomplete
		text = text[:len(text)-1]
	}
	if c.start+len(text) < c.end || !utf8.Valid(text) {
		return false
	}
	c.plainEnd = c.start + len(text)
	return true
}

// unquoteToken returns the text of the current token, which is a string. The result may
// share memory with data.
func (c *cursor) unquoteToken() []byte {
	if c.end <= c.plainEnd {
		return c.data[c.start+1 : c.end-1]
	}
	return c.scanAndUnquote()
}

func (c *cursor) scanAndUnquote() []byte {
	if c.scanPlain() {
		return c.data[c.start+1 : c.end-1]
	}
	return Unquote(c.getToken())
}

// unquoteRange is unquoteToken for a token of a lookahead.
func (c *cursor) unquoteRange(start, end int) []byte {
	if end <= c.plainEnd {
		return c.data[start+1 : end-1]
	}
	return Unquote(c.data[start:end])
}
