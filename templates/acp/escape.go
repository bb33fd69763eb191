package acp

import "bytes"

const (
	escapeByte = 0x1b
	bellByte   = 0x07
)

// trimEscapeSequences removes the ECMA-48 escape sequences directly before a
// message, which shell profiles and launchers print without a newline. A line on
// which any other text precedes the message is returned unchanged.
func trimEscapeSequences(line []byte) []byte {
	rest := line
	for len(rest) > 0 && (rest[0] == escapeByte || rest[0] == bellByte) {
		length := getEscapeSequenceLength(rest)
		if length == 0 {
			return line
		}
		rest = bytes.TrimSpace(rest[length:])
	}
	if len(rest) > 0 && rest[0] != '{' {
		return line
	}
	return rest
}

// getEscapeSequenceLength returns the length of the sequence at the start of text,
// or 0 if the sequence is unterminated.
func getEscapeSequenceLength(text []byte) int {
	switch {
	case text[0] == bellByte:
		return 1
	case len(text) == 1:
		return 0
	}
	// index is the first byte after the introducer. Bytes from 0x20 up to minFinal
	// are parameters and intermediates.
	index, minFinal := 1, byte(0x30)
	switch text[1] {
	case ']', 'P', 'X', '^', '_':
		// A control string ends at BEL, or at the next sequence, which is normally ST.
		if end := bytes.IndexAny(text[2:], "\x07\x1b"); end >= 0 {
			return 2 + end
		}
		return 0
	case '[':
		index, minFinal = 2, 0x40
	}
	for ; index < len(text) && text[index] >= 0x20 && text[index] <= 0x7e; index++ {
		if text[index] >= minFinal {
			return index + 1
		}
	}
	return 0
}
