package acpcodec

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"encoding/json/jsontext"
	"math/bits"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// jsontext quotes and unquotes one byte at a time. The functions in this file process
// a word of eight bytes at a time, and leave invalid UTF-8 and surrogates to jsontext.

const (
	wordSize = 8
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

// markBelow sets the high bit of the first byte of word that is less than limit, and of
// no byte before it.
func markBelow(word uint64, limit byte) uint64 {
	return (word - lowBits*uint64(limit)) &^ word & highBits
}

// markEqual is markBelow for the first byte that equals value.
func markEqual(word uint64, value byte) uint64 { return markBelow(word^(lowBits*uint64(value)), 1) }

// markEscapable is markBelow for the first byte that a JSON string must escape.
func markEscapable(word uint64) uint64 {
	return markBelow(word, ' ') | markEqual(word, '"') | markEqual(word, '\\')
}

// containsWhitespace reports whether data has a space or a control character.
func containsWhitespace(data []byte) bool {
	for ; len(data) >= wordSize; data = data[wordSize:] {
		if markBelow(binary.LittleEndian.Uint64(data), ' '+1) != 0 {
			return true
		}
	}
	return slices.ContainsFunc(data, func(c byte) bool { return c <= ' ' })
}

// Unquote returns the text of a valid JSON string, which may share memory with value.
// It returns nil for any other value.
func Unquote(value Raw) []byte {
	if len(value) == 0 || value[0] != '"' {
		return nil
	}
	if text := value[1 : len(value)-1]; bytes.IndexByte(text, '\\') < 0 && utf8.Valid(text) {
		return text
	}
	// The only possible errors are invalid UTF-8 and unpaired surrogates, which become U+FFFD.
	text, _ := jsontext.AppendUnquote(make([]byte, 0, len(value)), value)
	return text
}

var unescapedBytes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// unescapeBlockSize is a power of two, so that a mask can replace bounds checks.
const unescapeBlockSize = 512

// unescapeBuffer holds one block, and the overrun of its last word or escape sequence.
type unescapeBuffer struct {
	input, output [unescapeBlockSize + 3*wordSize]byte
}

// unquoteString is [Unquote] for a string token, with one allocation for the result.
func unquoteString(token Raw, buffer *unescapeBuffer) string {
	text := token[1 : len(token)-1]
	if bytes.IndexByte(text, '\\') < 0 || !utf8.Valid(text) {
		return string(Unquote(token))
	}
	var result strings.Builder
	result.Grow(len(text))
	for len(text) > 0 {
		readCount, writeCount := buffer.unescapeBlock(text)
		if readCount == 0 {
			return string(Unquote(token))
		}
		result.Write(buffer.output[:writeCount])
		text = text[readCount:]
	}
	return result.String()
}

// unescapeBlock unescapes a prefix of text into b.output. It stops before a surrogate.
func (b *unescapeBuffer) unescapeBlock(text []byte) (readCount, writeCount int) {
	const mask = unescapeBlockSize - 1
	copiedCount := copy(b.input[:unescapeBlockSize+2*wordSize], text)
	binary.LittleEndian.PutUint64(b.input[copiedCount:], 0) // erases a stale backslash
	for limit := min(len(text), unescapeBlockSize); readCount < limit; {
		input, output := (*[2 * wordSize]byte)(b.input[readCount&mask:]), (*[2 * wordSize]byte)(b.output[writeCount&mask:])
		word := binary.LittleEndian.Uint64(input[:])
		binary.LittleEndian.PutUint64(output[:], word)
		marks := markEqual(word, '\\')
		if marks == 0 {
			readCount, writeCount = readCount+wordSize, writeCount+wordSize
			continue
		}
		index := bits.TrailingZeros64(marks) / 8
		if unescaped := unescapedBytes[input[index+1]]; unescaped != 0 {
			output[index] = unescaped
			readCount, writeCount = readCount+index+len(`\n`), writeCount+index+1
			continue
		}
		codePoint := parseCodeUnit(input[index+len(`\u`):])
		if utf16.IsSurrogate(codePoint) {
			return readCount + index, writeCount + index
		}
		readCount, writeCount = readCount+index+len(`\u0000`), writeCount+index+utf8.EncodeRune(output[index:], codePoint)
	}
	overrun := max(readCount-len(text), 0)
	return readCount - overrun, writeCount - overrun
}

// parseCodeUnit parses the first four bytes of digits, which jsontext has checked.
func parseCodeUnit(digits []byte) rune {
	var unit [2]byte
	_, _ = hex.Decode(unit[:], digits[:4])
	return rune(binary.BigEndian.Uint16(unit[:]))
}

// escapedBytes holds the encoding of each byte in a JSON string: up to six bytes in
// little-endian order, and their count in the top byte.
var escapedBytes = func() (table [256]uint64) {
	for value := range table {
		encoding := [wordSize]byte{0: byte(value), wordSize - 1: 1}
		if value < utf8.RuneSelf {
			quoted, _ := jsontext.AppendQuote(make([]byte, 0, wordSize), encoding[:1]) // ASCII is valid UTF-8
			encoding[wordSize-1] = byte(copy(encoding[:], quoted[1:len(quoted)-1]))
		}
		table[value] = binary.LittleEndian.Uint64(encoding[:])
	}
	return table
}()

func loadWord(text string) uint64 { return binary.LittleEndian.Uint64([]byte(text[:wordSize])) }

// isVerbatim reports whether text is ASCII that needs no escape, as ids and base64 are.
func isVerbatim(text string) bool {
	if len(text) < wordSize {
		return !slices.ContainsFunc([]byte(text), func(c byte) bool { return c >= utf8.RuneSelf || escapedBytes[c]>>56 > 1 })
	}
	// This is markEscapable without its masks, so it marks a non-ASCII byte too.
	isMarked := func(word uint64) bool {
		return (word|(word-lowBits*' ')|((word^(lowBits*'"'))-lowBits)|((word^(lowBits*'\\'))-lowBits))&highBits != 0
	}
	for rest := text; len(rest) > wordSize; rest = rest[wordSize:] {
		if isMarked(loadWord(rest)) {
			return false
		}
	}
	return !isMarked(loadWord(text[len(text)-wordSize:]))
}

// AppendString appends text as a JSON string. Invalid UTF-8 becomes U+FFFD.
func AppendString(dst []byte, text string) []byte {
	dst = appendQuoted(dst, text, ',')
	return dst[:len(dst)-len(",")]
}

// appendQuoted appends text as a JSON string, followed by delimiter.
func appendQuoted(dst []byte, text string, delimiter byte) []byte {
	switch {
	case isVerbatim(text):
		dst = append(append(slices.Grow(dst, len(text)+len(`"",`)), '"'), text...)
	case utf8.ValidString(text):
		dst = appendEscaped(append(slices.Grow(dst, estimateEscapedSize(text)), '"'), text)
	default:
		dst, _ = jsontext.AppendQuote(dst, text) // the only error is invalid UTF-8, which becomes U+FFFD
		return append(dst, delimiter)
	}
	return append(dst, '"', delimiter)
}

// estimateEscapedSize is exact for a large text, where growing the buffer a second time
// would double the peak memory.
func estimateEscapedSize(text string) (size int) {
	const minExactSize, suffixSize = 4 << 20, 4 << 10 // the suffix is the rest of the message
	if len(text) < minExactSize {
		return len(text) + len(text)/8
	}
	for i := range len(text) {
		size += int(escapedBytes[text[i]] >> 56)
	}
	return size + suffixSize
}

// escapedWord has capacity for the output of one word: six bytes for each byte, rounded up to
// a power of two so that a mask can replace bounds checks, and the overrun of a store.
type escapedWord [64 + wordSize]byte

// putByte stores the encoding of c at offset, and returns the offset after it.
func (e *escapedWord) putByte(offset int, c byte) int {
	encoding := escapedBytes[c]
	binary.LittleEndian.PutUint64(e[offset&63:], encoding)
	return offset + int(encoding>>56)
}

// appendEscaped appends the content of the JSON string for text, which is valid UTF-8.
func appendEscaped(dst []byte, text string) []byte {
	for {
		dst = slices.Grow(dst, len(escapedWord{}))
		spare := dst[len(dst):cap(dst)]
		for ; len(text) > wordSize && len(spare) >= len(escapedWord{}); text = text[wordSize:] {
			output, length := (*escapedWord)(spare), wordSize
			if word := loadWord(text); markEscapable(word) == 0 {
				binary.LittleEndian.PutUint64(output[:], word)
			} else { // unrolled and branch-free, since escapes are unpredictable
				length = output.putByte(output.putByte(0, text[0]), text[1])
				length = output.putByte(output.putByte(length, text[2]), text[3])
				length = output.putByte(output.putByte(length, text[4]), text[5])
				length = output.putByte(output.putByte(length, text[6]), text[7])
			}
			spare = spare[length:]
		}
		dst = dst[:cap(dst)-len(spare)]
		if len(spare) >= len(escapedWord{}) {
			length := 0
			for i := range len(text) {
				length = (*escapedWord)(spare).putByte(length, text[i])
			}
			return dst[:len(dst)+length]
		}
	}
}
