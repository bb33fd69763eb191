package acpcodec

import "encoding/json/jsontext"

// A lookahead identifies tokens by their index in cursor.tokenEnds. At a syntax error
// it finds nothing; the Reader reports the error when it reaches that token.

// noToken is the index of a token that does not exist.
const noToken = -1

// beginLookahead returns the index of the next token.
func (c *cursor) beginLookahead() int {
	if c.replayIndex == len(c.tokenEnds) {
		c.tokenEnds, c.replayIndex = append(c.tokenEnds[:0], c.end), 1
	}
	return c.replayIndex
}

// bufferValue makes the next value of source the cursor's input, as one lookahead, so
// that its tokens are not scanned again. The text is copied, since each call of source
// invalidates the result of the previous call.
func (c *cursor) bufferValue(source *jsontext.Decoder) (err error) {
	const minCopySize = 512
	baseOffset, end := source.InputOffset(), 0
	c.data, c.tokenEnds = c.copiedInput[:0], append(c.tokenEnds[:0], 0)
	for depth := 0; depth > 0 || end == 0; {
		start := c.findTokenStart(end)
		if start == len(c.data) {
			if source.PeekKind() == 0 {
				return source.SkipValue() // returns the error
			}
			uncopied := source.UnreadBuffer()[len(c.data)-end:]
			c.data = append(c.data, uncopied[:min(len(uncopied), minCopySize)]...)
			continue
		}
		var scalar Raw
		switch c.data[start] {
		case '{', '[':
			_, err = source.ReadToken()
			depth++
		case '}', ']':
			_, err = source.ReadToken()
			depth--
		default:
			scalar, err = source.ReadValue()
		}
		if err != nil {
			return err
		}
		if end = int(source.InputOffset() - baseOffset); end > len(c.data) {
			c.data = append(c.data[:start], scalar...)
		}
		c.tokenEnds = append(c.tokenEnds, end)
	}
	c.data, c.copiedInput = c.data[:end], c.data
	c.end, c.plainEnd, c.replayIndex = 0, 0, 1
	return nil
}

// getLastByte returns the last byte of a token, which identifies brackets and strings,
// or 0 if there is no such token. index is at most one past the buffered tokens.
func (c *cursor) getLastByte(index int) byte {
	if index == len(c.tokenEnds) {
		if _, err := c.decoder.ReadToken(); err != nil {
			return 0
		}
		c.tokenEnds = append(c.tokenEnds, int(c.decoder.InputOffset()))
	}
	return c.data[c.tokenEnds[index]-1]
}

// getTokenRange returns the offsets of a buffered token.
func (c *cursor) getTokenRange(index int) (start, end int) {
	return c.findTokenStart(c.tokenEnds[index-1]), c.tokenEnds[index]
}

// getKindAt returns the type of the value that starts at a token.
func (c *cursor) getKindAt(index int) Kind {
	if index == noToken || c.getLastByte(index) == 0 {
		return 0
	}
	start, _ := c.getTokenRange(index)
	return getKind(c.data[start])
}

// findValueEnd returns the index that follows the value which starts at a token.
func (c *cursor) findValueEnd(index int) int {
	for depth := 0; ; {
		switch c.getLastByte(index) {
		case 0:
			return noToken
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		}
		if index++; depth <= 0 {
			return index
		}
	}
}

// findMember returns the index of the value of the first member with the given name,
// searching from the member name at index.
func (c *cursor) findMember(index int, name string) int {
	for index != noToken && c.getLastByte(index) == '"' {
		// Escapes only lengthen a name, so a shorter token cannot match.
		if start, end := c.getTokenRange(index); end-start >= len(name)+len(`""`) && string(c.unquoteRange(start, end)) == name {
			return index + 1
		}
		index = c.findValueEnd(index + 1)
	}
	return noToken
}

// findLastMember is findMember for the duplicate that decoding keeps.
func (c *cursor) findLastMember(index int, name string) int {
	last := noToken
	for index = c.findMember(index, name); index != noToken; index = c.findMember(c.findValueEnd(index), name) {
		last = index
	}
	return last
}

// hasMemberAt reports whether a token opens an object that has the named member with
// one of kinds.
func (c *cursor) hasMemberAt(index int, name string, kinds Kind) bool {
	return c.getLastByte(index) == '{' && c.getKindAt(c.findLastMember(index+1, name))&kinds != 0
}
