package acpos

import (
	"bytes"
	"sync"
	"unicode/utf8"
)

// TailBuffer retains at least the last Limit bytes that were written to it, and at most
// twice as many, so that a write takes amortized constant time for each byte.
type TailBuffer struct {
	Limit int

	mu          sync.Mutex
	data        []byte
	isTruncated bool
}

func (b *TailBuffer) Write(data []byte) (int, error) {
	b.AppendData(data)
	return len(data), nil
}

// AppendData appends data. If that drops older bytes, it returns the retained bytes.
func (b *TailBuffer) AppendData(data []byte) (retained []byte, hasDropped bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.data = append(b.data, data...); len(b.data)/2 <= b.Limit {
		return nil, false
	}
	b.data, b.isTruncated = bytes.Clone(truncateToSuffix(b.data, b.Limit)), true
	return b.data, true
}

// GetTail returns at most the last Limit bytes, from a character boundary.
func (b *TailBuffer) GetTail() (tail string, isTruncated bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return string(truncateToSuffix(b.data, b.Limit)), b.isTruncated || len(b.data) > b.Limit
}

// GetText returns the end of the data as at most limit bytes of valid UTF-8. Unless
// isFinal, it omits a last character of which only a part was written so far.
func (b *TailBuffer) GetText(limit int, isFinal bool) (text string, isTruncated bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	data := b.data
	for start := len(data) - 1; !isFinal && start >= max(0, len(data)-utf8.UTFMax); start-- {
		if utf8.RuneStart(data[start]) {
			if !utf8.FullRune(data[start:]) {
				data = data[:start]
			}
			break
		}
	}
	limit = min(limit, b.Limit)
	// A replacement character can be longer than the bytes that it replaces.
	valid := bytes.ToValidUTF8(truncateToSuffix(data, limit), []byte(string(utf8.RuneError)))
	return string(truncateToSuffix(valid, limit)), b.isTruncated || len(data) > limit || len(valid) > limit
}

// truncateToSuffix returns at most the last limit bytes of data, from a character boundary.
func truncateToSuffix(data []byte, limit int) []byte {
	if len(data) <= limit {
		return data
	}
	data = data[len(data)-limit:]
	for i := 1; i < utf8.UTFMax && len(data) > 0 && !utf8.RuneStart(data[0]); i++ {
		data = data[1:]
	}
	return data
}
