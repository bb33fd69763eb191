package acptest

import (
	"bytes"

	"github.com/acpgen/acpgen/templates/acp"
	"github.com/acpgen/acpgen/templates/internal/checker"
)

// Sender returns the transport of one side, with what it writes recorded.
func (r *Recorder) Sender(side acp.Side, t acp.Transport) acp.Transport {
	return &recordingTransport{Transport: t, recorder: r, side: side}
}

// Watch is like [Recorder.Sender], and also records what the side reads. Use it
// where the peer's transport is not accessible, as in a child process.
func (r *Recorder) Watch(side acp.Side, t acp.Transport) acp.Transport {
	return &recordingTransport{Transport: t, recorder: r, side: side, recordsReads: true}
}

type recordingTransport struct {
	acp.TransportWrapper
	recorder     *Recorder
	side         acp.Side
	recordsReads bool
}

func (t *recordingTransport) Write(lines []byte) error {
	for line := range bytes.Lines(lines) {
		if !t.recorder.isClosed.Load() {
			t.recorder.Observe(t.side, line)
		}
	}
	return t.Transport.Write(lines)
}

func (t *recordingTransport) Close() error {
	t.recorder.isClosed.Store(true)
	return t.Transport.Close()
}

func (t *recordingTransport) Read() ([]byte, error) {
	line, err := t.Transport.Read()
	if err == nil && t.recordsReads {
		t.recorder.Observe(checker.GetPeer(t.side), line)
	}
	return line, err
}
