package acp

import (
	"io"
	"strings"
	"testing"
)

func TestPollingReturnsDataThatArrivesSoon(t *testing.T) {
	attemptCount := 0
	reader := pollingReader{ReadCloser: io.NopCloser(strings.NewReader("blocking")), tryRead: func(data []byte) int {
		if attemptCount++; attemptCount < 10 {
			return 0
		}
		return copy(data, "polled")
	}}
	buffer := make([]byte, 16)
	if readCount, err := reader.Read(buffer); string(buffer[:readCount]) != "polled" || err != nil {
		t.Errorf("Read returned %q and %v, expected the polled data", buffer[:readCount], err)
	}
}

func TestPollingBacksOffAndResumesForSlowPeer(t *testing.T) {
	const readCount = 10_000
	attemptCount, pollingReadCount := 0, 0
	reader := pollingReader{
		ReadCloser: io.NopCloser(strings.NewReader(strings.Repeat("x", readCount))),
		tryRead:    func([]byte) int { attemptCount++; return 0 },
	}
	for range readCount {
		previousCount := attemptCount
		if byteCount, err := reader.Read(make([]byte, 1)); byteCount != 1 || err != nil {
			t.Fatalf("Read returned %d and %v, expected one byte", byteCount, err)
		}
		if attemptCount > previousCount {
			pollingReadCount++
		}
	}
	if pollingReadCount < 2 || attemptCount > 2*readCount {
		t.Errorf("%d of %d reads polled, with %d attempts in total", pollingReadCount, readCount, attemptCount)
	}
}
