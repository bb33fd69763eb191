package remote

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/acpgen/acpgen/generated/acp"
)

// httpClient is a client's transport for Streamable HTTP. It posts one message at
// a time, which keeps their order.
type httpClient struct {
	*connState
	client       *http.Client
	address      string
	header       http.Header
	limit        int
	stallTimeout time.Duration
	id           atomic.Pointer[string]
	// sessions is nil if the server sends everything on the connection's stream.
	sessions  *sessionStreams
	batches   chan []byte // each batch holds complete lines
	batch     []byte
	closeOnce func() error

	streamContext context.Context // of the connection's stream
	cancelStream  context.CancelFunc
}

func newHTTPClient(client *http.Client, closeIdleConnections func(), address string, header http.Header, stallTimeout time.Duration) *httpClient {
	const batchQueueLength = 8
	c := &httpClient{
		connState: newConnState(), client: client, address: address, header: header, stallTimeout: stallTimeout,
		limit: acp.DefaultMaxMessageSize, batches: make(chan []byte, batchQueueLength),
	}
	c.streamContext, c.cancelStream = context.WithCancel(context.Background())
	c.closeOnce = sync.OnceValue(func() error {
		defer closeIdleConnections()
		c.cancel(acp.ErrClosed)
		defer c.cancelStream() // after the DELETE, or the server reports a lost connection
		if c.id.Load() == nil {
			return nil
		}
		ctx, cancel := context.WithTimeout(context.Background(), peerTimeout)
		defer cancel()
		if response, err := c.sendRequest(ctx, http.MethodDelete, "", nil); err == nil {
			_ = response.Body.Close() // without the DELETE, the server still detects the end of the stream
		}
		return nil
	})
	return c
}

func (c *httpClient) SetReadLimit(size int) { c.limit = size }

func (c *httpClient) Close() error { return c.closeOnce() }

// sendRequest returns a [*StatusError] unless the status is 2xx.
func (c *httpClient) sendRequest(ctx context.Context, method, session string, body []byte) (*http.Response, error) {
	// The HTTP client may still read the body after it has returned.
	r, err := http.NewRequestWithContext(ctx, method, c.address, bytes.NewReader(bytes.Clone(body)))
	if err != nil {
		return nil, stripURL(err)
	}
	r.Header = c.header.Clone()
	if id := c.id.Load(); id != nil {
		r.Header.Set(connectionHeader, *id)
	} else {
		r.Header.Set(preferHeader, singleStream)
	}
	if session != "" {
		r.Header.Set(sessionHeader, session)
	}
	switch method {
	case http.MethodPost:
		r.Header.Set("Content-Type", jsonType)
	case http.MethodGet:
		r.Header.Set("Accept", eventsType)
	}
	response, err := c.client.Do(r)
	if err = stripURL(err); errors.Is(err, io.EOF) {
		return nil, newConnectionLostError(err)
	} else if err != nil {
		return nil, err
	}
	if response.StatusCode/100 != 2 {
		defer response.Body.Close()
		return nil, newStatusError(response)
	}
	return response, nil
}

func (c *httpClient) Read() ([]byte, error) {
	for len(c.batch) == 0 {
		select {
		case c.batch = <-c.batches:
		case <-c.ctx.Done():
			if len(c.batches) == 0 {
				return nil, c.getError()
			}
		}
	}
	line, rest, _ := bytes.Cut(c.batch, []byte("\n"))
	c.batch = rest
	return line, nil
}

func (c *httpClient) deliverLines(lines []byte) {
	if len(lines) > 0 {
		sendUnlessDone(c.ctx, c.connState, c.batches, lines)
	}
}

// failRequest delivers a locally generated error response to m.
func (c *httpClient) failRequest(m *acp.Message, cause error) {
	c.deliverLines((&acp.Message{ID: m.ID, Error: acp.AsError(cause)}).Append(nil))
}

// Write succeeds if the server accepted lines, even if the connection has ended since.
func (c *httpClient) Write(lines []byte) error {
	if err := c.getError(); err != nil {
		return err
	}
	for line := range bytes.Lines(lines) {
		line = bytes.TrimSpace(line)
		m, err := acp.ParseMessage(line)
		malformedErr, isMalformed := errors.AsType[*acp.MalformedError](err)
		switch {
		case isMalformed && malformedErr.Reply != nil:
			c.deliverLines(malformedErr.Reply.Append(nil))
		case isMalformed:
		case c.id.Load() != nil:
			err = c.postMessage(&m, line)
		case isInitialize(&m):
			err = c.postInitialize(line)
		case m.IsRequest():
			c.failRequest(&m, newNotInitializedError())
		}
		if statusErr, ok := errors.AsType[*StatusError](err); ok && statusErr.Code == http.StatusNotFound && c.id.Load() != nil {
			return err // not cancelled: the streams still deliver the agent's final messages
		}
		if err != nil && !isMalformed {
			return c.cancelWithError(err)
		}
	}
	return nil
}

func (c *httpClient) postInitialize(line []byte) error {
	response, err := c.sendRequest(c.ctx, http.MethodPost, "", line)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	id := response.Header.Get(connectionHeader)
	if id != "" {
		c.id.Store(&id)
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, int64(c.limit)+1))
	if err != nil {
		return newConnectionLostError(err)
	} else if len(body) > c.limit {
		return acp.NewMessageSizeError(c.limit)
	}
	if id == "" {
		if m, err := acp.ParseMessage(body); err != nil || m.Error == nil {
			return errors.New("the initialize response has no " + connectionHeader + " header, so the server is not an ACP server")
		}
		// The server rejected initialize and created no connection. The client may retry.
		c.deliverLines(append(joinLines(body), '\n'))
		return nil
	}
	if response.Header.Get(appliedHeader) != singleStream {
		c.sessions = newSessionStreams(c)
	}
	// The stream opens first, so that no message can end the connection before it.
	events, err := c.openStream(c.streamContext, "")
	c.deliverLines(append(joinLines(body), '\n'))
	if err != nil {
		return c.cancelWithError(err)
	}
	go func() {
		err := c.readStream(events, "")
		if err == nil {
			c.sessions.waitForStreams()
			err = peerClosedError{}
		}
		c.cancel(err)
	}()
	return nil
}

// postMessage returns an error only if the connection is unusable.
func (c *httpClient) postMessage(m *acp.Message, line []byte) error {
	session, err := c.sessions.trackOutgoing(m)
	if err == nil {
		var response *http.Response
		if response, err = c.sendRequest(c.ctx, http.MethodPost, session, line); err == nil {
			_, _ = io.CopyN(io.Discard, response.Body, chunkSize) // so that the socket is reused
			return response.Body.Close()
		}
	}
	statusErr, ok := errors.AsType[*StatusError](err)
	if !ok || !m.IsRequest() {
		return err
	}
	switch statusErr.Code {
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusGone:
		return err
	}
	c.sessions.untrackRequest(m)
	c.failRequest(m, err)
	return nil
}

func (c *httpClient) openStream(ctx context.Context, session string) (io.ReadCloser, error) {
	timer := time.AfterFunc(c.stallTimeout, func() {
		c.cancel(newConnectionLostError(fmt.Errorf("the event stream had no event or keep-alive for %v", c.stallTimeout)))
		c.cancelStream()
	})
	defer timer.Stop()
	response, err := c.sendRequest(ctx, http.MethodGet, session, nil)
	if err != nil {
		return nil, err
	}
	if mediaType, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type")); mediaType != eventsType {
		_ = response.Body.Close() // the content type is the error to report
		return nil, fmt.Errorf("the server's stream is %q, not %s", mediaType, eventsType)
	}
	return &monitoredBody{response.Body, timer, c.stallTimeout}, nil
}

// monitoredBody runs a timer during each Read. The time between reads is not
// measured, so a slow consumer does not cause a timeout.
type monitoredBody struct {
	io.ReadCloser
	timer   *time.Timer
	timeout time.Duration
}

func (b *monitoredBody) Read(buffer []byte) (int, error) {
	b.timer.Reset(b.timeout)
	defer b.timer.Stop()
	return b.ReadCloser.Read(buffer)
}

// readStream returns nil if the server closed the stream cleanly.
func (c *httpClient) readStream(body io.ReadCloser, session string) error {
	defer body.Close()
	events := newEventReader(body, c.limit)
	for {
		batch, err := events.readEvent(nil)
		if err == nil && events.hasBufferedEvent() {
			batch = append(make([]byte, 0, len(batch)+events.in.Buffered()), batch...)
		}
		for err == nil && events.hasBufferedEvent() {
			batch, err = events.readEvent(batch)
		}
		if c.sessions != nil {
			c.sessions.receiveLines(batch, session)
		} else {
			c.deliverLines(batch)
		}
		if c.getError() != nil {
			<-c.streamContext.Done()
			return c.getError()
		}
		if _, isTooLarge := errors.AsType[*acp.LimitError](err); isTooLarge {
			return err
		} else if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return newConnectionLostError(err)
		}
	}
}

// waitForSignal reports whether done is closed within peerTimeout.
func (c *httpClient) waitForSignal(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	case <-c.ctx.Done():
	case <-time.After(peerTimeout):
	}
	return false
}
