package acp

import (
	"io"
	"runtime"
)

// pollingReader retries a non-blocking read briefly before it blocks. Between messages that
// follow each other closely, waking a blocked thread takes five times as long as the rest
// of a round trip.
type pollingReader struct {
	io.ReadCloser
	tryRead   func([]byte) int // nil disables polling
	skipCount int              // the number of reads until it polls again
	backoff   int              // the skipCount after the last failure, less one for each success since
}

func (p *pollingReader) Read(data []byte) (int, error) {
	// The attempts take about 150 µs, which covers the wake-up of a peer that is blocked. A
	// count, unlike a clock, advances under testing/synctest. The backoff bounds their cost
	// with a slow peer or a single core.
	const maxAttemptCount, maxBackoff = 300, 255
	if p.skipCount > 0 {
		p.skipCount--
	} else if p.tryRead != nil {
		for range maxAttemptCount {
			if readCount := p.tryRead(data); readCount > 0 {
				p.backoff = max(p.backoff-1, 0)
				return readCount, nil
			}
			runtime.Gosched()
		}
		p.backoff = min(4*p.backoff+3, maxBackoff)
		p.skipCount = p.backoff
	}
	return p.ReadCloser.Read(data)
}
