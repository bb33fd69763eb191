package remote

import (
	"bytes"
	"fmt"
	"io"
	"time"

	"github.com/acpgen/acpgen/generated/acp"
)

const (
	connectionHeader = "Acp-Connection-Id"
	sessionHeader    = "Acp-Session-Id"
	jsonType         = "application/json"
	eventsType       = "text/event-stream"

	// singleStream is a preference (RFC 7240) for all of an agent's messages on the
	// connection's stream, which keeps their order. Other peers ignore it.
	singleStream  = "single-stream"
	preferHeader  = "Prefer"
	appliedHeader = "Preference-Applied"

	methodInitialize = "initialize"
	methodLoad       = "session/load"
	methodCancel     = "$/cancel_request"

	// keepAliveInterval is shorter than the idle timeouts of common load balancers.
	keepAliveInterval = 15 * time.Second
	// peerTimeout bounds each wait for an action that a responsive peer performs
	// immediately.
	peerTimeout = 5 * time.Second
	// maxTracked limits the streams, and the open requests, of one connection.
	maxTracked  = 4096
	maxIDLength = 1024
	// chunkSize is the maximum number of bytes written under one deadline or read as one
	// batch.
	chunkSize = 64 << 10
)

// peerClosedError is a clean close by the peer. It matches [io.EOF] but is not equal to
// it, which signals that the peer has also stopped reading.
type peerClosedError struct{}

func (peerClosedError) Error() string        { return "the peer closed the connection" }
func (peerClosedError) Is(target error) bool { return target == io.EOF }

// newConnectionLostError does not wrap cause, because a network failure is often
// [io.EOF].
func newConnectionLostError(cause error) error {
	return fmt.Errorf("the connection was lost: %s", cause.Error())
}

func newCountLimitError(item string) error {
	return fmt.Errorf("%s count exceeds the limit of %d", item, maxTracked)
}

// joinLines replaces line breaks, which are only white space in JSON, so that one
// network message cannot become two lines on a pipe.
func joinLines(message []byte) []byte {
	for _, lineBreak := range []string{"\n", "\r"} {
		if bytes.Contains(message, []byte(lineBreak)) {
			message = bytes.ReplaceAll(message, []byte(lineBreak), []byte(" "))
		}
	}
	return bytes.TrimSpace(message)
}

// getCancelledRequestKey returns the key of the requestId of a $/cancel_request.
func getCancelledRequestKey(m *acp.Message) string {
	return acp.IDKey(acp.GetMember(m.Params, "requestId"))
}

func isInitialize(m *acp.Message) bool { return m.IsRequest() && m.Method == methodInitialize }

func newNotInitializedError() *acp.Error {
	return acp.Errorf(acp.CodeInvalidRequest, "the first request must be initialize")
}

// progressReader calls onProgress before each Read, so that a large message on a slow
// network does not count as a stall.
type progressReader struct {
	io.Reader
	onProgress func()
}

func (r progressReader) Read(buffer []byte) (int, error) {
	r.onProgress()
	return r.Reader.Read(buffer)
}
